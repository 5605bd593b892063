"""Testing a block of edges against a tile's sorted occluders.

Whether a triangle hides an edge is as good as random to the branch predictor. So each step runs
over a whole block and lists what is left for the next (stream compaction), with hardly a branch.
A block meets the occluders in rounds, front to back, until each edge is hidden or in front of
the rest.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64Out, I16Out, I32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import bits, cast, load, lowest_bit, pack, select, shuffled, store, vmax
from rasterizer.visibility import occluders as sorting
from rasterizer.visibility.occluders import CHUNK, Quantiser, SortedOccluders, occluder_at
from rasterizer.visibility.occlusion import (
    Edge,
    depth_tolerance,
    hidden_by,
    may_hide,
    mirrored,
    within_box,
)
from rasterizer.visibility.tolerances import Tolerance

BLOCK, _ROUND = 128, 2 * CHUNK
_HITS = 8 * BLOCK * _ROUND


class Block(NamedTuple):
    """Each edge has a row in the first four. All but `edges` and `keys` hold pairs."""

    edges: F64Out  # An `Edge`, and the stretch of it that is in the tile.
    open: F64Out  # The stretch outside which it is known to be hidden.
    keys: I16Out  # Those of the open stretch.
    active: I32Out  # An edge's row, and how many occluders reach in front of it.
    hits: I32Out  # An edge's row, and an occluder that may hide it,
    stretches: F64Out  # and the stretch that it does.

    @staticmethod
    def empty() -> "Block":
        rows = np.empty(16 * BLOCK), np.empty(2 * BLOCK), np.empty(8 * BLOCK, np.int16)
        lists = np.empty(2 * BLOCK, np.int32), np.empty(2 * _HITS, np.int32), np.empty(2 * _HITS)
        return Block(*rows, *lists)


@helper
def put_edge(block: Block, row: int, edge: Edge, quantiser: Quantiser) -> None:
    first, last = within_box(edge.a, edge.b, quantiser.box - edge.e / 2)
    store(block.edges, 16 * row, edge.a)
    store(block.edges, 16 * row + 4, edge.b)
    store(block.edges, 16 * row + 8, pack(edge.e, edge.gap, first, last, edge.rounding))
    store(block.open, 2 * row, pack(first, last))
    store(block.active, 2 * row, pack(np.int32(row), 1))


@helper
def _edge_at(edges: F64Out, row: int) -> Edge:
    rest = load(edges, 16 * row + 8, 5)
    return Edge(load(edges, 16 * row, 4), load(edges, 16 * row + 4, 4), rest[0], rest[1], rest[4])


@helper
def outcome(block: Block, row: int) -> tuple[float, float, float, float]:
    """Where an edge enters the tile, its open stretch starts and stops, and it leaves the tile."""
    inside, left = load(block.edges, 16 * row + 10, 2), load(block.open, 2 * row, 2)
    first, low, high, last = inside[0], left[0], left[1], inside[1]
    gone = ((low > first) | (high < last)) & (low >= high - _edge_at(block.edges, row).gap / 2)
    return first, last if gone else low, last if gone else high, last


@helper
def _narrow(block: Block, count: int) -> int:
    """Take the stretches that touch an end of an open stretch off it, and keep the others."""
    kept = 0
    for hit in range(count):
        row, stretch = load(block.hits, 2 * hit, 1), load(block.stretches, 2 * hit, 2)
        left, slack = load(block.open, 2 * row[0], 2), _edge_at(block.edges, row[0]).gap / 2
        # With the stops negated, both ends are handled alike, and with no branch.
        signs = pack(1.0, -1.0)
        left, touching = left * signs, stretch * signs <= left * signs + slack
        narrowed = select(touching, vmax(shuffled(stretch, 1, 0) * signs, left), left)
        store(block.open, 2 * row[0], narrowed * signs)
        store(block.hits, 2 * kept, row)
        store(block.stretches, 2 * kept, stretch)
        kept += int(not bits(touching))
    return kept


@routine
def _cull(
    block: Block, count: int, ends: I32Out, quantiser: Quantiser, met: int, tolerance: Tolerance
) -> int:
    """Keep the active edges that occluders after the first `met` may hide more of, and give them
    keys for their open stretches. Returns how many there are."""
    kept = 0
    for item in range(count):
        pair = load(block.active, 2 * item, 2)
        left, slack = load(block.open, 2 * pair[0], 2), _edge_at(block.edges, pair[0]).gap / 2
        store(block.active, 2 * kept, pair)
        kept += int(pair[1] > met) & int(left[0] < left[1] - slack * (met > 0))
    if met & met - 1:  # New keys are worth their cost less and less often.
        return kept
    count, kept = kept, 0
    for item in range(count):
        row = int(block.active[2 * item])
        edge, left = _edge_at(block.edges, row), load(block.open, 2 * row, 2)
        # Triangles that only touch an end need no test, so the ends are pulled in.
        inset, step = min(edge.gap, left[1] - left[0]) / 4, edge.b - edge.a
        p, q = edge.a + step * (left[0] + inset), edge.a + step * (left[1] - inset)
        slope = quantiser.slope
        depth = min(sorting.tilted_depth(p, slope), sorting.tilted_depth(q, slope))
        depth += depth_tolerance(min(p[2], q[2]), edge.e, tolerance)
        key = sorting.box_key(vmax(mirrored(p), mirrored(q)) + edge.e, quantiser)
        store(block.keys, 8 * row, cast(key, np.int16))
        block.keys[8 * row + 4] = rank = sorting.depth_key(depth, quantiser)
        ahead = int(ends[rank >> sorting.BUCKET_SHIFT])
        store(block.active, 2 * kept, pack(np.int32(row), ahead))
        kept += int(depth < quantiser.nearest) & int(ahead > met)
    return kept


@helper
def _meet(
    block: Block, busy: int, occluders: SortedOccluders, first: int, count: int, within: Tolerance
) -> tuple[int, int]:
    """Add the stretches that a round of occluders hides. Returns their count, and the work."""
    edges, _, keys, active, hits, stretches = block
    known, work = count, busy
    for item in range(busy):
        pair = load(active, 2 * item, 2)
        row, ahead = int(pair[0]), min(int(pair[1]) - first, _ROUND)
        todo = sorting.overlapping(occluders.keys, first, keys, 8 * row)
        todo |= sorting.overlapping(occluders.keys, first + CHUNK, keys, 8 * row) << CHUNK
        todo &= (2 << ahead - 1) - 1
        edge = _edge_at(edges, row)
        while todo:
            place = first + lowest_bit(todo)
            todo, work = todo & todo - 1, work + 1
            store(hits, 2 * count, pack(np.int32(row), place))
            count += int(may_hide(occluder_at(occluders.setups, place), edge, within))
    found, count = count, known
    for hit in range(known, found):
        pair = load(hits, 2 * hit, 2)
        occluder = occluder_at(occluders.setups, pair[1])
        start, stop = hidden_by(occluder, _edge_at(edges, pair[0]), within)
        store(hits, 2 * count, pair)
        store(stretches, 2 * count, pack(start, stop))
        count += int(start < stop)
    while count > known:
        work += count // 2
        known, count = count, _narrow(block, count)
        known = 0 if count < known else count
    return count, work + 2 * found


@helper
def hide_in_block(
    block: Block,
    count: int,
    occluders: SortedOccluders,
    quantiser: Quantiser,
    tolerance: Tolerance,
    credit: int,
) -> tuple[int, int]:
    """Find each edge's `outcome`, and as hits the holes: hidden stretches inside its open one.

    Returns the number of holes, or -1 if the credit of tests ran out, and the credit that is left.
    """
    holes = met = 0
    while True:
        count = _cull(block, count, occluders.bucket_ends, quantiser, met, tolerance)
        if not count or credit <= 0 or holes > _HITS - BLOCK * _ROUND:
            return -1 if count else holes, credit
        holes, work = _meet(block, count, occluders, met, holes, tolerance)
        credit, met = credit - work, met + _ROUND
