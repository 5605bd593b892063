"""Finding the parts of spans that run close beside an earlier span.

Two curves that coincide on the screen seldom have their corners in the same places, so they share
no rail. Here spans are cut into pieces no longer than a cell of a grid, and eight samples of each
piece are tried against the earlier pieces in the cells round it.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I64, F64Out, F64x2, F64x2Out, I32Out, I32x2, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import Simd, bits, cast, load, pack, ramp, store, vmax

CELL = 8.0
# Lines at an angle with a greater sine than this cross, however close they come.
_SINE = 0.15
# Among more than _CROWD pieces, a cell with this length of line in it is taken for solid ink, and
# not searched. Elsewhere it is more likely to hold many copies of one curve.
_CROWD, _FULL = 30_000, 2 * CELL * CELL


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


@kernel
def clear_parts(
    points: F64x2,
    pairs: I32x2,
    counts: I64,
    first: int,
    close: float,
    table: I32Out,
    links: I32Out,
    pieces: F64x2Out,
    sources: I64Out,
    shares: F64Out,
) -> int:
    """Write the span, and the two shares of it, of each clear part of the spans from `first` on.

    Span k has `counts[k]` pieces, each of which may give four parts. `table` is filled with -1,
    and a row of `pieces` holds a piece, its length, and that of all in its cell so far. Returns the
    number of parts.
    """
    used = found = 0
    full = _FULL if len(pieces) > _CROWD else math.inf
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
            ink = pieces[table[at], 5] if table[at] >= 0 else 0.0
            for near in range(9 if span >= first and ink < full else 0):
                other, tries = (
                    int(table[slot(column + near % 3 - 1, row + near // 3 - 1, len(table))]),
                    0,
                )
                while other >= 0 and tries < 128 and covered != 255:
                    covered |= _beside(
                        piece, length, load(pieces, 6 * other, 4), pieces[other, 4], close
                    )
                    other, tries = int(links[other]), tries + 1
            if covered != 255 and length > 0:
                store(pieces, 6 * used, piece)
                pieces[used, 5] = ink + length
                pieces[used, 4], links[used], table[at] = length, table[at], used
                used += 1
            for sample in range(8 * number, 8 * number + 8 if span >= first else 0):
                was_clear, clear = clear, not covered >> sample % 8 & 1
                if clear and not was_clear:
                    sources[found], shares[2 * found] = span - first, sample / (8 * counts[span])
                    found += 1
                if clear:
                    shares[2 * found - 1] = (sample + 1) / (8 * counts[span])
    return found
