"""Taking a tile's edges through the float32 filter, a block at a time."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F32Out, I32Out, U8Out, U32Out, aligned
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, load, reinterpret, vmax
from rasterizer.visibility import filter_setup, filtering
from rasterizer.visibility.binning import PRUNABLE, VERY_DENSE
from rasterizer.visibility.candidates import BLOCK, Pairs, keep_hits, match_keys
from rasterizer.visibility.filter_setup import Axes, Setups, Ties
from rasterizer.visibility.filtering import Links
from rasterizer.visibility.front_layer import SAMPLES, limit_to_front
from rasterizer.visibility.grids import Pruned, contents
from rasterizer.visibility.records import PART_HIDDEN, Cuts, Geometry, flag
from rasterizer.visibility.slivers import clip_keys
from rasterizer.visibility.soa import CORNER, LANES, Tile, gather, list_corners

MOST_EDGES, MOST_CUTS = 2 * PRUNABLE, 8192  # In a tile, and from each turn at it.
_HIT, _CUT = 2, 12  # What these cost, in tests of a pair.
_CREDIT = 60  # Tests for each edge of a very dense tile, past which other methods are quicker.
_DEEP = 12  # Pairs for each edge, at which a tile is worth finding its front layer.


class Scratch(NamedTuple):
    numbers: U32Out
    triangles: F32Out
    setups: Setups
    pairs: Pairs
    links: Links
    floors: F32Out
    limited: U8Out
    levelled: F32Out

    @staticmethod
    def empty() -> "Scratch":
        return Scratch(
            aligned(2 * MOST_EDGES, np.uint32),
            aligned(3 * CORNER * PRUNABLE // LANES, np.float32),
            Setups.empty(PRUNABLE, MOST_EDGES),
            Pairs.empty(PRUNABLE),
            Links.empty(),
            aligned(SAMPLES, np.float32),
            aligned(MOST_EDGES // LANES, np.uint8),
            aligned(3 * CORNER * PRUNABLE // LANES, np.float32),
        )


class Gathered(NamedTuple):
    """A tile whose triangles are in the scratch, measured from an origin."""

    tile: Tile
    origin: Simd
    reach: Simd  # How far they go from it.
    long: bool  # Whether that is far beyond the tile.


@helper
def settle_piece(chosen: I32Out, hidden: int, edge: int, behind: int, flags: U8Out) -> int:
    """Flag a piece, and if it is `behind` add it to those that are hidden."""
    chosen[np.uint64(hidden)] = edge
    flag(flags, edge, PART_HIDDEN * behind)  # PART_SEEN is 0.
    return hidden + behind


@helper
def _take_turn(
    geometry: Geometry,
    into: Pruned,
    item: int,
    known: tuple[Tile, Ties, Axes],
    may_defer: bool,
    scratch: Scratch,
    cuts: Cuts,
    count: int,
) -> tuple[int, bool]:
    """Settle a tile's waiting edges, which are set up. Returns the number of cuts, and whether
    what still waits is only what the front layer did not hide."""
    (tile, ties, axes), (_, members, chosen) = known, contents(into.batch, item)
    deferred, _, setups, pairs, links, floors, limits, _ = scratch
    starts, every = into.batch.tiling.edges
    settled, hidden = every[starts[into.batch.tiles[item]] :], int(into.hidden[item])
    slack = filtering.slack_for(ties, 2 * max(tile.half_width, tile.half_height))
    first, later, most_cuts, work, shift, limiting = 0, 0, count + MOST_CUTS, 0, 5, False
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
                hidden = settle_piece(settled, hidden, edge, behind >> row & 1, cuts.flags)
        first += edges
    for place in range(later):
        chosen[first - later + place] = deferred[place]
    into.hidden[item], into.batch.waiting[item] = hidden, len(chosen) - first + later
    into.work[item] += work
    return count, later > 0 and first == len(chosen)


@helper
def filter_tile(
    geometry: Geometry,
    into: Pruned,
    item: int,
    gathered: Gathered,
    scratch: Scratch,
    cuts: Cuts,
    count: int,
) -> int:
    """Settle what the filter can of a tile's edges. Returns the number of cuts."""
    (tile, origin, reach, long), (_, members, chosen) = gathered, contents(into.batch, item)
    (points, _, edges, _, _), numbers, setups = geometry, scratch.numbers, scratch.setups
    rows = list_corners(edges, 2, chosen, numbers)
    low, high = gather(points, numbers, rows, origin, setups.ends)
    reach = vmax(vmax(high, 0.0 - low), reach)
    ties = filter_setup.ties_of(geometry, chosen, low + origin, high + origin, reach)
    if not ties.error < ties.least_e:
        return count
    axes = filter_setup.axes_along(setups.ends, len(chosen), tile, reach[2])
    filter_setup.set_up_triangles(scratch.triangles, len(members), tile.error, ties, axes, setups)
    if long:
        clip_keys(scratch.triangles, len(members), tile, ties, axes, setups)
    for turn in range(2):
        filter_setup.set_up_edges(len(chosen), tile, ties, axes, setups)
        known = tile, ties, axes
        count, again = _take_turn(geometry, into, item, known, turn == 0, scratch, cuts, count)
        if not again:
            break
        chosen = contents(into.batch, item)[2]
        gather(points, numbers, list_corners(edges, 2, chosen, numbers), origin, setups.ends)
    return count
