"""Moving ink from a plane of coverage into RGBA pixels.

The plane is cut into strips of four rows. Within a strip the four bytes of a column lie together,
so a patch of eight columns is 32 bytes in a row, and a column is one 32-bit word.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.kernels.arrays import U8Out, U32Out
from rasterizer.kernels.jit import helper, kernel
from rasterizer.kernels.lanes import Lanes, bits, cast, load, most, store

STRIP = 4
# Pixels are blended this many at a time, so frames have this many to spare.
GROUP = 16


class Band(NamedTuple):
    """The pixels that may be drawn. The plane starts at `left`, in the strip that holds `top`."""

    left: int
    top: int
    right: int
    bottom: int
    plane_width: int  # Two groups more than the band's.
    frame_width: int
    ink: U8Out
    columns: U32Out  # The same plane as `ink`.
    pixels: U32Out


@helper
def _over(below: Lanes, coverage: Lanes, color: int) -> Lanes:
    """Lay a colour over pixels. All have straight alpha, in the top byte."""
    share = (coverage * ((color >> 24) * 258) + 32832) >> 16  # Of 256.
    weight, opacity = share, below & 0xFF000000
    if bits(below < 0xFF000000):  # Over what is partly clear, the colour counts for more.
        alpha = (share << 8) + ((below >> 24) + (below >> 31)) * (256 - share)  # Of 65536.
        ratio = cast(cast(share << 16, np.int32), np.float32)
        ratio = ratio / most(cast(cast(alpha, np.int32), np.float32), 1.0)
        weight = cast(cast(ratio + 0.5, np.int32), np.uint32)
        opacity = ((alpha * 255 + 32768) >> 16) << 24
    red_blue = (below & 0xFF00FF) * (256 - weight) + weight * (color & 0xFF00FF) + 0x800080
    green = (below & 0xFF00) * (256 - weight) + weight * (color & 0xFF00) + 0x8000
    return (red_blue >> 8) & 0xFF00FF | (green >> 8) & 0xFF00 | opacity


@helper
def blend(band: Band, left: int, top: int, right: int, bottom: int, color: int) -> None:
    """Move the ink in a box of the plane to the pixels, and leave the plane blank."""
    for row in range(top & -STRIP, bottom, STRIP):
        strip = (row // STRIP - band.top // STRIP) * band.plane_width - band.left
        for column in range(left, right, GROUP):
            words = load(band.columns, strip + column, GROUP)
            if not bits(words > 0):
                continue
            store(band.columns, strip + column, words & 0)
            for y in range(max(row, band.top), min(row + STRIP, band.bottom)):
                at = y * band.frame_width + min(column, band.right)
                mixed = _over(load(band.pixels, at, GROUP), words >> 8 * (y - row) & 255, color)
                if column + GROUP <= band.right:
                    store(band.pixels, at, mixed)
                else:  # What lies beyond may be another thread's.
                    for lane in range(band.right - column):
                        band.pixels[at + lane] = mixed[lane]


@kernel
def fill(pixels: U32Out, color: int) -> None:
    for at in range(len(pixels)):
        pixels[at] = color
