"""Following a segment back to its object, its part and its edge."""

from collections.abc import Container, Iterator

import numpy as np

from rasterizer.curves.segments import Segments
from rasterizer.curves.wireframe import edge_numbers
from rasterizer.jit.arrays import I32, I64, I32x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.coloring import division_of
from rasterizer.scene.packing import Group, Packing, per_layout


def edges_of(segments: Segments, packing: Packing) -> I32:
    """Each segment's place in its mesh's `edges`, or -1."""
    edges = np.full(len(segments.pairs), -1, np.int32)
    for group, chosen, pairs in by_group(segments, packing):
        edges[chosen] = edge_numbers(group.mesh, pairs)
    return edges


def parts_of(segments: Segments, packing: Packing) -> I32 | int:
    """Which part of its object each segment is on. An object of one colour is all part 0."""
    if not (divided := _divided(packing)):
        return 0
    parts = np.zeros(len(segments.pairs), np.int32)
    for (mesh, rows, *_), chosen, pairs in by_group(segments, packing, divided):
        color_by = divided[rows.start]
        of_edges, of_vertices = _owners(mesh.rest, color_by)
        edges, faces = edge_numbers(mesh, pairs), segments.faces[chosen]
        own = of_vertices.take(pairs[:, 0], mode="clip")  # For dots and diagonals.
        own[edges >= 0] = of_edges[edges[edges >= 0]]
        own[faces >= 0] = division_of(mesh, color_by).faces[faces[faces >= 0]]
        parts[chosen] = own
    return parts


@per_layout
def _divided(packing: Packing) -> dict[int, str]:
    """What each group of several colours is coloured by, by its first row."""
    return {
        rows.start: color_by
        for mesh, rows, _, color_by, _ in packing.groups
        if color_by and len(division_of(mesh, color_by).parts) > 1
    }


def by_group(
    segments: Segments, packing: Packing, rows: Container[int] | None = None
) -> Iterator[tuple[Group, I64, I32x2]]:
    """Each group, or each that starts at one of some `rows`; the indices of its segments; and their
    pairs as its mesh numbers them."""
    order = np.argsort(segments.objects, kind="stable")
    objects = segments.objects[order]
    for group in packing.groups:
        if rows is not None and group.rows.start not in rows:
            continue
        start, stop = np.searchsorted(
            objects, np.array([group.rows.start, group.rows.stop], np.int32)
        )
        firsts = packing.table[objects[start:stop], 1:2].astype(np.int32)
        yield group, order[start:stop], segments.pairs[order[start:stop]] - firsts


@derived
def _owners(mesh: Mesh, color_by: str) -> tuple[I32, I32]:
    """The part of each edge and of each vertex. Of several, it is the last, which is on top."""
    division = division_of(mesh, color_by)
    following = np.roll(mesh.corners, -1)
    following[mesh.face_starts[1:] - 1] = mesh.corners[mesh.face_starts[:-1]]
    pairs = np.concatenate([np.stack([mesh.corners, following], 1), mesh.lines])
    parts = np.concatenate([division.faces.repeat(np.diff(mesh.face_starts)), division.lines])
    of_edges = np.zeros(len(mesh.edges) + 1, np.int32)  # The last takes the sides of no length.
    np.maximum.at(of_edges, edge_numbers(mesh, pairs), parts)
    of_vertices = np.zeros(len(mesh.vertices), np.int32)
    np.maximum.at(of_vertices, pairs.ravel(), parts.repeat(2))
    np.maximum.at(of_vertices, mesh.points, division.points)
    return of_edges, of_vertices
