"""Drawing spans into pixels.

A pen's spans first go into a plane of 8-bit coverage, where each pixel keeps the most that any
span gave it. So the order of spans does not matter, joins are round, and a line cut into pieces
looks like the whole. Then the plane is blended into the frame and wiped for the next pen.
"""

import math

import numpy as np

from rasterizer.kernels.arrays import F64, I64, U8, U32, F64x2, I32x2, U8Out, U32Out
from rasterizer.kernels.jit import helper, kernel
from rasterizer.kernels.lanes import (
    Lanes,
    bits,
    cast,
    lanes,
    least,
    load,
    lowest_bit,
    most,
    ramp,
    root,
    select,
    store,
)

Box = tuple[int, int, int, int]
f32 = np.float32

# Bands start on a multiple of this many rows, and planes and frames have this many spare pixels.
GROUP = 32
# Adding and taking away this rounds to 1/256 pixel, so noise in a last bit moves no pixel.
_SNAP = 1.5 * 2.0**44


@helper
def _cover(plane: U8Out, stride: int, box: Box, a: Lanes, b: Lanes, pen: Lanes) -> Box:
    """Ink the span from a to b, within a box whose top is the plane's first row.

    `pen` is the width, the ink (up to 255) and whether to anti-alias. Returns the pixels touched.
    """
    # A line of width w at distance d covers (w/2 - d)/m + 1/2 of a pixel, where m is the larger of
    # its direction's |cos| and |sin|. Each column (or row) then sums to w/m. A line thinner than m
    # is drawn that wide and fainter, so that its weight is not pulled to the middle of one pixel.
    run, rise = f32(abs(b[0] - a[0])), f32(abs(b[1] - a[1]))
    major = max(run, rise)
    lean = min(run, rise) / major if major > 1e-9 else f32(0)
    per_m = np.sqrt(f32(1) + lean * lean)
    width, ink = pen[0], pen[1]
    a, b = (a + _SNAP) - _SNAP, (b + _SNAP) - _SNAP
    middle, half = (a + b) * 0.5 - 0.5, cast((b - a) * 0.5, f32)
    x, y, half_x, half_y = middle[0], middle[1], half[0], half[1]
    if pen[2]:
        m, ink = f32(1) / per_m, ink * min(width * per_m, f32(1))
        radius, gain = (max(width, m) + m) * f32(0.5), ink * per_m
    else:  # A whole number of pixels across. The nudges settle ties.
        radius, gain = max(f32(1), np.rint(width * per_m)) * f32(0.5) / per_m, f32(2.0**60)
        if major <= 1e-9 and width < 1.5:
            x, y = np.floor(x + 0.5), np.floor(y + 0.5)
        x, y = x + 2.0**-9, y + 2.0**-10

    out_x, out_y = abs(half_x) + radius, abs(half_y) + radius
    left, right = max(box[0], math.ceil(x - out_x)), min(box[2], math.floor(x + out_x) + 1)
    top, bottom = max(box[1], math.ceil(y - out_y)), min(box[3], math.floor(y + out_y) + 1)
    per_length = f32(1) / max(half_x * half_x + half_y * half_y, f32(1e-12))
    along_x, along_y = half_x * per_length, half_y * per_length
    # In each row the ink lies within `spread` of the line. A narrow span needs no such care.
    slope, spread = 0.0, 1e6
    if right - left > 8 and half_y != 0:
        slope = float(half_x) / float(half_y)
        spread = float(radius) * math.sqrt(1.0 + slope * slope) + 0.01
    for row in range(top, bottom):
        dy, centre = f32(row - y), x + (row - y) * slope
        column = int(max(centre - spread + 1.0, left))
        last = min(centre + spread, right - 1)
        while column <= last:
            dx = cast(ramp(8), f32) + f32(column - x)
            t = least(most(dx * along_x + dy * along_y, -1.0), 1.0)
            off_x, off_y = dx - t * half_x, dy - t * half_y
            amount = least((radius - root(off_x * off_x + off_y * off_y)) * gain, ink) + 0.5
            amount = select(ramp(8) < right - column, most(amount, 0.0), 0.0)
            at = (row - box[1]) * stride + column
            store(plane, at, most(cast(cast(amount, np.int32), np.uint8), load(plane, at, 8)))
            column += 8
    return left, top, right, bottom


@helper
def _over(below: Lanes, coverage: Lanes, color: int) -> Lanes:
    """Lay a colour over eight pixels. All have straight alpha, in the top byte."""
    share = (cast(coverage, np.uint32) * ((color >> 24) * 258) + 32832) >> 16  # Of 256.
    held = (below >> 24) + (below >> 31)
    alpha = (share << 8) + held * (256 - share)  # Of 65536.
    ratio = cast(cast(share << 16, np.int32), f32) / most(cast(cast(alpha, np.int32), f32), 1.0)
    weight = cast(cast(ratio + 0.5, np.int32), np.uint32)
    red_blue = (below & 0xFF00FF) * (256 - weight) + weight * (color & 0xFF00FF) + 0x800080
    green = (below & 0xFF00) * (256 - weight) + weight * (color & 0xFF00) + 0x8000
    return (red_blue >> 8) & 0xFF00FF | (green >> 8) & 0xFF00 | ((alpha * 255 + 32768) >> 16) << 24


@helper
def _blend(plane: U8Out, pixels: U32Out, start: int, stop: int, color: int) -> None:
    """Move the ink in a stretch of the plane to the same stretch of pixels."""
    for group in range(start - start % GROUP, stop, GROUP):
        inked = bits(load(plane, group, GROUP) > 0)
        while inked:
            skip = lowest_bit(inked) & ~7
            inked &= ~(255 << skip)
            coverage = load(plane, group + skip, 8)
            store(pixels, group + skip, _over(load(pixels, group + skip, 8), coverage, color))
            store(plane, group + skip, coverage & 0)


@kernel
def draw_runs(
    points: F64x2,
    pairs: I32x2,
    shades: U8,
    starts: I64,
    colors: U32,
    widths: F64,
    antialias: bool,
    box: I64,
    plane: U8Out,
    pixels: U32Out,
) -> None:
    """Draw each run of pairs with its colour and width. `shades`, unless empty, dims each pair.

    `box` is the left, top, right and bottom of what may be drawn, then the frame's width and the
    row at which `pixels` and the blank `plane` begin.
    """
    window, stride = (box[0], box[1], box[2], box[3]), box[4]
    skipped = (box[1] - box[5]) * stride
    below = plane[skipped:]
    for run in range(len(starts) - 1):
        left, top, right, bottom = window[2], window[3], window[0], window[1]
        above, under = window[1] - widths[run] - 1, window[3] + widths[run] + 1
        for pair in range(starts[run], starts[run + 1]):
            a = load(points, 4 * int(pairs[pair, 0]), 2)
            b = load(points, 4 * int(pairs[pair, 1]), 2)
            if max(a[1], b[1]) > above and min(a[1], b[1]) < under:
                pen = lanes(f32(widths[run]), shades[pair] if len(shades) else 255, antialias)
                touched = _cover(below, stride, window, a, b, pen)
                left, top = min(left, touched[0]), min(top, touched[1])
                right, bottom = max(right, touched[2]), max(bottom, touched[3])
        for row in range(top - box[5], bottom - box[5]):
            _blend(plane, pixels, row * stride + left, row * stride + right, int(colors[run]))


@kernel
def fill(pixels: U32Out, color: int) -> None:
    for at in range(len(pixels)):
        pixels[at] = color
