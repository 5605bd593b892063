"""Leaving out strokes that are short, or that only double others."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.strokes import Strokes, excerpts
from rasterizer.curves.smooth.thresholds import Thresholds
from rasterizer.jit.arrays import F64, I64, F64Out, F64x2Out, I32Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import load, pack, store

_STEP = 2.0  # Pixels between the samples that stand for a stroke.
_TRIM = 0.22  # The share that is left off each end of a stretch of just the minimum length.
_CROWD = 256  # The most samples that are tried in a cell.


class _Ink(NamedTuple):
    """A hash table of the `latest` sample drawn in each cell, which leads to `earlier` ones.

    A sample is x, y, its clearance, and the place along the strokes where its share of one starts.
    """

    samples: F64x2Out
    latest: I32Out
    earlier: I32Out
    per_pixel: float  # Cells.


def thinned(strokes: Strokes, thresholds: Thresholds) -> Strokes:
    """The stretches to draw."""
    sizes, min_lengths, ranks = thresholds.table[:, :3].T
    order = (sizes >= min_lengths).nonzero()[0]
    order = order[np.lexsort((-sizes[order], ranks[order]))]
    most = int(strokes.distances[-1] / _STEP) + len(order) + 2
    table = np.full(most, -1, np.int32), np.empty(most, np.int32)
    ink = _Ink(np.empty((most, 4)), *table, 0.5 / max(float(thresholds.clearances.max()), _STEP))
    froms, tos = np.empty(most), np.empty(most)
    count = _thin(strokes, thresholds, order, ink, froms, tos)
    return excerpts(
        strokes, froms[:count], tos[:count], np.arange(count + 1), np.zeros(count, np.uint8)
    )


@helper
def _sample(
    strokes: Strokes, clearances: F64, stroke: int, samples: F64x2Out, first: int, count: int
) -> None:
    """Space samples evenly along a stroke. The row after them gets the place of its end."""
    span, stop, distances = strokes.starts[stroke], strokes.starts[stroke + 1], strokes.distances
    begin, stride = distances[span], (distances[stop] - distances[span]) / count
    for half in range(2 * count):
        along, sample = begin + half * stride / 2, first + (half >> 1)
        while span + 1 < stop and distances[span + 1] < along:
            span += 1
        share = (along - distances[span]) / (distances[span + 1] - distances[span] + 1e-300)
        if half & 1:
            p = load(strokes.ends, 8 * span, 2)
            p = p + (load(strokes.ends, 8 * span + 4, 2) - p) * share
            store(samples, 4 * sample, pack(p[0], p[1], clearances[span]))
        else:
            samples[sample, 3] = span + share
    samples[first + count, 3] = stop


@helper
def _is_clear(ink: _Ink, sample: int) -> bool:
    samples, latest, earlier, per_pixel = ink
    p, clearance = load(samples, 4 * sample, 2), samples[sample, 2]
    if clearance <= 0:
        return bool(clearance == 0)
    low, high = (p - clearance) * per_pixel, (p + clearance) * per_pixel
    for i in range(int(low[0]), int(high[0]) + 1):
        for j in range(int(low[1]), int(high[1]) + 1):
            other, tried = int(latest[slot(i, j, len(latest))]), 0
            while other >= 0 and tried < _CROWD:
                off = load(samples, 4 * other, 2) - p
                if off[0] * off[0] + off[1] * off[1] < clearance * clearance:
                    return False
                other, tried = int(earlier[other]), tried + 1
    return True


@routine
def _extended(samples: F64x2Out, at: int, step: int, tip: int, overshoot: float) -> int:
    """The sample that is the overshoot beyond this one, or the last before stubble or the tip."""
    while at != tip and overshoot >= 1 and samples[at + step, 2] >= 0:
        at, overshoot = at + step, overshoot - 1
    return at


@kernel
def _thin(
    strokes: Strokes, thresholds: Thresholds, order: I64, ink: _Ink, froms: F64Out, tos: F64Out
) -> int:
    """List and count the stretches that are drawn. They go by samples until they are inked."""
    samples, latest, earlier, per_pixel = ink
    count, end = 0, -1
    for stroke in order:
        own, start, before = load(thresholds.table, 7 * stroke, 7), end + 1, count
        end = start + int(own[0] / _STEP)
        _sample(strokes, thresholds.clearances, stroke, samples, start, end + 1 - start)
        strides = own / max(own[0] / (end + 1 - start), 1e-9)
        min_length, overshoot, max_gap = strides[1], strides[3], strides[4]
        first = last = clear = 0
        for sample in range(start, end + 1):
            if _is_clear(ink, sample):
                first, last, clear = first if clear else sample, sample, clear + 1
            if clear and (sample == end or sample - last > max_gap):
                if clear >= min_length:
                    # A stretch that barely earns its place is cut short: it grows into view.
                    grown = min((clear - min_length) / (min_length + 1e-9), 1.0)
                    cut, extra = int((1 - grown) * _TRIM * (last - first)), overshoot * grown
                    first = start if own[5] else _extended(samples, first + cut, -1, start, extra)
                    last = end if own[6] else _extended(samples, last - cut, 1, end, extra)
                    froms[count], tos[count], count = first, last + 1, count + 1
                clear = 0
        for stretch in range(before, count):
            first, stop = int(froms[stretch]), int(tos[stretch])
            froms[stretch], tos[stretch] = samples[first, 3], samples[stop, 3]
            for sample in range(first, stop):
                p = load(samples, 4 * sample, 2) * per_pixel
                at = slot(int(p[0]), int(p[1]), len(latest))
                earlier[sample], latest[at] = latest[at], sample
    return count
