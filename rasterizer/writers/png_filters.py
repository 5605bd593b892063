"""PNG's row filters: each byte less a guess made from the pixels left of it and above it."""

import numpy as np

from rasterizer.jit.arrays import U8, U8Out, U32Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, cast, load, select, shuffled, store, vabs, vmin

BLOCK = 32
# PNG numbers these 0, 1, 2 and 4. Its filter 3, the average, seldom wins.
NONE, LEFT, ABOVE, PAETH = range(4)


@helper
def _filtered(kind: int, lines: U8Out, here: int, above: int, channels: int) -> Simd:
    a, b = load(lines, here - channels, BLOCK), load(lines, above, BLOCK)
    guess = a if kind == LEFT else b if kind == ABOVE else a & 0
    if kind == PAETH:  # Whichever of a, b and c is nearest to a + b - c.
        c = load(lines, above - channels, BLOCK)
        corner = cast(c, np.int16)
        to_a, to_b = cast(b, np.int16) - corner, cast(a, np.int16) - corner
        to_c = to_a + to_b
        to_a, to_b, to_c = vabs(to_a), vabs(to_b), vabs(to_c)
        guess = select(to_a <= vmin(to_b, to_c), a, select(to_b <= to_c, b, c))
    filtered: Simd = load(lines, here, BLOCK) - guess
    return filtered


@kernel
def filter_rows(
    pixels: U8,
    width: int,
    channels: int,
    first: int,
    last: int,
    lines: U8Out,
    costs: U32Out,
    out: U8Out,
) -> None:
    """Write rows of RGBA `pixels`, each with the filter that leaves the smallest bytes.

    `lines` and `costs` are zeros: two rows with a block before and after each, and four blocks.
    `out` has a block to spare.
    """
    size, pitch = width * channels, len(lines) // 2
    for row in range(first - (first > 0), last):
        here, above = BLOCK + pitch * (row & 1), BLOCK + pitch * (~row & 1)
        for x in range(0, width - 7, 8):
            eight = load(pixels, (row * width + x) * 4, BLOCK)
            if channels == 4:
                store(lines, here + x * 4, eight)
            else:
                rgb = shuffled(eight, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18,
                               20, 21, 22, 24, 25, 26, 28, 29, 30)  # fmt: skip
                store(lines, here + x * 3, rgb)
        for at in range((width & ~7) * channels, size):
            lines[here + at] = pixels[(row * width + at // channels) * 4 + at % channels]
        if row < first:
            continue

        for at in range(0, size, BLOCK):
            block = load(lines, here + at, BLOCK)
            change = block - load(lines, here + at - channels, BLOCK)
            change = change | block - load(lines, above + at, BLOCK)
            # In plain background every guess is right, and only NONE leaves anything.
            for kind in range(PAETH + 1 if bits(change > 0) else bits(block > 0) > 0):
                left = _filtered(kind, lines, here + at, above + at, channels)
                cost = cast(vmin(left, 0 - left), np.uint32)
                store(costs, kind * BLOCK, load(costs, kind * BLOCK, BLOCK) + cost)
        best, lowest, total = NONE, 1 << 62, 0
        for at in range(len(costs)):
            total += int(costs[at])
            costs[at] = 0
            if at % BLOCK == BLOCK - 1:
                if total < lowest:
                    best, lowest = at // BLOCK, total
                total = 0

        start = (row - first) * (size + 1) + 1
        out[start - 1] = best + (best == PAETH)
        for at in range(0, size, BLOCK):
            store(out, start + at, _filtered(best, lines, here + at, above + at, channels))
