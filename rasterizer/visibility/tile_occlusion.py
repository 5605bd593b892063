"""Settling a whole tile at once, where one sheet of triangles covers it in front of all else.

Turn each triangle to run anticlockwise on the screen. Where two meet without folding, their
shared side is then run once each way. So if the sides that touch the tile all cancel, the
triangles lie equally many deep all over it, and one point shows how many. That holds for any
mesh, however it is wound. Sides cancel in a 64-bit checksum.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, F64x2, I32x2, U64Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    pack,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.visibility.occlusion import Tolerance, corners_of, depth_tolerance, twice_area


@helper
def _signatures(triangles: I32x2, triangle: int) -> Simd:
    """A well-mixed number for each side, which is negated if the side is run the other way."""
    corners = cast(load(triangles, 3 * triangle, 3), np.uint64)
    tails, heads = shuffled(corners, 0, 1, 2, 0), shuffled(corners, 1, 2, 0, 0)
    mixed = (vmin(tails, heads) << 32 | vmax(tails, heads)) * 0x5851F42D4C957F2D
    mixed = mixed * (mixed >> 29 | 1)
    return select(tails < heads, mixed, select(tails > heads, 0 - mixed, 0))


@routine
def parting_depth(
    points: F64x2,
    triangles: I32x2,
    members: I32,
    tile: Simd,
    tolerance: Tolerance,
    depths: F64Out,
    signatures: U64Out,
) -> float:
    """A nearness that has one sheet in front of it, which covers the tile, and all the other
    triangles behind it. NaN if there is none. Scratch is two depths and four signatures each."""
    box, x, y = tile - tolerance.most, (tile[0] - tile[2]) / 2, (tile[1] - tile[3]) / 2
    first = second = -1.0  # The nearest two of the triangles over the tile's middle.
    first_far = -1.0
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
        to_xs, to_ys = shuffled(xs, 1, 2, 0, 3), shuffled(ys, 1, 2, 0, 3)
        touching = (vmax(xs, to_xs) >= box[0]) & (vmin(xs, to_xs) <= -box[2])
        touching = touching & (vmax(ys, to_ys) >= box[1]) & (vmin(ys, to_ys) <= -box[3])
        area, near, far = twice_area(p, q, r), max(p[2], q[2], r[2]), min(p[2], q[2], r[2])
        signs = cast(cast(xs * 0.0 + math.copysign(1.0, area), np.int32), np.uint64)
        store(
            signatures, 4 * item, select(touching, _signatures(triangles, members[item]) * signs, 0)
        )
        flat = abs(area) <= tolerance.most * 1e-6  # Seen edge-on, it has no way to run.
        store(depths, 2 * item, pack(near, far - 4.0 * flat))
        within = ((to_xs - xs) * (y - ys) - (to_ys - ys) * (x - xs)) * math.copysign(1.0, area)
        if not bits(within < -1e-5 * abs(area)):
            second = max(second, min(first, near))
            first, first_far = max(first, near), far if near > first else first_far

    parting = (first_far + second) / 2
    clear = parting + depth_tolerance(max(parting, 0.0), 4 * tolerance.most, tolerance)
    total, crossed = load(signatures, 0, 4) & 0, not first_far > clear
    for item in range(len(members)):
        ahead = shuffled(load(depths, 2 * item, 2), 0, 0, 0, 0) > parting
        total = total + select(ahead, load(signatures, 4 * item, 4), 0)
        crossed |= (depths[2 * item] > parting) & (depths[2 * item + 1] < clear)
    total = total + shuffled(total, 2, 3, 0, 1)
    return math.nan if crossed or bits(total + shuffled(total, 1, 0, 3, 2) > 0) else parting
