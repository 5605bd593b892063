"""Where a section's plane lies in a scene, and which of its sides is removed."""

from typing import Any, NamedTuple

import numpy as np

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import View, camera_for
from rasterizer.camera.view_names import DEFAULT_ANGLES
from rasterizer.curves.posed import summed
from rasterizer.errors import RasterizerError
from rasterizer.figures.planes import parse_plane
from rasterizer.jit.arrays import F64
from rasterizer.limits import DEFAULT_SIZE
from rasterizer.mesh.vectors import dots
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector


class CuttingPlane(NamedTuple):
    """The plane's coordinates. Its normal points to the side that is removed."""

    origin: F64
    right: F64
    up: F64
    normal: F64
    diagonal: float  # The scene's.

    def flat(self, points: F64) -> F64:
        offsets = points - self.origin
        return np.stack([dots(offsets, self.right), dots(offsets, self.up)], -1)

    def heights(self, vertices: F64, pose: F64, tolerance: float) -> tuple[F64, F64]:
        """Those of a posed mesh's vertices, or 0 if within the tolerance; and the normal in the
        mesh's coordinates."""
        normal = summed(pose[:9].reshape(3, 3) * self.normal)
        heights = np.full(len(vertices), summed((pose[12:] - self.origin) * self.normal))
        for axis in np.flatnonzero(normal):
            heights += (vertices[:, axis] - pose[9 + axis]) * normal[axis]
        heights[abs(heights) <= tolerance] = 0.0
        return heights, normal

    def lifted(self, points: F64) -> F64:
        return self.origin + points[..., :1] * self.right + points[..., 1:] * self.up


def cutting_plane(
    scene: Scene, plane: Any, toward: Any = None, up: Vector | None = None
) -> CuttingPlane:
    """By default, the side that goes is the front, the right or the top."""
    normal, offset = parse_plane(plane)
    low, high = scene.bounds.tolist()
    middle, size = tf.add(low, tf.subtract(high, low), 0.5), tf.length(tf.subtract(high, low))
    level = tf.dot(normal, middle)
    ahead, behind = scene.reach([(*normal, 0.0), (*tf.scaled(normal, -1.0), 0.0)], middle)
    shift = (ahead - behind) / 2 if offset is None else offset - level
    if not -behind - 1e-6 * size <= shift <= ahead + 1e-6 * size:
        raise RasterizerError(
            f"the section's plane at {level + shift:g} misses the model, "
            f"which reaches from {level - behind:g} to {level + ahead:g} that way"
        )
    origin, up = tf.add(middle, normal, shift), up or checks.axis("up", scene.up or "y")
    usual = tf.direction(DEFAULT_ANGLES[0], -DEFAULT_ANGLES[1], up)
    ways = usual if toward is None else _way(scene, toward, origin), usual, normal
    side = next(s for way in ways if abs(s := tf.dot(way, normal)) > 1e-9 * tf.length(way))
    normal = normal if side > 0 else tf.scaled(normal, -1.0)
    right, top, _ = Camera(normal, up=up).axes
    return CuttingPlane(np.array(origin), np.array(right), np.array(top), np.array(normal), size)


def _way(scene: Scene, toward: Any, origin: Vector) -> Vector:
    """From the plane's origin to the eye."""
    if isinstance(toward, str):
        return checks.axis("toward", toward)
    if not isinstance(toward, Camera | View):
        return tf.subtract(checks.vector("toward", toward), origin)
    x, y, z, w = camera_for(toward, scene, DEFAULT_SIZE).projection(DEFAULT_SIZE).eye
    return tf.add((x, y, z), origin, -w)
