"""A block of spans that are drawn together, as a structure of arrays.

Each quantity has a row with a place for each span, so that a group of spans is one vector.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8, F32Out, I32Out, U8Out, aligned
from rasterizer.jit.cache import cpu
from rasterizer.jit.compaction import SET_BITS

BLOCK = 192  # Spans, few enough to number in a byte and to stay in the first cache.
# Spans in a group: as many as fill a vector. No pixel depends on it.
SPANS = 16 if "+avx512bw" in cpu()[1] else 8

_ROWS = range(0, 23 * BLOCK, BLOCK)
# A span's middle, counted from pixel centres, and its direction.
X, Y, RUN, RISE = _ROWS[:4]
# Half its extent on each axis, the greater of its extents, and its ink out of 255.
HALF_X, HALF_Y, MAJOR, SHADE = _ROWS[4:8]
# The larger part of its direction, which `strokes` calls m, and one over that.
M, PER_M = _ROWS[8:10]
# Set-up replaces the last six. Ink falls by `GAIN` units for each pixel away from the line. `HALF`
# is half its length. In each strip its ink lies within `SPREAD` of where the line, which runs
# `SLOPE` columns for each row, crosses the strip's middle; and between `LEFT` and `RIGHT`.
GAIN, HALF, SLOPE, SPREAD, LEFT, RIGHT = _ROWS[4:10]
# Whole numbers: the next patch's strip, its least column, and the row below the last with ink.
ROW, COLUMN, BOTTOM = _ROWS[10:13]
# The patch in hand: its first column, how far its middle is below the span's, and where it is kept.
PATCH_COLUMN, PATCH_Y, PLACE = _ROWS[13:16]
TERMS = _ROWS[16]  # From here on, the rows are `stamps`'.


class Scratch(NamedTuple):
    chosen: I32Out  # The spans of a block.
    rows: F32Out
    numbers: I32Out  # The same memory.
    walking: I32Out  # The first lane of each group that is not done,
    unfinished: I32Out  # and a bit for each of its lanes that is not.
    narrow: U8Out  # The lanes that have a patch to stamp.
    wide: U8Out
    table: U8

    @staticmethod
    def empty() -> "Scratch":
        rows = aligned(_ROWS.stop, np.float32)
        chosen, a, b = aligned(3 * (BLOCK + 16), np.int32).reshape(3, -1)
        narrow, wide = np.zeros((2, BLOCK + 8), np.uint8)
        return Scratch(chosen, rows, rows.view(np.int32), a, b, narrow, wide, SET_BITS)
