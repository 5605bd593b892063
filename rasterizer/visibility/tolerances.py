"""Every tolerance of hidden-line removal, with its reason.

Coordinates are rounded, so a line on a face or behind a seam is never exactly there. Each edge
has a tolerance `e`, in pixels, which settles such ties and never moves a cut:

- An edge that is nowhere more than e behind a face lies on it, and the face does not hide it.
- An edge that is nowhere more than e outside a side is within it, so no seam lets it through.
- A stretch shorter than a `gap` is not worth a cut of its own.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64

if TYPE_CHECKING:
    from rasterizer.camera.projection import Projection
    from rasterizer.scene.scene import Scene

# Ties. These decide what is drawn.
_ROUNDING = 2e-6  # Of the scene's size: files hold six or seven digits.
_ARITHMETIC = 1e-15  # Of the distance from the origin: a few roundings in float64.
GAP = 50.0  # In e: a crack e wide, crossed at one degree, exposes this much of a line.
_MAX_E, _MAX_GAP = 2e-5, 5e-5  # Of the picture's longer side, so that no close-up shows them.
SLOPE_BIAS = 2.0  # Edge and face may each be e aside, which is e·slope in depth.
SLIVER = 1e-9  # Height over length. The plane of a thinner triangle is only noise.

# Margins that keep the shortcuts conservative.
BIN_MARGIN = 2.0  # In max_e: an edge may be e outside a tile, and a triangle e beyond that.
TILE_OVERLAP = 1e-9  # Pixels. Cuts made in neighbouring tiles must meet despite rounding.
CLEARANCE = 4.0  # In max_e of depth: room behind an occluding layer, so that no tie spans it.
EDGE_ON = 1e-6  # Pixels x max_e. The sign of a smaller area does not give a triangle's winding.
ON_SIDE = 1e-5  # Barycentric. A tile's centre this near a side counts for both triangles.
INSET = 0.4  # In gaps. Ends pulled in miss triangles that only touch them; two stay under a gap.
MIN_LENGTH, MIN_SPREAD = 4.0, 1 / 16  # In e: a smaller bundle is not split along, or across.

# Guards against dividing by zero. They change how tight a bound is, never an answer.
TINY = 1e-100  # Far below any length in pixels, and its square is still a normal float.
MIN_AREA = 1e-6  # In box keys squared: edge-on triangles have no mean slope.
RIDGE, RIDGE_E = 1e-13, 1e-6  # Of the variance and of e²: regularise a fit to collinear points.
HUGE = 1e200  # A sliver's box and slopes, so that it overlaps nothing and hides nothing.


class Tolerance(NamedTuple):
    """One frame's tolerances, on the screen."""

    e_times_w: float
    max_e: float
    max_gap: float
    pixel_depth: float  # One pixel's worth of depth at z is pixel_depth + pixel_depth_rate·z.
    pixel_depth_rate: float


def tolerance_for(scene: "Scene", projection: "Projection") -> Tolerance:
    _, y, z, w = (row[:3] for row in projection.clip_from_offset)
    scale = tf.length(tf.cross(y, tf.unit(w)) if any(w) else y)  # Pixels to a unit, where w = 1.
    low, high = scene.hull.tolist()
    size, reach = tf.length(tf.subtract(high, low)), max(map(abs, low + high))
    left, top, right, bottom = projection.window
    side = max(right - left, bottom - top)
    error, limits = max(_ROUNDING * size, _ARITHMETIC * reach), (_MAX_E * side, _MAX_GAP * side)
    return Tolerance(error * scale, *limits, tf.length(z) / scale, tf.length(w) / scale)


def world_tolerances(scene: "Scene", projection: "Projection") -> F64:
    """The tolerance at each object's centre, as a length in the world."""
    tolerance, (_, _, z, w) = tolerance_for(scene, projection), projection.clip_from_offset
    across, up, ahead = ((scene.poses[:, 12:] - projection.origin) * w[:3]).T
    # The length of a pixel where w = 1. Either row may be constant.
    pixel = tolerance.pixel_depth + tolerance.pixel_depth_rate
    pixel /= tf.length(z[:3]) + tf.length(w[:3])
    limits: F64 = tolerance.max_e * abs(across + up + ahead + w[3])
    return np.minimum(tolerance.e_times_w, limits) * pixel
