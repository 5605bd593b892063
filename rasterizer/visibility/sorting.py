"""Sorting the cuts that count by edge and then by start, in shares that threads can split."""

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32Out, U8Out, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import ALL_HIDDEN, PART_HIDDEN, PART_SEEN, Cuts, Geometry
from rasterizer.visibility.splitting import Share, gap_of, merged_stretch

_MANY, _CUT = 80_000, 8  # Fewer edges are not worth compiling kernels for. A cut counts as 8.
_PER_THREAD = 150_000
_SHORT = 10_000  # Cuts.


def sorted_shares(
    geometry: Geometry, found: list[Cuts], flags: U8Out, used: int, threads: int
) -> tuple[list[tuple[Cuts, Share]], Share]:
    """Each share with its cuts, and an empty last share that begins after all their output."""
    edges, count = len(geometry.edges), sum(len(cuts.edges) for cuts in found)
    if _CUT * count + edges < _MANY:
        cuts = _sorted_by_numpy(found, flags)
        room = edges + len(cuts.edges)
        after = Share(edges, edges, room, room, used + 2 * len(cuts.edges))
        return [(cuts, Share(0, edges, 0, 0, used))], after
    threads = min(threads, 1 + (count + edges) // _PER_THREAD)
    # Threads that make many short calls only wait for each other's turn in Python.
    short = [cuts for cuts in found if len(cuts.edges) < _SHORT]
    found = [_joined(short, flags), *(cuts for cuts in found if len(cuts.edges) >= _SHORT)]

    def sort(share: tuple[int, int]) -> tuple[Cuts, tuple[int, int, int]]:
        first, end = share
        places = np.zeros(end - first + 1, np.int32)
        for part in found:
            _count(part, first, places[1:])
        kept = int(np.cumsum(places, out=places)[-1])
        cuts = Cuts(np.empty(kept, np.int32), np.empty((kept, 2)), flags)
        for part in found:
            _scatter(part, first, places[:-1], cuts)
        return cuts, _sort_and_count(geometry, first, places[:-1], cuts)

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
    edges, stretches, _ = _joined(found, flags)
    kept = (flags[PART_SEEN::4] > flags[ALL_HIDDEN::4]).take(edges).nonzero()[0]
    order = kept.take((2.0 * edges + stretches[:, 0]).take(kept).argsort(kind="stable"))
    return Cuts(edges.take(order), stretches.take(order, axis=0), flags)


@helper
def _kept(flags: U8Out, edge: int, first: int, count: int) -> bool:
    """Whether an edge is in a share, and its cuts count."""
    shared = 0 <= edge - first < count
    return shared and bool(flags[4 * edge + PART_SEEN] > flags[4 * edge + ALL_HIDDEN])


@kernel
def _count(found: Cuts, first: int, counts: I32Out) -> None:
    """Begin a counting sort, for the edges from `first` on."""
    for edge in found.edges:
        if _kept(found.flags, edge, first, len(counts)):
            counts[np.uint64(edge - first)] += 1


@kernel
def _scatter(found: Cuts, first: int, places: I32Out, cuts: Cuts) -> None:
    for cut in range(len(found.edges)):
        edge = int(found.edges[cut])
        if _kept(found.flags, edge, first, len(places)):
            at = np.uint32(places[np.uint64(edge - first)])
            cuts.edges[at], places[np.uint64(edge - first)] = edge, at + 1
            store(cuts.stretches, 2 * int(at), load(found.stretches, 2 * cut, 2))


@helper
def _shell_sort(cuts: Cuts, first: int, end: int) -> None:
    stretches, stride = cuts.stretches, 1
    while stride < (end - first) // 8:
        stride = 3 * stride + 1
    while stride:
        for cut in range(first + stride, end):
            moved, at = load(stretches, 2 * cut, 2), cut
            while at - stride >= first and load(stretches, 2 * (at - stride), 1)[0] > moved[0]:
                store(stretches, 2 * at, load(stretches, 2 * (at - stride), 2))
                at -= stride
            store(stretches, 2 * at, moved)
        stride //= 3


@kernel
def _sort_and_count(
    geometry: Geometry, first: int, ends: I32Out, cuts: Cuts
) -> tuple[int, int, int]:
    """Sort each edge's cuts. Returns the seen spans, hidden spans and points that they make."""
    flags = cuts.flags
    shown = hidden = points = cut = 0
    for item in range(len(ends)):
        edge, reached = first + item, 0.0
        if cut == ends[item]:
            behind = int(flags[4 * edge + ALL_HIDDEN] | flags[4 * edge + PART_HIDDEN])
            shown, hidden = shown + 1 - behind, hidden + behind
            continue
        _shell_sort(cuts, cut, int(ends[item]))
        gap = gap_of(
            edge_of(geometry.points, geometry.edges, edge, geometry.tolerance), edge, flags
        )
        while cut < ends[item]:
            start, stop, cut = merged_stretch(cuts, cut, gap)
            shown, hidden, reached = shown + (start > 0), hidden + (stop > 0), max(reached, stop)
            points += int(start > 0) + int(0 < stop < 1)
        shown += reached < 1
    return shown, hidden, points
