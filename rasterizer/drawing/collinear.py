"""Finding spans that lie along one another on the screen.

Spans on the same straight line are on one rail, which is named by the first of them. Rails are
found through a hash of slope and intercept. Along a rail, each stretch goes to the first span
that claims it.
"""

import math
from typing import NamedTuple

from rasterizer.jit.arrays import (
    I32,
    I64,
    U8,
    F64x2,
    F64x2Out,
    I32Out,
    I32x2,
    I64Out,
    I64x2Out,
    U8Out,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import load, store

# How a span lies. SHARED is added if its rail holds another.
FLAT, STEEP, DOT, END_ON, SHARED = 0, 1, 2, 3, 4
# Lines nearer than this, in pixels, are the same line.
NEAR = 1 / 64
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
def _on_rail(points: F64x2, pairs: I32x2, span: int, rail: int, axis: int) -> bool:
    a, b = pairs[rail, 0], pairs[rail, 1]
    u, v = points[a, axis], points[a, 1 - axis]
    du, dv = points[b, axis] - u, points[b, 1 - axis] - v
    du = du if du else 1.0  # Dots are on level rails.
    for end in range(2):
        p = pairs[span, end]
        if abs((points[p, 1 - axis] - v) * du - (points[p, axis] - u) * dv) > NEAR * abs(du):
            return False
    return True


@kernel
def find_rails(
    points: F64x2,
    pairs: I32x2,
    fineness: float,
    table: I32Out,
    links: I32Out,
    rails: I32Out,
    lies: U8Out,
) -> int:
    """Write each span's rail and how it lies. Returns how many are END_ON or joined a rail.

    `table` is filled with -1. An intercept's bin is 1/`fineness` pixels.
    """
    for span in range(len(pairs)):
        a, b = pairs[span, 0], pairs[span, 1]
        run, rise = abs(points[b, 0] - points[a, 0]), abs(points[b, 1] - points[a, 1])
        length = max(run, rise)
        # The odd ratio keeps diagonals, which are common, off the border between two kinds.
        lie = STEEP if rise > 1.0371 * run else FLAT
        lies[span] = DOT if a == b else END_ON if length < 2.0**-12 else lie
        rails[span] = -1 if length > 64 else -2 if length > 8 else -3
    found = 0
    for turn in range(1, 4):  # Long spans go first: they give a rail the truest slope.
        for span in range(len(pairs)):
            if rails[span] != -turn:
                continue
            rails[span], lie = span, int(lies[span])
            if lie == END_ON:
                found += 1
                continue
            a, b, axis = pairs[span, 0], pairs[span, 1], lie & 1
            u, v = points[a, axis], points[a, 1 - axis]
            slope = 0.0 if a == b else (points[b, 1 - axis] - v) / (points[b, axis] - u)
            s, c = (slope + 4.0 * lie) * 1024.0 * fineness + 0.37, (v - slope * u) * fineness + 0.37
            # A line near the border of its bin may have been put in the next.
            for i in range(math.floor(s - 0.125), math.floor(s + 0.125) + 1):
                for j in range(math.floor(c - 0.125), math.floor(c + 0.125) + 1):
                    rail, tries = table[slot(i, j, len(table))], 0
                    while rail >= 0 and tries < 64 and rails[span] == span:
                        if lies[rail] & 3 == lie and _on_rail(points, pairs, span, rail, axis):
                            rails[span] = rail
                            lies[span] = lies[rail] = lie + SHARED
                            found += 1
                        rail, tries = links[rail], tries + 1
            if rails[span] == span:
                at = slot(math.floor(s), math.floor(c), len(table))
                links[span], table[at] = table[at], span
    return found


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
