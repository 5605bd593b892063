"""The lines and dots that a mesh lists itself."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.segments import Kind, Segments
from rasterizer.jit.arrays import I32, I32x2, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangles_of, triangulated
from rasterizer.scene.packing import Packing


@derived
def wireframe(packing: Packing) -> Segments:
    """Every edge of every object."""
    pairs, objects = packing.gathered(_edges), packing.owners(_edges)
    if not any(len(group.mesh.lines) for group in packing.groups):
        return Segments.of(pairs, objects, Kind.EDGE)
    kinds = []
    for mesh, rows, *_ in packing.groups:
        own = np.full(len(mesh.edges), Kind.EDGE if mesh.face_count else Kind.LOOSE, np.uint8)
        if mesh.face_count:
            own[edge_numbers(mesh, mesh.lines)] = Kind.LOOSE
        kinds.append(np.tile(own, rows.stop - rows.start))
    return Segments.of(pairs, objects, joined(kinds))


@derived
def dots(packing: Packing, on_every_vertex: bool) -> Segments:
    rows_of = _vertex_dots if on_every_vertex else _point_dots
    return Segments.of(packing.gathered(rows_of), packing.owners(rows_of), Kind.DOT)


def edge_numbers(mesh: Mesh, pairs: I32x2) -> I32:
    """Where each pair of vertices is in `mesh.edges`, or -1."""
    if not len(pairs) or not len(mesh.edges):
        return np.full(len(pairs), -1, np.int32)
    keys, order = _edge_index(mesh)
    wanted = _keys(pairs)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, order[places], np.int32(-1))


def off_the_faces(packing: Packing, segments: Segments) -> NDArray[np.bool_] | None:
    """Which segments may not lie on a triangle, or None if all do."""
    if (loose := _loose_points(packing)) is None:
        return None
    ends = loose.take(segments.pairs, mode="clip")
    return np.asarray(ends[:, 0] & ends[:, 1])


@derived
def _loose_points(packing: Packing) -> NDArray[np.bool_] | None:
    """Marks the points of lines, dots and collapsed faces. A last place stands for made points."""
    rows = packing.gathered(_loose_vertices)
    if not len(rows):
        return None
    loose = np.zeros(packing.point_count + 1, np.bool_)
    loose[rows] = True
    return loose


def _loose_vertices(mesh: Mesh) -> I32x2:
    parts, every = [mesh.lines.ravel(), mesh.points], triangulated(mesh)
    if len(triangles_of(mesh)) < len(every):
        parts.append(every[(every == np.roll(every, 1, axis=1)).any(axis=1)].ravel())
    return np.concatenate(parts)[:, None]


@derived
def _edge_index(mesh: Mesh) -> tuple[NDArray[np.int64], I32]:
    keys = _keys(mesh.edges)
    order = np.argsort(keys, kind="stable").astype(np.int32)
    return keys[order], order


def _keys(pairs: I32x2) -> NDArray[np.int64]:
    a, b = pairs.T.astype(np.int64)
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def _edges(mesh: Mesh) -> I32x2:
    return mesh.edges


def _point_dots(mesh: Mesh) -> I32x2:
    return np.repeat(mesh.points, 2).reshape(-1, 2)


def _vertex_dots(mesh: Mesh) -> I32x2:
    return np.repeat(np.arange(len(mesh.vertices), dtype=np.int32), 2).reshape(-1, 2)
