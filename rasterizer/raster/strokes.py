"""Drawing spans into pixels.

A pen's spans first go into a plane of 8-bit coverage, where each pixel keeps the most that any
span gave it. So the order of spans does not matter, joins are round, and a line cut into pieces
looks like the whole. Then the plane is blended into the frame and wiped for the next pen.

Sixteen spans are walked at once, one in each lane. At each step every span that is not done
stamps a patch of 8 x 4 pixels, so that the length of one span never decides a branch.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import (
    F64,
    F32Out,
    F64Out,
    I16Out,
    I32Out,
)
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    ramp,
    select,
    store,
    vmax,
    vmin,
    vsqrt,
)
from rasterizer.raster.blending import STRIP, Band

f32 = np.float32

SPANS = 16
BLOCK = 256
_PATCH = 8
# Up to this width, distances are 16-bit and a line's end is an octagon within 0.1 px of a circle.
_THIN = 2.0
# Distances are measured so that ink changes by one level in this many units.
_UNITS = 4
# Adding and taking away these rounds a double to 1/256, and a single to a whole number.
_SNAP, _WHOLE = 1.5 * 2.0**44, 1.5 * 2.0**23

# A stamp's terms. With (x, y) from the patch's middle, a pixel is `aside + rise·x - run·y` from
# the line, and `past_end + along` or `past_start - along` beyond it, where along = run·x + rise·y.
_RUN, _RISE, _RADIUS, _INK, _ASIDE, _PAST_START, _PAST_END = range(0, 7 * SPANS, SPANS)
TERMS = 7 * SPANS


class Scratch(NamedTuple):
    ends: F64Out  # 5·BLOCK: each span's two x, two y and shade.
    terms: F32Out  # TERMS
    short_terms: I16Out  # TERMS
    places: I32Out  # SPANS


@helper
def _size(values: Simd) -> Simd:
    return vmax(values, 0 - values)


@helper
def _floor(values: Simd) -> Simd:
    """For values from -1 up."""
    return cast(values + 1.0, np.int32) - 1


@helper
def _nearest(values: Simd) -> Simd:
    """The nearest whole numbers. Halves go up: ends are snapped more coarsely than the nudge."""
    return (values + 2.0**-10 + _WHOLE) - _WHOLE


@helper
def _offsets(terms: F32Out | I16Out, lane: int, x: Simd, y: Simd) -> tuple[Simd, Simd]:
    """How far a patch's pixels are from a span's line, and how far beyond its ends."""
    run, rise = terms[_RUN + lane], terms[_RISE + lane]
    along = x * run + y * rise
    beyond = vmax(along + terms[_PAST_END + lane], terms[_PAST_START + lane] - along)
    return _size(x * rise - y * run + terms[_ASIDE + lane]), beyond


@helper
def _stamp(scratch: Scratch, lane: int, thin: bool) -> Simd:
    """The ink that a span leaves in its patch."""
    x, y = (ramp(32) >> 2) - 4, (ramp(32) & 3) - 2
    if thin:
        short = scratch.short_terms
        aside, beyond = _offsets(short, lane, cast(x, np.int16), cast(y, np.int16))
        both = aside + beyond
        inside = short[_RADIUS + lane] - vmax(vmax(aside, beyond), both - (both >> 2))
        ink = cast(vmin(vmax(inside, 0) >> 2, short[_INK + lane]), np.uint8)
    else:
        terms = scratch.terms
        across, past = _offsets(terms, lane, cast(x, f32), cast(y, f32))
        past = vmax(past, 0.0)
        depth = vmax(terms[_RADIUS + lane] - vsqrt(across * across + past * past), 0.0)
        ink = cast(cast(vmin(depth * (1 / _UNITS), terms[_INK + lane]), np.int32), np.uint8)
    return ink


@helper
def _keep(scratch: Scratch, term: int, values: Simd) -> None:
    store(scratch.terms, term, values)
    whole = (vmin(vmax(values, -16000.0), 16000.0) + _WHOLE) - _WHOLE
    store(scratch.short_terms, term, cast(cast(whole, np.int32), np.int16))


@helper
def _axis(ends: F64, at: int) -> tuple[Simd, Simd, Simd]:
    """On one axis: the spans' middles, counted from pixel centres, half their extents, and their
    directions. Ends are snapped, so that noise in a last bit moves no pixel."""
    a, b = load(ends, at, SPANS), load(ends, at + BLOCK, SPANS)
    exact = cast(b - a, f32)
    a, b = cast((a + _SNAP) - _SNAP, f32), cast((b + _SNAP) - _SNAP, f32)
    return (a + b) * 0.5 - 0.5, (b - a) * 0.5, exact


@helper
def walk(
    scratch: Scratch,
    at: int,
    count: int,
    width: float,
    antialias: bool,
    band: Band,
    lay: Callable[..., None],
    planes: Any,
) -> tuple[Simd, Simd, Simd, Simd]:
    """Ink up to SPANS gathered spans. Returns the left, top, right and bottom that each touched.

    `lay` puts a patch into `planes`, given its place and its span's place in the block.
    """
    x, half_x, run = _axis(scratch.ends, at)
    y, half_y, rise = _axis(scratch.ends, at + 2 * BLOCK)
    ink = cast(load(scratch.ends, at + 4 * BLOCK, SPANS), f32)
    major = vmax(_size(run), _size(rise))
    dot, long = major < 1e-9, major > 1.0
    run, rise = select(dot, 1.0, select(long, half_x, run)), select(long, half_y, rise)
    per_major = 1.0 / vmax(_size(run), _size(rise))
    run, rise = run * per_major, rise * per_major
    per_m = vsqrt(run * run + rise * rise)
    m = 1.0 / per_m
    run, rise = run * m, rise * m

    # A line of width w at distance d covers (w/2 - d)/m + 1/2 of a pixel, where m is the larger of
    # its direction's |cos| and |sin|. Each column (or row) then sums to w/m. A line thinner than m
    # is drawn that wide and fainter, so that its weight is not pulled to the middle of one pixel.
    if antialias:
        ink = ink * vmin(per_m * f32(width), 1.0)
        radius, gain = (vmax(m, f32(width)) + m) * 0.5, ink * per_m * _UNITS
    else:  # A whole number of pixels across.
        across = vmax((per_m * f32(width) + _WHOLE) - _WHOLE, 1.0)
        # Rounding grows with length, and had better add a pixel than leave a gap.
        radius = across * m * 0.5 + vmin(_size(half_x), _size(half_y)) * f32(2.0**-23)
        gain = m * 0.0 + 2.0**30
        # A slanting end must reach the pixel in its last column (or row), or a bend has a gap.
        more = select(across < 1.5, vmin(_size(run), _size(rise)) * 0.5, 0.0)
        half_x, half_y = half_x + run * more, half_y + rise * more
        # A nudge settles ties, as long as it is not along the line.
        down = select(_size(rise * 2.0 - run) < 0.25, m * 0.0 + 2.0**-9, 2.0**-10)
        # A small dot would be lopsided, so it moves to a pixel's centre, or if its width is even
        # to a corner.
        small = dot & (across < 3.5)
        even = cast(1 - (cast(across, np.int32) & 1), f32) * 0.5
        x = select(small, _nearest(x - even) + even, x) + 2.0**-9
        y = select(small, _nearest(y - even) + even, y) + down
    _keep(scratch, _RUN, run * gain)
    _keep(scratch, _RISE, rise * gain)
    _keep(scratch, _RADIUS, radius * gain + _UNITS // 2)
    _keep(scratch, _INK, ink)

    out_x, out_y = _size(half_x) + radius, _size(half_y) + radius
    left = vmin(vmax(x - out_x, f32(band.left - 1)), f32(band.right - 1))
    right = vmax(vmin(x + out_x, f32(band.right - 1)), f32(band.left - 1))
    top = _floor(vmin(vmax(y - out_y, f32(band.top - 1)), f32(band.bottom))) + 1
    bottom = _floor(vmax(vmin(y + out_y, f32(band.bottom - 1)), -1.0))
    bottom = select(ramp(SPANS) < count, bottom, -1)
    # In each strip the ink lies within `spread` of where the line crosses the strip's middle.
    per_rise = 1.0 / select(_size(rise) > 1e-6, rise, 1e-6)
    slope = run * per_rise
    spread = _size(slope) * 1.51 + _size(per_rise) * radius
    half = half_x * run + half_y * rise
    row, column, fresh = top & -STRIP, top, ramp(SPANS) >= 0
    while bits(row <= bottom):
        dy = cast(row, f32) + 2.0 - y
        crossing = x + (dy - 0.5) * slope
        column = select(fresh, _floor(vmin(vmax(crossing - spread, left), right)) + 1, column)
        last = _floor(vmax(vmin(crossing + spread, right), left))
        dx = cast(column, f32) + 4.0 - x
        along = dx * run + dy * rise
        _keep(scratch, _ASIDE, (dx * rise - dy * run) * gain)
        _keep(scratch, _PAST_START, (0.0 - along - half) * gain)
        _keep(scratch, _PAST_END, (along - half) * gain)
        strips = (row - (band.top & -STRIP)) * band.plane_width
        store(scratch.places, 0, strips + (column - band.left) * STRIP)
        todo = bits((row <= bottom) & (column <= last))
        while todo:
            lane = lowest_bit(todo)
            patch = _stamp(scratch, lane, antialias and width <= _THIN)
            lay(planes, scratch.places[lane], patch, at + lane)
            todo &= todo - 1
        column = column + _PATCH
        fresh = column > last
        row = select(fresh, row + STRIP, row)
    return _floor(left) + 1, top, _floor(right) + _PATCH, bottom + 1
