"""Triangles that are too thin to change a picture by hiding lines.

A hairline triangle is a small part of a pixel wide, and at least two of its sides are drawn. From
any point of it, one of those sides is no farther than its width. Either that side shows there, or
on the way to it lies the visible outline of something nearer. So all that such triangles hide runs
close beside a visible line, and is under its ink.
"""

import math

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import F64x2, I32x2, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import SCATTER
from rasterizer.visibility.edge_tables import place_of
from rasterizer.visibility.occlusion import corners_of

WIDTH = 1 / 8  # Pixels.
# The share of a crowd that must be hairlines. Through the gaps that they leave, more lines would
# have to be tested against all the other triangles.
_MOSTLY = 0.9
_POLLED, _PER_THREAD = 512, 10_000  # Triangles.


def without_hairlines(points: F64x2, triangles: I32x2, drawn: I32x2, threads: int) -> I32x2 | None:
    """The other triangles, if they are few, given the segments that are `drawn`."""
    polled = triangles[np.arange(_POLLED, dtype=np.int64) * SCATTER % len(triangles)]
    if _count_thin(points, polled) < _MOSTLY * _POLLED:
        return None
    table, kept = np.zeros(2 * len(drawn) + 1, np.int64), np.empty(len(triangles), np.bool_)
    _enter(drawn, table)

    def mark(start: int, stop: int) -> None:
        _mark_others(points, triangles[start:stop], table, kept[start:stop].view(np.uint8))

    threading.in_shares(mark, len(triangles), _PER_THREAD, threads)
    few = np.count_nonzero(kept) <= (1 - _MOSTLY) * len(kept)
    return triangles.compress(kept, axis=0) if few else None


@helper
def _is_thin(points: F64x2, triangles: I32x2, row: int) -> bool:
    """Its width is twice its area over its longest side."""
    p, q, r = corners_of(points, triangles, row)
    u, v, w = q - p, r - p, r - q
    longest = math.sqrt(max(u[0] ** 2 + u[1] ** 2, v[0] ** 2 + v[1] ** 2, w[0] ** 2 + w[1] ** 2))
    return bool(abs(u[0] * v[1] - u[1] * v[0]) <= WIDTH * longest)


@kernel
def _count_thin(points: F64x2, triangles: I32x2) -> int:
    count = 0
    for row in range(len(triangles)):
        count += int(_is_thin(points, triangles, row))
    return count


@kernel
def _enter(edges: I32x2, table: I64Out) -> None:
    for row in range(len(edges)):
        key, at = place_of(table, edges[row, 0], edges[row, 1])
        table[at] = key


@kernel
def _mark_others(points: F64x2, triangles: I32x2, table: I64Out, others: U8Out) -> None:
    for row in range(len(triangles)):
        sides = 0
        for k in range(3):
            at = place_of(table, triangles[row, k], triangles[row, k - 1 if k else 2])[1]
            sides += int(table[at] != 0)
        others[row] = int(sides < 2 or not _is_thin(points, triangles, row))
