"""How near is a tie."""

import numpy as np

from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.scene.scene import Scene
from rasterizer.visibility.occlusion import Tolerance

# Files hold six or seven digits, so points this share of the scene's size apart may be one point.
_ROUNDING = 2e-6
# In a close-up, the tolerance and the gap stay within these shares of the picture's longer side.
_MOST_TOLERANCE, _MOST_GAP = 2e-5, 5e-5


def tolerance_for(hull: F64x2, projection: Projection) -> Tolerance:
    """How near is a tie, for a scene within this box."""
    _, y, z, w = (row[:3] for row in projection.clip_from_offset)
    scale = tf.length(tf.cross(y, tf.unit(w)) if any(w) else y)  # Pixels to a unit, where w = 1.
    low, high = hull.tolist()
    rounding = max(_ROUNDING * tf.length(tf.subtract(high, low)), 1e-15 * max(map(abs, low + high)))
    left, top, right, bottom = projection.window
    side = max(right - left, bottom - top)
    limits = _MOST_TOLERANCE * side, _MOST_GAP * side
    return Tolerance(rounding * scale, *limits, tf.length(z) / scale, tf.length(w) / scale)


def world_tolerances(scene: Scene, projection: Projection) -> F64:
    """The tolerance at each object's centre, as a length in the world."""
    tolerance, (_, _, z, w) = tolerance_for(scene.hull, projection), projection.clip_from_offset
    across, up, ahead = ((scene.poses[:, 12:] - projection.origin) * w[:3]).T
    # The length of a pixel where w = 1. Either row may be constant.
    per_pixel = (tolerance.depth + tolerance.depth_rate) / (tf.length(z[:3]) + tf.length(w[:3]))
    return np.minimum(tolerance.per_w, tolerance.most * abs(across + up + ahead + w[3])) * per_pixel
