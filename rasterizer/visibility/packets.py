"""A crowded tile's occluders, front to back, and packets of `WIDTH` of them, one to a SIMD lane."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F32Out, F64Out, I32Out, I32x2Out, aligned
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    concat,
    load,
    pack,
    prefetch,
    ramp,
    select,
    shuffled,
    store,
    vabs,
    vmax,
    vmin,
)
from rasterizer.visibility.cells import (
    Layout,
    Scan,
    depth_of,
    outline,
    placed,
    put_corners,
    range_of,
)
from rasterizer.visibility.occlusion import (
    depth_tolerance,
    functions_at,
    occluder_of,
    within_box,
)
from rasterizer.visibility.quads import Sides, join_triangles, quad_at, sides_of, within_sides
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.soa import LANES, least, listed_fields
from rasterizer.visibility.tolerances import BIN_MARGIN, SPECK, TINY

WIDTH = 16
# An occluder's record, and the rows of a packet. First come per_x, per_y and the constant for each
# of four sides, of which the longer two are first. Then those of the plane, and its slope. Then a
# depth behind the occluder; how far behind the plane a line is surely hidden; and a depth in front
# of this occluder and all later ones.
PER_X, PER_Y, CONSTANT, PLANE, SLOPE, _FAR, _TIE, _NEAR, _FIELDS = 0, 4, 8, 12, 15, 16, 17, 18, 20
_AHEAD = 8
_DIGIT = 11  # Bits of a depth key in each of the two passes of a radix sort.
_MAX_KEY = (1 << 2 * _DIGIT) - 1


class Occluders(NamedTuple):
    scan: Scan
    quads: I32x2Out
    records: F32Out  # After the last comes one that hides nothing.
    packet: F32Out
    depths: F64Out  # Twice over for each of those given: its nearest and farthest in the tile,
    order: I32Out  # and its key and place, with as much room again.
    counts: I32Out

    @staticmethod
    def empty(count: int) -> "Occluders":
        return Occluders(
            Scan.empty(count),
            np.empty((count, 4), np.int32),
            aligned(_FIELDS * (count + 1), np.float32),
            aligned(_FAR * WIDTH, np.float32),
            np.empty(2 * count),
            np.empty(4 * count, np.int32),
            np.empty(2 << _DIGIT, np.int32),
        )


@routine
def _clipped_depths(
    geometry: Geometry, quads: I32x2Out, item: int, box: Simd, layout: Layout
) -> tuple[float, float]:
    """The nearest and farthest depth of an occluder within a box. If it misses, near < far."""
    p, q, r, s = quad = quad_at(geometry.points, load(quads, 4 * item, 4))
    sides, near, far, outside, inside = sides_of(quad), -np.inf, np.inf, 15, 0
    xs, ys = pack(box[0], -box[2], box[0], -box[2]), pack(box[1], box[1], -box[3], -box[3])
    for corner in range(4):
        beyond = bits(within_sides(sides, xs[corner], ys[corner]) < 0.0)
        outside, inside = outside & beyond, inside | int(beyond == 0) << corner
    if outside:
        return near, far
    if inside:
        occluder = occluder_of(geometry.points, quads, item, geometry.tolerance.errors)
        for corner in range(4):
            point = pack(xs[corner], ys[corner], 0.0, 0.0)
            depth = functions_at(occluder, point)[3] + depth_of(point, layout)
            if inside >> corner & 1:
                near, far = max(near, depth), min(far, depth)
    for a, b in ((p, q), (q, r), (r, s), (s, p)):
        first, last = within_box(a, b, box)
        if first <= last:
            enter, leave = (
                depth_of(a + (b - a) * first, layout),
                depth_of(a + (b - a) * last, layout),
            )
            near, far = max(near, enter, leave), min(far, enter, leave)
    return near, far


@helper
def _sort_by_depth(geometry: Geometry, members: I32, layout: Layout, occluders: Occluders) -> int:
    """Put the occluders that reach the tile in `order`, and return how many they are."""
    order, counts, count = occluders.order, occluders.counts, 0
    for digit in range(len(counts)):
        counts[digit] = 0
    box = layout.box - BIN_MARGIN * geometry.tolerance.max_e
    speck = SPECK * geometry.tolerance.max_e
    scale = _MAX_KEY / max(layout.nearest - layout.farthest, TINY)
    for item in range(join_triangles(geometry, members, occluders.quads)):
        p, q, r, s = quad_at(geometry.points, load(occluders.quads, 4 * item, 4))
        low, high = range_of(p, q, r, s)
        a, b, c, d = (
            depth_of(p, layout),
            depth_of(q, layout),
            depth_of(r, layout),
            depth_of(s, layout),
        )
        near, far = max(a, b, c, d), min(a, b, c, d)
        if high[0] - low[0] > -box[2] - box[0] or high[1] - low[1] > -box[3] - box[1]:
            near, far = _clipped_depths(geometry, occluders.quads, item, box, layout)
        if near < far or max(high[0] - low[0], high[1] - low[1]) < speck:
            continue
        key = int(min(max((layout.nearest - near) * scale, 0.0), _MAX_KEY))
        store(occluders.depths, 2 * item, pack(near, far))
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


@helper
def _put_sides(sides: Sides, sliver: bool, layout: Layout, records: F32Out, at: int) -> None:
    """Each is moved out by the error of float32, so that no seam opens. A sliver holds nothing."""
    per_x, per_y, lengths = sides.per_x, sides.per_y, vabs(sides.per_x) + vabs(sides.per_y)
    short = 0.0 - within_sides(sides, layout.origin[0], layout.origin[1]) - lengths * layout.error
    if sliver:
        per_x, per_y, short = per_x * 0.0, per_x * 0.0, per_x * 0.0 + 1.0
    even = lengths[0] + lengths[2] > lengths[1] + lengths[3]
    per_x, per_y = per_x * (1 / layout.scale[0]), per_y * (1 / layout.scale[1])
    for field, lanes in (PER_X, per_x), (PER_Y, per_y), (CONSTANT, short):
        row = cast(lanes, np.float32)
        store(records, at + field, shuffled(row, 0, 2, 1, 3) if even else shuffled(row, 1, 3, 0, 2))


@routine
def set_up_occluders(geometry: Geometry, members: I32, layout: Layout, occluders: Occluders) -> int:
    """Make the records and outlines of those that reach the tile, and return how many they are."""
    origin, scale, tolerance = layout.origin, layout.scale, geometry.tolerance
    count, records = _sort_by_depth(geometry, members, layout, occluders), occluders.records
    nearest = -np.inf
    width, height = 1 / scale[0], 1 / scale[1]
    for rank in range(count - 1, -1, -1):
        item, at = occluders.order[2 * rank + 1], _FIELDS * rank
        soon = occluders.order[2 * max(rank - _AHEAD, 0) + 1]
        prefetch(occluders.quads, 4 * occluders.order[2 * max(rank - 2 * _AHEAD, 0) + 1])
        prefetch(occluders.depths, 2 * soon)
        prefetch(geometry.points, 4 * occluders.quads[soon, 0])
        prefetch(geometry.points, 4 * occluders.quads[soon, 2])
        occluder = occluder_of(geometry.points, occluders.quads, item, tolerance.errors)
        p, q, r, s = quad = quad_at(geometry.points, load(occluders.quads, 4 * item, 4))
        depths, near = load(occluders.depths, 2 * item, 2), range_of(p, q, r, s)[1]
        tie = max(tolerance.max_e, tolerance.max_rounding * tolerance.scale * near[3])
        bias, nearest = depth_tolerance(near[2], tie, tolerance), max(nearest, depths[0])
        sliver = occluder.box[0] > -occluder.box[2]
        slope = 0.0 if sliver else occluder.steepness[3]
        _put_sides(sides_of(quad), sliver, layout, records, at)
        behind = functions_at(occluder, origin)[3]
        tilt = pack(occluder.per_x[3], occluder.per_y[3]) - layout.slope
        plane = pack(tilt[0] * width, tilt[1] * height, -behind, slope)
        others = pack(depths[1] - bias, slope * tie + bias, nearest, 0.0)
        store(records, at + PLANE, cast(concat(plane, others), np.float32))
        p, q, r, s = placed(p, layout), placed(q, layout), placed(r, layout), placed(s, layout)
        put_corners(occluders.scan, rank, p, q, r, s)
    for field in range(_FIELDS):
        records[_FIELDS * count + field] = 0.0
    records[_FIELDS * count + CONSTANT], records[_FIELDS * count + _FAR] = 1.0, np.inf
    outline(occluders.scan, count, layout)
    return count


@helper
def _least_in(cell: tuple[int, int], per_x: Simd, per_y: Simd, constant: Simd) -> Simd:
    middle = per_x * (cell[0] + 0.5) + per_y * (cell[1] + 0.5)
    return middle - (vabs(per_x) + vabs(per_y)) * 0.5 - constant


@helper
def _most_in(cell: tuple[int, int], per_x: Simd, per_y: Simd, constant: Simd) -> Simd:
    return _least_in(cell, per_x, per_y, constant) + (vabs(per_x) + vabs(per_y))


@helper
def load_packet(
    occluders: Occluders, first: int, cell: tuple[int, int]
) -> tuple[float, float, int]:
    """Make a packet of the cell's occluders from `first` on. Returns a depth in front of them and
    all later ones, a depth behind them within the cell, and how many of their sides matter: none
    if they all miss the cell, as the corner of a large one's outline may.

    The ends of a long bar are seldom in the cell. If only one is, it is made the third side.
    """
    records, listed, packet = occluders.records, occluders.scan.in_cell, occluders.packet
    back, either, both, reaching = cast(ramp(LANES), np.float32) + np.inf, 0, 0, 0
    for half in 0, LANES:
        xs = listed_fields(records, PER_X, _FIELDS, listed, first + half)
        ys = listed_fields(records, PER_Y, _FIELDS, listed, first + half)
        constants = listed_fields(records, CONSTANT, _FIELDS, listed, first + half)
        third = _least_in(cell, xs[2], ys[2], constants[2]) < 0.0
        fourth = _least_in(cell, xs[3], ys[3], constants[3]) < 0.0
        either, both = either | bits(third | fourth), both | bits(third & fourth)
        missing = 0
        for side in range(4):
            missing |= bits(_most_in(cell, xs[side], ys[side], constants[side]) < 0.0)
        reaching |= missing ^ 255
        for field, rows in (PER_X, xs), (PER_Y, ys), (CONSTANT, constants):
            at = field * WIDTH + half
            store(packet, at, rows[0])
            store(packet, at + WIDTH, rows[1])
            store(packet, at + 2 * WIDTH, select(third, rows[2], rows[3]))
            store(packet, at + 3 * WIDTH, rows[3])
        plane = listed_fields(records, PLANE, _FIELDS, listed, first + half)
        for k in range(4):
            store(packet, (PLANE + k) * WIDTH + half, plane[k])
        far, tie, _, _ = listed_fields(records, _FAR, _FIELDS, listed, first + half)
        back = vmin(vmax(_least_in(cell, plane[0], plane[1], plane[2]) - tie, far), back)
    front = records[_FIELDS * int(listed[first]) + _NEAR]
    return front, least(back), 2 + int(either != 0) + int(both != 0) if reaching else 0
