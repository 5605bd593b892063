"""Leaving out strokes that are short, or that only double others."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.strokes import Strokes
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import F64, I64, F64x2, F64x2Out, I32Out, I64Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.hashing import slot

_STEP = 2.0  # Pixels between the samples that stand for a stroke.
_BUD = 0.22  # The share of such a stretch that is left off each end.
_CROWD = 256  # The most samples that are tried in a cell.


class Terms(NamedTuple):
    """For each stroke, in pixels. Strokes are drawn by rank, and then longest first.

    A point is *clear* if it has its room from all that was drawn before. A stretch of a stroke is
    drawn if at least its `need` is clear. It `leaps` over so much that is not, and goes on past
    either end by its `slack`, or to the stroke's tip if that is `held`.
    """

    ranks: I64
    needs: F64
    slacks: F64
    leaps: F64
    held: Mask


class _Ink(NamedTuple):
    """A hash table of the `latest` sample drawn in each cell, which leads to `earlier` ones."""

    samples: (
        F64x2Out  # x, y, room, and the place along the strokes where the sample's share starts.
    )
    latest: I32Out
    earlier: I32Out
    cell: float


def thinned(strokes: Strokes, terms: Terms, rooms: F64) -> tuple[F64x2, I64]:
    """The ends and rows of the spans to draw. Stubble has a room of -1, and is never clear."""
    distances = strokes.distances
    sizes = np.diff(distances[strokes.starts])
    counts = (sizes / _STEP).astype(np.int64) + 1
    firsts, strides = np.concatenate([[0], np.cumsum(counts)]), sizes / counts + 1e-300
    samples = np.empty((firsts[-1] + 1, 4))
    _sample(strokes.ends, distances, strokes.starts, rooms, firsts, samples)

    order = np.lexsort((-sizes, terms.ranks))
    in_samples = (
        np.column_stack([terms.needs, terms.slacks, terms.leaps])
        / np.maximum(strides, 1e-9)[:, None]
    )
    table = np.full(2 * len(samples), -1, np.int32), np.empty(len(samples), np.int32)
    ink, bounds = (
        _Ink(samples, *table, 2 * max(float(rooms.max()), _STEP)),
        np.empty(2 * len(samples), np.int64),
    )
    count = _thin(ink, firsts, order, np.column_stack([in_samples, terms.held]), bounds)

    places = samples[np.sort(bounds[:count]), 3]
    pieces, stops = strokes.split(places)
    drawn = np.flatnonzero(np.searchsorted(places, stops[:-1], "right") & 1)
    return pieces.ends.take(drawn, axis=0), pieces.rows[drawn]


@kernel
def _sample(
    ends: F64x2, distances: F64, starts: I64, rooms: F64, firsts: I64, samples: F64x2Out
) -> None:
    """Stroke s has the samples from `firsts[s]` up to `firsts[s + 1]`, evenly spaced."""
    for stroke in range(len(starts) - 1):
        span, stop, count = starts[stroke], starts[stroke + 1], firsts[stroke + 1] - firsts[stroke]
        begin, stride = distances[span], (distances[stop] - distances[span]) / count
        for half in range(2 * count):
            along, sample = begin + half * stride / 2, firsts[stroke] + half // 2
            while span + 1 < stop and distances[span + 1] < along:
                span += 1
            share = (along - distances[span]) / (distances[span + 1] - distances[span] + 1e-300)
            if half & 1:
                for k in range(2):
                    samples[sample, k] = ends[span, k] + (ends[span, 4 + k] - ends[span, k]) * share
                samples[sample, 2] = rooms[span]
            else:
                samples[sample, 3] = span + share
    samples[len(samples) - 1, 3] = len(ends)


@helper
def _is_clear(ink: _Ink, sample: int) -> bool:
    samples, latest, earlier, cell = ink
    x, y, room = samples[sample, 0], samples[sample, 1], samples[sample, 2]
    if room <= 0:
        return bool(room == 0)
    for i in range(int((x - room) / cell), int((x + room) / cell) + 1):
        for j in range(int((y - room) / cell), int((y + room) / cell) + 1):
            other, tried = latest[slot(i, j, len(latest))], 0
            while other >= 0 and tried < _CROWD:
                dx, dy = samples[other, 0] - x, samples[other, 1] - y
                if dx * dx + dy * dy < room * room:
                    return False
                other, tried = earlier[other], tried + 1
    return True


@routine
def _extended(samples: F64x2Out, at: int, step: int, tip: int, slack: float) -> int:
    """The sample that is the slack beyond this one, or the last before stubble or the tip."""
    while at != tip and slack >= 1 and samples[at + step, 2] >= 0:
        at, slack = at + step, slack - 1
    return at


@kernel
def _thin(ink: _Ink, firsts: I64, order: I64, terms: F64x2, bounds: I64Out) -> int:
    """List the first sample of each stretch that is drawn, and the one after its last."""
    samples, latest, earlier, cell = ink
    count = 0
    for stroke in order:
        need, slack, leap = terms[stroke, 0], terms[stroke, 1], terms[stroke, 2]
        start, end, before = firsts[stroke], firsts[stroke + 1] - 1, count
        first = last = clear = 0
        for sample in range(start, end + 1):
            if _is_clear(ink, sample):
                first, last, clear = first if clear else sample, sample, clear + 1
            if clear and (sample == end or sample - last > leap):
                if clear >= need:
                    # A stretch that barely earns its place is cut short: it grows into view.
                    grown = min((clear - need) / (need + 1e-9), 1.0)
                    cut, extra = int((1 - grown) * _BUD * (last - first)), slack * grown
                    first = (
                        start
                        if terms[stroke, 3]
                        else _extended(samples, first + cut, -1, start, extra)
                    )
                    last = (
                        end if terms[stroke, 4] else _extended(samples, last - cut, 1, end, extra)
                    )
                    bounds[count], bounds[count + 1], count = first, last + 1, count + 2
                clear = 0
        for stretch in range(before, count, 2):
            for sample in range(bounds[stretch], bounds[stretch + 1]):
                x, y = samples[sample, 0], samples[sample, 1]
                at = slot(int(x / cell), int(y / cell), len(latest))
                earlier[sample], latest[at] = latest[at], sample
    return count
