"""Moving ink from a plane of coverage into RGBA pixels.

The plane is cut into strips of four rows. Within a strip the four bytes of a column lie together,
so a patch of eight columns is 32 bytes in a row, and a column is one 32-bit word.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8Out, U32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    ramp,
    reinterpret,
    store,
    store_uncached,
    vmax,
)

STRIP = 4
# Pixels are blended this many at a time, so frames have this many to spare.
GROUP = 16
# A helper that gives, from its source, the colour of a group of pixels whose ink starts at a byte.
ColorOf = Callable[[Any, int], Any]


class Band(NamedTuple):
    """The pixels that may be drawn. The plane starts at `left`, in the strip that holds `top`."""

    left: int
    top: int
    right: int
    bottom: int
    plane_width: int  # Two groups more than the frame's.
    frame_width: int
    last_row: int  # Of the rows to fill with the background, which may reach past `bottom`.
    background: int
    ink: U8Out
    columns: U32Out  # The same plane as `ink`.
    pixels: U32Out


@helper
def _mixed(below: Simd, above: Simd, weights: Simd) -> Simd:
    """256 times a mix of the pixels' first and third bytes. 16-bit products are the quickest."""
    old, new = reinterpret(below & 0xFF00FF, np.uint16), reinterpret(above & 0xFF00FF, np.uint16)
    return reinterpret((old << 8) + weights * (new - old) + 128, np.uint32)


@helper
def _over(below: Simd, coverage: Simd, color: int | Simd) -> Simd:
    """Lay a colour over pixels. All have straight alpha, in the top byte."""
    share = (coverage * ((color >> 24) * 258) + 32832) >> 16  # Of 256.
    weight, opacity = share, below & 0xFF000000
    if bits(below < 0xFF000000):  # Over what is partly clear, the colour counts for more.
        alpha = (share << 8) + ((below >> 24) + (below >> 31)) * (256 - share)  # Of 65536.
        ratio = cast(cast(share << 16, np.int32), np.float32)
        ratio = ratio / vmax(cast(cast(alpha, np.int32), np.float32), 1.0)
        weight = cast(cast(ratio + 0.5, np.int32), np.uint32)
        opacity = ((alpha * 255 + 32768) >> 16) << 24
    weights, above = reinterpret(weight << 16 | weight, np.uint16), below & 0 | color
    red_blue, green = _mixed(below, above, weights), _mixed(below >> 8, above >> 8, weights)
    return (red_blue >> 8) & 0xFF00FF | green & 0xFF00 | opacity


@routine
def _store_part(pixels: U32Out, at: int, mixed: Simd, count: int) -> None:
    """Store only the first lanes: what lies beyond may be another thread's."""
    for lane in range(count):
        pixels[at + lane] = mixed[lane]


@routine
def paint_group(pixels: U32Out, at: int, count: int, colors: Simd) -> None:
    """Lay colours over a group of pixels, or over the first `count` of them."""
    if bits(colors < 0xFF000000):
        colors = _over(load(pixels, at, GROUP), colors & 0 | 255, colors)
    if count >= GROUP:
        store(pixels, at, colors)
    else:
        _store_part(pixels, at, colors, count)


@helper
def paint_run(pixels: U32Out, start: int, stop: int, color: int) -> None:
    """Lay a colour over the pixels from `start` up to `stop`."""
    if color >> 24 == 255:
        run = pixels[start:stop]
        for at in range(len(run)):
            run[at] = color
    elif color >> 24:
        for at in range(start, stop, GROUP):
            paint_group(pixels, at, stop - at, cast(ramp(GROUP) & 0, np.uint32) | color)


@helper
def _blend_group(
    band: Band, place: int, column: int, row: int, color_of: ColorOf, source: Any
) -> None:
    words = load(band.columns, place, GROUP)
    store(band.columns, place, words & 0)
    if band.top <= row and row + STRIP <= band.bottom and column + GROUP <= band.right:
        for down in range(STRIP):  # With no test in it, this loop is unrolled.
            at = (row + down) * band.frame_width + column
            below, coverage = load(band.pixels, at, GROUP), words >> 8 * down & 255
            store(band.pixels, at, _over(below, coverage, color_of(source, place * STRIP + down)))
        return
    for down in range(max(band.top - row, 0), min(band.bottom - row, STRIP)):
        at = (row + down) * band.frame_width + min(column, band.right)
        below, coverage = load(band.pixels, at, GROUP), words >> 8 * down & 255
        mixed = _over(below, coverage, color_of(source, place * STRIP + down))
        _store_part(band.pixels, at, mixed, min(band.right - column, GROUP))


@routine
def clear(band: Band, cleared: int, row: int) -> int:
    """Fill the band's rows from `cleared` up to `row`, and return how far they are now filled."""
    row = max(cleared, min(row, band.last_row))
    pixels = band.pixels[cleared * band.frame_width : row * band.frame_width]
    for at in range(len(pixels)):
        pixels[at] = band.background
    return row


@helper
def blend(
    band: Band, cleared: int, box: tuple[int, int, int, int], color_of: ColorOf, source: Any
) -> int:
    """Move the ink in a box of the plane to the pixels, and leave the plane blank.

    Rows from `cleared` on are filled just before they are needed, so that they are in the cache.
    """
    left, top, right, bottom = box
    for row in range(top & -STRIP, bottom, STRIP):
        cleared = clear(band, cleared, row + STRIP)
        strip = (row // STRIP - band.top // STRIP) * band.plane_width - band.left
        for start in range(left, right, 32 * GROUP):
            inked = 0
            for group in range(min(32, (right - start + GROUP - 1) // GROUP)):
                words = load(band.columns, strip + start + group * GROUP, GROUP)
                inked |= int(bits(words > 0) != 0) << group
            while inked:
                column, inked = start + lowest_bit(inked) * GROUP, inked & inked - 1
                _blend_group(band, strip + column, column, row, color_of, source)
    return cleared


@routine
def blend_once(band: Band, box: tuple[int, int, int, int], color: int) -> None:
    """`clear` and `blend` in one. No pixel is read, so none need be brought into the cache, where
    a large frame would also push out all that the next frame needs.

    The band must span the frame, whose rows must start on lines of the cache.
    """
    (left, top, right, bottom), width = box, band.frame_width
    paper = cast(ramp(GROUP) & 0, np.uint32) | band.background
    for row in range(band.top, band.bottom, STRIP):
        strip, rows = (row - band.top) // STRIP * band.plane_width, min(band.bottom - row, STRIP)
        first, end = (left & -GROUP, right) if top - STRIP < row < bottom else (0, 0)
        for column in range(0, width, GROUP):
            at = row * width + column
            if first <= column < end and bits(load(band.columns, strip + column, GROUP) > 0):
                words = load(band.columns, strip + column, GROUP)
                store(band.columns, strip + column, words & 0)
                for down in range(rows):
                    mixed = _over(paper, words >> 8 * down & 255, color)
                    store_uncached(band.pixels, at + down * width, mixed)
            else:
                for down in range(rows):
                    store_uncached(band.pixels, at + down * width, paper)
