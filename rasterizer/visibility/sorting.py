"""Sorting the cuts that count by edge and then by start, in shares that threads can split."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32Out, U8Out, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, pack, prefetch, prefetch_to_write, store
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import (
    ALL_HIDDEN,
    PART_SEEN,
    Cuts,
    Geometry,
    is_partly_seen,
    stop_of,
    windows_of,
)
from rasterizer.visibility.splitting import Share, gap_of, is_behind, merged_stretch

_MANY, _CUT = 80_000, 8  # Fewer edges are not worth compiling kernels for. A cut counts as 8.
_PER_THREAD = 80_000
_SHORT, _AHEAD = 10_000, 16  # Cuts.


class _Buckets(NamedTuple):
    """A counting sort of the cuts of some edges. Where cuts are few, edges share a bucket."""

    first: int
    end: int
    shift: int
    places: I32Out


def sorted_shares(
    geometry: Geometry, found: list[Cuts], flags: U8Out, used: int, threads: int, *, windows: bool
) -> tuple[list[tuple[Cuts, Share]], Share]:
    """Each share with its cuts, and an empty last share that begins after all their output.

    Without `windows`, the cuts come out with theirs closed.
    """
    edges, count = len(geometry.edges), sum(len(cuts.edges) for cuts in found)
    if _CUT * count + edges < _MANY and not any(len(cuts.windows) for cuts in found):
        cuts = _sorted_by_numpy(found, flags)
        room = edges + len(cuts.edges)
        after = Share(edges, edges, room, room, used + 2 * len(cuts.edges))
        return [(cuts, Share(0, edges, 0, 0, used))], after
    threads = threading.needed(count + edges, _PER_THREAD, threads)
    # Threads that make many short calls only wait for each other's turn in Python.
    short = [len(cuts.edges) < _SHORT and not len(cuts.windows) for cuts in found]
    long = [cuts for cuts, is_short in zip(found, short, strict=True) if not is_short]
    found = [_joined(list(compress(found, short)), flags), *long]

    shift = (edges // (count + 1)).bit_length() - 1 if count < edges else 0

    def sort(share: tuple[int, int]) -> tuple[Cuts, tuple[int, int, int]]:
        buckets = _Buckets(*share, shift, np.zeros((share[1] - share[0] >> shift) + 2, np.int32))
        room, filled = sum(_count(part, buckets) for part in found) * windows, 0
        kept = int(np.cumsum(buckets.places, out=buckets.places)[-1])
        cuts = Cuts(
            np.empty(kept, np.int32), np.empty((kept, 2)), flags, np.empty(room, np.float32)
        )
        for part in found:
            filled = _scatter(part, buckets, cuts, filled)
        return cuts, _sort_and_count(geometry, buckets, cuts)

    ranges, shares, after = threading.shares(edges, threads), [], Share(edges, edges, 0, 0, used)
    for (first, end), (cuts, sizes) in zip(
        ranges, threading.spread(sort, ranges, threads), strict=True
    ):
        shares.append((cuts, after._replace(first=first, end=end)))
        after = Share(
            edges, edges, after.shown + sizes[0], after.hidden + sizes[1], after.used + sizes[2]
        )
    return shares, after


def _joined(found: list[Cuts], flags: U8Out) -> Cuts:
    edges = joined([cuts.edges for cuts in found] or [np.empty(0, np.int32)])
    stretches = joined([cuts.stretches for cuts in found] or [np.empty((0, 2))])
    return Cuts(edges, stretches, flags)


def _sorted_by_numpy(found: list[Cuts], flags: U8Out) -> Cuts:
    edges, stretches, _, _ = _joined(found, flags)
    kept = (flags[PART_SEEN::4] > flags[ALL_HIDDEN::4]).take(edges).nonzero()[0]
    # Two of numpy's fastest sorts take half as long as `np.lexsort`. The second is made stable by
    # putting each cut's place in the low half of its key.
    order = kept.take(stretches.take(2 * kept).argsort())
    keys = edges.take(order) * np.int64(1 << 32) + np.arange(len(order))
    keys.sort()
    order = order.take(keys & 0xFFFFFFFF)
    return Cuts(edges.take(order), stretches.take(order, axis=0), flags)


@helper
def _kept(flags: U8Out, edge: int, buckets: _Buckets) -> bool:
    """Whether an edge is in a share, and its cuts count."""
    return buckets.first <= edge < buckets.end and is_partly_seen(flags, edge)


@helper
def _bucket_ahead(found: Cuts, cut: int, buckets: _Buckets) -> int:
    """The bucket of a later cut, or one within the share if that is not."""
    edge = int(found.edges[np.uint64(min(cut, len(found.edges) - 1))])
    return min(max(edge, buckets.first), buckets.end) - buckets.first >> buckets.shift


@helper
def _fetch_bucket(found: Cuts, cut: int, buckets: _Buckets) -> None:
    """In a crowd, neighbours on the screen are far apart in memory."""
    bucket = _bucket_ahead(found, cut + 2 * _AHEAD, buckets)
    prefetch_to_write(buckets.places, bucket)
    prefetch(found.flags, 4 * (buckets.first + (bucket << buckets.shift)))


@kernel
def _count(found: Cuts, buckets: _Buckets) -> int:
    """Returns the room that the windows need."""
    room = 0
    for cut in range(len(found.edges)):
        edge = int(found.edges[cut])
        _fetch_bucket(found, cut, buckets)
        if _kept(found.flags, edge, buckets):
            buckets.places[(edge - buckets.first >> buckets.shift) + 1] += 1
            room += windows_of(found, cut)[1]
    return room


@kernel
def _scatter(found: Cuts, buckets: _Buckets, cuts: Cuts, filled: int) -> int:
    """Returns how far the windows are `filled` after."""
    for cut in range(len(found.edges)):
        edge = int(found.edges[cut])
        _fetch_bucket(found, cut, buckets)
        soon = int(buckets.places[np.uint64(_bucket_ahead(found, cut + _AHEAD, buckets))])
        prefetch_to_write(cuts.edges, soon)
        prefetch_to_write(cuts.stretches, 2 * soon)
        if _kept(found.flags, edge, buckets):
            bucket = edge - buckets.first >> buckets.shift
            at, (first, size) = int(buckets.places[bucket]), windows_of(found, cut)
            cuts.edges[at], buckets.places[bucket] = edge, at + 1
            size = size if len(cuts.windows) else 0
            stop = -1.0 - filled if size else stop_of(found, cut)
            store(cuts.stretches, 2 * at, pack(found.stretches[cut, 0], stop))
            for place in range(size):
                cuts.windows[filled + place] = found.windows[first + place]
            filled += size
    return filled


@helper
def _shell_sort(cuts: Cuts, first: int, end: int) -> None:
    (edges, stretches, _, _), stride = cuts, 1
    while stride < (end - first) // 8:
        stride = 3 * stride + 1
    while stride:
        for cut in range(first + stride, end):
            edge, moved, at = edges[cut], load(stretches, 2 * cut, 2), cut
            while at - stride >= first:
                other, before = edges[at - stride], load(stretches, 2 * (at - stride), 2)
                if not (other > edge) | (other == edge) & (before[0] > moved[0]):
                    break
                store(stretches, 2 * at, before)
                edges[at], at = other, at - stride
            store(stretches, 2 * at, moved)
            edges[at] = edge
        stride //= 3


@kernel
def _sort_and_count(geometry: Geometry, buckets: _Buckets, cuts: Cuts) -> tuple[int, int, int]:
    """Sort each bucket. Returns the seen spans, hidden spans and points that the edges make."""
    flags, hidden, points, cut = cuts.flags, 0, 0, 0
    for edge in range(buckets.first, buckets.end):  # As if none were cut.
        hidden += is_behind(flags, edge)
    shown = buckets.end - buckets.first - hidden
    for end in buckets.places:
        _shell_sort(cuts, cut, int(end))
        while cut < end:
            edge, reached = int(cuts.edges[cut]), 0.0
            line = edge_of(geometry.points, geometry.edges, edge, geometry.tolerance)
            gap, behind = gap_of(line, edge, flags), is_behind(flags, edge)
            while cut < end and cuts.edges[cut] == edge:
                start, stop, windows, cut = merged_stretch(cuts, cut, gap)
                shown, hidden = shown + (start > 0) + windows, hidden + (stop > 0) + windows
                points += int(start > 0) + int(0 < stop < 1) + 2 * windows
                reached = max(reached, stop)
            shown, hidden = shown + (reached < 1) - 1 + behind, hidden - behind
    return shown, hidden, points
