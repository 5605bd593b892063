"""A bounding-volume hierarchy of oriented boxes round a mesh's triangles.

Boxes along the axes would all overlap round the long, thin, slanting triangles that CAD programs
write. These are turned to lie along a node's longest side and across its mean normal.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, F64x2Out, I32Out, I32x2, I32x2Out, frozen
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, pack, ramp, select, store, vmax, vmin
from rasterizer.jit.vectors import unit
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Vector, cross, dot, row_of, scaled, subtract

LEAF = 8  # The most triangles in a leaf: one for each SIMD lane.
START, STOP, CHILD, HUB = range(4)
DEEPEST = 96
_BY_SPACE = 64  # Nodes deeper than this are halved by count, which bounds the depth.


class Bvh(NamedTuple):
    """Node 0 is the root. Triangles are in the order of the leaves.

    numbers: each triangle's row in `triangulated(mesh)`.
    triangles: its vertices.
    corners: nine rows, for x, y and z of each corner, with a leaf's worth of padding.
    nodes: the START and STOP of a node's triangles; its first CHILD, which the second follows,
        or 0; and a HUB, a vertex that all its triangles have, or -1.
    boxes: four vectors of four. The first three hold x, y and z of the box's unit axes and of its
        centre; the last holds its half sizes. The third axis is the normal.
    """

    numbers: I32
    triangles: I32x2
    corners: F64x2
    nodes: I32x2
    boxes: F64x2


@derived
def bvh_of(mesh: Mesh) -> Bvh:
    """The hierarchy of a mesh that has faces."""
    triangles = triangulated(mesh)
    count = len(triangles)
    numbers, nodes = np.empty(count, np.int32), np.empty((2 * count, 4), np.int32)
    used = tiered(_divide, count)(mesh.vertices, triangles, np.empty((count, 4)), numbers, nodes)
    triangles, nodes = triangles.take(numbers, axis=0), nodes[:used].copy()
    corners, boxes = np.zeros((9, count + LEAF)), np.empty((used, 16))
    tiered(_bound, count)(mesh.vertices, triangles, corners, nodes, np.empty((used, 6)), boxes)
    return Bvh(frozen(numbers), frozen(triangles), frozen(corners), frozen(nodes), frozen(boxes))


@kernel
def _divide(
    vertices: F64x2, triangles: I32x2, centres: F64x2Out, numbers: I32Out, nodes: I32x2Out
) -> int:
    """Split each node at the mean of its triangles' centres. Returns the count of nodes.

    Meanwhile the HUB column holds a node's depth.
    """
    for t in range(len(triangles)):
        for axis in range(3):
            a, b = vertices[triangles[t, 0], axis], vertices[triangles[t, 1], axis]
            centres[t, axis] = a + b + vertices[triangles[t, 2], axis]
        centres[t, 3] = t
    nodes[0, START], nodes[0, STOP], nodes[0, HUB] = 0, len(triangles), 0
    node, used = 0, 1
    while node < used:
        start, stop, depth = int(nodes[node, START]), int(nodes[node, STOP]), nodes[node, HUB]
        nodes[node, CHILD] = 0
        if stop - start > LEAF:
            low = high = load(centres, 4 * start, 4)
            total = low * 0.0
            for t in range(start, stop):
                centre = load(centres, 4 * t, 4)
                low, high, total = vmin(centre, low), vmax(centre, high), total + centre
            size = high - low
            axis = 0 if size[0] >= size[1] else 1
            axis = axis if size[axis] >= size[2] else 2
            middle, split = total[axis] / (stop - start), start
            for t in range(start, stop):  # Swapping every time spares a branch that is a toss-up.
                centre, below = load(centres, 4 * t, 4), centres[t, axis] < middle
                store(centres, 4 * t, load(centres, 4 * split, 4))
                store(centres, 4 * split, centre)
                split += int(below)
            if not start < split < stop or depth > _BY_SPACE:
                split = (start + stop) // 2
            nodes[node, CHILD] = used
            nodes[used, START], nodes[used, STOP], nodes[used, HUB] = start, split, depth + 1
            used += 1
            nodes[used, START], nodes[used, STOP], nodes[used, HUB] = split, stop, depth + 1
            used += 1
        node += 1
    for t in range(len(triangles)):
        numbers[t] = int(centres[t, 3])
    return used


@kernel
def _bound(
    vertices: F64x2,
    triangles: I32x2,
    corners: F64x2Out,
    nodes: I32x2Out,
    trends: F64x2Out,
    boxes: F64x2Out,
) -> None:
    """Fill in corners, hubs and boxes. A node's trend is its summed normal and its longest side."""
    for t in range(len(triangles)):
        for row in range(9):
            corners[row, t] = vertices[triangles[t, row // 3], row % 3]
    for node in range(len(nodes) - 1, -1, -1):
        start, stop, child = int(nodes[node, START]), int(nodes[node, STOP]), nodes[node, CHILD]
        normal = longest = (0.0, 0.0, 0.0)
        for part in range(2 if child else stop - start):
            if child:
                area, side = row_of(trends, child + part, 0), row_of(trends, child + part, 3)
            else:
                area, side = _trend(vertices, triangles, start + part)
            normal = subtract(normal, scaled(area, -math.copysign(1.0, dot(normal, area))))
            longest = side if dot(side, side) > dot(longest, longest) else longest
        for axis in range(3):
            trends[node, axis], trends[node, 3 + axis] = normal[axis], longest[axis]
        nodes[node, HUB] = _hub(triangles, start, stop)
        _fit(corners, start, stop, normal, longest, boxes, node)


@helper
def _trend(vertices: F64x2, triangles: I32x2, t: int) -> tuple[Vector, Vector]:
    a, b = row_of(vertices, triangles[t, 0], 0), row_of(vertices, triangles[t, 1], 0)
    c = row_of(vertices, triangles[t, 2], 0)
    u, v, w = subtract(b, a), subtract(c, a), subtract(c, b)
    longer = u if dot(u, u) > dot(v, v) else v
    return cross(u, v), longer if dot(longer, longer) > dot(w, w) else w


@helper
def _hub(triangles: I32x2, start: int, stop: int) -> int:
    for corner in range(3):
        hub, t = int(triangles[start, corner]), start + 1
        while t < stop and (
            triangles[t, 0] == hub or triangles[t, 1] == hub or triangles[t, 2] == hub
        ):
            t += 1
        if t == stop:
            return hub
    return -1


@helper
def _fit(
    corners: F64x2, start: int, stop: int, n: Vector, u: Vector, boxes: F64x2Out, node: int
) -> None:
    """Write the box of some triangles, with axes as near to `u` and the normal `n` as may be."""
    n = unit(n)
    v = cross(n, unit(u))
    if not dot(v, v) > 1e-3:
        v, n = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
    v = unit(v)
    axes, centre, width = (cross(v, n), v, n), (0.0, 0.0, 0.0), corners.shape[1]
    for k in range(3):
        x, y, z = axes[k]
        first = x * corners[0, start] + y * corners[1, start] + z * corners[2, start]
        lows = highs = pack(first, first, first, first, first, first, first, first)
        for t in range(start, stop, LEAF):
            for at in range(t, 9 * width, 3 * width):
                along = load(corners, at, LEAF) * x + load(corners, at + width, LEAF) * y
                along = along + load(corners, at + 2 * width, LEAF) * z
                along = select(ramp(LEAF) < stop - t, along, first)
                lows, highs = vmin(along, lows), vmax(along, highs)
        low = high = first
        for lane in range(LEAF):
            low, high = min(low, lows[lane]), max(high, highs[lane])
        centre = subtract(centre, scaled(axes[k], -(low + high) / 2))
        boxes[node, k], boxes[node, 4 + k], boxes[node, 8 + k] = x, y, z
        boxes[node, 12 + k] = (high - low) / 2
    boxes[node, 3], boxes[node, 7], boxes[node, 11] = centre
    boxes[node, 15] = 1.0
