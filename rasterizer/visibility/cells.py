"""A crowded tile's grid of small cells, and which of its triangles or edges reach into each.

Coordinates are counted in cells from the grid's corner, where float32 is precise enough. Depths are
from a plane that leans as the edges do, so that of stacked plates only those above an edge are
nearer than it. Shapes are scan-converted eight at a time, a row of cells after another.
Every list keeps the shapes in the order given.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, U8, F32Out, I32Out
from rasterizer.jit.compaction import SET_BITS, add_set_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    concat,
    load,
    pack,
    ramp,
    select,
    shuffled,
    store,
    vabs,
    vmax,
    vmin,
)
from rasterizer.visibility.occluders import tilted_depth
from rasterizer.visibility.occlusion import corners_of, fetch_ahead
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.soa import LANES, fields, groups_in
from rasterizer.visibility.tolerances import SINGLE, TINY

MAX_CELLS = 30  # Each way, so that a row of them has a bit each in an int32.
_PER_CELL = 16
# The rows of a group of outlines. A shape lies within its box, and between two parallel lines that
# are at LOW and HIGH in the first row of cells, and move by SLANT in each.
LEFT, TOP, RIGHT, BOTTOM, _LOW, _HIGH, _SLANT, _, OUTLINE = range(0, 9 * LANES, LANES)
_MARGIN = 1e-3  # In cells: far more than float32 loses within a tile.
_FLAT = 1e3  # The most slant.
_RIDGE = 0.1  # In the largest cells. Edges much shorter than this hardly tilt the plane.


class Layout(NamedTuple):
    box: Simd  # Of the tile, mirrored.
    origin: Simd
    scale: Simd  # From pixels to cells. It leaves a depth as it is.
    slope: Simd  # Of the plane through the origin that depths are measured from.
    columns: int
    rows: int
    nearest: float  # Bounds on the edges' `depth_of`.
    farthest: float
    error: float  # Of float32, in pixels.


class Scan(NamedTuple):
    """Some shapes, as they are scan-converted."""

    outlines: F32Out  # At first each shape's corners, and then groups of eight.
    reaches: I32Out  # For each shape, a bit for each of its columns in the present row.
    in_row: I32Out  # The shapes in that row,
    columns: I32Out  # with those bits.
    in_cell: I32Out
    table: U8

    @staticmethod
    def empty(shapes: int) -> "Scan":
        room = shapes + 3 * LANES
        a, b, c, d = np.zeros((4, room), np.int32)
        return Scan(np.zeros(8 * room, np.float32), a, b, c, d, SET_BITS)


@helper
def _fitted_slope(by_x: Simd, by_y: Simd, ridge: float) -> Simd:
    """Least squares, given the sums of some steps times their own x, and times their own y."""
    xx, xy, yy = by_x[0] + ridge, by_x[1], by_y[1] + ridge
    slope = pack(by_x[2] * yy - by_y[2] * xy, by_y[2] * xx - by_x[2] * xy)
    return slope / (xx * yy - xy * xy)


@helper
def depth_of(point: Simd, layout: Layout) -> float:
    return tilted_depth(point - layout.origin, layout.slope)


@helper
def placed(point: Simd, layout: Layout) -> Simd:
    """In cells, and at the layout's own depth."""
    cells = (point - layout.origin) * layout.scale
    return pack(cells[0], cells[1], depth_of(point, layout), 0.0)


@helper
def layout_for(geometry: Geometry, chosen: I32, triangles: int, box: Simd) -> Layout:
    """Cells shaped like the mean edge's box, so that they are narrow among upright blades."""
    total, largest = box * 0.0, geometry.tolerance.max_cell
    low, high, by_x, by_y = total + np.inf, total - np.inf, total, total
    grid = box - geometry.tolerance.max_e  # So that no piece lies on its outer border.
    size = pack(-grid[2] - grid[0], -grid[3] - grid[1])
    for item in range(len(chosen)):
        fetch_ahead(geometry.points, geometry.edges, chosen, item)
        a, b, _ = corners_of(geometry.points, geometry.edges, chosen[item])
        near, far = vmax(a, b), vmin(a, b)
        total, low, high = total + vmin(near - far, 8 * largest), vmin(far, low), vmax(near, high)
        step = (b - a) * (size[0] / max(near[0] - far[0], near[1] - far[1], size[0]))
        by_x, by_y = by_x + step * step[0], by_y + step * step[1]
    slope = _fitted_slope(by_x, by_y, len(chosen) * (_RIDGE * largest) ** 2)
    spread = abs(slope[0]) * size[0] + abs(slope[1]) * size[1]
    mean = pack(total[0], total[1]) / len(chosen) + TINY
    cell = mean * min(2.0, largest / max(mean[0], mean[1]))
    # They are not made so narrow that few triangles are left to each.
    wanted = _PER_CELL * size[0] * size[1] / (triangles + 1) / max(cell[0], cell[1])
    cell = vmin(vmax(cell, wanted), largest)
    counts = cast(vmin(size / cell + 1.0, MAX_CELLS), np.int64)
    # The median of three, as an edge of a vast ground may reach far from the crowd.
    p = corners_of(geometry.points, geometry.edges, chosen[0])[0]
    q = corners_of(geometry.points, geometry.edges, chosen[len(chosen) // 2])[0]
    r = corners_of(geometry.points, geometry.edges, chosen[len(chosen) // 3])[0]
    usual = vmax(vmin(p, q), vmin(vmax(p, q), r))
    return Layout(
        box,
        pack(grid[0], grid[1], usual[2], 0.0),
        pack(counts[0] / size[0], counts[1] / size[1], 1.0, 0.0),
        slope,
        counts[0],
        counts[1],
        high[2] - usual[2] + spread,
        low[2] - usual[2] - spread,
        SINGLE * (size[0] + size[1]),
    )


@helper
def put_corners(scan: Scan, shape: int, p: Simd, q: Simd, r: Simd, s: Simd) -> None:
    """Give a shape's corners, in cells. A triangle or an edge repeats its last."""
    corners = concat(shuffled(concat(p, q), 0, 1, 4, 5), shuffled(concat(r, s), 0, 1, 4, 5))
    store(scan.outlines, 8 * shape, cast(corners, np.float32))


@helper
def range_of(p: Simd, q: Simd, r: Simd, s: Simd) -> tuple[Simd, Simd]:
    return vmin(vmin(p, q), vmin(r, s)), vmax(vmax(p, q), vmax(r, s))


@routine
def outline(scan: Scan, shapes: int, layout: Layout) -> None:
    """Turn corners into outlines. The lines are parallel to a shape's tallest side."""
    for group in range(groups_in(shapes)):
        at = OUTLINE * group
        (px, py, qx, qy), (rx, ry, sx, sy) = (
            fields(scan.outlines, at, 8),
            fields(scan.outlines, at + 4, 8),
        )
        run, rise = qx - px, qy - py
        for x, y in (rx - qx, ry - qy), (px - sx, py - sy):
            taller = vabs(y) > vabs(rise)
            run, rise = select(taller, x, run), select(taller, y, rise)
        slant = select(vabs(run) < vabs(rise) * _FLAT, run / rise, 0.0)
        left, right = range_of(px, qx, rx, sx)
        top, bottom = range_of(py, qy, ry, sy)
        margin = ((right - left) + (bottom - top)) * SINGLE + _MARGIN
        low, high = range_of(px - slant * py, qx - slant * qy, rx - slant * ry, sx - slant * sy)
        wider = margin * (vabs(slant) + 1.0)
        store(scan.outlines, at + _LOW, low + vmin(slant, 0.0) - wider)
        store(scan.outlines, at + _HIGH, high + vmax(slant, 0.0) + wider)
        store(scan.outlines, at + _SLANT, slant)
        store(scan.outlines, at + LEFT, vmax(left - margin, 0.0))
        store(scan.outlines, at + RIGHT, vmin(right + margin, layout.columns))
        store(scan.outlines, at + TOP, vmax(top - margin, 0.0))
        past = ramp(LANES) + LANES * group >= shapes
        store(scan.outlines, at + BOTTOM, select(past, -1.0, bottom + margin))


@routine
def list_row(scan: Scan, shapes: int, row: int) -> int:
    """List the shapes that reach a row of cells, and return how many they are."""
    outlines, count, ones = scan.outlines, 0, ramp(LANES) * 0 + 1
    for group in range(groups_in(shapes)):
        at = OUTLINE * group
        shift = load(outlines, at + _SLANT, LANES) * row
        left = vmax(load(outlines, at + _LOW, LANES) + shift, load(outlines, at + LEFT, LANES))
        right = vmin(load(outlines, at + _HIGH, LANES) + shift, load(outlines, at + RIGHT, LANES))
        top, bottom = load(outlines, at + TOP, LANES), load(outlines, at + BOTTOM, LANES)
        within = (left <= right) & (top < row + 1) & (bottom >= row)
        first, last = (
            cast(select(within, left, 0.0), np.int32),
            cast(select(within, right, 0.0), np.int32),
        )
        store(scan.reaches, LANES * group, (ones + 1 << last) - (ones << first))
        count = add_set_bits(scan.in_row, count, bits(within), LANES * group, scan.table)
    for place in range(count):
        scan.columns[place] = scan.reaches[np.uint32(scan.in_row[place])]
    store(scan.columns, count, ones * 0)
    return count


@routine
def list_cell(scan: Scan, in_row: int, column: int) -> int:
    """List those of the row's shapes that reach a column, and return how many they are."""
    count = 0
    for at in range(0, in_row, LANES):
        there = bits(load(scan.columns, at, LANES) << 31 - column < 0)
        count = add_set_bits(scan.in_cell, count, there, at, scan.table)
    for place in range(count):
        scan.in_cell[place] = scan.in_row[np.uint32(scan.in_cell[place])]
    return count
