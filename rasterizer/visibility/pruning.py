"""The first try at a large model's tiles: the tile occlusion test, and then the float32 filter.

Both settle an edge's piece in a tile without saying where the piece ends. That matters only for the
few edges that are also seen elsewhere, and is worked out for those when all else is done.
"""

import math
from functools import partial
from threading import local
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, U8, F32Out, I32Out, U8Out, U32Out, aligned
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.sharing import Queue, next_item
from rasterizer.jit.simd import load, pack, prefetch, reinterpret, vmax
from rasterizer.visibility import filter_setup, filtering
from rasterizer.visibility.backdrops import VAST, set_aside
from rasterizer.visibility.binning import PRUNABLE, VERY_DENSE
from rasterizer.visibility.candidates import BLOCK, Pairs, keep_hits, match_keys
from rasterizer.visibility.filter_setup import Axes, Setups, Ties
from rasterizer.visibility.filtering import Links
from rasterizer.visibility.front_layer import SAMPLES, limit_to_front
from rasterizer.visibility.grids import Pruned, contents
from rasterizer.visibility.occlusion import corners_of, within_box
from rasterizer.visibility.records import (
    PART_HIDDEN,
    PART_SEEN,
    Cuts,
    Geometry,
    add_cut,
    collected,
    flag,
)
from rasterizer.visibility.slivers import clip_keys, level
from rasterizer.visibility.soa import CORNER, LANES, Tile, gather, list_corners
from rasterizer.visibility.tile_occlusion import separating_depth
from rasterizer.visibility.tolerances import CLEARANCE, SINGLE, TILE_OVERLAP

_MOST_EDGES, _MOST_CUTS = 2 * PRUNABLE, 8192  # In a tile, and from each turn at it.
_HIT, _CUT = 2, 12  # What these cost, in tests of a pair.
_CREDIT = 60  # Tests for each edge of a very dense tile, past which other methods are quicker.
_DEEP = 12  # Pairs for each edge, at which a tile is worth finding its front layer.
_LONG = 3.0  # Half tiles from the middle, that triangles must reach to be worth clipping.
_PER_THREAD = 100_000  # Hidden pieces.


class _Scratch(NamedTuple):
    numbers: U32Out
    triangles: F32Out
    setups: Setups
    pairs: Pairs
    links: Links
    floors: F32Out
    limited: U8Out
    levelled: F32Out


class _Kept(local):
    def __init__(self) -> None:
        self.scratch = _Scratch(
            aligned(2 * _MOST_EDGES, np.uint32),
            aligned(3 * CORNER * PRUNABLE // LANES, np.float32),
            Setups.empty(PRUNABLE, _MOST_EDGES),
            Pairs.empty(PRUNABLE),
            Links.empty(),
            aligned(SAMPLES, np.float32),
            aligned(_MOST_EDGES // LANES, np.uint8),
            aligned(3 * CORNER * PRUNABLE // LANES, np.float32),
        )


_kept = _Kept()


def pruned_cuts(geometry: Geometry, tiles: Pruned, flags: U8Out, queue: Queue) -> list[Cuts]:
    """Prune the tiles that a queue gives: count their hidden pieces, and lower their counts of
    waiting edges."""
    found: list[Cuts] = []
    while True:
        room = 4 * _MOST_CUTS << min(len(found), 6)
        cuts = Cuts(np.empty(room, np.int32), np.empty((room, 2)), flags)
        count = prune_tiles(geometry, tiles, queue, _kept.scratch, cuts)
        found.append(Cuts(cuts.edges[:count], cuts.stretches[:count], flags))
        if count + 2 * _MOST_CUTS <= room:
            return found


@helper
def _any_loose(loose: U8, chosen: I32) -> bool:
    found = 0
    for item in range(len(chosen) if len(loose) else 0):
        found |= loose[chosen[item]]
    return found != 0


@helper
def _settle(chosen: I32Out, hidden: int, edge: int, behind: int, flags: U8Out) -> int:
    """Flag a piece, and if it is `behind` add it to those that are hidden."""
    chosen[np.uint64(hidden)] = edge
    flag(flags, edge, PART_HIDDEN * behind)  # PART_SEEN is 0.
    return hidden + behind


@helper
def _filter(
    geometry: Geometry,
    into: Pruned,
    item: int,
    known: tuple[I32Out, Tile, Ties, Axes],
    may_defer: bool,
    scratch: _Scratch,
    cuts: Cuts,
    count: int,
) -> tuple[int, bool]:
    """Settle a tile's waiting edges, which are set up. Returns the number of cuts, and whether
    what still waits is only what the front layer did not hide."""
    (members, tile, ties, axes), chosen = known, contents(into.batch, item)[2]
    deferred, _, setups, pairs, links, floors, limits, _ = scratch
    starts, every = into.batch.tiling.edges
    settled, hidden = every[starts[into.batch.tiles[item]] :], int(into.hidden[item])
    slack = filtering.slack_for(ties, 2 * max(tile.half_width, tile.half_height))
    first, later, most_cuts, work, shift, limiting = 0, 0, count + _MOST_CUTS, 0, 5, False
    while 1 << shift < len(members):
        shift += 1
    while first < len(chosen):
        edges = min(BLOCK, len(chosen) - first)
        matches = match_keys(setups, first, edges, len(members), shift, pairs)
        if may_defer and not 0 <= matches <= _DEEP * BLOCK and len(chosen) - first > 2 * BLOCK:
            limit_to_front(setups, len(members), (first, len(chosen)), tile, axes, floors, limits)
            may_defer, limiting = False, True
            continue
        hits = keep_hits(setups, first, max(matches, 0), shift, pairs)
        work += matches + _HIT * hits
        slow = len(members) > VERY_DENSE and work > _CREDIT * (first + 2 * BLOCK)
        if matches < 0 or count + hits > most_cuts or slow:
            break
        behind = filtering.link_hits(pairs, hits, ties, slack, shift, links)
        limited = int(reinterpret(load(limits, first // LANES, 4), np.uint32)[0]) * limiting
        block, found, before = (members, chosen, first, shift), (setups, pairs, links), count
        behind, kept = filtering.sort_hits(pairs, hits, slack, shift, behind, limited, links)
        count = filtering.cut_chains(geometry, block, found, kept, slack, cuts, count)
        work += _CUT * (count - before)
        for row in range(edges):
            edge = int(chosen[first + row])
            if (limited & ~behind) >> row & 1:
                deferred[later], later = edge, later + 1
            else:
                hidden = _settle(settled, hidden, edge, behind >> row & 1, cuts.flags)
        first += edges
    for place in range(later):
        chosen[first - later + place] = deferred[place]
    into.hidden[item], into.batch.waiting[item] = hidden, len(chosen) - first + later
    into.work[item] += work
    return count, later > 0 and first == len(chosen)


@kernel
def prune_tiles(
    geometry: Geometry, into: Pruned, queue: Queue, scratch: _Scratch, cuts: Cuts
) -> int:
    """Take tiles while the most cuts that one can have would fit. Returns the number of cuts.

    In more helpers it would take an eighth longer to compile, and a first picture waits for it.
    """
    (points, triangles, edges, loose, tolerance), (batch, hidden, _) = geometry, into
    numbers, groups, setups = scratch.numbers, scratch.triangles, scratch.setups
    across, down = batch.tiling.grid.tile_width / 2, batch.tiling.grid.tile_height / 2
    count = 0
    while count + 2 * _MOST_CUTS <= len(cuts.edges):
        item = next_item(queue)
        if item < 0:
            break
        box, members, chosen = contents(batch, item)
        if not len(members):
            batch.waiting[item] = 0
            for edge in chosen:
                flag(cuts.flags, int(edge), PART_SEEN)
        if not 0 < len(members) <= PRUNABLE:
            continue
        origin = pack(box[0] + across, box[1] + down, points[edges[chosen[0], 0], 2], 0.0)
        gathered = 0
        while len(members) != gathered:
            rows, gathered = list_corners(triangles, 3, members, numbers), len(members)
            low, high = gather(points, numbers, rows, origin, groups)
            reach = vmax(vmax(high, 0.0 - low), pack(across, down, 0.0, 0.0))
            if max(reach[0], reach[1]) > VAST * max(across, down):
                members = members[: set_aside(geometry, members, chosen, box)]
        error = SINGLE * max(reach[0], reach[1])
        long = reach[0] > _LONG * across or reach[1] > _LONG * down
        tile = Tile(across, down, origin[2], error, SINGLE * reach[2], high[3])
        _, next_members, next_chosen = contents(batch, min(item + 1, len(batch.tiles) - 1))
        for triangle in next_members:
            prefetch(triangles, 3 * triangle)
        for edge in next_chosen:
            prefetch(edges, 2 * edge)

        depth, slope_x, slope_y = math.nan, 0.0, 0.0
        if 2 * len(chosen) > len(members) and not _any_loose(loose, chosen):
            layers, blur = groups, 0.0
            if long:
                layers = scratch.levelled
                slope_x, slope_y = level(groups, len(members), layers)
                blur = (abs(slope_x) + abs(slope_y)) * (error + CLEARANCE * tolerance.max_e)
            flat = Tile(across, down, origin[2], error, tile.depth_error + blur, tile.per_w)
            depth = separating_depth(layers, numbers, len(members), flat, tolerance)
        if not math.isnan(depth):
            behind, depth = 0, depth - slope_x * origin[0] - slope_y * origin[1]
            for edge in chosen:
                end = np.uint32(edges[np.uint32(edge), 0])
                own = points[end, 2] - slope_x * points[end, 0] - slope_y * points[end, 1]
                behind = _settle(chosen, behind, int(edge), int(own <= depth), cuts.flags)
            hidden[item], batch.waiting[item] = behind, 0
        elif len(chosen) <= _MOST_EDGES:
            rows = list_corners(edges, 2, chosen, numbers)
            low, high = gather(points, numbers, rows, origin, setups.ends)
            reach = vmax(vmax(high, 0.0 - low), reach)
            ties = filter_setup.ties_of(geometry, chosen, low + origin, high + origin, reach)
            if ties.error < ties.least_e:
                axes = filter_setup.axes_along(setups.ends, len(chosen), tile, reach[2])
                filter_setup.set_up_triangles(groups, len(members), error, ties, axes, setups)
                if long:
                    clip_keys(groups, len(members), tile, ties, axes, setups)
                for turn in range(2):
                    filter_setup.set_up_edges(len(chosen), tile, ties, axes, setups)
                    known = members, tile, ties, axes
                    count, again = _filter(
                        geometry, into, item, known, turn == 0, scratch, cuts, count
                    )
                    if not again:
                        break
                    chosen = contents(batch, item)[2]
                    rows = list_corners(edges, 2, chosen, numbers)
                    gather(points, numbers, rows, origin, setups.ends)
    return count


def piece_cuts(geometry: Geometry, pieces: list[Pruned], flags: U8Out, threads: int) -> list[Cuts]:
    """The cuts for the hidden pieces of edges that are seen elsewhere."""

    def work(share: tuple[Pruned, tuple[int, int]]) -> Cuts:
        tiles, (start, stop) = share
        find = partial(_cut_pieces, geometry, tiles, start, stop)
        return collected(find, flags, 8 * (stop - start) + 2048)

    shares, counts = [], [int(tiles.hidden.sum()) for tiles in pieces]
    for tiles, count in zip(pieces, counts, strict=True):
        # Hidden pieces lie thicker in some rows of tiles, so many are cut into several shares each.
        parts = threading.needed(count, _PER_THREAD, 4 * threads if threads > 1 else 1)
        shares += [(tiles, share) for share in threading.shares(len(tiles.hidden), parts)]
    return threading.spread(work, shares, threading.needed(sum(counts), _PER_THREAD, threads))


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
