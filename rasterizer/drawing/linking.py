"""Joining spans end to end into chains, and cutting chains into dashes.

End e is `pairs[e // 2, e % 2]`, so the other end of its span is e ^ 1. Ends meet when they are at
the same place on the screen, whatever their point numbers.
"""

import math

from rasterizer.drawing.rails import NEAR
from rasterizer.jit.arrays import (
    F64,
    I64,
    F64Out,
    F64x2,
    F64x2Out,
    I32Out,
    I32x2,
    I32x2Out,
    I64Out,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import load, pack, store

# What an end has in place of a partner. The _FIRST at a place stands for all until they are paired.
_FREE, _FIRST, _DONE = -1, -2, -3
# The ends at a junction are paired this many at a time.
CROWD = 12


@helper
def _place(points: F64x2, point: int) -> int:
    """A point's cell, in one number. The odd offset keeps round numbers off the cells' borders."""
    x, y = points[point, 0] / NEAR + 1000000.37, points[point, 1] / NEAR + 1000000.37
    return int(x) << 24 | int(y)


@kernel
def meet(
    points: F64x2, pairs: I32x2, starts: I64, table: I32Out, others: I32Out, partners: I32Out
) -> None:
    """List the ends of one run that meet: `others` leads from the first through the rest.

    `table` has four places for each span, filled with -1. A span that ends where it starts is
    left out, unless it is all there is at that place.
    """
    for run in range(len(starts) - 1):
        base, size = 4 * starts[run], 4 * (starts[run + 1] - starts[run])
        specks, last_place, at = 0, -1, 0
        for turn in range(2):
            for span in range(starts[run], starts[run + 1] if turn == 0 or specks else 0):
                a, b = _place(points, pairs[span, 0]), _place(points, pairs[span, 1])
                specks += a == b
                if (a == b) != turn:
                    continue
                for side in range(2 - turn):
                    end, place = 2 * span + side, b if side else a
                    if place != last_place:  # Most spans go on from the one before.
                        at, last_place = slot(place >> 24, place & 0xFFFFFF, size), place
                    first = table[base + at]
                    while first >= 0 and _place(points, pairs[first >> 1, first & 1]) != place:
                        at = at + 1 if at + 1 < size else 0
                        first = table[base + at]
                    partners[end] = _FIRST if first < 0 else _FREE
                    if turn:
                        partners[end] = partners[end + 1] = _FREE if first < 0 else _DONE
                    if first < 0:
                        table[base + at], others[end] = end, -1
                    elif not turn:
                        others[end], others[first] = others[first], end


@kernel
def pair_off(
    points: F64x2,
    pairs: I32x2,
    others: I32Out,
    partners: I32Out,
    ends: I32Out,
    ways: F64Out,
    start: int,
    stop: int,
) -> None:
    """Pair the ends that meet, the straightest first, at the places whose first end is in a range.

    `ends` and `ways` hold a CROWD.
    """
    for first in range(start, stop):
        end = first if partners[first] == _FIRST else -1
        other = int(others[end]) if end >= 0 else -1
        if end >= 0 and (other < 0 or others[other] < 0):  # Most have no choice to make.
            if other >= 0:
                partners[other] = end
            partners[end], end = other, -1
        while end >= 0:
            count = 0
            while end >= 0 and count < CROWD:
                here, there = int(pairs[end >> 1, end & 1]), int(pairs[end >> 1, ~end & 1])
                way = load(points, 4 * there, 2) - load(points, 4 * here, 2)
                store(ways, 2 * count, way / math.sqrt(way[0] * way[0] + way[1] * way[1]))
                ends[count], partners[end] = end, _FREE
                end, count = int(others[end]), count + 1
            while count > 1:
                straightest, a, b = 2.0, 0, 1
                for j in range(1, count):
                    for i in range(j):
                        cosine = ways[2 * i] * ways[2 * j] + ways[2 * i + 1] * ways[2 * j + 1]
                        if cosine < straightest:
                            straightest, a, b = cosine, i, j
                partners[ends[a]], partners[ends[b]] = ends[b], ends[a]
                for taken in (b, a):
                    count -= 1
                    ends[taken] = ends[count]
                    store(ways, 2 * taken, load(ways, 2 * count, 2))


@kernel
def walk(
    pairs: I32x2, starts: I64, partners: I32Out, walked: I32x2Out, firsts: I64Out, runs: I64Out
) -> None:
    """Write the pairs in the order and direction of their chains.

    `firsts` gets where each chain starts and the last ends; `runs`, each run's first chain.
    """
    count = chains = 0
    for run in range(len(starts) - 1):
        for loops in range(2):  # What is left after the open chains is loops.
            for end in range(2 * starts[run], 2 * starts[run + 1]):
                if partners[end] == _FREE or (loops and partners[end] >= 0):
                    firsts[chains] = count
                    chains, at = chains + 1, end
                    while at >= 0 and partners[at] != _DONE:
                        walked[count, 0] = pairs[at >> 1, at & 1]
                        walked[count, 1] = pairs[at >> 1, ~at & 1]
                        count, onward = count + 1, int(partners[at ^ 1])
                        partners[at] = partners[at ^ 1] = _DONE
                        at = onward
        runs[run + 1] = chains
    firsts[chains] = count


@kernel
def dash(
    points: F64x2,
    pairs: I32x2,
    firsts: I64,
    runs: I64,
    unjoined: bool,
    patterns: F64,
    cut: F64x2Out,
    starts: I64Out,
) -> int:
    """Write the two ends of each piece of dash along the chains. Each run has a dash and a gap.

    Returns how many points that takes, but writes only what fits.
    """
    used = 0
    for run in range(len(runs) - 1):
        for chain in range(runs[run], runs[run + 1]):
            on, period = patterns[2 * run], patterns[2 * run] + patterns[2 * run + 1]
            first, last = firsts[chain], firsts[chain + 1]
            b = load(points, 4 * int(pairs[first, 0]), 4)
            if not unjoined and _place(points, pairs[first, 0]) == _place(
                points, pairs[last - 1, 1]
            ):
                total = 0.0  # Round a loop the pattern is stretched to come out even.
                for span in range(first, last):
                    a, b = b, load(points, 4 * int(pairs[span, 1]), 4)
                    total += math.sqrt((b - a)[0] * (b - a)[0] + (b - a)[1] * (b - a)[1])
                if total > period:
                    stretch = total / (math.floor(total / period + 0.5) * period) + 1e-12
                    on, period = on * stretch, period * stretch
            begin = 0.0  # Where the current dash begins, measured from the span's start.
            for span in range(first, last):
                own = load(points, 4 * int(pairs[span, 0]), 4)
                a = own if unjoined else pack(b[0], b[1], own[2], own[3])
                b = load(points, 4 * int(pairs[span, 1]), 4)
                step = b - a
                length = math.sqrt(step[0] * step[0] + step[1] * step[1])
                while begin < length or (span == first and begin == 0):
                    if used + 2 <= len(cut):
                        per_pixel = step * (1.0 / max(length, 1e-30))
                        store(cut, 4 * used, a + per_pixel * max(begin, 0.0))
                        store(cut, 4 * used + 4, a + per_pixel * min(begin + on, length))
                    used += 2
                    if begin + on > length:
                        break
                    begin += period
                begin -= length
        starts[run + 1] = used // 2
    return used
