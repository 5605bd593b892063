"""Drawing runs of spans: each is gathered in blocks, inked, and then blended into the frame."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, U32, F64x2, I32x2, U8Out
from rasterizer.jit.compaction import add_set_bits
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, cast, concat, load, pack, ramp, store, vmax, vmin
from rasterizer.raster.blending import Band, blend, clear
from rasterizer.raster.stamps import SPANS, THIN
from rasterizer.raster.strokes import BLOCK, GROUP_SIZE, SPAN, Scratch, set_up, walk

INK, BLEND = 1, 2


class Runs(NamedTuple):
    """Pairs of points in runs, each with its colour and width."""

    points: F64x2
    pairs: I32x2
    shades: U8  # Unless empty, what dims each pair.
    starts: I64
    colors: U32
    widths: F64
    antialias: bool
    culled: bool  # Whether many may miss a band.


@helper
def _end(runs: Runs, end: int) -> Simd:
    return load(runs.points, 4 * load(runs.pairs, end, 1)[0], 2)


@helper
def _heights(runs: Runs, end: int, last: int) -> Simd:
    """Of the same end of four pairs."""
    a, b = _end(runs, min(end, last)), _end(runs, min(end + 2, last))
    c, d = _end(runs, min(end + 4, last)), _end(runs, min(end + 6, last))
    return pack(a[1], b[1], c[1], d[1])


@helper
def _lay(plane: U8Out, place: int, patch: Simd, span: int) -> None:
    store(plane, place, vmax(patch, load(plane, place, 32)))


@helper
def _run_color(color: int, place: int) -> int:
    return color


@helper
def _choose(
    runs: Runs, pair: int, stop: int, above: float, under: float, scratch: Scratch
) -> tuple[int, int]:
    """List a block of the pairs that reach between two heights. Returns the next, and how many."""
    count, last = 0, 2 * stop - 1
    while pair < stop and count <= BLOCK - 8:
        some = (1 << min(stop - pair, 8)) - 1
        if runs.culled:
            a = concat(_heights(runs, 2 * pair, last), _heights(runs, 2 * pair + 8, last))
            b = concat(_heights(runs, 2 * pair + 1, last), _heights(runs, 2 * pair + 9, last))
            some &= bits((vmax(a, b) > above) & (vmin(a, b) < under))
        pair, count = pair + 8, add_set_bits(scratch.chosen, count, some, pair, scratch.table)
    return pair, count


@helper
def _gather(runs: Runs, count: int, scratch: Scratch) -> int:
    """Put a block into groups, and return how many. The last span fills any lanes that are left."""
    ends, chosen, groups = scratch.ends, scratch.chosen, (count + SPANS - 1) // SPANS
    store(chosen, count, (ramp(SPANS) & 0) + chosen[max(count - 1, 0)])
    for group in range(groups):
        store(scratch.numbers, GROUP_SIZE * group + SPAN, load(chosen, SPANS * group, SPANS))
        store(ends, 4 * BLOCK + SPANS * group, cast(ramp(SPANS) & 0, np.float64) + 255.0)
    for at in range(SPANS * groups):
        a, b = _end(runs, 2 * chosen[at]), _end(runs, 2 * chosen[at] + 1)
        ends[at], ends[at + BLOCK] = a[0], b[0]
        ends[at + 2 * BLOCK], ends[at + 3 * BLOCK] = a[1], b[1]
    for at in range(SPANS * groups if len(runs.shades) else 0):
        ends[at + 4 * BLOCK] = runs.shades[chosen[at]]
    return groups


@helper
def ink_run(
    runs: Runs, run: int, band: Band, scratch: Scratch, lay: Callable[..., None], planes: Any
) -> tuple[int, int, int, int]:
    """Ink a run of spans, and return the box that they touched."""
    pair, stop, width = int(runs.starts[run]), int(runs.starts[run + 1]), float(runs.widths[run])
    above, under = band.top - width / 2 - 4, band.bottom + width / 2 + 4
    right = bottom = ramp(SPANS) & 0
    left, top = right + np.int32(band.right), right + np.int32(band.bottom)
    while pair < stop and band.left < band.right and band.top < band.bottom:
        pair, count = _choose(runs, pair, stop, above, under, scratch)
        groups = _gather(runs, count, scratch)
        for group in range(groups):
            box = set_up(scratch, group, width, runs.antialias, band)
            left, top = vmin(left, box[0]), vmin(top, box[1])
            right, bottom = vmax(right, box[2]), vmax(bottom, box[3])
        walk(scratch, groups, runs.antialias and width <= THIN, band, lay, planes)
    x0, y0, x1, y1 = band.right, band.bottom, 0, 0
    for lane in range(SPANS):
        x0, y0 = min(x0, int(left[lane])), min(y0, int(top[lane]))
        x1, y1 = max(x1, int(right[lane])), max(y1, int(bottom[lane]))
    return x0, y0, x1, y1


@kernel
def draw_runs(runs: Runs, band: Band, cleared: int, scratch: Scratch, stages: int) -> None:
    """Draw each run. The band's rows from `cleared` on get the background first.

    With INK alone for `stages`, the ink stays in the plane; with BLEND alone, it is there already.
    """
    for run in range(len(runs.starts) - 1):
        box = band.left, band.top, band.right, band.bottom
        if stages & INK:
            box = ink_run(runs, run, band, scratch, _lay, band.ink)
        if stages & BLEND:
            cleared = blend(band, cleared, box, _run_color, int(runs.colors[run]))
    clear(band, cleared, band.last_row)
