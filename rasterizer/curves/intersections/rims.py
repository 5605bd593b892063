"""Intersections that stand in for stretches of a rim.

A shaft and its bore are cut into different polygons, so the rim dips into the shaft at each of the
shaft's corners. There the intersection carries the line on. It must look like the rim, in weight
and colour, or the line would be beaded.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.intersections.placed import Placed
from rasterizer.curves.intersections.search import Meetings
from rasterizer.jit.arrays import I32, I64, F64x2, I32x2
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.vectors import crosses, lengths, units

# Sines of the angle at which a stand-in leaves its rim. At less than the first it is the edge
# itself. The second allows for a decagon.
_LEAST, _MOST = 1e-4, 0.6
_LONGEST = 200  # Segments.
_DETOUR = 1.05  # The most that it is longer than the straight way between its tips: an arc of 60°.


class StandIns(NamedTuple):
    """Segment `segments[k]` stands in for the edge between the vertices `pairs[k]`, a side of
    `faces[k]` of the object in `rows[k]`."""

    segments: I64
    rows: I32
    faces: I32
    pairs: I32x2


def stand_ins(
    points: F64x2, pairs: I32x2, sources: I64, meetings: Meetings, placed: Placed
) -> StandIns | None:
    """The nearly straight chains that leave an edge of one object, and come back to one, at shallow
    angles. `sources` are the meetings that the segments came from."""
    ends = pairs.ravel()
    tips = (np.bincount(ends) == 1).take(ends).nonzero()[0]
    if not len(tips):
        return None
    chains = lowest_connected(len(points), pairs).take(pairs[:, 0])
    own = chains[tips // 2]
    tips = tips[(np.bincount(own)[own] == 2) & (np.bincount(chains)[own] <= _LONGEST)]
    if not len(tips):
        return None
    tips = tips[chains[tips // 2].argsort(kind="stable")]
    runs, at = points[pairs[:, 1]] - points[pairs[:, 0]], points[ends[tips]]
    way = np.bincount(chains, lengths(runs))[chains[tips[::2] // 2]]
    straight = (way < _DETOUR * lengths(at[::2] - at[1::2])).repeat(2)
    if not straight.any():
        return None

    # Of the sides of its two triangles that a tip is on, the rim runs most nearly its way.
    at, own = at[straight], tips[straight] // 2
    rows, triangles = meetings.rows[sources[own]].ravel(), meetings.triangles[sources[own]].ravel()
    around, corners, faces = placed.around(rows, triangles)
    tails = around.reshape(-1, 6, 3)[:, :3]
    sides = units(tails[:, (1, 2, 0)] - tails).reshape(-1, 6, 3)
    off = lengths(crosses(sides, at[:, None] - tails.reshape(-1, 6, 3)))
    sines = lengths(crosses(sides, units(runs[own])[:, None].repeat(6, axis=1)))
    sines[off > 2 * meetings.tolerances[sources[own], None]] = 1.0
    triangle, side = np.divmod(6 * np.arange(len(own)) + sines.argmin(axis=1), 3)
    steeper, rows = sines.reshape(-1, 2, 6).min(axis=2).max(axis=1), rows[triangle]
    firsts = 2 * np.flatnonzero((steeper > _LEAST) & (steeper < _MOST) & (rows[::2] == rows[1::2]))
    if not len(firsts):
        return None

    tip_of = np.full(len(points), -1)
    tip_of[chains[own[firsts]]] = firsts
    segments = np.flatnonzero(tip_of[chains] >= 0)
    tip = tip_of[chains[segments]]
    edges = corners[triangle[tip, None], (side[tip, None] + np.arange(2)) % 3]
    return StandIns(segments, rows[tip], faces[triangle[tip]], edges)
