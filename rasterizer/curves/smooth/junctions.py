"""Where the tips of directed strokes, and other spots, touch strokes.

Tip 2s is the start of stroke s, and tip 2s + 1 its end.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.strokes import Strokes, distinct
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import F64, I32, I64, F64Out, F64x2, F64x2Out, I32Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot

# In pixels. Visibility joins stretches of a tenth of a pixel to their neighbours.
_TOUCHING, _LARGEST_CELL = 0.15, 4.0
_CROWD = 64  # The most spots that are tried in a cell.
_MOST = 4  # A spot touches only so many of the nearest strokes.


class _Course(NamedTuple):
    """`Strokes`, for a kernel."""

    ends: F64x2Out
    distances: F64Out
    labels: I64Out
    starts: I64Out


def junctions(pieces: Strokes, objects: I32) -> tuple[I64, F64, F64]:
    """Tips, the place where each touches a stroke that it could go on into, and the gap."""
    rows, tip_ends = pieces.rows, _tip_ends(pieces.starts)
    spots = pieces.ends.reshape(-1, 4).take(tip_ends, axis=0)
    tips, spans, shares, gaps = _touching(pieces, spots, tip_ends)
    own = objects[rows[spans]] == objects[rows[tip_ends[tips] >> 1]]
    return tips[own], (spans + shares)[own], gaps[own]


def stopped_at(pieces: Strokes, marked: Mask, spots: F64x2) -> tuple[Strokes, Mask, Mask]:
    """Strokes broken at the spots, their tips that were `marked`, and those that are at spots."""
    if not len(spots):
        return pieces, marked, np.zeros_like(marked)
    _, spans, shares, _ = _touching(pieces, spots, np.full(len(spots), -1, np.int64))
    split, stops = pieces.split(spans + shares)
    ends, rows, starts = split.ends, split.rows, split.starts
    breaks, labels = np.searchsorted(stops, spans + shares), pieces.labels[spans]
    flags = np.zeros((2, 2 * len(rows)), np.bool_)
    flags[0, _tip_ends(starts)] = marked
    flags[1, 2 * breaks[breaks < starts[labels + 1]]] = True
    flags[1, 2 * breaks[breaks > starts[labels]] - 1] = True
    starts = distinct(np.concatenate([starts, breaks]))
    return Strokes(ends, rows, starts), flags[0, _tip_ends(starts)], flags[1, _tip_ends(starts)]


def _tip_ends(starts: I64) -> I64:
    """Each tip as an end of a span: 2k for the start of span k, and 2k + 1 for its end."""
    return (2 * starts.repeat(2)[1:-1]) - (np.arange(2 * len(starts) - 2) & 1)


def _touching(pieces: Strokes, spots: F64x2, tip_ends: I64) -> tuple[I64, I64, F64, F64]:
    """Spots, a span that each touches, the share of the way along that, and the gap."""
    course = _Course(pieces.ends, pieces.distances, pieces.labels, pieces.starts)
    cell = min(max(course.distances[-1] / len(pieces.rows), 4 * _TOUCHING), _LARGEST_CELL)
    grid = np.full(4 * len(spots), -1, np.int32), np.empty(len(spots), np.int32)
    found = np.full((_MOST * len(spots), 3), _TOUCHING)
    _search(course, spots, tip_ends, cell, *grid, found)
    spans, shares, gaps = found.take(filled := np.flatnonzero(found[:, 2] < _TOUCHING), axis=0).T
    return filled // _MOST, spans.astype(np.int64), shares, gaps


@helper
def _note(
    course: _Course, spot: int, tip_end: int, span: int, share: float, gap: float, found: F64x2Out
) -> None:
    """Keep a touch if the spot could go on there, and it is the nearest on that stroke."""
    _, distances, labels, starts = course
    stroke = labels[span]
    start, stop = starts[stroke], starts[stroke + 1]
    along = distances[span] + (distances[span + 1] - distances[span]) * share
    at_start, at_end = along - distances[start] < _TOUCHING, distances[stop] - along < _TOUCHING
    if tip_end >= 0:
        own, head = tip_end >> 1, tip_end & 1
        if labels[own] == stroke and abs(along - distances[own + head]) < 4 * _TOUCHING:
            return
        if (at_end and not at_start) if head else (at_start and not at_end):
            return
        at_start = at_start and head == 1
    row = _MOST * spot
    for other in range(_MOST * spot, _MOST * spot + _MOST):
        if found[other, 2] < _TOUCHING and start <= found[other, 0] < stop:
            row = other
            break
        row = other if found[other, 2] > found[row, 2] else row
    if gap < found[row, 2]:
        found[row, 0] = start if at_start else stop - 1 if at_end else span
        found[row, 1], found[row, 2] = 0.0 if at_start else 1.0 if at_end else share, gap


@kernel
def _search(
    course: _Course,
    spots: F64x2,
    tip_ends: I64,
    cell: float,
    latest: I32Out,
    earlier: I32Out,
    found: F64x2Out,
) -> None:
    """Each spot has some rows of `found`, for a span, a share and a gap.

    `latest` is a hash table of the last spot in each cell, and `earlier` leads on to the others.
    """
    ends = course.ends
    for spot in range(len(spots)):
        at = slot(int(spots[spot, 0] / cell), int(spots[spot, 1] / cell), len(latest))
        earlier[spot], latest[at] = latest[at], spot
    for span in range(len(ends)):
        x, y = ends[span, 0], ends[span, 1]
        dx, dy = ends[span, 4] - x, ends[span, 5] - y
        parts, inverse = int(max(abs(dx), abs(dy)) / cell) + 1, 1 / (dx * dx + dy * dy + 1e-300)
        rx, ry = abs(dx) / (2 * parts) + _TOUCHING, abs(dy) / (2 * parts) + _TOUCHING
        for part in range(parts):
            mx, my = x + dx * (part + 0.5) / parts, y + dy * (part + 0.5) / parts
            for i in range(int((mx - rx) / cell), int((mx + rx) / cell) + 1):
                for j in range(int((my - ry) / cell), int((my + ry) / cell) + 1):
                    near, tried = int(latest[slot(i, j, len(latest))]), 0
                    while near >= 0 and tried < _CROWD:
                        px, py = spots[near, 0] - x, spots[near, 1] - y
                        share = min(max((px * dx + py * dy) * inverse, 0.0), 1.0)
                        px, py = px - share * dx, py - share * dy
                        if px * px + py * py < _TOUCHING * _TOUCHING:
                            gap = math.sqrt(px * px + py * py)
                            _note(course, near, tip_ends[near], span, share, gap, found)
                        near, tried = int(earlier[near]), tried + 1
