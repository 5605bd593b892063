"""Scan conversion of triangles into a depth buffer, a band of strips at a time.

Where an edge crosses a scanline is worked out from its upper end, so both of its triangles get the
same number, and each sample belongs to exactly one of them. That is watertight with no snapping.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64Out, I32Out, I64Out, aligned
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, cast, load, ramp, select, shuffled, store, vmax, vmin
from rasterizer.projection.facets import corners
from rasterizer.raster.sheets import LANES, Sheet, each_reaching, strips_of

STRIPS = 4  # To a band, which stays in the cache.
FAR_BACK = 2.0**20  # A sample is pushed back by this for each column that it is outside its span.


class Cells(NamedTuple):
    """A band's samples. Strip s is set from column `extents[2s]` up to `extents[2s + 1]`."""

    depths: F64Out  # Reversed-Z.
    labels: I32Out
    extents: I32Out
    tested: I64Out  # One number: how often a cell has had the depth test.
    width: int

    @staticmethod
    def of(width: int, strips: int = STRIPS) -> "Cells":
        count = (strips * width + LANES) * LANES  # With some to spare, to be read in groups.
        depths, labels = aligned(count, make=np.empty), aligned(count, np.int32, np.empty)
        return Cells(depths, labels, np.empty(2 * STRIPS, np.int32), np.empty(1, np.int64), width)


class Triangle(NamedTuple):
    """Its corners from the top down, how its sides run, and the slopes of its depth."""

    p: Simd
    q: Simd
    r: Simd
    upper: float
    long: float
    lower: float
    per_x: float
    per_y: float
    step: float  # `per_x`, unless it is so steep as to have one sample on a scanline.
    farthest: float
    nearest: float
    rate: float  # At depth z it ties with what is up to rate·z + lift nearer.
    lift: float


@helper
def _least(lanes: Simd) -> int:
    lanes = vmin(lanes, shuffled(lanes, 4, 5, 6, 7, 0, 1, 2, 3))
    lanes = vmin(lanes, shuffled(lanes, 2, 3, 0, 1, 6, 7, 4, 5))
    return int(np.int64(vmin(lanes, shuffled(lanes, 1, 0, 3, 2, 5, 4, 7, 6))[0]))


@helper
def columns_from(crossings: Simd, left: int, right: int) -> Simd:
    """The first whole number from each crossing on, kept from `left` to `right`."""
    return right - cast(vmin(vmax(right - crossings, 0.0), float(right - left)), np.int32)


@helper
def set_up(sheet: Sheet, number: int) -> Triangle:
    p, q, r = corners(sheet.points, sheet.triangles, number)
    p, q = (q, p) if q[1] < p[1] else (p, q)
    q, r = (r, q) if r[1] < q[1] else (q, r)
    p, q = (q, p) if q[1] < p[1] else (p, q)
    u, v, w = q - p, r - p, r - q
    area = u[0] * v[1] - u[1] * v[0]
    per_area = 1.0 / area if abs(area) > 1e-100 else 0.0
    per_x, per_y = (u[2] * v[1] - v[2] * u[1]) * per_area, (v[2] * u[0] - u[2] * v[0]) * per_area
    least, most, ties = vmin(vmin(p, q), r), vmax(vmax(p, q), r), sheet.ties
    e, step = min(ties.e_times_w * least[3], ties.max_e), min(max(per_x, -1.0), 1.0)
    lift = e * ties.depth + min(ties.aside * (abs(per_x) + abs(per_y)), most[2] - least[2])
    upper, long, lower = u[0] / u[1], v[0] / v[1], w[0] / w[1]
    return Triangle(
        p, q, r, upper, long, lower, per_x, per_y, step, least[2], most[2], e * ties.rate, lift
    )


@helper
def label_of(sheet: Sheet, number: int) -> tuple[int, int]:
    """A triangle's label, and a zero that the compiler cannot foresee: see `cover`."""
    return int(sheet.labels[number]) if len(sheet.labels) else number, min(sheet.left, 0)


@helper
def crossings(t: Triangle, y: Simd) -> tuple[Simd, Simd]:
    """Where these scanlines enter and leave a triangle. If one misses it, the two are the same."""
    a = (y - t.p[1]) * t.long + t.p[0]
    b = select(y < t.q[1], (y - t.p[1]) * t.upper + t.p[0], (y - t.q[1]) * t.lower + t.q[0])
    b = select((y >= t.p[1]) & (y < t.r[1]), b, a)
    return vmin(a, b), vmax(a, b)


@helper
def depths(t: Triangle, x: Simd, y: Simd) -> Simd:
    """A sliver's plane is mostly noise, so these are kept within its corners' depths."""
    z = (x - t.p[0]) * t.per_x + (y - t.p[1]) * t.per_y + t.p[2]
    return vmin(vmax(z, t.farthest), t.nearest)


@helper
def _spans(sheet: Sheet, t: Triangle, strip: int) -> tuple[int, int, Simd, Simd, Simd, Simd]:
    """The columns from which and up to which a triangle has samples in a strip.

    Then, at the first: its depths, FAR_BACK times how far each sample is past the start of its
    span and short of the end, and by how much it may be behind another and still win.
    """
    xs, y = (
        load(sheet.pattern.xs, 0, LANES),
        load(sheet.pattern.ys, 0, LANES) + float(strip * LANES),
    )
    begins, ends = crossings(t, y)
    firsts = columns_from(begins - xs, sheet.left, sheet.right)
    stops = columns_from(ends - xs, sheet.left, sheet.right)
    start = _least(select(firsts < stops, firsts, sheet.right))
    stop = -_least(select(firsts < stops, 0 - stops, 0))
    z = depths(t, cast(firsts, np.float64) + xs, y)
    since, until = cast(start - firsts, np.float32), cast(stops - 1 - start, np.float32)
    level = z * t.rate + t.lift
    z = z + cast(start - firsts, np.float64) * t.step
    return start, stop, z, since * FAR_BACK, until * FAR_BACK, level


@helper
def cover(cells: Cells, cell: int, new: Simd, level: Simd, label: tuple[int, int]) -> None:
    """The depth test. A tie goes to the later triangle, so that faces in one plane do not fight.

    Adding zeros keeps LLVM from making these masked stores, which AMD's CPUs do slowly.
    """
    old = load(cells.depths, cell * LANES, LANES)
    store(cells.depths, cell * LANES, vmax(new, old) + 0.0)
    wins, labels = new + level >= old, load(cells.labels, cell * LANES, LANES)
    store(cells.labels, cell * LANES, select(wins, label[0], labels) + label[1])


@helper
def empty(cells: Cells, cell: int, nothing: int) -> None:
    store(cells.labels, cell * LANES, (ramp(LANES) & 0) + nothing)
    store(cells.depths, cell * LANES, cast(ramp(LANES) | -1, np.float64))


@routine
def _widen(cells: Cells, strip: int, start: int, stop: int, nothing: int) -> None:
    """Empty the cells that a strip needs in order to take in these columns."""
    low, high = cells.extents[2 * strip], cells.extents[2 * strip + 1]
    if low > high:
        low = high = start
    start, stop = max(start - 8, 0), min(stop + 8, cells.width)  # The next will need more.
    for begin, end in (start, np.int64(low)), (np.int64(high), stop):
        for column in range(begin, end):
            empty(cells, strip * cells.width + column, nothing)
    cells.extents[2 * strip], cells.extents[2 * strip + 1] = min(start, low), max(stop, high)


@helper
def _scan_triangle(sheet: Sheet, cells: Cells, number: int, band: int, last: int) -> None:
    triangle, label = set_up(sheet, number), label_of(sheet, number)
    top, bottom = strips_of(sheet, number)
    for strip in range(max(top, band), min(bottom, last) + 1):
        start, stop, z, since, until, level = _spans(sheet, triangle, strip)
        if start >= stop:
            continue
        own = strip - band
        if start < cells.extents[2 * own] or stop > cells.extents[2 * own + 1]:
            _widen(cells, own, start, stop, sheet.nothing)
        cells.tested[0] += stop - start
        for cell in range(own * cells.width + start, own * cells.width + stop):
            cover(cells, cell, z + cast(vmin(vmin(since, until), 0.0), np.float64), level, label)
            z, since, until = z + triangle.step, since + FAR_BACK, until - FAR_BACK


@routine
def scan_band(sheet: Sheet, cells: Cells, first: int, last: int) -> None:
    """Find the nearest triangle at each sample of the strips from `first` to `last`."""
    for strip in range(STRIPS):
        cells.extents[2 * strip], cells.extents[2 * strip + 1] = cells.width, 0
    cells.tested[0] = 0
    each_reaching(sheet, first, last, _scan_triangle, cells)
