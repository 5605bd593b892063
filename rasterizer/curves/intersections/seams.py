"""From the meetings of triangles to the seams of a union: lines to add, and edges to leave out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.intersections.burial import Buried, buried_for_all, stretches_of
from rasterizer.curves.intersections.contacts import (
    CONTACT,
    CROSSING,
    GRAZING,
    SIDE,
    UNDER,
    classify,
)
from rasterizer.curves.intersections.placed import Placed
from rasterizer.curves.intersections.rims import stand_ins
from rasterizer.curves.intersections.search import Meetings
from rasterizer.curves.posed import boxes_in_world
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.pieces import uncut_triangles
from rasterizer.mesh.shells import edge_keys, shells_of
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.topology import welded
from rasterizer.mesh.vectors import Mask
from rasterizer.threads import shares, spread

_CHUNK = 1 << 13  # Meetings whose points stay in the cache.
_SHARE = 500  # Those that are worth handing to another thread.
_BRIDGE = 4  # The most grazing segments that a curve is followed along.
_SPECK = 100  # In tolerances. A shorter crossing may be beside an edge by chance.


class Seams(NamedTuple):
    """Segment k joins `points[pairs[k]]`, across face `faces[k]` of the object in `rows[k]`.
    It stands in for that object's edge between the vertices `rims[k]`, unless they are equal."""

    points: F64x2
    pairs: I32x2
    rows: I32
    faces: I32
    buried: Buried | None
    rims: I32x2


def seams_of(meetings: Meetings, placed: Placed, threads: int) -> Seams:
    rows, triangles, ends, tolerances = meetings
    contacts, faces = np.empty((len(ends), CONTACT), np.int32), np.empty_like(rows)

    def sort_out(share: tuple[int, int]) -> None:
        some = slice(*share)
        points, _, own = placed.around(rows[some].ravel(), triangles[some].ravel())
        faces[some], known = own.reshape(-1, 2), (ends[some].reshape(-1, 3), tolerances[some])
        tiered(classify, len(own) // 2)(points, *known, contacts[some])

    parts = max(min(len(ends) // _SHARE, threads), len(ends) // _CHUNK + 1)
    spread(sort_out, shares(len(ends), parts), threads)
    kept = np.flatnonzero(contacts[:, CROSSING])
    points, pairs = _welded(ends.take(kept, axis=0), float(tolerances.min()) / 4)
    drawn = _continued(points, pairs, contacts[:, GRAZING].take(kept) == 0)
    kept, pairs = kept[drawn], pairs.compress(drawn, axis=0)
    buried = _buried(meetings, placed, contacts, kept)

    # Both wings of a side report a crossing along it, and so do both copies of a doubled face.
    firsts = np.unique(edge_keys(pairs), return_index=True)[1]
    firsts = firsts[(pairs[:, 0] != pairs[:, 1]).take(firsts)]
    kept, pairs = kept.take(firsts), pairs.take(firsts, axis=0)
    seams = Seams(points, pairs, rows[:, 1][kept], faces[:, 1][kept], buried, np.zeros_like(pairs))
    if found := stand_ins(points, pairs, kept, meetings, placed):
        at = found.segments
        seams.rows[at], seams.faces[at], seams.rims[at] = found.rows, found.faces, found.pairs
    return seams


def _buried(meetings: Meetings, placed: Placed, contacts: I32x2, drawn: I64) -> Buried | None:
    """An edge gives way to a crossing that runs along it, and to a solid that it is flush with."""
    rows, triangles, ends, tolerances = meetings
    sides, under = contacts[:, SIDE : SIDE + 2].T, contacts[:, UNDER : UNDER + 2].T
    gone = np.zeros((2, len(ends)), np.bool_)
    if len(which := drawn[(np.maximum(*sides) >= 0).take(drawn)]):
        long = abs(ends[which, 1] - ends[which, 0]).max(axis=1) > _SPECK * tolerances[which]
        gone[:, which] = (sides[:, which] >= 0) & long
    if len(which := np.flatnonzero(under[0] | under[1])):
        both = rows[which].T.ravel(), triangles[which].T.ravel()
        inside = _inside(placed, *both, under[:, which], tolerances[which]).ravel()
        numbers = 3 * both[1] + sides[:, which].ravel()
        inside[inside] = buried_for_all(placed, both[0][inside], numbers[inside])
        gone[:, which] |= inside.reshape(2, -1)
    own, which = gone.nonzero()
    if not len(which):
        return None
    points, corners, faces = placed.around(rows[which, own], triangles[which, own])
    at = np.arange(len(which))[:, None], (sides[own, which, None] + np.arange(2)) % 3
    edges = corners[at], points.reshape(-1, 6, 3)[at]
    return stretches_of(rows[which, own], faces, *edges, ends[which], tolerances[which])


def _welded(ends: F64, step: float) -> tuple[F64x2, I32x2]:
    """Segments as points and pairs. Ends in one cell of a fine grid become one point."""
    ends = ends.reshape(-1, 3)
    cells, numbers = welded(np.rint((ends - ends[:1]) / step))
    firsts = np.maximum.accumulate(numbers).searchsorted(np.arange(len(cells), dtype=np.int32))
    return ends.take(firsts, axis=0), numbers.reshape(-1, 2)


def _continued(points: F64x2, pairs: I32x2, sure: Mask) -> Mask:
    """The sure segments, and those that carry their curves straight on, as through the point
    where two equal pipes are tangent."""
    if sure.all() or not sure.any():
        return sure
    touched = np.zeros(len(points), np.bool_)
    touched[pairs[~sure]] = True
    near = np.flatnonzero(np.logical_or(*touched.take(pairs.T)))  # No others matter.
    ends, own = pairs.T.take(near, axis=1), sure[near]
    ways = points.T.take(ends[0], axis=1) - points.T.take(ends[1], axis=1)
    ways /= np.sqrt(dot(ways, ways)) + 1e-300
    ways = np.hstack([ways, -ways])  # Outward from each end.
    ends, onward = ends.ravel(), np.zeros(len(points), np.intp)
    for _ in range(_BRIDGE):
        settled = np.flatnonzero(np.tile(own, 2))
        onward[ends[settled]] = settled
        tips = np.bincount(ends[settled], minlength=len(points)) == 1
        some = np.flatnonzero(np.tile(~own, 2) & tips[ends])
        more = some[dot(ways[:, onward[ends[some]]], ways[:, some]) < -0.7]
        if not len(more):
            break
        own[more % len(own)] = True
    sure = sure.copy()
    sure[near] = own
    return sure


def _inside(placed: Placed, rows: I32, triangles: I32, under: NDArray[Any], slack: F64) -> Mask:
    """Whether wings that are `under` another surface are those of a solid, in another solid.

    A solid that is all within the other keeps its edges: it is an inlay, or stands in a room.
    """
    outward, bounds = np.zeros(len(rows)), np.empty((len(rows), 2, 3))
    for mesh, some in placed.by_mesh(rows):
        whole, own = uncut_triangles(mesh, triangles[some])  # A section leaves a solid open.
        labels, _, sealed, wound, volumes, _, boxes, _ = shells_of(whole)
        own = labels[own]
        outward[some], bounds[some] = np.sign(volumes[own]) * (sealed & wound)[own], boxes[own]
    poses = placed.poses[rows]
    x, y, z = poses[:, :9].T.reshape(3, 3, -1)
    outward = (outward * np.sign(dot(x, cross(y, z)))).reshape(2, -1)
    boxes = boxes_in_world(bounds, poses).reshape(2, -1, 2, 3)
    beyond = ((boxes - boxes[::-1]) * np.array([[-1.0], [1.0]])).max(axis=(2, 3)) > slack
    return np.asarray((under * outward[::-1] < 0) & (outward != 0) & beyond)
