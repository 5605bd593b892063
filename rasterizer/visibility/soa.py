"""A tile's triangles and edges as a structure of arrays: eight to a vector, in float32.

Coordinates are taken from an origin in the tile, where float32 is precise enough. A group of
eight holds, for each corner in turn, a row each of x, y, z and 1/w.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F32Out, F64x2, I32Out, I32x2, U32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    cast,
    concat,
    load,
    pack,
    select,
    shuffled,
    store,
    vabs,
    vmax,
    vmin,
)
from rasterizer.visibility.tolerances import SMALL

LANES = 8
CORNER = 4 * LANES
Rows = tuple[Simd, Simd, Simd, Simd]


class Tile(NamedTuple):
    """Its origin is in its middle."""

    half_width: float
    half_height: float
    depth: float  # Of the origin.
    error: float  # Of float32 in its triangles, in pixels,
    depth_error: float  # and in depth.
    per_w: float  # The greatest.


@helper
def groups_in(count: int) -> int:
    return (count + LANES - 1) // LANES


@helper
def _transposed(a: Simd, b: Simd, c: Simd, d: Simd) -> Rows:
    """Two 4 x 4 transpositions side by side, by the shuffles that every CPU does in one step."""
    ab, cd = concat(a, b), concat(c, d)
    low = concat(shuffled(ab, 0, 8, 1, 9, 4, 12, 5, 13), shuffled(cd, 0, 8, 1, 9, 4, 12, 5, 13))
    high = concat(
        shuffled(ab, 2, 10, 3, 11, 6, 14, 7, 15), shuffled(cd, 2, 10, 3, 11, 6, 14, 7, 15)
    )
    return (
        shuffled(low, 0, 1, 8, 9, 4, 5, 12, 13),
        shuffled(low, 2, 3, 10, 11, 6, 7, 14, 15),
        shuffled(high, 0, 1, 8, 9, 4, 5, 12, 13),
        shuffled(high, 2, 3, 10, 11, 6, 7, 14, 15),
    )


@helper
def _two_records(records: F32Out, at: int, stride: int) -> Simd:
    return concat(load(records, at, 4), load(records, at + 4 * stride, 4))


@helper
def fields(records: F32Out, at: int, stride: int) -> Rows:
    """Four fields of eight records that lie `stride` apart."""
    a, b = _two_records(records, at, stride), _two_records(records, at + stride, stride)
    c = _two_records(records, at + 2 * stride, stride)
    return _transposed(a, b, c, _two_records(records, at + 3 * stride, stride))


@helper
def _two_listed(records: F32Out, field: int, stride: int, listed: I32Out, at: int) -> Simd:
    low, high = np.uint32(listed[np.uint64(at)]), np.uint32(listed[np.uint64(at + 4)])
    return concat(
        load(records, stride * int(low) + field, 4), load(records, stride * int(high) + field, 4)
    )


@helper
def listed_fields(records: F32Out, field: int, stride: int, listed: I32Out, at: int) -> Rows:
    """The same, of the eight records whose numbers are listed from `at` on."""
    a, b = (
        _two_listed(records, field, stride, listed, at),
        _two_listed(records, field, stride, listed, at + 1),
    )
    c = _two_listed(records, field, stride, listed, at + 2)
    return _transposed(a, b, c, _two_listed(records, field, stride, listed, at + 3))


@helper
def put_fields(records: F32Out, at: int, stride: int, rows: Rows) -> None:
    pairs = _transposed(rows[0], rows[1], rows[2], rows[3])
    for k in range(4):
        store(records, at + k * stride, shuffled(pairs[k], 0, 1, 2, 3))
        store(records, at + (k + 4) * stride, shuffled(pairs[k], 4, 5, 6, 7))


@helper
def corner(groups: F32Out, number: int) -> tuple[Simd, Simd, Simd]:
    """The x, y and z of one corner of a group. Corners are numbered on through the groups."""
    at = CORNER * number
    x, y = load(groups, at, LANES), load(groups, at + LANES, LANES)
    return x, y, load(groups, at + 2 * LANES, LANES)


@helper
def area_and_length(groups: F32Out, group: int) -> tuple[Simd, Simd]:
    """Twice the signed areas of a group of triangles, and bounds on their longest sides."""
    (x, y, _), q, r = (
        corner(groups, 3 * group),
        corner(groups, 3 * group + 1),
        corner(groups, 3 * group + 2),
    )
    ux, uy, vx, vy = q[0] - x, q[1] - y, r[0] - x, r[1] - y
    return ux * vy - uy * vx, vabs(ux) + vabs(uy) + vabs(vx) + vabs(vy)


@helper
def total(lanes: Simd) -> Simd:
    """The sum of eight lanes, in the first of two."""
    four = shuffled(lanes, 0, 1, 2, 3) + shuffled(lanes, 4, 5, 6, 7)
    two = shuffled(four, 0, 1) + shuffled(four, 2, 3)
    return two + shuffled(two, 1, 0)


@helper
def least(lanes: Simd) -> float:
    four = vmin(shuffled(lanes, 0, 1, 2, 3), shuffled(lanes, 4, 5, 6, 7))
    two = vmin(shuffled(four, 0, 1), shuffled(four, 2, 3))
    return min(two[0], two[1])  # type: ignore[no-any-return]


@helper
def slab(to_low: Simd, to_high: Simd, step: Simd) -> tuple[Simd, Simd]:
    """In steps, where lines enter and leave the space between two bounds that are so far away."""
    rate = 1.0 / select(vabs(step) > SMALL, step, SMALL)
    one, other = to_low * rate, to_high * rate
    return vmin(one, other), vmax(one, other)


@helper
def list_corners(rows: I32x2, corners: int, chosen: I32, numbers: U32Out) -> int:
    """List the points of some triangles or edges, a row for each corner of a group. The last is
    repeated to fill its group. Returns the number of rows."""
    for group in range(groups_in(len(chosen))):
        for lane in range(LANES):
            row = int(chosen[np.uint64(min(LANES * group + lane, len(chosen) - 1))])
            for k in range(corners):
                at = np.uint64((corners * group + k) * LANES + lane)
                numbers[at] = load(rows, corners * row + k, 1)[0]
    return corners * groups_in(len(chosen))


@helper
def _two_points(points: F64x2, numbers: U32Out, at: int, origin: Simd) -> Simd:
    p = load(points, 4 * int(numbers[np.uint64(at)]), 4) - origin
    q = load(points, 4 * int(numbers[np.uint64(at + 4)]), 4) - origin
    return concat(cast(p, np.float32), cast(q, np.float32))


@routine
def gather(
    points: F64x2, numbers: U32Out, rows: int, origin: Simd, groups: F32Out
) -> tuple[Simd, Simd]:
    """Group the points that are listed, and return the least and greatest of each coordinate."""
    low = high = _two_points(points, numbers, 0, origin)
    for at in range(0, LANES * rows, LANES):
        a = _two_points(points, numbers, at, origin)
        b = _two_points(points, numbers, at + 1, origin)
        c = _two_points(points, numbers, at + 2, origin)
        d = _two_points(points, numbers, at + 3, origin)
        low = vmin(vmin(vmin(a, b), vmin(c, d)), low)
        high = vmax(vmax(vmax(a, b), vmax(c, d)), high)
        lanes = _transposed(a, b, c, d)
        for k in range(4):
            store(groups, 4 * at + k * LANES, lanes[k])
    least = vmin(shuffled(low, 0, 1, 2, 3), shuffled(low, 4, 5, 6, 7))
    most = vmax(shuffled(high, 0, 1, 2, 3), shuffled(high, 4, 5, 6, 7))
    return cast(least, np.float64), cast(most, np.float64)


@helper
def span_between(p: Simd, q: Simd, r: Simd, top: float, bottom: float) -> tuple[float, float]:
    """The least and the greatest x of a triangle between two heights. Infinite if it misses."""
    xs, ys = pack(p[0], q[0], r[0], p[0]), pack(p[1], q[1], r[1], p[1])
    runs, rises = shuffled(xs, 1, 2, 0, 1) - xs, shuffled(ys, 1, 2, 0, 1) - ys
    enter, leave = slab(top - ys, bottom - ys, rises)
    enter, leave = vmax(enter, 0.0), vmin(leave, 1.0)
    a, b = xs + runs * enter, xs + runs * leave
    low = select(enter <= leave, vmin(a, b), np.inf)
    high = select(enter <= leave, vmax(a, b), -np.inf)
    return min(low[0], low[1], low[2]), max(high[0], high[1], high[2])
