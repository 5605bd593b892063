"""Shaft culling (Haines and Wallace): a tight volume round a bundle, to classify triangles by.

On the screen the shaft is a trapezoid that lies along the bundle's pieces of edges, so it fits
parallel edges and the spokes of a fan alike. In depth it is a slab, tilted to fit them.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, load, pack, shuffled, store, vmax, vmin
from rasterizer.visibility.occlusion import depth_tolerance, twice_area
from rasterizer.visibility.soa import Rows
from rasterizer.visibility.tolerances import GAP, RIDGE, RIDGE_E, TINY, Tolerance

# A triangle's class, in bits. The lowest three say which of its sides run through the shaft.
MATTERS, IN_FRONT, OVER_MIDDLE, ON_LONG_AXIS, ON_SHORT_AXIS = 8, 16, 32, 64, 128


class Piece(NamedTuple):
    p: Simd  # (x, y, z, share of the edge)
    q: Simd
    item: int  # Its edge's place among those given.
    e: float


class Slab(NamedTuple):
    corner: Simd  # A point on its back.
    slope_x: float
    slope_y: float
    thickness: float


class Shaft(NamedTuple):
    per_x: Simd  # The trapezoid's sides, as functions that are positive within it,
    per_y: Simd
    constant: Simd
    xs: Simd  # and its corners, on the back of the slab.
    ys: Simd
    zs: Simd
    slab: Slab
    axis: Simd  # The unit vector along it.
    lowest: Simd  # The range of the pieces' `along_and_across`.
    highest: Simd
    length: float  # The pieces' mean.
    e: float
    min_depth_tolerance: float
    max_depth_tolerance: float
    pixel_depth: float
    speck: bool  # Whether it is too small for any cut within it to count.


@helper
def piece_at(pieces: F64x2, row: int) -> Piece:
    p, q = load(pieces, 10 * row, 4), load(pieces, 10 * row + 4, 4)
    return Piece(p, q, int(pieces[row, 8]), pieces[row, 9])


@helper
def put_piece(pieces: F64x2Out, row: int, piece: Piece) -> None:
    store(pieces, 10 * row, piece.p)
    store(pieces, 10 * row + 4, piece.q)
    store(pieces, 10 * row + 8, pack(float(piece.item), piece.e))


@helper
def along_and_across(axis: Simd, p: Simd, q: Simd) -> Simd:
    """The coordinates of p, then q, on a shaft's axes."""
    return pack(p[0], p[1], q[0], q[1]) * axis[0] + pack(p[1], -p[0], q[1], -q[0]) * axis[1]


@helper
def height(slab: Slab, p: Simd | Rows) -> Any:
    """How far a point, or one in each lane, is in front of the back of a slab."""
    corner = slab.corner
    return (
        (p[2] - corner[2]) - (p[0] - corner[0]) * slab.slope_x - (p[1] - corner[1]) * slab.slope_y
    )


@routine
def fit(pieces: F64x2Out, start: int, stop: int, tolerance: Tolerance) -> Shaft:
    """The shaft of some pieces, which are all turned to point the same way."""
    total = pack(0.0, 0.0, 0.0, 0.0)
    cosine = sine = 0.0  # Of twice the angle, so that opposite directions agree.
    e, nearest, farthest = 0.0, 0.0, 1.0
    for row in range(start, stop):
        p, q, _, own = piece_at(pieces, row)
        step, total, e = q - p, total + (p + q), max(e, own)
        cosine, sine = cosine + step[0] * step[0] - step[1] * step[1], sine + 2 * step[0] * step[1]
        nearest, farthest = max(nearest, max(p[2], q[2])), min(farthest, min(p[2], q[2]))
    middle, size = total * (0.5 / (stop - start)), math.sqrt(cosine * cosine + sine * sine)
    run, rise = (size + cosine + TINY, sine) if cosine >= 0 else (sine, size - cosine + TINY)
    axis = pack(run, rise) / math.sqrt(run * run + rise * rise)
    run, rise, centre = axis[0], axis[1], along_and_across(axis, middle, middle)

    squares = with_depth = with_other = total = total * 0.0
    lowest, highest = total + np.inf, total - np.inf
    for row in range(start, stop):
        p, q, item, own = piece_at(pieces, row)
        if (q[0] - p[0]) * run + (q[1] - p[1]) * rise < 0:
            p, q = q, p
            put_piece(pieces, row, Piece(p, q, item, own))
        at = along_and_across(axis, p, q)
        lowest, highest, at = vmin(at, lowest), vmax(at, highest), at - centre
        total, squares = total + at, squares + at * at
        with_other = with_other + at * shuffled(at, 1, 0, 3, 2)
        with_depth = with_depth + at * (pack(p[2], p[2], q[2], q[2]) - middle[2])
    length = (total[2] - total[0]) / (stop - start)
    # The slab's tilt is a ridge regression of depth on u, along the shaft, and v, across it.
    uu, vv, uv = squares[0] + squares[2], squares[1] + squares[3], with_other[0] + with_other[2]
    uz, vz = with_depth[0] + with_depth[2], with_depth[1] + with_depth[3]
    ridge = RIDGE * (uu + vv) + RIDGE_E * e * e + TINY
    uu, vv = uu + ridge, vv + ridge
    determinant = uu * vv - uv * uv
    per_u, per_v = (uz * vv - vz * uv) / determinant, (vz * uu - uz * uv) / determinant
    lean = pack(lowest[3] - lowest[1], highest[3] - highest[1]) / max(length, TINY)
    lean = vmin(vmax(lean, -1.0), 1.0)

    # Push the trapezoid's four sides, and the slab's back and front, up against the ends.
    by_u, by_v = pack(1.0, -1.0, -lean[0], lean[1]), pack(0.0, 0.0, 1.0, -1.0)
    bounds, back, front = by_u * 0.0 + np.inf, np.inf, -np.inf
    for row in range(start, stop):
        for p in piece_at(pieces, row)[:2]:
            at = along_and_across(axis, p, p)
            bounds = vmin(by_u * at[0] + by_v * at[1], bounds)
            level = p[2] - per_u * (at[0] - centre[0]) - per_v * (at[1] - centre[1])
            back, front = min(back, level), max(front, level)
    us = pack(bounds[0], bounds[0], -bounds[1], -bounds[1])
    vs = us * shuffled(lean, 0, 1, 0, 1) + shuffled(bounds, 2, 3, 2, 3) * pack(1.0, -1.0, 1.0, -1.0)
    xs, ys = us * run - vs * rise, us * rise + vs * run
    zs = (us - centre[0]) * per_u + (vs - centre[1]) * per_v + back
    slope_x, slope_y = per_u * run - per_v * rise, per_u * rise + per_v * run
    slab = Slab(pack(xs[0], ys[0], zs[0], 0.0), slope_x, slope_y, front - back)
    low, high = depth_tolerance(farthest, e, tolerance) / 2, depth_tolerance(nearest, e, tolerance)
    speck = us[2] - us[0] < min(GAP * e, tolerance.max_gap) and front - back < 2 * high
    speck = speck and max(vs[1] - vs[0], vs[3] - vs[2]) < 2 * e
    per_x, per_y = by_u * run - by_v * rise, by_u * rise + by_v * run
    pixel = depth_tolerance(middle[2], 1.0, tolerance)
    return Shaft(
        per_x, per_y, 0.0 - bounds, xs, ys, zs, slab, axis, lowest, highest,
        length, e, low, 2 * high, pixel, speck,
    )  # fmt: skip


@routine
def covered(
    points: F64x2, triangles: I32x2, twins: I32, classes: I32Out, seed: int, stack: I32Out
) -> bool:
    """Whether the layer of triangles that a seed belongs to hides all of the shaft: a flood fill.

    The seed is in front of the shaft and over its middle. The layer covers it if each side that
    runs through the shaft leads on, without folding back, to another triangle in front. `twins`
    links each half-edge to the next on the same edge. Triangles lose MATTERS as they are visited.
    """
    wanted = classes[seed] >> 8 << 8 | IN_FRONT
    stack[0], count = seed, 1
    classes[seed] &= ~MATTERS
    while count:
        count -= 1
        triangle = int(stack[count])
        for corner in range(3):
            if not classes[triangle] >> corner & 1:
                continue
            p = load(points, 4 * int(triangles[triangle, corner]), 4)
            q = load(points, 4 * int(triangles[triangle, (corner + 1) % 3]), 4)
            own = twice_area(p, q, load(points, 4 * int(triangles[triangle, (corner + 2) % 3]), 4))
            side, onward = 3 * triangle + corner, -1
            for _ in range(4):
                side = int(twins[side])
                tip = load(points, 4 * int(triangles[side // 3, (side + 2) % 3]), 4)
                in_front = classes[side // 3] & (-256 | IN_FRONT) == wanted
                if in_front and own * twice_area(p, q, tip) < 0:
                    onward = side // 3
                    break
            if onward < 0:
                return False
            if classes[onward] & MATTERS:
                classes[onward] &= ~MATTERS
                stack[count], count = onward, count + 1
    return True
