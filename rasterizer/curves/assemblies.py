"""The feature edges of many small meshes at once, so that a frame costs no Python for each."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves import surface, walls
from rasterizer.curves.fins import fins_of
from rasterizer.curves.segments import Segments
from rasterizer.curves.silhouette_edges import Blocks, blocks_together, silhouettes
from rasterizer.curves.smooth.regions import regions_of
from rasterizer.jit.arrays import F64, I32, I64, U8, F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.packing import Group

FEWEST = 8  # Meshes.
# A mesh with more corners or more objects than these has enough work to bear its own Python.
_MOST_CORNERS, _MOST_OBJECTS = 10_000, 8


class Assembly(NamedTuple):
    """Objects that draw the same kinds of line. Edges are packed, and join the scene's points."""

    rows: I32  # Each object's,
    meshes: list[Mesh]  # its mesh,
    owners: I64  # that mesh's number in `blocks`,
    shifts: I64  # and what takes its edges to the scene's.
    steady: I64
    labels: U8
    borders: I64
    blocks: Blocks | None
    caps: F64x2  # Planes that walls may stand on,
    cap_starts: I64  # and where each object's start.

    def edges(self, eyes: F64x2, blurs: F64, threads: int) -> Segments:
        """As `surface.feature_edges`, from an eye and a blur for each row of the scene."""
        eyes, outline, found = eyes.take(self.rows, axis=0), self.shifts[:0], []
        if self.blocks:
            sights = self.owners, eyes, blurs[self.rows], self.shifts
            outline = silhouettes(self.blocks, *sights, threads)
        if len(self.caps) and not eyes[0, 3]:
            found = walls.walls_along(self.meshes, eyes, self.caps, self.cap_starts)
        known = self.steady, self.labels, self.borders, outline, found, self.shifts
        pairs, kinds = surface.with_outline(*known)
        objects = (self.shifts >> 32).searchsorted(pairs[:, 0], "right") - 1
        return Segments.of(pairs, self.rows.take(objects), kinds)


def assembly_of(groups: list[Group], kinds: frozenset[str], crease_angle: float) -> Assembly | None:
    """That of those groups, in the packing's order, that gain by it. None if they are few."""
    groups = [group for group in groups if _is_small(group, kinds)]
    if len(groups) < FEWEST:
        return None
    members = [
        (row, owner, group.first + (row - group.rows.start) * len(group.mesh.vertices))
        for owner, group in enumerate(groups)
        for row in range(group.rows.start, group.rows.stop)
    ]
    rows, owners, firsts = np.array(members, np.int64).T.copy()
    meshes, shifts = [groups[owner].mesh for owner in owners.tolist()], firsts * surface.BOTH_ENDS
    inner = [surface.steady_edges(mesh, kinds, crease_angle) for mesh in meshes]
    steady = surface.shifted([edges for edges, _ in inner], shifts)
    labels = np.concatenate([labels for _, labels in inner])
    borders = surface.shifted([surface.border_edges(mesh, kinds) for mesh in meshes], shifts)
    blocks, caps = None, [np.empty((0, 4))]
    if surface.has_silhouettes(kinds):
        blocks = blocks_together([group.mesh for group in groups])
        caps = caps if "all" in kinds else [walls.cap_planes(mesh) for mesh in meshes]
    starts = np.cumsum([0, *map(len, caps)], dtype=np.int64)
    objects = rows.astype(np.int32), meshes, owners, shifts
    return Assembly(*objects, steady, labels, borders, blocks, np.concatenate(caps), starts)


def _is_small(group: Group, kinds: frozenset[str]) -> bool:
    """Organic surfaces and those with fins have lines of their own, and are left out too."""
    mesh, objects = group.mesh, group.rows.stop - group.rows.start
    small = 0 < len(mesh.corners) <= _MOST_CORNERS and objects <= _MOST_OBJECTS
    return small and ("all" in kinds or (regions_of(mesh) is None and fins_of(mesh) is None))
