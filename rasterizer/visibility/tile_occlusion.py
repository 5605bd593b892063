"""The tile occlusion test: does one layer of triangles cover a tile, in front of all else?

Wind each triangle anticlockwise on the screen. Where two meet without folding, their shared side
is then run once each way. So if the sides that touch the tile all cancel, the winding number is
the same all over it, and one point shows that it is 1. That holds for any mesh, however it is
wound. Sides cancel in two checksums of 32 bits.
"""

import math

import numpy as np

from rasterizer.jit.arrays import F32Out, U32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, lowest_bit, ramp, select, vabs, vmax, vmin
from rasterizer.visibility.occlusion import depth_tolerance
from rasterizer.visibility.soa import LANES, Tile, area_and_length, corner, groups_in, total
from rasterizer.visibility.tolerances import CLEARANCE, SINGLE, Tolerance

f32 = np.float32


@helper
def _mixed(numbers: Simd, factor: int) -> Simd:
    """One to one, and never 0, which would hide a point's sides from the checksum."""
    numbers = (numbers + 1) * factor
    return (numbers ^ numbers >> 15) * factor


@helper
def _checksums(i: Simd, j: Simd, k: Simd, sides: tuple[Simd, Simd, Simd], factor: int) -> Simd:
    """The sum of a hash of some sides, which is negated if a side is run the other way."""
    a, b, c = _mixed(i, factor), _mixed(j, factor), _mixed(k, factor)
    sums = select(sides[0], a * b * (a - b), 0) + select(sides[1], b * c * (b - c), 0)
    return sums + select(sides[2], c * a * (c - a), 0)


@helper
def _touches(x: Simd, y: Simd, to_x: Simd, to_y: Simd, across: f32, down: f32) -> Simd:
    """Whether sides meet the tile, by separating axes. Run the other way, a side gives the same."""
    within = (vmax(x, to_x) >= -across) & (vmin(x, to_x) <= across)
    within = within & (vmax(y, to_y) >= -down) & (vmin(y, to_y) <= down)
    return within & (vabs(x * to_y - to_x * y) <= vabs(to_y - y) * across + vabs(to_x - x) * down)


@helper
def _gap_over_middle(groups: F32Out, count: int, tile: Tile) -> tuple[float, float]:
    """The farthest depth of the nearest triangle over the middle, and the nearest of the next."""
    first = second = first_far = -1.0 - tile.depth
    for group in range(groups_in(count)):
        x0, y0, z0 = corner(groups, 3 * group)
        x1, y1, z1 = corner(groups, 3 * group + 1)
        x2, y2, z2 = corner(groups, 3 * group + 2)
        a, b, c = x0 * y1 - x1 * y0, x1 * y2 - x2 * y1, x2 * y0 - x0 * y2
        slack = area_and_length(groups, group)[1] * f32(tile.error)
        over = (vmin(vmin(a, b), c) + slack >= 0.0) | (vmax(vmax(a, b), c) <= slack)
        todo = bits(over & (ramp(LANES) < count - LANES * group))
        while todo:
            lane, todo = lowest_bit(todo), todo & todo - 1
            near = float(vmax(vmax(z0, z1), z2)[lane])
            second = max(second, min(first, near))
            if near > first:
                first, first_far = near, float(vmin(vmin(z0, z1), z2)[lane])
    return first_far, second


@routine
def separating_depth(
    groups: F32Out, numbers: U32Out, count: int, tile: Tile, tolerance: Tolerance
) -> float:
    """A depth that has one layer in front of it, which covers the tile, and all the other
    triangles behind it. NaN if there is none."""
    front, back = _gap_over_middle(groups, count, tile)
    depth = (front + back) / 2
    ties = CLEARANCE * tolerance.max_e + tolerance.max_rounding * tolerance.scale * tile.per_w
    slack = tile.depth_error + SINGLE * abs(depth)
    clear = depth + depth_tolerance(max(depth + tile.depth, 0.0), ties, tolerance) + slack
    behind, crossed = f32(depth - slack), int(not front > clear)
    for group in range(0 if crossed else groups_in(count)):
        z0, z1 = corner(groups, 3 * group)[2], corner(groups, 3 * group + 1)[2]
        z2 = corner(groups, 3 * group + 2)[2]
        crossed |= bits((vmax(vmax(z0, z1), z2) > behind) & (vmin(vmin(z0, z1), z2) < f32(clear)))
    if crossed:
        return math.nan

    margin = tolerance.max_e + tile.error
    across, down = f32(tile.half_width + margin), f32(tile.half_height + margin)
    one = other = cast(ramp(LANES) & 0, np.uint32)
    for group in range(groups_in(count)):
        x0, y0, z0 = corner(groups, 3 * group)
        x1, y1, _ = corner(groups, 3 * group + 1)
        x2, y2, _ = corner(groups, 3 * group + 2)
        layer = (z0 > behind) & (ramp(LANES) < count - LANES * group)
        if not bits(layer):
            continue
        area, length = area_and_length(groups, group)
        if bits(layer & (vabs(area) <= length * f32(tile.error))):  # Its winding is unsure.
            return math.nan
        sides = (
            layer & _touches(x0, y0, x1, y1, across, down),
            layer & _touches(x1, y1, x2, y2, across, down),
            layer & _touches(x2, y2, x0, y0, across, down),
        )
        at = 3 * LANES * group
        i, j = load(numbers, at, LANES), load(numbers, at + LANES, LANES)
        k = load(numbers, at + 2 * LANES, LANES)
        sums = _checksums(i, j, k, sides, 0x2C1B3C6D), _checksums(i, j, k, sides, 0x297A2D39)
        one = one + select(area > 0.0, sums[0], 0 - sums[0])
        other = other + select(area > 0.0, sums[1], 0 - sums[1])
    return math.nan if (total(one) | total(other))[0] else depth + tile.depth
