"""Cutting edges into the spans that are seen and the spans that faces hide."""

import numpy as np

from rasterizer import threads as threading
from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.curves.surface import surface_of
from rasterizer.jit.arrays import I64, F64x2, I32x2, joined
from rasterizer.mesh.mesh import Mesh
from rasterizer.projection.screen import Screen
from rasterizer.scene.scene import Scene
from rasterizer.visibility import splitting, tiles
from rasterizer.visibility.occlusion import Tolerance
from rasterizer.visibility.problem import Problem
from rasterizer.visibility.tiling import hidden_stretches

Runs = tuple[I32x2, I64]

# Files hold six or seven digits, so points this share of the scene's size apart may be one point.
_ROUNDING = 2e-6
# In a close-up, the tolerance and the gap stay within these shares of the picture's longer side.
_MOST_TOLERANCE, _MOST_GAP = 2e-5, 5e-5


def all_seen(runs: Runs) -> tuple[Runs, Runs]:
    pairs, starts = runs
    return runs, (pairs[:0], np.zeros_like(starts))


def split_by_faces(
    scene: Scene, projection: Projection, screen: Screen, runs: Runs, threads: int
) -> tuple[Runs, Runs]:
    """The visible and the hidden parts of runs of edges. Cuts add points to the screen."""
    pairs, starts = runs
    packing = scene.packing
    triangles = screen.clipped_triangles(whole := packing.gathered(_triangles))
    if not len(triangles) or not len(pairs):
        return all_seen(runs)
    tolerance = tolerance_for(scene.hull, projection)
    all_on_faces = len(whole) == packing.triangle_count and not packing.has_loose
    problem = Problem(screen.points, triangles, pairs, tolerance, all_on_faces)
    marks = problem.marks
    numbers = np.arange(max(len(triangles), len(pairs)), dtype=np.int32)
    everything = screen.box, numbers[: len(triangles)], numbers[: len(pairs)]

    def needed(cuts: F64x2) -> F64x2:
        """The cuts of the edges that turned out to be partly seen."""
        at = 4 * cuts[:, 0].astype(np.intp)
        return cuts.compress(marks[at + tiles.PART_SEEN] > marks[at + tiles.ALL_HIDDEN], axis=0)

    found = hidden_stretches(problem, *everything, threads)
    cuts = joined(threading.spread(needed, found, threads if len(pairs) > 500_000 else 1))
    cuts = cuts[np.argsort(2 * cuts[:, 0] + cuts[:, 1], kind="stable")]
    screen.make_room(screen.used + 2 * len(cuts))
    seen, unseen = (
        splitting.Runs(np.empty((len(pairs) + len(cuts), 2), np.int32), np.zeros_like(starts))
        for _ in range(2)
    )
    known = screen.points, screen.used, pairs, starts, tolerance, marks, cuts
    screen.used = splitting.split_edges(*known, seen, unseen)
    return (seen.pairs[: seen.starts[-1]], seen.starts), (
        unseen.pairs[: unseen.starts[-1]],
        unseen.starts,
    )


def _triangles(mesh: Mesh) -> I32x2:
    return surface_of(mesh).triangles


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
