"""The tile occlusion test: does one layer of triangles cover a tile, in front of all else?

Wind each triangle anticlockwise on the screen. Where two meet without folding, their shared side
is then run once each way. So if the sides that touch the tile all cancel, the winding number is
the same all over it, and one point shows that it is 1. That holds for any mesh, however it is
wound. Sides cancel in a 64-bit checksum.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    pack,
    ramp,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.visibility.occlusion import corners_of, depth_tolerance, twice_area
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import CLEARANCE, EDGE_ON, ON_SIDE


@helper
def _side_hashes(triangles: I32x2, triangle: int) -> Simd:
    """A hash of each side, which is negated if the side is run the other way."""
    corners = cast(load(triangles, 3 * triangle, 3), np.uint64)
    tails, heads = shuffled(corners, 0, 1, 2, 0), shuffled(corners, 1, 2, 0, 0)
    mixed = (vmin(tails, heads) << 32 | vmax(tails, heads)) * 0x5851F42D4C957F2D
    mixed = mixed * (mixed >> 29 | 1)
    return select(tails < heads, mixed, select(tails > heads, 0 - mixed, 0))


@helper
def _sides(p: Simd, q: Simd, r: Simd) -> tuple[Simd, Simd, Simd, Simd]:
    """The x and y that each side runs from, and those that it runs to."""
    xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
    return xs, ys, shuffled(xs, 1, 2, 0, 3), shuffled(ys, 1, 2, 0, 3)


@routine
def separating_depth(
    geometry: Geometry, members: I32, tile: Simd, depths: F64Out, layer: I32Out
) -> float:
    """A depth that has one layer in front of it, which covers the tile, and all the other
    triangles behind it. NaN if there is none. Scratch is two depths and a number for each."""
    points, triangles, _, _, tolerance = geometry
    box, x, y = tile - tolerance.max_e, (tile[0] - tile[2]) / 2, (tile[1] - tile[3]) / 2
    first = second = first_far = -1.0  # Of the nearest two triangles over the tile's centre.
    per_w = 0.0
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        high, low = vmax(vmax(p, q), r), vmin(vmin(p, q), r)
        store(depths, 2 * item, pack(high[2], low[2]))
        if bits(high >= pack(x, y, 0.0, 0.0)) & bits(low <= pack(x, y, 0.0, 0.0)) & 3 != 3:
            continue
        (xs, ys, to_xs, to_ys), area = _sides(p, q, r), twice_area(p, q, r)
        within = ((to_xs - xs) * (y - ys) - (to_ys - ys) * (x - xs)) * math.copysign(1.0, area)
        if not bits(within < -ON_SIDE * abs(area)):
            second, per_w = max(second, min(first, high[2])), max(per_w, high[3])
            first, first_far = max(first, high[2]), low[2] if high[2] > first else first_far

    depth = (first_far + second) / 2
    ties = CLEARANCE * tolerance.max_e + tolerance.max_rounding * tolerance.scale * per_w
    clear = depth + depth_tolerance(max(depth, 0.0), ties, tolerance)
    count, crossed = 0, not first_far > clear
    for item in range(0 if crossed else len(members)):
        near_far = load(depths, 2 * item, 2)
        layer[np.uint64(count)], count = members[item], count + int(near_far[0] > depth)
        crossed |= (near_far[0] > depth) & (near_far[1] < clear)
    if crossed:
        return math.nan

    total = cast(ramp(4) & 0, np.uint64)
    for triangle in layer[:count]:
        p, q, r = corners_of(points, triangles, triangle)
        (xs, ys, to_xs, to_ys), area = _sides(p, q, r), twice_area(p, q, r)
        if abs(area) <= tolerance.max_e * EDGE_ON:
            return math.nan
        touching = (vmax(xs, to_xs) >= box[0]) & (vmin(xs, to_xs) <= -box[2])
        touching = touching & (vmax(ys, to_ys) >= box[1]) & (vmin(ys, to_ys) <= -box[3])
        hashes = select(touching, _side_hashes(triangles, triangle), 0)
        total = total + select(xs * 0.0 + area > 0.0, hashes, 0 - hashes)
    total = total + shuffled(total, 2, 3, 0, 1)
    return math.nan if bits(total + shuffled(total, 1, 0, 3, 2) > 0) else depth
