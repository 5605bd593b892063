"""One frame's question of visibility, as tiles and bundles both take it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, I32x2
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.visibility.occlusion import Tolerance

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Problem:
    """Which stretches of the pairs do the triangles hide? `marks` is as in `kernels.tiles`."""

    def __init__(
        self,
        points: F64x2,
        triangles: I32x2,
        pairs: I32x2,
        tolerance: Tolerance,
        all_on_faces: bool,
    ) -> None:
        self.all_on_faces = all_on_faces
        self.geometry = points, triangles, pairs, tolerance
        self.points, self.triangles, self.pairs, self.tolerance = self.geometry
        self.marks = np.zeros(4 * len(pairs), np.uint8)

    @cached_property
    def mates(self) -> I32:
        """For each side of each triangle, the next side along the same edge."""
        return link_sides(*sides_of(self.triangles), len(self.points))


def listed(find: Callable[[F64x2], int], guess: int) -> F64x2:
    """The rows of cuts that a kernel finds, with a second try if they did not fit."""
    cuts = np.empty((guess + 256, 3))
    while (count := find(cuts)) > len(cuts):
        cuts = np.empty((count, 3))
    return cuts[:count]
