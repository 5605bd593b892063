"""Telling the spans that lie in solid ink, where the eye can follow no one line.

The picture is divided into cells of 4 x 4 blocks. A cell is solid if lines pass through nearly all
of its blocks. Many copies of one line thus count as one.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bit_count, cast, load, pack, vmax, vmin
from rasterizer.limits import Size

_BLOCK = 2.0  # Pixels.
_SOLID = 14  # Blocks.
_POLLED = 900_000  # Spans of a layer, which are enough to fill a picture.


def in_solid_ink(layers: Sequence[Spans], size: Size, threads: int) -> list[NDArray[np.bool_]]:
    """For each span of each layer, whether its ends and its middle are in solid cells."""
    columns, rows = (int(side / (4 * _BLOCK)) + 1 for side in size)
    solid = [np.empty(len(spans.pairs), np.bool_) for spans in layers]

    def marked(thread: int) -> I32Out:
        own = np.zeros(columns * rows, np.int32)
        for points, pairs, _, _ in layers:
            stride = len(pairs) // _POLLED + 1
            start, stop = threading.shares(len(pairs) // stride, threads)[thread]
            _mark(points, pairs[stride * start : stride * stop], stride, columns, rows, own)
        return own

    def look_up(thread: int) -> None:
        for (points, pairs, _, _), own in zip(layers, solid, strict=True):
            share = slice(*threading.shares(len(pairs), threads)[thread])
            _look_up(points, pairs[share], columns, rows, cells, own[share].view(np.uint8))

    cells = np.bitwise_or.reduce(threading.spread(marked, range(threads), threads))
    threading.spread(look_up, range(threads), threads)
    return solid


@helper
def _in_blocks(points: F64x2, point: int, columns: int, rows: int) -> Simd:
    """A point that is beyond the picture is put at its border."""
    last = pack(4.0 * columns - 1, 4.0 * rows - 1)
    return vmin(vmax(load(points, 4 * point, 2) * (1 / _BLOCK), 0.0), last)


@helper
def _cell(place: Simd, columns: int) -> tuple[int, int]:
    """Its number, and the bit of the block within it."""
    block = cast(place, np.int64)
    return (block[1] >> 2) * columns + (block[0] >> 2), 1 << 4 * (block[1] & 3) + (block[0] & 3)


@kernel
def _mark(points: F64x2, pairs: I32x2, stride: int, columns: int, rows: int, cells: I32Out) -> None:
    for span in range(0, len(pairs), stride):
        a = _in_blocks(points, int(pairs[span, 0]), columns, rows)
        way = _in_blocks(points, int(pairs[span, 1]), columns, rows) - a
        steps = int(max(abs(way[0]), abs(way[1]))) + 1
        way = way / float(steps)
        for step in range(steps):
            cell, bit = _cell(a + way * (step + 0.5), columns)
            cells[cell] |= bit


@kernel
def _look_up(
    points: F64x2, pairs: I32x2, columns: int, rows: int, cells: I32Out, solid: U8Out
) -> None:
    for span in range(len(pairs)):
        a = _in_blocks(points, int(pairs[span, 0]), columns, rows)
        b = _in_blocks(points, int(pairs[span, 1]), columns, rows)
        least = 16
        for place in a, b, (a + b) * 0.5:
            least = min(least, bit_count(cells[_cell(place, columns)[0]]))
        solid[span] = least >= _SOLID
