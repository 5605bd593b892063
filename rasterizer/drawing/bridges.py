"""Mending what is left of lines that all but coincide, so that dashes run on evenly along them.

Chain c has the tips 2c and 2c + 1.
"""

import math

import numpy as np

from rasterizer.drawing.chains import Chains, chained
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2Out, I32Out, I32x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import Simd, load, pack, store

_BRIDGE = 1.25  # In pixels. `clear_of` samples a span at least once in each.
_CELL = 4 * _BRIDGE
_FACING = -0.9  # The cosine between two tips that go on into each other.
_CROWD = 32  # The most tips that are tried in a cell.


def mended(spans: Spans) -> Spans:
    """Spans without their crumbs, and with a bridge where one chain takes over from another."""
    chains = chained(spans)
    count, starts = 2 * (len(chains.firsts) - 1), np.zeros_like(spans.starts)
    table = np.full(2 * count + 1, -1, np.int32), np.empty(count, np.int32), np.empty((count, 4))
    pairs = np.empty((len(chains.pairs) + count // 2, 2), np.int32)
    _mend(chains, *table, pairs, starts)
    return Spans(spans.points, pairs[: starts[-1]], starts, spans.pens)


@helper
def _square(way: Simd) -> float:
    return float(way[0] * way[0] + way[1] * way[1])


@helper
def _points_of(chains: Chains, tip: int) -> tuple[int, int]:
    """The point at a tip, and the one before it."""
    span = chains.firsts[(tip + 1) >> 1] - (tip & 1)
    return int(chains.pairs[span, tip & 1]), int(chains.pairs[span, 1 - (tip & 1)])


@helper
def _nearest(
    latest: I32Out, earlier: I32Out, tips: F64x2Out, tip: int, lowest: int, barred: int
) -> int:
    """The nearest listed tip that faces this one, from the `lowest` on and not `barred`, or -1."""
    own, best, least = load(tips, 4 * tip, 4), -1, _BRIDGE * _BRIDGE
    low, high = (own - _BRIDGE) / _CELL, (own + _BRIDGE) / _CELL
    for i in range(math.floor(low[0]), math.floor(high[0]) + 1):
        for j in range(math.floor(low[1]), math.floor(high[1]) + 1):
            other, tried = int(latest[slot(i, j, len(latest))]), 0
            while other >= lowest and tried < _CROWD:
                its = load(tips, 4 * other, 4)
                facing = its[2] * own[2] + its[3] * own[3] < _FACING
                if facing & (_square(its - own) < least) & (other != barred):
                    best, least = other, _square(its - own)
                other, tried = int(earlier[other]), tried + 1
    return best


@kernel
def _mend(
    chains: Chains,
    latest: I32Out,
    earlier: I32Out,
    tips: F64x2Out,
    pairs: I32x2Out,
    starts: I64Out,
) -> None:
    """A row of `tips` is a place and the unit way out of the chain, which is zero once it is
    bridged. `latest` is a hash table of the last tip in each cell, and leads to `earlier` ones."""
    (points, walked, firsts, runs), count = chains, 0
    for run in range(len(runs) - 1):
        for chain in range(runs[run], runs[run + 1]):
            start, reach, before = load(points, 4 * int(walked[firsts[chain], 0]), 2), 0.0, count
            for span in range(firsts[chain], firsts[chain + 1]):
                reach = max(reach, _square(load(points, 4 * int(walked[span, 1]), 2) - start))
                pairs[count, 0], pairs[count, 1] = walked[span, 0], walked[span, 1]
                count += 1
            if 0 < reach < _BRIDGE * _BRIDGE / 4:
                count = before
                continue
            for tip in range(2 * chain, 2 * chain + 2):
                end, inner = _points_of(chains, tip)
                place = load(points, 4 * end, 2)
                way = place - load(points, 4 * inner, 2)
                way = way / (math.sqrt(_square(way)) + 1e-300)
                store(tips, 4 * tip, pack(place[0], place[1], way[0], way[1]))
                # The two tips of one short stroke are near, and point opposite ways too.
                barred = -1 if reach > _BRIDGE * _BRIDGE else tip ^ 1
                other = _nearest(latest, earlier, tips, tip, 2 * runs[run], barred)
                if other >= 0:
                    pairs[count, 0], pairs[count, 1] = _points_of(chains, other)[0], end
                    tips[other, 2] = tips[other, 3] = 0.0
                    count += 1
                else:
                    at = slot(
                        math.floor(place[0] / _CELL), math.floor(place[1] / _CELL), len(latest)
                    )
                    earlier[tip], latest[at] = latest[at], tip
        starts[run + 1] = count
