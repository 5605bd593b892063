"""Which triangles lie straight over or under a point."""

import numpy as np

from rasterizer.figures.boxes import Boxes
from rasterizer.jit.arrays import F64, I64


class Rays:
    """Casts rays along z through (n, 3, 3) triangles."""

    def __init__(self, corners: F64) -> None:
        self._corners = corners
        a, b, c = corners.swapaxes(0, 1)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._boxes = Boxes(low[:, :2], high[:, :2])

    def through(self, point: F64) -> tuple[I64, I64]:
        """The triangles over the point, and those under it."""
        near = self._boxes.around(point[:2], point[:2])
        (x, y, z), following = (self._corners[near] - point).transpose(2, 1, 0), [1, 2, 0]
        areas = x * y[following] - y * x[following]  # Each is the weight of the opposite corner.
        # A ray through a side counts for the triangle on one hand of it.
        ties = np.where(y == y[following], x[following] - x, y - y[following])
        hands = np.sign(np.where(areas == 0, ties, areas))
        heights = (areas[0] * z[2] + areas[1] * z[0] + areas[2] * z[1]) * hands[0]
        heights *= (hands == hands[0]).all(axis=0)
        return near[heights > 0], near[heights < 0]
