"""Region growing for planes: joining triangles that are coplanar within rounding into facets."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, I32Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import cast, pack, prefetch, reinterpret
from rasterizer.jit.vectors import add, cross, dot, row

_FARTHEST = 8.0  # In tolerances. Beside a sliver, the barycentric bound would allow anything.
_AHEAD = 6  # Seeds.
_RANKS = 1024  # Of areas, with 16 to each halving from 2 down.


class Facets(NamedTuple):
    """Facets are numbered by the areas of their largest triangles, the largest first."""

    of_triangle: I32
    largest: I32  # Each facet's largest triangle,
    remotest: I32  # and the one that is the most steps away from that.
    sizes: I32  # In triangles.


def find_facets(mesh: Tessellation, tolerance: float) -> Facets:
    labels, largest, remotest, sizes, order, queue = np.empty((6, len(mesh.first)), np.int32)
    tally = np.zeros(_RANKS + 1, np.int32)
    count = _grow(mesh, tolerance, tally, order, labels, largest, remotest, sizes, queue)
    return Facets(labels, largest[:count], remotest[:count], sizes[:count])


@helper
def _sort_by_area(areas: F64, tally: I32Out, order: I32Out, ranks: I32Out) -> None:
    """A counting sort, largest first. The top bits of a float32 order areas well enough."""
    for t in range(len(areas)):
        top = reinterpret(cast(pack(areas[t]), np.float32), np.int32)[0] >> 19
        ranks[t] = min(max(2047 - top, 0), _RANKS - 1)
        tally[ranks[t] + 1] += 1
    for rank in range(_RANKS):
        tally[rank + 1] += tally[rank]
    for t in range(len(areas)):
        order[tally[ranks[t]]] = t
        tally[ranks[t]] += 1


@helper
def _fetch_ahead(mesh: Tessellation, order: I32Out, labels: I32Out, i: int) -> None:
    """Seeds are scattered over the mesh, and on a scan most triangles are one."""
    later, soon = (
        int(order[min(i + 2 * _AHEAD, len(order) - 1)]),
        int(order[min(i + _AHEAD, len(order) - 1)]),
    )
    prefetch(labels, later)
    prefetch(mesh.first, later)
    prefetch(mesh.triangles, 3 * later)
    if labels[soon] < 0:
        for k in range(3):
            prefetch(mesh.points, 3 * int(mesh.triangles[soon, k]))
        half = max(int(mesh.first[soon]), 0)
        prefetch(mesh.following, half)
        prefetch(mesh.owners, half)
        prefetch(mesh.tips, half)


@kernel
def _grow(
    mesh: Tessellation,
    tolerance: float,
    tally: I32Out,
    order: I32Out,
    labels: I32Out,
    largest: I32Out,
    remotest: I32Out,
    sizes: I32Out,
    queue: I32Out,
) -> int:
    """Label the triangles, and count the facets.

    A facet's plane is that of three of its vertices. Moving each of them by the tolerance moves the
    plane, at a point, by the tolerance times the sum of that point's |barycentric coordinates|. A
    vertex that lies far out takes the place of one of the three, which keeps that sum small.
    """
    points, triangles, count = mesh.points, mesh.triangles, 0
    _sort_by_area(mesh.areas, tally, order, queue)
    for t in range(len(labels)):
        labels[t] = -1
    for i in range(len(order)):
        _fetch_ahead(mesh, order, labels, i)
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
        largest[count], remotest[count], sizes[count] = seed, queue[stop - 1], stop
        count += 1
    return count
