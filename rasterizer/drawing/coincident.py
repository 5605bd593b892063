"""Finding the parts of spans that run close beside an earlier span.

Two curves that coincide on the screen seldom have their corners in the same places, so they share
no rail. Here spans are cut into pieces no longer than a cell of a grid, and eight samples of each
piece are tried against the earlier pieces in the cells round it. A cell lists the lines of its
pieces in blocks of eight, so that one vector test rules out most of them.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, F32Out, F64Out, F64x2, F64x2Out, I32Out, I32x2, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    pack,
    ramp,
    shuffled,
    store,
    vabs,
    vmax,
)

f32 = np.float32

CELL = 8.0
# Lines at an angle with a greater sine than this cross, however close they come.
_SINE = 0.15
# Among more than _CROWD pieces, a cell with this length of line in it is taken for solid ink, and
# not searched. Elsewhere it is more likely to hold many copies of one curve.
_CROWD, _FULL = 30_000, 2 * CELL * CELL
# A block's rows: each line's direction and its distance from the origin, and its piece's number.
_LANES = 8
_RUN, _RISE, _OFFSET, _PIECE, _BLOCK = range(0, 5 * _LANES, _LANES)
_MOST_BLOCKS = 16  # That are tried in a cell.
_SLACK = 0.02  # In pixels, and as a sine: more than float32 loses.


class Cells(NamedTuple):
    """A hash table of cells, each with a list of blocks, the latest first."""

    latest: I32Out  # For each cell a block, or -1.
    earlier: I32Out  # For each block: the next in its list,
    sizes: I32Out  # how many lanes are in use,
    inks: F64Out  # and the length of all the pieces in its cell so far.
    blocks: F32Out
    numbers: I32Out  # The same memory.
    pieces: F64x2Out  # A piece and its length.

    @staticmethod
    def empty(pieces: int) -> "Cells":
        latest, blocks = np.full(2 * pieces, -1, np.int32), np.empty(_BLOCK * pieces, np.float32)
        a, b = np.empty((2, pieces), np.int32)
        rows = np.empty((pieces, 5))
        return Cells(latest, a, b, np.empty(pieces), blocks, blocks.view(np.int32), rows)


@helper
def _beside(piece: Simd, length: float, other: Simd, reach: float, close: float) -> int:
    """A bit for each sample beside the other piece. A piece is its start and its unit direction."""
    sine = other[2] * piece[3] - other[3] * piece[2]
    if abs(sine) > _SINE:
        return 0
    x, y = piece[0] - other[0], piece[1] - other[1]
    samples = (cast(ramp(8), np.float64) + 0.5) * (length / 8)
    along = samples * (other[2] * piece[2] + other[3] * piece[3]) + (other[2] * x + other[3] * y)
    aside = samples * sine + (other[2] * y - other[3] * x)
    # The slack bridges the other curve's corners, but stops short of this curve's next sample.
    past = vmax(along - reach, along * -1.0)
    return bits((past < length / 32) & (aside * aside < close * close))


@helper
def _covered(cells: Cells, block: int, piece: Simd, length: float, close: float) -> int:
    """A bit for each sample that is beside a piece in a list of blocks."""
    middle, covered, tries = shuffled(piece, 0, 1) + shuffled(piece, 2, 3) * (length / 2), 0, 0
    while block >= 0 and tries < _MOST_BLOCKS and covered != 255:
        at = _BLOCK * block
        run, rise = load(cells.blocks, at + _RUN, _LANES), load(cells.blocks, at + _RISE, _LANES)
        sine = vabs(run * f32(piece[3]) - rise * f32(piece[2]))
        aside = run * f32(middle[1]) - rise * f32(middle[0])
        aside = vabs(aside - load(cells.blocks, at + _OFFSET, _LANES)) - sine * f32(length / 2)
        todo = bits((sine < _SINE + _SLACK) & (aside < f32(close + _SLACK)))
        todo &= (1 << int(cells.sizes[block])) - 1
        while todo and covered != 255:
            other, todo = int(cells.numbers[at + _PIECE + lowest_bit(todo)]), todo & todo - 1
            known = load(cells.pieces, 5 * other, 4), cells.pieces[other, 4]
            covered |= _beside(piece, length, known[0], known[1], close)
        block, tries = int(cells.earlier[block]), tries + 1
    return covered


@helper
def _add(cells: Cells, cell: int, blocks: int, number: int, piece: Simd, length: float) -> int:
    """List a piece in a cell. Returns how many `blocks` are in use after."""
    block = int(cells.latest[cell])
    ink = cells.inks[block] if block >= 0 else 0.0
    if block < 0 or cells.sizes[block] == _LANES:
        cells.earlier[blocks], cells.sizes[blocks], cells.latest[cell] = block, 0, blocks
        store(cells.blocks, _BLOCK * blocks, cast(ramp(_BLOCK) & 0, np.float32))
        block, blocks = blocks, blocks + 1
    at = _BLOCK * block + int(cells.sizes[block])
    cells.blocks[at + _RUN], cells.blocks[at + _RISE] = piece[2], piece[3]
    cells.blocks[at + _OFFSET] = piece[2] * piece[1] - piece[3] * piece[0]
    cells.numbers[at + _PIECE], cells.inks[block] = number, ink + length
    cells.sizes[block] += 1
    store(cells.pieces, 5 * number, piece)
    cells.pieces[number, 4] = length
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
    shares: F64Out,
) -> int:
    """Write the span, and the two shares of it, of each clear part of the spans from `first` on.

    Span k has `counts[k]` pieces, each of which may give four parts. Returns the number of parts.
    """
    used = blocks = found = 0
    table, full = cells.latest, _FULL if len(cells.pieces) > _CROWD else math.inf
    for span in range(len(pairs)):
        a = load(points, 4 * int(pairs[span, 0]), 2)
        step = (load(points, 4 * int(pairs[span, 1]), 2) - a) / float(counts[span])
        length = math.sqrt(step[0] * step[0] + step[1] * step[1])
        way, clear = step / max(length, 1e-30), False
        for number in range(counts[span]):
            start = a + step * float(number)
            piece, cell = pack(start[0], start[1], way[0], way[1]), (start + step * 0.5) / CELL
            column, row, covered = math.floor(cell[0]), math.floor(cell[1]), 0
            at = slot(column, row, len(table))
            ink = cells.inks[table[at]] if table[at] >= 0 else 0.0
            for near in range(4, 13 if span >= first and ink < full else 0):  # Its own cell first.
                block = table[slot(column + near % 3 - 1, row + near % 9 // 3 - 1, len(table))]
                covered |= _covered(cells, int(block), piece, length, close)
                if covered == 255:
                    break
            if covered != 255 and length > 0:
                blocks, used = _add(cells, at, blocks, used, piece, length), used + 1
            for sample in range(8 * number, 8 * number + 8 if span >= first else 0):
                was_clear, clear = clear, not covered >> sample % 8 & 1
                if clear and not was_clear:
                    sources[found], shares[2 * found] = span - first, sample / (8 * counts[span])
                    found += 1
                if clear:
                    shares[2 * found - 1] = (sample + 1) / (8 * counts[span])
    return found
