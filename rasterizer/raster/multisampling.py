"""Anti-aliasing a fill: the pixels that an edge passes through get the mean of eight samples.

Those are the pixels that differ from a neighbour, and those on an outline, which finds what is
too thin to cover any centre.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32Out, U8Out, U32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    ramp,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.projection.facets import corners
from rasterizer.raster.blending import GROUP
from rasterizer.raster.floors import Floors, columns_above, guess_floors, is_deep, rows_above
from rasterizer.raster.footprints import ROWS, Bounds, box_of, footprint_of, rows_within
from rasterizer.raster.scanning import (
    FAR_BACK,
    Cells,
    cover,
    crossings,
    depths,
    empty,
    label_of,
    set_up,
)
from rasterizer.raster.sheets import LANES, Sheet, each_reaching
from rasterizer.raster.winding import CHUNK, Sides, sides_reaching
from rasterizer.visibility.soa import least

# Levels. A step this small, as between the facets of a smooth surface, leaves less of an error
# than eight samples do on an edge from black to white.
_UNSEEN = 16
_BYTES = 4 * LANES


class Canvas(NamedTuple):
    """ROWS rows of pixels, `width` apart, of which some are marked to be sampled again.

    `colors` has one more row above and below, and a last for scratch. Its columns start a GROUP in.
    """

    colors: U32Out
    channels: U8Out  # The same, as bytes.
    marks: U32Out  # For each column, a bit for each row.
    slots: I32Out  # Each marked pixel's cell, by column and row.
    places: I32Out  # Each cell's pixel in `colors`.
    cells: Cells
    floors: Floors
    width: int

    @staticmethod
    def of(frame_width: int) -> "Canvas":
        width = frame_width + 3 * GROUP
        colors, marks = np.zeros((ROWS + 3) * width, np.uint32), np.zeros(width, np.uint32)
        slots, places = np.empty((2, ROWS * width), np.int32)
        cells, floors = Cells.of(width, ROWS), Floors.empty(width)
        return Canvas(colors, colors.view(np.uint8), marks, slots, places, cells, floors, width)


@routine
def mark_contrasts(canvas: Canvas, left: int, right: int, first: int, last: int) -> None:
    """Mark the pixels of these rows of the canvas that differ from a neighbour."""
    channels, width, scratch = canvas.channels, canvas.width, (ROWS + 2) * canvas.width
    for column in range(left, right, LANES):
        marks, at = load(canvas.marks, column, LANES) & 0, 4 * ((last + 1) * width + GROUP + column)
        for _ in range(first, last + 1):
            least = most = load(channels, at, _BYTES)
            for step in 4, -4, 4 * width, -4 * width:
                beside = load(channels, at + step, _BYTES)
                least, most = vmin(least, beside), vmax(most, beside)
            # Read back as words, a pixel's excess is zero only if it is so in every channel.
            store(channels, 4 * scratch, vmax(most - least, _UNSEEN) - _UNSEEN)
            marks, at = marks + marks + vmin(load(canvas.colors, scratch, LANES), 1), at - 4 * width
        store(canvas.marks, column, marks << first)


@routine
def mark_sides(canvas: Canvas, sides: Sides, bounds: Bounds) -> None:
    """Mark the pixels whose samples a side passes among."""
    for chunk in range(0, len(sides.pairs), CHUNK):
        todo = sides_reaching(sides, chunk, bounds[3], bounds[4])
        while todo:
            side, todo = chunk + lowest_bit(todo), todo & todo - 1
            p = load(sides.points, 4 * int(sides.pairs[side, 0]), 4)
            q = load(sides.points, 4 * int(sides.pairs[side, 1]), 4)
            start, stop, rows = box_of(p, q, q, bounds)
            footprint = footprint_of(p, q, q, start, bounds[2])
            for column in range(start, stop, LANES):
                marks = rows_within(footprint, column - start) & rows
                marks = select(ramp(LANES) < stop - column, marks, 0)
                store(canvas.marks, column, load(canvas.marks, column, LANES) | marks)


@helper
def _resample_triangle(
    sheet: Sheet, target: tuple[Canvas, int, bool], number: int, first: int, last: int
) -> None:
    canvas, origin, deep = target
    p, q, r = corners(sheet.points, sheet.triangles, number)
    start, stop, rows = box_of(p, q, r, (sheet.left, sheet.right, origin, first, last))
    while start < stop:  # Most triangles have no mark in their box, and need no setting up.
        if bits((load(canvas.marks, start, LANES) & rows > 0) & (ramp(LANES) < stop - start)):
            break
        start += LANES
    if start >= stop:
        return
    t, label = set_up(sheet, number), label_of(sheet, number)
    footprint, xs = footprint_of(p, q, r, start, origin), load(sheet.pattern.xs, 0, LANES)
    for group in range(start, stop, LANES):
        columns = columns_above(t, group, origin, canvas.floors) & 255 if deep else 255
        if not columns:
            continue
        marks = load(canvas.marks, group, LANES) & rows & rows_within(footprint, group - start)
        columns &= bits((marks > 0) & (ramp(LANES) < stop - group))
        while columns:
            lane, columns = lowest_bit(columns), columns & columns - 1
            column, todo = group + lane, int(np.int64(marks[lane]))
            if deep:
                todo &= rows_above(t, column, origin, canvas.floors)
            x = xs + float(column)
            while todo:
                row, todo = lowest_bit(todo), todo & todo - 1
                y = load(sheet.pattern.ys, 0, LANES) + float(origin + row)
                (begins, ends), z = crossings(t, y), depths(t, x, y)
                new = select((begins <= x) & (ends > x), z, -FAR_BACK)
                cell = int(canvas.slots[column * ROWS + row])
                cover(canvas.cells, cell, new, z * t.rate + t.lift, label)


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
def _keep_wrong_floors(canvas: Canvas, low: int, high: int) -> bool:
    """Leave marks only on the pixels that have a sample behind their floor, and lower it to that.
    Returns whether there are any."""
    floors, wrong = canvas.floors, 0
    for column in range(low, high):
        todo, kept = int(np.int64(canvas.marks[column])), 0
        while todo:
            row, todo = lowest_bit(todo), todo & todo - 1
            at = column * ROWS + row
            farthest = least(load(canvas.cells.depths, canvas.slots[at] * LANES, LANES))
            kept |= int(farthest < floors.pixels[at]) << row
            floors.pixels[at] = farthest
            floors.columns[column] = min(floors.columns[column], floors.pixels[at])
        canvas.marks[column], wrong = kept, wrong | kept
    return wrong != 0


@routine
def resample(
    canvas: Canvas, centres: Cells, sheet: Sheet, origin: int, first: int, last: int
) -> tuple[int, int]:
    """Colour the marked pixels, wipe the marks, and give the columns that they lay between."""
    count, low, high = 0, sheet.right, sheet.left
    for group in range(sheet.left, sheet.right, LANES):
        columns = bits(load(canvas.marks, group, LANES) > 0)
        while columns:
            column, columns = group + lowest_bit(columns), columns & columns - 1
            todo, low, high = int(np.int64(canvas.marks[column])), min(low, column), column + 1
            while todo:
                row, todo = lowest_bit(todo), todo & todo - 1
                empty(canvas.cells, count, 0)
                canvas.slots[column * ROWS + row] = count
                canvas.places[count], count = (row + 1) * canvas.width + GROUP + column, count + 1
    deep = count > 0 and is_deep(centres)
    if deep:
        guess_floors(centres, low, high, canvas.floors)
    for turn in range(2 if count else 0):  # One call, as a second would be compiled again.
        if turn == 0 or (deep and _keep_wrong_floors(canvas, low, high)):
            each_reaching(sheet, first, last, _resample_triangle, (canvas, origin, deep))
    for cell in range(count):
        colors = cast(load(canvas.cells.labels, cell * LANES, LANES), np.uint32)
        canvas.colors[canvas.places[cell]] = _mean(colors)
    for column in range(canvas.width):
        canvas.marks[column] = 0
    return low, high
