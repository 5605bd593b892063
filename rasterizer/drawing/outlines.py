"""The sides of a solid's triangles at which a sheet of one colour ends or folds back.

Run each triangle's sides clockwise on the screen. Where two of one colour lie side by side, their
common side is run both ways and cancels. What is left winds round each point once for each
triangle that covers it, and is usually a small share of the sides.
"""

import numpy as np

from rasterizer import threads as threading
from rasterizer.drawing.solids import Solid
from rasterizer.jit.arrays import I32, U8, F64x2, I32x2, I32x2Out, U8Out, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.projection.facets import corners

_SHARE = 40_000  # Triangles that are worth waking another thread for.


def outline_of(solid: Solid, threads: int = 1) -> I32x2:
    """The pairs of points, each from its tail to its head."""
    points, triangles, twins = solid.points, solid.triangles, solid.twins
    if twins is None:
        twins = link_sides(*sides_of(triangles), len(points))
    turns = np.empty(triangles.size, np.uint8)
    colors = solid.colors[:0] if solid.uniform else solid.colors

    def turn(start: int, stop: int) -> None:
        _find_turns(points, triangles, start, stop, turns)

    def find(start: int, stop: int) -> I32x2:
        pairs = np.empty((3 * (stop - start), 2), np.int32)
        return pairs[: _find_outline(triangles, colors, twins, turns, start, stop, pairs)]

    threading.in_shares(turn, len(triangles), _SHARE, threads)
    return joined(threading.in_shares(find, len(triangles), _SHARE, threads))


@helper
def _cancels(side: int, twins: I32, turns: U8, colors: I32) -> bool:
    twin = np.uint32(twins[side])
    opposed = (turns[twin] != turns[side]) & (twins[twin] == side)
    return bool(opposed and (not len(colors) or colors[twin // 3] == colors[side // 3]))


@kernel
def _find_turns(points: F64x2, triangles: I32x2, start: int, stop: int, turns: U8Out) -> None:
    """Note for each side of some triangles whether it is run from its lower point number."""
    for number in range(start, stop):
        p, q, r = corners(points, triangles, number)
        u, v = q - p, r - p
        clockwise = u[0] * v[1] > u[1] * v[0]
        i, j, k = triangles[number, 0], triangles[number, 1], triangles[number, 2]
        turns[3 * number], turns[3 * number + 1] = (i < j) == clockwise, (j < k) == clockwise
        turns[3 * number + 2] = (k < i) == clockwise


@kernel
def _find_outline(
    triangles: I32x2, colors: I32, twins: I32, turns: U8, start: int, stop: int, pairs: I32x2Out
) -> int:
    count = 0
    for side in range(3 * start, 3 * stop):
        if not _cancels(side, twins, turns, colors):
            i, j = triangles[side // 3, side % 3], triangles[side // 3, (side + 1) % 3]
            pairs[count, 0], pairs[count, 1] = (i, j) if (i < j) == turns[side] else (j, i)
            count += int(i != j)
    return count
