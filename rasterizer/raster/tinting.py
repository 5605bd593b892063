"""Drawing spans that each have a colour of their own.

They are inked as in `strokes`. A pixel also keeps the colour of the span that covers it most, or
of the nearest where several cover it alike.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U32, F32Out, U8Out, U32Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.recycling import Recycler
from rasterizer.jit.simd import Simd, load, select, store, vmax
from rasterizer.raster.blending import GROUP, STRIP, Band, blend, clear
from rasterizer.raster.blocks import Scratch
from rasterizer.raster.runs import Runs, ink_run

_planes = Recycler(np.uint32)


class Tints(NamedTuple):
    """The colour and the depth that go with each byte of a band's `ink`, where that is not 0."""

    ink: U8Out
    colors: U32Out
    depths: F32Out
    row: U32Out  # Scratch for a group.


def planes_for(columns: int) -> U32Out:
    """Room for the colours and the depths beside a plane of ink with so many columns."""
    return _planes.take(2 * STRIP * columns).reshape(2, -1)


def tints_from(band: Band, planes: U32Out, column: int) -> Tints:
    """The planes from a band's first column on, with scratch."""
    colors, depths = planes[:, STRIP * column :]
    return Tints(band.ink, colors, depths.view(np.float32), np.empty(GROUP, np.uint32))


@helper
def _lay(planes: tuple[Tints, Runs, U32], place: int, patch: Simd, span: int) -> None:
    tints, points, pairs, color = planes[0], planes[1].points, planes[1].pairs, planes[2][span]
    depth = np.float32(points[pairs[span, 0], 2] + points[pairs[span, 1], 2])
    ink, depths = load(tints.ink, place, len(patch)), load(tints.depths, place, len(patch))
    colors = load(tints.colors, place, len(patch))
    nearer = (depths < depth) | (depths <= depth) & (colors < color)  # So order decides nothing.
    wins = (patch > ink) | (patch >= ink) & nearer
    store(tints.ink, place, vmax(patch, ink))
    store(tints.depths, place, select(wins, depth, depths))
    store(tints.colors, place, select(wins, color, colors))


@helper
def _colors(source: tuple[Tints, int], place: int) -> Simd:
    tints, alpha = source
    for lane in range(GROUP):
        tints.row[lane] = tints.colors[place + lane * STRIP]
    return load(tints.row, 0, GROUP) & 0xFFFFFF | alpha


@kernel
def draw_tinted_runs(
    runs: Runs, band: Band, cleared: int, scratch: Scratch, given: U32, tints: Tints
) -> None:
    """As `draw_runs`. Of a run's colour, only the alpha is used: each pair's is `given`."""
    for run in range(len(runs.starts) - 1):
        box = ink_run(runs, run, band, scratch, _lay, (tints, runs, given))
        cleared = blend(band, cleared, box, _colors, (tints, runs.colors[run] & 0xFF000000))
    clear(band, cleared, band.last_row)
