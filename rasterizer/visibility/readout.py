"""From the masks of a tile's pieces, which are found cell by cell, to one cut for each edge.

An edge has a slot for each cell on its way, in order. A piece that shows puts its mask in its slot,
so that nothing need be sorted.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8, F32Out, I32Out, I64Out, U8Out
from rasterizer.jit.compaction import SET_BITS, add_set_bits, add_word_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    bit_count,
    bits,
    cast,
    load,
    pack,
    prefetch,
    ramp,
    reinterpret,
    select,
    store,
)
from rasterizer.visibility.cells import BOTTOM, LEFT, MAX_CELLS, OUTLINE, RIGHT, TOP
from rasterizer.visibility.pieces import RECORD, SAMPLES, SCAN_LINES, WORDS, Edges, Pieces
from rasterizer.visibility.records import ALL_HIDDEN, PART_SEEN, SAMPLED, Cuts, add_cut, flag
from rasterizer.visibility.soa import LANES, fields, groups_in

_BYTES = 8 * WORDS  # Of a mask.
_AHEAD = 2 * LANES  # Pieces.
_MOST_PIECES = 2 * MAX_CELLS + 2  # Of one edge in a tile,
MOST_ENDS = _MOST_PIECES * (SAMPLES + 1) + 2 * LANES  # and the room that its windows may need.


class Slots(NamedTuple):
    """An edge's slot in a cell is its base + across·column + down·row."""

    bases: I32Out
    across: I32Out
    down: I32Out
    counts: I32Out  # Of each edge's pieces that show.
    held: I32Out  # For each slot, the number of a mask, or -1.
    filled: I32Out  # The slots that hold one, and then their masks.
    masks: I64Out
    spans: F32Out  # For each mask, its piece's start and stop.

    @staticmethod
    def empty(edges: int, slots: int) -> "Slots":
        a, b, c, d = np.empty((4, edges + LANES), np.int32)
        held, filled = np.empty((2, slots + _AHEAD), np.int32)
        return Slots(
            a,
            b,
            c,
            d,
            held,
            filled,
            np.empty(WORDS * slots, np.int64),
            np.empty(2 * slots, np.float32),
        )


class Changes(NamedTuple):
    """The samples of one edge that differ from the one before, with a mask for each piece."""

    words: I64Out
    octets: U8Out  # The same memory.
    busy: I32Out  # The octets that are not zero.
    scales: F32Out  # For each piece: where it starts along the edge, and its samples' spacing.
    table: U8

    @staticmethod
    def empty() -> "Changes":
        words, busy = (
            np.empty(WORDS * _MOST_PIECES, np.int64),
            np.empty(_BYTES * _MOST_PIECES + LANES, np.int32),
        )
        return Changes(
            words, words.view(np.uint8), busy, np.empty(2 * _MOST_PIECES, np.float32), SET_BITS
        )


@helper
def deal_slots(edges: Edges, count: int, slots: Slots) -> int:
    """Give each edge its slots, and empty them if there is room. Returns how many they are."""
    outlines, total, ones = edges.scan.outlines, 0, ramp(LANES) * 0 + 1
    for group in range(groups_in(count)):
        at, first = OUTLINE * group, LANES * group
        left = cast(load(outlines, at + LEFT, LANES), np.int32)
        right = cast(load(outlines, at + RIGHT, LANES), np.int32)
        top = cast(load(outlines, at + TOP, LANES), np.int32)
        bottom = cast(load(outlines, at + BOTTOM, LANES), np.int32)
        run, rise, _, _ = fields(edges.records, RECORD * first + 4, RECORD)
        store(slots.across, first, select(run < 0.0, 0 - ones, ones))
        store(slots.down, first, select(rise < 0.0, 0 - ones, ones))
        store(
            slots.bases,
            first,
            select(run < 0.0, right, 0 - left) + select(rise < 0.0, bottom, 0 - top),
        )
        store(slots.counts, first, right - left + bottom - top + 1)
    for edge in range(count):
        slots.bases[edge] += total
        total, slots.counts[edge] = total + slots.counts[edge], 0
    for at in range(0, total if total + LANES <= len(slots.held) else 0, LANES):
        store(slots.held, at, 0 - ones)
    return total


@helper
def keep_masks(
    edges: Edges, pieces: Pieces, count: int, cell: tuple[int, int], slots: Slots, kept: int
) -> int:
    """Keep the masks of a cell's pieces that show, after those `kept`. Returns how many all are."""
    showing = 0
    for at in range(0, count, LANES):
        some = bits(load(pieces.showing, SCAN_LINES + at, LANES) > 0)
        showing = add_set_bits(slots.filled, showing, some, at, edges.scan.table)
    for place in range(showing):
        listed = int(np.uint32(slots.filled[place]))
        edge, piece, mask = (
            int(np.uint32(edges.scan.in_cell[listed])),
            SCAN_LINES + listed,
            kept + place,
        )
        slots.held[
            slots.bases[edge] + slots.across[edge] * cell[0] + slots.down[edge] * cell[1]
        ] = mask
        slots.counts[edge] += 1
        store(slots.masks, WORDS * mask, load(pieces.masks, WORDS * piece, WORDS))
        store(slots.spans, 2 * mask, pack(pieces.starts[piece], pieces.stops[piece]))
    return kept + showing


@helper
def _add_ends(
    slots: Slots,
    rank: int,
    pieces: int,
    first: float,
    last: float,
    changes: Changes,
    ends: F32Out,
    end: int,
) -> int:
    """List from `end` on the ends of an edge's hidden stretches between `first` and `last`, given
    the `rank` of its first filled slot. Returns the new end of the list.

    Where a visible stretch goes on across a border, the change on either side is taken out.
    """
    ends[end], end, length = first, end + 1, last - first
    reached, open_, busy = np.float32(0.0), 1, 0
    for piece in range(pieces):
        mask = int(np.uint32(slots.filled[rank + piece]))
        soon = int(slots.filled[rank + piece + _AHEAD])
        prefetch(slots.masks, WORDS * soon)
        prefetch(slots.spans, 2 * soon)
        seen, span = load(slots.masks, WORDS * mask, WORDS), load(slots.spans, 2 * mask, 2)
        joined = int(span[0] == reached) & open_ & int(seen[0])
        changed = seen ^ (
            seen << 1 | pack(np.int64(joined) << 63, seen[0], seen[1], seen[2]) >> 63 & 1
        )
        store(changes.words, WORDS * piece, changed)
        if piece:
            changes.octets[_BYTES * piece - 1] ^= joined << 7
        else:
            end -= joined
        some = bits(reinterpret(changed, np.uint8) > 0)
        busy = add_word_bits(changes.busy, busy, some, _BYTES * piece, changes.table)
        reached, open_ = span[1], int(seen[3]) >> 62
        changes.scales[2 * piece] = first + np.float64(span[0]) * length
        changes.scales[2 * piece + 1] = np.float64(span[1] - span[0]) * length * (1 / SAMPLES)
    joined = int(reached == 1) & open_
    changes.octets[_BYTES * pieces - 1] ^= joined << 7
    for place in range(busy):
        at = int(np.uint32(changes.busy[place]))
        octet, piece = int(changes.octets[at]), at // _BYTES
        samples = cast(
            cast(load(changes.table, 8 * octet, 8), np.int32) + 8 * (at % _BYTES), np.float32
        )
        store(ends, end, samples * changes.scales[2 * piece + 1] + changes.scales[2 * piece])
        end += bit_count(octet)
    ends[end] = last
    return end + 1 - joined


@routine
def read_masks(
    edges: Edges,
    totals: tuple[int, int],
    slots: Slots,
    changes: Changes,
    cuts: Cuts,
    count: int,
    used: int,
) -> tuple[int, int]:
    """Add the cuts of a tile with these totals of edges and slots, after `count` cuts whose windows
    have `used` so much room. Returns the same two after, or a count of -1 for want of room."""
    ends, rank = cuts.windows, 0
    for at in range(0, totals[1], LANES):
        some = bits(load(slots.held, at, LANES) >= 0)
        rank = add_set_bits(slots.filled, rank, some, at, changes.table)
    for place in range(rank):
        slots.filled[place] = slots.held[np.uint32(slots.filled[place])]
    rank = 0
    for edge in range(totals[0]):
        number, pieces = int(edges.numbers[edge]), int(slots.counts[edge])
        first, last = edges.stretches[4 * edge], edges.stretches[4 * edge + 1]
        prefetch(cuts.flags, 4 * edges.numbers[min(edge + LANES, totals[0] - 1)])
        if used + MOST_ENDS > len(ends):
            return -1, 0
        flag(cuts.flags, number, SAMPLED)
        if pieces:
            flag(cuts.flags, number, PART_SEEN)
            end = _add_ends(slots, rank, pieces, first, last, changes, ends, used)
            rank, start, stop = (
                rank + pieces,
                np.float64(ends[used]),
                np.float64(ends[max(end - 1, used)]),
            )
            # What is too short to count has no windows either.
            plain = end - used <= 2 or stop - start < edges.stretches[4 * edge + 2]
            if end > used:
                count = add_cut(cuts, count, number, start, stop if plain else -1.0 - used)
            ends[used], used = end - used - 1, used if plain else end
        elif first == 0 and last == 1:
            flag(cuts.flags, number, ALL_HIDDEN)
        else:
            count = add_cut(cuts, count, number, first, last)
    return count, used
