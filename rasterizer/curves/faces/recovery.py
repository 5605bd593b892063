"""From a mesh's triangles to the faces of the solid that they were made from."""

import numpy as np

from rasterizer.curves.faces import file_order
from rasterizer.curves.faces.evidence import weigh
from rasterizer.curves.faces.multicut import contract, merged
from rasterizer.curves.faces.primitives import SAG
from rasterizer.curves.faces.sides import measure_sides
from rasterizer.curves.faces.surfaces import Surfaces
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, F64Out, F64x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import row, square, step

_REPULSION = 0.7  # Against an attraction of 1: a false line is worse than a missing one.
_CORNER = 0.9  # The attraction that each corner of a boundary adds to its edges,
_JAG = 0.08  # along no more than this length: a long straight edge is no part of a zigzag.
_UNSEEN = 0.5  # The repulsion of a boundary's edges that do not look like one.


def recover_faces(mesh: Tessellation, surfaces: Surfaces, polygons: I32 | None) -> I32 | None:
    """A number for each triangle's face, or None if the mesh shows no faces."""
    regions, borders, sides = surfaces.regions, surfaces.borders, surfaces.sides
    if not len(borders):
        return None
    measures, sags = measure_sides(mesh, surfaces), surfaces.primitives.rows[:, SAG]
    if (evidence := weigh(measures, sags, surfaces.tolerance)) is None:
        return None
    apart, certain, alike = evidence
    if np.count_nonzero(apart) == len(apart):
        return regions
    apart &= surfaces.is_modelled(surfaces.stretches).take(sides[:, 0])
    if not np.count_nonzero(apart):
        return None
    weights = mesh.lengths[borders] * np.where(apart, -_REPULSION, 1.0)
    clusters = contract(len(surfaces.sizes), sides, weights)
    faces, parted = clusters.take(regions), np.not_equal(*clusters.take(sides).T)

    cut, firm, seen = np.zeros((3, len(mesh.edges)), np.bool_)
    cut[borders], firm[borders], seen[borders] = parted, certain & parted, apart
    if file_order.is_by_face(faces):
        pieces = file_order.written_together(mesh, faces, borders[certain & parted])
        doubtful = borders[~(parted | alike)]
        cut[doubtful] = file_order.written_apart(pieces, mesh.pairs.take(doubtful, axis=0))
        faces = pieces if polygons is None else pieces.take(polygons)
        boundary, sides = mesh.between(faces)
        faces = merged(faces, sides, np.where(cut[boundary], -1.0, 1.0) * mesh.lengths[boundary])

    # Last, join faces whose boundary is jagged, as no true one is.
    boundary, sides = mesh.between(faces)
    lengths, corners = mesh.lengths[boundary], np.zeros(len(boundary))
    _count_corners(mesh, boundary, np.zeros((len(mesh.points), 5)), corners)
    loose = ~firm[boundary] * np.minimum(_JAG / lengths, 1.0)
    weights = np.where(cut[boundary], np.where(seen[boundary], -1.0, -_UNSEEN), 1.0)
    return merged(faces, sides, (weights + _CORNER * loose * corners) * lengths)


@kernel
def _count_corners(mesh: Tessellation, boundary: I64, sums: F64x2Out, corners: F64Out) -> None:
    """At how many of each edge's ends the boundary goes on, but turns by more than 45°.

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
    for i in range(2 * len(boundary)):
        own = edges[boundary[i >> 1], i & 1]
        turns = square(row(sums, own)) > 0.6  # 2 - 2 cos 45°.
        corners[i >> 1] += turns & (sums[own, 3] == 2) & (sums[own, 4] == 0)
