"""Looking up the triangles that meet, among objects of several meshes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, I64, F64x2, F64x2Out, I32x2, I32x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import add, dot, row
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import faces_of, twins_of
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.triangulation import triangulated


class Placed(NamedTuple):
    """The objects from row `firsts[i]` on are of `meshes[i]`."""

    meshes: Sequence[Mesh]
    firsts: Sequence[int]
    poses: F64x2

    def by_mesh(self, rows: I32) -> Iterator[tuple[Mesh, I64]]:
        """Each mesh that some of these rows have, and the places of those."""
        if len(self.meshes) == 1:
            yield self.meshes[0], np.arange(len(rows))
            return
        order = rows.argsort(kind="stable")
        starts = rows[order].searchsorted(np.array(self.firsts, np.int32)).tolist()
        for mesh, (start, stop) in zip(self.meshes, pairwise([*starts, len(rows)]), strict=True):
            if start < stop:
                yield mesh, order[start:stop]

    def around(self, rows: I32, triangles: I32) -> tuple[F64x2, I32x2, I32]:
        """For triangles of the objects in these rows: six points each, as `contacts.classify`
        takes them; the numbers of their corners in their meshes; and their faces."""
        points, corners = np.empty((6 * len(rows), 3)), np.empty((len(rows), 3), np.int32)
        faces, gather = triangles.copy(), tiered(_gather, len(rows))
        for mesh, some in self.by_mesh(rows):
            own = mesh.vertices, triangulated(mesh).reshape(-1), twins_of(mesh)
            gather(*own, self.poses, rows, triangles, some, points, corners)
            if len(own[1]) > 3 * mesh.face_count:
                faces[some] = faces_of(mesh, triangles[some])
        return points, corners, faces


@kernel
def _gather(
    vertices: F64x2,
    tails: I32,
    twins: I32,
    poses: F64x2,
    rows: I32,
    triangles: I32,
    some: I64,
    points: F64x2Out,
    corners: I32x2Out,
) -> None:
    for place in range(len(some)):
        i = some[place]
        own = rows[i]
        centre = poses[own, 9], poses[own, 10], poses[own, 11]
        for k in range(6):
            side = 3 * triangles[i] + k % 3
            twin, corners[i, k % 3] = twins[side], tails[side]
            if k >= 3:
                side = twin - twin % 3 + (twin + 2) % 3
            point = math.nan, math.nan, math.nan
            if side >= 0:
                point = add(row(vertices, tails[side]), centre, -1.0)
            for axis in range(3):
                turned = dot(point, (poses[own, axis], poses[own, 3 + axis], poses[own, 6 + axis]))
                points[6 * i + k, axis] = turned + poses[own, 12 + axis]
