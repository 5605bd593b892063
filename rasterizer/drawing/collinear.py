"""Sharing out a rail among its collinear spans: each stretch goes to the first that claims it."""

from typing import NamedTuple

from rasterizer.drawing.rails import DOT, NEAR, SHARED
from rasterizer.jit.arrays import (
    I32,
    I64,
    U8,
    F64x2,
    F64x2Out,
    I32x2,
    I64Out,
    I64x2Out,
    U8Out,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store

# A stop is a rail's number and a place along it, in steps of a pixel, packed in one integer.
_STEPS, _PLACE_BITS = 1 << 16, 33


class Rivals(NamedTuple):
    """The `spans` that share their rails, those with the first claim first."""

    points: F64x2
    pairs: I32x2
    spans: I64
    rails: I32  # For each of all the pairs,
    lies: U8  # as is this.


@helper
def _zero(rail: int) -> int:
    """The stop of a rail's place 0."""
    return (int(rail) << _PLACE_BITS) + (1 << _PLACE_BITS - 2)


@kernel
def find_stops(rivals: Rivals, stops: I64Out) -> None:
    """Write the lower and the higher stop of each rival."""
    points, pairs, spans, rails, lies = rivals
    for row in range(len(spans)):
        span = spans[row]
        lie = int(lies[span]) - SHARED
        p, q = points[pairs[span, 0], lie & 1], points[pairs[span, 1], lie & 1]
        low, high = int(min(p, q) * _STEPS), int(max(p, q) * _STEPS)
        if lie == DOT:  # Those that are NEAR each other get the same shortest stretch.
            low = int(p / NEAR + 0.37) * int(NEAR * _STEPS)
            high = low + 1
        stops[2 * row], stops[2 * row + 1] = _zero(rails[span]) + low, _zero(rails[span]) + high


@kernel
def claim(
    rivals: Rivals,
    stops: I64,
    order: I64,
    scratch: I64x2Out,
    kept: U8Out,
    sources: I64Out,
    ends: F64x2Out,
) -> int:
    """Give each stretch between neighbouring stops to the first rival that spans it.

    The stops are sorted by `order`. A rival that wins all of itself is `kept`. Each other piece
    gets its source and two ends, and is counted.
    """
    (points, pairs, spans, rails, lies), rank, count = rivals, -1, 0
    # `onward` leads from the stretch after a distinct stop toward the next that is free.
    ranks, distinct, onward = scratch[0], scratch[1], scratch[2]
    for stop in order:
        rank += rank < 0 or stops[stop] != distinct[rank]
        ranks[stop], distinct[rank], onward[rank] = rank, stops[stop], rank
    for row in range(len(spans)):
        span, at, last = spans[row], ranks[2 * row], ranks[2 * row + 1]
        while at < last:
            if onward[at] != at:
                onward[at] = onward[onward[at]]
                at = onward[at]
                continue
            first = at
            while at < last and onward[at] == at:
                onward[at] = last
                at += 1
            if (first == ranks[2 * row]) & (at == last):
                kept[span] = 1
            elif distinct[at] - distinct[first] > _STEPS // 512:  # Anything shorter is rounding.
                a, b, axis = int(pairs[span, 0]), int(pairs[span, 1]), int(lies[span]) & 1
                start, way = load(points, 4 * a, 4), load(points, 4 * b, 4) - load(points, 4 * a, 4)
                for end in range(2):
                    place = (distinct[at if end else first] - _zero(rails[span])) / _STEPS
                    share = (place - points[a, axis]) / (points[b, axis] - points[a, axis])
                    store(ends, 8 * count + 4 * end, start + way * share)
                sources[count], count = span, count + 1
    return count
