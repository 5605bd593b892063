"""The ink that a span leaves in one patch of 8 x 4 pixels.

With (x, y) from the patch's middle, a pixel is `aside + rise·x - run·y` from the span's line, and
`past_end + along` or `past_start - along` beyond its ends, where along = run·x + rise·y.
"""

import numpy as np

from rasterizer.jit.arrays import F32Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import (
    Simd,
    cast,
    concat,
    load,
    ramp,
    reinterpret,
    shuffled,
    store,
    vabs,
    vmax,
    vmin,
    vsqrt,
)
from rasterizer.raster.blocks import BLOCK, TERMS

f32 = np.float32

PATCH = 8  # Columns.
# Up to this width, distances are 16-bit and a line's end is an octagon within 0.1 px of a circle.
THIN = 2.0
# Distances are measured so that ink changes by one level in this many units.
UNITS = 4
WHOLE = 1.5 * 2.0**23  # Adding this rounds a single to a whole number, which is then its low bits.
# A block's rows that hold the terms of its stamps.
RUN, RISE, RADIUS, INK, ASIDE, PAST_START, PAST_END = range(TERMS, TERMS + 7 * BLOCK, BLOCK)
FAR = -16000.0  # A thin line's terms stop here, which leaves room in 16 bits. None is as far above.

Lanes = tuple[int, int, int, int]


@helper
def keep(terms: F32Out, at: int, values: Simd, thin: bool) -> None:
    """A thin line's term is kept as 16 bits twice over, which a plain load spreads to all lanes."""
    if thin:
        whole = reinterpret(values + WHOLE, np.int32)
        values = reinterpret(whole << 16 | whole & 0xFFFF, f32)
    store(terms, at, values)


@helper
def _spread(terms: F32Out, at: int) -> Simd:
    return reinterpret(shuffled(load(terms, at, 1), 0, 0, 0, 0, 0, 0, 0, 0), np.int16)


@helper
def _term(terms: F32Out, row: int, lanes: Lanes) -> Simd:
    first = concat(_spread(terms, row + lanes[0]), _spread(terms, row + lanes[1]))
    return concat(first, concat(_spread(terms, row + lanes[2]), _spread(terms, row + lanes[3])))


@helper
def thin_stamps(terms: F32Out, lanes: Lanes, pixels: Simd, faint: bool) -> Simd:
    """The ink of four spans, each in half a patch. `pixels` gives 64 places within patches.

    One half alone would keep the CPU waiting for each result. Only `faint` ink has a limit to heed.
    """
    x, y = cast((pixels >> 2) - 4, np.int16), cast((pixels & 3) - 2, np.int16)
    run, rise = _term(terms, RUN, lanes), _term(terms, RISE, lanes)
    along, aside = x * run + y * rise, vabs(x * rise + (_term(terms, ASIDE, lanes) - y * run))
    beyond = vmax(along + _term(terms, PAST_END, lanes), _term(terms, PAST_START, lanes) - along)
    both = aside + beyond
    ink = _term(terms, RADIUS, lanes) - vmax(vmax(aside, beyond), both - (both >> 2)) >> 2
    if faint:
        ink = vmin(ink, _term(terms, INK, lanes))
    return cast(vmin(vmax(ink, 0), 255), np.uint8)


@helper
def thick_stamp(terms: F32Out, at: int) -> Simd:
    x, y = cast((ramp(32) >> 2) - 4, f32), cast((ramp(32) & 3) - 2, f32)
    run, rise = terms[at + RUN], terms[at + RISE]
    along, aside = x * run + y * rise, x * rise - y * run + terms[at + ASIDE]
    past = vmax(vmax(along + terms[at + PAST_END], terms[at + PAST_START] - along), 0.0)
    depth = vmax(terms[at + RADIUS] - vsqrt(aside * aside + past * past), 0.0)
    return cast(cast(vmin(depth * (1 / UNITS), terms[at + INK]), np.int32), np.uint8)
