"""Every tolerance of hidden-line removal, with its reason.

Coordinates are rounded, so a line on a face or behind a seam is never exactly there. Tolerances
settle such ties, and never move a cut. Each object has two, which follow from its own mesh:

- `rounding` is how far apart a line and a face of it may be, that were flush before its file
  rounded them. A face does not hide an edge that is nowhere farther behind it than that.
- `e` is at least as much, but is kept too small to see. An edge that is nowhere more than e behind
  a face lies on it too, and one nowhere more than e outside a side is within it, so that no seam
  lets it through.

Between two objects, the greater tolerance says whether a line lies on a face. A stretch shorter
than a `gap` is not worth a cut of its own.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64, I32, F64x2, frozen
from rasterizer.mesh.derived import derived
from rasterizer.mesh.precision import precision_of

if TYPE_CHECKING:  # Kernels are compiled again whenever a file that they import changes.
    from rasterizer.camera.lenses import Row
    from rasterizer.camera.projection import Projection, Window
    from rasterizer.scene.packing import Packing
    from rasterizer.scene.scene import Scene

# Ties. These decide what is drawn.
# Of an object's size, the least e. Numbers that were rounded to six or seven digits and then
# transformed no longer show it.
_UNSEEN_ROUNDING = 2e-6
_MAX_ROUNDING = 0.02  # Of an object's size. Numbers that coarse were typed, and are exact.
_ARITHMETIC = 1e-15  # Of the distance from the origin, the least e: a few roundings in float64.
_DEPTH_RANGE = 1e-11  # Of the scene's size, the least e: its depths all share one scale.
_ALIKE = 1.01  # Objects whose tolerances are within this ratio share the least.
GAP = 50.0  # In e: a crack e wide, crossed at one degree, exposes this much of a line.
_MAX_E, _MAX_GAP = 2e-5, 5e-5  # Of the picture's longer side, so that no close-up shows them.
SLOPE_BIAS = 2.0  # Edge and face may each be e aside, which is e·slope in depth.
MAX_REACH = 8.0  # In a triangle's range of depth: limits that, or an edge-on one hides nothing.
SLIVER = 1e-9  # Height over length. The plane of a thinner triangle is only noise.

# Crowds, which are sampled.
MAX_CELL = 1 / 192  # Of the picture's longer side. An edge gets 255 samples in each cell.
SAMPLED_GAP = 1 / 6  # In gaps. A blade of grass is often thinner than a whole one.
# In max_e. A smaller triangle is left out: a crowd of those hides next to nothing that samples can
# tell, so each of its edges would be tried against all of it.
SPECK = 1 / 16
DENT = 1e-5  # Of a solid's size. With no deeper dent than rounding makes, it counts as convex.
SINGLE = 5e-7  # Of a tile's size or range of depth: a few roundings in float32.

# Margins that keep the shortcuts conservative.
BIN_MARGIN = 2.0  # In max_e: an edge may be e outside a tile, and a triangle e beyond that.
TILE_OVERLAP = 1e-9  # Pixels. Cuts made in neighbouring tiles must meet despite rounding.
CLEARANCE = 4.0  # In max_e of depth: room behind an occluding layer, so that no tie spans it.
THIN = 8.0  # In errors of float32: a triangle that is no higher has no plane worth trusting.
SURE = 1.5  # In ties: float32 takes a line as hidden only this far behind a face.
INSET = 0.4  # In gaps. Ends pulled in miss triangles that only touch them; two stay under a gap.
MIN_LENGTH, MIN_SPREAD = 4.0, 1 / 16  # In e: a smaller bundle is not split along, or across.

# Guards against dividing by zero. They change how tight a bound is, never an answer.
TINY = 1e-100  # Far below any length in pixels, and its square is still a normal float.
SMALL = 1e-20  # The same in float32, with room to multiply by its reciprocal.
MIN_AREA = 1e-6  # In box keys squared: edge-on triangles have no mean slope.
RIDGE, RIDGE_E = 1e-13, 1e-6  # Of the variance and of e²: regularise a fit to collinear points.
HUGE = 1e200  # A sliver's box and slopes, so that it overlaps nothing and hides nothing.


class Tolerance(NamedTuple):
    """One frame's tolerances. Lengths in the world, times `scale` over w, are pixels."""

    # For each point, its object's e and rounding in the world. The last row stands for all later
    # points, whose objects are not known, and holds the least of each.
    errors: F64x2
    scale: float
    min_error: float
    max_rounding: float
    gap_times_w: float
    max_e: float
    max_gap: float
    max_cell: float
    pixel_depth: float  # One pixel's worth of depth at z is pixel_depth + pixel_depth_rate·z.
    pixel_depth_rate: float


def tolerance_for(scene: "Scene", projection: "Projection") -> Tolerance:
    scale, *others = _screen_scales(projection.clip_from_offset, projection.window)
    least, unseen = _scene_errors(*scene.bounding_box.ravel().tolist())
    _, errors, rounding = _errors(scene.packing)
    # A crack in any object may expose any other's lines, so all share one gap.
    gap = GAP * max(unseen, least, rounding) * scale
    return Tolerance(errors, scale, least, rounding, gap, *others)


@lru_cache(maxsize=4)  # Small frames feel even this arithmetic, and ask for it more than once.
def _screen_scales(rows: tuple["Row", ...], window: "Window") -> tuple[float, ...]:
    """`Tolerance.scale`, then its fields from `max_e` on."""
    y, z, w = rows[1][:3], rows[2][:3], rows[3][:3]
    scale = tf.length(tf.cross(y, tf.unit(w)) if any(w) else y)
    side = max(window[2] - window[0], window[3] - window[1])
    limits = _MAX_E * side, _MAX_GAP * side, MAX_CELL * side
    return scale, *limits, tf.length(z) / scale, tf.length(w) / scale


@lru_cache(maxsize=4)
def _scene_errors(*box: float) -> tuple[float, float]:
    """The least e in a scene with this bounding box, and the e of an object that filled it."""
    size = tf.length((box[3] - box[0], box[4] - box[1], box[5] - box[2]))
    return max(_ARITHMETIC * max(map(abs, box)), _DEPTH_RANGE * size), _UNSEEN_ROUNDING * size


def with_owners(tolerance: Tolerance, scene: "Scene", points: I32, objects: I32) -> Tolerance:
    """The same, knowing the objects of some points that are no vertices."""
    more = tolerance.errors[-1:].repeat(int(points.max()) + 2 - len(tolerance.errors), axis=0)
    errors = np.concatenate([tolerance.errors, more])
    errors[points] = _errors(scene.packing)[0][objects]
    return tolerance._replace(errors=errors)


def world_tolerances(scene: "Scene", projection: "Projection") -> F64:
    """Each object's e at its centre, as a length in the world."""
    tolerance, w = tolerance_for(scene, projection), projection.clip_from_offset[3]
    across, up, ahead = ((scene.poses[:, 12:] - projection.origin) * w[:3]).T
    limits: F64 = abs(across + up + ahead + w[3]) * (tolerance.max_e / tolerance.scale)
    return np.minimum(np.maximum(_errors(scene.packing)[0][:, 0], tolerance.min_error), limits)


@derived
def _errors(packing: "Packing") -> tuple[F64x2, F64x2, float]:
    """Each object's errors, each point's, and the greatest rounding. Motion changes none."""
    squares = packing.at_rest[0][:, :9].T ** 2
    x, y, z = squares[0::3] + squares[1::3] + squares[2::3]  # Each axis's length, squared.
    width, height, depth = (2 * packing.halves) ** 2
    size = np.sqrt(x * width + y * height + z * depth)
    # A line and a face may each be off by the precision along all three axes.
    rounding = np.sqrt(x + y + z)
    for mesh, rows, *_ in packing.groups:
        rounding[rows] *= 2 * precision_of(mesh)
    errors = np.zeros((max(len(size), 1), 2))
    errors[: len(size), 1] = rounding = np.where(rounding < _MAX_ROUNDING * size, rounding, 0.0)
    errors[: len(size), 0] = np.maximum(_UNSEEN_ROUNDING * size, rounding)
    of_points = errors.min(0, keepdims=True)
    # One row may serve all, as for a fleet of one mesh.
    if len(errors) > 1 and (errors > _ALIKE * of_points).any():
        of_points = np.concatenate([errors.repeat(packing.table[:, 2], axis=0), of_points])
    return errors, frozen(of_points), float(errors[:, 1].max())
