"""A crowded tile's triangles, listed front to back in a grid of small cells.

A cell's list is a chain of packets. A packet holds the functions of `WIDTH` triangles in float32,
one triangle to a SIMD lane. Coordinates are taken from the tile's corner and its farthest depth,
where float32 is precise enough.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, U8, F32Out, F64Out, I32Out
from rasterizer.jit.compaction import SET_BITS
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, pack, ramp, store, vabs, vmax, vmin
from rasterizer.visibility.occlusion import (
    SIDES,
    all_positive,
    corners_of,
    depth_tolerance,
    functions_at,
    occluder_of,
    within_box,
)
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import BIN_MARGIN, SINGLE, TINY

WIDTH = 16
# A packet's rows: per_x, per_y and the constant for each of four functions, then the plane's slope.
PER_X, PER_Y, CONSTANT, SLOPE, ROWS = 0, 4, 8, 12, 13
MAX_CELLS = 32  # Each way.
_PER_CELL = 16
_DIGIT = 11  # Bits of a depth key in each of the two passes of a radix sort.
_MAX_KEY = (1 << 2 * _DIGIT) - 1


class Layout(NamedTuple):
    box: Simd
    origin: Simd
    cell_width: float
    cell_height: float
    columns: int
    rows: int
    nearest: float  # Of the edges. Keys grow from this depth to the origin's.
    key_scale: float
    error: float  # Of float32, in pixels.


class Cells(NamedTuple):
    """Packet c is the first of cell c."""

    floors: F64Out  # For each cell: a depth behind which all of it is hidden,
    tails: I32Out  # and the place for its next triangle, as WIDTH·packet + lane.
    packets: F32Out
    links: I32Out  # For each packet: the next, or 0, and the depth key of its first triangle.
    backs: F64Out  # For each packet: a depth behind its triangles and all earlier ones.
    fars: F64Out  # For each triangle, its farthest depth in the tile.
    order: I32Out  # Twice over for each triangle: a depth key and its place among those given.
    counts: I32Out
    rows: I32Out  # For each triangle, the two rows of `MASKS` that it leaves seen of a piece.
    hits: I32Out  # The places in `rows` of those that hide any of it,
    table: U8  # and the table by which they are listed.

    @staticmethod
    def empty(triangles: int, packets: int) -> "Cells":
        cells, packets = MAX_CELLS**2, packets + MAX_CELLS**2
        floors, pool = np.empty(cells), np.empty(ROWS * WIDTH * packets, np.float32)
        sizes = cells, 2 * packets, 4 * triangles, 2 << _DIGIT, 2 * (triangles + WIDTH)
        tails, links, order, counts, rows = (np.empty(size, np.int32) for size in sizes)
        backs, fars = np.empty(packets), np.empty(triangles)
        hits = np.empty(triangles + WIDTH, np.int32)
        return Cells(floors, tails, pool, links, backs, fars, order, counts, rows, hits, SET_BITS)


@helper
def depth_key(layout: Layout, z: float) -> int:
    return int(min(max((layout.nearest - z) * layout.key_scale, 0.0), _MAX_KEY))


@helper
def layout_for(geometry: Geometry, chosen: I32, triangles: int, box: Simd) -> Layout:
    """Cells shaped like the mean edge's box, so that they are narrow among upright blades."""
    total, largest = box * 0.0, geometry.tolerance.max_cell
    low, high = total + np.inf, total - np.inf
    for edge in chosen:
        a, b, _ = corners_of(geometry.points, geometry.edges, edge)
        near, far = vmax(a, b), vmin(a, b)
        total, low, high = total + vmin(near - far, 8 * largest), vmin(far, low), vmax(near, high)
    size = pack(-box[2] - box[0], -box[3] - box[1])
    mean = pack(total[0], total[1]) / len(chosen) + TINY
    cell = mean * min(2.0, largest / max(mean[0], mean[1]))
    # They are not made so narrow that few triangles are left to each.
    wanted = _PER_CELL * size[0] * size[1] / (triangles + 1) / max(cell[0], cell[1])
    cell = vmin(vmax(cell, wanted), largest)
    counts = cast(vmin(size / cell + 1.0, MAX_CELLS), np.int64)
    origin, scale = pack(box[0], box[1], low[2], 0.0), _MAX_KEY / max(high[2] - low[2], TINY)
    return Layout(
        box,
        origin,
        size[0] / counts[0],
        size[1] / counts[1],
        counts[0],
        counts[1],
        high[2],
        scale,
        SINGLE * (size[0] + size[1]),
    )


@routine
def _clipped_depths(geometry: Geometry, triangle: int, box: Simd) -> tuple[float, float]:
    """The nearest and farthest depth of a triangle within a box. If it misses, near < far."""
    p, q, r = corners_of(geometry.points, geometry.triangles, triangle)
    near, far = -np.inf, np.inf
    for a, b in ((p, q), (q, r), (r, p)):
        first, last = within_box(a, b, box)
        if first <= last:
            enter, leave = a[2] + (b[2] - a[2]) * first, a[2] + (b[2] - a[2]) * last
            near, far = max(near, enter, leave), min(far, enter, leave)
    occluder = occluder_of(geometry.points, geometry.triangles, triangle, geometry.tolerance.errors)
    for corner in range(4):
        x, y = -box[2] if corner & 1 else box[0], -box[3] if corner & 2 else box[1]
        at = functions_at(occluder, pack(x, y, 0.0))
        if not bits(at < 0.0) & SIDES:
            near, far = max(near, at[3]), min(far, at[3])
    return near, far


@helper
def _sort_by_depth(geometry: Geometry, members: I32, layout: Layout, cells: Cells) -> int:
    """Put the triangles that reach the tile in `order`, and return how many they are."""
    order, counts, count = cells.order, cells.counts, 0
    for digit in range(len(counts)):
        counts[digit] = 0
    box = layout.box - BIN_MARGIN * geometry.tolerance.max_e
    for item in range(len(members)):
        p, q, r = corners_of(geometry.points, geometry.triangles, members[item])
        high, low = vmax(vmax(p, q), r), vmin(vmin(p, q), r)
        near, far = high[2], low[2]
        if high[0] - low[0] > -box[2] - box[0] or high[1] - low[1] > -box[3] - box[1]:
            near, far = _clipped_depths(geometry, members[item], box)
        if near < far:
            continue
        key, cells.fars[item] = depth_key(layout, near), far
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
def _clear(cells: Cells, packet: int, back: float) -> None:
    """Fill a packet with triangles that hide nothing."""
    zeros = cast(ramp(WIDTH) & 0, np.float32)
    for row in range(ROWS):
        store(
            cells.packets, (ROWS * packet + row) * WIDTH, zeros + (1.0 if row == CONSTANT else 0.0)
        )
    store(cells.links, 2 * packet, pack(np.int32(0), _MAX_KEY + 1))
    cells.backs[packet] = back


@routine
def fill_cells(geometry: Geometry, members: I32, layout: Layout, cells: Cells) -> bool:
    """List each triangle in the cells that it touches, unless it is behind their floors.

    Returns whether there were enough packets.
    """
    points, triangles, _, _, tolerance = geometry
    _, origin, width, height, columns, rows, _, _, error = layout
    floors, tails, packets, links, backs, fars, order, _, _, _, _ = cells
    used = columns * rows
    for cell in range(used):
        floors[cell], tails[cell] = -np.inf, WIDTH * cell
        _clear(cells, cell, np.inf)
    count = _sort_by_depth(geometry, members, layout, cells)
    corner, margin = pack(origin[0], origin[1], -origin[0], -origin[1]), tolerance.max_e
    per_pixel = pack(1 / width, 1 / height, -1 / width, -1 / height)
    last = pack(columns - 1.0, rows - 1.0, columns - 1.0, rows - 1.0)
    for rank in range(count):
        key, item = order[2 * rank], order[2 * rank + 1]
        triangle = members[item]
        occluder = occluder_of(points, triangles, triangle, tolerance.errors)
        per_x, per_y, _, steepness, box, _ = occluder
        if box[0] > -box[2]:  # A sliver.
            continue
        p, q, r = corners_of(points, triangles, triangle)
        near, far = vmax(vmax(p, q), r), fars[item]
        # How much each function changes between a cell's centre and its corners.
        reach = vabs(per_x) * (width / 2 + margin)
        reach = reach + vabs(per_y) * (height / 2 + margin)
        tie = max(margin, tolerance.max_rounding * tolerance.scale * near[3])
        bias = depth_tolerance(near[2], tie, tolerance)
        tie, far = steepness[3] * tie + bias, far - bias
        at_origin = functions_at(occluder, origin)
        dilated = at_origin + steepness * pack(error, error, error, 0.0)
        xs, ys = cast(per_x, np.float32), cast(per_y, np.float32)
        constants = cast(0.0 - dilated, np.float32)
        span = cast(vmin(vmax((box - margin - corner) * per_pixel, 0.0), last), np.int64)
        for row in range(span[1], span[3] + 1):
            at_row = at_origin + per_y * ((row + 0.5) * height)
            left, right = span[0], span[2]
            if right - left > 3:  # Scan conversion, so that a long sliver skips most of its box.
                outer = (at_row + reach + per_x * (width / 2)) * pack(1.0, 1.0, 1.0, 0.0)
                across = per_x * pack(1.0, 1.0, 1.0, 0.0) * (columns * width)
                start, stop = all_positive(outer, outer + across, outer * 0.0)
                left, right = max(left, int(start * columns)), min(right, int(stop * columns))
            for column in range(left, right + 1):
                cell, centre = row * columns + column, at_row + per_x * ((column + 0.5) * width)
                low, high = centre - reach, centre + reach
                if bits(high < 0.0) & SIDES or min(high[3] + origin[2], near[2]) < floors[cell]:
                    continue
                back = max(low[3] + origin[2] - tie, far)
                if not bits(low < 0.0) & SIDES:
                    floors[cell] = max(floors[cell], back)
                packet, lane = tails[cell] // WIDTH, tails[cell] % WIDTH
                at = np.uint64(ROWS * WIDTH * packet + lane)
                for function in range(4):
                    packets[at + np.uint64((PER_X + function) * WIDTH)] = xs[function]
                    packets[at + np.uint64((PER_Y + function) * WIDTH)] = ys[function]
                    packets[at + np.uint64((CONSTANT + function) * WIDTH)] = constants[function]
                packets[at + np.uint64(SLOPE * WIDTH)] = steepness[3]
                links[2 * packet + 1] = min(links[2 * packet + 1], key)
                backs[packet], tails[cell] = min(backs[packet], back), tails[cell] + 1
                if lane == WIDTH - 1:
                    if 2 * used == len(links):
                        return False
                    _clear(cells, used, backs[packet])
                    links[2 * packet], tails[cell], used = used, WIDTH * used, used + 1
    return True
