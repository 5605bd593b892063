"""Tighter bounds for long thin triangles, whose boxes are mostly empty and overlap all the others.

They get the filter's keys from their part in a tile, and the occlusion test sees them levelled.
"""

import numpy as np

from rasterizer.jit.arrays import F32Out
from rasterizer.jit.decorators import routine
from rasterizer.jit.simd import bits, concat, load, lowest_bit, select, store, vmax, vmin
from rasterizer.visibility.filter_setup import KEYS, Axes, Setups, Ties, along, key_of, slopes_of
from rasterizer.visibility.occluders import CHUNK
from rasterizer.visibility.soa import CORNER, LANES, Tile, area_and_length, corner, groups_in, slab

f32 = np.float32


@routine
def clip_keys(groups: F32Out, count: int, tile: Tile, ties: Ties, axes: Axes, into: Setups) -> None:
    """Raise the triangles' keys to those of their sides' parts in the tile. One that may hold a
    corner of the tile keeps its own."""
    margin = 3 * ties.most_e + 4 * tile.error
    across, down = f32(tile.half_width + margin), f32(tile.half_height + margin)
    for group in range(groups_in(count)):
        far = corner(groups, 0)[0] * 0.0 + np.inf
        left = top = right = bottom = near = one = two = three = four = far
        area, length = area_and_length(groups, group)
        sign, noise = select(area < 0.0, area * 0.0 - 1.0, 1.0), length * f32(-4 * tile.error)
        for side in range(3):
            x, y, z = corner(groups, 3 * group + side)
            end = corner(groups, 3 * group + (side + 1) % 3)
            dx, dy, dz = end[0] - x, end[1] - y, end[2] - z
            xs, ys = slab(0.0 - x - across, across - x, dx), slab(0.0 - y - down, down - y, dy)
            first, last = vmax(vmax(xs[0], ys[0]), 0.0), vmin(vmin(xs[1], ys[1]), 1.0)
            a = along((x + dx * first, y + dy * first, z + dz * first), axes)
            b = along((x + dx * last, y + dy * last, z + dz * last), axes)
            none = select(first <= last, 0.0, far)
            left, top = vmin(vmin(a[0], b[0]) + none, left), vmin(vmin(a[1], b[1]) + none, top)
            right = vmin(none - vmax(a[0], b[0]), right)
            bottom = vmin(none - vmax(a[1], b[1]), bottom)
            near = vmin(vmin(a[2], b[2]) + none, near)
            middle, u, v = (x * dy - y * dx) * sign, dy * across, dx * down
            one, two = vmin(middle + (u + v), one), vmin(middle + (u - v), two)
            three, four = vmin(middle - (u + v), three), vmin(middle - (u - v), four)
        clear = vmax(vmax(one, two), vmax(three, four)) < noise
        at = KEYS * (LANES * group & -CHUNK) + (LANES * group & CHUNK - 1)
        for key in left, top, right, bottom, near:
            own = load(into.triangle_keys, at, LANES)
            store(into.triangle_keys, at, select(clear, vmax(key_of(key - 2.0), own), own))
            at += CHUNK


@routine
def level(groups: F32Out, count: int, into: F32Out) -> tuple[float, float]:
    """Copy the triangles, sheared so that the nearest over the tile's middle has one depth. Those
    of a flat face then all do, however far they reach. Returns the slopes that were taken out."""
    nearest, slope_x, slope_y = -np.inf, f32(0.0), f32(0.0)
    for group in range(groups_in(count)):
        p, q, r = (
            corner(groups, 3 * group),
            corner(groups, 3 * group + 1),
            corner(groups, 3 * group + 2),
        )
        a, b, c = q[0] * r[1] - r[0] * q[1], r[0] * p[1] - p[0] * r[1], p[0] * q[1] - q[0] * p[1]
        todo = bits((vmin(vmin(a, b), c) > 0.0) | (vmax(vmax(a, b), c) < 0.0))
        while todo:
            lane, todo = lowest_bit(todo), todo & todo - 1
            depth = ((a * p[2] + b * q[2] + c * r[2]) / (a + b + c))[lane]
            if depth > nearest:
                slopes = slopes_of(p, q, r)
                nearest, slope_x, slope_y = float(depth), slopes[0][lane], slopes[1][lane]
    for row in range(3 * groups_in(count)):
        x, y, z = corner(groups, row)
        store(into, CORNER * row, concat(x, y))
        store(into, CORNER * row + 2 * LANES, z - (x * slope_x + y * slope_y))
    return float(slope_x), float(slope_y)
