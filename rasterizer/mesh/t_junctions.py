"""T-junction repair: closing cracks in a surface, so that they are not taken for borders.

Faces that meet at a T-junction, or at vertices that differ by rounding, share no edge. They do
once near vertices are merged and each open edge is cut at the vertices that lie on it.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2, I64Out, I64x2, I64x2Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.mesh.box_tree import EMPTY, GRID_BITS, after, morton_codes, refit

# An edge that passes this many boxes without meeting a point runs through a tangle, not along a
# crack. Following all such edges to their ends would take time that grows faster than their number.
_PATIENCE = 384
# Faces that overlap along a line could cut each other's edges without end.
_CUTS_PER_EDGE = 4


def repair_t_junctions(
    points: F64x2, pairs: I32x2, reach: float, share: float
) -> tuple[I32, I32, I64]:
    """Open edges as pieces that match where they overlap: tails, heads and each one's edge.

    `points` lie in the unit cube about the origin. A vertex is on an edge if it is within `reach`
    of it, and within this `share` of its length.
    """
    used, ends = np.unique(pairs, return_inverse=True)
    cells = ((points[used] + 0.5) * 2**GRID_BITS).astype(np.int64).clip(0, 2**GRID_BITS - 1)
    order = np.argsort(morton_codes(cells), kind="stable")
    used, cells, ends = used[order], cells[order], np.argsort(order)[ends]
    lengths = abs(cells[ends[:, 0]] - cells[ends[:, 1]]).max(axis=1)
    reaches = 1 + np.minimum(reach * 2**GRID_BITS, share * lengths)
    farthest = np.zeros(len(used))
    np.maximum.at(farthest, ends.ravel(), reaches.repeat(2))

    tree = np.vstack([np.full((len(used), 6), EMPTY), np.hstack([cells, -cells])])
    merged = np.full(len(used), -1, np.int64)
    _merge_near(tree, farthest, merged)
    ends = merged[ends]
    cuts = np.empty((_CUTS_PER_EDGE * len(ends), 3), np.int64)
    edge, along, point = cuts[: _find_cuts(tree, merged, ends, reaches, cuts)].T

    # Each edge's first end, then its cuts in order, then its last end.
    every, order = np.arange(len(ends)), np.lexsort((along, edge))
    source = np.concatenate([every, edge[order], every])
    stops = np.concatenate([ends[:, 0], point[order], ends[:, 1]])
    order = np.argsort(source, kind="stable")
    source, stops = source[order], used[stops[order]]
    piece = (source[:-1] == source[1:]) & (stops[:-1] != stops[1:])
    return stops[:-1][piece], stops[1:][piece], source[1:][piece]


@routine
def _next_near(tree: I64x2Out, row: int, a: int, b: int, reach: float) -> int:
    """The next point after `row` within `reach`, on each axis, of the segment between two points.

    All are rows of the tree. A search starts at 0, and ends when it gets 1.
    """
    row = after(row) if row else 2
    for _ in range(_PATIENCE):
        if row == 1:
            break
        enter, leave = 0.0, 1.0
        for k in range(3):
            low, high = tree[row, k] - tree[a, k] - reach, -tree[row, 3 + k] - tree[a, k] + reach
            per_step = 1.0 / (tree[b, k] - tree[a, k] + 1e-9)  # Never zero, on whole numbers.
            enter = max(enter, min(low * per_step, high * per_step))
            leave = min(leave, max(low * per_step, high * per_step))
        if enter > leave:
            row = after(row)
        elif 2 * row >= len(tree):
            return row
        else:
            row *= 2
    return 1


@helper
def _along(tree: I64x2Out, a: int, b: int, p: int) -> int:
    """(p - a)·(b - a)"""
    total = 0
    for k in range(3):
        total += (tree[p, k] - tree[a, k]) * (tree[b, k] - tree[a, k])
    return total


@kernel
def _merge_near(tree: I64x2Out, reaches: F64, merged: I64Out) -> None:
    """Fit a tree whose points are in place, and map each point to one that is within reach.

    `merged` starts as -1. Points join only a point that stays, so none moves far.
    """
    count = len(merged)
    for row in range(count, 2 * count):
        refit(tree, row)
    for point in range(count):
        if merged[point] < 0:
            row = 0
            while row != 1:
                row = _next_near(tree, row, count + point, count + point, reaches[point])
                if row > 1 and merged[row - count] < 0:
                    merged[row - count] = point


@kernel
def _find_cuts(tree: I64x2Out, merged: I64, edges: I64x2, reaches: F64, cuts: I64x2Out) -> int:
    """List (edge, how far along, point) for the points that lie on edges, and count them."""
    count, found = len(merged), 0
    for edge in range(len(edges)):
        a, b, row = count + edges[edge, 0], count + edges[edge, 1], 0
        while True:
            row = _next_near(tree, row, a, b, reaches[edge])
            if row == 1:
                break
            along = _along(tree, a, b, row)
            if merged[row - count] == row - count and 0 < along < _along(tree, a, b, b):
                if found == len(cuts):
                    return found
                cuts[found, 0], cuts[found, 1], cuts[found, 2] = edge, along, row - count
                found += 1
    return found
