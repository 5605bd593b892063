"""Finding the smooth bands of triangles that a view sees edge-on, which may be cylinders.

Points are a mesh's vertices as a view has them: right, down and ahead.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.surface import feature_edges
from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.jit.vectors import TINY
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of, link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, is_among
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, crosses, dots, lengths

# A prism with sides this far apart, or nearer, stands for a cylinder: nine sides or more.
_STEP_DEGREES, _STEP_COSINE = 41.0, 0.75
# The sines of how far a wall's triangles may lean: as in strips, and round a crossing hole.
UPRIGHT, _LEANING = 0.005, 0.1
_FLAT = 1 - 1e-6  # The cosine between two triangles of one facet is above this.
_FEWEST_TRIANGLES = 6


class Walls(NamedTuple):
    """A row for each triangle of each wall. A triangle may be in several."""

    numbers: I64  # Of the wall. They leave none out.
    triangles: I64
    facets: I64  # Triangles that lie side by side in one plane share a number.


def normals_of(mesh: Mesh, points: F64x2, mirrored: bool) -> tuple[F64x2, F64]:
    """Each triangle's outward unit normal, and twice its area. One with no area faces ahead."""
    a, b, c = (points.T.take(corners, axis=1).T for corners in triangulated(mesh).T)
    normals = crosses(b - a, c - a)
    areas = lengths(normals)
    normals /= (areas[:, None] + TINY) * (-1.0 if mirrored else 1.0)
    normals[areas == 0, 2] = 1
    return normals, areas


@derived
def inner_sides(mesh: Mesh) -> Mask:
    """For each triangle, which of its three sides are on no boundary of a face."""
    kinds = frozenset(["crease", "tangent"])
    found = feature_edges(mesh, np.ones((1, 4)), np.zeros(1), kinds, _STEP_DEGREES).pairs
    triangles, bounding = triangulated(mesh), np.zeros(len(mesh.vertices), np.bool_)
    bounding[found] = True
    outer = np.logical_and(*sides_of(bounding.take(triangles)))
    sides = np.flatnonzero(outer)
    outer[sides] = is_among(edge_keys(ends_of(triangles, sides)), edge_keys(found))
    return ~outer.reshape(-1, 3)


def walls_of(mesh: Mesh, points: F64x2, normals: F64x2) -> Walls | None:
    """A plain bore is a ring of upright strips. One that runs into a flat or a fillet is found
    between the boundaries of its face. Where such a boundary was not found, a flat still shows by
    being far wider than the strips. So triangles are joined in those three ways."""
    if len(near := np.flatnonzero(abs(normals[:, 2]) < _LEANING)) < _FEWEST_TRIANGLES:
        return None
    normals, count = normals.T.take(near, axis=1), len(near)
    tails, heads = sides_of(triangulated(mesh).take(near, axis=0))
    twins = link_sides(tails, heads, len(points))
    sides = np.flatnonzero(twins > np.arange(len(twins)))
    a, b = sides // 3, twins.take(sides).astype(np.int64) // 3
    cosines = abs(dots(normals.take(a, axis=1).T, normals.take(b, axis=1).T))
    facets, squares = components(count, a[cosines > _FLAT], b[cosines > _FLAT]), np.zeros(count)
    x, y = (column.take(tails) - column.take(heads) for column in points.T[:2])
    np.maximum.at(squares, facets.repeat(3), x * x + y * y)
    squares, upright = squares[facets], abs(normals[2]) < UPRIGHT
    alike = (squares[a] < 9 * squares[b]) & (squares[b] < 9 * squares[a])
    upright, inner = upright[a] & upright[b], inner_sides(mesh).take(near, axis=0).take(sides)
    ways = (way & (cosines > _STEP_COSINE) for way in (upright, inner, upright & alike))
    numbers, members = _distinct([components(count, a[way], b[way]) for way in ways])
    return Walls(numbers, near[members], facets[members]) if len(members) else None


def _distinct(partitions: list[I64]) -> tuple[I64, I64]:
    """The sets that are large enough, each once: a number for the set, and a member, in each row.
    A partition has a label for each member."""
    sizes = [np.bincount(labels) for labels in partitions]
    numbers, members, count = [], [], 0
    for k, labels in enumerate(partitions):
        fresh = sizes[k] >= _FEWEST_TRIANGLES
        for others, other_sizes in zip(partitions[:k], sizes, strict=False):
            match = np.empty(len(fresh), np.int64)  # The other label of any one member.
            match[labels] = others
            fresh &= (other_sizes[match] != sizes[k]) | (
                np.bincount(labels, others != match[labels]) > 0
            )
        members.append(np.flatnonzero(fresh[labels]))
        numbers.append((count - 1 + fresh.cumsum())[labels[members[-1]]])
        count += int(fresh.sum())
    return np.concatenate(numbers), np.concatenate(members)
