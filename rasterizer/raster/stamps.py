"""The ink that a span leaves in one patch of 8 x 4 pixels.

With (x, y) from the patch's middle, a pixel is `aside + rise·x - run·y` from the span's line, and
`past_end + along` or `past_start - along` beyond its ends, where along = run·x + rise·y.
"""

from collections.abc import Callable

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

f32 = np.float32

SPANS = 32  # In a group, one to a lane.
PATCH = 8  # Columns.
# Up to this width, distances are 16-bit and a line's end is an octagon within 0.1 px of a circle.
THIN = 2.0
# Distances are measured so that ink changes by one level in this many units.
UNITS = 4
WHOLE = 1.5 * 2.0**23  # Adding this rounds a single to a whole number, which is then its low bits.
# The rows that a group's terms begin with.
RUN, RISE, RADIUS, INK, ASIDE, PAST_START, PAST_END, TERMS = range(0, 8 * SPANS, SPANS)


@helper
def keep(terms: F32Out, at: int, values: Simd, thin: bool) -> None:
    """A thin line's term is kept as 16 bits twice over, which a plain load spreads to all lanes."""
    if thin:
        whole = reinterpret(vmin(vmax(values, -16000.0), 16000.0) + WHOLE, np.int32)
        values = reinterpret(whole << 16 | whole & 0xFFFF, f32)
    store(terms, at, values)


@helper
def _for_four_columns(terms: F32Out, at: int) -> Simd:
    return reinterpret(shuffled(load(terms, at, 1), 0, 0, 0, 0, 0, 0, 0, 0), np.int16)


@helper
def _for_eight_columns(terms: F32Out, at: int) -> Simd:
    return concat(_for_four_columns(terms, at), _for_four_columns(terms, at))


@helper
def _thin(terms: F32Out, at: int, pixels: Simd, term: Callable[[F32Out, int], Simd]) -> Simd:
    x, y = cast((pixels >> 2) - 4, np.int16), cast((pixels & 3) - 2, np.int16)
    run, rise = term(terms, at + RUN), term(terms, at + RISE)
    along, aside = x * run + y * rise, vabs(x * rise + (term(terms, at + ASIDE) - y * run))
    beyond = vmax(along + term(terms, at + PAST_END), term(terms, at + PAST_START) - along)
    both = aside + beyond
    inside = term(terms, at + RADIUS) - vmax(vmax(aside, beyond), both - (both >> 2))
    return cast(vmin(vmax(vmin(inside >> 2, term(terms, at + INK)), 0), 255), np.uint8)


@helper
def thin_stamp(terms: F32Out, at: int) -> Simd:
    return _thin(terms, at, ramp(32), _for_eight_columns)


@helper
def narrow_stamp(terms: F32Out, at: int) -> Simd:
    """The same, for a span that has no ink in the right half."""
    ink = _thin(terms, at, ramp(16), _for_four_columns)
    return concat(ink, ink & 0)


@helper
def thick_stamp(terms: F32Out, at: int) -> Simd:
    x, y = cast((ramp(32) >> 2) - 4, f32), cast((ramp(32) & 3) - 2, f32)
    run, rise = terms[at + RUN], terms[at + RISE]
    along, aside = x * run + y * rise, x * rise - y * run + terms[at + ASIDE]
    past = vmax(vmax(along + terms[at + PAST_END], terms[at + PAST_START] - along), 0.0)
    depth = vmax(terms[at + RADIUS] - vsqrt(aside * aside + past * past), 0.0)
    return cast(cast(vmin(depth * (1 / UNITS), terms[at + INK]), np.int32), np.uint8)
