"""Telling the spans that lie in solid ink, where the eye can follow no one line.

The picture is divided into cells of 4 x 4 blocks. A cell is solid if lines pass through nearly all
of its blocks. Many copies of one line thus count as one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bit_count, cast, load, pack, vmax, vmin
from rasterizer.limits import Size

_BLOCKS = 2.0, 1.0  # Pixels. The smaller find clumps that are too narrow for the larger.
_SOLID = 14  # Blocks.
_POLLED = 200_000  # Spans of a layer.


class _Grid(NamedTuple):
    columns: int
    rows: int
    scale: float  # From pixels to blocks.


def in_solid_ink(layers: Sequence[Spans], size: Size, threads: int) -> list[NDArray[np.bool_]]:
    """For each span of each layer, whether its ends and its middle are in solid cells.

    A poll of the spans fills the thick of a crowd. Then all those that it leaves have their say.
    """
    coarse, fine = (_blank(size, block) for block in _BLOCKS)
    every = [spans[:2] for spans in layers]
    strides = [len(pairs) // _POLLED + 1 for _, pairs in every]
    solid = _judged(every, strides, *coarse, threads)
    for grid in [coarse] * (max(strides) > 1) + [fine]:
        left = [np.flatnonzero(~own) for own in solid]
        rest = [(p, pairs.take(at, axis=0)) for (p, pairs), at in zip(every, left, strict=True)]
        again = _judged(rest, [1] * len(rest), *grid, threads)
        for own, at, verdicts in zip(solid, left, again, strict=True):
            own[at] = verdicts
    return solid


def _blank(size: Size, block: float) -> tuple[_Grid, I32Out]:
    columns, rows = (int(side / (4 * block)) + 1 for side in size)
    return _Grid(columns, rows, 1 / block), np.zeros(columns * rows, np.int32)


def _judged(
    layers: list[tuple[F64x2, I32x2]], strides: list[int], grid: _Grid, cells: I32Out, threads: int
) -> list[NDArray[np.bool_]]:
    """Mark the cells with one span in each stride, and then look up all."""
    solid = [np.empty(len(pairs), np.bool_) for _, pairs in layers]

    def marked(thread: int) -> I32Out:
        own = np.zeros_like(cells)
        for (points, pairs), stride in zip(layers, strides, strict=True):
            start, stop = threading.shares(len(pairs) // stride, threads)[thread]
            _mark(points, pairs[stride * start : stride * stop], stride, grid, own)
        return own

    def look_up(thread: int) -> None:
        for (points, pairs), own in zip(layers, solid, strict=True):
            share = slice(*threading.shares(len(pairs), threads)[thread])
            _look_up(points, pairs[share], grid, cells, own[share].view(np.uint8))

    cells |= np.bitwise_or.reduce(threading.spread(marked, range(threads), threads))
    threading.spread(look_up, range(threads), threads)
    return solid


@helper
def _in_blocks(points: F64x2, point: int, grid: _Grid) -> Simd:
    """A point that is beyond the picture is put at its border."""
    last = pack(4.0 * grid.columns - 1, 4.0 * grid.rows - 1)
    return vmin(vmax(load(points, 4 * point, 2) * grid.scale, 0.0), last)


@helper
def _cell(place: Simd, columns: int) -> tuple[int, int]:
    """Its number, and the bit of the block within it."""
    block = cast(place, np.int32)
    x, y = int(block[0]), int(block[1])
    return (y >> 2) * columns + (x >> 2), 1 << 4 * (y & 3) + (x & 3)


@kernel
def _mark(points: F64x2, pairs: I32x2, stride: int, grid: _Grid, cells: I32Out) -> None:
    for span in range(0, len(pairs), stride):
        a = _in_blocks(points, int(pairs[span, 0]), grid)
        way = _in_blocks(points, int(pairs[span, 1]), grid) - a
        steps = int(max(abs(way[0]), abs(way[1]))) + 1
        way = way / float(steps)
        for step in range(steps):
            cell, bit = _cell(a + way * (step + 0.5), grid.columns)
            cells[cell] |= bit


@kernel
def _look_up(points: F64x2, pairs: I32x2, grid: _Grid, cells: I32Out, solid: U8Out) -> None:
    for span in range(len(pairs)):
        a = _in_blocks(points, int(pairs[span, 0]), grid)
        b = _in_blocks(points, int(pairs[span, 1]), grid)
        least = 16
        for place in a, b, (a + b) * 0.5:
            least = min(least, bit_count(cells[_cell(place, grid.columns)[0]]))
        solid[span] = least >= _SOLID
