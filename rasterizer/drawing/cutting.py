"""Making new spans from old: stacking, regrouping and cutting them."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.projection import Window
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64, I64, U8, F64Out, F64x2, I32x2, U8Out, joined
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import load, store
from rasterizer.scene.style import Pen


def stacked(layers: Sequence[Spans]) -> Spans:
    """The runs of all the layers, the last on top."""
    points, pairs, starts = [layers[0].points], [], [0]
    for layer in layers:
        if layer.points is not points[-1]:
            points.append(layer.points)
        before = sum(map(len, points[:-1]))
        pairs.append(layer.pairs + np.int32(before) if before else layer.pairs)
        starts += (layer.starts[1:] + starts[-1]).tolist()
    pens = tuple(pen for layer in layers for pen in layer.pens)
    return Spans(joined(points), joined(pairs), np.array(starts, np.int64), pens)


def by_pen(spans: Spans, runs: Iterable[int] | None = None) -> Spans:
    """All runs, or these in this order, with those of each pen made one where the last is."""
    groups: dict[Pen, list[I32x2]] = {}
    every, bounds, pens = spans.pairs, spans.starts.tolist(), spans.pens
    for run in range(len(pens)) if runs is None else runs:
        if (start := bounds[run]) < (stop := bounds[run + 1]):
            groups[pens[run]] = own = groups.pop(pens[run], [])
            own.append(every[start:stop])
    pairs = joined([*chain.from_iterable(groups.values())] or [every[:0]])
    starts = np.array([0, *accumulate(sum(map(len, own)) for own in groups.values())], np.int64)
    return Spans(spans.points, pairs, starts, tuple(groups))


def runs_of(spans: Spans) -> list[Spans]:
    return [
        Spans(spans.points, spans.pairs[start:stop], np.array([0, stop - start], np.int64), (pen,))
        for pen, (start, stop) in zip(spans.pens, pairwise(spans.starts.tolist()), strict=True)
    ]


def chosen(spans: Spans, which: NDArray[np.bool_]) -> Spans:
    numbers = which.nonzero()[0]
    starts = numbers.searchsorted(spans.starts).astype(np.int64)
    return Spans(spans.points, spans.pairs.take(numbers, axis=0), starts, spans.pens)


def compacted(layers: Sequence[Spans]) -> list[Spans]:
    """Layers of the same points, with only those that they use."""
    named = np.zeros(len(layers[0].points), np.bool_)
    for layer in layers:
        named[layer.pairs.reshape(-1)] = True
    used, numbers = np.flatnonzero(named), np.empty(len(named), np.int32)
    numbers[used], points = np.arange(len(used)), layers[0].points.take(used, axis=0)
    return [Spans(points, numbers.take(layer.pairs), *layer[2:]) for layer in layers]


def with_ends(spans: Spans, ends: F64x2) -> Spans:
    """The same runs, in which each span has these (n, 2, 4) ends to itself. Dots stay dots."""
    pairs = np.arange(2 * len(ends), dtype=np.int32).reshape(-1, 2)
    pairs[:, 1] -= spans.pairs[:, 0] == spans.pairs[:, 1]
    return Spans(ends.reshape(-1, 4), pairs, spans.starts, spans.pens)


def replaced(spans: Spans, kept: NDArray[np.bool_], sources: I64, ends: F64x2) -> Spans:
    """The spans that are `kept`, and pieces of the `sources` that have these (n, 2, 4) ends."""
    order, gone = sources.argsort(kind="stable"), (~kept).nonzero()[0]
    sources, added = (
        sources.take(order),
        (2 * order + len(spans.points)) * (1 << 32 | 1) + (1 << 32),
    )
    is_old = np.ones(len(kept) - len(gone) + len(sources), np.bool_)
    is_old[places := sources - gone.searchsorted(sources) + np.arange(len(sources))] = False
    pairs = np.empty(len(is_old), np.int64)  # numpy moves a pair many times as fast as one number.
    pairs[is_old], pairs[places] = (
        np.ascontiguousarray(spans.pairs).view(np.int64).ravel()[kept],
        added,
    )
    starts = spans.starts - gone.searchsorted(spans.starts) + sources.searchsorted(spans.starts)
    points = joined([spans.points, ends.reshape(-1, 4)])
    return Spans(points, pairs.view(np.int32).reshape(-1, 2), starts, spans.pens)


def within(spans: Spans, window: Window) -> Spans:
    """The parts of spans that are in a window."""
    _, kept, outside, _ = _gathered(spans, window, 0)
    if not outside:
        return spans
    return replaced(spans, kept > 0, *_clipped(spans, window, kept))


def lines_within(spans: Spans, window: Window, columns: int) -> tuple[F64x2, I64]:
    """The (n, 2, columns) ends of what is in a window and is no dot, and each one's span."""
    ends, kept, outside, dots = _gathered(spans, window, columns)
    if not (outside or dots):
        return ends, np.arange(len(ends))
    sources, cut = _clipped(spans, window, kept)
    ends[sources], kept[sources] = cut[..., :columns], 1
    numbers = np.flatnonzero(kept & (spans.pairs[:, 0] != spans.pairs[:, 1]))
    return ends if len(numbers) == len(ends) else ends[numbers], numbers


def _gathered(spans: Spans, window: Window, columns: int) -> tuple[F64, U8, int, int]:
    ends, kept = np.empty((len(spans.pairs), 2, columns)), np.empty(len(spans.pairs), np.uint8)
    pairs, bounds = np.ascontiguousarray(spans.pairs), np.array(window, np.float64)
    return ends, kept, *_gather(spans.points, pairs, bounds, columns, ends.reshape(-1), kept)


@kernel
def _gather(
    points: F64x2, pairs: I32x2, window: F64, columns: int, ends: F64Out, kept: U8Out
) -> tuple[int, int]:
    """Copy some columns of the spans' ends, and mark the spans that are wholly in a window. Count
    the others, and the dots."""
    outside = dots = 0
    for span in range(len(pairs)):
        inside = True
        for end in range(2):
            x, y = points[pairs[span, end], 0], points[pairs[span, end], 1]
            inside &= (x >= window[0]) & (y >= window[1]) & (x <= window[2]) & (y <= window[3])
            for k in range(0, columns, 2):
                store(
                    ends,
                    (2 * span + end) * columns + k,
                    load(points, 4 * int(pairs[span, end]) + k, 2),
                )
        kept[span], outside = inside, outside + (not inside)
        dots += pairs[span, 0] == pairs[span, 1]
    return outside, dots


def _clipped(spans: Spans, window: Window, kept: U8) -> tuple[I64, F64x2]:
    """Of the spans that are not `kept`, those that are partly in a window, and that part's ends."""
    sources = np.flatnonzero(kept == 0)
    ends = spans.points.take(spans.pairs.take(sources, axis=0), axis=0)
    for side, bound in enumerate(window if len(sources) else ()):
        beyond = (ends[..., side % 2] - bound) * (-1.0 if side < 2 else 1.0)
        span, end = np.nonzero(beyond > 0)
        outer, inner = beyond[span, end], beyond[span, 1 - end]
        share = outer / (outer - np.minimum(inner, 0.0))
        ends[span, end] += (ends[span, 1 - end] - ends[span, end]) * share[:, None]
        ends[span, end, side % 2] = bound
        gone = span[inner >= 0]
        sources, ends = np.delete(sources, gone), np.delete(ends, gone, axis=0)
    return sources, ends
