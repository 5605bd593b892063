"""The tile occlusion test: does one layer of triangles cover a tile, in front of all else?

Wind each triangle anticlockwise on the screen. Where two meet without folding, their shared side
is then run once each way. So if the sides that touch the tile all cancel, the winding number is
the same all over it, and one point shows that it is 1. That holds for any mesh, however it is
wound. Sides cancel in a 64-bit checksum.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, I32x2, U64Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, pack, select, shuffled, store, vmax, vmin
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


@routine
def separating_depth(
    geometry: Geometry, members: I32, tile: Simd, depths: F64Out, hashes: U64Out
) -> float:
    """A depth that has one layer in front of it, which covers the tile, and all the other
    triangles behind it. NaN if there is none. Scratch is two depths and four hashes each."""
    points, triangles, _, _, tolerance = geometry
    box, x, y = tile - tolerance.max_e, (tile[0] - tile[2]) / 2, (tile[1] - tile[3]) / 2
    first = second = first_far = -1.0  # Of the nearest two triangles over the tile's centre.
    per_w = 0.0
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
        to_xs, to_ys = shuffled(xs, 1, 2, 0, 3), shuffled(ys, 1, 2, 0, 3)
        touching = (vmax(xs, to_xs) >= box[0]) & (vmin(xs, to_xs) <= -box[2])
        touching = touching & (vmax(ys, to_ys) >= box[1]) & (vmin(ys, to_ys) <= -box[3])
        area, near, far = twice_area(p, q, r), max(p[2], q[2], r[2]), min(p[2], q[2], r[2])
        signs = cast(cast(xs * 0.0 + math.copysign(1.0, area), np.int32), np.uint64)
        store(hashes, 4 * item, select(touching, _side_hashes(triangles, members[item]) * signs, 0))
        edge_on = abs(area) <= tolerance.max_e * EDGE_ON  # It will count as crossing any depth.
        store(depths, 2 * item, pack(near, far - 4.0 * edge_on))
        within = ((to_xs - xs) * (y - ys) - (to_ys - ys) * (x - xs)) * math.copysign(1.0, area)
        if not bits(within < -ON_SIDE * abs(area)):
            second, per_w = max(second, min(first, near)), max(per_w, p[3], q[3], r[3])
            first, first_far = max(first, near), far if near > first else first_far

    depth = (first_far + second) / 2
    ties = CLEARANCE * tolerance.max_e + tolerance.max_rounding * tolerance.scale * per_w
    clear = depth + depth_tolerance(max(depth, 0.0), ties, tolerance)
    total, crossed = load(hashes, 0, 4) & 0, not first_far > clear
    for item in range(len(members)):
        ahead = shuffled(load(depths, 2 * item, 2), 0, 0, 0, 0) > depth
        total = total + select(ahead, load(hashes, 4 * item, 4), 0)
        crossed |= (depths[2 * item] > depth) & (depths[2 * item + 1] < clear)
    total = total + shuffled(total, 2, 3, 0, 1)
    return math.nan if crossed or bits(total + shuffled(total, 1, 0, 3, 2) > 0) else depth
