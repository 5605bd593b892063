"""A plane sweep over chords, which finds the trapezoids that lie within their outlines.

Slab by slab from the bottom, the *active* chords that cross it are kept in order from the left.
A slab is cut short where two of them cross, and a trapezoid grows upward for as long as it lies
between the same two. Where outlines overlap, it belongs to the last of them.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, U8, F64Out, F64x2, F64x2Out, I32Out, frozen
from rasterizer.jit.decorators import helper, kernel, routine

_OWNER = 8  # A trapezoid's row has its corners, and then its outline.


class _Chords(NamedTuple):
    """Rows of (x0, y0, x1, y1) that rise; +1 if one rose as given, or -1; and its outline."""

    ends: F64x2
    turns: I64
    owners: I32
    order: I64  # By y0.
    wound: U8  # For each outline: whether it goes by winding, and not by odd and even.


class _Scratch(NamedTuple):
    active: I32Out
    xs: F64Out  # For each chord.
    opened: I32Out  # For each chord, the last trapezoid that it was the left side of, or -1,
    rights: I32Out  # and that one's right side.
    windings: I32Out  # For each outline.
    within: I32Out  # -1, and then the outlines that a point is within, in rising order.


def swept(
    chords: F64, owners: I32, wound: U8, lows: F64, highs: F64, tolerance: float
) -> tuple[F64, F64]:
    """(n, 4, 2) corners of trapezoids in the slabs from each low to its high, and the outline that
    each belongs to. Those of no height are lines."""
    rises = chords[:, 1, 1] > chords[:, 0, 1]
    ends = np.where(rises[:, None, None], chords, chords[:, ::-1]).reshape(-1, 4)
    order = ends[:, 1].argsort(kind="stable")
    known = _Chords._make(map(frozen, (ends, np.where(rises, 1, -1), owners, order, wound)))
    found = np.empty((2 * len(ends) + 4 * len(lows), _OWNER + 1))
    while True:
        active, opened, rights = np.full((3, len(ends)), -1, np.int32)
        windings, within = np.full((2, len(wound) + 1), -1, np.int32)
        scratch = _Scratch(active, np.empty(len(ends)), opened, rights, windings, within)
        if (count := _sweep(known, lows, highs, tolerance, scratch, found)) >= 0:
            return found[:count, :_OWNER].reshape(-1, 4, 2), found[:count, _OWNER]
        found = np.empty((4 * len(found), _OWNER + 1))


@helper
def _x_at(ends: F64x2, chord: int, y: float) -> float:
    share = (y - ends[chord, 1]) / (ends[chord, 3] - ends[chord, 1])
    return float(ends[chord, 0] * (1 - share) + ends[chord, 2] * share)


@routine
def _sort(ends: F64x2, y: float, active: I32Out, xs: F64Out, count: int, gap: int) -> None:
    """Shell sort. With a `gap` of 1 it is insertion sort, which suits chords that are in order."""
    for place in range(count):
        xs[active[place]] = _x_at(ends, active[place], y)
    while gap:
        for place in range(gap, count):
            chord, at = active[place], place
            while at >= gap:
                other = active[at - gap]
                if xs[other] < xs[chord] or (xs[other] == xs[chord] and other < chord):
                    break
                active[at], at = other, at - gap
            active[at] = chord
        gap = (gap + 1) // 3


@helper
def _first_crossing(
    ends: F64x2, active: I32Out, count: int, low: float, high: float, tolerance: float
) -> float:
    """The lowest height at which neighbours cross within a slab, or else its top."""
    top = high
    for place in range(1, count if high - low > tolerance else 0):
        a, b = active[place - 1], active[place]
        below = _x_at(ends, b, low) - _x_at(ends, a, low)
        above = _x_at(ends, b, high) - _x_at(ends, a, high)
        if min(below, above) < -tolerance and below * above < 0:
            y = low + (high - low) * (below / (below - above))
            if low + 1e-6 * tolerance < y < top:
                top = y
    return top


@helper
def _toggle(within: I32Out, last: int, outline: int, enters: bool) -> int:
    """Add an outline to those up to `within[last]`, or take it out. Returns the new last place."""
    at = last
    while within[at] > outline:
        at -= 1
    if enters:
        for place in range(last, at, -1):
            within[place + 1] = within[place]
        within[at + 1] = outline
        return last + 1
    for place in range(at, last):
        within[place] = within[place + 1]
    return last - 1


@helper
def _fill_slab(
    chords: _Chords, s: _Scratch, count: int, low: float, high: float, found: F64x2Out, used: int
) -> int:
    last = left = 0
    for place in range(count):
        s.windings[chords.owners[s.active[place]]] = 0
    for place in range(count):
        chord = int(s.active[place])
        owner, was = int(chords.owners[chord]), s.within[last]
        mask, before = -1 if chords.wound[owner] else 1, s.windings[owner]
        s.windings[owner] += chords.turns[chord]
        inside = bool(s.windings[owner] & mask)
        if inside != bool(before & mask):
            last = _toggle(s.within, last, owner, inside)
        if s.within[last] == was:
            continue
        if was >= 0:
            row = int(s.opened[left])
            alike = row >= 0 and s.rights[left] == chord and found[row, _OWNER] == was
            if not (alike and found[row, 5] == low):
                row, used = used, used + 1
                s.opened[left], s.rights[left], found[row, _OWNER] = row, chord, was
                found[row, 0], found[row, 1] = _x_at(chords.ends, left, low), low
                found[row, 2], found[row, 3] = _x_at(chords.ends, chord, low), low
            found[row, 4], found[row, 5] = _x_at(chords.ends, chord, high), high
            found[row, 6], found[row, 7] = _x_at(chords.ends, left, high), high
        left = chord
    return used


@kernel
def _sweep(
    chords: _Chords, lows: F64, highs: F64, tolerance: float, s: _Scratch, found: F64x2Out
) -> int:
    """Returns the number of trapezoids, or -1 if there is no room."""
    ends, used, count, taken = chords.ends, 0, 0, 0
    for slab in range(len(lows)):
        low, high, kept = lows[slab], highs[slab], 0
        middle = (low + high) / 2
        for place in range(count):
            s.active[kept] = s.active[place]
            kept += int(ends[s.active[place], 3] > middle)
        count = kept
        while taken < len(ends) and ends[chords.order[taken], 1] <= middle:
            s.active[count] = chords.order[taken]
            count, taken = count + int(ends[chords.order[taken], 3] > middle), taken + 1
        gap, top = (count - kept) // 16 + 1, high
        while True:
            _sort(ends, (low + top) / 2, s.active, s.xs, count, gap)
            gap, crossing = 1, _first_crossing(ends, s.active, count, low, top, tolerance)
            if crossing < top:
                top = crossing
                continue
            if used + count > len(found):
                return -1
            used = _fill_slab(chords, s, count, low, top, found, used)
            if top == high:
                break
            low, top = top, high
    return used
