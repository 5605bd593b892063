"""Triangles, and which of them lie side by side with no crease between them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, I32Out, I32x2, frozen
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import cross, dot, step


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

    def differ(self, labels: I32) -> NDArray[np.bool_]:
        """Which edges have triangles of different labels."""
        sides = labels.take(self.owners)
        return np.asarray(sides[::2] != sides[1::2])


def tessellation(
    points: F64x2, triangles: I32x2, planes: F64x2, edges: I32x2, pairs: I32x2
) -> Tessellation:
    owners = pairs.reshape(-1)
    areas, lengths = np.zeros(len(triangles)), np.empty(len(edges))
    tips, following = np.empty_like(owners), np.empty_like(owners)
    first = np.full(len(triangles), -1, np.int32)
    arrays = points, triangles, planes, areas, edges, lengths, owners, tips, following, first
    _link(points, triangles, edges, owners, areas, lengths, tips, following, first)
    return Tessellation._make(frozen(array.view()) for array in arrays)


@kernel
def _link(
    points: F64x2,
    triangles: I32x2,
    edges: I32x2,
    owners: I32,
    areas: F64Out,
    lengths: F64Out,
    tips: I32Out,
    following: I32Out,
    first: I32Out,
) -> None:
    for half in range(len(owners)):
        t, a, b = owners[half], edges[half >> 1, 0], edges[half >> 1, 1]
        along, farthest = step(points, a, b), -1.0
        lengths[half >> 1] = math.sqrt(dot(along, along))
        for k in range(3):  # At a T-junction, the edge's ends need not be among the corners.
            corner = triangles[t, k]
            if corner != a and corner != b:
                across = cross(along, step(points, a, corner))
                if dot(across, across) > farthest:
                    farthest, tips[half] = dot(across, across), corner
        if first[t] < 0:
            a = triangles[t, 0]
            normal = cross(step(points, a, triangles[t, 1]), step(points, a, triangles[t, 2]))
            areas[t] = 0.5 * math.sqrt(dot(normal, normal))
        following[half], first[t] = first[t], half
