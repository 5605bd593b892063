"""Finding the groups of collinear spans on the screen.

Spans on the same straight line are on one *rail*, which is named by the first of them. Rails are
found through a hash table of bins of slope and intercept. Most spans are alone in their bins, and a
Bloom filter tells that without a branch that the CPU would mispredict.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, U8, F64x2, I32Out, I32x2, I32x2Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import prefetch

# How a span lies. SHARED is added if its rail holds another.
FLAT, STEEP, DOT, END_ON, SHARED = 0, 1, 2, 3, 4
# Lines nearer than this, in pixels, are the same line.
NEAR = 1 / 64
_MOST_TRIED = 64  # Rails in a bin.
_MOST_SLOTS = 1 << 27  # So that a bit of the filter has a number in int32.
_AHEAD = 16  # Spans.
_PER_THREAD = 16_000  # Spans.


class _Table(NamedTuple):
    marks: U8Out  # For each slot, eight bits of the filter,
    latest: I32Out  # and its last rail if any of them is set.
    earlier: I32Out  # For each rail, the one before it in its slot, or -1.


def rails_of(points: F64x2, pairs: I32x2, threads: int) -> tuple[I32, U8] | None:
    """Each span's rail and how it lies. None if no span is END_ON or shares a rail."""
    count = len(pairs)
    fineness = max(math.sqrt(count) / 256, 0.25)  # So that a bin holds few rails.
    slots = min(4 * count, _MOST_SLOTS)
    bins, lies = np.empty((count, 4), np.int32), np.empty(count, np.uint8)
    rails, order, earlier = np.empty((3, count + _AHEAD), np.int32)
    place = partial(_place, points, pairs, fineness, 8 * slots, bins, rails, lies)
    threading.in_shares(place, count, _PER_THREAD, threads)
    table = _Table(np.zeros(slots, np.uint8), np.empty(slots, np.int32), earlier)
    return (rails[:count], lies) if _join(points, pairs, bins, table, order, rails, lies) else None


@kernel
def _place(
    points: F64x2,
    pairs: I32x2,
    fineness: float,
    bits: int,
    bins: I32x2Out,
    turns: I32Out,
    lies: U8Out,
    start: int,
    stop: int,
) -> None:
    """Write how each span lies, its turn, and the filter's bits for its own bin and three others.

    An intercept's bin is 1/`fineness` pixels. A line near the border of its bin may have been put
    in the next, so the others are those. Away from a border they are its own again.
    """
    for span in range(start, stop):
        a, b = pairs[span, 0], pairs[span, 1]
        run, rise = abs(points[b, 0] - points[a, 0]), abs(points[b, 1] - points[a, 1])
        length = max(run, rise)
        # The odd ratio keeps diagonals, which are common, off the border between two kinds.
        lie = STEEP if rise > 1.0371 * run else FLAT
        lies[span] = DOT if a == b else END_ON if length < 2.0**-12 else lie
        turns[span] = int(length <= 64) + int(length <= 8)  # Long spans give the truest slope.
    for span in range(start, stop):
        a, b, lie = pairs[span, 0], pairs[span, 1], int(lies[span])
        u, v = points[a, lie & 1], points[a, ~lie & 1]
        slope = 0.0 if lie >= DOT else (points[b, ~lie & 1] - v) / (points[b, lie & 1] - u)
        bins[span, 0] = math.floor(((slope + 4.0 * lie) * 1024.0 * fineness + 0.37) * 8)
        bins[span, 1] = math.floor(((v - slope * u) * fineness + 0.37) * 8)
    for span in range(start, stop):
        i, other_i = _bin_and_next(int(bins[span, 0]))
        j, other_j = _bin_and_next(int(bins[span, 1]))
        bins[span, 0], bins[span, 1] = slot(i, j, bits), slot(i, other_j, bits)
        bins[span, 2], bins[span, 3] = slot(other_i, j, bits), slot(other_i, other_j, bits)


@helper
def _bin_and_next(eighths: int) -> tuple[int, int]:
    """The bin of a place that is given in eighths of one, and the bin within an eighth of it."""
    return eighths >> 3, (eighths - 1 >> 3) + (eighths + 1 >> 3) - (eighths >> 3)


@helper
def _is_marked(table: _Table, bit: int) -> int:
    return int(table.marks[bit >> 3]) >> (bit & 7) & 1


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


@helper
def _rail_for(points: F64x2, pairs: I32x2, bins: I32x2, table: _Table, lies: U8, span: int) -> int:
    """The first in its bins that a span lies on, or else the span itself."""
    lie = int(lies[span])
    for k in range(4):
        bit = int(bins[span, k])
        is_new = (k == 0) | (bit != bins[span, 0]) & (bit != bins[span, k >> 1])
        rail, tries = int(table.latest[bit >> 3]) if is_new & _is_marked(table, bit) else -1, 0
        while rail >= 0 and tries < _MOST_TRIED:
            if lies[rail] & 3 == lie and _on_rail(points, pairs, span, rail, lie & 1):
                return rail
            rail, tries = int(table.earlier[rail]), tries + 1
    return span


@kernel
def _join(
    points: F64x2,
    pairs: I32x2,
    bins: I32x2,
    table: _Table,
    order: I32Out,
    rails: I32Out,
    lies: U8Out,
) -> int:
    """Put each span's rail in place of its turn. Returns how many are END_ON or joined a rail."""
    (marks, latest, earlier), found, listed = table, 0, 0
    for turn in range(3):
        for span in range(len(pairs) if listed < len(pairs) else 0):
            order[listed], listed = span, listed + int(rails[span] == turn)
    for place in range(len(pairs)):
        soon = bins[order[min(place + _AHEAD, len(pairs) - 1)], 0] >> 3
        prefetch(marks, soon)
        prefetch(latest, soon)
        span, marked = int(order[place]), 0
        for k in range(4):
            marked |= _is_marked(table, int(bins[span, k]))
        rails[span] = rail = _rail_for(points, pairs, bins, table, lies, span) if marked else span
        if lies[span] == END_ON:
            found += 1
        elif rail == span:
            at, bit = bins[span, 0] >> 3, bins[span, 0] & 7
            earlier[span], latest[at] = latest[at] | -int(marks[at] == 0), span
            marks[at] |= 1 << bit
        else:
            lies[span] = lies[rail] = lies[span] + SHARED
            found += 1
    return found
