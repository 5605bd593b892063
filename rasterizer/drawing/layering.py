"""Which of a solid's colours is in front: at given points, and along which lines that changes.

Each run of triangles of one colour has the next *rank*. The later of two wins a tie, as its faces
are then taken at their `lifted` depths. That also keeps faces in one plane from seeming to cross.
A *swatch* is a colour's number, which its ranks share.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.drawing.solids import Solid
from rasterizer.jit.arrays import I32, I64, F64x2, F64x2Out, I32x2, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, load, pack, shuffled, store, vmax, vmin
from rasterizer.mesh.box_tree import GRID_BITS, after, morton_codes
from rasterizer.projection.facets import barycentric, corners, mix

# In pixels. A thinner triangle is a step in depth, on which any colour may give way to another.
_EDGE_ON = 1e-3


class Layers(NamedTuple):
    """Triangles in the order of a `box_tree`, whose boxes are in x, y, depth and rank.

    A point is (x, y, depth, lifted depth). `swatches` numbers the colour of each rank.
    """

    points: F64x2
    triangles: I32x2
    tree: F64x2
    swatches: I64


class Ranks(NamedTuple):
    of_triangles: I32
    swatches: I64  # For each rank, its colour's place in `colors`.
    colors: I32  # In the order of appearance.


def ranks_of(solid: Solid) -> Ranks:
    changes = np.append(True, solid.colors[1:] != solid.colors[:-1])
    colors, firsts, swatches = np.unique(
        solid.colors[changes], return_index=True, return_inverse=True
    )
    order = np.argsort(firsts)
    return Ranks(
        changes.cumsum(dtype=np.int32) - np.int32(1), order.argsort()[swatches], colors[order]
    )


def lifted(solid: Solid) -> F64x2:
    """Its points as (x, y, depth, lifted depth)."""
    points, ties = solid.points.copy(), solid.ties
    with np.errstate(all="ignore"):  # Rows that no triangle names may hold anything.
        e = np.minimum(ties.e_times_w * points[:, 3], ties.max_e)
        points[:, 3] = points[:, 2] + e * (ties.depth + ties.rate * points[:, 2])
    return points


def layers_of_solid(solid: Solid, ranked: Ranks) -> Layers:
    ranks, points, count = ranked.of_triangles, lifted(solid), len(solid.triangles)
    a, b, c = (points.take(column, axis=0) for column in solid.triangles.T)
    low, high = np.minimum(np.minimum(a, b), c)[:, :3], np.maximum(np.maximum(a, b), c)
    start = low.min(0)
    cells = (low - start) / np.maximum(low.max(0) - start, 1e-300) * (2**GRID_BITS - 1)
    order = np.argsort(morton_codes(cells.astype(np.int64)), kind="stable")
    tree = np.empty((2 * count, 8))
    tree[count:] = np.column_stack([low, ranks, -high[:, [0, 1, 3]], -ranks])[order]
    stop = count
    while stop > 1:
        first = (stop + 1) // 2
        below = tree[2 * first : 2 * stop]
        tree[first:stop], stop = np.minimum(below[::2], below[1::2]), first
    return Layers(points, solid.triangles[order], tree, ranked.swatches)


def crossings(layers: Layers) -> F64x2:
    """The (n, 2, 2) ends of the lines along which faces of two colours pass through each other."""
    ends = np.empty((4096, 4))
    while (count := _find_crossings(layers, ends)) > len(ends):
        ends = np.empty((count, 4))
    return ends[:count].reshape(-1, 2, 2)


def front_swatches(layers: Layers, places: F64x2) -> I64:
    """The swatch of what is in front at each of (n, 2) places, or -1."""
    ranks = np.empty(len(places), np.int64)
    _find_fronts(layers, places, ranks)
    return np.append(layers.swatches, -1)[ranks]


@helper
def _edge_on(p: Simd, q: Simd, r: Simd) -> bool:
    u, v, box = q - p, r - p, vmax(vmax(p, q), r) - vmin(vmin(p, q), r)
    return bool(abs(u[0] * v[1] - u[1] * v[0]) <= _EDGE_ON * max(box[0], box[1]))


@helper
def _note(ends: F64x2Out, count: int, a: Simd, b: Simd) -> int:
    if count < len(ends):
        store(ends, 4 * count, pack(a[0], a[1], b[0], b[1]))
    return count + 1


@helper
def _cross(layers: Layers, early: int, late: int, ends: F64x2Out, count: int) -> int:
    """Note where the later triangle passes through the earlier one, if it does."""
    p, q, r = corners(layers.points, layers.triangles, early)
    a, b, c = corners(layers.points, layers.triangles, late)
    # Each corner's last place becomes its height above the earlier plane.
    a = a - pack(0.0, 0.0, 0.0, mix(p, q, r, barycentric(p, q, r, a[0], a[1]))[2])
    b = b - pack(0.0, 0.0, 0.0, mix(p, q, r, barycentric(p, q, r, b[0], b[1]))[2])
    c = c - pack(0.0, 0.0, 0.0, mix(p, q, r, barycentric(p, q, r, c[0], c[1]))[2])
    if (a[3] < 0) == (b[3] < 0):
        a, c = c, a
    elif (a[3] < 0) == (c[3] < 0):
        a, b = b, a
    if (a[3] < 0) == (b[3] < 0):  # Or else `a` is alone on its side.
        return count
    b, c = a + (b - a) * (a[3] / (a[3] - b[3])), a + (c - a) * (a[3] / (a[3] - c[3]))
    at_b, at_c, start, stop = (
        barycentric(p, q, r, b[0], b[1]),
        barycentric(p, q, r, c[0], c[1]),
        0.0,
        1.0,
    )
    for side in range(3):
        u, v = at_b[side] + 1e-9, at_c[side] + 1e-9
        if u < 0:
            start = max(start, u / (u - v) if v > 0 else 2.0)
        elif v < 0:
            stop = min(stop, u / (u - v))
    return _note(ends, count, b + (c - b) * start, b + (c - b) * stop) if start < stop else count


@kernel
def _find_crossings(layers: Layers, ends: F64x2Out) -> int:
    count, leaves = 0, len(layers.triangles)
    for early in range(leaves):
        p, q, r = corners(layers.points, layers.triangles, early)
        box = load(layers.tree, 8 * (leaves + early), 8)
        # Boxes meet if each one's lows are within the other's highs. The rank must be higher.
        limits = pack(0.0, 0.0, 0.0, np.inf, 0.0, 0.0, 0.0, -1.0) - shuffled(
            box, 4, 5, 6, 7, 0, 1, 2, 3
        )
        if _edge_on(p, q, r):
            count = _note(ends, _note(ends, _note(ends, count, p, q), q, r), r, p)
            continue
        row = 1
        while True:
            meets = bits(load(layers.tree, 8 * row, 8) <= limits) == 255
            if meets and row < leaves:
                row *= 2
                continue
            if meets and layers.swatches[int(layers.tree[row, 3])] != layers.swatches[int(box[3])]:
                count = _cross(layers, early, row - leaves, ends, count)
            row = after(row)
            if row == 1:
                break
    return count


@kernel
def _find_fronts(layers: Layers, places: F64x2, ranks: I64Out) -> None:
    """The first turn finds the nearest depth; the second, the highest rank that ties with it."""
    leaves = len(layers.triangles)
    for place in range(len(places)):
        x, y, nearest, rank = places[place, 0], places[place, 1], -1.0, -1.0
        for turn in range(2):
            row = 1
            while True:
                limits = pack(x, y, np.inf, np.inf, -x, -y, -nearest, -rank - 1.0)
                meets = bits(load(layers.tree, 8 * row, 8) <= limits) == 255
                if meets and row < leaves:
                    row *= 2
                    continue
                if meets:
                    p, q, r = corners(layers.points, layers.triangles, row - leaves)
                    weights = barycentric(p, q, r, x, y)
                    if bits((weights >= -1e-9) & (weights <= 2.0)) == 7:
                        point = mix(p, q, r, weights)
                        if turn == 0:
                            nearest = max(nearest, point[2])
                        elif point[3] >= nearest:
                            rank = layers.tree[row, 3]
                row = after(row)
                if row == 1:
                    break
        ranks[place] = int(rank)
