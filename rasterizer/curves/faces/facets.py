"""Region growing for planes: joining triangles that are coplanar within rounding into facets."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, I32Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import add, cross, dot, row

_FARTHEST = 8.0  # In tolerances. Beside a sliver, the barycentric bound would allow anything.


class Facets(NamedTuple):
    """Facets are numbered by the areas of their largest triangles, the largest first."""

    of_triangle: I32
    largest: I32  # Each facet's largest triangle,
    remotest: I32  # and the one that is the most steps away from that.


def find_facets(mesh: Tessellation, tolerance: float) -> Facets:
    # The top bits of a float32 order areas well enough, and numpy sorts 16 bits in linear time.
    ranks = ~(mesh.areas.astype(np.float32).view(np.int32) >> 19).astype(np.uint16)
    labels, largest, remotest, queue = np.full((4, len(ranks)), -1, np.int32)
    order = ranks.argsort(kind="stable")
    count = _grow(mesh, order, tolerance, labels, largest, remotest, queue)
    return Facets(labels, largest[:count], remotest[:count])


@kernel
def _grow(
    mesh: Tessellation,
    order: I64,
    tolerance: float,
    labels: I32Out,
    largest: I32Out,
    remotest: I32Out,
    queue: I32Out,
) -> int:
    """Label the triangles, and count the facets.

    A facet's plane is that of three of its vertices. Moving each of them by the tolerance moves the
    plane, at a point, by the tolerance times the sum of that point's |barycentric coordinates|. A
    vertex that lies far out takes the place of one of the three, which keeps that sum small.
    """
    points, triangles, count = mesh.points, mesh.triangles, 0
    for i in range(len(order)):
        seed = order[i]
        if labels[seed] >= 0:
            continue
        a, b = row(points, triangles[seed, 0]), row(points, triangles[seed, 1])
        c = row(points, triangles[seed, 2])
        labels[seed], queue[0], at, stop = count, seed, 0, 1
        while at < stop:
            half = mesh.first[queue[at]]
            at += 1
            while half >= 0:
                twin, half = half ^ 1, mesh.following[half]
                if labels[mesh.owners[twin]] >= 0:
                    continue
                tip = row(points, mesh.tips[twin])
                u, v, w = add(b, a, -1.0), add(c, a, -1.0), add(tip, a, -1.0)
                normal = cross(u, v)
                square, height = dot(normal, normal), dot(w, normal)
                if height * height >= _FARTHEST * _FARTHEST * tolerance * tolerance * square:
                    continue
                beta, gamma = dot(cross(w, v), normal), dot(cross(u, w), normal)
                at_a, at_b, at_c = abs(square - beta - gamma), abs(beta), abs(gamma)
                if abs(height) * math.sqrt(square) > tolerance * (square + at_a + at_b + at_c):
                    continue
                labels[mesh.owners[twin]], queue[stop] = count, mesh.owners[twin]
                stop += 1
                if at_a > 1.5 * square and at_a >= at_b and at_a >= at_c:
                    a = tip
                elif at_b > 1.5 * square and at_b >= at_c:
                    b = tip
                elif at_c > 1.5 * square:
                    c = tip
        largest[count], remotest[count] = seed, queue[stop - 1]
        count += 1
    return count
