"""Where the triangles of one leaf meet those of another.

A leaf is unpacked into rows of eight lanes, in the world: nine rows of corners, then unit normals,
their planes' levels, and the low and high corners of boxes. A triangle is named by the place of its
lane in the first row. A corner within the tolerance of a plane is on it.
"""

from rasterizer.curves.intersections.box_pairs import ORIGIN, Vectors
from rasterizer.jit.arrays import F64Out, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, concat, load, shuffled, store, vabs, vmax, vmin, vsqrt
from rasterizer.jit.vectors import Vector, cross, dot, length, scaled, subtract, triple
from rasterizer.mesh.bvh import LEAF

_B, _C, _NORMAL, _LEVEL, _LOW, _HIGH, UNPACKED = (LEAF * row for row in (3, 6, 9, 12, 13, 16, 19))


@helper
def _lanes(leaves: F64Out, at: int) -> Vectors:
    return load(leaves, at, LEAF), load(leaves, at + LEAF, LEAF), load(leaves, at + 2 * LEAF, LEAF)


@helper
def _vector(leaves: F64Out, at: int) -> Vector:
    return leaves[at], leaves[at + LEAF], leaves[at + 2 * LEAF]


@helper
def _pair(vertices: F64x2, corners: I32x2, corner: int, t: int) -> Simd:
    """One corner of a triangle, and then of the next."""
    return concat(triple(vertices, corners[corner, t]), triple(vertices, corners[corner, t + 1]))


@routine
def unpack(
    vertices: F64x2, corners: I32x2, start: int, frames: F64x2, frame: int, leaves: F64Out, at: int
) -> None:
    """Unpack the triangles from `start` on, placed by a row of `frames` unless that is -1."""
    for corner in range(3):  # Stored one by one, numbers could not be read as lanes for a while.
        a, b = _pair(vertices, corners, corner, start), _pair(vertices, corners, corner, start + 2)
        c, d = (
            _pair(vertices, corners, corner, start + 4),
            _pair(vertices, corners, corner, start + 6),
        )
        rows, first = concat(concat(a, b), concat(c, d)), at + _B * corner
        store(leaves, first, shuffled(rows, 0, 3, 6, 9, 12, 15, 18, 21))
        store(leaves, first + LEAF, shuffled(rows, 1, 4, 7, 10, 13, 16, 19, 22))
        store(leaves, first + 2 * LEAF, shuffled(rows, 2, 5, 8, 11, 14, 17, 20, 23))
    for first in range(at, at + _NORMAL if frame >= 0 else at, _B):
        p = _lanes(leaves, first)
        for axis in range(3):
            placed = dot(p, (frames[frame, axis], frames[frame, 3 + axis], frames[frame, 6 + axis]))
            store(leaves, first + LEAF * axis, placed + frames[frame, ORIGIN + axis])
    a, b, c = _lanes(leaves, at), _lanes(leaves, at + _B), _lanes(leaves, at + _C)
    normal = cross(subtract(b, a), subtract(c, a))
    # With no area the normal is NaN, so all points count as on its plane, and it meets nothing.
    normal = scaled(normal, 1.0 / vsqrt(dot(normal, normal)))
    store(leaves, at + _LEVEL, dot(a, normal))
    for axis in range(3):
        store(leaves, at + _NORMAL + LEAF * axis, normal[axis])
        store(leaves, at + _LOW + LEAF * axis, vmin(vmin(a[axis], b[axis]), c[axis]))
        store(leaves, at + _HIGH + LEAF * axis, vmax(vmax(a[axis], b[axis]), c[axis]))


@helper
def _cut_by_plane(a: Simd, b: Simd, c: Simd, tolerance: float) -> tuple[int, int]:
    """From corners' heights, the lanes that straddle a plane, and those with one side in it."""
    above = bits(vmax(vmax(a, b), c) > tolerance)
    below = bits(vmin(vmin(a, b), c) < -tolerance)
    middle = vmax(vmin(a, b), vmin(vmax(a, b), c))
    return above & below, (above ^ below) & bits(vabs(middle) <= tolerance)


@helper
def near(leaves: F64Out, t: int, leaf: int, tolerance: float) -> int:
    """The lanes of a leaf whose boxes overlap a triangle's."""
    gap = load(leaves, leaf + _LOW, LEAF) - leaves[t + _HIGH]
    for axis in range(0, 3 * LEAF, LEAF):
        gap = vmax(load(leaves, leaf + _LOW + axis, LEAF) - leaves[t + _HIGH + axis], gap)
        gap = vmax(leaves[t + _LOW + axis] - load(leaves, leaf + _HIGH + axis, LEAF), gap)
    return bits(gap <= tolerance)


@helper
def neighbours(corners: I32x2, t: int, start: int) -> int:
    """Which of the triangles from `start` on share a side with another of their mesh."""
    once = twice = 0
    for corner in range(3):
        shared, theirs = 0, load(corners, corner * corners.shape[1] + start, LEAF)
        for own in range(3):
            shared |= bits((theirs <= corners[own, t]) & (theirs >= corners[own, t]))
        once, twice = once | shared, twice | once & shared
    return twice


@helper
def candidates(leaves: F64Out, t: int, leaf: int, tolerance: float) -> tuple[int, int]:
    """The lanes of a leaf that may meet a triangle along a line, as each reaches the other's plane,
    and those that have a side in its plane."""
    normal, level = _vector(leaves, t + _NORMAL), leaves[t + _LEVEL]
    a, b = dot(_lanes(leaves, leaf), normal), dot(_lanes(leaves, leaf + _B), normal)
    c = dot(_lanes(leaves, leaf + _C), normal)
    across, along = _cut_by_plane(a - level, b - level, c - level, tolerance)
    normals, levels = _lanes(leaves, leaf + _NORMAL), load(leaves, leaf + _LEVEL, LEAF)
    a, b = dot(normals, _vector(leaves, t)), dot(normals, _vector(leaves, t + _B))
    c = dot(normals, _vector(leaves, t + _C))
    either = _cut_by_plane(a - levels, b - levels, c - levels, tolerance)
    return (across | along) & (either[0] | either[1]), along


@routine
def meet(leaves: F64Out, cut: int, clip: int, tolerance: float, ends: F64x2Out, at: int) -> bool:
    """Cut one triangle by the plane of another, and clip that cut to the other. If a segment is
    left, write its ends to `ends[at]`."""
    origin, normal = _vector(leaves, clip), _vector(leaves, clip + _NORMAL)
    p = first = last = _vector(leaves, cut + _C)
    before, found = dot(subtract(p, origin), normal), 0
    for corner in range(0, _NORMAL, _B):
        q = _vector(leaves, cut + corner)
        height = dot(subtract(q, origin), normal)
        if abs(height) <= tolerance:
            first, last, found = last, q, found + 1
        elif abs(before) > tolerance and (before < 0) != (height < 0):
            first, last = last, subtract(p, scaled(subtract(p, q), before / (before - height)))
            found += 1
        p, before = q, height
    if found != 2:
        return False
    start, stop, p = 0.0, 1.0, _vector(leaves, clip + _C)
    for corner in range(0, _NORMAL, _B):
        q = _vector(leaves, clip + corner)
        inward = cross(normal, subtract(q, p))
        a, b = dot(subtract(first, p), inward), dot(subtract(last, p), inward)
        if min(a, b) < -tolerance * length(inward):
            if max(a, b) <= 0:
                return False
            share = a / (a - b)
            start, stop = (max(start, share), stop) if a < b else (start, min(stop, share))
        p = q
    step = subtract(last, first)
    for axis in range(3):
        ends[at, axis] = first[axis] + start * step[axis]
        ends[at, 3 + axis] = first[axis] + stop * step[axis]
    return (stop - start) * length(step) > tolerance
