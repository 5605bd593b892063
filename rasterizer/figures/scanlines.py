"""Filling the outline of a cut, with trapezoids for its cap and with lines for its hatch.

Both come from where horizontal lines cross the outline, so its chords need not be put in order, and
holes, islands and outlines that touch or overlap need no special case.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64
from rasterizer.mesh.topology import ranges

_CHUNK = 1 << 20  # Crossings to work on at once.
_ROUNDS = 16  # Of splitting slabs where chords cross.


class Outline(NamedTuple):
    """Chords in a plane, (n, 2, 2), that enclose a region.

    loose: the ends, counted through all chords, that meet another only to within `slack`.
    wound: the region is where they wind round a point; or else, cross a ray an odd number of times.
    """

    chords: F64
    loose: I64
    slack: float
    wound: bool

    def turned(self, sine: float, cosine: float) -> "Outline":
        return self._replace(chords=turned(self.chords, sine, cosine))


def turned(points: F64, sine: float, cosine: float) -> F64:
    x, y = points[..., 0], points[..., 1]
    return np.stack([x * cosine - y * sine, x * sine + y * cosine], axis=-1)


class _Chords:
    """Those of an outline, and of others that take their regions out of it. Each rises."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        chords = np.concatenate([_closed(outline) for outline in outlines])
        self.owners = np.arange(len(outlines)).repeat([len(o.chords) for o in outlines])
        self.wound = np.array([outline.wound for outline in outlines])
        rises = chords[:, 1, 1] > chords[:, 0, 1]
        self.turns = np.where(rises, 1, -1)
        (self.x0, self.y0), (self.x1, self.y1) = np.where(
            rises[:, None, None], chords, chords[:, ::-1]
        ).transpose(1, 2, 0)
        own = chords[self.owners == 0, :, 1]
        self.low, self.high = float(own.min()), float(own.max())

    def x_at(self, chords: I64, y: F64) -> F64:
        share = (y - self.y0[chords]) / (self.y1[chords] - self.y0[chords])
        return np.asarray(self.x0[chords] * (1 - share) + self.x1[chords] * share)

    def crossings(self, levels: F64) -> Iterator[tuple[I64, I64]]:
        """Some levels at a time, each crossing's level and chord: by level, then from the left."""
        firsts, stops = np.searchsorted(levels, self.y0), np.searchsorted(levels, self.y1)
        room = len(levels) + 1
        totals = np.cumsum(
            np.cumsum(np.bincount(firsts, None, room) - np.bincount(stops, None, room))
        )
        marks = np.unique(
            [0, *np.searchsorted(totals, np.arange(_CHUNK, totals[-1], _CHUNK)), room]
        )
        for start, stop in pairwise(marks):
            first = firsts.clip(start, stop)
            counts = stops.clip(start, stop) - first
            chords, rows = np.arange(len(first)).repeat(counts), ranges(first, counts)
            order = np.lexsort((self.x_at(chords, levels[rows]), rows))
            yield rows[order].astype(np.int64), chords[order]

    def spans(self, rows: I64, chords: I64) -> tuple[I64, I64, I64]:
        """The level, left chord and right chord of each stretch that is inside."""
        order = np.argsort(self.owners[chords], kind="stable")
        owners, turns = self.owners[chords[order]], self.turns[chords[order]]
        wound = self.wound[owners]
        inside = np.where(wound, np.cumsum(turns * wound) != 0, np.arange(len(order)) % 2 == 0)
        changes = np.empty(len(order), np.int64)
        changes[order] = np.diff(inside.astype(np.int64), prepend=0) * np.where(owners, -1, 1)
        bounds = np.flatnonzero(np.diff(np.cumsum(changes) > 0, prepend=False))
        return rows[bounds[::2]], chords[bounds[::2]], chords[bounds[1::2]]


def _closed(outline: Outline) -> F64:
    """Its chords with loose ends at equal heights in pairs, so that no level slips through."""
    ends = outline.chords.reshape(-1, 2).copy()
    loose = outline.loose[np.argsort(ends[outline.loose, 1], kind="stable")]
    # Two gaps may be at about one height, and then all four ends must be.
    fresh = (np.arange(len(loose)) % 2 == 0) & (
        np.diff(ends[loose, 1], prepend=-np.inf) > outline.slack
    )
    ends[loose, 1] = ends[loose[fresh], 1][np.cumsum(fresh) - 1]
    return ends.reshape(-1, 2, 2)


def hatch_lines(outlines: Sequence[Outline], spacing: float, shortest: float) -> F64:
    """The (n, 2, 2) stretches of evenly spaced horizontal lines that are within the first outline
    and no other."""
    chords, lines = _Chords(outlines), []
    levels = (
        np.arange(np.floor(chords.low / spacing), np.ceil(chords.high / spacing)) + 0.5
    ) * spacing
    for crossings in chords.crossings(levels):
        rows, left, right = chords.spans(*crossings)
        y = levels[rows]
        lines.append(np.column_stack([chords.x_at(left, y), y, chords.x_at(right, y), y]))
    every: F64 = np.concatenate(lines).reshape(-1, 2, 2)
    return every.compress(every[:, 1, 0] - every[:, 0, 0] > shortest, axis=0)


def trapezoids(outlines: Sequence[Outline], tolerance: float) -> F64:
    """(n, 4, 2) anticlockwise corners that cover what is within the first outline and no other."""
    chords = _Chords(outlines)
    ys = np.unique(np.concatenate([chords.y0, chords.y1]).clip(chords.low, chords.high))
    for _ in range(_ROUNDS):
        ys = ys[np.diff(ys, prepend=-np.inf) > 1e-6 * tolerance]  # Each slab has a middle.
        found, more = [], []
        for rows, crossed in chords.crossings((ys[:-1] + ys[1:]) / 2):
            more.append(_meetings(chords, ys, rows, crossed, tolerance))
            found.append(_stacked(chords, ys, *chords.spans(rows, crossed)))
        if not len(extra := np.concatenate(more)):
            break
        ys = np.union1d(ys, extra)
    corners: F64 = np.concatenate(found)
    widths = (corners[:, (1, 2), 0] - corners[:, (0, 3), 0]).max(axis=1, initial=0)
    return corners.compress(widths > 0, axis=0)


def _meetings(chords: _Chords, ys: F64, rows: I64, crossed: I64, tolerance: float) -> F64:
    """The heights at which neighbouring chords cross within a slab."""
    below, above = (np.diff(chords.x_at(crossed, ys[rows + k])) for k in (0, 1))
    swapped = (
        (rows[1:] == rows[:-1]) & (np.minimum(below, above) < -tolerance) & (below * above < 0)
    )
    swapped &= np.diff(ys)[rows[1:]] > tolerance
    rows, below, above = rows[1:][swapped], below[swapped], above[swapped]
    return np.asarray(ys[rows] + (ys[rows + 1] - ys[rows]) * (below / (below - above)))


def _stacked(chords: _Chords, ys: F64, rows: I64, left: I64, right: I64) -> F64:
    """One trapezoid for each run of slabs that lie between the same two chords."""
    order = np.lexsort((rows, right, left))
    rows, left, right = rows[order], left[order], right[order]
    breaks = np.ones(len(rows) + 1, np.bool_)
    breaks[1:-1] = (np.diff(rows) != 1) | (np.diff(left) != 0) | (np.diff(right) != 0)
    first, last = breaks[:-1], breaks[1:]
    left, right, low, high = left[first], right[first], ys[rows[first]], ys[rows[last] + 1]
    corners = (left, low), (right, low), (right, high), (left, high)
    return np.stack([np.column_stack([chords.x_at(side, y), y]) for side, y in corners], axis=1)
