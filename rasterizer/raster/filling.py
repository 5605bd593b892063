"""Painting a solid: each pixel gets the colour at its centre, unless an edge passes through it."""

from collections.abc import Callable

import numpy as np

from rasterizer.drawing.outlines import outline_of
from rasterizer.drawing.solids import Solid
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import bits, cast, load, ramp, select, store
from rasterizer.raster import winding
from rasterizer.raster.blending import GROUP, Band, clear, paint_group
from rasterizer.raster.footprints import ROWS
from rasterizer.raster.multisampling import Canvas, mark_contrasts, mark_sides, resample
from rasterizer.raster.scanning import STRIPS, Cells, scan_band
from rasterizer.raster.sheets import CENTRES, CRISP, LANES, SMOOTH, Sheet, sheet_of
from rasterizer.raster.winding import Sides

# Paints a band whose rows have the background up to some row, and says how far they then have it.
Filler = Callable[[Band, int], int]


def filler(solid: Solid, antialias: bool, threads: int) -> Filler:
    if solid.uniform and solid.lit is None:
        return winding.filler(solid, SMOOTH if antialias else CRISP, threads)
    known = solid.points, solid.triangles, solid.colors if solid.lit is None else solid.lit, 0
    coarse = sheet_of(*known, solid.ties, CENTRES, solid.window, threads)
    fine = sheet_of(*known, solid.ties, SMOOTH, solid.window, threads) if antialias else coarse
    outline = outline_of(solid, threads) if antialias else np.empty((0, 2), np.int32)
    sides = Sides.of(solid.points, outline)
    _, top, _, bottom = solid.window

    def fill(band: Band, cleared: int) -> int:
        rows, width = (max(top, band.top), min(bottom, band.bottom)), band.frame_width
        scratch = Cells.of(width), Canvas.of(width)
        return _fill_rows(coarse, fine, sides, antialias, *scratch, *rows, band, cleared)

    return fill


@helper
def _place_of(canvas: Canvas, row: int) -> tuple[int, int]:
    return row * canvas.width + GROUP, (row + 1) * canvas.width


@helper
def _copy_row(canvas: Canvas, source: int, target: int) -> None:
    (a, b), (c, d) = _place_of(canvas, source), _place_of(canvas, target)
    old, new = canvas.colors[a:b], canvas.colors[c:d]
    for column in range(len(new)):
        new[column] = old[column]


@helper
def _take_centres(canvas: Canvas, cells: Cells, left: int, right: int) -> None:
    """Put the colours that were scanned below the canvas's first two rows, in place of those that
    were between these columns."""
    below = canvas.colors[2 * canvas.width :]
    for row in range(ROWS):
        for column in range(left, right, GROUP):
            store(below, row * canvas.width + GROUP + column, cast(ramp(GROUP) & 0, np.uint32))
    for strip in range(STRIPS):
        start, stop = int(cells.extents[2 * strip]), int(cells.extents[2 * strip + 1])
        for column in range(start, stop, LANES):
            for row in range(LANES):  # A row's label in cell k is lane k of a load from 7k on.
                at = (strip * cells.width + column) * LANES + row
                labels = load(cells.labels, at, LANES)
                # With bounds checks, LLVM would count a range's turns by dividing 128 bits.
                for k in 1, 2, 3, 4, 5, 6, 7:
                    labels = select(ramp(LANES) < k, labels, load(cells.labels, at + 7 * k, LANES))
                colors = cast(select(ramp(LANES) < stop - column, labels, 0), np.uint32)
                store(below, (strip * LANES + row) * canvas.width + GROUP + column, colors)


@kernel
def _fill_rows(
    coarse: Sheet,
    fine: Sheet,
    sides: Sides,
    antialias: bool,
    cells: Cells,
    canvas: Canvas,
    top: int,
    bottom: int,
    band: Band,
    cleared: int,
) -> int:
    """A pixel is compared with the one below, so painting runs a row behind scanning."""
    left, right = low, high = coarse.right, coarse.left
    for scanned in range(max(top - 1, 0) & -LANES, bottom + 1 if top < bottom else 0, ROWS):
        scan_band(coarse, cells, scanned // LANES, scanned // LANES + STRIPS - 1)
        _take_centres(canvas, cells, left, right)
        origin = scanned - 1
        first, last = max(origin, top), min(origin + ROWS, bottom) - 1
        left, right, low, high = low, high, coarse.right, coarse.left
        for strip in range(STRIPS):
            low, high = min(low, cells.extents[2 * strip]), max(high, cells.extents[2 * strip + 1])
        # Colours differ only beside what this band or the last has set.
        left, right = max(min(left, low) - 1, coarse.left), min(max(right, high) + 1, coarse.right)
        if antialias:
            mark_contrasts(canvas, left, right, first - origin, last - origin)
            mark_sides(canvas, sides, (coarse.left, coarse.right, origin, first, last))
        _copy_row(canvas, ROWS, 0)
        if antialias:
            start, stop = resample(canvas, cells, fine, origin, first, last)
            left, right = min(left, start), min(max(right, stop), coarse.right)
        for row in range(first, last + 1):
            start, stop = _place_of(canvas, row - origin + 1)
            cleared, colors = clear(band, cleared, row + 1), canvas.colors[start:stop]
            for column in range(left, right, GROUP):
                group, at = load(colors, column, GROUP), row * band.frame_width + column
                if bits(group > 0):
                    paint_group(band.pixels, at, coarse.right - column, group)
        _copy_row(canvas, ROWS + 1, 1)
    return cleared
