"""How much of one edge one triangle hides: Cyrus-Beck clipping against its shadow volume.

In screen space a triangle hides what lies within its three sides and behind its plane. Each of
the four is a linear function that is positive on the hidden side, and takes one SIMD lane.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, I32x2
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, load, pack, prefetch, select, shuffled, vabs, vmax, vmin
from rasterizer.visibility.tolerances import HUGE, MAX_REACH, SLIVER, SLOPE_BIAS, TINY, Tolerance

SIDES, PLANE = 7, 8  # The lanes of an occluder, as bits.
_AHEAD = 16


class Edge(NamedTuple):
    a: Simd
    b: Simd
    e: float  # Its tolerance, in pixels.
    gap: float  # As a share of its length.
    rounding: float  # In pixels.


class Occluder(NamedTuple):
    """The edge functions and the depth plane of a triangle: per_x·x + per_y·y + constant."""

    per_x: Simd
    per_y: Simd
    constant: Simd
    steepness: Simd  # How much each function's tolerance is, for an e of one pixel.
    box: Simd  # See `mirrored`.
    errors: Simd  # Its object's e and rounding in the world, then its range of depth twice.


@helper
def corners_of(points: F64x2, rows: I32x2, row: int) -> tuple[Simd, Simd, Simd]:
    """The points of a triangle, or of an edge with its second end twice."""
    at, last = np.uint32(row), np.uint64(rows.shape[1] - 1)
    i, j, k = int(rows[at, 0]), int(rows[at, 1]), int(rows[at, last])
    return load(points, 4 * i, 4), load(points, 4 * j, 4), load(points, 4 * k, 4)


@helper
def fetch_ahead(points: F64x2, rows: I32x2, chosen: I32, item: int) -> None:
    """For a loop over scattered rows: start to load one that is well ahead, and the points of one
    that is half as far."""
    far, near = (
        chosen[min(item + 2 * _AHEAD, len(chosen) - 1)],
        chosen[min(item + _AHEAD, len(chosen) - 1)],
    )
    prefetch(rows, far * rows.shape[1])
    prefetch(points, 4 * rows[near, 0])
    prefetch(points, 4 * rows[near, rows.shape[1] - 1])


@helper
def errors_of(rows: I32x2, row: int, errors: F64x2) -> Simd:
    """Clipping numbers its points last, so the lowest is the likeliest to be an object's own."""
    if len(errors) == 1:
        return load(errors, 0, 2)
    lowest = min(rows[row, 0], rows[row, 1], rows[row, rows.shape[1] - 1], len(errors) - 1)
    return load(errors, 2 * int(lowest), 2)


@helper
def ties_at(errors: Simd, per_w: float, tolerance: Tolerance) -> tuple[float, float, float]:
    """An object's e, the gap and its rounding, in pixels at some distance."""
    e = max(errors[0], tolerance.min_error) * tolerance.scale * per_w
    gap = min(tolerance.gap_times_w * per_w, tolerance.max_gap)
    return min(e, tolerance.max_e), gap, errors[1] * tolerance.scale * per_w


@helper
def edge_of(points: F64x2, edges: I32x2, number: int, tolerance: Tolerance) -> Edge:
    a, b, _ = corners_of(points, edges, number)
    errors = errors_of(edges, number, tolerance.errors)
    e, gap, rounding = ties_at(errors, max(a[3], b[3]), tolerance)
    return Edge(a, b, e, gap / max(abs(b[0] - a[0]), abs(b[1] - a[1]), 4 * gap, TINY), rounding)


@helper
def depth_tolerance(z: float, pixels: float, tolerance: Tolerance) -> float:
    """The depth that is as long in the world as some pixels are."""
    return pixels * (tolerance.pixel_depth + tolerance.pixel_depth_rate * z)


@helper
def mirrored(point: Simd) -> Simd:
    """(x, y, -x, -y). The minimum of these over some points is their bounding box."""
    return shuffled(point, 0, 1, 0, 1) * pack(1.0, 1.0, -1.0, -1.0)


@helper
def twice_area(p: Simd, q: Simd, r: Simd) -> float:
    return float((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]))


@helper
def occluder_of(points: F64x2, triangles: I32x2, number: int, errors: F64x2) -> Occluder:
    """Triangle setup, for either winding."""
    p, q, r = corners_of(points, triangles, number)
    area, u, v = twice_area(p, q, r), q - p, r - p
    xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
    sign, per_area = math.copysign(1.0, area), np.float64(1.0) / area
    # The last lanes of the sides' slopes come out as 0, and take the plane's slopes.
    per_x = (ys - shuffled(ys, 1, 2, 0, 3)) * sign
    per_y = (shuffled(xs, 1, 2, 0, 3) - xs) * sign
    per_x = per_x + pack(0.0, 0.0, 0.0, (u[2] * v[1] - v[2] * u[1]) * per_area)
    per_y = per_y + pack(0.0, 0.0, 0.0, (v[2] * u[0] - u[2] * v[0]) * per_area)
    steepness = vabs(per_x) + vabs(per_y)
    box = vmin(vmin(mirrored(p), mirrored(q)), mirrored(r))
    longest = max(steepness[0], steepness[1])
    if not abs(area) > SLIVER * longest * longest:
        per_x, per_y, steepness = xs * 0.0, xs * 0.0, xs * 0.0 + HUGE
        box = steepness
    constant = pack(0.0, 0.0, 0.0, p[2]) - (per_x * xs + per_y * ys)
    own, depths = errors_of(triangles, number, errors), vmax(vmax(p, q), r) - vmin(vmin(p, q), r)
    steepness = steepness * pack(1.0, 1.0, 1.0, 2 * SLOPE_BIAS)
    return Occluder(
        per_x, per_y, constant, steepness, box, pack(own[0], own[1], depths[2], depths[2])
    )


@helper
def functions_at(occluder: Occluder, p: Simd) -> Simd:
    """How far a point is within each side, and behind the plane."""
    constant = occluder.constant - pack(0.0, 0.0, 0.0, p[2])
    return occluder.per_x * p[0] + occluder.per_y * p[1] + constant


@helper
def all_positive(at_a: Simd, at_b: Simd, floor: Simd) -> tuple[float, float]:
    """The stretch over which the lanes that fall below `floor` are all positive."""
    zero = at_a / (at_a - at_b)
    start = select(at_a < floor, select(at_b > 0.0, zero, 2.0), 0.0)
    stop = select(at_b < floor, select(at_a > 0.0, zero, -1.0), 1.0)
    start, stop = vmax(start, shuffled(start, 2, 3, 0, 1)), vmin(stop, shuffled(stop, 2, 3, 0, 1))
    return max(start[0], start[1]), min(stop[0], stop[1])


@helper
def within_box(a: Simd, b: Simd, box: Simd) -> tuple[float, float]:
    """The stretch of an edge that is inside a box (Liang-Barsky)."""
    return all_positive(mirrored(a) - box, mirrored(b) - box, box * 0.0)


@helper
def _half_tolerances(occluder: Occluder, edge: Edge, tolerance: Tolerance) -> Simd:
    depth = depth_tolerance(min(edge.a[2], edge.b[2]), edge.e, tolerance)
    return occluder.steepness * (0.5 * edge.e) + pack(0.0, 0.0, 0.0, depth)


@helper
def may_hide(occluder: Occluder, edge: Edge, tolerance: Tolerance) -> bool:
    """False if an edge is nowhere behind the plane, or no more than touches a side."""
    at_a, at_b = functions_at(occluder, edge.a), functions_at(occluder, edge.b)
    half = _half_tolerances(occluder, edge, tolerance)
    return not bits(vmax(at_a, at_b) <= half) & (bits(vmin(at_a, at_b) < half * -2.0) | PLANE)


@helper
def hidden_by(occluder: Occluder, edge: Edge, tolerance: Tolerance) -> tuple[float, float]:
    """The stretch that a triangle which `may_hide` an edge hides. Empty unless start < stop."""
    a, b, e, _, rounding = edge
    at_a, at_b = functions_at(occluder, a), functions_at(occluder, b)
    lower, floor = vmin(at_a, at_b), _half_tolerances(occluder, edge, tolerance) * -2.0
    start, stop = all_positive(at_a, at_b, floor)
    # Past a sharp corner, "within e of both sides" reaches a long way.
    if bits(lower < 0.0) & ~bits(lower < floor) & SIDES:
        first, last = within_box(a, b, occluder.box - e)
        start, stop = max(start, first), min(stop, last)
    behind_a = at_a[3] - depth_tolerance(a[2], e, tolerance)
    rate = at_b[3] - depth_tolerance(b[2], e, tolerance) - behind_a
    deepest = behind_a + max(rate * start, rate * stop)
    tie = occluder.steepness[3] * (0.5 * e)
    if rounding > e or len(tolerance.errors) > 1:  # Or the face is less precise than the edge.
        scale = tolerance.scale * max(a[3], b[3])
        apart = max(
            min(occluder.errors[0] * scale, tolerance.max_e), occluder.errors[1] * scale, rounding
        )
        flush = min(
            apart * occluder.steepness[3] * (0.5 / SLOPE_BIAS), MAX_REACH * occluder.errors[2]
        )
        tie = max(tie, flush + depth_tolerance(max(a[2], b[2]), apart - e, tolerance))
    return start, stop if deepest > tie else -1.0


@helper
def exact_stretch(occluder: Occluder, edge: Edge, tolerance: Tolerance) -> tuple[float, float]:
    """The stretch that any triangle hides. Empty unless start < stop."""
    return (
        hidden_by(occluder, edge, tolerance) if may_hide(occluder, edge, tolerance) else (1.0, 0.0)
    )
