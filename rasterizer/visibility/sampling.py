"""Hidden lines in a crowd, where no one triangle hides much and an edge passes behind hundreds.

Each edge is walked through the cells of its tile, and its piece in each is sampled by a mask.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, F64Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, load, lowest_bit, pack, store, vmax
from rasterizer.visibility.binning import Batch, contents
from rasterizer.visibility.cells import MAX_CELLS, WIDTH, Cells, Layout, fill_cells, layout_for
from rasterizer.visibility.masks import (
    BITS,
    FULL,
    MASKS,
    SAMPLES,
    WORDS,
    clip_piece,
    raise_floors,
    seen_samples,
)
from rasterizer.visibility.occlusion import Edge, depth_tolerance, edge_of, within_box
from rasterizer.visibility.records import (
    ALL_HIDDEN,
    PART_SEEN,
    SAMPLED,
    Cuts,
    Geometry,
    add_cut,
    collected,
    flag,
)
from rasterizer.visibility.tolerances import TINY


class _Scratch(NamedTuple):
    cells: Cells
    masks: I64
    changes: I64Out  # A mask of the samples that differ from the one before.
    ends: F64Out  # Of one edge's hidden stretches: each start, then its stop.


def sampled_cuts(geometry: Geometry, flags: U8Out, batch: Batch) -> Cuts:
    """The cuts in some tiles, which are at most MAX_CELLS cells of the largest size each way."""
    triangles, grid = int(batch.sizes().max()), batch.tiling.grid
    # About the most cells that a triangle or an edge lies in.
    reach = 4 + int((grid.tile_width + grid.tile_height) / geometry.tolerance.max_cell)
    packets = reach * triangles // WIDTH
    others = np.empty(WORDS, np.int64), np.empty(2 * MAX_CELLS * SAMPLES)

    def find(cuts: Cuts) -> int:
        nonlocal packets
        while True:
            scratch = _Scratch(Cells.empty(triangles, packets), MASKS, *others)
            if (count := hide_by_samples(geometry, batch, scratch, cuts)) >= 0:
                return count
            packets = 3 * packets + 64

    return collected(find, flags, reach * int(batch.waiting.sum()))


@helper
def _crossing(start: float, step: float, cell: int, cells: int) -> tuple[float, float, int]:
    """Where a line, measured in cells along one axis, first goes on from a cell to another; how
    far apart such crossings are; and how many there can be."""
    room, rate = cells - 1 - cell if step > 0 else cell, np.float64(1.0) / (abs(step) + TINY)
    return (cell + 1 - start if step > 0 else start - cell) * rate if room else np.inf, rate, room


@helper
def _add_changes(scratch: _Scratch, count: int, seen: Simd, start: float, stop: float) -> int:
    """Add the ends of stretches within one piece. An odd count means that a stretch is open."""
    carries = pack((1 - (count & 1)) << BITS - 1, seen[0], seen[1], seen[2]) >> BITS - 1
    before = (seen << 1 | carries) & FULL
    changes = (seen | before) - (seen & before)  # Exclusive or.
    store(scratch.changes, 0, changes)
    words, spacing = bits(changes > 0), (stop - start) * (1 / SAMPLES)
    while words:  # One loop for all the words, as each loop's end is mispredicted.
        word = lowest_bit(words)
        left = int(scratch.changes[np.uint64(word)])
        scratch.ends[np.uint64(count)] = start + (BITS * word + lowest_bit(left)) * spacing
        scratch.changes[np.uint64(word)] = left = left & left - 1
        words, count = words ^ int(left == 0) << word, count + 1
    return count


@helper
def _walk(
    scratch: _Scratch, layout: Layout, edge: Edge, ties: Simd, first: float, last: float
) -> int:
    """List the `ends` of an edge's hidden stretches, by Amanatides and Woo's grid traversal."""
    a, b, columns = edge.a, edge.b, layout.columns
    per_pixel = pack(1 / layout.cell_width, 1 / layout.cell_height, 0.0, 0.0)
    start, step = (a - layout.origin) * per_pixel, (b - a) * per_pixel
    entry = vmax(start + step * first, 0.0)
    column, row = min(int(entry[0]), columns - 1), min(int(entry[1]), layout.rows - 1)
    across, per_column, columns_left = _crossing(start[0], step[0], column, columns)
    down, per_row, rows_left = _crossing(start[1], step[1], row, layout.rows)
    cell, reached, count = row * columns + column, first, 0
    while reached < last:
        end = min(across, down, last)
        if end > reached:
            p, q = a + (b - a) * reached, a + (b - a) * end
            hits = -1
            if max(p[2], q[2]) >= scratch.cells.floors[np.uint64(cell)]:
                hits, _ = clip_piece(scratch.cells, layout, cell, p, q, ties)
            if hits < 0:
                scratch.ends[np.uint64(count)], count = reached, count | 1
            else:
                seen = seen_samples(scratch.cells, scratch.masks, hits)
                count = _add_changes(scratch, count, seen, reached, end)
            reached = end
        if across < down:
            cell, columns_left = cell + (1 if step[0] > 0 else -1), columns_left - 1
            across = across + per_column if columns_left else np.inf
        else:
            cell, rows_left = cell + (columns if step[1] > 0 else -columns), rows_left - 1
            down = down + per_row if rows_left else np.inf
    scratch.ends[count] = last
    return count + (count & 1)


@kernel
def hide_by_samples(geometry: Geometry, batch: Batch, scratch: _Scratch, cuts: Cuts) -> int:
    """Returns the number of cuts, which may be more than fit, or -1 for want of packets."""
    points, _, edges, _, tolerance = geometry
    count, ends = 0, scratch.ends
    for item in range(len(batch.tiles)):
        box, members, chosen = contents(batch, item)
        layout = layout_for(geometry, chosen, len(members), box)
        if not fill_cells(geometry, members, layout, scratch.cells):
            return -1
        raise_floors(scratch.cells, layout)
        for number in chosen:
            edge = edge_of(points, edges, number, tolerance)
            first, last = within_box(edge.a, edge.b, box - edge.e / 2)
            if not first < last:
                continue
            tie = max(edge.e, layout.error, edge.rounding)
            ties = pack(depth_tolerance(min(edge.a[2], edge.b[2]), tie, tolerance), tie)
            found = _walk(scratch, layout, edge, ties, first, last)
            flag(cuts.flags, int(number), SAMPLED)
            if found != 2 or ends[0] > first or ends[1] < last:
                flag(cuts.flags, int(number), PART_SEEN)
            elif first == 0 and last == 1:
                flag(cuts.flags, int(number), ALL_HIDDEN)
                continue
            for end in range(0, found, 2):
                stretch = load(ends, end, 2)
                count = add_cut(cuts, count, int(number), stretch[0], stretch[1])
    return count
