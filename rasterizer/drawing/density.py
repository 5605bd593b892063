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
from rasterizer.jit.arrays import U8, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, concat, load, pack, shuffled, vmax, vmin
from rasterizer.limits import Size
from rasterizer.visibility.occlusion import fetch_ahead

_BLOCKS = 2.0, 1.0  # Pixels. The smaller find clumps that are too narrow for the larger.
_SOLID = 14  # Blocks.
_POLLED = 400_000  # Spans of a layer.


class _Grid(NamedTuple):
    columns: int
    rows: int
    scale: float  # From pixels to blocks.


class _Share(NamedTuple):
    """One thread's spans of a layer."""

    points: F64x2
    pairs: I32x2
    solid: U8Out
    left: I32Out  # Those that are not yet known to be in solid ink.


def in_solid_ink(layers: Sequence[Spans], size: Size, threads: int) -> list[NDArray[np.bool_]]:
    """For each span of each layer, whether its ends and its middle are in solid cells.

    A poll of the spans fills the thick of a crowd. Then all those that it leaves have their say.
    """
    solid = [np.empty(len(spans.pairs), np.bool_) for spans in layers]
    strides = [len(spans.pairs) // _POLLED + 1 for spans in layers]

    def dealt(thread: int) -> list[_Share]:
        ranges = [threading.shares(len(own), threads)[thread] for own in solid]
        return [
            _Share(*spans[:2], own.view(np.uint8), np.arange(*some, dtype=np.int32))
            for spans, own, some in zip(layers, solid, ranges, strict=True)
        ]

    shares = threading.spread(dealt, range(threads), threads)
    coarse, fine = (_blank(size, block) for block in _BLOCKS)
    if max(strides) > 1:
        shares = _judged(shares, strides, *coarse)
    for grid in coarse, fine:
        shares = _judged(shares, [1] * len(layers), *grid)
    return solid


def _blank(size: Size, block: float) -> tuple[_Grid, I32Out]:
    columns, rows = (int(side / (4 * block)) + 1 for side in size)
    return _Grid(columns, rows, 1 / block), np.zeros(columns * rows, np.int32)


def _judged(
    shares: list[list[_Share]], strides: list[int], grid: _Grid, cells: I32Out
) -> list[list[_Share]]:
    """Mark the cells with one span in each stride, and then look up all. Returns what is left."""

    def marked(own: list[_Share]) -> I32Out:
        marks = np.zeros_like(cells)
        for share, stride in zip(own, strides, strict=True):
            first = -int(share.left[:1].sum()) % stride  # The same spans for any threads.
            _mark(share._replace(left=np.ascontiguousarray(share.left[first::stride])), grid, marks)
        return marks

    def sifted(own: list[_Share]) -> list[_Share]:
        return [share._replace(left=share.left[: _look_up(share, grid, full)]) for share in own]

    cells |= np.bitwise_or.reduce(threading.spread(marked, shares, len(shares)))
    full = (np.bitwise_count(cells) >= _SOLID).view(np.uint8)
    return threading.spread(sifted, shares, len(shares))


@helper
def _ends(share: _Share, place: int, grid: _Grid) -> Simd:
    """The x and y of both, in blocks. A point that is beyond the picture is put at its border."""
    fetch_ahead(share.points, share.pairs, share.left, place)
    pair = load(share.pairs, 2 * int(share.left[place]), 2)
    a, b = load(share.points, 4 * int(pair[0]), 2), load(share.points, 4 * int(pair[1]), 2)
    right, bottom = 4.0 * grid.columns - 1, 4.0 * grid.rows - 1
    return vmin(vmax(concat(a, b) * grid.scale, 0.0), pack(right, bottom, right, bottom))


@helper
def _cell(x: Simd, y: Simd, grid: _Grid) -> Simd:
    """That of a block, or of one in each lane."""
    return (y >> 2) * grid.columns + (x >> 2)


@kernel
def _mark(share: _Share, grid: _Grid, cells: I32Out) -> None:
    for place in range(len(share.left)):
        ends = _ends(share, place, grid)
        a, way = shuffled(ends, 0, 1), shuffled(ends, 2, 3) - shuffled(ends, 0, 1)
        steps = int(max(abs(way[0]), abs(way[1]))) + 1
        way = way / float(steps)
        for step in range(steps):
            block = cast(a + way * (step + 0.5), np.int32)
            x, y = int(block[0]), int(block[1])
            cells[_cell(x, y, grid)] |= 1 << 4 * (y & 3) + (x & 3)


@kernel
def _look_up(share: _Share, grid: _Grid, full: U8) -> int:
    """Move those that are not in solid ink to the front of the list, and count them."""
    (_, _, solid, left), count = share, 0
    for place in range(len(left)):
        ends = _ends(share, place, grid)
        middle = (ends + shuffled(ends, 2, 3, 0, 1)) * 0.5
        at = cast(concat(ends, middle), np.int32)
        cells = _cell(shuffled(at, 0, 2, 4, 4), shuffled(at, 1, 3, 5, 5), grid)
        solid[left[place]] = full[cells[0]] & full[cells[1]] & full[cells[2]]
    for span in left:
        left[count], count = span, count + 1 - int(solid[span])
    return count
