"""A group's objects as a source of lines sees them: in their mesh's own coordinates."""

from typing import NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.curves.posed import inverses_of
from rasterizer.curves.segments import Segments
from rasterizer.jit.arrays import F64, F64x2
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


def instances_of(scene: Scene, projection: Projection, groups: list[Group]) -> list[Instances]:
    each = scene.poses, *sights_of(scene, projection), inverses_of(scene)[1]
    count = scene.packing.point_count
    if len(scene.poses) == 1:
        return [Instances(*group[:3], count, projection, *each) for group in groups]
    return [
        Instances(mesh, rows, first, count, projection, *(array[rows] for array in each))
        for mesh, rows, first, *_ in groups
    ]


def sights_of(scene: Scene, projection: Projection) -> tuple[F64x2, F64]:
    """The `eyes` and the `blurs` of all of a scene's objects."""
    inverse, shrinks = inverses_of(scene)
    return _eyes(scene.poses, inverse, projection), world_tolerances(scene, projection) * shrinks


def _eyes(poses: F64x2, inverse: F64, projection: Projection) -> F64x2:
    # For one object, plain numbers are several times as fast as arrays.
    x, y, z, w = projection.eye
    single = len(poses) == 1
    pose = poses[0].tolist() if single else poses.T
    rows = inverse[0].tolist() if single else inverse.transpose(1, 2, 0)
    offset = x - w * pose[12], y - w * pose[13], z - w * pose[14]
    eye = [tf.dot(rows[k], offset) + w * pose[9 + k] for k in range(3)]
    return np.array([[*eye, w]]) if single else np.column_stack([*eye, np.full(len(poses), w)])
