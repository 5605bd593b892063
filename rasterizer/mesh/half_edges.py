"""Finding the sides of triangles that lie along the same edge."""

import numpy as np

from rasterizer.jit.arrays import I32, I64, I32Out, I32x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.mesh.tiering import tiered


def sides_of(triangles: I32x2) -> tuple[I32, I32]:
    """The tails and heads of all sides. Side 3t + k runs from corner k of triangle t to k + 1."""
    tails = triangles.reshape(-1)
    heads = np.empty_like(tails)
    heads[:-1], heads[2::3] = tails[1:], tails[::3]
    return tails, heads


def ends_of(triangles: I32x2, sides: I32 | I64) -> I32x2:
    """The tail and the head of each of these sides."""
    return np.stack([triangles.take(sides), triangles.take(sides // 3 * 3 + (sides + 1) % 3)], 1)


@helper
def following(side: int) -> int:
    """The next side of the same triangle, which starts where this one ends."""
    return side - 2 if np.uint32(side) % 3 == 2 else side + 1


def link_sides(tails: I32, heads: I32, vertices: int) -> I32:
    """For each side, the next higher one that joins the same two vertices, or else the lowest."""
    ring = np.empty_like(tails)
    latest, seen = np.empty(vertices, np.int32), np.empty(vertices, np.int32)
    tiered(_link, len(tails) // 3)(tails, heads, latest, seen, ring)
    return ring


@kernel
def _link(tails: I32, heads: I32, latest: I32Out, seen: I32Out, ring: I32Out) -> None:
    for vertex in range(len(latest)):
        latest[vertex] = seen[vertex] = -1
    for side in range(len(tails)):  # At first `ring` lists the sides at each lower vertex.
        low = min(tails[side], heads[side])
        ring[side] = latest[low]
        latest[low] = side
    for low in range(len(latest)):
        side = latest[low]
        while side >= 0:
            onward = ring[side]
            high = max(tails[side], heads[side])
            mate = seen[high]
            if mate >= 0 and min(tails[mate], heads[mate]) == low:
                ring[side] = ring[mate]
                ring[mate] = side
            else:
                ring[side] = seen[high] = side
            side = onward
