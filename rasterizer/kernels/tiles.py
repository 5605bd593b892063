"""Testing each tile's edges against its triangles.

The triangles are ordered from near to far, and their boxes are kept as 16-bit integers, so that
a few instructions pick out of 32 triangles those that an edge must be tested against.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.kernels.arrays import I32, F64Out, F64x2, F64x2Out, I16Out, I32Out, I32x2, U8Out
from rasterizer.kernels.binning import Grid
from rasterizer.kernels.jit import helper, kernel, routine
from rasterizer.kernels.lanes import Lanes, bits, cast, lanes, least, load, lowest_bit, most, store
from rasterizer.kernels.occlusion import (
    PLANES,
    Tolerance,
    corners_of,
    depth_tolerance,
    mirrored,
    record,
    shadow,
    store_planes,
    tolerances,
    within_box,
)

# Each edge has a row of four marks. Threads may set the same one at once, but only ever to 1.
PART_SEEN, PART_HIDDEN, ALL_HIDDEN = range(3)
CHUNK = 32
_STEPS = 32767.0
_LEVEL_SHIFT = 9
LEVELS = 64
# The tests that a tile may spend at first, and for each edge, before it leaves the rest to bundles.
_CREDIT, _ALLOWANCE = 100_000, 100


class Bins(NamedTuple):
    starts: I32
    members: I32


class Scratch(NamedTuple):
    """Room for n triangles, where n is a multiple of CHUNK."""

    planes: F64Out  # PLANES·n
    keys: I16Out  # 5n. For each chunk: the four sides of the boxes, then the nearest depths.
    depths: F64Out  # 2n. Later, the hidden stretches in the middle of an edge.
    levels: I32Out  # LEVELS + 1


@helper
def _box_key(box: Lanes, tile: Lanes, scale: Lanes) -> Lanes:
    return cast(least(most((box - tile) * scale, 0.0), _STEPS), np.int32)


@helper
def _depth_key(nearness: float, nearest: float, scale: float) -> int:
    return int(min(max((nearest - nearness) * scale, 0.0), _STEPS))


@helper
def _prepare(
    points: F64x2, triangles: I32x2, members: I32, tile: Lanes, scale: Lanes, scratch: Scratch
) -> tuple[float, float]:
    """Fill the scratch. Returns the nearest depth, and the scale of depth keys."""
    planes, keys, depths, levels = scratch
    nearest, farthest = -np.inf, np.inf
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        depths[item] = depth = max(p[2], q[2], r[2])
        nearest, farthest = max(nearest, depth), min(farthest, depth)
    depth_scale = _STEPS / max(nearest - farthest, 1e-200)
    for level in range(LEVELS + 1):
        levels[level] = 0
    for item in range(len(members)):
        levels[(_depth_key(depths[item], nearest, depth_scale) >> _LEVEL_SHIFT) + 1] += 1
    for level in range(LEVELS):
        levels[level + 1] += levels[level]
    for item in range(len(members)):
        depth_key = _depth_key(depths[item], nearest, depth_scale)
        place = int(levels[depth_key >> _LEVEL_SHIFT])
        levels[depth_key >> _LEVEL_SHIFT] = place + 1
        p, q, r = corners_of(points, triangles, members[item])
        key = _box_key(store_planes(planes, PLANES * place, p, q, r), tile, scale)
        at = 5 * (place & -CHUNK) + (place & CHUNK - 1)
        for side in range(4):
            keys[at + side * CHUNK] = key[side]
        keys[at + 4 * CHUNK] = depth_key
    return nearest, depth_scale


@routine
def _absorbed(
    holes: F64Out, count: int, low: float, high: float, slack: float
) -> tuple[int, float, float]:
    """Take the hidden stretches that touch an end of (low, high) off it and out of the list."""
    hole = 0
    while hole < count:
        start, stop = holes[2 * hole], holes[2 * hole + 1]
        if start <= low + slack or stop >= high - slack:
            low, high = (max(low, stop), high) if start <= low + slack else (low, min(high, start))
            count -= 1
            store(holes, 2 * hole, load(holes, 2 * count, 2))
            hole = 0
        else:
            hole += 1
    return count, low, high


@kernel
def hide_in_tiles(
    points: F64x2,
    triangles: I32x2,
    pairs: I32x2,
    tolerance: Tolerance,
    grid: Grid,
    tiles: I32,
    faces: Bins,
    edges: Bins,
    scratch: Scratch,
    marks: U8Out,
    unfinished: I32Out,
    cuts: F64x2Out,
) -> int:
    """Mark the edges in these tiles, and list as (edge, start, stop) the hidden stretches of
    those that are not ALL_HIDDEN. Returns how many there are, which may be more than fit.

    A tile that proves too costly is given up, with the number of edges left in `unfinished`.
    """
    planes, keys, holes, levels = scratch
    count = 0
    across, down = _STEPS / grid.tile_width, _STEPS / grid.tile_height
    scale = lanes(across, down, across, down)
    for tile in tiles:
        left = grid.left + tile % grid.columns * grid.tile_width
        top = grid.top + tile // grid.columns * grid.tile_height
        box = lanes(left, top, -left - grid.tile_width, -top - grid.tile_height)
        members = faces.members[faces.starts[tile] : faces.starts[tile + 1]]
        nearest, depth_scale = _prepare(points, triangles, members, box, scale, scratch)
        credit = _CREDIT
        for item in range(edges.starts[tile], edges.starts[tile + 1]):
            if credit < 0:
                unfinished[tile] = edges.starts[tile + 1] - item
                break
            edge = edges.members[item]
            a, b, _ = corners_of(points, pairs, edge)
            e, gap = tolerances(a, b, tolerance)
            first, last = within_box(a, b, box - e / 2)
            if first >= last:
                continue
            # Triangles that only touch an end need no test, so the ends are pulled in.
            inset, slack = min(gap, last - first) / 4, gap / 2
            p, q = a + (b - a) * (first + inset), a + (b - a) * (last - inset)
            key = _box_key(most(mirrored(p), mirrored(q)) + e, box, scale)
            depth = min(p[2], q[2])
            depth += depth_tolerance(depth, e, tolerance)
            depth_key = _depth_key(depth, nearest, depth_scale)
            ahead = int(levels[depth_key >> _LEVEL_SHIFT]) if depth < nearest else 0

            low, high, hole_count, chunk = first, last, 0, 0
            credit += _ALLOWANCE
            while chunk < ahead:
                near = load(keys, 5 * chunk + 4 * CHUNK, CHUNK) <= depth_key
                for side in range(4):
                    near = near & (load(keys, 5 * chunk + side * CHUNK, CHUNK) <= key[side])
                todo = bits(near) & (1 << min(ahead - chunk, CHUNK)) - 1
                while todo:
                    at = PLANES * (chunk + lowest_bit(todo))
                    todo &= todo - 1
                    credit -= 1
                    start, stop = shadow(planes, at, a, b, e, tolerance)
                    if max(start, low) >= min(stop, high):
                        continue
                    at_low, at_high = start <= low + slack, stop >= high - slack
                    low = stop if at_low else low
                    high = start if at_high else high
                    if not (at_low or at_high):
                        holes[2 * hole_count], holes[2 * hole_count + 1] = start, stop
                        hole_count += 1
                    elif hole_count:
                        credit -= hole_count // 4
                        hole_count, low, high = _absorbed(holes, hole_count, low, high, slack)
                    if low >= high - slack:
                        todo = ahead = 0
                        low, high, hole_count = last, last, 0
                chunk += CHUNK
                credit -= 1

            mark = 4 * int(edge)
            if low == 1 and first == 0:
                marks[mark + ALL_HIDDEN] = 1
            else:
                before = count
                if low > first:
                    count = record(cuts, count, edge, first, low)
                if high < last:
                    count = record(cuts, count, edge, high, last)
                for hole in range(hole_count):
                    count = record(cuts, count, edge, holes[2 * hole], holes[2 * hole + 1])
                if count > before:
                    marks[mark + PART_HIDDEN] = 1
                if low < high:
                    marks[mark + PART_SEEN] = 1
    return count
