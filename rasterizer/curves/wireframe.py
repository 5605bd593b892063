"""The lines and dots that a mesh lists itself."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.segments import NO_SEGMENTS, Kind, Segments
from rasterizer.jit.arrays import I32, U8, I32x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_index, edge_keys
from rasterizer.mesh.triangulation import triangles_of, triangulated
from rasterizer.scene.packing import Group, Packing, per_layout
from rasterizer.scene.placing import Points


def wireframe(packing: Packing, group: Group) -> Segments:
    """Every edge of each of a group's objects."""
    mesh = group.mesh
    if not (mesh.face_count and len(mesh.lines)):
        return _on_each(packing, group, mesh.edges, Kind.EDGE if mesh.face_count else Kind.LOOSE)
    kinds = np.full(len(mesh.edges), Kind.EDGE, np.uint8)
    kinds[edge_numbers(mesh, mesh.lines)] = Kind.LOOSE
    return _on_each(packing, group, mesh.edges, np.tile(kinds, group.rows.stop - group.rows.start))


def dots(packing: Packing, group: Group, on_every_vertex: bool) -> Segments:
    mesh = group.mesh
    if not (on_every_vertex or len(mesh.points)):
        return NO_SEGMENTS
    vertices = np.arange(len(mesh.vertices), dtype=np.int32) if on_every_vertex else mesh.points
    return _on_each(packing, group, vertices.repeat(2).reshape(-1, 2), Kind.DOT)


def _on_each(packing: Packing, group: Group, pairs: I32x2, kinds: U8 | Kind) -> Segments:
    start, stop = group.rows.start, group.rows.stop
    objects = (
        np.arange(start, stop, dtype=np.int32).repeat(len(pairs)) if stop > start + 1 else start
    )
    return Segments.of(packing.repeated(group, pairs), objects, kinds)


def edge_numbers(mesh: Mesh, pairs: I32x2) -> I32:
    """Where each pair of vertices is in `mesh.edges`, or -1."""
    if not len(pairs) or not len(mesh.edges):
        return np.full(len(pairs), -1, np.int32)
    keys, order = edge_index(mesh.rest)
    wanted = edge_keys(pairs)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, order[places], np.int32(-1))


def off_the_faces(packing: Packing, segments: Segments) -> NDArray[np.bool_] | None:
    """Which segments may not lie on a triangle, or None if all do."""
    floats = any(isinstance(block, FloatingPoints) for block in segments.points)
    off = floating(segments) if floats else None
    if (loose := _loose_points(packing)) is not None:
        ends = loose.take(segments.pairs, mode="clip")
        off = ends[:, 0] & ends[:, 1] | (False if off is None else off)
    return off


class FloatingPoints(Points):
    """Made points that float a little off their faces: those of organic ridges and contours."""


def floating(segments: Segments) -> NDArray[np.bool_]:
    """Which segments are between `FloatingPoints`."""
    tables = [block.table for block in segments.points if isinstance(block, FloatingPoints)]
    if not tables:
        return np.zeros(len(segments.pairs), np.bool_)
    # A block's points are numbered with no gap. The first and last flags stand for all the rest.
    runs = [(int(table[0, 1]), int(table[-1, 1] + table[-1, 2])) for table in tables]
    before = runs[0][0] - 1
    flags = np.zeros(runs[-1][1] - before + 1, np.bool_)
    for start, stop in runs:
        flags[start - before : stop - before] = True
    return flags.take(segments.pairs[:, 0] - before, mode="clip")


@per_layout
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
        a, b, c = every.T
        parts.append(every[np.flatnonzero((a == b) | (b == c) | (c == a))].ravel())
    return np.concatenate(parts)[:, None]
