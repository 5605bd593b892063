"""Splitting edges into visible and hidden spans, once their hidden stretches are known."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, F64x2Out, I32Out, I32x2Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, prefetch_to_write, store
from rasterizer.visibility.occlusion import Edge, edge_of
from rasterizer.visibility.records import (
    ALL_HIDDEN,
    PART_HIDDEN,
    SAMPLED,
    Cuts,
    Geometry,
    stop_of,
    windows_of,
)
from rasterizer.visibility.tolerances import SAMPLED_GAP


class Spans(NamedTuple):
    pairs: I32x2Out
    starts: I64Out  # Of each run.
    origins: I32Out  # The edge that each is cut from.

    @staticmethod
    def within(memory: I32Out, room: int, runs: int) -> "Spans":
        pairs, origins = memory[: 2 * room].reshape(room, 2), memory[2 * room : 3 * room]
        return Spans(pairs, np.zeros(runs + 1, np.int64), origins)


class Output(NamedTuple):
    seen: Spans
    unseen: Spans
    points: F64x2Out


class Share(NamedTuple):
    """A range of edges, and where their spans and new points begin."""

    first: int
    end: int
    shown: int
    hidden: int
    used: int


@helper
def gap_of(edge: Edge, number: int, flags: U8Out) -> float:
    return edge.gap * (SAMPLED_GAP if flags[4 * number + SAMPLED] else 1.0)


@helper
def is_behind(flags: U8Out, edge: int) -> int:
    """1 if an edge that has no cuts is hidden."""
    return int(flags[4 * edge + ALL_HIDDEN] | flags[4 * edge + PART_HIDDEN])


@helper
def merged_stretch(cuts: Cuts, cut: int, gap: float) -> tuple[float, float, int, int]:
    """A sorted cut joined with those that follow within a gap, their windows' count, and the next
    cut after them.

    An end that is within a gap of the edge's is put there. Too short a stretch comes out empty.
    """
    edges, stretches, _, _ = cuts
    edge, start, stop, count = edges[cut], stretches[cut, 0], stretches[cut, 0], 0
    while cut < len(edges) and edges[cut] == edge and stretches[cut, 0] <= stop + gap:
        count += max(windows_of(cuts, cut)[1] // 2 - 1, 0)
        stop, cut = max(stop, stop_of(cuts, cut)), cut + 1
    if stop - start < gap:
        return 0.0, 0.0, 0, cut
    return start if start > gap else 0.0, stop if stop < 1 - gap else 1.0, count, cut


@helper
def _add(spans: Spans, count: int, i: int, j: int, origin: int) -> int:
    spans.pairs[count, 0], spans.pairs[count, 1], spans.origins[count] = i, j, origin
    return count + 1


@kernel
def split_edges(geometry: Geometry, starts: I64, cuts: Cuts, share: Share, output: Output) -> int:
    """Deal a share of the runs of edges out by its sorted cuts. Returns the points in use."""
    pairs, (edges, _, flags, windows), (seen, unseen, points) = geometry.edges, cuts, output
    edge, last, shown, hidden, used = share
    cut = 0
    for run in range(len(starts) - 1):
        end = min(starts[run + 1], last)
        while edge < end:
            plain = min(end, int(edges[cut]) if cut < len(edges) else end)
            for whole in range(edge, plain):
                # Choosing the array is no branch, which would be mispredicted.
                behind = is_behind(flags, whole)
                into, at = (unseen, hidden) if behind else (seen, shown)
                prefetch_to_write(seen.pairs, 2 * shown + 256)  # Other threads drew from it.
                store(into.pairs, 2 * at, load(pairs, 2 * whole, 2))
                into.origins[np.uint64(at)] = whole
                shown, hidden = shown + 1 - behind, hidden + behind
            edge = plain
            if edge == end:
                break
            line = edge_of(geometry.points, pairs, edge, geometry.tolerance)
            a, b, gap = line.a, line.b, gap_of(line, edge, flags)
            tip, reached = int(pairs[edge, 0]), 0.0
            while cut < len(edges) and edges[cut] == edge:
                first = cut
                start, stop, count, cut = merged_stretch(cuts, cut, gap)
                if start > 0:
                    store(points, 4 * used, a + (b - a) * start)
                    shown = _add(seen, shown, tip, used, edge)
                    tip, used = used, used + 1
                for each in range(first, cut if count else first):
                    at, size = windows_of(cuts, each)
                    for window in range(at + 1, at + size - 1, 2):
                        store(points, 4 * used, a + (b - a) * windows[window])
                        store(points, 4 * used + 4, a + (b - a) * windows[window + 1])
                        hidden = _add(unseen, hidden, tip, used, edge)
                        shown = _add(seen, shown, used, used + 1, edge)
                        tip, used = used + 1, used + 2
                if stop > 0:
                    hidden = _add(unseen, hidden, tip, used if stop < 1 else pairs[edge, 1], edge)
                    tip, reached = used, stop
                if 0 < stop < 1:
                    store(points, 4 * used, a + (b - a) * stop)
                    used += 1
            if reached < 1:
                shown = _add(seen, shown, tip, pairs[edge, 1], edge)
            edge += 1
        if share.first < starts[run + 1] <= last:
            seen.starts[run + 1], unseen.starts[run + 1] = shown, hidden
    return used
