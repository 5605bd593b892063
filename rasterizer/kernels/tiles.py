"""Testing each tile's edges against its triangles.

Whether a triangle hides an edge is as good as random to the CPU's branch predictor. So edges go
in blocks, and each step runs over a whole block and lists what is left for the next, with hardly
a branch. A block meets the triangles in rounds, the nearest first, until all its edges are hidden
or in front of the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.kernels.arrays import I32, F64x2, F64x2Out, I16Out, I32Out, I32x2, I32x2Out, U8Out
from rasterizer.kernels.binning import Grid
from rasterizer.kernels.covers import parting_depth
from rasterizer.kernels.jit import helper, kernel, routine
from rasterizer.kernels.lanes import Lanes, bits, cast, lanes, least, load, lowest_bit, most, store
from rasterizer.kernels.lineup import (
    CHUNK,
    LEVEL_SHIFT,
    STEPS,
    Lineup,
    box_key,
    depth_key,
    depth_of,
    line_up,
    overlapping,
)
from rasterizer.kernels.occlusion import (
    PLANES,
    Tolerance,
    corners_of,
    depth_tolerance,
    may_hide,
    mirrored,
    record,
    shadow,
    tolerances,
    within_box,
)

# Each edge has a row of four marks. Threads may set the same one at once, but only ever to 1.
PART_SEEN, PART_HIDDEN, ALL_HIDDEN = range(3)

BLOCK, ROUND = 128, 2 * CHUNK
HITS = 8 * BLOCK * ROUND
# An edge's row holds its two points, then these. It is in the tile from FIRST to LAST, and is
# known to be hidden there except from LOW to HIGH.
_LOW, _HIGH, _SLACK, _E, _FIRST, _LAST, ROW = range(8, 15)
# The tests that a tile may spend at first, and for each edge, before it leaves the rest to bundles.
_CREDIT, _ALLOWANCE = 400_000, 500


# What keys are measured in: the tile's box and scale, and its lineup's ruler.
KeyFrame = tuple[Lanes, Lanes, Lanes]


class Bins(NamedTuple):
    starts: I32
    members: I32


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
def _ends(rows: F64x2, row: int) -> tuple[Lanes, Lanes]:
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
        key = box_key(most(mirrored(p), mirrored(q)) + e, tile, scale)
        store(keys, 8 * row, cast(key, np.int16))
        keys[8 * row + 4] = level = depth_key(depth, ruler)
        ahead = int(lineup.levels[level >> LEVEL_SHIFT])
        store(active, 2 * left, lanes(np.int32(row), ahead))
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
            store(hits, 2 * count, lanes(np.int32(row), at))
            count += int(may_hide(lineup.planes, at, a, b, e, tolerance))
    found, count = count, known
    for hit in range(known, found):
        row, at = int(hits[hit, 0]), int(hits[hit, 1])
        a, b = _ends(rows, row)
        start, stop = shadow(lineup.planes, at, a, b, rows[np.uint32(row), _E], tolerance)
        hits[np.uint32(count), 0] = row
        store(stretches, 2 * count, lanes(start, stop))
        count += int(start < stop)
    while count > known:
        work += count // 2
        known, count = count, _narrowed(block, count)
        known = 0 if count < known else count
    return count, work + 2 * found


@routine
def _part(
    points: F64x2,
    pairs: I32x2,
    chosen: I32,
    box: Lanes,
    parting: float,
    marks: U8Out,
    cuts: F64x2Out,
    count: int,
) -> int:
    """Mark the edges in front of a parting depth as seen within a box, and the others as hidden."""
    for edge in chosen:
        a, b, _ = corners_of(points, pairs, edge)
        behind, whole = a[2] <= parting, not bits(least(mirrored(a), mirrored(b)) < box)
        if whole | (not behind):
            marks[4 * int(edge) + ALL_HIDDEN * int(behind)] = 1
        else:
            first, last = within_box(a, b, box - 1e-9)
            if first < last:
                marks[4 * int(edge) + PART_HIDDEN] = 1
                count = record(cuts, count, edge, first, last)
    return count


@kernel
def hide_in_tiles(
    points: F64x2,
    triangles: I32x2,
    pairs: I32x2,
    tolerance: Tolerance,
    all_on_faces: bool,
    grid: Grid,
    tiles: I32,
    faces: Bins,
    edges: Bins,
    lineup: Lineup,
    block: Block,
    marks: U8Out,
    unfinished: I32Out,
    cuts: F64x2Out,
) -> int:
    """Mark the edges in these tiles, and list as (edge, start, stop) the hidden stretches of
    those that are not ALL_HIDDEN. Returns how many there are, which may be more than fit.

    A tile that proves too costly is given up, with the number of edges left in `unfinished`.
    `all_on_faces` says that each edge is part of one of the triangles.
    """
    rows, _, active, hits, stretches = block
    count = 0
    across, down = STEPS / grid.tile_width, STEPS / grid.tile_height
    scale = lanes(across, down, across, down)
    for tile in tiles:
        left = grid.left + tile % grid.columns * grid.tile_width
        top = grid.top + tile // grid.columns * grid.tile_height
        box = lanes(left, top, -left - grid.tile_width, -top - grid.tile_height)
        members = faces.members[faces.starts[tile] : faces.starts[tile + 1]]
        chosen = edges.members[edges.starts[tile] : edges.starts[tile + 1]]
        if all_on_faces and len(chosen) > len(members) // 2:
            scratch = lineup.depths, lineup.signatures
            parting = parting_depth(points, triangles, members, box, tolerance, *scratch)
            if not math.isnan(parting):
                count = _part(points, pairs, chosen, box, parting, marks, cuts, count)
                continue
        frame = box, scale, line_up(points, triangles, members, box, scale, lineup)
        credit, stop = _CREDIT, int(edges.starts[tile + 1])
        for start in range(edges.starts[tile], stop, BLOCK):
            chosen = edges.members[start : min(start + BLOCK, stop)]
            credit += _ALLOWANCE * len(chosen)
            holes = met = 0
            for row in range(len(chosen)):
                a, b, _ = corners_of(points, pairs, chosen[row])
                e, gap = tolerances(a, b, tolerance)
                first, last = within_box(a, b, box - e / 2)
                store(rows, ROW * row, a)
                store(rows, ROW * row + 4, b)
                store(rows, ROW * row + _LOW, lanes(first, last, gap / 2, e, first, last))
                store(active, 2 * row, lanes(np.int32(row), 1))
            busy = _aim(block, len(chosen), lineup, frame, met, tolerance)
            while busy and credit > 0 and holes <= HITS - BLOCK * ROUND:
                holes, work = _meet(block, busy, lineup, met, holes, tolerance)
                credit, met = credit - work, met + ROUND
                busy = _aim(block, busy, lineup, frame, met, tolerance)
            if busy:
                unfinished[tile] = stop - start
                break

            for hole in range(holes):
                edge = int(chosen[hits[hole, 0]])
                count = record(cuts, count, edge, stretches[hole, 0], stretches[hole, 1])
                marks[4 * edge + PART_HIDDEN] = 1
            for row in range(len(chosen)):
                edge, state = int(chosen[row]), load(rows, ROW * row + _LOW, 6)
                low, high, slack, first, last = state[0], state[1], state[2], state[4], state[5]
                touched = (low > first) | (high < last)
                gone = touched & (low >= high - slack)
                if (first == 0) & (last == 1) & (gone == touched):
                    marks[4 * edge + ALL_HIDDEN * int(gone)] = 1
                elif first < last:
                    if gone:
                        low, high = last, last
                    else:
                        marks[4 * edge + PART_SEEN] = 1
                    if touched:
                        marks[4 * edge + PART_HIDDEN] = 1
                    if low > first:
                        count = record(cuts, count, edge, first, low)
                    if high < last:
                        count = record(cuts, count, edge, high, last)
    return count
