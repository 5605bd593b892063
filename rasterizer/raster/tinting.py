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
from rasterizer.raster.runs import ink_run
from rasterizer.raster.strokes import BLOCK, Scratch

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
def _note(planes: tuple[Tints, U32], span: int, pair: int, depth: float) -> None:
    tints, given = planes
    tints.span_colors[span], tints.span_depths[span] = given[pair], depth


@helper
def _lay(planes: tuple[Tints, U32], place: int, patch: Simd, span: int) -> None:
    tints = planes[0]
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
    given: U32,
    tints: Tints,
) -> None:
    """As `draw_runs`. Of a run's colour, only the alpha is used: each pair's is `given`."""
    for run in range(len(starts) - 1):
        own = int(starts[run]), int(starts[run + 1]), float(widths[run]), antialias
        box = ink_run((points, pairs, shades), own, band, scratch, _note, _lay, (tints, given))
        cleared = blend(band, cleared, box, _colors, (tints, colors[run] & 0xFF000000))
    clear(band, cleared, band.last_row)
