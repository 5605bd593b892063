"""T-junction repair: closing cracks in a surface, so that they are not taken for borders.

Faces that meet at a T-junction, or at vertices that differ by rounding, share no edge. They do
once near vertices are merged and each open edge is cut at the vertices that lie on it.

The vertices are kept in an eight-wide tree of boxes, laid out as a heap. Block b has rows of lanes
for the low and the high corners of slots 8b + 1 to 8b + 8. With n blocks, a slot s below n is the
box round block s, and any other is point s - n.
"""

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    I32x2,
    I64Out,
    I64x2,
    I64x2Out,
    joined,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import bits, load, lowest_bit, vmax, vmin
from rasterizer.jit.vectors import Vector, dot, row, step
from rasterizer.mesh.box_tree import GRID_BITS, morton_codes
from rasterizer.mesh.vectors import Mask

_HIGH, _BLOCK = 24, 48
_DEEPEST = 12
# An edge that passes this many blocks without meeting a point runs through a tangle, not along a
# crack. Following all such edges to their ends would take time that grows faster than their number.
_PATIENCE = 96
# Faces that overlap along a line could cut each other's edges without end.
_CUTS_PER_EDGE = 4
_NO_CUTS = np.empty((0, 2), np.int64)
_SHARE = 3_000  # Edges that are worth waking another thread for.


def repair_t_junctions(
    points: F64x2, pairs: I32x2, reach: float, share: float, threads: int = 1
) -> tuple[I32, I32, I64] | None:
    """Open edges as pieces that match where they overlap: tails, heads and each one's edge. None
    if there is no crack.

    `points` lie in the unit cube about the origin. A vertex is on an edge if it is within `reach`
    of it, and within this `share` of its length.
    """
    numbers = np.zeros(len(points), np.int64)
    numbers[pairs] = 1
    used = numbers.nonzero()[0]
    cells = ((points.take(used, axis=0) + 0.5) * 2**GRID_BITS).astype(np.int64)
    cells = cells.clip(0, 2**GRID_BITS - 1)
    order = np.argsort(codes := morton_codes(cells), kind="stable")
    used, cells = used[order], cells.take(order, axis=0)
    places = cells.astype(np.float64)
    numbers[used] = np.arange(len(used))
    ends = numbers.take(pairs)
    x, y, z = abs(places.take(ends[:, 0], axis=0) - places.take(ends[:, 1], axis=0)).T
    reaches = 1 + np.minimum(reach * 2**GRID_BITS, share * np.maximum(np.maximum(x, y), z))
    farthest = np.zeros(len(used))
    np.maximum.at(farthest, ends.ravel(), reaches.repeat(2))

    tree = np.empty((len(used) // 7 + 1) * _BLOCK)
    merged, every = np.full(len(used), -1, np.int64), np.arange(len(used))
    farthest[_is_alone(cells, codes[order], farthest)] = 0.0
    _fit(places, tree)
    _search(places, tree, every.repeat(2).reshape(-1, 2), farthest, _stack(), merged, _NO_CUTS)
    ends = merged.take(ends)
    edge, point = _cuts(places, tree, ends, reaches, merged, threads).T
    if not len(edge) and (merged == every).all():
        return None

    # Each edge's first end, then its cuts in order, then its last end.
    first, last, between = (cells[some] for some in (*ends[edge].T, point))
    every = np.arange(len(ends))
    order = np.lexsort((((between - first) * (last - first)).sum(axis=1), edge))
    source = np.concatenate([every, edge[order], every])
    stops = np.concatenate([ends[:, 0], point[order], ends[:, 1]])
    order = np.argsort(source, kind="stable")
    source, stops = source[order], used[stops[order]].astype(np.int32)
    piece = (source[:-1] == source[1:]) & (stops[:-1] != stops[1:])
    return stops[:-1][piece], stops[1:][piece], source[1:][piece]


def _is_alone(cells: I64x2, codes: I64, reaches: F64) -> Mask:
    """Points that surely have no other within their reach. All that a box holds has codes between
    those of its corners, so it is enough that their neighbours in the order have not."""
    margins = reaches.astype(np.int64)[:, None] + 1
    alone = np.ones(len(codes), np.bool_)
    alone[1:] = codes[:-1] < morton_codes(np.maximum(cells - margins, 0))[1:]
    alone[:-1] &= codes[1:] > morton_codes(np.minimum(cells + margins, 2**GRID_BITS - 1))[:-1]
    return alone


def _cuts(places: F64x2, tree: F64, ends: I64x2, reaches: F64, merged: I64, threads: int) -> I64x2:
    """Rows of an edge and a point that lies on it. Edges that are near each other go together, and
    so find the tree's blocks in the cache."""
    order = np.sort(ends[:, 0] << 32 | np.arange(len(ends))) & 0xFFFFFFFF  # A quick argsort.
    most = _CUTS_PER_EDGE * len(ends)
    ends, reaches = ends.take(order, axis=0), reaches[order]

    def search(start: int, stop: int) -> I64x2:
        for room in sorted({_CUTS_PER_EDGE * max(stop - start, 1), most}):
            own, cuts = (ends[start:stop], reaches[start:stop]), np.empty((room, 2), np.int64)
            if len(cuts := cuts[: _search(places, tree, *own, _stack(), merged, cuts)]) < room:
                break
        cuts[:, 0] = order[start + cuts[:, 0]]
        return cuts

    return joined(threading.in_shares(search, len(ends), _SHARE, threads))[:most]


def _stack() -> I64:
    return np.empty(8 * _DEEPEST, np.int64)


@kernel
def _fit(points: F64x2, tree: F64Out) -> None:
    """Fill in the boxes. The last point is repeated in the slots that are left over."""
    blocks = len(tree) // _BLOCK
    for slot in range(8 * blocks, 0, -1):
        for axis in range(3):
            low = high = points[min(max(slot - blocks, 0), len(points) - 1), axis]
            if slot < blocks:
                at = slot * _BLOCK + 8 * axis
                low, high = tree[at], tree[at + _HIGH]
                for lane in range(at, at + 8):
                    low, high = min(low, tree[lane]), max(high, tree[lane + _HIGH])
            at = (slot - 1 >> 3) * _BLOCK + 8 * axis + (slot - 1 & 7)
            tree[at], tree[at + _HIGH] = low, high


@helper
def _near(tree: F64, block: int, start: Vector, per_step: Vector, reach: float) -> int:
    """The lanes of a block that are within `reach` of a segment, on each axis."""
    enter = load(tree, block * _BLOCK, 8) * 0.0
    leave = enter + 1.0
    for k in range(3):
        at = block * _BLOCK + 8 * k
        low = (load(tree, at, 8) - (start[k] + reach)) * per_step[k]
        high = (load(tree, at + _HIGH, 8) - (start[k] - reach)) * per_step[k]
        enter, leave = vmax(vmin(low, high), enter), vmin(vmax(low, high), leave)
    return bits(enter <= leave)


@kernel
def _search(
    points: F64x2,
    tree: F64,
    segments: I64x2,
    reaches: F64,
    stack: I64Out,
    merged: I64Out,
    cuts: I64x2Out,
) -> int:
    """List (segment, point) for the points that lie on segments and stay, and count them.

    With no room for `cuts`, segment p is just point p, and those near it are `merged` with it
    instead. That starts as -1. A reach of 0 spares the search. Points join only a point that stays,
    so none moves far.
    """
    blocks, found, merging = len(tree) // _BLOCK, 0, len(cuts) == 0
    for i in range(len(segments)):
        if merging:
            if merged[i] >= 0:
                continue
            merged[i] = i
            if reaches[i] == 0:
                continue
        a, b = segments[i, 0], segments[i, 1]
        run = step(points, a, b)
        # Never zero, on whole numbers.
        per_step = 1.0 / (run[0] + 1e-9), 1.0 / (run[1] + 1e-9), 1.0 / (run[2] + 1e-9)
        stack[0], depth, patience = 0, 1, _PATIENCE
        while depth and patience:
            depth, patience = depth - 1, patience - 1
            block = stack[depth]
            lanes = _near(tree, block, row(points, a), per_step, reaches[i])
            while lanes:
                slot = 8 * block + 1 + lowest_bit(lanes)
                lanes &= lanes - 1
                point = slot - blocks
                if point < 0:
                    stack[depth] = slot
                    depth += 1
                elif point < len(points):
                    patience = _PATIENCE
                    if merging:
                        merged[point] = i if merged[point] < 0 else merged[point]
                    elif merged[point] == point and (
                        0 < dot(run, step(points, a, point)) < dot(run, run)
                    ):
                        if found == len(cuts):
                            return found
                        cuts[found, 0], cuts[found, 1] = i, point
                        found += 1
    return found
