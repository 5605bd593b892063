"""Anti-aliasing a fill: the pixels that an edge passes through get the mean of eight samples.

Those are the pixels that differ from a neighbour, and those on an outline, which finds what is
too thin to cover any centre.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32Out, U8Out, U32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, lowest_bit, shuffled, store, vmax, vmin
from rasterizer.projection.facets import corners
from rasterizer.raster.blending import GROUP
from rasterizer.raster.scanning import (
    FAR_BACK,
    STRIPS,
    Cells,
    cover,
    empty,
    label_of,
    set_up,
    spans,
)
from rasterizer.raster.sheets import LANES, Sheet, each_reaching, strips_of
from rasterizer.raster.winding import CHUNK, Sides, downward, sides_reaching

ROWS = STRIPS * LANES
# Levels. A step this small, as between the facets of a smooth surface, leaves less of an error
# than eight samples do on an edge from black to white.
_UNSEEN = 16


class Canvas(NamedTuple):
    """ROWS rows of pixels, `width` apart, of which some are marked to be sampled again.

    `colors` has one more row above and below, and its columns start a GROUP in.
    """

    colors: U32Out
    channels: U8Out  # The same, as bytes.
    marks: U8Out
    marked_rows: U32Out  # For each column, a bit for each row.
    slots: I32Out  # Each marked pixel's cell.
    cells: Cells
    width: int

    @staticmethod
    def of(frame_width: int) -> "Canvas":
        width = frame_width + GROUP + CHUNK
        colors, slots = np.zeros((ROWS + 2) * width, np.uint32), np.empty(ROWS * width, np.int32)
        marks = np.zeros(ROWS * width, np.uint8), np.zeros(width, np.uint32)
        return Canvas(colors, colors.view(np.uint8), *marks, slots, Cells.of(width, ROWS), width)


@routine
def mark_contrasts(canvas: Canvas, left: int, right: int, first: int, last: int) -> None:
    """Mark the pixels of these rows of the canvas that differ from a neighbour."""
    for row in range(first, last + 1):
        for column in range(left, right, 8):
            at = 4 * ((row + 1) * canvas.width + GROUP + column)
            least = most = load(canvas.channels, at, 32)
            for step in 4, -4, 4 * canvas.width, -4 * canvas.width:
                beside = load(canvas.channels, at + step, 32)
                least, most = vmin(least, beside), vmax(most, beside)
            channels = bits(most - least > _UNSEEN)
            for pixel in range(min(8, right - column) if channels else 0):
                canvas.marks[row * canvas.width + column + pixel] = channels >> 4 * pixel & 15


@routine
def mark_sides(
    canvas: Canvas, sides: Sides, left: int, right: int, origin: int, first: int, last: int
) -> None:
    """Mark the pixels that sides pass through. The canvas starts at the frame's row `origin`."""
    for chunk in range(0, len(sides.pairs), CHUNK):
        todo = sides_reaching(sides, chunk, first, last)
        while todo:
            side, todo = chunk + lowest_bit(todo), todo & todo - 1
            p, q, _ = downward(sides, side)
            slope = (q[0] - p[0]) / max(q[1] - p[1], 1e-100)
            for row in range(
                max(int(sides.tops[side]), first), min(int(sides.bottoms[side]), last) + 1
            ):
                a = p[0] + slope * (min(max(float(row), p[1]), q[1]) - p[1])
                b = q[0] + slope * (min(max(float(row + 1), p[1]), q[1]) - q[1])
                for column in range(max(int(min(a, b)), left), min(int(max(a, b)) + 1, right)):
                    canvas.marks[(row - origin) * canvas.width + column] = 1


@helper
def _resample_triangle(
    sheet: Sheet, target: tuple[Canvas, int], number: int, first: int, last: int
) -> None:
    canvas, origin = target
    p, q, r = corners(sheet.points, sheet.triangles, number)
    start, stop = int(min(p[0], q[0], r[0])), int(max(p[0], q[0], r[0])) + 1
    near = load(canvas.marked_rows, 0, LANES) & 0
    for column in range(max(start, sheet.left), min(stop, sheet.right), LANES):
        near = near | load(canvas.marked_rows, column, LANES)
    if not bits(near > 0):
        return
    near = near | shuffled(near, 4, 5, 6, 7, 0, 1, 2, 3)
    near = near | shuffled(near, 2, 3, 0, 1, 6, 7, 4, 5)
    top, bottom = strips_of(sheet, number)
    rows = (2 << min(bottom, last) - origin) - (1 << max(top, first) - origin)
    rows &= int(near[0]) | int(near[1])
    if not rows:
        return
    triangle, label = set_up(sheet, number), label_of(sheet, number)
    while rows:
        row, rows = lowest_bit(rows), rows & rows - 1
        start, stop, z, since, until, level = spans(sheet, triangle, origin + row)
        for chunk in range(start, stop, CHUNK):
            todo = bits(load(canvas.marks, row * canvas.width + chunk, CHUNK) > 0)
            todo &= (1 << min(stop - chunk, CHUNK)) - 1
            while todo:
                column, todo = chunk + lowest_bit(todo), todo & todo - 1
                cell, along = int(canvas.slots[row * canvas.width + column]), column - start
                inside = vmin(since + along * FAR_BACK, until - along * FAR_BACK)
                cover(canvas.cells, cell, z + along * triangle.step, inside, level, label)


@helper
def _total(lanes: Simd) -> int:
    lanes = lanes + shuffled(lanes, 4, 5, 6, 7, 0, 1, 2, 3)
    lanes = lanes + shuffled(lanes, 2, 3, 0, 1, 6, 7, 4, 5)
    return int(np.int64((lanes + shuffled(lanes, 1, 0, 3, 2, 5, 4, 7, 6))[0]))


@helper
def _mean(colors: Simd) -> int:
    """The mean of eight colours with straight alpha, in which the more opaque count for more."""
    if not bits(colors < 0xFF000000):
        red_blue, green = _total(colors & 0xFF00FF) + 0x40004, _total(colors & 0xFF00) + 0x400
        return 0xFF000000 | red_blue >> 3 & 0xFF00FF | green >> 3 & 0xFF00
    weights = colors >> 24
    weight = _total(weights)
    mean = (weight + LANES // 2) // LANES << 24
    for shift in 0, 8, 16:
        mean |= (_total((colors >> shift & 255) * weights) + weight // 2) // max(weight, 1) << shift
    return mean


@routine
def resample(canvas: Canvas, sheet: Sheet, origin: int, first: int, last: int) -> None:
    """Give the marked pixels their colours, and wipe the marks."""
    for finishing in range(2):
        cell = 0
        for row in range(first - origin, last - origin + 1):
            for chunk in range(
                row * canvas.width + sheet.left, row * canvas.width + sheet.right, CHUNK
            ):
                marks = load(canvas.marks, chunk, CHUNK)
                todo = bits(marks > 0)
                if finishing:
                    store(canvas.marks, chunk, marks & 0)
                while todo:
                    at, todo = chunk + lowest_bit(todo), todo & todo - 1
                    if finishing:
                        colors = cast(load(canvas.cells.labels, cell * LANES, LANES), np.uint32)
                        canvas.colors[at + canvas.width + GROUP] = _mean(colors)
                        canvas.marked_rows[at - row * canvas.width] = 0
                    else:
                        empty(canvas.cells, cell, 0)
                        canvas.slots[at] = cell
                        canvas.marked_rows[at - row * canvas.width] |= 1 << row
                    cell += 1
        if cell and not finishing:
            each_reaching(sheet, first, last, _resample_triangle, (canvas, origin))
