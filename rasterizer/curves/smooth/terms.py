"""The terms on which each stroke is drawn."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.edges import FIRM, PLEAT
from rasterizer.curves.smooth.roles import CONTOUR, FIXED, HIDDEN, OUTER, Roles
from rasterizer.curves.smooth.strokes import Strokes
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import I32, U8, F64Out, F64x2Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import pack, store

# In pixels: the room that a stroke needs beside it, and how much of it must have that room. Both
# grow with the mesh's grain. A border or a sharp crease is never sampling, and needs less.
_ROOM, _NEED = 3.0, 10.0
_FIRM_ROOM, _FIRM_NEED, _SPECK = 1.0, 6.0, 2.5
_NEED_PER_GRAIN, _COARSEST_GRAIN = 2.8, 14.0
_MERGING = 3.0  # In rooms: how far a silhouette may run beside another before it ends.


class Terms(NamedTuple):
    """Each stroke's size, need, rank, slack, leap, and whether each tip is held; each span's room.

    Strokes are drawn by rank, and then longest first. A point is *clear* if it has its room from
    all that was drawn before; stubble has a room of -1, and is never clear. A stretch of a stroke
    is drawn if at least its need is clear. It leaps over so much that is not, and goes on past
    either end by its slack, or to the stroke's tip if that is held. Lengths are in pixels.
    """

    table: F64x2Out
    rooms: F64Out


def terms_of(strokes: Strokes, roles: Roles, objects: I32, held: Mask, closed: Mask) -> Terms:
    """`held` and `closed` are from `envelope_of`."""
    terms = Terms(np.empty((len(closed), 7)), np.empty(len(strokes.rows)))
    longest, tips = np.full(int(objects.max()) + 1, -1, np.int64), held.view(np.uint8).reshape(-1)
    _settle(strokes, roles, objects, tips, closed.view(np.uint8), longest, terms)
    return terms


@kernel
def _settle(
    strokes: Strokes,
    roles: Roles,
    objects: I32,
    held: U8,
    closed: U8,
    longest: I64Out,
    terms: Terms,
) -> None:
    """`longest` gets the longest outline of each object."""
    (_, rows, distances, starts), (table, rooms) = strokes, terms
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
        need = slack = 0.0
        for span in range(stop - 1, start - 1, -1):
            own, grain = roles.marks[rows[span]], min(_COARSEST_GRAIN, roles.grains[rows[span]])
            need += _FIRM_NEED if own & FIRM else _NEED + _NEED_PER_GRAIN * grain
            slack = _FIRM_ROOM if own & FIRM else _ROOM + grain
            rooms[span] = 0.0 if role == FIXED else _FIRM_ROOM if vital else slack
            long = distances[span + 1] - distances[span] >= roles.limits[rows[span]]
            if outer & long & ((not vital) | (own & PLEAT > 0)):
                rooms[span] = -1.0
        need, leap = 0.0 if vital | (role == FIXED) else need / (stop - start), math.inf
        if outer:
            slack *= _MERGING
            first, last = held[2 * stroke] | closed[stroke], held[2 * stroke + 1] | closed[stroke]
            tips = float(first), float(last)
        else:
            # A contour that is not hidden stands for the outline, and is drawn whole or not at all.
            whole = (role == FIXED) | (marks & FIRM > 0) | (rank == CONTOUR)
            tips, leap = (1.0 * whole, 1.0 * whole), leap if whole else 2 * _MERGING * slack
        store(table, 7 * stroke, pack(size, need, float(rank), slack, leap, tips[0], tips[1]))
