"""Which of many boxes hold another, asked for one after another."""

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.mesh.box_tree import grid_scale, morton_codes

_WIDE = 128  # The children of a node. numpy tests so many in about the time of one.
_SCANS = 32  # Testing every box this often costs about as much as making the tree.


class Boxes:
    """Boxes along the axes, from (n, 2) or (n, 3) corners. Each is kept as in `box_tree`."""

    def __init__(self, lows: F64x2, highs: F64x2) -> None:
        self._columns = np.empty((2 * lows.shape[1], len(lows)))
        np.concatenate([lows.T, -highs.T], out=self._columns)
        self._levels, self._order = [self._columns[None]], np.arange(len(lows))
        self._asked = 0

    def around(self, low: F64, high: F64) -> I64:
        """The rising numbers of those that hold the box between two corners, if only just."""
        self._asked += 1
        if self._asked == _SCANS and len(self._order) > _WIDE * _SCANS:
            self._make_tree()
        root, *levels = self._levels
        limits = np.concatenate([low, -high])[:, None]
        found = (root[0] <= limits).all(axis=0).nonzero()[0]
        for level in levels:
            nodes, children = (level[found] <= limits).all(axis=1).nonzero()
            found = found[nodes] * _WIDE + children
        return np.asarray(np.sort(self._order[found]))

    def _make_tree(self) -> None:
        """Each level is (nodes, columns, children), and the root's comes first."""
        middles = np.subtract(*np.split(self._columns, 2)).T
        middles -= middles.min(axis=0)
        cells = (middles * grid_scale(middles.max())).astype(np.int64)
        self._order = morton_codes(cells).argsort()
        columns, self._levels = self._columns.take(self._order, axis=1), []
        while columns.shape[1] > 1:
            columns = np.pad(
                columns, [(0, 0), (0, -columns.shape[1] % _WIDE)], constant_values=np.inf
            )
            nodes = columns.reshape(len(columns), -1, _WIDE)
            self._levels.insert(0, nodes.swapaxes(0, 1))
            columns = nodes.min(axis=2)
