"""Triangles that are too thin to change a picture by hiding lines.

A hairline triangle is a small part of a pixel wide, and at least two of its sides are drawn. From
any point of it, one of those sides is no farther than its width. Either that side shows there, or
on the way to it lies the visible outline of something nearer. So all that such triangles hide runs
close beside a visible line, and is under its ink.
"""

import math

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import F64Out, F64x2, I32x2, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import SCATTER
from rasterizer.visibility.edge_tables import fetch_place, place_of
from rasterizer.visibility.occlusion import corners_of
from rasterizer.visibility.tolerances import TINY

WIDTH = 1 / 8  # Pixels.
# Through the gaps that hairlines leave, more lines must be tested against the other triangles. So
# those must be no more than the first share of all; or the second, of those under a pixel wide,
# which cut each line that they cross and hide little of it.
_OTHERS, _NARROW = 0.1, 0.02
_POLLED, _PER_THREAD, _AHEAD = 1024, 10_000, 8  # Triangles.


def without_hairlines(points: F64x2, triangles: I32x2, drawn: I32x2, threads: int) -> I32x2 | None:
    """The other triangles, if they are few, given the segments that are `drawn`."""
    polled = triangles[np.arange(_POLLED, dtype=np.int64) * SCATTER % len(triangles)]
    _measure(points, polled, widths := np.empty(_POLLED))
    wider = widths[widths > WIDTH]
    if len(wider) > _OTHERS * _POLLED or np.count_nonzero(wider < 1) > _NARROW * _POLLED:
        return None
    table, kept = np.zeros(2 * len(drawn) + 1, np.int64), np.empty(len(triangles), np.bool_)
    _enter(drawn, table)

    def mark(start: int, stop: int) -> None:
        _mark_others(points, triangles[start:stop], table, kept[start:stop].view(np.uint8))

    threading.in_shares(mark, len(triangles), _PER_THREAD, threads)
    few = np.count_nonzero(kept) <= _OTHERS * len(kept)
    return triangles.compress(kept, axis=0) if few else None


@helper
def _width(points: F64x2, triangles: I32x2, row: int) -> float:
    """Twice its area over its longest side."""
    p, q, r = corners_of(points, triangles, row)
    u, v, w = q - p, r - p, r - q
    longest = math.sqrt(max(u[0] ** 2 + u[1] ** 2, v[0] ** 2 + v[1] ** 2, w[0] ** 2 + w[1] ** 2))
    return float(abs(u[0] * v[1] - u[1] * v[0]) / (longest + TINY))


@kernel
def _measure(points: F64x2, triangles: I32x2, widths: F64Out) -> None:
    for row in range(len(triangles)):
        widths[row] = _width(points, triangles, row)


@kernel
def _enter(edges: I32x2, table: I64Out) -> None:
    for row in range(len(edges)):
        soon = min(row + 3 * _AHEAD, len(edges) - 1)
        fetch_place(table, edges[soon, 0], edges[soon, 1])
        key, at = place_of(table, edges[row, 0], edges[row, 1])
        table[at] = key


@kernel
def _mark_others(points: F64x2, triangles: I32x2, table: I64Out, others: U8Out) -> None:
    for row in range(len(triangles)):
        sides, soon = 0, min(row + _AHEAD, len(triangles) - 1)
        for k in range(3):
            fetch_place(table, triangles[soon, k], triangles[soon, k - 1 if k else 2])
            at = place_of(table, triangles[row, k], triangles[row, k - 1 if k else 2])[1]
            sides += int(table[at] != 0)
        others[row] = int(sides < 2 or _width(points, triangles, row) > WIDTH)
