"""Sorting the cuts that count by edge and then by start, in shares that threads can split."""

from itertools import accumulate

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import ALL_HIDDEN, PART_HIDDEN, PART_SEEN, Cuts, Geometry
from rasterizer.visibility.splitting import Share, gap_of, merged_stretch

_MANY = 80_000  # Fewer cuts and edges are not worth compiling kernels for.
_PER_THREAD = 50_000


def sorted_shares(
    geometry: Geometry, found: list[Cuts], flags: U8Out, used: int, threads: int
) -> tuple[list[tuple[Cuts, Share]], Share]:
    """Each share with its cuts, and an empty last share that begins after all their output."""
    edges, count = len(geometry.edges), sum(len(cuts.edges) for cuts in found)
    if count + edges < _MANY:
        cuts = _sorted_by_numpy(found, flags)
        room = edges + len(cuts.edges)
        after = Share(edges, edges, room, room, used + 2 * len(cuts.edges))
        return [(cuts, Share(0, edges, 0, 0, used))], after
    threads = min(threads, 1 + (count + edges) // _PER_THREAD)
    everything = _joined(found, flags, threads)

    def sort(share: tuple[int, int]) -> tuple[Cuts, tuple[int, int, int]]:
        ends = np.zeros(share[1] - share[0] + 1, np.int32)
        kept = _count_by_edge(everything, share[0], ends)
        cuts = Cuts(np.empty(kept, np.int32), np.empty((kept, 2)), flags)
        return cuts, _sort_and_count(geometry, everything, share[0], ends, cuts)

    ranges, shares, after = threading.shares(edges, threads), [], Share(edges, edges, 0, 0, used)
    for (first, end), (cuts, sizes) in zip(
        ranges, threading.spread(sort, ranges, threads), strict=True
    ):
        shares.append((cuts, after._replace(first=first, end=end)))
        after = Share(
            edges, edges, after.shown + sizes[0], after.hidden + sizes[1], after.used + sizes[2]
        )
    return shares, after


def _sorted_by_numpy(found: list[Cuts], flags: U8Out) -> Cuts:
    edges, stretches, _ = _joined(found, flags, 1)
    at = 4 * edges.astype(np.intp)
    kept = (flags[at + PART_SEEN] > flags[at + ALL_HIDDEN]).nonzero()[0]
    order = kept[(2.0 * edges[kept] + stretches[:, 0][kept]).argsort(kind="stable")]
    return Cuts(edges[order], stretches.take(order, axis=0), flags)


def _joined(found: list[Cuts], flags: U8Out, threads: int) -> Cuts:
    if len(found) == 1:
        return found[0]
    places = [0, *accumulate(len(cuts.edges) for cuts in found)]
    edges, stretches = np.empty(places[-1], np.int32), np.empty((places[-1], 2))

    def copy(part: int) -> None:
        into = slice(places[part], places[part + 1])
        edges[into], stretches[into], _ = found[part]

    threading.spread(copy, range(len(found)), threads)
    return Cuts(edges, stretches, flags)


@helper
def _counts(flags: U8Out, edge: int) -> bool:
    return bool(flags[4 * edge + PART_SEEN] > flags[4 * edge + ALL_HIDDEN])


@kernel
def _count_by_edge(cuts: Cuts, first: int, ends: I32Out) -> int:
    """Begin a counting sort for the edges from `first` on: say where each one's cuts will start."""
    for edge in cuts.edges:
        ends[min(np.uint64(edge - first), np.uint64(len(ends) - 1))] += 1
    total = 0
    for item in range(len(ends) - 1):
        ends[item], total = total, total + ends[item] * _counts(cuts.flags, first + item)
    return total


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
    geometry: Geometry, found: Cuts, first: int, ends: I32Out, cuts: Cuts
) -> tuple[int, int, int]:
    """Finish the sort. Returns the seen spans, hidden spans and points that splitting will make."""
    flags = cuts.flags
    for cut in range(len(found.edges)):
        edge = int(found.edges[cut])
        if 0 <= edge - first < len(ends) - 1 and _counts(flags, edge):
            at = ends[edge - first]
            cuts.edges[at], ends[edge - first] = edge, at + 1
            store(cuts.stretches, 2 * at, load(found.stretches, 2 * cut, 2))
    shown = hidden = points = cut = 0
    for item in range(len(ends) - 1):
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
