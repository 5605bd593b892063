"""Picking out the spans that reach a band of rows.

The first band to come upon a chunk of spans notes the highest and the lowest point of each, in a
byte. Other bands then need only compare those, so that many threads do not each read every span.
Threads share the notes with no lock: any two would write the same, and 0 is a byte not yet written.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.compaction import add_word_bits
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, cast, concat, load, pack, store, vmax, vmin
from rasterizer.raster.blocks import BLOCK

CHUNK = 32


class Reach(NamedTuple):
    """For each chunk, its spans' tops and then their bottoms, as levels from 1 to 255."""

    levels: U8Out  # Spans after the last whole chunk here are taken by every band.
    height: int  # Of the picture.

    @staticmethod
    def unknown(spans: int, height: int) -> "Reach":
        return Reach(np.zeros(2 * CHUNK * (spans // CHUNK), np.uint8), height)


EVERYWHERE = Reach.unknown(0, 1)


@helper
def _level(reach: Reach, y: Simd) -> Simd:
    scaled = cast(y, np.float32) * np.float32(252 / reach.height) + 2.0
    return cast(cast(vmin(vmax(scaled, 1.0), 255.0), np.int32), np.uint8)


@helper
def _height(points: F64x2, pairs: I32x2, end: int) -> float:
    return float(load(points, 4 * load(pairs, end, 1)[0] + 1, 1)[0])


@helper
def _heights(points: F64x2, pairs: I32x2, end: int) -> Simd:
    """Of the same end of four pairs."""
    a, b = _height(points, pairs, end), _height(points, pairs, end + 2)
    return pack(a, b, _height(points, pairs, end + 4), _height(points, pairs, end + 6))


@helper
def _note(points: F64x2, pairs: I32x2, reach: Reach, chunk: int) -> None:
    for eight in range(CHUNK // 8):
        end = 2 * (CHUNK * chunk + 8 * eight)
        a = concat(_heights(points, pairs, end), _heights(points, pairs, end + 8))
        b = concat(_heights(points, pairs, end + 1), _heights(points, pairs, end + 9))
        store(reach.levels, 2 * CHUNK * chunk + 8 * eight, _level(reach, vmin(a, b)))
        store(reach.levels, 2 * CHUNK * chunk + CHUNK + 8 * eight, _level(reach, vmax(a, b)))


@helper
def choose(
    points: F64x2,
    pairs: I32x2,
    reach: Reach,
    spans: tuple[int, int],
    done: int,
    heights: tuple[float, float],
    chosen: I32Out,
    table: U8,
) -> tuple[int, int]:
    """List a block of those in a range of spans that may reach between two heights.

    `done` counts the range's chunks that have been looked at. Returns that, or -1 if all have, and
    the length of the list.
    """
    (start, stop), count = spans, 0
    first, chunks = start // CHUNK, (stop - 1) // CHUNK - start // CHUNK + 1
    levels = _level(reach, pack(heights[0], heights[1]))
    above, under = levels[0], levels[1]
    # Bands that begin together start far apart, so that each finds most chunks noted.
    lead = chunks * (int(above) - 1) >> 8 if len(reach.levels) else 0
    while done < chunks and count <= BLOCK - CHUNK:
        chunk = first + (done + lead if done + lead < chunks else done + lead - chunks)
        some = (1 << min(stop - CHUNK * chunk, CHUNK)) - (1 << max(start - CHUNK * chunk, 0))
        if 2 * CHUNK * chunk < len(reach.levels):
            tops = load(reach.levels, 2 * CHUNK * chunk, CHUNK)
            bottoms = load(reach.levels, 2 * CHUNK * chunk + CHUNK, CHUNK)
            if bits(vmin(tops, bottoms) < 1):
                _note(points, pairs, reach, chunk)
                tops = load(reach.levels, 2 * CHUNK * chunk, CHUNK)
                bottoms = load(reach.levels, 2 * CHUNK * chunk + CHUNK, CHUNK)
            some &= bits((tops <= under) & (bottoms >= above))
        if some:
            count = add_word_bits(chosen, count, some, CHUNK * chunk, table)
        done += 1
    return done if done < chunks else -1, count
