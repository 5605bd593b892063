"""Intersections that stand in for stretches of a rim.

A shaft and its bore are cut into different polygons, so the rim dips into the shaft at each of the
shaft's corners. There the intersection carries the line on. It must look like the rim, in weight
and colour, or the line would be beaded.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.intersections.placed import Placed
from rasterizer.curves.intersections.search import Meetings
from rasterizer.jit.arrays import F64, I32, I64, F64Out, F64x2, I32x2, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import crossed, length, triple
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.vectors import lengths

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
    runs = points.take(pairs[:, 1], axis=0) - points.take(pairs[:, 0], axis=0)
    at = points.take(ends[tips], axis=0)
    way = np.bincount(chains, lengths(runs))[chains[tips[::2] // 2]]
    straight = (way < _DETOUR * lengths(at[::2] - at[1::2])).repeat(2)
    if not straight.any():
        return None

    at, own = at.compress(straight, axis=0), tips[straight] // 2
    met = sources[own]
    rows, triangles = (each.take(met, axis=0).ravel() for each in meetings[:2])
    around, corners, faces = placed.around(rows, triangles)
    sides, sines = np.empty(len(own), np.int64), np.empty(len(own))
    known = around, at, runs.take(own, axis=0), meetings.tolerances[met]
    tiered(_find_rims, len(own))(*known, sides, sines)
    triangle, side = np.divmod(sides, 3)
    steeper, rows = np.maximum(sines[::2], sines[1::2]), rows[triangle]
    firsts = 2 * np.flatnonzero((steeper > _LEAST) & (steeper < _MOST) & (rows[::2] == rows[1::2]))
    if not len(firsts):
        return None

    tip_of = np.full(len(points), -1)
    tip_of[chains[own[firsts]]] = firsts
    segments = np.flatnonzero(tip_of[chains] >= 0)
    tip = tip_of[chains[segments]]
    edges = corners[triangle[tip, None], (side[tip, None] + np.arange(2)) % 3]
    return StandIns(segments, rows[tip], faces[triangle[tip]], edges)


@kernel
def _find_rims(
    around: F64x2, tips: F64x2, runs: F64x2, tolerances: F64, sides: I64Out, sines: F64Out
) -> None:
    """Of the sides of its two triangles that a tip is on, the rim runs most nearly its way. Give
    that side, counted through all the triangles, and the sine of the angle."""
    for tip in range(len(tips)):
        way, sides[tip], sines[tip] = triple(runs, tip) / length(triple(runs, tip)), 6 * tip, 1.0
        for side in range(6 * tip, 6 * tip + 6):
            tail = triple(around, side // 3 * 6 + side % 3)
            along = triple(around, side // 3 * 6 + (side + 1) % 3) - tail
            along = along / length(along)
            off, sine = (
                length(crossed(along, triple(tips, tip) - tail)),
                length(crossed(along, way)),
            )
            if off <= 2 * tolerances[tip] and sine < sines[tip]:
                sides[tip], sines[tip] = side, sine
