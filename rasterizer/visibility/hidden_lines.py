"""Cutting edges into the spans that are seen and the spans that faces hide."""

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import F64x2, joined
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene
from rasterizer.visibility import splitting, tiles
from rasterizer.visibility.problem import Problem
from rasterizer.visibility.tiling import hidden_stretches
from rasterizer.visibility.tolerances import tolerance_for


def split_by_faces(
    scene: Scene,
    projection: Projection,
    screen: Screen,
    runs: Runs,
    loose: NDArray[np.bool_] | None,
    threads: int,
) -> tuple[Runs, Runs]:
    """The visible and the hidden parts of runs of segments. Cuts add points to the screen.

    `loose` marks the sources that may not lie on a triangle.
    """
    pairs, starts, _ = runs
    triangles = screen.clipped_triangles(scene.packing.gathered(triangles_of))
    if not len(triangles) or not len(pairs):
        return runs, runs.emptied()
    tolerance = tolerance_for(scene.hull, projection)
    problem = Problem(screen.points, triangles, pairs, tolerance, loose is None)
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
    room = len(pairs) + len(cuts)
    seen, unseen = (
        splitting.Output(
            np.empty((room, 2), np.int32), np.zeros_like(starts), np.empty(room, np.int32)
        )
        for _ in range(2)
    )
    known = screen.points, screen.used, pairs, starts, tolerance, marks, cuts
    screen.used = splitting.split_edges(*known, seen, unseen)
    return runs.refined(*seen), runs.refined(*unseen)
