"""Drawing runs of spans into pixels.

A pen's spans first go into a plane of 8-bit coverage, where each pixel keeps the most that any
span gave it. So the order of spans does not matter, joins are round, and a line cut into pieces
looks like the whole. Then the plane is blended into the frame and wiped for the next pen.
"""

from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, U32, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, concat, load, ramp, shuffled, store, vmax, vmin
from rasterizer.raster.blending import STRIP, Band, blend, blend_once, clear
from rasterizer.raster.blocks import SHADE, SPANS, Scratch
from rasterizer.raster.choosing import Reach, choose
from rasterizer.raster.stamps import PATCH, THIN
from rasterizer.raster.strokes import aim, put_ends, set_up
from rasterizer.raster.walking import Lay, walk

INK, BLEND, BLEND_ONCE = 1, 2, 4
_CACHED = 600_000  # The most columns of a plane that stay in the cache: all those of 1920 x 1080.


class Runs(NamedTuple):
    """Pairs of points in runs, each with its colour and width."""

    points: F64x2
    pairs: I32x2
    shades: U8  # Unless empty, what dims each pair.
    starts: I64
    colors: U32
    widths: F64
    antialias: bool
    reach: Reach


@helper
def _lay(plane: U8Out, place: int, patch: Simd, span: int) -> None:
    store(plane, place, vmax(patch, load(plane, place, len(patch))))


@helper
def _run_color(color: int, place: int) -> int:
    return color


@helper
def _end(runs: Runs, chosen: I32Out, at: int, end: int) -> Simd:
    return load(runs.points, 4 * load(runs.pairs, 2 * load(chosen, at, 1)[0] + end, 1)[0], 2)


@helper
def _four_ends(runs: Runs, chosen: I32Out, at: int, end: int) -> tuple[Simd, Simd]:
    """The x and the y of the same end of four spans."""
    even = concat(_end(runs, chosen, at, end), _end(runs, chosen, at + 2, end))
    both = concat(even, concat(_end(runs, chosen, at + 1, end), _end(runs, chosen, at + 3, end)))
    return shuffled(both, 0, 4, 2, 6), shuffled(both, 1, 5, 3, 7)


@helper
def _gather(runs: Runs, count: int, scratch: Scratch) -> int:
    """Put a block into groups, and return how many. The last span fills any lanes that are left."""
    rows, chosen, groups = scratch.rows, scratch.chosen, (count + SPANS - 1) // SPANS
    store(chosen, count, (ramp(SPANS) & 0) + chosen[max(count - 1, 0)])
    for four in range(groups * SPANS // 4):
        at = 4 * four
        put_ends(rows, at, _four_ends(runs, chosen, at, 0), _four_ends(runs, chosen, at, 1))
    for group in range(groups):
        aim(rows, SPANS * group)
        store(rows, SHADE + SPANS * group, cast(ramp(SPANS) & 0, np.float32) + 255.0)
    for at in range(SPANS * groups if len(runs.shades) else 0):
        rows[SHADE + at] = runs.shades[chosen[at]]
    return groups


@helper
def ink_run(
    runs: Runs, run: int, band: Band, scratch: Scratch, lay: Lay, planes: Any
) -> tuple[int, int, int, int]:
    """Ink a run of spans, and return the box that they touched."""
    spans, width = (int(runs.starts[run]), int(runs.starts[run + 1])), float(runs.widths[run])
    heights = band.top - width / 2 - 2, band.bottom + width / 2 + 2
    faint = width < 1 or len(runs.shades) > 0
    bottom = ramp(SPANS) & 0
    top, right = bottom + np.int32(band.bottom), cast(bottom, np.float32) - 1.0
    left = right + np.float32(band.right)
    done = 0 if spans[0] < spans[1] and band.left < band.right and band.top < band.bottom else -1
    while done >= 0:
        done, count = choose(
            runs.points, runs.pairs, runs.reach, spans, done, heights, scratch.chosen, scratch.table
        )
        groups = _gather(runs, count, scratch)
        for group in range(groups):
            box = set_up(scratch, SPANS * group, width, runs.antialias, band)
            left, top = vmin(left, box[0]), vmin(top, box[1])
            right, bottom = vmax(right, box[2]), vmax(bottom, box[3])
        walk(scratch, groups, runs.antialias and width <= THIN, faint, band, lay, planes)
    x0, y0, x1, y1 = band.right, band.bottom, 0, 0
    for lane in range(SPANS):
        x0, y0 = min(x0, int(left[lane] + np.float32(1.0))), min(y0, int(top[lane]))
        x1, y1 = max(x1, int(right[lane] + np.float32(1.0)) + PATCH - 1), max(y1, int(bottom[lane]))
    return x0, y0, x1, y1


@helper
def _fetch_plane(band: Band) -> None:
    """Write the zeros that a band's plane holds already. That brings it into the cache at once,
    where each stamp would wait for its own line, after whatever ran since the last frame."""
    strips = (band.bottom + STRIP - 1) // STRIP - band.top // STRIP
    own = band.columns[: max(strips, 0) * band.plane_width]
    for at in range(len(own) if len(own) <= _CACHED else 0):
        own[at] = 0


@kernel
def draw_runs(runs: Runs, band: Band, cleared: int, scratch: Scratch, stages: int) -> None:
    """Draw each run. The band's rows from `cleared` on get the background first.

    With INK alone for `stages`, the ink stays in the plane; without INK, it is there already.
    BLEND_ONCE takes the place of BLEND for a run that is all of its picture.
    """
    if stages & INK and cleared < band.last_row:
        _fetch_plane(band)
    for run in range(len(runs.starts) - 1):
        box = band.left, band.top, band.right, band.bottom
        if stages & INK:
            box = ink_run(runs, run, band, scratch, _lay, band.ink)
        if stages & BLEND:
            cleared = blend(band, cleared, box, _run_color, int(runs.colors[run]))
        if stages & BLEND_ONCE:
            blend_once(band, box, int(runs.colors[run]))
            cleared = band.last_row
    clear(band, cleared, band.last_row)
