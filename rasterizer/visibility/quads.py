"""A crowded tile's occluders as convex quadrilaterals, so that bars and ribbons count half as many.

Two triangles in a row that make a flat one are joined. Any other has its last corner twice.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, I32x2Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, load, pack, shuffled, store, vabs
from rasterizer.visibility.occlusion import depth_tolerance, errors_of, fetch_ahead, ties_at
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import SLIVER

_WARP = 0.25  # In e: how far a corner may be off the others' plane, so that lines still lie on it.
Corners = tuple[Simd, Simd, Simd, Simd]


class Sides(NamedTuple):
    """Four edge functions, each per_x·(x - xs) + per_y·(y - ys), which are positive inside."""

    per_x: Simd
    per_y: Simd
    xs: Simd
    ys: Simd


@helper
def quad_at(points: F64x2, corners: Simd) -> Corners:
    p, q = load(points, 4 * int(corners[0]), 4), load(points, 4 * int(corners[1]), 4)
    return p, q, load(points, 4 * int(corners[2]), 4), load(points, 4 * int(corners[3]), 4)


@helper
def _next(lanes: Simd) -> Simd:
    return shuffled(lanes, 1, 2, 3, 0)


@helper
def sides_of(quad: Corners) -> Sides:
    """For either winding."""
    p, q, r, s = quad
    xs, ys = pack(p[0], q[0], r[0], s[0]), pack(p[1], q[1], r[1], s[1])
    one, other = r - p, s - q
    sign = math.copysign(1.0, one[0] * other[1] - one[1] * other[0])
    return Sides((ys - _next(ys)) * sign, (_next(xs) - xs) * sign, xs, ys)


@helper
def within_sides(sides: Sides, x: float, y: float) -> Simd:
    return sides.per_x * (x - sides.xs) + sides.per_y * (y - sides.ys)


@helper
def _is_flat_and_convex(geometry: Geometry, triangle: int, corners: Simd) -> bool:
    tolerance, quad = geometry.tolerance, quad_at(geometry.points, corners)
    (p, q, r, s), (per_x, per_y, _, _) = quad, sides_of(quad)
    # Twice the areas of pqr, qrs, rsp and spq, or all of them negated.
    turns = per_x * _next(per_y) - per_y * _next(per_x)
    lengths = vabs(per_x) + vabs(per_y)
    around = lengths[0] + lengths[1] + lengths[2]
    least = SLIVER * around * around
    convex = (bits(turns > least) == 15) | (bits(turns < -least) == 15)
    # The volume of the tetrahedron, which is r's height over spq times the area of that.
    volume = turns[3] * (r[2] - p[2]) - turns[2] * (q[2] - p[2]) - turns[0] * (s[2] - p[2])
    errors = errors_of(geometry.triangles, triangle, tolerance.errors)
    e = ties_at(errors, min(p[3], q[3], r[3], s[3]), tolerance)[0]
    warp = _WARP * depth_tolerance(min(p[2], q[2], r[2], s[2]), e, tolerance)
    return bool(convex & (abs(volume) <= warp * abs(turns[3])))


@routine
def join_triangles(geometry: Geometry, members: I32, quads: I32x2Out) -> int:
    """List the corners of the occluders that some triangles make, and return how many they are."""
    triangles, count = geometry.triangles, 0
    p = q = r = -1  # The last triangle, if it is still single.
    for item in range(len(members)):
        fetch_ahead(geometry.points, triangles, members, item)
        own = load(triangles, 3 * int(members[item]), 3)
        a, b, c = int(own[0]), int(own[1]), int(own[2])
        for _ in range(2):  # Turn it until the side from r to p is common, if any is.
            if (q == a) | (q == b) | (q == c):
                p, q, r = q, r, p
        if ((p == a) | (p == b) | (p == c)) & ((r == a) | (r == b) | (r == c)) & (p != r):
            corners = pack(np.int32(p), q, r, a ^ b ^ c ^ p ^ r)
            if _is_flat_and_convex(geometry, members[item], corners):
                store(quads, 4 * (count - 1), corners)
                p = q = r = -1
                continue
        store(quads, 4 * count, pack(np.int32(a), b, c, c))
        p, q, r, count = a, b, c, count + 1
    return count
