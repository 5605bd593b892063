"""Cutting spans into pieces that each lie at one level of depth."""

import math

from rasterizer.jit.arrays import I64, F64x2, F64x2Out, I32x2, I32x2Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store

LEVELS = 64


@helper
def level_of(value: float, parallel: bool, near: float, step: float) -> int:
    depth = value if parallel else 1.0 / value
    return int(min(max((depth - near) / step, 0.0), LEVELS - 1.0))


@kernel
def split_levels(
    points: F64x2,
    pairs: I32x2,
    starts: I64,
    parallel: bool,
    near: float,
    far: float,
    cuts: F64x2Out,
    pieces: I32x2Out,
    levels: U8Out,
    piece_starts: I64Out,
) -> int:
    """Write pieces and their levels from 0 at `near`. `cuts` are numbered after `points`.

    Depth is a point's reversed-Z under a `parallel` lens, and otherwise its w. Returns the number
    of cuts, and writes only what fits.
    """
    column, step, made = 2 if parallel else 3, (far - near) / LEVELS, 0
    for run in range(len(starts) - 1):
        for span in range(starts[run], starts[run + 1]):
            i, j = int(pairs[span, 0]), int(pairs[span, 1])
            a, b = load(points, 4 * i, 4), load(points, 4 * j, 4)
            start, stop = points[i, column], points[j, column]
            level, last = (
                level_of(start, parallel, near, step),
                level_of(stop, parallel, near, step),
            )
            length = abs(b[0] - a[0]) + abs(b[1] - a[1])
            if length < 1 or (length < 8 and abs(level - last) == 1):  # Too short to show it.
                level = last = min(level, last)
            while level != last:
                onward = level + int(math.copysign(1.0, last - level))
                if made < len(cuts):
                    depth = near + step * max(level, onward)
                    share = ((depth if parallel else 1.0 / depth) - start) / (stop - start)
                    store(cuts, 4 * made, a + (b - a) * min(max(share, 0.0), 1.0))
                    pieces[span + made, 0], pieces[span + made, 1] = i, len(points) + made
                    levels[span + made] = level
                i, level, made = len(points) + made, onward, made + 1
            if made <= len(cuts):
                pieces[span + made, 0], pieces[span + made, 1], levels[span + made] = i, j, level
        piece_starts[run + 1] = starts[run + 1] + made
    return made
