"""Finding the parts of spans that run close beside an earlier span.

Two curves that coincide on the screen seldom have their corners in the same places, so they share
no rail. Here spans are cut into pieces no longer than a cell of a grid, and eight samples of each
piece are tried against the earlier pieces in the cells round it. A cell lists its pieces in blocks
of eight, so that one vector test rules out most of them.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, F32Out, F64x2, F64x2Out, I32Out, I32x2, I64Out, aligned
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    ramp,
    shuffled,
    store,
    vabs,
    vmin,
)

f32 = np.float32

CELL = 8.0
# Lines at an angle with a greater sine than this cross, however close they come.
_SINE = 0.15
# Among more than _CROWD pieces, a cell with this length of line in it is taken for solid ink, and
# not searched. Elsewhere it is more likely to hold many copies of one curve.
_CROWD, _FULL = 30_000, 2 * CELL * CELL
# A block's rows: each piece's direction, how far its middle is from the origin across that
# direction and along it, and half its length.
_LANES = 8
_RUN, _RISE, _ACROSS, _ALONG, _HALF, _BLOCK = range(0, 6 * _LANES, _LANES)
_MOST_BLOCKS = 16  # That are tried in a cell.
# Shares of a piece's half length: its outermost samples' place, and how far past another's end one
# is still beside it. That bridges the other curve's corners, but stops short of the next sample.
_OUTERMOST, _SLACK = 7 / 8, 1 / 16


class Cells(NamedTuple):
    """A hash table of cells, each with a list of blocks, the latest first."""

    latest: I32Out  # For each cell: the last lane in use, counted through all blocks, or -1;
    inks: F32Out  # and the length of its pieces.
    earlier: I32Out  # For each block, the last lane of the next in its list, or -1.
    blocks: F32Out

    @staticmethod
    def empty(pieces: int) -> "Cells":
        size, blocks = 1 << pieces.bit_length(), aligned(_BLOCK * pieces, np.float32, np.empty)
        table = np.full(size, -1, np.int32), np.zeros(size, np.float32)
        return Cells(*table, np.empty(pieces, np.int32), blocks)


class _Piece(NamedTuple):
    middle: Simd
    way: Simd  # Its unit direction.
    half: float


@helper
def _slot(cells: Cells, column: int, row: int) -> int:
    """Cells that are side by side stay so, and share lines of the cache."""
    return row * (len(cells.latest) * 633 >> 10 | 1) + column & len(cells.latest) - 1


@helper
def _covered(cells: Cells, cell: int, piece: _Piece, close: float) -> int:
    """A bit for each sample that is beside a piece in a cell."""
    middle, way, half = cast(piece.middle, f32), cast(piece.way, f32), f32(piece.half)
    samples = (cast(ramp(8), f32) - 3.5) * (half * f32(0.25))
    last, covered, tries = int(cells.latest[cell]), 0, 0
    while last >= 0 and tries < _MOST_BLOCKS and covered != 255:
        at = _BLOCK * (last // _LANES)
        run, rise = load(cells.blocks, at + _RUN, _LANES), load(cells.blocks, at + _RISE, _LANES)
        sine, cosine = run * way[1] - rise * way[0], run * way[0] + rise * way[1]
        aside = run * middle[1] - rise * middle[0] - load(cells.blocks, at + _ACROSS, _LANES)
        along = run * middle[0] + rise * middle[1] - load(cells.blocks, at + _ALONG, _LANES)
        reach = load(cells.blocks, at + _HALF, _LANES) + half * f32(_SLACK)
        near = (vabs(sine) <= _SINE) & (vabs(aside) - vabs(sine) * half < f32(close))
        todo = bits(near & (vabs(along) - half * f32(_OUTERMOST) < reach))
        todo &= (2 << last % _LANES) - 1
        while todo and covered != 255:
            lane, todo = lowest_bit(todo), todo & todo - 1
            beside = vabs(samples * sine[lane] + aside[lane]) < f32(close)
            covered |= bits(beside & (vabs(samples * cosine[lane] + along[lane]) < reach[lane]))
        last, tries = int(cells.earlier[last // _LANES]), tries + 1
    return covered


@helper
def _covered_near(cells: Cells, piece: _Piece, close: float) -> int:
    """The same for all the cells that can hold the middle of such a piece, its own first."""
    place = piece.middle / CELL
    column, row = math.floor(place[0]), math.floor(place[1])
    covered = _covered(cells, _slot(cells, column, row), piece, close)
    reach = vabs(piece.way) * (piece.half + CELL / 2) + (_SINE * CELL * 0.6 + close)
    low, high = place - vmin(reach / CELL, 1.0), place + vmin(reach / CELL, 1.0)
    for y in range(math.floor(low[1]), math.floor(high[1]) + 1):
        for x in range(math.floor(low[0]), math.floor(high[0]) + 1):
            if covered == 255:
                return covered
            if (x != column) | (y != row):
                covered |= _covered(cells, _slot(cells, x, y), piece, close)
    return covered


@helper
def _add(cells: Cells, cell: int, blocks: int, piece: _Piece) -> int:
    """List a piece in a cell. Returns how many `blocks` are in use after."""
    (middle, way, half), lane = piece, int(cells.latest[cell]) + 1
    if lane % _LANES == 0:
        cells.earlier[blocks] = lane - 1
        store(cells.blocks, _BLOCK * blocks, cast(ramp(_BLOCK) & 0, f32))
        lane, blocks = _LANES * blocks, blocks + 1
    at = _BLOCK * (lane // _LANES) + lane % _LANES
    cells.blocks[at + _RUN], cells.blocks[at + _RISE] = way[0], way[1]
    cells.blocks[at + _ACROSS] = way[0] * middle[1] - way[1] * middle[0]
    cells.blocks[at + _ALONG] = way[0] * middle[0] + way[1] * middle[1]
    cells.blocks[at + _HALF], cells.latest[cell] = half, lane
    cells.inks[cell] += f32(2 * half)
    return blocks


@kernel
def clear_parts(
    points: F64x2,
    pairs: I32x2,
    counts: I64,
    first: int,
    close: float,
    cells: Cells,
    sources: I64Out,
    ends: F64x2Out,
) -> int:
    """Write the span, and the two ends, of each clear part of the spans from `first` on.

    Span k has `counts[k]` pieces. Returns the number of parts, but writes only those that fit.
    """
    blocks = found = 0
    full = _FULL if len(cells.earlier) > _CROWD else math.inf
    for span in range(len(pairs)):
        a, b = load(points, 4 * int(pairs[span, 0]), 4), load(points, 4 * int(pairs[span, 1]), 4)
        step = shuffled(b - a, 0, 1) / float(counts[span])
        length = math.sqrt(step[0] * step[0] + step[1] * step[1])
        way, was_clear = step / max(length, 1e-30), 0
        for number in range(counts[span]):
            piece = _Piece(shuffled(a, 0, 1) + step * (number + 0.5), way, length / 2)
            cell = piece.middle / CELL
            at, covered = _slot(cells, math.floor(cell[0]), math.floor(cell[1])), 0
            if span >= first and cells.inks[at] < full:
                covered = _covered_near(cells, piece, close)
            if covered != 255 and length > 0:
                blocks = _add(cells, at, blocks, piece)
            clear = covered ^ 255 if span >= first else 0
            # A part begins or ends before each sample that differs from the last.
            changes = (clear ^ (clear << 1 | was_clear)) & (
                511 if number == counts[span] - 1 else 255
            )
            while changes:
                if found < len(ends):
                    share = (8 * number + lowest_bit(changes)) / (8 * counts[span])
                    store(ends, 4 * found, a + (b - a) * share)
                    sources[found >> 1] = span - first
                found, changes = found + 1, changes & changes - 1
            was_clear = clear >> 7
    return found >> 1
