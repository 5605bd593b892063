"""Where the tips of outer strokes, and the ends of fixed spans, touch outer strokes.

Tip 2s is the start of stroke s, and tip 2s + 1 its end. Where the lines of a CAD face meet an
outline they may take it over, so each such point stands in for two tips: -2 and -1.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.roles import FIXED, OUTER, Roles
from rasterizer.curves.smooth.strokes import Strokes
from rasterizer.jit.arrays import I32, I64, F64Out, I32Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import load, vmax, vmin

# In pixels. Visibility joins stretches of a tenth of a pixel to their neighbours.
_TOUCHING, _LARGEST_CELL = 0.15, 4.0
_CROWD = 64  # The most tips that are tried in a cell.
_MOST = 4  # A tip touches only so many of the nearest strokes.


class Junctions(NamedTuple):
    """Tips, the place where each touches a stroke that it could go on into, and the gap."""

    tips: I64Out
    places: F64Out
    gaps: F64Out


def junctions(pieces: Strokes, roles: Roles, objects: I32) -> Junctions:
    firsts = pieces.rows[pieces.starts[:-1]]
    outer = (roles.marks[firsts] & OUTER).nonzero()[0]
    tips = (2 * outer).repeat(2)
    tips[1::2] += 1
    spots = 2 * pieces.starts[(tips + 1) >> 1] - (tips & 1)
    if len(fixed := (roles.roles[pieces.rows] == FIXED).nonzero()[0]):
        tips = np.concatenate([tips, np.tile((-2, -1), 2 * len(fixed))])
        spots = np.concatenate([spots, (2 * fixed[:, None] + (0, 0, 1, 1)).ravel()])
    cell = min(max(pieces.distances[-1] / len(pieces.rows), 4 * _TOUCHING), _LARGEST_CELL)
    grid = np.full(4 * len(spots) + 1, -1, np.int32), np.empty(len(spots), np.int32)
    found = Junctions(
        np.empty(_MOST * len(tips), np.int64), *np.full((2, _MOST * len(tips)), np.inf)
    )
    count = _search(pieces, objects, outer, tips, spots, 1 / cell, *grid, found)
    return Junctions(found.tips[:count], found.places[:count], found.gaps[:count])


@helper
def _place(pieces: Strokes, tip: int, stroke: int, span: int, share: float) -> float:
    """Where a tip that touches a span could go on, or -1."""
    distances, starts, head = pieces.distances, pieces.starts, tip & 1
    start, stop = starts[stroke], starts[stroke + 1]
    along = distances[span] + (distances[span + 1] - distances[span]) * share
    at_start, at_end = along - distances[start] < _TOUCHING, distances[stop] - along < _TOUCHING
    if tip >> 1 == stroke and abs(along - distances[stop if head else start]) < 4 * _TOUCHING:
        return -1.0
    if at_start if head else at_end:
        return float(start if head else stop)
    return -1.0 if at_start or at_end else span + share


@helper
def _note(found: Junctions, spot: int, stroke: int, place: float, gap: float) -> None:
    """Keep a touch if it is the spot's nearest on that stroke. For now `tips` holds the strokes."""
    row = _MOST * spot
    for other in range(_MOST * spot, _MOST * spot + _MOST):
        if found.gaps[other] < _TOUCHING and found.tips[other] == stroke:
            row = other
            break
        row = other if found.gaps[other] > found.gaps[row] else row
    if gap < found.gaps[row]:
        found.tips[row], found.places[row], found.gaps[row] = stroke, place, gap


@kernel
def _search(
    pieces: Strokes,
    objects: I32,
    outer: I64,
    tips: I64,
    spots: I64,
    per_pixel: float,
    latest: I32Out,
    earlier: I32Out,
    found: Junctions,
) -> int:
    """Tip `tips[k]` is at end `spots[k]` of the spans. There are so many cells `per_pixel`.

    `latest` is a hash table of the last spot in each cell, and `earlier` leads on to the others.
    """
    ends, rows, starts = pieces.ends, pieces.rows, pieces.starts
    for spot in range(len(spots)):
        p = load(ends, 4 * spots[spot], 2) * per_pixel
        at = slot(int(p[0]), int(p[1]), len(latest))
        earlier[spot], latest[at] = latest[at], spot
    for stroke in outer:
        for span in range(starts[stroke], starts[stroke + 1]):
            p = load(ends, 8 * span, 2)
            way = load(ends, 8 * span + 4, 2) - p
            parts = int(max(abs(way[0]), abs(way[1])) * per_pixel) + 1
            inverse, step = 1 / (way[0] * way[0] + way[1] * way[1] + 1e-300), way / float(parts)
            for part in range(parts):
                a = p + step * float(part)
                low = (vmin(a, a + step) - _TOUCHING) * per_pixel
                high = (vmax(a, a + step) + _TOUCHING) * per_pixel
                for i in range(int(low[0]), int(high[0]) + 1):
                    for j in range(int(low[1]), int(high[1]) + 1):
                        near, tried = int(latest[slot(i, j, len(latest))]), 0
                        while near >= 0 and tried < _CROWD:
                            off = load(ends, 4 * spots[near], 2) - p
                            share = (off[0] * way[0] + off[1] * way[1]) * inverse
                            share = min(max(share, 0.0), 1.0)
                            off = off - way * share
                            square = off[0] * off[0] + off[1] * off[1]
                            if square < _TOUCHING * _TOUCHING:
                                place = _place(pieces, tips[near], stroke, span, share)
                                if place >= 0:
                                    _note(found, near, stroke, place, math.sqrt(square))
                            near, tried = int(earlier[near]), tried + 1
    count = 0
    for row in range(len(found.gaps)):
        tip, gap = tips[row // _MOST], found.gaps[row]
        if gap < _TOUCHING and (
            tip < 0 or objects[rows[starts[found.tips[row]]]] == objects[rows[starts[tip >> 1]]]
        ):
            found.tips[count], found.places[count], found.gaps[count] = tip, found.places[row], gap
            count += 1
    return count
