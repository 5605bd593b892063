"""Leaving one stroke where several spans lie along the same line on the screen."""

import math

import numpy as np
from numpy.typing import NDArray

from rasterizer.drawing import coincident, collinear
from rasterizer.drawing.collinear import DOT, END_ON, NEAR, SHARED
from rasterizer.drawing.cutting import by_pen, parts, replaced, stacked
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import I32, I64, U8, F64x2

# A stop is a rail's number and a place along it, in steps of a pixel, packed in one integer.
_STEPS, _PLACE_BITS = 1 << 16, 33


def without_overlaps(seen: Spans, unseen: Spans, *, nearest: bool = False) -> tuple[Spans, Spans]:
    """Both sets of spans, with a run for each pen and no stretch of line left in twice.

    A visible span wins, then the wider pen, then the later run, and with `nearest` the nearer.
    """
    spans, hidden_runs = stacked([unseen, seen]), len(unseen.pens)
    count = len(spans.pairs)
    (links, rails), lies = np.empty((2, count), np.int32), np.empty(count, np.uint8)
    scratch = np.full(4 * count, -1, np.int32), links
    fineness = max(math.sqrt(count) / 256, 0.25)  # So that a bin holds few rails.
    if collinear.find_rails(spans.points, spans.pairs, fineness, *scratch, rails, lies):
        rivals = _by_priority(spans, np.flatnonzero(lies >= SHARED), hidden_runs, nearest)
        whole, sources, ends = _contest(spans, rivals, rails[rivals], lies[rivals] - SHARED)
        kept = (lies < SHARED) & ~_needless(spans, lies == END_ON, len(unseen.pairs))
        kept[whole] = True
        if not kept.all():
            spans = replaced(spans, kept, sources, ends)
    return by_pen(spans, range(hidden_runs, len(spans.pens))), by_pen(spans, range(hidden_runs))


def clear_of(cover: Spans, spans: Spans, close: float) -> Spans:
    """The parts of spans that do not run within `close` pixels of the cover or an earlier span."""
    points, pairs, _, _ = stacked([cover, spans])
    ends = points.take(pairs, axis=0)
    run, rise = ends[:, 1, 0] - ends[:, 0, 0], ends[:, 1, 1] - ends[:, 0, 1]
    counts = (np.sqrt(run * run + rise * rise) / coincident.CELL).astype(np.int64) + 1
    total = int(counts.sum())
    room, found = -1, len(spans.pairs) + total // 4
    while found > room:
        room, cells = found, coincident.Cells.empty(total)
        sources, ends = np.empty(room, np.int64), np.empty((2 * room, 4))
        given = points, pairs, counts, len(cover.pairs), close
        found = coincident.clear_parts(*given, cells, sources, ends)
    pairs = np.arange(2 * found, dtype=np.int32).reshape(-1, 2)
    return Spans(ends[: 2 * found], pairs, sources[:found].searchsorted(spans.starts), spans.pens)


def _by_priority(spans: Spans, rivals: I64, hidden_runs: int, nearest: bool) -> I64:
    if nearest:
        depths = spans.points[spans.pairs[rivals], 2]
        rivals = rivals[np.argsort(-depths[:, 0] - depths[:, 1], kind="stable")]
    runs = sorted(range(len(spans.pens)), key=lambda r: (r < hidden_runs, -spans.pens[r].width, -r))
    ranks = np.argsort(runs)[np.searchsorted(spans.starts, rivals, side="right") - 1]
    return rivals[np.argsort(ranks, kind="stable")]


def _contest(spans: Spans, rivals: I64, rails: I32, lies: U8) -> tuple[I64, I64, F64x2]:
    """The rivals that stay whole, then the sources and ends of what is left of the others."""
    along = spans.points.take(spans.pairs.take(rivals, axis=0) * np.int64(4) + (lies & 1)[:, None])
    places = (along * _STEPS).astype(np.int64)
    dots = lies == DOT
    places[dots] = (along[dots] / NEAR + 0.37).astype(np.int64) * int(NEAR * _STEPS) + (0, 1)
    low, high = np.minimum(*places.T), np.maximum(*places.T)
    zeros = (rails.astype(np.int64) << _PLACE_BITS) + (1 << _PLACE_BITS - 2)
    stops, numbers = _ranked(np.stack([zeros + low, zeros + high], 1).reshape(-1))
    won = np.empty(3 * len(stops), np.int64)
    count = collinear.claim(numbers.reshape(-1, 2), np.arange(len(stops) + 1), won)
    rows, first, last = won[: 3 * count].reshape(-1, 3).T
    first, last = stops[first] - zeros[rows], stops[last] - zeros[rows]
    whole = last - first == (high - low)[rows]
    part = ~whole & (last - first > _STEPS // 512)  # Anything shorter is rounding.
    cut, reach = rows[part], np.stack([first[part], last[part]], 1) / _STEPS
    shares = (reach - along[cut, :1]) / (along[cut, 1:] - along[cut, :1])
    return rivals[rows[whole]], rivals[cut], parts(spans, rivals[cut], shares)


def _ranked(values: I64) -> tuple[I64, I64]:
    """`np.unique` with its inverse. These are mostly in order, which suits a stable sort."""
    order, numbers = values.argsort(kind="stable"), np.empty_like(values)
    values, fresh = values.take(order), np.ones(len(values), np.bool_)
    fresh[1:] = values[1:] != values[:-1]
    numbers[order] = fresh.cumsum() - 1
    return values[fresh], numbers


def _needless(spans: Spans, end_on: NDArray[np.bool_], hidden: int) -> NDArray[np.bool_]:
    """The spans seen end on that are hidden or touch a longer one. Each would be a stray dot."""
    if len(specks := hidden + np.flatnonzero(end_on[hidden:])):
        touched = np.zeros(len(spans.points), np.bool_)
        touched[spans.pairs[hidden:].compress(~end_on[hidden:], axis=0).reshape(-1)] = True
        end_on[specks] = touched[spans.pairs[specks]].any(axis=1)
    return end_on
