"""A tree of boxes round points, in one array.

With n points, row n + i is point i, and row k covers rows 2k and 2k + 1 by holding the lesser
of each column. A box is stored as its low corner, then its negated high corner. Points come
in the order of `morton_codes`.
"""

from functools import cache

import numpy as np

from rasterizer.jit.arrays import F64, I64, I64x2, I64x2Out
from rasterizer.jit.decorators import helper, routine

GRID_BITS = 28  # Coordinates are whole numbers this long, so products of two fit in 64 bits.
EMPTY = 2**63 - 1


@routine
def refit(tree: I64x2Out, row: int) -> None:
    """Carry a change in one row up the tree."""
    changed = True
    while row > 1 and changed:
        row >>= 1
        changed = False
        for column in range(tree.shape[1]):
            value = min(tree[2 * row, column], tree[2 * row + 1, column])
            changed |= value != tree[row, column]
            tree[row, column] = value


@helper
def after(row: int) -> int:
    """The next row to visit once all below `row` is done with, or 1 at the end."""
    while row & 1:
        row >>= 1
    return row + 1


def morton_codes(cells: I64x2) -> I64:
    """How far along a Z-order curve each point is. Sorted by this, neighbours stay together."""
    dimensions = cells.shape[1]
    spaced = _spaced_bits(dimensions)
    places = np.zeros(len(cells), np.int64)
    for axis, column in enumerate(cells.T >> GRID_BITS - 20):
        places |= (spaced[column >> 10] << 10 * dimensions | spaced[column & 1023]) << axis
    return places


@cache
def _spaced_bits(stride: int) -> I64:
    """Each number of ten bits, with bit k moved to k times the stride."""
    return np.asarray(
        sum((np.arange(1024, dtype=np.int64) >> k & 1) << k * stride for k in range(10))
    )


def grid_scale(extent: F64 | float) -> F64:
    """The power of two that brings an extent just within the grid."""
    return np.asarray(np.ldexp(1.0, np.minimum(GRID_BITS - np.frexp(extent)[1], 1000)))
