"""Leaving one stroke where several spans lie along the same line on the screen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rasterizer.drawing import coincident, collinear
from rasterizer.drawing.cutting import by_pen, replaced, stacked
from rasterizer.drawing.rails import END_ON, SHARED, rails_of
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import I64, F64x2
from rasterizer.scene.style import Pen


def without_overlaps(
    seen: Spans, unseen: Spans, *, nearest: bool = False, threads: int = 1
) -> tuple[Spans, Spans]:
    """Both sets of spans, with a run for each pen and no stretch of line left in twice.

    A visible span wins, then the wider pen, then the later run, and with `nearest` the nearer.
    """
    spans, hidden_runs = stacked([unseen, seen]), len(unseen.pens)
    if found := rails_of(spans.points, spans.pairs, threads):
        rails, lies = found
        rivals = _by_priority(spans, np.flatnonzero(lies >= SHARED), hidden_runs, nearest)
        kept = (lies < SHARED) & ~_needless(spans, lies == END_ON, len(unseen.pairs))
        sources, ends = _contest(collinear.Rivals(*spans[:2], rivals, rails, lies), kept)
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


def widest_first(pens: Sequence[Pen]) -> list[int]:
    """The runs in the order in which they claim a stretch: of equal widths, the later first."""
    widths = [pen.width for pen in pens]
    return sorted(range(len(pens)), key=widths.__getitem__)[::-1]


def _by_priority(spans: Spans, rivals: I64, hidden_runs: int, nearest: bool) -> I64:
    if nearest:
        depths = spans.points[spans.pairs[rivals], 2]
        rivals = rivals[np.argsort(-depths[:, 0] - depths[:, 1], kind="stable")]
    runs = sorted(widest_first(spans.pens), key=lambda run: run < hidden_runs)
    ranks = np.argsort(runs)[np.searchsorted(spans.starts, rivals, side="right") - 1]
    return rivals[np.argsort(ranks, kind="stable")]


def _contest(rivals: collinear.Rivals, kept: NDArray[np.bool_]) -> tuple[I64, F64x2]:
    """Mark the rivals that stay whole. Returns the sources and ends of what is left of the rest."""
    collinear.find_stops(rivals, stops := np.empty(room := 2 * len(rivals.spans), np.int64))
    sources, ends = np.empty(room, np.int64), np.empty((room, 8))
    scratch = stops.argsort(kind="stable"), np.empty((3, room), np.int64)  # Mostly in order.
    count = collinear.claim(rivals, stops, *scratch, kept.view(np.uint8), sources, ends)
    return sources[:count], ends[:count]


def _needless(spans: Spans, end_on: NDArray[np.bool_], hidden: int) -> NDArray[np.bool_]:
    """The spans seen end on that are hidden or touch a longer one. Each would be a stray dot."""
    if len(specks := hidden + np.flatnonzero(end_on[hidden:])):
        touched = np.zeros(len(spans.points), np.bool_)
        touched[spans.pairs[hidden:].compress(~end_on[hidden:], axis=0).reshape(-1)] = True
        end_on[specks] = touched[spans.pairs[specks]].any(axis=1)
    return end_on
