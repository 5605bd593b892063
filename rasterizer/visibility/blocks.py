"""Testing a block of edges against a tile's lineup of triangles.

Whether a triangle hides an edge is as good as random to the CPU's branch predictor. So edges go
in blocks, and each step runs over a whole block and lists what is left for the next, with hardly
a branch. A block meets the triangles in rounds, the nearest first, until all its edges are hidden
or in front of the rest.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, F64x2Out, I16Out, I32x2, I32x2Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, cast, load, lowest_bit, pack, store, vmax
from rasterizer.visibility.occluders import (
    CHUNK,
    LEVEL_SHIFT,
    Lineup,
    box_key,
    depth_key,
    depth_of,
    overlapping,
)
from rasterizer.visibility.occlusion import (
    PLANES,
    Tolerance,
    corners_of,
    depth_tolerance,
    may_hide,
    mirrored,
    shadow,
    tolerances,
    within_box,
)

BLOCK, ROUND = 128, 2 * CHUNK
HITS = 8 * BLOCK * ROUND
# An edge's row holds its two points, then these. It is in the tile from FIRST to LAST, and is
# known to be hidden there except from LOW to HIGH.
_LOW, _HIGH, _SLACK, _E, _FIRST, _LAST, ROW = range(8, 15)

# What keys are measured in: the tile's box and scale, and its lineup's ruler.
KeyFrame = tuple[Simd, Simd, Simd]


class Block(NamedTuple):
    rows: F64x2Out  # BLOCK x ROW
    keys: I16Out  # Eight for each edge, of which five are used.
    active: I32x2Out  # BLOCK: an edge's row, and how many triangles reach in front of it.
    hits: I32x2Out  # HITS: an edge's row, and a triangle that may hide it,
    stretches: F64x2Out  # and from where to where it does.


@helper
def _narrowed(block: Block, count: int) -> int:
    """Take the stretches that touch an edge's LOW or HIGH off it, and keep the others."""
    rows, _, _, hits, stretches = block
    kept = 0
    for hit in range(count):
        row, stretch = np.uint32(hits[hit, 0]), load(stretches, 2 * hit, 2)
        low, high, slack = rows[row, _LOW], rows[row, _HIGH], rows[row, _SLACK]
        at_low, at_high = stretch[0] <= low + slack, stretch[1] >= high - slack
        rows[row, _LOW] = max(low, stretch[1] - 4.0 * (not at_low))
        rows[row, _HIGH] = min(high, stretch[0] + 4.0 * (not at_high))
        hits[np.uint32(kept), 0] = row
        store(stretches, 2 * kept, stretch)
        kept += int(not (at_low | at_high))
    return kept


@helper
def _ends(rows: F64x2, row: int) -> tuple[Simd, Simd]:
    return load(rows, ROW * row, 4), load(rows, ROW * row + 4, 4)


@routine
def _aim(
    block: Block, edges: int, lineup: Lineup, frame: KeyFrame, met: int, tolerance: Tolerance
) -> int:
    """Keep the active edges that triangles after the first `met` may hide more of, and give them
    keys for the part that is left. Returns how many there are."""
    rows, keys, active, _, _ = block
    tile, scale, ruler = frame
    left = 0
    for item in range(edges):
        pair = load(active, 2 * item, 2)
        state = load(rows, ROW * int(pair[0]) + _LOW, 4)
        store(active, 2 * left, pair)
        left += int(pair[1] > met) & int(state[0] < state[1] - state[2] * (met > 0))
    if met & met - 1:  # New keys are worth their cost less and less often.
        return left
    edges, left = left, 0
    for item in range(edges):
        row = int(active[item, 0])
        (a, b), state = _ends(rows, row), load(rows, ROW * row + _LOW, 4)
        low, high, slack, e = state[0], state[1], state[2], state[3]
        # Triangles that only touch an end need no test, so the ends are pulled in.
        inset = min(slack / 2, (high - low) / 4)
        p, q = a + (b - a) * (low + inset), a + (b - a) * (high - inset)
        depth = min(depth_of(p, ruler), depth_of(q, ruler))
        depth += depth_tolerance(min(p[2], q[2]), e, tolerance)
        key = box_key(vmax(mirrored(p), mirrored(q)) + e, tile, scale)
        store(keys, 8 * row, cast(key, np.int16))
        keys[8 * row + 4] = level = depth_key(depth, ruler)
        ahead = int(lineup.levels[level >> LEVEL_SHIFT])
        store(active, 2 * left, pack(np.int32(row), ahead))
        left += int(depth < ruler[2]) & int(ahead > met)
    return left


@helper
def _meet(
    block: Block, edges: int, lineup: Lineup, first: int, count: int, tolerance: Tolerance
) -> tuple[int, int]:
    """Add the stretches that a round of triangles hides. Returns their count, and the work."""
    rows, keys, active, hits, stretches = block
    known, work = count, edges
    for item in range(edges):
        row, ahead = int(active[item, 0]), min(int(active[item, 1]) - first, ROUND)
        todo = overlapping(lineup.keys, first, keys, 8 * row)
        todo |= overlapping(lineup.keys, first + CHUNK, keys, 8 * row) << CHUNK
        todo &= (2 << ahead - 1) - 1
        (a, b), e = _ends(rows, row), rows[row, _E]
        while todo:
            at = PLANES * (first + lowest_bit(todo))
            todo, work = todo & todo - 1, work + 1
            store(hits, 2 * count, pack(np.int32(row), at))
            count += int(may_hide(lineup.planes, at, a, b, e, tolerance))
    found, count = count, known
    for hit in range(known, found):
        row, at = int(hits[hit, 0]), int(hits[hit, 1])
        a, b = _ends(rows, row)
        start, stop = shadow(lineup.planes, at, a, b, rows[np.uint32(row), _E], tolerance)
        hits[np.uint32(count), 0] = row
        store(stretches, 2 * count, pack(start, stop))
        count += int(start < stop)
    while count > known:
        work += count // 2
        known, count = count, _narrowed(block, count)
        known = 0 if count < known else count
    return count, work + 2 * found


@helper
def hide_in_block(
    points: F64x2,
    pairs: I32x2,
    chosen: I32,
    frame: KeyFrame,
    lineup: Lineup,
    block: Block,
    tolerance: Tolerance,
    credit: int,
) -> tuple[int, int]:
    """Find each chosen edge's `outcome`, and the holes: hidden stretches between its LOW and HIGH.

    Returns the number of holes, or -1 if the credit of tests ran out, and the credit that is left.
    """
    for row in range(len(chosen)):
        a, b, _ = corners_of(points, pairs, chosen[row])
        e, gap = tolerances(a, b, tolerance)
        first, last = within_box(a, b, frame[0] - e / 2)
        store(block.rows, ROW * row, a)
        store(block.rows, ROW * row + 4, b)
        store(block.rows, ROW * row + _LOW, pack(first, last, gap / 2, e, first, last))
        store(block.active, 2 * row, pack(np.int32(row), 1))
    holes = met = 0
    busy = _aim(block, len(chosen), lineup, frame, met, tolerance)
    while busy and credit > 0 and holes <= HITS - BLOCK * ROUND:
        holes, work = _meet(block, busy, lineup, met, holes, tolerance)
        credit, met = credit - work, met + ROUND
        busy = _aim(block, busy, lineup, frame, met, tolerance)
    return -1 if busy else holes, credit


@helper
def outcome(block: Block, row: int) -> tuple[float, float, float, float]:
    """An edge's FIRST, LOW, HIGH and LAST. If none of it is left, LOW and HIGH are both LAST."""
    state = load(block.rows, ROW * row + _LOW, 6)
    low, high, slack, first, last = state[0], state[1], state[2], state[4], state[5]
    gone = ((low > first) | (high < last)) & (low >= high - slack)
    return first, last if gone else low, last if gone else high, last
