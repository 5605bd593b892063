"""A group's objects as a source of lines sees them: in their mesh's own coordinates."""

from typing import NamedTuple

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.posed import instanced_segments, inverses_of, summed
from rasterizer.curves.segments import Kind, Segments
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.packing import Group
from rasterizer.scene.scene import Scene
from rasterizer.visibility.tolerances import world_tolerances


class Instances(NamedTuple):
    """Row i of each array is the instance in row `rows.start + i` of the packing.

    eyes: the homogeneous eye, in the mesh's coordinates.
    blurs: the tolerance with which its lines will be hidden, as a length in those coordinates.
    shrinks: about how long a unit of the world is in them.
    """

    mesh: Mesh
    rows: slice
    first_point: int
    first_made_point: int
    projection: Projection
    poses: F64x2
    eyes: F64x2
    blurs: F64
    shrinks: F64

    @property
    def pixels(self) -> F64:
        """The length of a pixel at each instance's middle, in the mesh's coordinates."""
        return self.projection.pixel_lengths(self.poses[:, 12:]) * self.shrinks

    def along_edges(self, found: Segments) -> Segments:
        """Segments whose objects count the instances, and whose points count on through their
        vertices, as the scene numbers both."""
        if not self.first_point:
            return found
        pairs, objects = found.pairs + np.int32(self.first_point), found.objects
        return found._replace(pairs=pairs, objects=objects + np.int32(self.rows.start))

    def across_faces(
        self, kind: Kind, points: F64x2, pairs: I32x2, faces: I32, only: int | None = None
    ) -> Segments:
        """Segments between new points in the mesh's coordinates, on all instances or `only` one."""
        poses = self.poses if only is None else self.poses[only : only + 1]
        row = self.rows.start + (only or 0)
        return instanced_segments(poses, row, self.first_made_point, kind, points, pairs, faces)


def instances_of(scene: Scene, projection: Projection, groups: list[Group]) -> list[Instances]:
    poses, (*eye, w), (inverse, shrinks) = scene.poses, projection.eye, inverses_of(scene)
    eyes = np.full((len(poses), 4), w)
    eyes[:, :3] = summed(inverse * (eye - w * poses[:, 12:])[:, None]) + w * poses[:, 9:12]
    each = poses, eyes, world_tolerances(scene, projection) * shrinks, shrinks
    count = scene.packing.point_count
    return [
        Instances(mesh, rows, first, count, projection, *(array[rows] for array in each))
        for mesh, rows, first, *_ in groups
    ]
