"""Cutting spans that blend from end to end into pieces of one colour each.

A span's tints are a row of `curves.tints.tints_of`. To follow them through dashes and overlaps,
a point's 1/w is swapped for a tag that is as linear along a span: twice the span's number at its
start, and one more at its end.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.color import packed
from rasterizer.drawing.cutting import with_ends
from rasterizer.drawing.depth_levels import LEVELS as DEPTH_LEVELS
from rasterizer.drawing.depth_levels import level_of
from rasterizer.drawing.fading import DepthRange, shades_for
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import (
    I64,
    U8,
    U32,
    F64x2,
    F64x2Out,
    I32x2,
    I32x2Out,
    I64Out,
    U8Out,
    U32Out,
)
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, load, pack, ramp, store, vabs
from rasterizer.scene.values import DIRECT, LEVELS

# What a run has in place of the start of its map's table.
_PLAIN, _DIRECT = -2, -1
_STEP = 2.0  # Levels of colour from one piece to the next, unless that would be under a pixel.


class Tagged(NamedTuple):
    """Sets of spans with tags, and for each span that a tag numbers, its tints and its two 1/w."""

    layers: list[Spans]
    tints: F64x2
    per_ws: F64x2

    @staticmethod
    def of(layers: list[Spans], tints: list[F64x2]) -> "Tagged":
        tagged, per_ws, first = [], [], 0
        for spans in layers:
            ends = spans.points.take(spans.pairs, axis=0)
            per_ws.append(ends[..., 3].copy())
            ends[..., 3] = np.arange(2 * first, 2 * (first + len(ends))).reshape(-1, 2)
            tagged.append(with_ends(spans, ends))
            first += len(ends)
        return Tagged(tagged, np.concatenate(tints), np.concatenate(per_ws))

    def restored(self, spans: Spans) -> tuple[Spans, F64x2]:
        """Parts of the tagged spans as plain ones, and their tints."""
        ends, tints = np.empty((len(spans.pairs), 8)), np.empty((len(spans.pairs), 4))
        _restore(spans.points, spans.pairs, self.tints, self.per_ws, ends, tints)
        return with_ends(spans, ends), tints


@kernel
def _restore(
    points: F64x2, pairs: I32x2, tints: F64x2, per_ws: F64x2, ends: F64x2Out, own: F64x2Out
) -> None:
    for span in range(len(pairs)):
        number = min(max(int(points[pairs[span, 0], 3] / 2 + 0.25), 0), len(tints) - 1)
        start, stop, tint = per_ws[number, 0], per_ws[number, 1], load(tints, 4 * number, 4)
        store(own, 4 * span, tint)
        for end in range(2):
            point = load(points, 4 * int(pairs[span, end]), 4)
            share = min(max(point[3] - 2 * number, 0.0), 1.0)
            per_w = start + (stop - start) * share
            store(ends, 8 * span + 4 * end, pack(point[0], point[1], point[2], per_w))
            own[span, 2 + end] = tint[2] + (tint[3] - tint[2]) * (share * stop / per_w)


def graded(
    spans: Spans, tints: F64x2, depths: DepthRange | None, cue: float
) -> tuple[Spans, U8, U32]:
    """The spans cut wherever their colour or their depth cue has changed enough to see.

    Also each piece's share of ink out of 255, and the bits of its red, green and blue.
    """
    maps = {pen.cmap: None for pen in spans.pens if pen.cmap}
    firsts = {None: _PLAIN, DIRECT: _DIRECT} | {cmap: LEVELS * n for n, cmap in enumerate(maps)}
    runs = np.array(
        [(firsts[pen.cmap], packed(pen.color) & 0xFFFFFF) for pen in spans.pens], np.int64
    )
    tables = np.frombuffer(b"".join(maps), np.uint8)
    known = *spans[:3], tints, runs.ravel(), tables, depths or DepthRange(True, 0.0, np.inf)
    room, starts = 2 * len(spans.pairs) + 4096, np.zeros_like(spans.starts)
    while True:
        points, pairs = np.empty((2 * room, 4)), np.empty((room, 2), np.int32)
        levels, colors = np.empty(room, np.uint8), np.empty(room, np.uint32)
        used = _cut(*known, points, pairs, starts, levels, colors)
        if (count := int(starts[-1])) <= room:
            pieces = Spans(points[:used], pairs[:count], starts, spans.pens)
            return pieces, shades_for(cue).take(levels[:count]), colors[:count]
        room = count


@helper
def _channels(tint: float, direct: bool) -> Simd:
    """What is blended: red, green and blue, or thrice the level in a map."""
    if direct:
        return cast((ramp(4) & 0) + np.int32(tint) >> ramp(4) * 8 & 255, np.float64)
    return cast(ramp(4) & 0, np.float64) + tint * LEVELS


@helper
def _level_at(point: Simd, depths: DepthRange) -> int:
    step = (depths.back - depths.front) / DEPTH_LEVELS
    return level_of(point[2] if depths.parallel else point[3], depths.parallel, depths.front, step)


@kernel
def _cut(
    points: F64x2,
    pairs: I32x2,
    starts: I64,
    tints: F64x2,
    runs: I64,
    tables: U8,
    depths: DepthRange,
    cuts: F64x2Out,
    pieces: I32x2Out,
    piece_starts: I64Out,
    levels: U8Out,
    colors: U32Out,
) -> int:
    """Returns the points in use. It counts all the pieces, but writes only what fits.

    `runs` holds the start of each one's table, and the colour of its spans that have no tint.
    """
    count = used = 0
    for run in range(len(starts) - 1):
        table = runs[2 * run]
        for span in range(starts[run], starts[run + 1]):
            i, j = int(pairs[span, 0]), int(pairs[span, 1])
            a, b = load(points, 4 * i, 4), load(points, 4 * j, 4)
            tinted = table != _PLAIN and tints[span, 0] + tints[span, 1] < np.inf
            first = _channels(tints[span, 0] if tinted else 0.0, table == _DIRECT)
            way = _channels(tints[span, 1] if tinted else 0.0, table == _DIRECT) - first
            if tinted:  # The others may have no numbers at all.
                first, way = first + way * tints[span, 2], way * (tints[span, 3] - tints[span, 2])
            parts = 1
            if i != j:
                size = vabs(way)
                # In perspective, the far end of a span changes faster.
                steps = max(size[0], max(size[1], size[2])) / _STEP * max(a[3] / b[3], b[3] / a[3])
                steps = max(steps, abs(_level_at(a, depths) - _level_at(b, depths)))
                parts = int(min(steps, max(abs(b[0] - a[0]), abs(b[1] - a[1])))) + 1
            if count + parts <= len(pieces):
                store(cuts, 4 * used, a)
                for part in range(parts):
                    share = (part + 0.5) / parts
                    middle, color = a + (b - a) * share, runs[2 * run + 1]
                    blend = first + way * (share * b[3] / middle[3])
                    if tinted and table == _DIRECT:
                        color = int(blend[0] + 0.5) | int(blend[1] + 0.5) << 8
                        color |= int(blend[2] + 0.5) << 16
                    elif tinted:
                        at = 3 * (table + int(min(max(blend[0], 0.0), LEVELS - 1.0)))
                        color = np.int64(tables[at]) | np.int64(tables[at + 1]) << 8
                        color |= np.int64(tables[at + 2]) << 16
                    store(cuts, 4 * (used + part + 1), b + (a - b) * (1 - (part + 1) / parts))
                    at = count + part
                    pieces[at, 0], pieces[at, 1] = used + part, used + part + (i != j)
                    levels[at], colors[at] = _level_at(middle, depths), color
            count, used = count + parts, used + parts + (i != j)
        piece_starts[run + 1] = count
    return used
