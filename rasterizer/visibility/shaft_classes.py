"""Classifying triangles by a shaft, four at a time, with one to a SIMD lane.

A mask is an integer with a bit for each lane. Triangles are set up as in `occlusion.occluder_of`.
"""

import numpy as np

from rasterizer.jit.arrays import F64x2, I32Out, I32x2
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, concat, load, select, shuffled, vabs, vmax, vmin
from rasterizer.visibility.occlusion import depth_tolerance
from rasterizer.visibility.shafts import (
    IN_FRONT,
    MATTERS,
    ON_LONG_AXIS,
    ON_SHORT_AXIS,
    OVER_MIDDLE,
    Shaft,
    height,
)
from rasterizer.visibility.soa import Rows
from rasterizer.visibility.tolerances import SLIVER, SLOPE_BIAS, Tolerance

BATCH, EACH = 4, 0x1010101  # The lowest bit of each lane's byte.
_ALL = (1 << BATCH) - 1


@helper
def _corner(points: F64x2, triangles: I32x2, members: I32Out, at: int, last: int, k: int) -> Rows:
    """The x, y, z and 1/w of one corner of the members from `at` on. The `last` is repeated."""
    a = load(points, 4 * int(triangles[np.uint32(members[at]), k]), 4)
    b = load(points, 4 * int(triangles[np.uint32(members[min(at + 1, last)]), k]), 4)
    c = load(points, 4 * int(triangles[np.uint32(members[min(at + 2, last)]), k]), 4)
    d = load(points, 4 * int(triangles[np.uint32(members[min(at + 3, last)]), k]), 4)
    every = concat(concat(a, b), concat(c, d))
    x, y = shuffled(every, 0, 4, 8, 12), shuffled(every, 1, 5, 9, 13)
    return x, y, shuffled(every, 2, 6, 10, 14), shuffled(every, 3, 7, 11, 15)


@helper
def _within(shaft: Shaft, side: int, p: Rows) -> Simd:
    """How far some points are within one side of the trapezoid."""
    return p[0] * shaft.per_x[side] + p[1] * shaft.per_y[side] + shaft.constant[side]


@helper
def _straddling(shaft: Shaft, side: int, p: Rows, q: Rows, r: Rows) -> int:
    """The triangles that reach or near both halves of the way between this side and the next."""
    a = _within(shaft, side, p) - _within(shaft, side + 1, p)
    b = _within(shaft, side, q) - _within(shaft, side + 1, q)
    c = _within(shaft, side, r) - _within(shaft, side + 1, r)
    return bits((vmax(vmax(a, b), c) > -4 * shaft.e) & (vmin(vmin(a, b), c) < 4 * shaft.e))


@helper
def _at_corners(shaft: Shaft, per_x: Simd, per_y: Simd, constant: Simd, zs: Simd) -> Rows:
    """A function of each triangle at the trapezoid's four corners, less their depths `zs`."""
    xs, ys = shaft.xs, shaft.ys
    return (
        per_x * xs[0] + per_y * ys[0] + (constant - zs[0]),
        per_x * xs[1] + per_y * ys[1] + (constant - zs[1]),
        per_x * xs[2] + per_y * ys[2] + (constant - zs[2]),
        per_x * xs[3] + per_y * ys[3] + (constant - zs[3]),
    )


@helper
def _any_side(masks: int) -> int:
    """The lanes that are in any of four masks, which lie side by side."""
    masks |= masks >> 2 * BATCH
    return (masks | masks >> BATCH) & _ALL


@helper
def _in_bytes(mask: int) -> int:
    """Bit k of a mask as the lowest bit of byte k."""
    return mask * 0x204081 & EACH


@helper
def classify(
    shaft: Shaft,
    points: F64x2,
    triangles: I32x2,
    members: I32Out,
    at: int,
    last: int,
    within: Tolerance,
) -> int:
    """A byte for each of the members from `at` on: its class, or 0 if it can hide nothing in the
    shaft."""
    p = _corner(points, triangles, members, at, last, 0)
    q = _corner(points, triangles, members, at, last, 1)
    r = _corner(points, triangles, members, at, last, 2)
    e, behind = shaft.e, shaft.min_depth_tolerance
    # Bit 4k + lane: whether a corner is well outside side k of the trapezoid.
    out_p = out_q = out_r = 0
    for side in range(4):
        out_p |= bits(_within(shaft, side, p) < -2 * e) << BATCH * side
        out_q |= bits(_within(shaft, side, q) < -2 * e) << BATCH * side
        out_r |= bits(_within(shaft, side, r) < -2 * e) << BATCH * side
    heights = height(shaft.slab, p), height(shaft.slab, q), height(shaft.slab, r)
    gone = _any_side(out_p & out_q & out_r)
    gone |= bits(vmax(vmax(heights[0], heights[1]), heights[2]) <= behind)
    gone |= _ALL << min(last + 1 - at, BATCH) & _ALL
    if gone == _ALL:
        return 0

    ux, uy, uz = q[0] - p[0], q[1] - p[1], q[2] - p[2]
    vx, vy, vz = r[0] - p[0], r[1] - p[1], r[2] - p[2]
    area = ux * vy - uy * vx
    longest = vmax(vabs(ux) + vabs(uy), vabs(r[0] - q[0]) + vabs(r[1] - q[1]))
    gone |= _ALL ^ bits(vabs(area) > longest * SLIVER * longest)
    per_area, sign = 1.0 / area, select(area < 0.0, area * 0.0 - 1.0, 1.0)
    per_x, per_y = (uz * vy - vz * uy) * per_area, (vz * ux - uz * vx) * per_area
    slope = (vabs(per_x) + vabs(per_y)) * (2 * SLOPE_BIAS)
    a, b, c, d = _at_corners(shaft, per_x, per_y, p[2] - (per_x * p[0] + per_y * p[1]), shaft.zs)
    gone |= bits(vmax(vmax(a, b), vmax(c, d)) <= slope * e / 4.0 + behind)
    rounding = vmax(vmax(p[3], q[3]), r[3]) * (within.max_rounding * within.scale)
    clear = vmin(vmin(a, b), vmin(c, d)) - slope * vmax(rounding, e)
    clear = vmax(clear, vmin(vmin(heights[0], heights[1]), heights[2]))
    clear = clear - depth_tolerance(vmax(vmax(p[2], q[2]), r[2]), vmax(rounding - e, 0.0), within)
    found = IN_FRONT * _in_bytes(bits(clear > shaft.slab.thickness + shaft.max_depth_tolerance))

    # A triangle on an axis would stay with both halves of a bundle split there.
    on_short, on_long, over = _straddling(shaft, 0, p, q, r), _straddling(shaft, 2, p, q, r), _ALL
    for side in range(3):
        per_x, per_y = (p[1] - q[1]) * sign, (q[0] - p[0]) * sign
        slack = (vabs(per_x) + vabs(per_y)) * e
        constant = 0.0 - (per_x * p[0] + per_y * p[1])
        a, b, c, d = _at_corners(shaft, per_x, per_y, constant, shaft.zs * 0.0)
        gone |= bits(vmax(vmax(a, b), vmax(c, d)) + slack < 0.0)
        through = bits(vmin(vmin(a, b), vmin(c, d)) + slack * 0.5 < 0.0)
        found |= _in_bytes(through & ~_any_side(out_p & out_q)) << side
        over &= ~bits((a + b) + (c + d) + slack < 0.0)
        on_long &= ~bits(vmax(a + b, c + d) + slack * 2.0 < 0.0)
        on_short &= ~bits(vmax(a + c, b + d) + slack * 2.0 < 0.0)
        p, q, r, out_p, out_q, out_r = q, r, p, out_q, out_r, out_p
    found |= OVER_MIDDLE * _in_bytes(over) | MATTERS * EACH
    found |= ON_LONG_AXIS * _in_bytes(on_long) | ON_SHORT_AXIS * _in_bytes(on_short)
    return found & 255 * _in_bytes(_ALL ^ gone)
