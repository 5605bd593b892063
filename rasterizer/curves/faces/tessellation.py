"""Triangles, and which of them lie side by side with no crease between them."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.features import Dihedrals
from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    I32Out,
    I32x2,
    I32x2Out,
    I64Out,
)
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import cross, dot, step

# Two unit vectors along a line's edges, from a vertex, have a sum with a greater square than this
# if the line turns there by more than 45°: it is 2 - 2 cos 45°.
CORNER = 0.6


class Tessellation(NamedTuple):
    """The dual graph of a mesh's shallow edges. Lengths are in units of the mesh's size.

    Edge e has the half-edges 2e and 2e + 1, one in each of its triangles, so the twin of h is
    h ^ 1. Nothing depends on how the triangles are wound.
    """

    points: F64x2
    triangles: I32x2
    planes: F64x2  # Each starts with its triangle's unit normal.
    areas: F64
    edges: I32x2  # Pairs of vertices.
    lengths: F64
    owners: I32  # Each half-edge's triangle,
    tips: I32  # that triangle's third vertex,
    following: I32  # and its next half-edge, or -1.
    first: I32  # Each triangle's first half-edge, or -1.

    @property
    def pairs(self) -> I32x2:
        """The two triangles of each edge."""
        return self.owners.reshape(-1, 2)

    def between(self, labels: I32) -> tuple[I64, I32x2]:
        """The edges whose triangles have different labels, and those labels."""
        edges, sides = np.empty(len(self.edges), np.int64), np.empty_like(self.edges)
        count = _between(self.owners, labels, edges, sides)
        return edges[:count], sides[:count]


def tessellation(found: Dihedrals, edges: I32x2, pairs: I32x2) -> Tessellation:
    """The graph of these edges, each of which is between a pair of triangles."""
    owners, lengths = pairs.reshape(-1), np.empty(len(edges))
    tips, following = np.empty_like(owners), np.empty_like(owners)
    first = np.empty(len(found.triangles), np.int32)
    _link(found.points, found.triangles, edges, owners, lengths, tips, following, first)
    shape = found.points, found.triangles, found.planes, found.areas
    return Tessellation(*shape, edges, lengths, owners, tips, following, first)


@kernel
def _link(
    points: F64x2,
    triangles: I32x2,
    edges: I32x2,
    owners: I32,
    lengths: F64Out,
    tips: I32Out,
    following: I32Out,
    first: I32Out,
) -> None:
    for t in range(len(first)):
        first[t] = -1
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        along = step(points, a, b)
        lengths[edge] = math.sqrt(dot(along, along))
        for half in range(2 * edge, 2 * edge + 2):
            t = owners[half]
            p, q, r = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            tips[half], following[half], first[t] = p ^ q ^ r ^ a ^ b, first[t], half
            if not ((p == a) | (q == a) | (r == a)) & ((p == b) | (q == b) | (r == b)):
                farthest = -1.0  # At a T-junction, the edge's ends need not be among the corners.
                for k in range(3):
                    across = cross(along, step(points, a, triangles[t, k]))
                    if dot(across, across) > farthest:
                        farthest, tips[half] = dot(across, across), triangles[t, k]


@kernel
def _between(owners: I32, labels: I32, edges: I64Out, sides: I32x2Out) -> int:
    count = 0
    for edge in range(len(edges)):
        a, b = labels[owners[2 * edge]], labels[owners[2 * edge + 1]]
        edges[count], sides[count, 0], sides[count, 1] = edge, a, b
        count += a != b
    return count
