"""Painting a solid. Each pixel gets the mean of what is nearest at eight places within it."""

from collections.abc import Callable

import numpy as np

from rasterizer.drawing.solids import Solid
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, cast, load, shuffled
from rasterizer.raster import winding
from rasterizer.raster.blending import Band, clear, paint_run
from rasterizer.raster.scanning import LANES, STRIPS, Cells, Pattern, Sheet, scan_band, sheet_of

# Paints a band whose rows have the background up to some row, and says how far they then have it.
Filler = Callable[[Band, int], int]

# No two samples share a row, a column or a diagonal, so no slope of edge meets two at once.
_QUEENS = np.array([2, 4, 1, 7, 0, 6, 3, 5])
_SMOOTH = Pattern.of((_QUEENS + 0.5) / LANES, (np.arange(LANES) + 0.5) / LANES)
_CRISP = Pattern.of(np.full(LANES, 0.5), np.full(LANES, 0.5))


def filler(solid: Solid, antialias: bool, threads: int) -> Filler:
    pattern = _SMOOTH if antialias else _CRISP
    if solid.uniform and solid.lit is None:
        return winding.filler(solid, pattern)
    colors = solid.colors if solid.lit is None else solid.lit
    sheet = sheet_of(*solid[:2], colors, 0, solid.ties, pattern, solid.window, threads)
    _, top, _, bottom = solid.window

    def fill(band: Band, cleared: int) -> int:
        rows = max(top, band.top), min(bottom, band.bottom)
        return _fill_rows(sheet, Cells.of(band.frame_width), *rows, band, cleared)

    return fill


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


@kernel
def _fill_rows(sheet: Sheet, cells: Cells, top: int, bottom: int, band: Band, cleared: int) -> int:
    for first in range(top, bottom, STRIPS):
        count = min(STRIPS, bottom - first)
        scan_band(sheet, cells, first, first + count - 1)
        for strip in range(count):
            cleared = clear(band, cleared, first + strip + 1)
            row, color, start = (first + strip) * band.frame_width, 0, 0
            stop = int(cells.extents[2 * strip + 1])
            for column in range(cells.extents[2 * strip], stop):
                colors = cast(
                    load(cells.labels, (strip * cells.width + column) * LANES, 8), np.uint32
                )
                if bits((colors < color) | (colors > color)):
                    paint_run(band.pixels, row + start, row + column, color)
                    color, start = _mean(colors), column
            paint_run(band.pixels, row + start, row + stop, color)
    return cleared
