"""A scene's lines of intersection. Those within a mesh are found once, and those between objects
once for each set of poses."""

import logging
from typing import NamedTuple

import numpy as np

from rasterizer.curves.intersections import search
from rasterizer.curves.intersections.burial import Buried, Remains, remains_of, unburied
from rasterizer.curves.intersections.placed import Placed
from rasterizer.curves.intersections.seams import Seams, seams_of
from rasterizer.curves.posed import UNMOVED, PerPoses, instanced_segments, world_segments
from rasterizer.curves.segments import NO_SEGMENTS, Kind, Segments, merged
from rasterizer.jit.arrays import I64
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, is_among
from rasterizer.scene.scene import Scene


class Intersections(NamedTuple):
    lines: Segments
    remains: Remains | None
    stand_ins: I64  # The lines that stand in for an edge,
    rims: I64  # and the keys of those edges, in order.

    def added_to(self, others: list[Segments]) -> list[Segments]:
        """The feature lines of separate solids, as those of their union."""
        lines = self.lines
        if len(self.rims):
            features, lines = merged(others), lines._replace(kinds=lines.kinds.copy())
            # Only the few lines that start at a rim's end need be looked for. A last mark, left
            # False, stands for all later points.
            ends = np.zeros(int(self.rims.view(np.int32).max()) + 2, np.bool_)
            ends[self.rims.view(np.int32)] = True
            features = features.taken(np.flatnonzero(ends.take(features.pairs[:, 0], mode="clip")))
            for kind in Kind.BORDER, Kind.SILHOUETTE:
                outline = edge_keys(features.pairs.compress(features.kinds == kind, axis=0))
                lines.kinds[self.stand_ins[is_among(self.rims, outline)]] = kind
        return [*(unburied(merged(others), self.remains) if self.remains else others), lines]


@PerPoses
def intersections(scene: Scene, rows: frozenset[int], *, threads: int = 1) -> Intersections:
    """Those among the groups that start at these rows, which all have faces."""
    groups = [group for group in scene.packing.groups if group.rows.start in rows]
    parts, buried, rims, first_point = [], [], [], scene.packing.point_count
    for mesh, own, *_ in groups:
        if seams := _seams_within(mesh, threads=threads):
            where = scene.poses[own], own.start, first_point
            shape = seams.points, seams.pairs, seams.faces
            parts.append(instanced_segments(*where, Kind.INTERSECTION, *shape))
            rims.append(np.tile(seams.rims, (own.stop - own.start, 1)))
            if seams.buried:
                buried += [
                    seams.buried._replace(rows=seams.buried.rows + row)
                    for row in range(own.start, own.stop)
                ]
    if len(groups) > 1 or groups[0].rows.stop - groups[0].rows.start > 1:
        try:
            meetings = search.meetings_between(scene, groups, threads)
        except search.TooManyMeetings:
            meetings = _give_up("the scene's objects meet each other")
        if meetings:
            meshes, firsts = [g.mesh for g in groups], [g.rows.start for g in groups]
            seams = seams_of(meetings, Placed(meshes, firsts, scene.poses), threads)
            parts.append(world_segments(scene, Kind.INTERSECTION, *seams[:4]))
            rims.append(seams.rims)
            buried += [seams.buried] if seams.buried else []
    every = Buried(*map(np.concatenate, zip(*buried, strict=True))) if buried else None
    lines, ends = merged(parts), np.concatenate([NO_SEGMENTS.pairs, *rims])
    standing = np.flatnonzero(ends[:, 0] != ends[:, 1])
    keys = edge_keys(ends[standing] + scene.packing.table[lines.objects[standing], 1:2])
    order = keys.argsort()
    remains = remains_of(scene, every) if every else None
    return Intersections(lines, remains, standing[order], keys[order])


@derived
def _seams_within(mesh: Mesh, *, threads: int) -> Seams | None:
    try:
        meetings = search.meetings_within(mesh, threads)
    except search.TooManyMeetings:
        meetings = _give_up("a model's faces meet each other")
    return seams_of(meetings, Placed([mesh], [0], UNMOVED), threads) if meetings else None


def _give_up(what: str) -> search.Meetings | None:
    logging.getLogger("rasterizer").warning(
        "%s more than %s times, so those intersections are left out",
        *(what, f"{search.MOST_MEETINGS:,}"),
    )
    return None
