"""Where the triangles of one leaf meet those of another.

A leaf is unpacked into rows of eight lanes, in the world: nine rows of corners, then unit normals
and the low and high corners of boxes. A corner within the tolerance of a plane is on it.
"""

import math

from rasterizer.jit.arrays import F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, load, store, vmax, vmin, vsqrt
from rasterizer.mesh.bvh import LEAF
from rasterizer.mesh.vectors import Vector, cross, dot, scaled, subtract

_NORMAL, _LOW, _HIGH, ROWS = 9, 12, 15, 18
Vectors = tuple[Simd, Simd, Simd]


@helper
def lanes_at(rows: F64x2, row: int, column: int) -> Vectors:
    """Eight vectors, from three rows."""
    at, width = row * rows.shape[1] + column, rows.shape[1]
    return load(rows, at, LEAF), load(rows, at + width, LEAF), load(rows, at + 2 * width, LEAF)


@helper
def _vector_at(leaves: F64x2, row: int, lane: int) -> Vector:
    return leaves[row, lane], leaves[row + 1, lane], leaves[row + 2, lane]


@routine
def unpack(
    corners: F64x2, start: int, frames: F64x2, frame: int, leaves: F64x2Out, row: int
) -> None:
    """Unpack a leaf at a row of `leaves`, placed by a row of `frames` unless that is -1."""
    for corner in range(0, 9, 3):
        p = lanes_at(corners, corner, start)
        for axis in range(3):
            placed = p[axis]
            if frame >= 0:
                x, y, z = frames[frame, axis], frames[frame, 3 + axis], frames[frame, 6 + axis]
                placed = p[0] * x + p[1] * y + p[2] * z + frames[frame, 9 + axis]
            store(leaves, LEAF * (row + corner + axis), placed)
    a, b, c = lanes_at(leaves, row, 0), lanes_at(leaves, row + 3, 0), lanes_at(leaves, row + 6, 0)
    normal = cross(subtract(b, a), subtract(c, a))
    # With no area the normal is NaN, so all points count as on its plane, and it meets nothing.
    normal = scaled(normal, 1.0 / vsqrt(dot(normal, normal)))
    for axis in range(3):
        store(leaves, LEAF * (row + _NORMAL + axis), normal[axis])
        store(leaves, LEAF * (row + _LOW + axis), vmin(vmin(a[axis], b[axis]), c[axis]))
        store(leaves, LEAF * (row + _HIGH + axis), vmax(vmax(a[axis], b[axis]), c[axis]))


@helper
def _cut_by_plane(a: Simd, b: Simd, c: Simd, tolerance: float) -> tuple[int, int]:
    """From corners' heights, the lanes that straddle a plane, and those with one side in it."""
    above = bits(vmax(vmax(a, b), c) > tolerance)
    below = bits(vmin(vmin(a, b), c) < -tolerance)
    middle = vmax(vmin(a, b), vmin(vmax(a, b), c))
    return above & below, (above ^ below) & bits(vmax(middle, 0.0 - middle) <= tolerance)


@helper
def candidates(leaves: F64x2, i: int, among: int, tolerance: float) -> tuple[int, int]:
    """Which of these lanes of the second leaf may meet the first's triangle i along a line, and
    which of them have a side in its plane."""
    for axis in range(3):
        low, high = leaves[_LOW + axis, i] - tolerance, leaves[_HIGH + axis, i] + tolerance
        among &= bits(load(leaves, LEAF * (ROWS + _LOW + axis), LEAF) <= high)
        among &= bits(load(leaves, LEAF * (ROWS + _HIGH + axis), LEAF) >= low)
    if not among:
        return 0, 0
    p, normal = _vector_at(leaves, 0, i), _vector_at(leaves, _NORMAL, i)
    a, level = lanes_at(leaves, ROWS, 0), dot(p, normal)
    b, c = lanes_at(leaves, ROWS + 3, 0), lanes_at(leaves, ROWS + 6, 0)
    across, along = _cut_by_plane(
        dot(a, normal) - level, dot(b, normal) - level, dot(c, normal) - level, tolerance
    )
    among &= across | along
    if not among:
        return 0, 0
    normals = lanes_at(leaves, ROWS + _NORMAL, 0)
    q, r, levels = _vector_at(leaves, 3, i), _vector_at(leaves, 6, i), dot(a, normals)
    either = _cut_by_plane(
        dot(normals, p) - levels, dot(normals, q) - levels, dot(normals, r) - levels, tolerance
    )
    return among & (either[0] | either[1]), along


@helper
def are_neighbours(triangles: I32x2, s: int, t: int) -> bool:
    """Whether two triangles of one mesh share a side."""
    shared = 0
    for k in range(3):
        vertex = triangles[s, k]
        shared += (
            (vertex == triangles[t, 0]) | (vertex == triangles[t, 1]) | (vertex == triangles[t, 2])
        )
    return shared > 1


@routine
def meet(
    leaves: F64x2, row: int, i: int, j: int, tolerance: float, ends: F64x2Out, at: int
) -> bool:
    """Cut triangle i of the leaf at `row` by the plane of the other leaf's triangle j, and clip
    that cut to j. If a segment is left, write its ends to `ends[at]`."""
    other = ROWS - row
    origin, normal = _vector_at(leaves, other, j), _vector_at(leaves, other + _NORMAL, j)
    p = first = last = _vector_at(leaves, row + 6, i)
    before, found = dot(subtract(p, origin), normal), 0
    for corner in range(0, 9, 3):
        q = _vector_at(leaves, row + corner, i)
        height = dot(subtract(q, origin), normal)
        if abs(height) <= tolerance:
            first, last, found = last, q, found + 1
        elif abs(before) > tolerance and (before < 0) != (height < 0):
            first, last = last, subtract(p, scaled(subtract(p, q), before / (before - height)))
            found += 1
        p, before = q, height
    if found != 2:
        return False
    start, stop, p = 0.0, 1.0, _vector_at(leaves, other + 6, j)
    for corner in range(0, 9, 3):
        q = _vector_at(leaves, other + corner, j)
        inward = cross(normal, subtract(q, p))
        a, b = dot(subtract(first, p), inward), dot(subtract(last, p), inward)
        if min(a, b) < -tolerance * math.sqrt(dot(inward, inward)):
            if max(a, b) <= 0:
                return False
            share = a / (a - b)
            start, stop = (max(start, share), stop) if a < b else (start, min(stop, share))
        p = q
    step = subtract(last, first)
    for axis in range(3):
        ends[at, axis] = first[axis] + start * step[axis]
        ends[at, 3 + axis] = first[axis] + stop * step[axis]
    return (stop - start) * math.sqrt(dot(step, step)) > tolerance
