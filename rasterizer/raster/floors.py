"""An early depth test for pixels that are sampled again, where many faces lie behind each other.

A pixel's floor is a guess, from the depths at the centres round it, at a depth behind all its
samples. A triangle that is behind the floor is skipped. Where the guess proves wrong the pixel is
done again, so no colour depends on it.
"""

import numpy as np

from rasterizer.jit.arrays import F32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import bits, cast, load, ramp, store, vmax, vmin
from rasterizer.raster.footprints import ROWS
from rasterizer.raster.scanning import STRIPS, Cells, Triangle
from rasterizer.raster.sheets import LANES

f32 = np.float32

_DEEP = 5  # Faces over a mean centre, from which floors save more than they cost.
_ROUNDING = 1e-6  # Of float32, in depths from 0 to 1.
_COLUMN = ROWS + LANES  # Room for one column's centres, after two copies of the first.


def blank_floors(width: int) -> F32Out:
    """ROWS for each column, and then scratch for the centres of three."""
    return np.empty(ROWS * width + 3 * _COLUMN, f32)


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
def guess_floors(centres: Cells, left: int, right: int, floors: F32Out) -> None:
    """For the rows that start one above the centres'. Each is as far behind the farthest of the
    nine centres round it as the nearest is in front of that."""
    scratch = floors[len(floors) - 3 * _COLUMN :]
    for column in range(left - 1, right + 1):
        _put_column(centres, column, scratch, (column + 1) % 3 * _COLUMN)
        if column > left:
            far = near = load(scratch, 0, ROWS)
            for beside in range(3):
                for down in range(3):
                    depths = load(scratch, beside * _COLUMN + down, ROWS)
                    far, near = vmin(depths, far), vmax(depths, near)
            store(floors, ROWS * (column - 1), far + (far - near))


@helper
def above_floors(t: Triangle, column: int, origin: int, floors: F32Out) -> int:
    """A bit for each pixel of a column, from the row `origin` on, where a triangle may win."""
    tie = t.nearest * t.rate + t.lift + _ROUNDING
    middle = (column + 0.5 - t.p[0]) * t.per_x + (origin + 0.5 - t.p[1]) * t.per_y + t.p[2]
    first = middle + 0.5 * (abs(t.per_x) + abs(t.per_y)) + tie
    nearest = vmin(cast(ramp(ROWS), f32) * f32(t.per_y) + f32(first), f32(t.nearest + tie))
    return ~bits(nearest < load(floors, ROWS * column, ROWS))
