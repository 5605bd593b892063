"""From a mesh's triangles to the faces of the solid that they were made from."""

import numpy as np

from rasterizer.curves.faces.evidence import APART, CERTAIN, CUT, WALL, weigh
from rasterizer.curves.faces.file_order import written_together
from rasterizer.curves.faces.fronts import split_at_fronts
from rasterizer.curves.faces.multicut import merged
from rasterizer.curves.faces.surfaces import MODELLED, Surfaces
from rasterizer.curves.faces.tessellation import CORNER, Tessellation
from rasterizer.jit.arrays import I32, I64, U8, F64Out, F64x2Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.vectors import Vector, dot, row, square, step

_REPULSION = 0.7  # Against an attraction of 1: a false line is worse than a missing one.
_CORNER = 0.9  # The attraction that each corner of a boundary adds to its edges,
_JAG = 0.08  # along no more than this many diameters: a long edge is no part of a zigzag.
_WOBBLE = 0.01  # As `CORNER`, for 6°. Opposite turns at the ends of one edge need be no sharper.
_UNSEEN = 0.5  # The repulsion of a boundary's edges that do not look like one.
_BY_CUT = np.repeat([1.0, -1.0], CUT)  # A weight for each set of marks.


def recover_faces(mesh: Tessellation, surfaces: Surfaces, polygons: I32 | None) -> I32 | None:
    """A number for each triangle's face, or None if the mesh shows no faces."""
    regions, borders, count = surfaces.regions, surfaces.borders, len(surfaces.tallies)
    if not len(borders):
        return None
    marks, apart = weigh(mesh, surfaces)
    if apart == len(borders):
        return regions
    if not apart or not _weigh_borders(mesh, surfaces, marks, weights := np.empty(len(borders))):
        return None
    faces = merged(regions, surfaces.sides.copy(), weights, count)
    _mark_cuts(mesh, faces, borders, marks)

    pieces = written_together(mesh, surfaces, faces, marks, has_polygons=polygons is not None)
    if pieces is not None:
        faces, count = pieces if polygons is None else pieces.take(polygons), len(pieces)
        boundary, sides = mesh.between(faces)
        weights = _BY_CUT.take(marks[boundary]) * mesh.lengths[boundary]
        faces = merged(faces, sides, weights, count)

    # Join faces whose boundary is jagged, as no true one is.
    boundary, sides = mesh.between(faces)
    weights = np.empty(len(boundary))
    jag = _JAG * surfaces.diameter
    _weigh_boundary(mesh, boundary, marks, jag, np.zeros((len(mesh.points), 5)), weights)
    faces = merged(faces, sides, weights, count)
    by_mesher = pieces is not None and polygons is None
    return split_at_fronts(mesh, surfaces, faces) if by_mesher else faces


@kernel
def _weigh_borders(mesh: Tessellation, surfaces: Surfaces, marks: U8Out, weights: F64Out) -> int:
    """Only borders in a modelled stretch stay APART. Count those."""
    count = 0
    for i in range(len(weights)):
        edge = surfaces.borders[i]
        if not surfaces.tallies[surfaces.stretches[surfaces.sides[i, 0]], MODELLED] > 0:
            marks[edge] &= 255 - APART
        weights[i] = mesh.lengths[edge] * (-_REPULSION if marks[edge] & APART else 1.0)
        count += marks[edge] & APART
    return count


@kernel
def _mark_cuts(mesh: Tessellation, faces: I32, borders: I64, marks: U8Out) -> None:
    """Only borders between these faces are CUT, and stay CERTAIN or a WALL."""
    for i in range(len(borders)):
        edge = borders[i]
        parted = faces[mesh.owners[2 * edge]] != faces[mesh.owners[2 * edge + 1]]
        marks[edge] = marks[edge] | CUT if parted else marks[edge] & 255 - CERTAIN - WALL


@helper
def _bend(sums: F64x2Out, vertex: int) -> Vector:
    """Toward the inside of the boundary's turn, if it goes on there and meets no crease."""
    goes_on = (sums[vertex, 3] == 2) & (sums[vertex, 4] == 0)
    return row(sums, vertex) if goes_on else (0.0, 0.0, 0.0)


@kernel
def _weigh_boundary(
    mesh: Tessellation, boundary: I64, marks: U8, jag: float, sums: F64x2Out, weights: F64Out
) -> None:
    """A corner is an end of an edge at which the boundary goes on, but turns by more than 45°.

    Each vertex `sums` the directions of its boundary edges, counts them, and counts its shallow
    edges less its triangles. At a crease, that is not zero.
    """
    edges = mesh.edges
    for i in range(len(edges)):
        sums[edges[i, 0], 4] += 1
        sums[edges[i, 1], 4] += 1
    for t in range(len(mesh.triangles)):
        for k in range(3):
            sums[mesh.triangles[t, k], 4] -= 1
    for i in range(2 * len(boundary)):
        edge = boundary[i >> 1]
        own = edges[edge, i & 1]
        along = step(mesh.points, own, edges[edge, 1 - (i & 1)])
        for k in range(3):
            sums[own, k] += along[k] / mesh.lengths[edge]
        sums[own, 3] += 1
    for i in range(len(boundary)):
        mark, length = marks[boundary[i]], mesh.lengths[boundary[i]]
        p, q = _bend(sums, edges[boundary[i], 0]), _bend(sums, edges[boundary[i], 1])
        corners = int(square(p) > CORNER) + int(square(q) > CORNER)
        if min(square(p), square(q), -dot(p, q)) > _WOBBLE:
            corners = 2
        loose = 0.0 if mark & CERTAIN else min(jag / length, 1.0)
        weight = (-1.0 if mark & APART else -_UNSEEN) if mark & CUT else 1.0
        weights[i] = (weight + _CORNER * loose * corners) * length
