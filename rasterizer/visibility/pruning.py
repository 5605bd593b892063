"""The first try at a large model's tiles: the tile occlusion test, and then the float32 filter.

Both settle an edge's piece in a tile without saying where the piece ends. That matters only for the
few edges that are also seen elsewhere, and is worked out for those when all else is done.
"""

import math
from functools import partial
from threading import local

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, U8, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.sharing import Queue, next_item
from rasterizer.jit.simd import pack, prefetch, vmax
from rasterizer.visibility.binning import PRUNABLE
from rasterizer.visibility.filter_pass import (
    MOST_CUTS,
    MOST_EDGES,
    Gathered,
    Scratch,
    filter_tile,
    settle_piece,
)
from rasterizer.visibility.grids import Batch, Pruned, contents
from rasterizer.visibility.occlusion import corners_of, within_box
from rasterizer.visibility.records import PART_SEEN, Cuts, Geometry, add_cut, collected, flag
from rasterizer.visibility.slivers import level
from rasterizer.visibility.soa import Tile, gather, list_corners
from rasterizer.visibility.tile_occlusion import separating_depth
from rasterizer.visibility.tolerances import CLEARANCE, SINGLE, TILE_OVERLAP

_LONG = 3.0  # Half tiles from the middle, that triangles must reach to be worth clipping.
_PER_THREAD = 100_000  # Hidden pieces.


class _Kept(local):
    def __init__(self) -> None:
        self.scratch = Scratch.empty()


_kept = _Kept()


def pruned_cuts(geometry: Geometry, tiles: Pruned, flags: U8Out, queue: Queue) -> list[Cuts]:
    """Prune the tiles that a queue gives: count their hidden pieces, and lower their counts of
    waiting edges."""
    found: list[Cuts] = []
    while True:
        room = 4 * MOST_CUTS << min(len(found), 6)
        cuts = Cuts(np.empty(room, np.int32), np.empty((room, 2)), flags)
        count = prune_tiles(geometry, tiles, queue, _kept.scratch, cuts)
        found.append(Cuts(cuts.edges[:count], cuts.stretches[:count], flags))
        if count + 2 * MOST_CUTS <= room:
            return found


@helper
def _any_loose(loose: U8, chosen: I32) -> bool:
    found = 0
    for item in range(len(chosen) if len(loose) else 0):
        found |= loose[chosen[item]]
    return found != 0


@helper
def _gathered(geometry: Geometry, batch: Batch, item: int, scratch: Scratch) -> Gathered:
    (points, triangles, edges, _, _), (box, members, chosen) = geometry, contents(batch, item)
    across, down = batch.tiling.grid.tile_width / 2, batch.tiling.grid.tile_height / 2
    origin = pack(box[0] + across, box[1] + down, points[edges[chosen[0], 0], 2], 0.0)
    rows = list_corners(triangles, 3, members, scratch.numbers)
    low, high = gather(points, scratch.numbers, rows, origin, scratch.triangles)
    reach = vmax(vmax(high, 0.0 - low), pack(across, down, 0.0, 0.0))
    error = SINGLE * max(reach[0], reach[1])
    tile = Tile(across, down, origin[2], error, SINGLE * reach[2], high[3])
    return Gathered(tile, origin, reach, reach[0] > _LONG * across or reach[1] > _LONG * down)


@helper
def _fetch_tile(geometry: Geometry, batch: Batch, item: int) -> None:
    _, members, chosen = contents(batch, min(item, len(batch.tiles) - 1))
    for triangle in members:
        prefetch(geometry.triangles, 3 * triangle)
    for edge in chosen:
        prefetch(geometry.edges, 2 * edge)


@helper
def _settle_if_covered(
    geometry: Geometry, into: Pruned, item: int, gathered: Gathered, scratch: Scratch, flags: U8Out
) -> bool:
    """Settle all of a tile's edges, if it passes the tile occlusion test."""
    (points, _, edges, loose, tolerance), (tile, origin, _, long) = geometry, gathered
    _, members, chosen = contents(into.batch, item)
    if not len(members) < 2 * len(chosen) or _any_loose(loose, chosen):
        return False
    layers, slope_x, slope_y, blur = scratch.triangles, 0.0, 0.0, 0.0
    if long:
        layers = scratch.levelled
        slope_x, slope_y = level(scratch.triangles, len(members), layers)
        blur = (abs(slope_x) + abs(slope_y)) * (tile.error + CLEARANCE * tolerance.max_e)
    across, down, depth, error, depth_error, per_w = tile
    flat = Tile(across, down, depth, error, depth_error + blur, per_w)
    depth = separating_depth(layers, scratch.numbers, len(members), flat, tolerance)
    if math.isnan(depth):
        return False
    hidden, depth, behind = 0, depth - slope_x * origin[0] - slope_y * origin[1], scratch.numbers
    for first in range(0, len(chosen), len(behind)):
        some = chosen[first : first + len(behind)]
        # Two loops, as a store whose address comes late would hold up the loads after it.
        for place in range(len(some)):
            end = np.uint32(edges[np.uint32(some[place]), 0])
            own = points[end, 2] - slope_x * points[end, 0] - slope_y * points[end, 1]
            behind[place] = own <= depth
        for place in range(len(some)):
            hidden = settle_piece(chosen, hidden, int(some[place]), int(behind[place]), flags)
    into.hidden[item], into.batch.waiting[item] = hidden, 0
    return True


@kernel
def prune_tiles(
    geometry: Geometry, into: Pruned, queue: Queue, scratch: Scratch, cuts: Cuts
) -> int:
    """Take tiles while the most cuts that one can have would fit. Returns the number of cuts."""
    count = 0
    while count + 2 * MOST_CUTS <= len(cuts.edges):
        item = next_item(queue)
        if item < 0:
            break
        _, members, chosen = contents(into.batch, item)
        if not len(members):
            into.batch.waiting[item] = 0
            for edge in chosen:
                flag(cuts.flags, int(edge), PART_SEEN)
        elif len(members) <= PRUNABLE:
            gathered = _gathered(geometry, into.batch, item, scratch)
            _fetch_tile(geometry, into.batch, item + 1)
            covered = _settle_if_covered(geometry, into, item, gathered, scratch, cuts.flags)
            if not covered and len(chosen) <= MOST_EDGES:
                count = filter_tile(geometry, into, item, gathered, scratch, cuts, count)
    return count


def piece_cuts(geometry: Geometry, pieces: list[Pruned], flags: U8Out, threads: int) -> list[Cuts]:
    """The cuts for the hidden pieces of edges that are seen elsewhere."""

    def work(share: tuple[Pruned, tuple[int, int]]) -> Cuts:
        tiles, (start, stop) = share
        find = partial(_cut_pieces, geometry, tiles, start, stop)
        return collected(find, flags, 8 * (stop - start) + 2048)

    shares = []
    for tiles in pieces:
        parts = min(threads, 1 + int(tiles.hidden.sum()) // _PER_THREAD)
        shares += [(tiles, share) for share in threading.shares(len(tiles.hidden), parts)]
    return threading.spread(work, shares, threads if len(shares) > len(pieces) else 1)


@kernel
def _cut_pieces(geometry: Geometry, tiles: Pruned, start: int, stop: int, cuts: Cuts) -> int:
    count, (starts, members) = 0, tiles.batch.tiling.edges
    for item in range(start, stop):
        first = starts[tiles.batch.tiles[item]]
        for edge in members[first : first + tiles.hidden[item]]:
            if cuts.flags[np.uint64(4 * edge + PART_SEEN)]:
                a, b, _ = corners_of(geometry.points, geometry.edges, edge)
                enter, leave = within_box(a, b, contents(tiles.batch, item)[0] - TILE_OVERLAP)
                # An edge may miss a tile that its box touches. With no cut, it would stay hidden.
                enter, leave = (enter, leave) if enter < leave else (0.0, 0.0)
                count = add_cut(cuts, count, int(edge), enter, leave)
    return count
