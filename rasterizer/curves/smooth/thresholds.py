"""How far each stroke must be from the others, and for how long, to be drawn."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.edges import FIRM, PLEAT
from rasterizer.curves.smooth.roles import CONTOUR, FIXED, HIDDEN, OUTER, Roles
from rasterizer.curves.smooth.strokes import Strokes
from rasterizer.jit.arrays import I32, U8, F64Out, F64x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import pack, store
from rasterizer.mesh.vectors import Mask

# In pixels: the clearance that a stroke needs beside it, and how much of it must have that. Both
# grow with the mesh's noise. A border or a sharp crease is never sampling, and needs less.
_CLEARANCE, _MIN_LENGTH = 3.0, 10.0
_FIRM_CLEARANCE, _FIRM_MIN_LENGTH, _SPECK = 1.0, 6.0, 2.5
_LENGTH_PER_NOISE, _MAX_NOISE = 2.8, 14.0
_HOLE = 2 * _MIN_LENGTH  # The outline of a hole is drawn from this length, however noisy the mesh.
_MERGING = 3.0  # In clearances: how far a silhouette may run beside another before it ends.


class Thresholds(NamedTuple):
    """A row for each stroke, and each span's clearance. Lengths are in pixels.

    A row is its length, minimum length, rank, overshoot and maximum gap, and whether each tip is
    held. Strokes are drawn by rank, and then longest first. A point is *clear* if it has its
    clearance from all that was drawn before; stubble has a clearance of -1, and is never clear.
    A stretch of a stroke is drawn if at least the minimum length is clear. It bridges gaps up to
    the maximum, and goes on past either end by the overshoot, or to the tip if that is held.
    """

    table: F64x2Out
    clearances: F64Out


def thresholds_of(
    strokes: Strokes, roles: Roles, objects: I32, held: Mask, closed: Mask
) -> Thresholds:
    """`held` and `closed` are from `envelope_of`."""
    thresholds = Thresholds(np.empty((len(closed), 7)), np.empty(len(strokes.rows)))
    longest, tips = np.full(int(objects.max()) + 1, -1, np.int64), held.view(np.uint8).reshape(-1)
    _set(strokes, roles, objects, tips, closed.view(np.uint8), longest, thresholds)
    return thresholds


@helper
def _twice_area(ends: F64x2Out, start: int, stop: int) -> float:
    """Of a closed stroke, by the shoelace formula."""
    total = 0.0
    for span in range(start, stop):
        total += ends[span, 0] * ends[span, 5] - ends[span, 1] * ends[span, 4]
    return total


@kernel
def _set(
    strokes: Strokes,
    roles: Roles,
    objects: I32,
    held: U8,
    closed: U8,
    longest: I64Out,
    thresholds: Thresholds,
) -> None:
    """`longest` gets the longest outline of each object."""
    (_, rows, distances, starts), (table, clearances) = strokes, thresholds
    for stroke in range(len(closed)):
        table[stroke, 0] = distances[starts[stroke + 1]] - distances[starts[stroke]]
        row = rows[starts[stroke]]
        best = longest[objects[row]]
        if roles.marks[row] & OUTER and (best < 0 or table[stroke, 0] > table[best, 0]):
            longest[objects[row]] = stroke
    for stroke in range(len(closed)):
        start, stop, size = starts[stroke], starts[stroke + 1], table[stroke, 0]
        marks, role = np.int64(roles.marks[rows[start]]), np.int64(roles.roles[rows[start]])
        outer, rank = marks & OUTER > 0, role + (marks & HIDDEN)
        # Leaving out an outline that is held at both ends would open a gap, unless it is a speck;
        # and an object that is far away must keep its longest.
        vital = outer & (held[2 * stroke] & held[2 * stroke + 1] > 0) & (size > _SPECK)
        vital |= longest[objects[rows[start]]] == stroke
        if outer & (closed[stroke] > 0) & (size > _HOLE):
            vital |= _twice_area(strokes.ends, start, stop) < 0  # The solid is outside it.
        min_length = overshoot = 0.0
        for span in range(stop - 1, start - 1, -1):
            own, noise = roles.marks[rows[span]], min(_MAX_NOISE, roles.noise[rows[span]])
            min_length += (
                _FIRM_MIN_LENGTH if own & FIRM else _MIN_LENGTH + _LENGTH_PER_NOISE * noise
            )
            overshoot = _FIRM_CLEARANCE if own & FIRM else _CLEARANCE + noise
            clearances[span] = 0.0 if role == FIXED else _FIRM_CLEARANCE if vital else overshoot
            long = distances[span + 1] - distances[span] >= roles.limits[rows[span]]
            if outer & long & ((not vital) | (own & PLEAT > 0)):
                clearances[span] = -1.0
        min_length, max_gap = (
            0.0 if vital | (role == FIXED) else min_length / (stop - start),
            math.inf,
        )
        if outer:
            overshoot *= _MERGING
            first, last = held[2 * stroke] | closed[stroke], held[2 * stroke + 1] | closed[stroke]
            tips = float(first), float(last)
        else:
            # A contour that is not hidden stands for the outline, and is drawn whole or not at all.
            whole = (role == FIXED) | (marks & FIRM > 0) | (rank == CONTOUR)
            tips, max_gap = (
                (1.0 * whole, 1.0 * whole),
                max_gap if whole else 2 * _MERGING * overshoot,
            )
        store(
            table,
            7 * stroke,
            pack(size, min_length, float(rank), overshoot, max_gap, tips[0], tips[1]),
        )
