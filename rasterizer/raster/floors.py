"""An early depth test for pixels that are sampled again, where many faces lie behind each other.

A pixel's floor is a guess, from the depths at the centres round it, at a depth behind all its
samples. A triangle that is behind the floor is skipped. Where the guess proves wrong the pixel is
done again, so no colour depends on it.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, ramp, sliced, store, vmax, vmin
from rasterizer.raster.footprints import ROWS
from rasterizer.raster.scanning import STRIPS, Cells, Triangle
from rasterizer.raster.sheets import LANES
from rasterizer.visibility.soa import least

f32 = np.float32

_DEEP = 5  # Faces over a mean centre, from which floors save more than they cost.
_MARGIN = 0.5  # Of the range of depths round a pixel: how far its floor is behind them all.
_ROUNDING = 1e-6  # Of float32, in depths from 0 to 1.
_COLUMN = ROWS + LANES  # Room for one column's centres, after two copies of the first.


class Floors(NamedTuple):
    pixels: F32Out  # ROWS for each column.
    columns: F32Out  # The farthest of each's.
    scratch: F32Out  # The centres of three columns.

    @staticmethod
    def empty(width: int) -> "Floors":
        return Floors(*(np.empty(size, f32) for size in (ROWS * width, width, 3 * _COLUMN)))


@helper
def is_deep(centres: Cells) -> bool:
    area = 0
    for strip in range(STRIPS):
        area += max(centres.extents[2 * strip + 1] - centres.extents[2 * strip], 0)
    return bool(centres.tested[0] > _DEEP * area)


@helper
def _put_column(centres: Cells, column: int, into: F32Out, at: int) -> None:
    for strip in range(STRIPS):
        depths = cast(ramp(LANES) | -1, f32)
        if centres.extents[2 * strip] <= column < centres.extents[2 * strip + 1]:
            depths = cast(
                load(centres.depths, (strip * centres.width + column) * LANES, LANES), f32
            )
        store(into, at + 2 + strip * LANES, depths)
    into[at] = into[at + 1] = into[at + 2]


@routine
def guess_floors(centres: Cells, left: int, right: int, floors: Floors) -> None:
    """For the rows that start one above the centres'."""
    scratch = floors.scratch
    for column in range(left - 1, right + 1):
        _put_column(centres, column, scratch, (column + 1) % 3 * _COLUMN)
        if column > left:
            far = near = load(scratch, 0, ROWS)
            for beside in range(3):
                for down in range(3):
                    depths = load(scratch, beside * _COLUMN + down, ROWS)
                    far, near = vmin(depths, far), vmax(depths, near)
            far = far + (far - near) * _MARGIN
            store(floors.pixels, ROWS * (column - 1), far)
            halves = vmin(sliced(far, 0, 16), sliced(far, 16, 32))
            floors.columns[column - 1] = least(vmin(sliced(halves, 0, 8), sliced(halves, 8, 16)))


@helper
def _nearest(t: Triangle, column: int, row: int, slope: float, steps: Simd) -> Simd:
    """Depths in front of all that a triangle ties with, in a line of pixels from this one on."""
    tie = t.nearest * t.rate + t.lift + _ROUNDING
    middle = (column + 0.5 - t.p[0]) * t.per_x + (row + 0.5 - t.p[1]) * t.per_y + t.p[2]
    first = middle + 0.501 * (abs(t.per_x) + abs(t.per_y)) + tie
    return vmin(cast(steps, f32) * f32(slope) + f32(first), f32(t.nearest + tie))


@helper
def columns_above(t: Triangle, column: int, origin: int, floors: Floors) -> int:
    """A bit for each of LANES columns in which a triangle may win, in the rows from `origin` on."""
    row = origin + (ROWS - 1) * (t.per_y > 0)
    nearest = _nearest(t, column, row, t.per_x, ramp(LANES))
    return ~bits(nearest < load(floors.columns, column, LANES))


@helper
def rows_above(t: Triangle, column: int, origin: int, floors: Floors) -> int:
    """The same for each pixel of one column."""
    nearest = _nearest(t, column, origin, t.per_y, ramp(ROWS))
    return ~bits(nearest < load(floors.pixels, ROWS * column, ROWS))
