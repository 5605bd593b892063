"""Walking two hierarchies of boxes together, down to the pairs of triangles that meet.

An object's *frame* is a row of 22 numbers: where its x, y and z axes point and where its origin
is; the same three vectors for normals; and its share of the tolerance.
"""

from rasterizer.curves.intersections.triangle_pairs import (
    ROWS,
    Vectors,
    are_neighbours,
    candidates,
    meet,
    unpack,
)
from rasterizer.jit.arrays import F64x2, F64x2Out, I32x2, I32x2Out, I64x2Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, load, lowest_bit, pack, vmax
from rasterizer.mesh.bvh import CHILD, HUB, START, STOP, Bvh
from rasterizer.mesh.vectors import dot, row_of

_NORMALS, TOLERANCE = 12, 21
# All the boxes of a fan overlap at its hub. One of more triangles than this is taken not to
# cross itself.
_FAN = 256

Box = tuple[Vectors, Vectors, Simd]  # Its half sides and centre, its faces' normals, half sizes.


@helper
def _mapped(frames: F64x2, frame: int, first: int, v: Vectors) -> Vectors:
    x, y = row_of(frames, frame, first), row_of(frames, frame, first + 3)
    z = row_of(frames, frame, first + 6)
    return dot(v, (x[0], y[0], z[0])), dot(v, (x[1], y[1], z[1])), dot(v, (x[2], y[2], z[2]))


@helper
def _box(boxes: F64x2, node: int, frames: F64x2, frame: int) -> Box:
    at = 16 * node
    axes = load(boxes, at, 4), load(boxes, at + 4, 4), load(boxes, at + 8, 4)
    halves = load(boxes, at + 12, 4)
    sides = axes[0] * halves, axes[1] * halves, axes[2] * halves
    if frame >= 0:
        (x, y, z), centre = _mapped(frames, frame, 0, sides), pack(0.0, 0.0, 0.0, 1.0)
        shift = row_of(frames, frame, 9)
        sides = x + centre * shift[0], y + centre * shift[1], z + centre * shift[2]
        axes = _mapped(frames, frame, _NORMALS, axes)
    return sides, axes, halves


@helper
def _size(lanes: Simd) -> Simd:
    return vmax(lanes, 0.0 - lanes)


@helper
def _clear_of(a: Box, b: Box, tolerance: float) -> bool:
    """Whether one of a's axes separates the boxes, or both lie flat in one plane."""
    (own, normals, halves), (x, y, z) = a, b[0]
    apart = _size(dot(normals, (x[3] - own[0][3], y[3] - own[1][3], z[3] - own[2][3])))
    reach = halves
    for k in range(3):
        reach = reach + _size(dot(normals, (x[k], y[k], z[k])))
    slack = (_size(normals[0]) + _size(normals[1]) + _size(normals[2])) * tolerance
    return (bits(apart - reach > slack) & 7 | bits(apart + reach <= slack) & 4) != 0


@kernel
def find_meetings(
    one: Bvh,
    two: Bvh,
    frames: F64x2,
    tasks: I32x2,
    stack: I64x2Out,
    leaves: F64x2Out,
    hits: I32x2Out,
    ends: F64x2Out,
) -> tuple[int, int]:
    """Find the segments along which triangles meet, until the tasks are done or `hits` is full.

    A task is a frame and a node of `one`, then of `two`. If it names one frame twice, that mesh
    stays in its own coordinates. A hit is likewise two frames and two triangles. Returns how many
    tasks were finished, and how many hits those have.
    """
    count = 0
    for task in range(len(tasks)):
        first, second, before = int(tasks[task, 0]), int(tasks[task, 2]), count
        tolerance = frames[first, TOLERANCE] + frames[second, TOLERANCE]
        itself = first == second
        frame_a, frame_b = (-1, -1) if itself else (first, second)
        stack[0, 0], stack[0, 1], depth = tasks[task, 1], tasks[task, 3], 1
        ready_a = ready_b = -1
        while depth:
            depth -= 1
            a, b = stack[depth, 0], stack[depth, 1]
            start_a, start_b = int(one.nodes[a, START]), int(two.nodes[b, START])
            size_a, size_b = int(one.nodes[a, STOP]) - start_a, int(two.nodes[b, STOP]) - start_b
            if itself and 0 <= one.nodes[a, HUB] == two.nodes[b, HUB] and _is_fan(one, a, b):
                continue
            box_a, box_b = _box(one.boxes, a, frames, frame_a), _box(two.boxes, b, frames, frame_b)
            if _clear_of(box_a, box_b, tolerance) or _clear_of(box_b, box_a, tolerance):
                continue
            child_a, child_b = one.nodes[a, CHILD], two.nodes[b, CHILD]
            if child_a or child_b:
                into_a = child_a != 0 and (child_b == 0 or _girth(box_a) > _girth(box_b))
                for k in range(2):
                    stack[depth, 0] = child_a + k if into_a else a
                    stack[depth, 1] = b if into_a else child_b + k
                    depth += 1
                continue
            if ready_a != a:
                unpack(one.corners, start_a, frames, frame_a, leaves, 0)
            if ready_b != b:
                unpack(two.corners, start_b, frames, frame_b, leaves, ROWS)
            ready_a, ready_b = a, b
            for i in range(size_a):
                among = (1 << (i if itself and a == b else size_b)) - 1
                among, along = candidates(leaves, i, among, tolerance)
                while among:
                    j = lowest_bit(among)
                    among &= among - 1
                    if itself and are_neighbours(one.triangles, start_a + i, start_b + j):
                        continue
                    if count == len(hits):
                        return task, before
                    # A side that lies in the other's plane is itself the cut.
                    row, cut, clip = (ROWS, j, i) if along >> j & 1 else (0, i, j)
                    if meet(leaves, row, cut, clip, tolerance, ends, count):
                        hits[count, 0], hits[count, 1] = first, one.numbers[start_a + i]
                        hits[count, 2], hits[count, 3] = second, two.numbers[start_b + j]
                        count += 1
    return len(tasks), count


@helper
def _is_fan(bvh: Bvh, a: int, b: int) -> bool:
    nodes = bvh.nodes
    return bool(nodes[a, STOP] - nodes[a, START] + nodes[b, STOP] - nodes[b, START] > _FAN)


@helper
def _girth(box: Box) -> float:
    """A measure of how much else a box is likely to overlap."""
    squares = dot(box[0], box[0])
    return float(squares[0] * squares[1] + (squares[0] + squares[1]) * squares[2])


@kernel
def overlapping_boxes(boxes: F64x2, pairs: I32x2Out) -> int:
    """Sweep and prune. Boxes are low and high corners, sorted by their first column.

    Counts the pairs that overlap, and writes those that fit.
    """
    count = 0
    for a in range(len(boxes)):
        b = a + 1
        while b < len(boxes) and boxes[b, 0] <= boxes[a, 3]:
            across = (boxes[b, 1] <= boxes[a, 4]) & (boxes[a, 1] <= boxes[b, 4])
            if across & (boxes[b, 2] <= boxes[a, 5]) & (boxes[a, 2] <= boxes[b, 5]):
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = a, b
                count += 1
            b += 1
    return count
