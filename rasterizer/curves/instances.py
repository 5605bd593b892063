"""A group's objects as a source of lines sees them: in their mesh's own coordinates."""

from typing import NamedTuple

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.segments import Kind, Segments
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.packing import Group
from rasterizer.scene.placing import Points
from rasterizer.scene.scene import Scene
from rasterizer.visibility.tolerances import world_tolerances


class Instances(NamedTuple):
    """Row i of each array is the instance in row `rows.start + i` of the packing.

    eyes: the homogeneous eye, in the mesh's coordinates.
    blurs: the tolerance with which its lines will be hidden, as a length in those coordinates.
    pixels: the length of a pixel at its middle, likewise.
    """

    mesh: Mesh
    rows: slice
    first_point: int
    first_made_point: int
    poses: F64x2
    eyes: F64x2
    blurs: F64
    pixels: F64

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
        chosen = np.arange(len(self.poses)) if only is None else np.array([only])
        firsts = self.first_made_point + len(points) * np.arange(len(chosen))
        table = np.column_stack([0 * firsts, firsts, 0 * firsts + len(points)])
        pairs = (pairs + firsts[:, None, None]).reshape(-1, 2).astype(np.int32)
        objects = (chosen + self.rows.start).astype(np.int32).repeat(len(faces))
        made = Points(np.ascontiguousarray(points), table, self.poses[chosen])
        segments = Segments.of(pairs, objects, kind)
        return segments._replace(faces=np.tile(faces, len(chosen)), points=(made,))


def instances_of(scene: Scene, projection: Projection, groups: list[Group]) -> list[Instances]:
    poses, (*eye, w) = scene.poses, projection.eye
    inverse = inverse_axes(poses)
    eyes = np.full((len(poses), 4), w)
    eyes[:, :3] = _summed(inverse * (eye - w * poses[:, 12:])[:, None]) + w * poses[:, 9:12]
    shrinks = np.sqrt(_summed(inverse * inverse).max(1))
    blurs = world_tolerances(scene, projection) * shrinks
    pixels = projection.pixel_lengths(poses[:, 12:]) * shrinks
    count = scene.packing.point_count
    return [
        Instances(mesh, rows, first, count, poses[rows], eyes[rows], blurs[rows], pixels[rows])
        for mesh, rows, first, *_ in groups
    ]


def inverse_axes(poses: F64x2) -> F64:
    """For each pose, the (3, 3) rows that take a vector in the world to the mesh's coordinates."""
    axes = poses[:, :9].reshape(-1, 3, 3)
    sizes = abs(axes).max(axis=2, keepdims=True)  # Taken out, so that no product overflows.
    axes = axes / sizes
    a, b = axes[:, (1, 2, 0)], axes[:, (2, 0, 1)]
    rows = a[..., (1, 2, 0)] * b[..., (2, 0, 1)] - a[..., (2, 0, 1)] * b[..., (1, 2, 0)]
    return np.asarray(rows / (_summed(rows * axes)[..., None] * sizes))


def _summed(triples: F64) -> F64:
    return triples[..., 0] + triples[..., 1] + triples[..., 2]
