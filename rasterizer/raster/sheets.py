"""Triangles indexed by the strips of samples that they reach.

A cell holds eight samples, each on a scanline of its own: a column of eight pixels' centres, or
eight places within one pixel. A strip is a row of cells.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.camera.projection import Window
from rasterizer.drawing.solids import Ties
from rasterizer.jit.arrays import F64, I32, F64x2, I16Out, I32x2, frozen
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import bits, cast, load, lowest_bit, vmax, vmin
from rasterizer.projection.facets import SHARED, corners

LANES = 8
_CHUNK = 32
_NO_STRIP = 32767


class Pattern(NamedTuple):
    """Where a cell's samples are, from its top left corner. It is so many `rows` of pixels high."""

    xs: F64
    ys: F64
    rows: int

    @staticmethod
    def of(xs: F64, ys: F64, rows: int = 1) -> "Pattern":
        return Pattern(frozen(xs), frozen(ys), rows)


CENTRES = Pattern.of(np.full(LANES, 0.5), np.arange(0.5, LANES), LANES)
# No two of these share a row, a column or a diagonal, so no slope of edge meets two at once.
_QUEENS = np.array([2.0, 4, 1, 7, 0, 6, 3, 5])
SMOOTH = Pattern.of((_QUEENS + 0.5) / LANES, np.arange(0.5, LANES) / LANES)
CRISP = Pattern.of(np.full(LANES, 0.5), np.full(LANES, 0.5))


class Sheet(NamedTuple):
    """Triangles ready to scan. One with no `labels` is labelled by its number, and a sample
    that none covers is labelled `nothing`.

    `reach` holds the first strips of a chunk of triangles and then their last, for each chunk;
    `chunk_reach` holds the same for chunks of chunks.
    """

    points: F64x2
    triangles: I32x2
    labels: I32
    nothing: int
    reach: I16Out
    chunk_reach: I16Out
    ties: Ties
    pattern: Pattern
    left: int
    right: int


def sheet_of(
    points: F64x2,
    triangles: I32x2,
    labels: I32,
    nothing: int,
    ties: Ties,
    pattern: Pattern,
    window: Window,
    threads: int,
) -> Sheet:
    chunks = -(-len(triangles) // _CHUNK)
    reach = np.empty(2 * _CHUNK * chunks, np.int16)
    chunk_reach = np.full(2 * _CHUNK * -(-chunks // _CHUNK), -1, np.int16)
    sheet = Sheet(
        points, triangles, labels, nothing, reach, chunk_reach, ties, pattern, window[0], window[2]
    )
    shares = threading.shares(chunks, threads if len(triangles) > SHARED else 1)
    threading.spread(
        lambda share: _find_reach(sheet, window[1], window[3], *share), shares, threads
    )
    return sheet


@kernel
def _find_reach(sheet: Sheet, top: int, bottom: int, start: int, stop: int) -> None:
    """Find the strips of these chunks' triangles. One whose box holds no sample gets none."""
    shift, count = lowest_bit(sheet.pattern.rows), len(sheet.triangles)
    spread = 0.5 - sheet.pattern.ys[0] + 1e-6  # How far samples are from their pixels' centres.
    for chunk in range(start, stop):
        highest, lowest = _NO_STRIP, -1
        for lane in range(_CHUNK):
            p, q, r = corners(sheet.points, sheet.triangles, min(chunk * _CHUNK + lane, count - 1))
            low = cast(vmin(vmin(p, q), r) + (2.0**20 + 0.5 - spread), np.int32) - 2**20
            high = cast(vmax(vmax(p, q), r) + (2.0**20 - 0.5 + spread), np.int32) - 2**20
            first, last = max(low[1], top), min(high[1], bottom - 1)
            across = max(low[0], sheet.left) <= min(high[0], sheet.right - 1)
            used = across & (first <= last) & (chunk * _CHUNK + lane < count)
            first, last = first >> shift if used else _NO_STRIP, last >> shift if used else -1
            sheet.reach[2 * _CHUNK * chunk + lane] = first
            sheet.reach[2 * _CHUNK * chunk + _CHUNK + lane] = last
            highest, lowest = min(highest, first), max(lowest, last)
        at = 2 * (chunk & -_CHUNK) + (chunk & _CHUNK - 1)
        sheet.chunk_reach[at], sheet.chunk_reach[at + _CHUNK] = highest, lowest


@helper
def _reaching(reach: I16Out, chunk: int, first: int, last: int) -> int:
    """A bit for each of a chunk that reaches a strip from `first` to `last`."""
    firsts = load(reach, 2 * _CHUNK * chunk, _CHUNK)
    return bits((firsts <= last) & (load(reach, 2 * _CHUNK * chunk + _CHUNK, _CHUNK) >= first))


@helper
def strips_of(sheet: Sheet, number: int) -> tuple[int, int]:
    """A triangle's first and last."""
    at = 2 * (number & -_CHUNK) + (number & _CHUNK - 1)
    return int(sheet.reach[at]), int(sheet.reach[at + _CHUNK])


@helper
def each_reaching(
    sheet: Sheet, first: int, last: int, visit: Callable[..., None], target: Any
) -> None:
    """Call a helper, in order, for the triangles that reach a strip from `first` to `last`."""
    for group in range(len(sheet.chunk_reach) // (2 * _CHUNK)):
        chunks = _reaching(sheet.chunk_reach, group, first, last)
        while chunks:
            chunk, chunks = group * _CHUNK + lowest_bit(chunks), chunks & chunks - 1
            members = _reaching(sheet.reach, chunk, first, last)
            while members:
                visit(sheet, target, chunk * _CHUNK + lowest_bit(members), first, last)
                members &= members - 1
