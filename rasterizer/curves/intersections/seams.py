"""From the meetings of triangles to the seams of a union: lines to add, and edges to leave out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.intersections.burial import Buried, stretches_of
from rasterizer.curves.intersections.contacts import Contacts, Mask, classified
from rasterizer.curves.intersections.search import Meetings
from rasterizer.curves.posed import UNMOVED, boxes_in_world, in_world
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import uncut_triangles
from rasterizer.mesh.shells import edge_keys, faces_of, shells_of, twins_of
from rasterizer.mesh.topology import steps, welded
from rasterizer.mesh.triangulation import triangulated

_CHUNK = 1 << 12  # Meetings whose arrays stay in the cache.
_BRIDGE = 4  # The most grazing segments that a curve is followed along.
_SPECK = 100  # In tolerances. A shorter crossing may be beside an edge by chance.


class Seams(NamedTuple):
    """Segment k joins `points[pairs[k]]`, across face `faces[k]` of the object in `rows[k]`."""

    points: F64x2
    pairs: I32x2
    rows: I32
    faces: I32
    buried: Buried | None


class Placed(NamedTuple):
    """The objects from row `firsts[i]` on are of `meshes[i]`."""

    meshes: Sequence[Mesh]
    firsts: Sequence[int]
    poses: F64x2

    def by_mesh(self, rows: NDArray[Any]) -> list[tuple[Mesh, I64]]:
        """Each mesh that some of these rows have, and the places of those."""
        owners = np.searchsorted(self.firsts, rows, "right") - 1
        order = np.argsort(owners, kind="stable")
        used, starts = np.unique(owners[order], return_index=True)
        return [
            (self.meshes[k], some)
            for k, some in zip(used, np.split(order, starts[1:]), strict=False)
        ]


def seams_of(meetings: Meetings, placed: Placed) -> Seams:
    ends, tolerances, count = meetings.ends, meetings.tolerances, len(meetings.ends)
    rows, triangles = meetings.rows.T.ravel(), meetings.triangles.T.ravel()
    # For each triangle: its corners and then its neighbours' far ones, as rows of one table.
    numbers, faces = np.empty((2 * count, 6), np.int32), np.empty(2 * count, np.int32)
    offsets, tables, total = np.empty(2 * count, np.int32), [], 0
    for mesh, some in placed.by_mesh(rows):
        corners, own = triangulated(mesh), triangles[some]
        twins = twins_of(mesh).reshape(-1, 3)[own]
        numbers[some, :3] = corners[own]
        numbers[some, 3:] = np.where(twins < 0, -1, corners[twins // 3, (twins + 2) % 3])
        faces[some], offsets[some] = faces_of(mesh, own), total
        tables.append(mesh.vertices)
        total += len(mesh.vertices)
    vertices = np.concatenate([*tables, np.full((1, 3), np.nan)])
    places = np.where(numbers < 0, total, numbers + offsets[:, None])

    def contacts_of(start: int, stop: int) -> Contacts:
        both = np.arange(start, stop) + np.array([[0], [count]])
        # numpy is many times faster with the meetings along the last axis of memory.
        points = vertices.take(places.take(both, axis=0).transpose(2, 0, 1), axis=0)
        points = np.ascontiguousarray(points.transpose(3, 0, 1, 2))
        if placed.poses is not UNMOVED:
            poses = placed.poses.T.take(rows[both], axis=1)[:, None]
            points = in_world(points.T, poses.T).T
        own = np.ascontiguousarray(ends[start:stop].T)
        return classified(points[:, :3], points[:, 3:], own, tolerances[start:stop])

    found = [contacts_of(*step) for step in steps(count, _CHUNK)]
    crossing, grazing, sides, under = (np.concatenate(a, axis=-1) for a in zip(*found, strict=True))
    kept = np.flatnonzero(crossing)
    points, pairs = _welded(ends[kept], float(tolerances.min()) / 4)
    drawn = _continued(points, pairs, ~grazing[kept])
    kept, pairs = kept[drawn], pairs[drawn]

    # An edge gives way to a crossing that runs along it, and to a solid that it is flush with.
    gone = np.zeros((2, count), np.bool_)
    long = abs(ends[kept, 1] - ends[kept, 0]).max(axis=1) > _SPECK * tolerances[kept]
    gone[:, kept] = (sides[:, kept] >= 0) & long
    if len(which := np.flatnonzero(under.any(axis=0))):
        both = (which + np.array([[0], [count]])).ravel()
        gone[:, which] |= _inside(
            placed, rows[both], triangles[both], under[:, which], tolerances[which]
        )
    buried = None
    if len(which := np.flatnonzero(gone)):
        at = which[:, None], (sides.ravel()[which, None] + np.arange(2)) % 3
        edges = in_world(vertices[places[at]], placed.poses[rows[which], None])
        meeting = which % count
        buried = stretches_of(
            rows[which], faces[which], numbers[at], edges, ends[meeting], tolerances[meeting]
        )

    # Both wings of a side report a crossing along it, and so do both copies of a doubled face.
    firsts = np.unique(edge_keys(pairs), return_index=True)[1]
    firsts = firsts[pairs[firsts, 0] != pairs[firsts, 1]]
    later = kept[firsts] + count
    return Seams(points, pairs[firsts], rows[later], faces[later], buried)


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
    ways = points[pairs] - points[pairs[:, ::-1]]  # Outward from each end.
    ways /= np.sqrt(dot(ways.T, ways.T)).T[..., None] + 1e-300
    for _ in range(_BRIDGE):
        tips = np.bincount(pairs[sure].ravel(), minlength=len(points)) == 1
        onward = np.zeros_like(points)
        onward[pairs[sure]] = ways[sure]
        more = ~sure & (tips[pairs] & (dot(onward[pairs].T, ways.T).T < -0.7)).any(axis=1)
        if not more.any():
            break
        sure = sure | more
    return sure


def _inside(placed: Placed, rows: I32, triangles: I32, under: NDArray[Any], slack: F64) -> Mask:
    """Whether wings that are `under` another surface are those of a solid, in another solid.

    A solid that is all within the other keeps its edges: it is an inlay, or stands in a room.
    """
    outward, bounds = np.zeros(len(rows)), np.empty((len(rows), 2, 3))
    for mesh, some in placed.by_mesh(rows):
        whole, own = uncut_triangles(mesh, triangles[some])  # A section leaves a solid open.
        labels, sealed, wound, volumes, boxes = shells_of(whole)
        own = labels[own]
        outward[some], bounds[some] = np.sign(volumes[own]) * (sealed & wound)[own], boxes[own]
    poses = placed.poses[rows]
    x, y, z = poses[:, :9].T.reshape(3, 3, -1)
    outward = (outward * np.sign(dot(x, cross(y, z)))).reshape(2, -1)
    boxes = boxes_in_world(bounds, poses).reshape(2, -1, 2, 3)
    beyond = ((boxes - boxes[::-1]) * np.array([[-1.0], [1.0]])).max(axis=(2, 3)) > slack
    return np.asarray((under * outward[::-1] < 0) & (outward != 0) & beyond)
