"""A crowded tile's triangles, front to back, and packets of `WIDTH` of them, one to a SIMD lane."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F32Out, F64Out, I32Out, aligned
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, pack, ramp, store, vabs, vmax, vmin
from rasterizer.visibility.cells import Layout, Scan, outline, put_corners
from rasterizer.visibility.occlusion import (
    SIDES,
    corners_of,
    depth_tolerance,
    fetch_ahead,
    functions_at,
    occluder_of,
    within_box,
)
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.soa import LANES, least, listed_fields
from rasterizer.visibility.tolerances import BIN_MARGIN, SPECK, TINY

WIDTH = 16
# A triangle's record, and the rows of a packet. First come per_x, per_y and the constant for each
# of four functions. Then the plane's slope; a depth behind the triangle; how far behind the plane
# a line is surely hidden; and a depth in front of this triangle and all later ones.
PER_X, PER_Y, CONSTANT, SLOPE, _FAR, _TIE, _NEAR, _FIELDS = 0, 4, 8, 12, 13, 14, 15, 16
_DIGIT = 11  # Bits of a depth key in each of the two passes of a radix sort.
_MAX_KEY = (1 << 2 * _DIGIT) - 1


class Triangles(NamedTuple):
    scan: Scan
    records: F32Out  # After the last comes one that hides nothing.
    packet: F32Out
    depths: F64Out  # Twice over for each of those given: its nearest and farthest in the tile,
    order: I32Out  # and its key and place, with as much room again.
    counts: I32Out

    @staticmethod
    def empty(count: int) -> "Triangles":
        return Triangles(
            Scan.empty(count),
            aligned(_FIELDS * (count + 1), np.float32),
            aligned(_FIELDS * WIDTH, np.float32),
            np.empty(2 * count),
            np.empty(4 * count, np.int32),
            np.empty(2 << _DIGIT, np.int32),
        )


@routine
def _clipped_depths(geometry: Geometry, triangle: int, box: Simd) -> tuple[float, float]:
    """The nearest and farthest depth of a triangle within a box. If it misses, near < far."""
    occluder = occluder_of(geometry.points, geometry.triangles, triangle, geometry.tolerance.errors)
    near, far, outside = -np.inf, np.inf, SIDES
    for corner in range(4):
        x, y = -box[2] if corner & 1 else box[0], -box[3] if corner & 2 else box[1]
        at = functions_at(occluder, pack(x, y, 0.0))
        outside &= bits(at < 0.0)
        if not bits(at < 0.0) & SIDES:
            near, far = max(near, at[3]), min(far, at[3])
    if outside:
        return near, far
    p, q, r = corners_of(geometry.points, geometry.triangles, triangle)
    for a, b in ((p, q), (q, r), (r, p)):
        first, last = within_box(a, b, box)
        if first <= last:
            enter, leave = a[2] + (b[2] - a[2]) * first, a[2] + (b[2] - a[2]) * last
            near, far = max(near, enter, leave), min(far, enter, leave)
    return near, far


@helper
def _sort_by_depth(geometry: Geometry, members: I32, layout: Layout, triangles: Triangles) -> int:
    """Put the triangles that reach the tile in `order`, and return how many they are."""
    order, counts, count = triangles.order, triangles.counts, 0
    for digit in range(len(counts)):
        counts[digit] = 0
    box = layout.box - BIN_MARGIN * geometry.tolerance.max_e
    speck = SPECK * geometry.tolerance.max_e
    scale = _MAX_KEY / max(layout.nearest - layout.farthest, TINY)
    for item in range(len(members)):
        fetch_ahead(geometry.points, geometry.triangles, members, item)
        p, q, r = corners_of(geometry.points, geometry.triangles, members[item])
        high, low = vmax(vmax(p, q), r), vmin(vmin(p, q), r)
        near, far = high[2], low[2]
        if high[0] - low[0] > -box[2] - box[0] or high[1] - low[1] > -box[3] - box[1]:
            near, far = _clipped_depths(geometry, members[item], box)
        if near < far or max(high[0] - low[0], high[1] - low[1]) < speck:
            continue
        key = int(min(max((layout.nearest - near) * scale, 0.0), _MAX_KEY))
        store(triangles.depths, 2 * item, pack(near, far))
        store(order, 2 * count, pack(np.int32(key), item))
        count += 1
        counts[key & (1 << _DIGIT) - 1] += 1
        counts[(1 << _DIGIT) + (key >> _DIGIT)] += 1
    for turn in range(2):
        places, total = counts[turn << _DIGIT :], (1 - turn) * count
        for digit in range(1 << _DIGIT):
            places[digit], total = total, total + places[digit]
        for item in range(turn * count, (turn + 1) * count):
            pair = load(order, 2 * item, 2)
            digit = int(pair[0]) >> turn * _DIGIT & (1 << _DIGIT) - 1
            store(order, 2 * places[digit], pair)
            places[digit] += 1
    return count


@routine
def set_up_triangles(geometry: Geometry, members: I32, layout: Layout, triangles: Triangles) -> int:
    """Make the records and outlines of those that reach the tile, and return how many they are."""
    (_, origin, scale, _, _, _, _, error), tolerance = layout, geometry.tolerance
    count, records, nearest = (
        _sort_by_depth(geometry, members, layout, triangles),
        triangles.records,
        -np.inf,
    )
    width, height = 1 / scale[0], 1 / scale[1]
    for rank in range(count - 1, -1, -1):
        item, at = triangles.order[2 * rank + 1], _FIELDS * rank
        occluder = occluder_of(geometry.points, geometry.triangles, members[item], tolerance.errors)
        p, q, r = corners_of(geometry.points, geometry.triangles, members[item])
        per_x, per_y, _, steepness, box, _ = occluder
        depths, near = load(triangles.depths, 2 * item, 2) - origin[2], vmax(vmax(p, q), r)
        tie = max(tolerance.max_e, tolerance.max_rounding * tolerance.scale * near[3])
        bias, nearest = depth_tolerance(near[2], tie, tolerance), max(nearest, depths[0])
        dilated = functions_at(occluder, origin) + steepness * pack(error, error, error, 0.0)
        if box[0] > -box[2]:  # A sliver.
            dilated, steepness = per_x - 1.0, per_x
        others = pack(steepness[3], depths[1] - bias, steepness[3] * tie + bias, nearest)
        store(records, at + PER_X, cast(per_x * width, np.float32))
        store(records, at + PER_Y, cast(per_y * height, np.float32))
        store(records, at + CONSTANT, cast(0.0 - dilated, np.float32))
        store(records, at + SLOPE, cast(others, np.float32))
        put_corners(
            triangles.scan, rank, (p - origin) * scale, (q - origin) * scale, (r - origin) * scale
        )
    store(records, _FIELDS * count, cast(ramp(_FIELDS) & 0, np.float32))
    records[_FIELDS * count + CONSTANT], records[_FIELDS * count + _FAR] = 1.0, np.inf
    outline(triangles.scan, count, layout)
    return count


@helper
def load_packet(triangles: Triangles, first: int, cell: tuple[int, int]) -> tuple[float, float]:
    """Make a packet of the cell's triangles from `first` on. Returns a depth in front of them and
    all later ones, and a depth behind them within the cell."""
    records, listed, packet = triangles.records, triangles.scan.in_cell, triangles.packet
    back = cast(ramp(LANES), np.float32) + np.inf
    for half in 0, LANES:
        for field in range(0, _FIELDS, 4):
            rows = listed_fields(records, field, _FIELDS, listed, first + half)
            for k in range(4):
                store(packet, (field + k) * WIDTH + half, rows[k])
        per_x = load(packet, (PER_X + 3) * WIDTH + half, LANES)
        per_y = load(packet, (PER_Y + 3) * WIDTH + half, LANES)
        plane = (
            per_x * (cell[0] + 0.5) + per_y * (cell[1] + 0.5) - (vabs(per_x) + vabs(per_y)) * 0.5
        )
        plane = plane - load(packet, (CONSTANT + 3) * WIDTH + half, LANES)
        plane = plane - load(packet, _TIE * WIDTH + half, LANES)
        back = vmin(vmax(plane, load(packet, _FAR * WIDTH + half, LANES)), back)
    return packet[_NEAR * WIDTH], least(back)
