"""Walking a block of spans down the strips of a plane, and stamping patches along them.

At each step every span that is not done lists one patch, so that the length of one span never
decides a branch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rasterizer.jit.arrays import U8Out
from rasterizer.jit.compaction import add_set_bits_as_bytes
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, cast, load, ramp, select, sliced, store, vmax, vmin
from rasterizer.raster import blocks, stamps
from rasterizer.raster.blending import STRIP, Band
from rasterizer.raster.blocks import PLACE, SPANS, Scratch
from rasterizer.raster.stamps import PATCH, keep, thick_stamp, thin_stamps
from rasterizer.raster.strokes import after

f32 = np.float32

# A helper that puts a patch, or its left half, at a place in some planes. It is told whose it is.
Lay = Callable[[Any, int, Simd, int], None]


@helper
def _step(scratch: Scratch, at: int, band: Band) -> tuple[int, int, int]:
    """Find each span's next patch. Returns a bit for each that has one, for each whose ink ends in
    its left half, and for each that is not done."""
    rows, numbers = scratch.rows, scratch.numbers
    left, right = load(rows, at + blocks.LEFT, SPANS), load(rows, at + blocks.RIGHT, SPANS)
    row, column = load(numbers, at + blocks.ROW, SPANS), load(numbers, at + blocks.COLUMN, SPANS)
    dy, spread = (
        cast(row, f32) + 2.0 - load(rows, at + blocks.Y, SPANS),
        load(rows, at + blocks.SPREAD, SPANS),
    )
    crossing = load(rows, at + blocks.X, SPANS) + (dy - 0.5) * load(rows, at + blocks.SLOPE, SPANS)
    column = vmax(after(vmin(vmax(crossing - spread, left), right)), column)
    columns = after(vmax(vmin(crossing + spread, right), left)) - column
    store(numbers, at + blocks.PATCH_COLUMN, column)
    store(rows, at + blocks.PATCH_Y, dy)
    origin = (band.top & -STRIP) * band.plane_width + band.left * STRIP
    store(numbers, at + PLACE, row * band.plane_width + column * STRIP - origin)
    bottom, more = load(numbers, at + blocks.BOTTOM, SPANS), columns > PATCH
    # Rounding may leave a trace of ink one column past the last.
    inked, narrow = bits((row < bottom) & (columns > 0)), bits(columns < PATCH // 2)
    row = select(more, row, row + STRIP)
    store(numbers, at + blocks.ROW, row)
    store(numbers, at + blocks.COLUMN, select(more, column + PATCH, 0))
    return inked, narrow, bits(row < bottom)


@helper
def _find_terms(scratch: Scratch, at: int, thin: bool) -> None:
    """Where the middle of each's patch lies, from its line and its ends."""
    rows, column = scratch.rows, load(scratch.numbers, at + blocks.PATCH_COLUMN, SPANS)
    run, rise = load(rows, at + blocks.RUN, SPANS), load(rows, at + blocks.RISE, SPANS)
    gain, half = load(rows, at + blocks.GAIN, SPANS), load(rows, at + blocks.HALF, SPANS)
    dx, dy = (
        cast(column, f32) + 4.0 - load(rows, at + blocks.X, SPANS),
        load(rows, at + blocks.PATCH_Y, SPANS),
    )
    along, far = dx * run + dy * rise, f32(stamps.FAR if thin else -np.inf)
    keep(rows, at + stamps.ASIDE, (dx * rise - dy * run) * gain, thin)
    keep(rows, at + stamps.PAST_START, vmax((0.0 - along - half) * gain, far), thin)
    keep(rows, at + stamps.PAST_END, vmax((along - half) * gain, far), thin)


@helper
def _parted(lanes: U8Out, count: int, parts: int) -> int:
    """The length of each part of a list, whose last is repeated to even them out.

    Stamps are taken from the parts in turn, as one must wait for a neighbour that it overlaps.
    """
    store(lanes, count, cast(ramp(4) & 0, np.uint8) + lanes[max(count - 1, 0)])
    return (count + parts - 1) // parts


@helper
def _stamp_thin(
    scratch: Scratch, narrows: int, wides: int, faint: bool, lay: Lay, planes: Any
) -> None:
    rows, places, chosen = scratch.rows, scratch.numbers[PLACE:], scratch.chosen
    narrow, wide = scratch.narrow, scratch.wide
    quarter = _parted(narrow, narrows, 4)
    for item in range(quarter):
        a, b = int(narrow[item]), int(narrow[np.uint64(item + quarter)])
        c, d = (
            int(narrow[np.uint64(item + 2 * quarter)]),
            int(narrow[np.uint64(item + 3 * quarter)]),
        )
        ink = thin_stamps(rows, (a, b, c, d), ramp(64) & 15, faint)
        lay(planes, places[a], sliced(ink, 0, 16), chosen[a])
        lay(planes, places[b], sliced(ink, 16, 32), chosen[b])
        lay(planes, places[c], sliced(ink, 32, 48), chosen[c])
        lay(planes, places[d], sliced(ink, 48, 64), chosen[d])
    half = _parted(wide, wides, 2)
    for item in range(half):
        a, b = int(wide[item]), int(wide[np.uint64(item + half)])
        ink = thin_stamps(rows, (a, a, b, b), ramp(64) & 31, faint)
        lay(planes, places[a], sliced(ink, 0, 32), chosen[a])
        lay(planes, places[b], sliced(ink, 32, 64), chosen[b])


@helper
def walk(
    scratch: Scratch, groups: int, thin: bool, faint: bool, band: Band, lay: Lay, planes: Any
) -> None:
    """Ink the groups that are set up."""
    chosen, rows, numbers, walking, unfinished, narrow, wide, table = scratch
    while groups:
        going = narrows = wides = 0
        for item in range(groups):
            at = int(walking[item])
            inked, slim, unfinished[item] = _step(scratch, at, band)
            slim = slim if thin else 0
            for part in range(0, SPANS, 8):
                halves, wholes = (inked & slim) >> part & 255, (inked & ~slim) >> part & 255
                narrows = add_set_bits_as_bytes(narrow, narrows, halves, at + part, table)
                wides = add_set_bits_as_bytes(wide, wides, wholes, at + part, table)
        for item in range(groups):
            at = int(walking[item])
            _find_terms(scratch, at, thin)
            walking[np.uint64(going)], going = at, going + int(unfinished[item] != 0)
        groups = going
        if thin:
            _stamp_thin(scratch, narrows, wides, faint, lay, planes)
        for item in range(0 if thin else wides):
            at = int(wide[item])
            lay(planes, numbers[at + PLACE], thick_stamp(rows, at), chosen[at])
