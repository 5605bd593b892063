"""Splitting the border of a surface into simple loops: a cycle decomposition, as Hierholzer's."""

import numpy as np

from rasterizer.jit.arrays import I32, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.topology import starts_of


def loops_of(sides: I32x2) -> tuple[I32, I32]:
    """The places in `sides.ravel()` of each loop's corners in turn, and where each loop starts.

    An even number of sides must meet at each vertex. A loop runs from tails to heads where it can,
    and passes no vertex twice, so two holes that touch at a corner are two loops.
    """
    used, numbers = np.unique(sides.ravel(), return_inverse=True)
    ends = numbers.astype(np.int32)
    leaving = np.lexsort((np.arange(len(ends)) % 2, ends)).astype(np.int32)
    cursors, depths = starts_of(np.bincount(ends).astype(np.int32)), np.full(len(used), -1, "i4")
    path, corners, starts = np.zeros((3, len(sides) + 1), np.int32)
    walked, walk = np.zeros(len(sides), np.uint8), tiered(_walk, len(sides))
    count = walk(ends, leaving, cursors, depths, walked, path, corners, starts)
    return corners[:-1], starts[: count + 1]


@kernel
def _walk(
    ends: I32,
    leaving: I32,
    cursors: I32Out,
    depths: I32Out,
    walked: U8Out,
    path: I32Out,
    corners: I32Out,
    starts: I32Out,
) -> int:
    """Follow sides until the path meets itself, take that loop off it, and go on. Count the loops.

    `leaving` lists the ends at each vertex from its cursor on. `depths` says where on the path a
    vertex is, or -1.
    """
    count = written = 0
    for side in range(len(walked)):
        vertex, depth = ends[2 * side], 0
        while depth or not walked[side]:
            while walked[leaving[cursors[vertex]] >> 1]:
                cursors[vertex] += 1
            end = leaving[cursors[vertex]]
            walked[end >> 1], depths[vertex], path[depth] = 1, depth, end
            vertex, depth = ends[end ^ 1], depth + 1
            if depths[vertex] >= 0:
                first = int(depths[vertex])
                for at in range(first, depth):
                    corners[written], depths[ends[path[at]]] = path[at], -1
                    written += 1
                count, depth = count + 1, first
                starts[count] = written
    return count
