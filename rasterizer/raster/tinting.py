"""Drawing spans that each have a colour of their own.

They are inked as in `strokes`. A pixel also keeps the colour of the span that covers it most, or
of the nearest where several cover it alike.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, U32, F32Out, F64x2, I32x2, U8Out, U32Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.recycling import Recycler
from rasterizer.jit.simd import Simd, load, select, store, vmax
from rasterizer.raster.blending import GROUP, STRIP, Band, blend, clear
from rasterizer.raster.strokes import BLOCK, SPANS, Scratch, gather, walk

_planes = Recycler(np.uint32)


class Tints(NamedTuple):
    """The colour and the depth that go with each byte of a band's `ink`, where that is not 0."""

    ink: U8Out
    colors: U32Out
    depths: F32Out
    span_colors: U32Out  # Of the spans that are being inked.
    span_depths: F32Out
    row: U32Out  # Scratch for a group.


def planes_for(columns: int) -> U32Out:
    """Room for the colours and the depths beside a plane of ink with so many columns."""
    return _planes.take(2 * STRIP * columns).reshape(2, -1)


def tints_from(band: Band, planes: U32Out, column: int) -> Tints:
    """The planes from a band's first column on, with scratch."""
    colors, depths = planes[:, STRIP * column :]
    scratch = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.float32), np.empty(GROUP, np.uint32)
    return Tints(band.ink, colors, depths.view(np.float32), *scratch)


@helper
def _lay(tints: Tints, place: int, patch: Simd, span: int) -> None:
    ink, depths = load(tints.ink, place, 32), load(tints.depths, place, 32)
    wins = (patch > ink) | (patch >= ink) & (depths < tints.span_depths[span])
    store(tints.ink, place, vmax(patch, ink))
    store(tints.depths, place, select(wins, tints.span_depths[span], depths))
    store(tints.colors, place, select(wins, tints.span_colors[span], load(tints.colors, place, 32)))


@helper
def _colors(source: tuple[Tints, int], place: int) -> Simd:
    tints, alpha = source
    for lane in range(GROUP):
        tints.row[lane] = tints.colors[place + lane * STRIP]
    return load(tints.row, 0, GROUP) & 0xFFFFFF | alpha


@kernel
def draw_tinted_runs(
    points: F64x2,
    pairs: I32x2,
    shades: U8,
    starts: I64,
    colors: U32,
    widths: F64,
    antialias: bool,
    band: Band,
    cleared: int,
    scratch: Scratch,
    span_colors: U32,
    tints: Tints,
) -> None:
    """As `draw_runs`. Of a run's colour, only the alpha is used."""
    for run in range(len(starts) - 1):
        width = float(widths[run])
        above, under = band.top - width / 2 - 4, band.bottom + width / 2 + 4
        left, top, right, bottom = band.right, band.bottom, 0, 0
        pair, stop = int(starts[run]), int(starts[run + 1])
        while pair < stop and band.left < band.right and band.top < band.bottom:
            count = 0
            while pair < stop and count < BLOCK:
                tints.span_colors[count] = span_colors[pair]
                tints.span_depths[count] = points[pairs[pair, 0], 2] + points[pairs[pair, 1], 2]
                count += gather(points, pairs, shades, pair, above, under, scratch.ends, count)
                pair += 1
            for first in range(0, count, SPANS):
                box = walk(scratch, first, count - first, width, antialias, band, _lay, tints)
                for lane in range(min(SPANS, count - first)):
                    left, top = min(left, int(box[0][lane])), min(top, int(box[1][lane]))
                    right, bottom = max(right, int(box[2][lane])), max(bottom, int(box[3][lane]))
        cleared = blend(
            band, cleared, (left, top, right, bottom), _colors, (tints, colors[run] & 0xFF000000)
        )
    clear(band, cleared, band.last_row)
