"""Finding what is hidden in each tile of a grid."""

from functools import partial
from threading import local
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, I32Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, pack
from rasterizer.visibility.blocks import BLOCK, Block, hide_in_block, outcome, put_edge
from rasterizer.visibility.grids import Batch, contents
from rasterizer.visibility.occluders import MAX_KEY, SortedOccluders, sort_occluders
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import (
    ALL_HIDDEN,
    PART_SEEN,
    Cuts,
    Geometry,
    add_cut,
    collected,
    flag,
)

_HOLE = 25  # In tests: what a cut in the middle of an edge costs. Crowds make many.
_USUAL = 2048  # Triangles in a tile.


class Credit(NamedTuple):
    """The tests that a tile may spend before it gives up."""

    at_first: int
    per_edge: int


HASTY, FAIR, PATIENT = Credit(2_000, 30), Credit(40_000, 100), Credit(400_000, 500)
FEW = 1_500  # Edges, which get patience and are never sampled.


class _Scratch(NamedTuple):
    occluders: SortedOccluders
    block: Block
    left: I32Out  # For each tile, how many of its last edges it gave up on.


def _room_for(triangles: int) -> tuple[SortedOccluders, Block]:
    return SortedOccluders.empty(triangles), Block.empty()


class _Kept(local):
    """Each thread's scratch for tiles of a usual size, as making it holds up the others."""

    def __init__(self) -> None:
        self.room = _room_for(_USUAL)


_kept = _Kept()


def tile_cuts(geometry: Geometry, batch: Batch, credit: Credit, flags: U8Out) -> tuple[Cuts, Batch]:
    """The cuts in some tiles, and what is left of those that gave up."""
    left, room = np.zeros(len(batch.tiles), np.int32), _kept.room
    if len(geometry.triangles) > _USUAL and (triangles := int(batch.sizes().max())) > _USUAL:
        room = _room_for(triangles)
    find = partial(hide_in_tiles, geometry, batch, credit, _Scratch(*room, left))
    cuts = collected(find, flags, sum(batch.waiting.tolist()))
    stuck = left.nonzero()[0]
    return cuts, Batch(batch.tiling, batch.tiles[stuck], left[stuck])


@helper
def _cut_block(block: Block, holes: int, chosen: I32, cuts: Cuts, count: int) -> int:
    for hole in range(holes):
        stretch = load(block.stretches, 2 * hole, 2)
        count = add_cut(cuts, count, int(chosen[block.hits[2 * hole]]), stretch[0], stretch[1])
    for row in range(len(chosen)):
        edge, (first, low, high, last) = int(chosen[row]), outcome(block, row)
        if (first == 0) & (high == 1) & ((low == 0) | (low == 1)):
            flag(cuts.flags, edge, ALL_HIDDEN * int(low))
        elif first < last:
            if low < high:
                flag(cuts.flags, edge, PART_SEEN)
            for start, stop in ((first, low), (high, last)):
                if start < stop:
                    count = add_cut(cuts, count, edge, start, stop)
    return count


@kernel
def hide_in_tiles(
    geometry: Geometry, batch: Batch, allowed: Credit, scratch: _Scratch, cuts: Cuts
) -> int:
    """Returns the number of cuts, which may be more than fit."""
    points, _, edges, _, tolerance = geometry
    grid, (occluders, block, left) = batch.tiling.grid, scratch
    across, down = MAX_KEY / grid.tile_width, MAX_KEY / grid.tile_height
    count, scale = 0, pack(across, down, across, down)
    for item in range(len(batch.tiles)):
        box, members, waiting = contents(batch, item)
        quantiser = sort_occluders(geometry, members, box, scale, occluders)
        credit = allowed.at_first
        for start in range(0, len(waiting), BLOCK):
            chosen = waiting[start : start + BLOCK]
            for row in range(len(chosen)):
                put_edge(block, row, edge_of(points, edges, chosen[row], tolerance), quantiser)
            credit += allowed.per_edge * len(chosen)
            holes, credit = hide_in_block(
                block, len(chosen), occluders, quantiser, tolerance, credit
            )
            credit -= _HOLE * holes
            if holes < 0 or credit < 0 < holes:
                left[item] = len(waiting) - start
                break
            count = _cut_block(block, holes, chosen, cuts, count)
    return count
