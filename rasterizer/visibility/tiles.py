"""Finding what is hidden in each tile of a grid, and marking the edges."""

import math
from typing import NamedTuple

from rasterizer.jit.arrays import I32, F64x2, F64x2Out, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import Simd, bits, pack, vmin
from rasterizer.visibility.binning import Grid
from rasterizer.visibility.blocks import BLOCK, Block, hide_in_block, outcome
from rasterizer.visibility.occluders import STEPS, Lineup, line_up
from rasterizer.visibility.occlusion import Tolerance, corners_of, mirrored, record, within_box
from rasterizer.visibility.tile_occlusion import parting_depth

# Each edge has a row of four marks. Threads may set the same one at once, but only ever to 1.
PART_SEEN, PART_HIDDEN, ALL_HIDDEN = range(3)
# The tests that a tile may spend at first, and for each edge, before it leaves the rest to bundles.
_CREDIT, _ALLOWANCE = 400_000, 500


class Bins(NamedTuple):
    starts: I32
    members: I32


@routine
def _mark_parted(
    points: F64x2,
    pairs: I32x2,
    chosen: I32,
    box: Simd,
    parting: float,
    marks: U8Out,
    cuts: F64x2Out,
    count: int,
) -> int:
    """Mark the edges in front of a parting depth as seen within a box, and the others as hidden."""
    for edge in chosen:
        a, b, _ = corners_of(points, pairs, edge)
        behind, whole = a[2] <= parting, not bits(vmin(mirrored(a), mirrored(b)) < box)
        if whole | (not behind):
            marks[4 * int(edge) + ALL_HIDDEN * int(behind)] = 1
        else:
            first, last = within_box(a, b, box - 1e-9)
            if first < last:
                marks[4 * int(edge) + PART_HIDDEN] = 1
                count = record(cuts, count, edge, first, last)
    return count


@helper
def _mark_block(
    block: Block, holes: int, chosen: I32, marks: U8Out, cuts: F64x2Out, count: int
) -> int:
    for hole in range(holes):
        edge = int(chosen[block.hits[hole, 0]])
        count = record(cuts, count, edge, block.stretches[hole, 0], block.stretches[hole, 1])
        marks[4 * edge + PART_HIDDEN] = 1
    for row in range(len(chosen)):
        edge, (first, low, high, last) = int(chosen[row]), outcome(block, row)
        if (first == 0) & (high == 1) & ((low == 0) | (low == 1)):
            marks[4 * edge + ALL_HIDDEN * int(low)] = 1
        elif first < last:
            if low < high:
                marks[4 * edge + PART_SEEN] = 1
            for start, stop in ((first, low), (high, last)):
                if start < stop:
                    count = record(cuts, count, edge, start, stop)
                    marks[4 * edge + PART_HIDDEN] = 1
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
    count = 0
    across, down = STEPS / grid.tile_width, STEPS / grid.tile_height
    scale = pack(across, down, across, down)
    for tile in tiles:
        left = grid.left + tile % grid.columns * grid.tile_width
        top = grid.top + tile // grid.columns * grid.tile_height
        box = pack(left, top, -left - grid.tile_width, -top - grid.tile_height)
        members = faces.members[faces.starts[tile] : faces.starts[tile + 1]]
        chosen = edges.members[edges.starts[tile] : edges.starts[tile + 1]]
        if all_on_faces and len(chosen) > len(members) // 2:
            scratch = lineup.depths, lineup.signatures
            parting = parting_depth(points, triangles, members, box, tolerance, *scratch)
            if not math.isnan(parting):
                count = _mark_parted(points, pairs, chosen, box, parting, marks, cuts, count)
                continue
        frame = box, scale, line_up(points, triangles, members, box, scale, lineup)
        credit, stop = _CREDIT, int(edges.starts[tile + 1])
        for start in range(edges.starts[tile], stop, BLOCK):
            chosen = edges.members[start : min(start + BLOCK, stop)]
            credit += _ALLOWANCE * len(chosen)
            holes, credit = hide_in_block(
                points, pairs, chosen, frame, lineup, block, tolerance, credit
            )
            if holes < 0:
                unfinished[tile] = stop - start
                break
            count = _mark_block(block, holes, chosen, marks, cuts, count)
    return count
