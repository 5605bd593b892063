"""Splitting edges into visible and hidden spans, once their hidden stretches are known."""

from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I64, F64x2Out, I32Out, I32x2Out, I64Out, U8Out, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import ALL_HIDDEN, PART_HIDDEN, PART_SEEN, Cuts, Geometry


class Spans(NamedTuple):
    pairs: I32x2Out
    starts: I64Out  # Of each run.
    origins: I32Out  # The edge that each is cut from.

    @staticmethod
    def empty(room: int, starts: I64) -> "Spans":
        return Spans(
            np.empty((room, 2), np.int32), np.zeros(len(starts), np.int64), np.empty(room, np.int32)
        )


def sorted_cuts(found: list[Cuts], flags: U8Out, threads: int) -> Cuts:
    """The cuts that count, in order of edge and then of start."""

    def counting(cuts: Cuts) -> Cuts:
        at = 4 * cuts.edges.astype(np.intp)
        kept = flags[at + PART_SEEN] > flags[at + ALL_HIDDEN]
        return Cuts(cuts.edges.compress(kept), cuts.stretches.compress(kept, axis=0), flags)

    found = threading.spread(counting, found, threads if len(flags) > 2_000_000 else 1)
    edges = joined([cuts.edges for cuts in found] or [np.empty(0, np.int32)])
    stretches = joined([cuts.stretches for cuts in found] or [np.empty((0, 2))])
    order = (2.0 * edges + stretches[:, 0]).argsort(kind="stable")
    return Cuts(edges.take(order), stretches.take(order, axis=0), flags)


@helper
def _add(spans: Spans, count: int, i: int, j: int, origin: int) -> int:
    spans.pairs[count, 0], spans.pairs[count, 1], spans.origins[count] = i, j, origin
    return count + 1


@kernel
def split_edges(
    geometry: Geometry,
    starts: I64,
    cuts: Cuts,
    points: F64x2Out,
    used: int,
    seen: Spans,
    unseen: Spans,
) -> int:
    """Deal each run of edges out to `seen` and `unseen`. Returns the points in use.

    There must be room for two points and one more span of each kind for every cut.
    """
    pairs, (edges, stretches, flags) = geometry.edges, cuts
    shown = hidden = cut = 0
    for run in range(len(starts) - 1):
        edge = starts[run]
        while edge < starts[run + 1]:
            plain = min(starts[run + 1], int(edges[cut]) if cut < len(edges) else len(pairs))
            for whole in range(edge, plain):
                pair = load(pairs, 2 * whole, 2)
                store(seen.pairs, 2 * shown, pair)
                store(unseen.pairs, 2 * hidden, pair)
                seen.origins[np.uint64(shown)] = unseen.origins[np.uint64(hidden)] = whole
                behind = int(flags[4 * whole + ALL_HIDDEN] | flags[4 * whole + PART_HIDDEN])
                shown, hidden = shown + 1 - behind, hidden + behind
            if plain == starts[run + 1]:
                break
            a, b, _, gap, _ = edge_of(geometry.points, pairs, plain, geometry.tolerance)
            tip, end, reached = int(pairs[plain, 0]), int(pairs[plain, 1]), 0.0
            while cut < len(edges) and edges[cut] == plain:
                start, stop = stretches[cut, 0], stretches[cut, 1]
                while cut < len(edges) and edges[cut] == plain and stretches[cut, 0] <= stop + gap:
                    stop, cut = max(stop, stretches[cut, 1]), cut + 1
                if stop - start < gap:
                    continue
                if start > gap:
                    store(points, 4 * used, a + (b - a) * start)
                    shown = _add(seen, shown, tip, used, plain)
                    tip, used = used, used + 1
                reached = stop if stop < 1 - gap else 1.0
                store(points, 4 * used, a + (b - a) * reached)
                hidden = _add(unseen, hidden, tip, used if reached < 1 else end, plain)
                tip, used = used, used + 1
            if reached < 1:
                shown = _add(seen, shown, tip, end, plain)
            edge = plain + 1
        seen.starts[run + 1], unseen.starts[run + 1] = shown, hidden
    return used
