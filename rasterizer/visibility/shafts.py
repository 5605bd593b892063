"""A tight volume round a bundle of pieces of edges, and how triangles stand to it.

On the screen the shaft is a trapezoid that lies along the pieces, so it fits parallel edges and
the spokes of a fan alike. In depth it is a slab, tilted to fit them.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, F64x2, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, load, pack, shuffled, store, vmax, vmin
from rasterizer.visibility.occlusion import (
    Tolerance,
    corners_of,
    depth_tolerance,
    gap_in_pixels,
    store_planes,
    twice_area,
)

# A piece is a row of its two ends, each (x, y, nearness, share of the edge), and then these.
EDGE, E, KEY = range(8, 11)
PIECE = 12

# A shaft is an array. These places hold four numbers each:
_PER_X, _PER_Y, _CONSTANT = 0, 4, 8  # The trapezoid's sides, as functions positive within it.
_XS, _YS, _ZS = 12, 16, 20  # Its corners, on the back of the slab.
LOWEST, HIGHEST = 24, 28  # The range of the pieces' `placed` numbers.
# And these hold one:
_SLOPE_X, _SLOPE_Y, THICKNESS, _E, _FAR_TOLERANCE, NEAR_TOLERANCE, _RUN, _RISE = range(32, 40)
LENGTH, PIXEL = 40, 41  # The pieces' mean length, and one pixel's worth of nearness.
SPECK = 42  # Whether it is too small for any cut within it to count.
_PLANES = 44  # Scratch for one triangle.
SHAFT = 64

# How a triangle stands to a shaft, in bits. Bits 0 to 2 are the sides that run through it.
MATTERS, IN_FRONT, OVER_MIDDLE, ON_LONG_AXIS, ON_SHORT_AXIS = 8, 16, 32, 64, 128


@helper
def placed(shaft: F64Out, p: Simd, q: Simd) -> Simd:
    """How far along and across the shaft p is, then q."""
    xs, ys = pack(p[0], p[1], q[0], q[1]), pack(p[1], -p[0], q[1], -q[0])
    return xs * shaft[_RUN] + ys * shaft[_RISE]


@helper
def height(shaft: F64Out, p: Simd) -> float:
    """How far a point is in front of the back of the slab."""
    across, down = p[0] - shaft[_XS], p[1] - shaft[_YS]
    return float(p[2] - shaft[_ZS] - across * shaft[_SLOPE_X] - down * shaft[_SLOPE_Y])


@helper
def ends_of(pieces: F64x2, piece: int) -> tuple[Simd, Simd]:
    return load(pieces, PIECE * piece, 4), load(pieces, PIECE * piece + 4, 4)


@routine
def fit(shaft: F64Out, pieces: F64x2Out, start: int, stop: int, tolerance: Tolerance) -> None:
    """Fit the shaft to some pieces, and turn them all to point the same way."""
    total = load(pieces, PIECE * start, 4) * 0.0
    cosine = sine = 0.0  # Of twice the angle, so that opposite directions agree.
    e, nearest, farthest = 0.0, 0.0, 1.0
    for piece in range(start, stop):
        p, q = ends_of(pieces, piece)
        step, total = q - p, total + (p + q)
        cosine, sine = cosine + step[0] * step[0] - step[1] * step[1], sine + 2 * step[0] * step[1]
        e = max(e, pieces[piece, E])
        nearest, farthest = max(nearest, max(p[2], q[2])), min(farthest, min(p[2], q[2]))
    middle, size = total * (0.5 / (stop - start)), math.sqrt(cosine * cosine + sine * sine)
    run, rise = (size + cosine + 1e-100, sine) if cosine >= 0 else (sine, size - cosine + 1e-100)
    size = math.sqrt(run * run + rise * rise)
    shaft[_RUN], shaft[_RISE] = run, rise = run / size, rise / size

    centre = placed(shaft, middle, middle)
    squares = with_depth = with_other = total = total * 0.0
    lowest, highest = total + np.inf, total - np.inf
    for piece in range(start, stop):
        p, q = ends_of(pieces, piece)
        if (q[0] - p[0]) * run + (q[1] - p[1]) * rise < 0:
            p, q = q, p
            store(pieces, PIECE * piece, p)
            store(pieces, PIECE * piece + 4, q)
        at = placed(shaft, p, q)
        lowest, highest, at = vmin(at, lowest), vmax(at, highest), at - centre
        total, squares = total + at, squares + at * at
        with_other = with_other + at * shuffled(at, 1, 0, 3, 2)
        with_depth = with_depth + at * (pack(p[2], p[2], q[2], q[2]) - middle[2])
    length = (total[2] - total[0]) / (stop - start)
    # The slab's tilt is that of least squares, held back where the pieces are in one line.
    uu, vv, uv = squares[0] + squares[2], squares[1] + squares[3], with_other[0] + with_other[2]
    uz, vz = with_depth[0] + with_depth[2], with_depth[1] + with_depth[3]
    damping = 1e-13 * (uu + vv) + 1e-6 * e * e + 1e-100
    uu, vv = uu + damping, vv + damping
    per_u, per_v = (
        (uz * vv - vz * uv) / (uu * vv - uv * uv),
        (vz * uu - uz * uv) / (uu * vv - uv * uv),
    )
    lean = pack(lowest[3] - lowest[1], highest[3] - highest[1]) / max(length, 1e-100)
    lean = vmin(vmax(lean, -1.0), 1.0)

    # (along, across, nearness) to five bounds: the trapezoid's four sides, and the slab's back.
    by_u, by_v = pack(1.0, -1.0, -lean[0], lean[1]), pack(0.0, 0.0, 1.0, -1.0)
    bounds, back, front = by_u * 0.0 + np.inf, np.inf, -np.inf
    for end in range(2 * start, 2 * stop):
        p = load(pieces, PIECE * (end >> 1) + 4 * (end & 1), 4)
        at = placed(shaft, p, p)
        bounds = vmin(by_u * at[0] + by_v * at[1], bounds)
        level = p[2] - per_u * (at[0] - centre[0]) - per_v * (at[1] - centre[1])
        back, front = min(back, level), max(front, level)
    us = pack(bounds[0], bounds[0], -bounds[1], -bounds[1])
    vs = us * shuffled(lean, 0, 1, 0, 1) + shuffled(bounds, 2, 3, 2, 3) * pack(1.0, -1.0, 1.0, -1.0)
    store(shaft, _PER_X, by_u * run - by_v * rise)
    store(shaft, _PER_Y, by_u * rise + by_v * run)
    store(shaft, _CONSTANT, 0.0 - bounds)
    store(shaft, _XS, us * run - vs * rise)
    store(shaft, _YS, us * rise + vs * run)
    store(shaft, _ZS, (us - centre[0]) * per_u + (vs - centre[1]) * per_v + back)
    store(shaft, LOWEST, lowest)
    store(shaft, HIGHEST, highest)
    shaft[_SLOPE_X], shaft[_SLOPE_Y] = per_u * run - per_v * rise, per_u * rise + per_v * run
    shaft[THICKNESS], shaft[_E], shaft[LENGTH] = front - back, e, length
    shaft[_FAR_TOLERANCE] = depth_tolerance(farthest, e, tolerance) / 2
    shaft[NEAR_TOLERANCE] = depth_tolerance(nearest, e, tolerance) * 2
    shaft[SPECK] = (
        us[2] - us[0] < gap_in_pixels(e, tolerance)
        and max(vs[1] - vs[0], vs[3] - vs[2]) < 2 * e
        and front - back < shaft[NEAR_TOLERANCE]
    )
    shaft[PIXEL] = depth_tolerance(middle[2], 1.0, tolerance)


@helper
def _within(shaft: F64Out, p: Simd) -> Simd:
    return load(shaft, _PER_X, 4) * p[0] + load(shaft, _PER_Y, 4) * p[1] + load(shaft, _CONSTANT, 4)


@helper
def _halves(within: Simd, e: float) -> int:
    """The halves that a point is in or near: two bits for the ends, then two for the sides."""
    return bits(within - shuffled(within, 1, 0, 3, 2) > -4 * e)


@helper
def _at_corner(shaft: F64Out, corner: int) -> Simd:
    """The functions of the triangle in the scratch, at one of the shaft's corners."""
    across = load(shaft, _PLANES, 4) * shaft[_XS + corner]
    down = load(shaft, _PLANES + 4, 4) * shaft[_YS + corner]
    return across + down + (load(shaft, _PLANES + 8, 4) - pack(0.0, 0.0, 0.0, shaft[_ZS + corner]))


@routine
def standing(shaft: F64Out, points: F64x2, triangles: I32x2, triangle: int) -> int:
    """How a triangle stands to the shaft: 0 if it can hide nothing in it."""
    p, q, r = corners_of(points, triangles, triangle)
    e = shaft[_E]
    of_p, of_q, of_r = _within(shaft, p), _within(shaft, q), _within(shaft, r)
    out_p, out_q, out_r = bits(of_p < -2 * e), bits(of_q < -2 * e), bits(of_r < -2 * e)
    heights = height(shaft, p), height(shaft, q), height(shaft, r)
    if out_p & out_q & out_r or max(heights[0], heights[1], heights[2]) <= shaft[_FAR_TOLERANCE]:
        return 0
    if store_planes(shaft, _PLANES, p, q, r)[0] > 1e100:
        return 0
    a, b = _at_corner(shaft, 0), _at_corner(shaft, 1)
    c, d = _at_corner(shaft, 2), _at_corner(shaft, 3)
    slack = load(shaft, _PLANES + 12, 4) * e
    low, high = vmin(vmin(a, b), vmin(c, d)), vmax(vmax(a, b), vmax(c, d))
    if bits(high + slack < 0.0) & 7 or high[3] <= slack[3] / 4 + shaft[_FAR_TOLERANCE]:
        return 0

    beside = (out_p & out_q != 0) | (out_q & out_r != 0) << 1 | (out_r & out_p != 0) << 2
    found = MATTERS | bits(low + slack * 0.5 < 0.0) & ~beside & 7
    clear = max(low[3] - slack[3], min(heights[0], heights[1], heights[2]))
    found |= IN_FRONT * (clear > shaft[THICKNESS] + shaft[NEAR_TOLERANCE])
    found |= OVER_MIDDLE * (bits((a + b) + (c + d) + slack < 0.0) & 7 == 0)
    # A triangle on an axis would stay with both halves of a bundle split there.
    halves = _halves(of_p, e) | _halves(of_q, e) | _halves(of_r, e)
    meets_long = bits(vmax(a + b, c + d) + slack * 2.0 < 0.0) & 7 == 0
    meets_short = bits(vmax(a + c, b + d) + slack * 2.0 < 0.0) & 7 == 0
    found |= ON_LONG_AXIS * (meets_long and halves & 12 == 12)
    found |= ON_SHORT_AXIS * (meets_short and halves & 3 == 3)
    return int(found)


@routine
def covered(
    points: F64x2,
    triangles: I32x2,
    mates: I32,
    standings: I32Out,
    seed: int,
    queue: I32Out,
) -> bool:
    """Whether the sheet of triangles that a seed belongs to hides all of the shaft.

    The seed is in front of the shaft and over its middle. The sheet covers it if each side that
    runs through the shaft leads on, without folding back, to another triangle in front. `mates`
    links each side to the next along the same edge. Triangles lose MATTERS as they are visited.
    """
    wanted = standings[seed] >> 8 << 8 | IN_FRONT
    queue[0], count = seed, 1
    standings[seed] &= ~MATTERS
    while count:
        count -= 1
        triangle = int(queue[count])
        for corner in range(3):
            if not standings[triangle] >> corner & 1:
                continue
            p = load(points, 4 * int(triangles[triangle, corner]), 4)
            q = load(points, 4 * int(triangles[triangle, (corner + 1) % 3]), 4)
            own = twice_area(p, q, load(points, 4 * int(triangles[triangle, (corner + 2) % 3]), 4))
            side, onward = 3 * triangle + corner, -1
            for _ in range(4):
                side = int(mates[side])
                tip = load(points, 4 * int(triangles[side // 3, (side + 2) % 3]), 4)
                if (
                    standings[side // 3] & (-256 | IN_FRONT) == wanted
                    and own * twice_area(p, q, tip) < 0
                ):
                    onward = side // 3
                    break
            if onward < 0:
                return False
            if standings[onward] & MATTERS:
                standings[onward] &= ~MATTERS
                queue[count], count = onward, count + 1
    return True
