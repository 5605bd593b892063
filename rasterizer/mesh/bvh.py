"""A four-wide bounding-volume hierarchy of oriented boxes round a mesh's triangles.

Boxes along the axes would all overlap round the long, thin, slanting triangles that CAD programs
write. These are turned to lie along a node's longest side and across its mean normal.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import (
    F64,
    I32,
    F64Out,
    F64x2,
    F64x2Out,
    I32Out,
    I32x2,
    I32x2Out,
    aligned,
    frozen,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, load, pack, store, vabs, vmax, vmin
from rasterizer.jit.vectors import Vector, add, cross, dot, row, step, unit
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.triangulation import triangulated

# The most triangles in a leaf, and children of any other node: one for each SIMD lane.
LEAF, WIDE = 8, 4
START, STOP, CHILD, CHILDREN, HUB = range(5)
# Where a box's vectors start. Each is three rows of lanes. The last axis is the mean normal, a side
# is an axis times its half size, and the girth is a measure of how much else the box may overlap.
AXES, SIDES, CENTRE, HALVES, GIRTH, BOXES = 0, 36, 72, 84, 96, 100
DEEPEST = 64
_BY_SPACE = 32  # Nodes deeper than this are halved by count, which bounds the depth.
_SAMPLE = 256  # A node of many times as many triangles is split by about so many of them.
_TIGHT = 128  # A node of more triangles is fitted to its descendants' boxes, not to vertices.

_Axes = tuple[Simd, Simd, Simd]  # The x, y and z of three axes, one to a lane.


class Bvh(NamedTuple):
    """Node 0 is the root. Triangles are in the order of the leaves.

    numbers: each triangle's row in `triangulated(mesh)`.
    corners: three rows of their vertices, with a leaf's worth of padding.
    nodes: the START and STOP of a node's triangles; its first CHILD, a multiple of WIDE, and how
        many CHILDREN it has; and a HUB, a vertex that all its triangles have, or -1.
    boxes: BOXES numbers for each WIDE nodes, which have a lane each.
    """

    vertices: F64x2
    numbers: I32
    corners: I32x2
    nodes: I32x2
    boxes: F64


@derived
def bvh_of(mesh: Mesh) -> Bvh:
    """The hierarchy of a mesh that has faces."""
    vertices, triangles, (low, high) = mesh.vertices, triangulated(mesh), mesh.bounds
    count, scale = len(triangles), 2.0**28 / (max((high - low).tolist()) + 1e-200)
    # This runs beside other work. Zeroing or copying here would hand the GIL to and fro.
    keys = aligned(8 * count, np.int32, np.empty)
    numbers, corners = np.empty(count, np.int32), np.empty((3, count + LEAF), np.int32)
    nodes, corners[:, count:] = np.empty((WIDE * (count // 3 + 2), HUB + 1), np.int32), 0
    used = tiered(_divide, count)(vertices, triangles, scale, keys, numbers, corners, nodes)
    nodes.resize((used, HUB + 1), refcheck=False)
    boxes = aligned(used // WIDE * BOXES, make=np.empty)
    scratch = np.empty((2 * used, 3)), keys[:count]
    tiered(_bound, count)(vertices, corners, nodes, *scratch, boxes)
    return Bvh(vertices, frozen(numbers), frozen(corners), frozen(nodes), frozen(boxes))


@helper
def _longest_side(vertices: F64x2, a: int, b: int, c: int) -> tuple[int, int]:
    u, v, w = step(vertices, a, b), step(vertices, a, c), step(vertices, b, c)
    ab, ac, bc = dot(u, u), dot(v, v), dot(w, w)
    return b if bc > max(ab, ac) else a, b if ab >= max(ac, bc) else c


@kernel
def _divide(
    vertices: F64x2,
    triangles: I32x2,
    scale: float,
    keys: I32Out,
    numbers: I32Out,
    corners: I32x2Out,
    nodes: I32x2Out,
) -> int:
    """Split the largest of each node's children until it has enough. Returns the count of nodes.

    A triangle's key is the middle of its longest side, half of that side, and its own number. So
    long triangles are kept with those that run the same way. Meanwhile HUB holds a node's depth.
    """
    for t in range(len(triangles)):
        a, b = _longest_side(vertices, triangles[t, 0], triangles[t, 1], triangles[t, 2])
        side = step(vertices, a, b)
        half = math.copysign(0.5 * scale, dot(side, (0.57, 0.31, 0.76)))
        for axis in range(3):
            middle = vertices[a, axis] - vertices[0, axis] + 0.5 * side[axis]
            keys[8 * t + axis], keys[8 * t + 3 + axis] = int(middle * scale), int(side[axis] * half)
        keys[8 * t + 6] = keys[8 * t + 7] = t
    for node in range(WIDE):
        nodes[node, START] = nodes[node, STOP] = nodes[node, HUB] = 0
    node, used, nodes[0, STOP] = 0, WIDE, len(triangles)
    while node < used:
        nodes[node, CHILD] = nodes[node, CHILDREN] = 0
        if nodes[node, STOP] - nodes[node, START] > LEAF:
            for child in range(used, used + WIDE):
                nodes[child, START] = nodes[child, STOP] = nodes[node, START]
                nodes[child, HUB] = nodes[node, HUB] + 1
            largest, count, nodes[used, STOP] = used, 1, nodes[node, STOP]
            while count < WIDE and nodes[largest, STOP] - nodes[largest, START] > LEAF:
                start, stop = int(nodes[largest, START]), int(nodes[largest, STOP])
                split = _partition(keys, start, stop)
                if not start < split < stop or nodes[node, HUB] > _BY_SPACE:
                    split = (start + stop) // 2
                nodes[largest, STOP] = nodes[used + count, START] = split
                nodes[used + count, STOP], count, most = stop, count + 1, 0
                for child in range(used, used + WIDE):
                    size = nodes[child, STOP] - nodes[child, START]
                    largest, most = child if size > most else largest, max(most, size)
            nodes[node, CHILD], nodes[node, CHILDREN] = used, count
            used += WIDE
        node += 1
    for t in range(len(triangles)):
        numbers[t] = keys[8 * t + 7]
        for corner in range(3):
            corners[corner, t] = triangles[numbers[t], corner]
    return used


@helper
def _partition(keys: I32Out, start: int, stop: int) -> int:
    """Put first the keys below the mean of the part that varies most, and say where they end."""
    low = high = load(keys, 8 * start, 8)
    total, stride, count = cast(low - low, np.float64), (stop - start) // _SAMPLE | 1, 0
    for t in range(start, stop, stride):
        key, count = load(keys, 8 * t, 8), count + 1
        low, high, total = vmin(key, low), vmax(key, high), total + cast(key, np.float64)
    sizes, most, sum_ = high - low, -1, 0.0
    part = 0
    for lane in range(6):
        if sizes[lane] > most:
            part, most, sum_ = lane, sizes[lane], total[lane]
    middle, split = int(sum_ / count), start
    for t in range(start, stop):  # Swapping every time spares a branch that is a toss-up.
        key, below = load(keys, 8 * t, 8), keys[8 * t + part] < middle
        store(keys, 8 * t, load(keys, 8 * split, 8))
        store(keys, 8 * split, key)
        split += int(below)
    return split


@kernel
def _bound(
    vertices: F64x2, corners: I32x2, nodes: I32x2Out, trends: F64x2Out, tight: I32Out, boxes: F64Out
) -> None:
    """Fill in hubs and boxes. A node's two trends are its summed normal and its longest side.

    `tight` has the largest node that starts at a triangle and is fitted to the vertices.
    """
    for node in range(len(nodes) - 1, -1, -1):
        start, stop, child = int(nodes[node, START]), int(nodes[node, STOP]), nodes[node, CHILD]
        if start == stop:
            for at in range(box_of(node), box_of(node) + BOXES, WIDE):
                boxes[at] = 0.0
            continue
        normal = longest = (0.0, 0.0, 0.0)
        for part in range(nodes[node, CHILDREN] if child else stop - start):
            if child:
                area, side = row(trends, 2 * (child + part)), row(trends, 2 * (child + part) + 1)
            else:
                a, b, c = (
                    corners[0, start + part],
                    corners[1, start + part],
                    corners[2, start + part],
                )
                area = cross(step(vertices, a, b), step(vertices, a, c))
                tail, head = _longest_side(vertices, a, b, c)
                side = step(vertices, tail, head)
            normal = add(normal, area, math.copysign(1.0, dot(normal, area)))
            longest = side if dot(side, side) > dot(longest, longest) else longest
        for axis in range(3):
            trends[2 * node, axis], trends[2 * node + 1, axis] = normal[axis], longest[axis]
        nodes[node, HUB] = _hub(corners, start, stop)
        axes = _axes(normal, longest)
        low = high = dot(axes, row(vertices, corners[0, start]))
        if stop - start <= _TIGHT:
            tight[start] = node
            for t in range(start, stop):
                p, q = row(vertices, corners[0, t]), row(vertices, corners[1, t])
                u, v, w = dot(axes, p), dot(axes, q), dot(axes, row(vertices, corners[2, t]))
                low, high = vmin(vmin(vmin(u, v), w), low), vmax(vmax(vmax(u, v), w), high)
        else:
            while start < stop:
                middle, reach = _projected(boxes, box_of(tight[start]), axes)
                low, high = vmin(middle - reach, low), vmax(middle + reach, high)
                start = int(nodes[tight[start], STOP])
        _put_box(axes, low, high, boxes, box_of(node))


@helper
def box_of(node: int) -> int:
    """Where a node's lane of the first row of its box is."""
    return (node >> 2) * BOXES + (node & 3)


@helper
def _hub(corners: I32x2, start: int, stop: int) -> int:
    for corner in range(3):
        hub, t = int(corners[corner, start]), start + 1
        while t < stop and (corners[0, t] == hub) | (corners[1, t] == hub) | (corners[2, t] == hub):
            t += 1
        if t == stop:
            return hub
    return -1


@helper
def _axes(n: Vector, u: Vector) -> _Axes:
    """Three that are square to each other, and as near to `u` and the normal `n` as may be."""
    n = unit(n)
    v = cross(n, unit(u))
    if not dot(v, v) > 1e-3:
        v, n = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
    v = unit(v)
    u = cross(v, n)
    return pack(u[0], v[0], n[0], 0.0), pack(u[1], v[1], n[1], 0.0), pack(u[2], v[2], n[2], 0.0)


@helper
def _vector(boxes: F64Out, at: int) -> Vector:
    return boxes[at], boxes[at + WIDE], boxes[at + 2 * WIDE]


@helper
def _projected(boxes: F64Out, at: int, axes: _Axes) -> tuple[Simd, Simd]:
    """A box's centre along some axes, and how far it reaches from there."""
    reach = axes[0] * 0.0
    for side in range(at + SIDES, at + CENTRE, 3 * WIDE):
        reach = reach + vabs(dot(axes, _vector(boxes, side)))
    return dot(axes, _vector(boxes, at + CENTRE)), reach


@helper
def _put_box(axes: _Axes, low: Simd, high: Simd, boxes: F64Out, at: int) -> None:
    middle, halves = (low + high) * 0.5, (high - low) * 0.5
    for k in range(3):
        along = axes[k]
        for axis in range(3):
            boxes[at + AXES + 12 * axis + 4 * k] = along[axis]
            boxes[at + SIDES + 12 * axis + 4 * k] = along[axis] * halves[axis]
        along = along * middle
        boxes[at + CENTRE + 4 * k] = along[0] + along[1] + along[2]
        boxes[at + HALVES + 4 * k] = halves[k]
    boxes[at + GIRTH] = halves[0] * halves[1] + (halves[0] + halves[1]) * halves[2]
