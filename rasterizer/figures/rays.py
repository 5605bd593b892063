"""Which triangles lie straight over or under a point."""

import numpy as np

from rasterizer.jit.arrays import F64, I64


class Rays:
    """Casts rays along z through (n, 3, 3) triangles."""

    def __init__(self, corners: F64) -> None:
        self._corners = corners
        self._low, self._high = corners.min(axis=1).T.copy(), corners.max(axis=1).T.copy()

    def through(self, point: F64) -> tuple[I64, I64]:
        """The triangles over the point, and those under it."""
        low, high, (px, py, _) = self._low, self._high, point
        near = np.flatnonzero((low[0] <= px) & (px <= high[0]) & (low[1] <= py) & (py <= high[1]))
        (x, y, z), following = (self._corners[near] - point).transpose(2, 1, 0), [1, 2, 0]
        areas = x * y[following] - y * x[following]  # Each is the weight of the opposite corner.
        # A ray through a side counts for the triangle on one hand of it.
        ties = np.where(y == y[following], x[following] - x, y - y[following])
        hands = np.sign(np.where(areas == 0, ties, areas))
        heights = (areas[0] * z[2] + areas[1] * z[0] + areas[2] * z[1]) * hands[0]
        heights *= (hands == hands[0]).all(axis=0)
        return near[heights > 0], near[heights < 0]
