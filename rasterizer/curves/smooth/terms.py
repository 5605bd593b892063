"""Gathering spans into strokes, and the terms on which each of those is drawn."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.envelope import envelope_of
from rasterizer.curves.smooth.junctions import stopped_at
from rasterizer.curves.smooth.roles import Role, Roles
from rasterizer.curves.smooth.strokes import Strokes, linked
from rasterizer.curves.smooth.thinning import Terms
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.projection.screen import Screen

# In pixels: the room that a stroke needs beside it, and how much of it must have that room. Both
# grow with the mesh's grain. A border or a sharp crease is never sampling, and needs less.
_ROOM, _NEED = 3.0, 10.0
_FIRM_ROOM, _FIRM_NEED, _SPECK = 1.0, 6.0, 2.5
_NEED_PER_GRAIN, _COARSEST_GRAIN = 2.8, 14.0
_MERGING = 3.0  # In rooms: how far a silhouette may run beside another before it ends.
# Cells to a pixel, within which ends meet. The odd offset keeps round numbers off their borders.
_CELLS, _OFFSET = 256, 1e6 + 0.37


class Candidates(NamedTuple):
    strokes: Strokes
    terms: Terms
    rooms: F64  # For each span; -1 for stubble.


def outlines(screen: Screen, pairs: I32x2, objects: I32, roles: Roles, rows: I64) -> Candidates:
    """The strokes of these rows, which are visible silhouette edges and borders."""
    directed = np.where(roles.backward[:, None], pairs[:, ::-1], pairs)
    nodes = 2 * directed.take(rows, axis=0).ravel().astype(np.int64) + roles.pleats[rows].repeat(2)
    pieces, tips = linked(screen.points, directed, rows, nodes, directed=True)
    # Where the lines of a CAD face meet an outline, they may take it over.
    meets = screen.points.take(pairs[roles.roles == Role.FIXED].ravel(), axis=0)
    pieces, cut, hemmed = stopped_at(pieces, tips.ravel() >= len(screen.codes), meets)
    strokes, held, closed = envelope_of(pieces, objects, roles, cut, hemmed)
    rooms, needs = _demands(strokes, roles)
    slacks = _MERGING * rooms[strokes.starts[:-1]]

    # Leaving out a stroke that is held at both ends would open a gap, unless it is a speck; and an
    # object that is far away must keep its longest.
    distances, owners = strokes.distances, objects[strokes.rows[strokes.starts[:-1]]]
    sizes = np.diff(distances[strokes.starts])
    order, vital = np.lexsort((-sizes, owners)), held[:, 0] & held[:, 1] & (sizes > _SPECK)
    vital[order[np.diff(owners[order], prepend=-1) > 0]] = True
    needs[vital], rooms[vital[strokes.labels]] = 0.0, _FIRM_ROOM
    doubtful = ~vital[strokes.labels] | roles.pleats[strokes.rows]
    rooms[doubtful & (np.diff(distances) >= roles.limits[strokes.rows])] = -1.0
    count = len(needs)
    terms = Terms(
        np.full(count, Role.OUTLINE), needs, slacks, np.full(count, np.inf), held | closed[:, None]
    )
    return Candidates(strokes, terms, rooms)


def others(points: F64x2, pairs: I32x2, ranks: I64, roles: Roles, rows: I64) -> Candidates:
    """The strokes of any other rows. A rank is a role, or more (up to 15) if it is hidden."""
    # These come from many sources, and not all of those share their points.
    places = points.take(pairs.take(rows, axis=0).ravel(), axis=0)[:, :2]
    x, y = (places * _CELLS + _OFFSET).astype(np.int64).T
    nodes = (x << 28 | y) << 4 | ranks[rows].repeat(2)
    strokes, _ = linked(points, pairs, rows, nodes, directed=False)
    rooms, needs = _demands(strokes, roles)
    firsts = strokes.rows[strokes.starts[:-1]]
    fixed, slacks = roles.roles[firsts] == Role.FIXED, rooms[strokes.starts[:-1]]
    needs[fixed], rooms[fixed[strokes.labels]] = 0.0, 0.0
    # A contour that is not hidden stands for the outline, and is drawn whole or not at all.
    held = (fixed | roles.firm[firsts] | (ranks[firsts] == Role.CONTOUR)).repeat(2).reshape(-1, 2)
    leaps = np.where(held[:, 0], np.inf, 2 * _MERGING * slacks)
    return Candidates(strokes, Terms(ranks[firsts], needs, slacks, leaps, held), rooms)


def _demands(strokes: Strokes, roles: Roles) -> tuple[F64, F64]:
    """The room of each span, and the need of each stroke."""
    firm, grains = roles.firm[strokes.rows], np.fmin(roles.grains[strokes.rows], _COARSEST_GRAIN)
    needs = np.where(firm, _FIRM_NEED, _NEED + _NEED_PER_GRAIN * grains)
    means = np.bincount(strokes.labels, needs) / np.diff(strokes.starts)
    return np.where(firm, _FIRM_ROOM, _ROOM + grains), means
