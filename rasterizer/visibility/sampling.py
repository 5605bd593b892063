"""Hidden lines in a crowd, where no one triangle hides much and an edge passes behind hundreds.

A tile's cells are settled one after another, and the masks of their pieces are then read along
each edge.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8Out
from rasterizer.jit.decorators import kernel, routine
from rasterizer.jit.sharing import Queue, next_item, put_back
from rasterizer.jit.simd import bit_count, bits, load, ramp, store
from rasterizer.visibility.cells import Layout, layout_for, list_cell, list_row
from rasterizer.visibility.grids import Batch, contents
from rasterizer.visibility.masks import Lists, settle
from rasterizer.visibility.packets import WIDTH, Occluders, set_up_occluders
from rasterizer.visibility.pieces import (
    SCAN_LINES,
    Edges,
    Pieces,
    cut_pieces,
    lay_scan_lines,
    set_up_edges,
)
from rasterizer.visibility.readout import (
    MOST_ENDS,
    Changes,
    Slots,
    deal_slots,
    keep_masks,
    read_masks,
)
from rasterizer.visibility.records import Cuts, Geometry
from rasterizer.visibility.soa import LANES

# A cell with fewer occluders or pieces has too little behind any floor to pay for its scan lines.
_DEEP, _BUSY = 144, 160
_CUTS = 60_000  # At a time, so that little room is ever held unused.
_SLOTS, _ENDS = 8, 12  # First guesses, for each edge.


class _Scratch(NamedTuple):
    occluders: Occluders
    edges: Edges
    pieces: Pieces
    lists: Lists
    changes: Changes


def sampled_cuts(geometry: Geometry, flags: U8Out, batch: Batch, queue: Queue) -> list[Cuts]:
    """The cuts in the tiles that a queue gives. Those are at most MAX_CELLS cells of the largest
    size each way."""
    most, found = int(batch.waiting.max()), []
    occluders, pieces = Occluders.empty(int(batch.sizes().max())), Pieces.empty(most)
    scratch = _Scratch(occluders, Edges.empty(most), pieces, Lists.empty(pieces), Changes.empty())
    slots, room = Slots.empty(most, _SLOTS * most), min(most + _CUTS, int(batch.waiting.sum()))
    ends = _ENDS * room + MOST_ENDS
    while True:
        cuts = Cuts(
            np.empty(room, np.int32), np.empty((room, 2)), flags, np.empty(ends, np.float32)
        )
        count, used, wanted = hide_by_samples(geometry, batch, queue, scratch, slots, cuts)
        cuts.edges.resize(count, refcheck=False)  # In place, which frees the rest.
        cuts.stretches.resize((count, 2), refcheck=False)
        cuts.windows.resize(used, refcheck=False)
        found.append(cuts)
        if not wanted:
            return found
        if wanted > len(slots.spans) // 2:
            slots = Slots.empty(most, 2 * wanted)
        elif not count:  # Even one tile's windows did not fit.
            ends *= 2


@routine
def _fused_depth(scratch: _Scratch, deep: int, cell: tuple[int, int], count: int) -> float:
    """Occluder fusion: the depth by which all of a cell's scan lines are hidden.

    A few of the lines go first. If few pieces are behind their depth, it is not worth finding.
    """
    (occluders, _, pieces, lists, _), floor = scratch, np.inf
    for lines in (0, LANES), (LANES, SCAN_LINES):
        floor, behind = min(floor, settle(occluders, deep, cell, pieces, lines, -np.inf, lists)), 0
        for at in range(SCAN_LINES, SCAN_LINES + count, LANES):
            behind += bit_count(bits(load(pieces.nears, at, LANES) < floor))
        for line in range(lines[0], lines[1]):
            behind = 0 if pieces.showing[line] else behind
        if behind < (_BUSY if lines[0] == 0 else 1):
            return -np.inf
    return floor


@routine
def _settle_cells(scratch: _Scratch, layout: Layout, totals: tuple[int, int], slots: Slots) -> None:
    """Find and keep the masks in a tile with these totals of edges and occluders."""
    (occluders, edges, pieces, lists, _), kept = scratch, 0
    for row in range(layout.rows):
        in_row = list_row(edges.scan, totals[0], row), list_row(occluders.scan, totals[1], row)
        for column in range(layout.columns):
            count = list_cell(edges.scan, in_row[0], column)
            if not count:
                continue
            deep, cell, floor = list_cell(occluders.scan, in_row[1], column), (column, row), -np.inf
            store(occluders.scan.in_cell, deep, ramp(WIDTH) * 0 + totals[1])
            cut_pieces(edges, count, cell, pieces)
            if deep >= _DEEP and count >= _BUSY:
                lay_scan_lines(cell, layout.farthest, pieces)
                floor = _fused_depth(scratch, deep, cell, count)
            settle(occluders, deep, cell, pieces, (SCAN_LINES, SCAN_LINES + count), floor, lists)
            kept = keep_masks(edges, pieces, count, cell, slots, kept)


@kernel
def hide_by_samples(
    geometry: Geometry, batch: Batch, queue: Queue, scratch: _Scratch, slots: Slots, cuts: Cuts
) -> tuple[int, int, int]:
    """Returns the number of cuts, the room that their windows take, and 0 once all is done.

    A tile that finds too few slots or too little room is put back, and at least 1 or the slots that
    it wants take the place of that 0.
    """
    count = used = 0
    while True:
        item = next_item(queue)
        if item < 0:
            return count, used, 0
        box, members, chosen = contents(batch, item)
        # Going by the tiles so far, so that few are settled in vain.
        likely = used + 2 * len(chosen) * used // max(count, 1) + MOST_ENDS
        if count + len(chosen) > len(cuts.edges) or likely > len(cuts.windows):
            put_back(queue)
            return count, used, 1
        layout = layout_for(geometry, chosen, len(members), box)
        grid, tile = batch.tiling.grid, batch.tiles[item]
        edges = set_up_edges(geometry, chosen, grid, tile, layout, scratch.edges)
        wanted, after = deal_slots(scratch.edges, edges, slots), (-1, 0)
        if 2 * wanted <= len(slots.spans):
            occluders = set_up_occluders(geometry, members, layout, scratch.occluders)
            _settle_cells(scratch, layout, (edges, occluders), slots)
            after = read_masks(
                scratch.edges, (edges, wanted), slots, scratch.changes, cuts, count, used
            )
        if after[0] < 0:
            put_back(queue)
            return count, used, wanted
        count, used = after
