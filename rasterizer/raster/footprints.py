"""Conservative rasterisation: the pixels of a band in which a triangle may cover a sample.

A column's pixels are the bits of one word, so eight columns of a whole band are done at once.
A line is a triangle with two corners the same.
"""

import numpy as np

from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, cast, pack, ramp, select, shuffled, vabs, vmax, vmin
from rasterizer.raster.scanning import STRIPS
from rasterizer.raster.sheets import LANES
from rasterizer.visibility.soa import span_between

ROWS = STRIPS * LANES
_REACH = 0.45  # Of a pixel: a little more than any sample is to the side of, or above, the centre.
_NO_BOUND = 1e30
_WIDE = 32  # Columns, from which it pays to find those that a triangle has within the band.

Footprint = tuple[Simd, Simd, Simd]
# Left and right; the frame's row at which the band starts; the first and the last row that count.
Bounds = tuple[int, int, int, int, int]


@helper
def footprint_of(p: Simd, q: Simd, r: Simd, column: int, origin: int) -> Footprint:
    """Each side as a bound on the rows in which a triangle may have samples.

    These are its slope, and how far below the row `origin` it puts the first and the last such row
    of a column. A side bounds only one of those, and an upright one neither.
    """
    xs, ys = pack(p[0], q[0], r[0]), pack(p[1], q[1], r[1])
    runs, rises = shuffled(xs, 1, 2, 0) - xs, shuffled(ys, 1, 2, 0) - ys
    slopes = select(runs * runs > 1e-12, rises / runs, 0.0)
    middles = (column + 0.5 - xs) * slopes + ys - float(origin)
    margins = vabs(slopes) * _REACH + (_REACH - 0.5)
    runs = runs if runs[0] * rises[1] > runs[1] * rises[0] else 0.0 - runs
    tops = select(runs > 1e-6, middles - margins, -_NO_BOUND)
    bottoms = select(runs < -1e-6, middles + margins, _NO_BOUND)
    return cast(slopes, np.float32), cast(tops, np.float32), cast(bottoms, np.float32)


@helper
def rows_within(footprint: Footprint, offset: int) -> Simd:
    """A bit for each row of a footprint, in each of the columns from an offset on."""
    (slopes, tops, bottoms), along = footprint, cast(ramp(LANES) + offset, np.float32)
    top, bottom = along * 0.0, along * 0.0 + (ROWS - 1)
    for k in range(3):
        drop = along * slopes[k]
        top, bottom = vmax(drop + tops[k], top), vmin(drop + bottoms[k], bottom)
    first, last = cast(vmin(top, ROWS - 1), np.int32), cast(vmax(bottom, 0.0), np.int32)
    every = cast(ramp(LANES) | -1, np.uint32)
    rows = every << cast(first, np.uint32) & every >> cast(ROWS - 1 - last, np.uint32)
    return select((top < ROWS) & (bottom >= 0.0), rows, 0)


@helper
def box_of(p: Simd, q: Simd, r: Simd, bounds: Bounds) -> tuple[int, int, int]:
    """The columns from which and up to which a triangle may reach, and a bit for each row."""
    left, right, origin, first, last = bounds
    low, high = vmin(vmin(p, q), r), vmax(vmax(p, q), r)
    top, bottom = max(int(low[1] + (0.5 - _REACH)), first), min(int(high[1] - (0.5 - _REACH)), last)
    rows = (2 << bottom - origin) - (1 << top - origin) if top <= bottom else 0
    least, most = low[0], high[0]
    if rows and most - least > _WIDE:
        least, most = span_between(p, q, r, float(top), bottom + 1.0)
        least, most = min(least, high[0]), max(most, low[0])
    return max(int(least + (0.5 - _REACH)), left), min(int(most + (0.5 + _REACH)), right), rows
