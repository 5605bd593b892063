"""Handing the edges that a tile gave up on to the bundles kernel."""

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, F64x2
from rasterizer.visibility import bundles, shafts, tiles
from rasterizer.visibility.problem import Box, Problem, listed


def bundled_stretches(
    problem: Problem, box: Box, faces: I32, edges: I32, threads: int
) -> list[F64x2]:
    """The hidden stretches of the chosen edges within a box, as (edge, start, stop)."""
    problem.marks[4 * edges + tiles.PART_SEEN] = 1  # So that their stretches alone decide.
    mirrored, mates = np.array(box) * (1, 1, -1, -1), problem.mates

    def find(chosen: I32, cuts: F64x2) -> int:
        scratch = bundles.Scratch(
            np.empty(shafts.SHAFT),
            np.empty((8 * len(chosen), shafts.PIECE)),
            np.empty((256, 3), np.int32),
            np.full(len(chosen), -1, np.int32),
            np.empty_like(faces),
            np.zeros(len(problem.triangles), np.int32),
        )
        known = *problem.geometry, mirrored, faces.copy(), chosen, mates
        return bundles.hide_in_bundles(*known, scratch, cuts)

    def work(chosen: I32) -> F64x2:
        return listed(lambda cuts: find(chosen, cuts), 16 * len(chosen))

    # The shares do not follow the threads, because a cut's last bits depend on its bundle.
    return threading.spread(work, np.array_split(edges, 4 if len(edges) > 4000 else 1), threads)
