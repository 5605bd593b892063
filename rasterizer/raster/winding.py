"""Painting a solid of one colour, for which depth does not matter: it is all within its outline.

The pixels are those that scanning every triangle would give, at a small share of the cost.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rasterizer.drawing.outlines import outline_of
from rasterizer.drawing.solids import Solid
from rasterizer.jit.arrays import F64x2, I16Out, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bit_count, bits, cast, load, lowest_bit, ramp, select, store
from rasterizer.raster.blending import Band, clear, paint_run
from rasterizer.raster.scanning import columns_from
from rasterizer.raster.sheets import LANES, Pattern

_ROWS, CHUNK = 8, 32


class _Steps(NamedTuple):
    """By how much the winding number steps at each sample of some rows, and in which pixels."""

    sizes: I16Out
    marks: U8Out
    width: int


class Sides(NamedTuple):
    """A solid's outline, with the first and the last row of each side, and a chunk to spare."""

    points: F64x2
    pairs: I32x2
    tops: I32Out
    bottoms: I32Out

    @staticmethod
    def of(points: F64x2, pairs: I32x2) -> "Sides":
        tails, heads = points[pairs.T, 1].astype(np.int32)
        tops, bottoms = np.full((2, len(pairs) + CHUNK), -2, np.int32)
        np.minimum(tails, heads, out=tops[: len(pairs)])
        np.maximum(tails, heads, out=bottoms[: len(pairs)])
        return Sides(points, pairs, tops, bottoms)


@helper
def sides_reaching(sides: Sides, chunk: int, first: int, last: int) -> int:
    """A bit for each of a chunk of sides that reaches a row from `first` to `last`."""
    tops, bottoms = load(sides.tops, chunk, CHUNK), load(sides.bottoms, chunk, CHUNK)
    return bits((tops <= last) & (bottoms >= first))


@helper
def _downward(sides: Sides, side: int) -> tuple[Simd, Simd, int]:
    """A side's upper and lower end, and 1 if it runs that way or else -1."""
    p = load(sides.points, 4 * int(sides.pairs[side, 0]), 2)
    q = load(sides.points, 4 * int(sides.pairs[side, 1]), 2)
    return (p, q, 1) if p[1] < q[1] else (q, p, -1)


def filler(solid: Solid, pattern: Pattern, threads: int) -> Callable[[Band, int], int]:
    sides = Sides.of(solid.points, outline_of(solid, threads))
    left, top, right, bottom = solid.window
    outline = sides, pattern, int(solid.colors[0]) & 0xFFFFFFFF

    def fill(band: Band, cleared: int) -> int:
        width = band.frame_width + CHUNK + 1
        sizes, marks = np.zeros(_ROWS * width * LANES, np.int16), np.zeros(_ROWS * width, np.uint8)
        box = left, max(top, band.top), right, min(bottom, band.bottom)
        return _fill_rows(*outline, _Steps(sizes, marks, width), *box, band, cleared)

    return fill


@helper
def _paint_row(
    steps: _Steps, at: int, left: int, right: int, color: int, band: Band, row: int
) -> None:
    """Add up a row's steps, which start `at`, and leave them blank."""
    winding, covered, start = cast(ramp(LANES) & 0, np.int16), 0, row
    for chunk in range(left, right + 1, CHUNK):
        marks = load(steps.marks, at + chunk, CHUNK)
        todo = bits(marks > 0)
        store(steps.marks, at + chunk, marks & 0)
        while todo:
            column, todo = chunk + lowest_bit(todo), todo & todo - 1
            sizes = load(steps.sizes, (at + column) * LANES, LANES)
            store(steps.sizes, (at + column) * LANES, sizes & 0)
            winding = winding + sizes
            inside = bits((winding > 0) | (winding < 0)) if column < right else 0
            count = bit_count(inside)
            if count != covered:
                alpha = ((color >> 24) * covered + LANES // 2) // LANES
                paint_run(band.pixels, start, row + column, color & 0xFFFFFF | alpha << 24)
                covered, start = count, row + column


@kernel
def _fill_rows(
    sides: Sides,
    pattern: Pattern,
    color: int,
    steps: _Steps,
    left: int,
    top: int,
    right: int,
    bottom: int,
    band: Band,
    cleared: int,
) -> int:
    xs, ys = load(pattern.xs, 0, LANES), load(pattern.ys, 0, LANES)
    for first in range(top, bottom, _ROWS):
        last = min(first + _ROWS, bottom) - 1
        for chunk in range(0, len(sides.pairs), CHUNK):
            todo = sides_reaching(sides, chunk, first, last)
            while todo:
                side, todo = chunk + lowest_bit(todo), todo & todo - 1
                p, q, step = _downward(sides, side)
                slope = (q[0] - p[0]) / (q[1] - p[1])
                for row in range(
                    max(int(sides.tops[side]), first), min(int(sides.bottoms[side]), last) + 1
                ):
                    y = ys + float(row)
                    x = select((y >= p[1]) & (y < q[1]), (y - p[1]) * slope + p[0], np.inf)
                    # The scanlines that it does not cross are left to the column past the end.
                    places = columns_from(x - xs, left, right) + (row - first) * steps.width
                    for lane in range(LANES):
                        steps.marks[np.uint32(places[lane])] = 1
                        steps.sizes[np.uint32(places[lane] * LANES + lane)] += step
        for row in range(first, last + 1):
            cleared, at = clear(band, cleared, row + 1), (row - first) * steps.width
            _paint_row(steps, at, left, right, color, band, row * band.frame_width)
    return cleared
