"""How much of one edge one triangle hides.

On the screen, with nearness as a third axis, a triangle hides what lies within its three sides
and behind its plane. Each of the four is a linear function that is positive on the hidden side,
and they are worked out together, one in each lane.

Coordinates in files are rounded, so a line on a face or behind a seam is never exactly there.
Each edge has a tolerance `e`, in pixels. It settles such ties, and never moves a cut:

- An edge that is nowhere more than e behind a face lies on it, and the face does not hide it.
- An edge that is nowhere more than e outside a side is within it, so no seam lets it through.
- Stretches shorter than a `gap` are not worth a cut of their own.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, F64Out, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, load, pack, select, shuffled, store, vmax, vmin

PLANES = 20  # The numbers that `store_planes` keeps for one triangle.
_GAP = 50.0  # In tolerances.


class Tolerance(NamedTuple):
    per_w: float  # e is this over w,
    most: float  # but no more than this.
    most_gap: float
    depth: float  # One pixel's worth of nearness is depth + depth_rate·nearness.
    depth_rate: float


@helper
def gap_in_pixels(e: float, tolerance: Tolerance) -> float:
    return min(_GAP * e, tolerance.most_gap)


@helper
def tolerances(a: Simd, b: Simd, tolerance: Tolerance) -> tuple[float, float]:
    """An edge's e in pixels, and its gap as a share of its length."""
    e = tolerance.per_w * max(a[3], b[3])
    gap = gap_in_pixels(e, tolerance)
    length = max(abs(b[0] - a[0]), abs(b[1] - a[1]), 4 * gap, 1e-300)
    return min(e, tolerance.most), gap / length


@helper
def depth_tolerance(nearness: float, e: float, tolerance: Tolerance) -> float:
    return e * (tolerance.depth + tolerance.depth_rate * nearness)


@helper
def mirrored(point: Simd) -> Simd:
    """(x, y, -x, -y). A box is the least of these over its points."""
    return shuffled(point, 0, 1, 0, 1) * pack(1.0, 1.0, -1.0, -1.0)


@helper
def corners_of(points: F64x2, rows: I32x2, row: int) -> tuple[Simd, Simd, Simd]:
    """The points of a triangle, or of an edge with its second end twice."""
    i, j, k = int(rows[row, 0]), int(rows[row, 1]), int(rows[row, rows.shape[1] - 1])
    return load(points, 4 * i, 4), load(points, 4 * j, 4), load(points, 4 * k, 4)


@helper
def twice_area(p: Simd, q: Simd, r: Simd) -> float:
    return float((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]))


@helper
def store_planes(planes: F64Out, at: int, p: Simd, q: Simd, r: Simd) -> Simd:
    """Store a triangle's four functions, how steep each is, and its box. Returns the box."""
    area, u, v = twice_area(p, q, r), q - p, r - p
    xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
    sign, per_area = math.copysign(1.0, area), np.float64(1.0) / area
    # The last lanes of the sides' slopes come out as 0, and take the plane's slopes.
    per_x = (ys - shuffled(ys, 1, 2, 0, 3)) * sign
    per_y = (shuffled(xs, 1, 2, 0, 3) - xs) * sign
    per_x = per_x + pack(0.0, 0.0, 0.0, (u[2] * v[1] - v[2] * u[1]) * per_area)
    per_y = per_y + pack(0.0, 0.0, 0.0, (v[2] * u[0] - u[2] * v[0]) * per_area)
    steepness = vmax(per_x, 0.0 - per_x) + vmax(per_y, 0.0 - per_y)
    box = vmin(vmin(mirrored(p), mirrored(q)), mirrored(r))
    longest = max(steepness[0], steepness[1])
    if not abs(area) > 1e-9 * longest * longest:  # It has no width, so its plane is only noise.
        per_x, per_y, steepness = xs * 0.0, xs * 0.0, xs * 0.0 + 1e200
        box = steepness
    store(planes, at, per_x)
    store(planes, at + 4, per_y)
    store(planes, at + 8, pack(0.0, 0.0, 0.0, p[2]) - (per_x * xs + per_y * ys))
    store(planes, at + 12, steepness * pack(1.0, 1.0, 1.0, 4.0))
    store(planes, at + 16, box)
    return box


@helper
def _positive(at_a: Simd, at_b: Simd, floor: Simd) -> tuple[float, float]:
    """From where to where along an edge the lanes that fall below `floor` are all positive."""
    zero = at_a / (at_a - at_b)
    start = select(at_a < floor, select(at_b > 0.0, zero, 2.0), 0.0)
    stop = select(at_b < floor, select(at_a > 0.0, zero, -1.0), 1.0)
    start, stop = vmax(start, shuffled(start, 2, 3, 0, 1)), vmin(stop, shuffled(stop, 2, 3, 0, 1))
    return max(start[0], start[1]), min(stop[0], stop[1])


@helper
def within_box(a: Simd, b: Simd, box: Simd) -> tuple[float, float]:
    """From where to where an edge is inside a box."""
    at_a, at_b = mirrored(a) - box, mirrored(b) - box
    return _positive(at_a, at_b, box * 0.0)


@helper
def _weighed(
    planes: F64, at: int, a: Simd, b: Simd, e: float, tolerance: Tolerance
) -> tuple[Simd, Simd, Simd, Simd]:
    """A triangle's functions at both ends of an edge, and half the tolerance of each: without
    what depth adds, and with it."""
    per_x, per_y, constant = load(planes, at, 4), load(planes, at + 4, 4), load(planes, at + 8, 4)
    at_a = per_x * a[0] + per_y * a[1] + (constant - pack(0.0, 0.0, 0.0, a[2]))
    at_b = per_x * b[0] + per_y * b[1] + (constant - pack(0.0, 0.0, 0.0, b[2]))
    tilt = load(planes, at + 12, 4) * (0.5 * e)
    return (
        at_a,
        at_b,
        tilt,
        tilt + pack(0.0, 0.0, 0.0, depth_tolerance(min(a[2], b[2]), e, tolerance)),
    )


@helper
def may_hide(planes: F64, at: int, a: Simd, b: Simd, e: float, tolerance: Tolerance) -> bool:
    """False if an edge is nowhere behind a triangle's plane, or no more than touches a side."""
    at_a, at_b, _, half = _weighed(planes, at, a, b, e, tolerance)
    return not bits(vmax(at_a, at_b) <= half) & (bits(vmin(at_a, at_b) < half * -2.0) | 8)


@helper
def shadow(
    planes: F64, at: int, a: Simd, b: Simd, e: float, tolerance: Tolerance
) -> tuple[float, float]:
    """From where to where a triangle that `may_hide` an edge does so, as shares of the edge.

    It is empty unless start < stop.
    """
    at_a, at_b, tilt, half = _weighed(planes, at, a, b, e, tolerance)
    lower, floor = vmin(at_a, at_b), half * -2.0
    outside = bits(lower < floor)
    start, stop = _positive(at_a, at_b, floor)
    if bits(lower < 0.0) & ~outside & 7:  # Past a sharp corner, "within e" reaches a long way.
        first, last = within_box(a, b, load(planes, at + 16, 4) - e)
        start, stop = max(start, first), min(stop, last)
    behind_a = at_a[3] - depth_tolerance(a[2], e, tolerance)
    rate = at_b[3] - depth_tolerance(b[2], e, tolerance) - behind_a
    return start, stop if behind_a + max(rate * start, rate * stop) > tilt[3] else -1.0


@helper
def record(cuts: F64x2Out, count: int, edge: int, start: float, stop: float) -> int:
    """Note a hidden stretch of an edge if there is room, and count it anyway."""
    if count < len(cuts):
        cuts[count, 0], cuts[count, 1], cuts[count, 2] = edge, start, stop
    return count + 1
