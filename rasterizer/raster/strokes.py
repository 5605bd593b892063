"""Setting up spans to be drawn, a group at a time, in stages that are short enough to overlap."""

import numpy as np

from rasterizer.jit.arrays import F32Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, cast, load, select, store, vabs, vmax, vmin, vsqrt
from rasterizer.raster import blocks, stamps
from rasterizer.raster.blending import STRIP, Band
from rasterizer.raster.blocks import BLOCK, SPANS, Scratch
from rasterizer.raster.stamps import THIN, UNITS, WHOLE, keep

f32 = np.float32

_SNAP = 1.5 * 2.0**44  # Adding and taking away this rounds a double to 1/256.
_DOT = 1e-9  # Pixels. A shorter span has no direction.


@helper
def after(values: Simd) -> Simd:
    """The next whole numbers up, for values from -1 up."""
    return cast(values + 1.0, np.int32)


@helper
def _nearest(values: Simd) -> Simd:
    """The nearest whole numbers. Halves go up: ends are snapped more coarsely than the nudge."""
    return (values + 2.0**-10 + WHOLE) - WHOLE


@helper
def _put_axis(rows: F32Out, at: int, a: Simd, b: Simd) -> None:
    """On one axis: the spans' middles, counted from pixel centres, half their extents, and their
    directions. Ends are snapped, so that noise in a last bit moves no pixel."""
    store(rows, at + blocks.RUN, cast(b - a, f32))
    a, b = cast((a + _SNAP) - _SNAP, f32), cast((b + _SNAP) - _SNAP, f32)
    store(rows, at + blocks.X, (a + b) * 0.5 - 0.5)
    store(rows, at + blocks.HALF_X, (b - a) * 0.5)


@helper
def put_ends(rows: F32Out, at: int, a: tuple[Simd, Simd], b: tuple[Simd, Simd]) -> None:
    """Begin some lanes of a block, given the x and the y of each end."""
    _put_axis(rows, at, a[0], b[0])
    _put_axis(rows, at + BLOCK, a[1], b[1])


@helper
def aim(rows: F32Out, at: int) -> None:
    """Make a group's directions unit vectors."""
    run, rise = load(rows, at + blocks.RUN, SPANS), load(rows, at + blocks.RISE, SPANS)
    half_x, half_y = load(rows, at + blocks.HALF_X, SPANS), load(rows, at + blocks.HALF_Y, SPANS)
    major = vmax(vabs(run), vabs(rise))
    dot, long = major < _DOT, major > 1.0
    run, rise = select(dot, 1.0, select(long, half_x, run)), select(long, half_y, rise)
    per_major = 1.0 / vmax(vabs(run), vabs(rise))
    run, rise = run * per_major, rise * per_major
    per_m = vsqrt(run * run + rise * rise)
    m = 1.0 / per_m
    store(rows, at + blocks.RUN, run * m)
    store(rows, at + blocks.RISE, rise * m)
    store(rows, at + blocks.M, m)
    store(rows, at + blocks.PER_M, per_m)
    store(rows, at + blocks.MAJOR, major)


@helper
def set_up(
    scratch: Scratch, at: int, width: float, antialias: bool, band: Band
) -> tuple[Simd, Simd, Simd, Simd]:
    """Start a group that is aimed. Returns the left, top, right and bottom of each's ink."""
    rows, thin = scratch.rows, antialias and width <= THIN
    x, y = load(rows, at + blocks.X, SPANS), load(rows, at + blocks.Y, SPANS)
    half_x, half_y = load(rows, at + blocks.HALF_X, SPANS), load(rows, at + blocks.HALF_Y, SPANS)
    run, rise = load(rows, at + blocks.RUN, SPANS), load(rows, at + blocks.RISE, SPANS)
    m, per_m = load(rows, at + blocks.M, SPANS), load(rows, at + blocks.PER_M, SPANS)
    ink = load(rows, at + blocks.SHADE, SPANS)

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
        small = (load(rows, at + blocks.MAJOR, SPANS) < _DOT) & (across < 3.5)
        even = cast(1 - (cast(across, np.int32) & 1), f32) * 0.5
        x = select(small, _nearest(x - even) + even, x) + 2.0**-9
        y = select(small, _nearest(y - even) + even, y) + down
        store(rows, at + blocks.X, x)
        store(rows, at + blocks.Y, y)
    keep(rows, at + stamps.RUN, run * gain, thin)
    keep(rows, at + stamps.RISE, rise * gain, thin)
    keep(rows, at + stamps.RADIUS, radius * gain + UNITS // 2, thin)
    keep(rows, at + stamps.INK, ink, thin)

    out_x, out_y = vabs(half_x) + radius, vabs(half_y) + radius
    left = vmin(vmax(x - out_x, f32(band.left - 1)), f32(band.right - 1))
    right = vmax(vmin(x + out_x, f32(band.right - 1)), f32(band.left - 1))
    # One far below the band must get no patch in its last strip, too far away for 16 bits.
    top = after(vmin(vmax(y - out_y, f32(band.top - 1)), f32(band.bottom + STRIP)))
    bottom = after(vmax(vmin(y + out_y, f32(band.bottom - 1)), -1.0))
    per_rise = 1.0 / select(vabs(rise) > 1e-6, rise, 1e-6)
    slope = run * per_rise
    spread, half = vabs(slope) * 1.51 + vabs(per_rise) * radius, half_x * run + half_y * rise
    singles = gain, half, slope, spread, left, right
    for row in range(6):
        store(rows, at + blocks.GAIN + row * BLOCK, singles[row])
    store(scratch.numbers, at + blocks.ROW, top & -STRIP)
    store(scratch.numbers, at + blocks.COLUMN, top & 0)
    store(scratch.numbers, at + blocks.BOTTOM, bottom)
    scratch.walking[at // SPANS] = at
    return left, top, right, bottom
