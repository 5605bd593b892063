"""Drawing runs of spans: each is gathered in blocks, inked, and then blended into the frame."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, U32, F64x2, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load, ramp, select, store, vmax, vmin
from rasterizer.raster.blending import Band, blend, clear
from rasterizer.raster.strokes import BLOCK, SPANS, Scratch, walk

INK, BLEND = 1, 2


@helper
def _note(plane: U8Out, span: int, pair: int, depth: float) -> None:
    """Spans of one colour need no more than their ends."""


@helper
def _lay(plane: U8Out, place: int, patch: Simd, span: int) -> None:
    store(plane, place, vmax(patch, load(plane, place, 32)))


@helper
def _run_color(color: int, place: int) -> int:
    return color


@helper
def ink_run(
    spans: tuple[F64x2, I32x2, U8],
    run: tuple[int, int, float, bool],
    band: Band,
    scratch: Scratch,
    note: Callable[..., None],
    lay: Callable[..., None],
    planes: Any,
) -> tuple[int, int, int, int]:
    """Ink a run of spans, and return the box that they touched. `note` hears of each one's place
    in the block that is being gathered."""
    (points, pairs, shades), (pair, stop, width, antialias), ends = spans, run, scratch.ends
    above, under = band.top - width / 2 - 4, band.bottom + width / 2 + 4
    right = bottom = ramp(SPANS) & 0
    left, top = right + np.int32(band.right), right + np.int32(band.bottom)
    while pair < stop and band.left < band.right and band.top < band.bottom:
        count = 0
        while pair < stop and count < BLOCK:
            i, j = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1])
            a, b = points[i, 1], points[j, 1]
            at = np.uint32(count)
            ends[at], ends[at + BLOCK] = points[i, 0], points[j, 0]
            ends[at + 2 * BLOCK], ends[at + 3 * BLOCK] = a, b
            ends[at + 4 * BLOCK] = shades[pair] if len(shades) else 255
            note(planes, count, pair, points[i, 2] + points[j, 2])
            count += int(max(a, b) > above) & int(min(a, b) < under)
            pair += 1
        for first in range(0, count, SPANS):
            box = walk(scratch, first, count - first, width, antialias, band, lay, planes)
            used = ramp(SPANS) < count - first
            left, top = select(used, vmin(left, box[0]), left), select(used, vmin(top, box[1]), top)
            right, bottom = select(used, vmax(right, box[2]), right), vmax(bottom, box[3])
    x0, y0, x1, y1 = band.right, band.bottom, 0, 0
    for lane in range(SPANS):
        x0, y0 = min(x0, int(left[lane])), min(y0, int(top[lane]))
        x1, y1 = max(x1, int(right[lane])), max(y1, int(bottom[lane]))
    return x0, y0, x1, y1


@kernel
def draw_runs(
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
    stages: int,
) -> None:
    """Draw each run of pairs with its colour and width. `shades`, unless empty, dims each pair.

    The band's rows from `cleared` on get the background first. With INK alone for `stages`, the ink
    stays in the plane; with BLEND alone, the plane holds it already.
    """
    for run in range(len(starts) - 1):
        own = int(starts[run]), int(starts[run + 1]), float(widths[run]), antialias
        box = band.left, band.top, band.right, band.bottom
        if stages & INK:
            box = ink_run((points, pairs, shades), own, band, scratch, _note, _lay, band.ink)
        if stages & BLEND:
            cleared = blend(band, cleared, box, _run_color, int(colors[run]))
    clear(band, cleared, band.last_row)
