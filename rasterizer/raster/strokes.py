"""Drawing spans into pixels.

A pen's spans first go into a plane of 8-bit coverage, where each pixel keeps the most that any
span gave it. So the order of spans does not matter, joins are round, and a line cut into pieces
looks like the whole. Then the plane is blended into the frame and wiped for the next pen.

A block of spans is walked at once, one in each lane. At each step every span that is not done lists
a patch to stamp, so that the length of one span never decides a branch.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, U8, F32Out, F64Out, I32Out, aligned
from rasterizer.jit.compaction import SET_BITS, add_set_bits
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    pack,
    ramp,
    select,
    store,
    vabs,
    vmax,
    vmin,
    vsqrt,
)
from rasterizer.raster import stamps
from rasterizer.raster.blending import STRIP, Band
from rasterizer.raster.stamps import PATCH, SPANS, TERMS, THIN, UNITS, WHOLE, keep

f32 = np.float32

BLOCK = 128
_SNAP = 1.5 * 2.0**44  # Adding and taking away this rounds a double to 1/256.
# A group's rows after the terms of its stamps: singles, and then whole numbers.
_X, _Y, _RUN, _RISE, _GAIN, _HALF, _SLOPE, _SPREAD, _LEFT, _RIGHT = range(
    TERMS, TERMS + 10 * SPANS, SPANS
)
_ROW, _COLUMN, _BOTTOM, _PLACE, SPAN, GROUP_SIZE = range(_RIGHT + SPANS, _RIGHT + 7 * SPANS, SPANS)
_FRESH = -(1 << 20)  # The column of a span that has not begun its strip.


class Scratch(NamedTuple):
    chosen: I32Out  # The spans of a block.
    ends: F64Out  # 5·BLOCK: each span's two x, two y and shade.
    rows: F32Out  # For each group.
    numbers: I32Out  # The same memory.
    walking: I32Out  # Where the groups that are not done begin in `rows`,
    narrow: I32Out  # and the lanes that have a patch to stamp.
    wide: I32Out
    order: I32Out  # The narrow ones again.
    table: U8

    @staticmethod
    def empty() -> "Scratch":
        rows = aligned(GROUP_SIZE * BLOCK // SPANS, f32)
        chosen, a, b, c, d = aligned(5 * (BLOCK + 2 * SPANS), np.int32).reshape(5, -1)
        return Scratch(
            chosen, aligned(5 * BLOCK, np.float64), rows, rows.view(np.int32), a, b, c, d, SET_BITS
        )


@helper
def _floor(values: Simd) -> Simd:
    """For values from -1 up."""
    return cast(values + 1.0, np.int32) - 1


@helper
def _nearest(values: Simd) -> Simd:
    """The nearest whole numbers. Halves go up: ends are snapped more coarsely than the nudge."""
    return (values + 2.0**-10 + WHOLE) - WHOLE


@helper
def _axis(ends: F64, at: int) -> tuple[Simd, Simd, Simd]:
    """On one axis: the spans' middles, counted from pixel centres, half their extents, and their
    directions. Ends are snapped, so that noise in a last bit moves no pixel."""
    a, b = load(ends, at, SPANS), load(ends, at + BLOCK, SPANS)
    exact = cast(b - a, f32)
    a, b = cast((a + _SNAP) - _SNAP, f32), cast((b + _SNAP) - _SNAP, f32)
    return (a + b) * 0.5 - 0.5, (b - a) * 0.5, exact


@helper
def set_up(
    scratch: Scratch, group: int, width: float, antialias: bool, band: Band
) -> tuple[Simd, Simd, Simd, Simd]:
    """Start a group of gathered spans. Returns the left, top, right and bottom of each's ink."""
    rows, at, thin = scratch.rows, GROUP_SIZE * group, antialias and width <= THIN
    x, half_x, run = _axis(scratch.ends, SPANS * group)
    y, half_y, rise = _axis(scratch.ends, SPANS * group + 2 * BLOCK)
    ink = cast(load(scratch.ends, SPANS * group + 4 * BLOCK, SPANS), f32)
    major = vmax(vabs(run), vabs(rise))
    dot, long = major < 1e-9, major > 1.0
    run, rise = select(dot, 1.0, select(long, half_x, run)), select(long, half_y, rise)
    per_major = 1.0 / vmax(vabs(run), vabs(rise))
    run, rise = run * per_major, rise * per_major
    per_m = vsqrt(run * run + rise * rise)
    m = 1.0 / per_m
    run, rise = run * m, rise * m

    # A line of width w at distance d covers (w/2 - d)/m + 1/2 of a pixel, where m is the larger of
    # its direction's |cos| and |sin|. Each column (or row) then sums to w/m. A line thinner than m
    # is drawn that wide and fainter, so that its weight is not pulled to the middle of one pixel.
    if antialias:
        ink = ink * vmin(per_m * f32(width), 1.0)
        radius, gain = (vmax(m, f32(width)) + m) * 0.5, ink * per_m * UNITS
    else:  # A whole number of pixels across.
        across = vmax((per_m * f32(width) + WHOLE) - WHOLE, 1.0)
        # Rounding grows with length, and had better add a pixel than leave a gap.
        radius = across * m * 0.5 + vmin(vabs(half_x), vabs(half_y)) * f32(2.0**-23)
        gain = m * 0.0 + 2.0**30
        # A slanting end must reach the pixel in its last column (or row), or a bend has a gap.
        more = select(across < 1.5, vmin(vabs(run), vabs(rise)) * 0.5, 0.0)
        half_x, half_y = half_x + run * more, half_y + rise * more
        # A nudge settles ties, as long as it is not along the line.
        down = select(vabs(rise * 2.0 - run) < 0.25, m * 0.0 + 2.0**-9, 2.0**-10)
        # A small dot would be lopsided, so it moves to a pixel's centre, or if its width is even
        # to a corner.
        small = dot & (across < 3.5)
        even = cast(1 - (cast(across, np.int32) & 1), f32) * 0.5
        x = select(small, _nearest(x - even) + even, x) + 2.0**-9
        y = select(small, _nearest(y - even) + even, y) + down
    keep(rows, at + stamps.RUN, run * gain, thin)
    keep(rows, at + stamps.RISE, rise * gain, thin)
    keep(rows, at + stamps.RADIUS, radius * gain + UNITS // 2, thin)
    keep(rows, at + stamps.INK, ink, thin)

    out_x, out_y = vabs(half_x) + radius, vabs(half_y) + radius
    left = vmin(vmax(x - out_x, f32(band.left - 1)), f32(band.right - 1))
    right = vmax(vmin(x + out_x, f32(band.right - 1)), f32(band.left - 1))
    top = _floor(vmin(vmax(y - out_y, f32(band.top - 1)), f32(band.bottom))) + 1
    bottom = _floor(vmax(vmin(y + out_y, f32(band.bottom - 1)), -1.0))
    # In each strip the ink lies within `spread` of where the line crosses the strip's middle.
    per_rise = 1.0 / select(vabs(rise) > 1e-6, rise, 1e-6)
    slope = run * per_rise
    spread, half = vabs(slope) * 1.51 + vabs(per_rise) * radius, half_x * run + half_y * rise
    singles = x, y, run, rise, gain, half, slope, spread, left, right
    for row in range(10):
        store(rows, at + _X + row * SPANS, singles[row])
    store(scratch.numbers, at + _ROW, top & -STRIP)
    store(scratch.numbers, at + _COLUMN, (top & 0) + _FRESH)
    store(scratch.numbers, at + _BOTTOM, bottom)
    scratch.walking[group] = at
    return _floor(left) + 1, top, _floor(right) + PATCH, bottom + 1


@helper
def _step(scratch: Scratch, at: int, thin: bool, band: Band) -> tuple[int, int, int]:
    """Find each span's next patch. Returns a bit for each that has one, for each whose ink ends in
    its left half, and for each that is not done."""
    rows, numbers = scratch.rows, scratch.numbers
    x, left, right = (
        load(rows, at + _X, SPANS),
        load(rows, at + _LEFT, SPANS),
        load(rows, at + _RIGHT, SPANS),
    )
    row, column = load(numbers, at + _ROW, SPANS), load(numbers, at + _COLUMN, SPANS)
    dy, spread = cast(row, f32) + 2.0 - load(rows, at + _Y, SPANS), load(rows, at + _SPREAD, SPANS)
    crossing = x + (dy - 0.5) * load(rows, at + _SLOPE, SPANS)
    column = vmax(_floor(vmin(vmax(crossing - spread, left), right)) + 1, column)
    last = _floor(vmax(vmin(crossing + spread, right), left))
    run, rise = load(rows, at + _RUN, SPANS), load(rows, at + _RISE, SPANS)
    gain, half = load(rows, at + _GAIN, SPANS), load(rows, at + _HALF, SPANS)
    dx = cast(column, f32) + 4.0 - x
    along = dx * run + dy * rise
    keep(rows, at + stamps.ASIDE, (dx * rise - dy * run) * gain, thin)
    keep(rows, at + stamps.PAST_START, (0.0 - along - half) * gain, thin)
    keep(rows, at + stamps.PAST_END, (along - half) * gain, thin)
    strips, bottom = (
        (row - (band.top & -STRIP)) * band.plane_width,
        load(numbers, at + _BOTTOM, SPANS),
    )
    store(numbers, at + _PLACE, strips + (column - band.left) * STRIP)
    # Rounding may leave a trace of ink one column past the last.
    inked, narrow = bits((row <= bottom) & (column <= last)), bits(last - column < PATCH // 2 - 1)
    fresh = column + PATCH > last
    row = select(fresh, row + STRIP, row)
    store(numbers, at + _ROW, row)
    store(numbers, at + _COLUMN, select(fresh, _FRESH, column + PATCH))
    return inked, narrow if thin else 0, bits(row <= bottom)


@helper
def _interleave(items: I32Out, count: int, into: I32Out) -> int:
    """Part a list's neighbours, as a stamp must wait for an earlier one that it overlaps. The last
    is repeated to make a multiple of four, which is returned."""
    store(items, count, (ramp(4) & 0) + items[max(count - 1, 0)])
    quarter = (count + 3) // 4
    for item in range(quarter):
        a, b = items[item], items[np.uint64(item + quarter)]
        c, d = items[np.uint64(item + 2 * quarter)], items[np.uint64(item + 3 * quarter)]
        store(into, 4 * item, pack(a, b, c, d))
    return 4 * quarter


@helper
def walk(
    scratch: Scratch, groups: int, thin: bool, band: Band, lay: Callable[..., None], planes: Any
) -> None:
    """Ink the groups that are set up. `lay` puts a span's patch at a place in `planes`."""
    rows, numbers, walking = scratch.rows, scratch.numbers, scratch.walking
    while groups:
        going = narrows = wides = 0
        for item in range(groups):
            at = int(walking[item])
            inked, narrow, unfinished = _step(scratch, at, thin, band)
            for part in range(0, SPANS, 8):
                some, others = (inked & narrow) >> part & 255, (inked & ~narrow) >> part & 255
                narrows = add_set_bits(scratch.narrow, narrows, some, at + part, scratch.table)
                wides = add_set_bits(scratch.wide, wides, others, at + part, scratch.table)
            walking[np.uint64(going)], going = at, going + int(unfinished != 0)
        groups = going
        for item in range(_interleave(scratch.narrow, narrows, scratch.order)):
            at = int(np.uint32(scratch.order[item]))
            lay(planes, numbers[at + _PLACE], stamps.narrow_stamp(rows, at), numbers[at + SPAN])
        for item in range(wides):
            at = int(np.uint32(scratch.wide[item]))
            patch = stamps.thin_stamp(rows, at) if thin else stamps.thick_stamp(rows, at)
            lay(planes, numbers[at + _PLACE], patch, numbers[at + SPAN])
