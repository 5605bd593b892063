"""A floating-point filter: settling in float32 the edges that are plainly seen or hidden in a tile.

An edge is seen if no triangle comes near to hiding any of it. It is hidden if the stretches that
triangles surely hide form a chain from end to end. Of any other, only the triangles at the ends of
its chains, and those that are in doubt, get the exact test.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, I32Out, aligned
from rasterizer.jit.compaction import add_set_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, ramp, select, store, vmax, vmin
from rasterizer.visibility.candidates import BLOCK, ROOM, Pairs
from rasterizer.visibility.filter_setup import ENDS, Setups, Ties
from rasterizer.visibility.occlusion import edge_of, exact_stretch, occluder_of
from rasterizer.visibility.records import Cuts, Geometry, add_cut
from rasterizer.visibility.soa import LANES, Rows, fields

f32 = np.float32

# What a hit shows of its edge: some of it may be hidden; its start is; a stretch stops short of its
# end, where no other goes on.
_TOUCHED, _BEGUN, _BROKEN = 1, 2, 4
_HIDDEN = _TOUCHED | _BEGUN
_REACH = 7  # How far apart in the list two links of a chain are looked for.
_ROW, _LENGTH = 21, 1 << 20  # A place is an edge's row, shifted, plus a distance along its piece.


class Links(NamedTuple):
    """For each hit: the places between which it surely hides its edge, and what it shows."""

    starts: I32Out  # These two have a group to spare before the first.
    stops: I32Out
    shown: I32Out
    verdicts: I32Out  # For each edge, all that its hits show.
    ends: I32Out  # A 0, and for each edge where its hits end in a list.

    @staticmethod
    def empty() -> "Links":
        return Links(*(aligned(size, np.int32) for size in (ROOM, ROOM, ROOM, BLOCK, BLOCK + 1)))


@helper
def slack_for(ties: Ties, side: float) -> int:
    """How far apart two links may be, on pieces that are no longer than a tile's side."""
    return int(min(ties.gap / (2 * side), 0.01) * _LENGTH)


@helper
def _clip(a: Simd, b: Simd, so_far: Rows, noise: f32) -> Rows:
    """Cyrus-Beck, for one side. Where a tie may decide, the side cuts nothing, and raises doubt.

    An edge that lies right on a side, as many do in a view along an axis, is surely within it. One
    that lies on two may reach far past their corner.
    """
    (start, stop, doubt, on_one), lower, upper = so_far, vmin(a, b), vmax(a, b)
    cuts, root = lower < 0.0, (a - 1.0) / (a - b)
    start = vmax(select(cuts & (a < 1.0), root, 0.0), start)
    stop = vmin(select(cuts & (b < 1.0), root, 1.0), stop)
    tied = (upper < 2.0) | ~cuts & (lower < 1.0)
    off_it = vmax(upper - 1.0, 1.0 - lower) > noise
    return start, stop, doubt | tied & (on_one | off_it), on_one | tied


@routine
def link_hits(pairs: Pairs, count: int, ties: Ties, slack: int, shift: int, links: Links) -> int:
    """Find each hit's stretch and each edge's verdict. Returns a bit for each hidden edge."""
    starts, stops, shown, verdicts, _ = links
    noise = f32(min(ties.error, ties.least_e / 8) / ties.most_e)  # In a side's function.
    flush = f32(2 * ties.flush / ties.least_e)  # In depth ties.
    for hit in range(0, count + LANES, LANES):
        a, b = fields(pairs.values, 8 * hit, 8), fields(pairs.values, 8 * hit + 4, 8)
        tie, zero = load(pairs.depth_ties, hit, LANES), ramp(LANES) & 0
        none = cast(zero, f32)
        so_far = _clip(a[0], b[0], (none, none + 1.0, none < none, none < none), noise)
        start, stop, doubt, _ = _clip(a[2], b[2], _clip(a[1], b[1], so_far, noise), noise)
        enter, leave = a[3] + (b[3] - a[3]) * start, a[3] + (b[3] - a[3]) * stop
        touched = (start < stop) & (vmax(enter, leave) > 0.0) & (ramp(LANES) < count - hit)
        sure = touched & ~doubt & (vmax(enter, leave) > tie * f32(ties.sure))
        sure = sure & (vmin(enter, leave) + tie * flush > 0.0)
        row = load(pairs.pairs, hit, LANES) >> shift << _ROW
        begin = cast(select(sure, start, -0.5) * _LENGTH, np.int32)
        end = cast(select(sure, stop, -0.75) * _LENGTH, np.int32)
        store(starts, hit + LANES, row + begin - slack)
        store(stops, hit + LANES, select(sure, row + end - slack, -_LENGTH))
        ends = select(begin <= slack, zero + _BEGUN, 0)
        ends = ends | select(end < _LENGTH - slack, zero + _BROKEN, 0)
        store(shown, hit, select(touched, select(sure, ends, 0) | _TOUCHED, 0))
    for hit in range(0, count, LANES):
        end = load(stops, hit + LANES, LANES) + slack
        continued = end < end
        for other in range(hit + LANES - _REACH, hit + LANES + _REACH + 1):
            begun = load(starts, other, LANES) <= end
            continued = continued | begun & (load(stops, other, LANES) > end)
        each = load(shown, hit, LANES)
        store(shown, hit, select(continued, each & _HIDDEN, each))
    store(verdicts, 0, ramp(BLOCK) & 0)
    for hit in range(count):
        verdicts[np.uint64(pairs.pairs[hit] >> shift)] |= shown[hit]
    return bits(load(verdicts, 0, BLOCK) ^ _HIDDEN < 1)


@helper
def _sorted_open_hits(pairs: Pairs, count: int, shift: int, hidden: int, links: Links) -> int:
    """List the hits of the edges that are not hidden, by where they start, and count them.

    They are in order of edges already. Within one, each finds its rank by counting, with no branch.
    """
    listed, keys, kept = pairs.edges_at, pairs.functions_at, 0
    rows = cast(ramp(LANES) & 0, np.uint32) + hidden
    for hit in range(0, count, LANES):
        row = cast(load(pairs.pairs, hit, LANES) >> shift & BLOCK - 1, np.uint32)
        settled = cast(rows >> row, np.int32)
        chosen = bits(load(links.shown, hit, LANES) & ~settled & 1 > 0)
        kept = add_set_bits(listed, kept, chosen, hit, pairs.table)
    store(links.ends, 1, ramp(BLOCK) & 0)
    for item in range(kept):
        hit = int(np.uint32(listed[item]))
        keys[item], row = links.starts[hit + LANES], np.uint64(pairs.pairs[hit] >> shift)
        links.ends[row + np.uint64(1)] = item + 1
    for row in range(BLOCK if kept else 0):
        links.ends[row + 1] = max(links.ends[row + 1], links.ends[row])
    for item in range(0, kept, LANES):
        own, last = load(keys, item, LANES), min(item + LANES, kept) - 1
        first = links.ends[pairs.pairs[listed[item]] >> shift]
        end = links.ends[(pairs.pairs[listed[last]] >> shift) + 1]
        ranks = ramp(LANES) * 0 + first
        for other in range(first, end):
            # A shift by 31 gives -1 where a number is negative. Of equal keys, the earlier leads.
            earlier = other - item - ramp(LANES) >> 31
            ranks = ranks - (keys[np.uint64(other)] - own + earlier >> 31)
        store(links.shown, item, ranks)
    for item in range(kept):
        pairs.places[np.uint32(links.shown[item])] = listed[item]
    return kept


@routine
def sort_hits(
    pairs: Pairs, count: int, slack: int, shift: int, hidden: int, limited: int, links: Links
) -> tuple[int, int]:
    """Find the `hidden` edges whose links lay too far apart in the list. Returns a bit for each
    hidden edge, and how many hits of the rest are in `places`, sorted. Edges that were `limited`
    to the front layer have none there, as they are tried again."""
    order, starts, stops = pairs.places, links.starts[LANES:], links.stops[LANES:]
    count, reached, kept = _sorted_open_hits(pairs, count, shift, hidden, links), -_LENGTH, 0
    for item in range(count):
        hit = np.uint32(order[item])
        row = int(pairs.pairs[hit]) >> shift
        reached = max(reached, (row << _ROW) - slack)
        reached = max(reached, stops[hit] if starts[hit] <= reached + slack else reached)
        hidden |= int(reached >= (row << _ROW) + _LENGTH - 2 * slack) << row
    for item in range(count):
        order[np.uint64(kept)] = hit = order[item]
        kept += ~(hidden | limited) >> (int(pairs.pairs[np.uint32(hit)]) >> shift) & 1
    return hidden, kept


@routine
def cut_chains(
    geometry: Geometry,
    block: tuple[I32, I32, int, int],
    known: tuple[Setups, Pairs, Links],
    kept: int,
    slack: int,
    cuts: Cuts,
    count: int,
) -> int:
    """Add a cut for each chain among the sorted hits, with exact ends.

    A block is a tile's triangles, its edges, the first of those to do, and the shift of a pair.
    """
    (members, chosen, first, shift), (setups, pairs, links) = block, known
    points, triangles, edges, _, tolerance = geometry
    order, starts, stops = pairs.places, links.starts[LANES:], links.stops[LANES:]
    item, low = 0, (1 << shift) - 1
    while item < kept:
        head = tail = order[item]
        item += 1
        while item < kept and starts[order[item]] <= stops[tail] + slack:
            tail = order[item] if stops[order[item]] > stops[tail] else tail
            item += 1
        row = pairs.pairs[head] >> shift
        number, start, stop = int(chosen[first + row]), 2.0, -1.0
        edge = edge_of(points, edges, number, tolerance)
        if stops[tail] + slack >= 0:  # It is sure, so float32 bounds it whatever a tie does.
            piece = cast(load(setups.ends, ENDS * (first + row), ENDS), np.float64)
            step, origin = (piece[7] - piece[3]) / _LENGTH, row << _ROW
            start = piece[3] + (starts[head] + 2 * slack - origin) * step
            stop = piece[3] + (stops[tail] - origin) * step
        for end in range(1 + int(tail != head)):
            triangle = int(members[pairs.pairs[tail if end else head] & low])
            occluder = occluder_of(points, triangles, triangle, tolerance.errors)
            enter, leave = exact_stretch(occluder, edge, tolerance)
            if enter < leave:
                start, stop = min(start, enter), max(stop, leave)
        if start < stop:
            count = add_cut(cuts, count, number, start, stop)
    return count
