"""Cutting a picture into bands of rows, so that threads finish together."""

from itertools import pairwise

import numpy as np

from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64Out, F64x2, I32x2, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.limits import Size
from rasterizer.raster.blending import STRIP
from rasterizer.raster.stamps import PATCH

# Costs, in stamps: a span's own, that of filling a pixel, and that of waking a thread.
_SPAN, _PIXEL, _WAKING = 3.0, 0.025, 6000.0
_LEAD = 0.15  # Of a band: what the caller draws of a small picture before a helper starts.
_FIRST = 0.88  # Of the work: what the large bands hold.
_SAMPLES = 256
_FEW = 1000  # Spans, which cost less than choosing bands for them would.


def even_bands(height: int, count: int, lead: float = 0.0) -> list[tuple[int, int]]:
    """The first, which is begun soonest, may have a `lead`: that share of the rows more."""
    cuts = (int(height * (lead + (1 - lead) * k / count)) & -STRIP for k in range(1, count))
    return list(pairwise(sorted({0, height, *cuts})))


def balanced_bands(spans: Spans, size: Size, threads: int) -> list[tuple[int, int]]:
    """A large band for each thread worth waking, and then small ones for the first to finish."""
    width, height = size
    if len(spans.pairs) <= _FEW:
        bands = min(threads, 1 + int(width * height * _PIXEL / (3 * _WAKING)))
        return even_bands(height, bands, _LEAD / bands)
    cuts = np.zeros(2 * threads, np.int64)
    costs = np.zeros((height - 1) // STRIP + 2)
    count = _balance(spans.points, spans.pairs, width * STRIP * _PIXEL, costs, cuts)
    return list(pairwise([0, *cuts[:count].tolist(), height]))


@kernel
def _balance(points: F64x2, pairs: I32x2, filling: float, costs: F64Out, cuts: I64Out) -> int:
    """Cost the strips by a sample of the spans. Returns how many of the `cuts` are made."""
    strips, samples = len(costs) - 1, min(len(pairs), _SAMPLES)
    total, costs[0] = filling * strips, filling
    for sample in range(samples):  # Each adds to a run of strips, and only its ends are marked.
        pair = (sample * 40503 & 0xFFFF) * len(pairs) >> 16
        i, j = pairs[pair, 0], pairs[pair, 1]
        a, b = points[i, 1] / STRIP, points[j, 1] / STRIP
        cost = _SPAN + abs(a - b) + abs(points[i, 0] - points[j, 0]) / PATCH
        first = int(min(max(min(a, b), 0.0), strips - 1))
        end = int(min(max(a, b, 0.0), strips - 1)) + 1
        cost *= len(pairs) / samples
        costs[first] += cost / (end - first)
        costs[end] -= cost / (end - first)
        total += cost
    threads = min(len(cuts) // 2, int(total / (2 * _WAKING)))
    count, rate, left = 0, 0.0, total * _FIRST / max(threads, 1)
    for strip in range(strips):
        if count < 2 * threads - 1 and left <= 0 and threads > 1:
            cuts[count], count = STRIP * strip, count + 1
            left += total * (_FIRST if count < threads else 1 - _FIRST) / threads
        rate += costs[strip]
        left -= rate
    return count
