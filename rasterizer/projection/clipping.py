"""Cutting edges and triangles at the bounds of the picture, before the divide by w.

New points go after the first `used`. Each kernel counts all that it needs, but writes only what
fits, so that the caller can make room and call again.
"""

import numpy as np

from rasterizer.jit.arrays import I64, U8, F64x2, F64x2Out, I32Out, I32x2, I32x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import Simd, bits, load, pack, ramp, select, store, vmax, vmin
from rasterizer.projection.transforming import FAR, GUARD, OUTSIDE, RAW, divided


@helper
def _clip_coordinates(points: F64x2, codes: U8, index: int) -> Simd:
    point = load(points, 4 * index, 4)
    return point if codes[index] & RAW else divided(point)


@routine
def _inside(clip: Simd, plane: int, bound: float) -> float:
    """How far within a plane a point is. Planes are numbered like the bits of a code."""
    return float((clip[plane % 3] - bound * clip[3]) * (1.0 if plane < 3 else -1.0))


@routine
def _crossing(inner: Simd, outer: Simd, plane: int, bound: float) -> Simd:
    """Where a segment leaves a plane. It is put exactly on it, however long the segment."""
    within, beyond = _inside(inner, plane, bound), _inside(outer, plane, bound)
    if within < -beyond:
        clip = inner + (outer - inner) * (within / (within - beyond))
    else:
        clip = outer + (inner - outer) * (beyond / (beyond - within))
    if plane == 5 and inner[3] != outer[3]:
        return pack(clip[0], clip[1], clip[2], clip[2])  # A w this small is lost in rounding.
    axis = plane % 3
    return select((ramp(4) >= axis) & (ramp(4) <= axis), bound * clip[3], clip)


@kernel
def clip_edges(
    points: F64x2Out,
    used: int,
    codes: U8,
    camera: F64x2,
    pairs: I32x2,
    starts: I64,
    kept: I32x2Out,
    kept_starts: I64Out,
    origins: I32Out,
) -> int:
    """Keep what lies in the camera's bounds of each run of pairs. Returns the points in use."""
    count = 0
    for run in range(len(starts) - 1):
        for edge in range(starts[run], starts[run + 1]):
            i, j = int(pairs[edge, 0]), int(pairs[edge, 1])
            if codes[i] & codes[j] & OUTSIDE:
                continue
            if codes[i] | codes[j]:
                a, b = _clip_coordinates(points, codes, i), _clip_coordinates(points, codes, j)
                gone = False
                for plane in range(5, -1, -1):
                    bound = camera[5 + plane // 3, plane % 3]
                    a_in, b_in = _inside(a, plane, bound) >= 0, _inside(b, plane, bound) >= 0
                    gone |= not (a_in or b_in)
                    if a_in and not b_in:
                        b = _crossing(a, b, plane, bound)
                    elif b_in and not a_in:
                        a = _crossing(b, a, plane, bound)
                if gone or not (a[3] > 0 and b[3] > 0):
                    continue
                if used + 2 <= len(points):
                    low, high = load(camera, 20, 4), load(camera, 24, 4)
                    store(points, 4 * used, vmin(vmax(divided(a), low), high))
                    store(points, 4 * used + 4, vmin(vmax(divided(b), low), high))
                i, j = used if codes[i] else i, used + 1 if codes[j] else j
                used += 2
            kept[count, 0], kept[count, 1], origins[count] = i, j, edge
            count += 1
        kept_starts[run + 1] = count
    return used


def clip_triangles(
    points: F64x2Out,
    used: int,
    codes: U8,
    triangles: I32x2,
    cutting: int,
    kept: I32x2Out,
    origins: I32Out,
) -> tuple[int, int]:
    """Keep the triangles that may be in the picture, and note in `origins` which each one was.

    Those with a corner whose code is among `cutting` are cut: for RAW to the near plane and the
    guard band, and for FAR to the far plane too.
    Neighbours still share their points: hiding a fan would otherwise take quadratic time.
    Returns the number of points in use and of triangles kept.
    """
    table = np.full(2 * (len(points) - used) + 1, -1, np.int32)
    corners = np.empty((32, 4))  # Two polygons of 16.
    return _clip_triangles(points, used, codes, triangles, cutting, kept, origins, corners, table)


@routine
def numbered(points: F64x2Out, used: int, table: I32Out, point: Simd) -> int:
    """The number of an equal point in the table, or else `used`, where it is put if it fits."""
    tame = abs(point[0]) + abs(point[1]) < 4 * GUARD  # False for NaN.
    at = slot(int(point[0] * 1024), int(point[1] * 1024), len(table)) if tame else 0
    for _ in range(16):  # Where many points are all but equal, a few stay apart.
        if table[at] < 0:
            break
        if _equal(load(points, 4 * int(table[at]), 4), point):
            return int(table[at])
        at = (at + 1) % len(table)
    if used < len(points):
        store(points, 4 * used, point)
        table[at] = used
    return used


@helper
def _equal(a: Simd, b: Simd) -> bool:
    return bits((a <= b) & (a >= b)) == 15


@kernel
def _clip_triangles(
    points: F64x2Out,
    used: int,
    codes: U8,
    triangles: I32x2,
    cutting: int,
    kept: I32x2Out,
    origins: I32Out,
    corners: F64x2Out,
    table: I32Out,
) -> tuple[int, int]:
    count = 0
    for t in range(len(triangles)):
        i, j, k = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        if codes[i] & codes[j] & codes[k] & OUTSIDE:
            continue
        if not (codes[i] | codes[j] | codes[k]) & cutting:
            if count < len(kept):
                store(kept, 3 * count, load(triangles, 3 * t, 3))
                origins[count] = t
            count += 1
            continue
        for corner in range(3):
            store(corners, 4 * corner, _clip_coordinates(points, codes, triangles[t, corner]))
        source, size = 0, 3
        for plane in (5, 4, 3, 1, 0, 2):
            if plane == 2 and not cutting & FAR:
                break
            bound = (-GUARD, -GUARD, 0.0, GUARD, GUARD, 1.0)[plane]
            target = end = 16 - source
            for corner in range(size):
                a = load(corners, 4 * (source + corner), 4)
                b = load(corners, 4 * (source + (corner + 1) % size), 4)
                a_in, b_in = _inside(a, plane, bound) >= 0, _inside(b, plane, bound) >= 0
                if a_in and end < target + 16:
                    store(corners, 4 * end, a)
                    end += 1
                if a_in != b_in and end < target + 16:
                    cut = _crossing(a if a_in else b, b if a_in else a, plane, bound)
                    store(corners, 4 * end, cut)
                    end += 1
            source, size = target, end - target
        first = last = 0
        for corner in range(size):
            clip, number = load(corners, 4 * (source + corner), 4), -1
            for own in (int(i), int(j), int(k)):
                if not codes[own] & RAW and _equal(clip, _clip_coordinates(points, codes, own)):
                    number = own
            if number < 0:
                number = numbered(points, used, table, divided(clip))
                used += number == used
            if corner >= 2:
                if count < len(kept):
                    store(kept, 3 * count, pack(np.int32(first), last, number))
                    origins[count] = t
                count += 1
            first, last = first if corner else number, number
    return used, count
