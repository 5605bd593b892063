"""Spans on the screen, in order along their strokes."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, F64Out, F64x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load, pack, store

_REVERSAL = 0.05  # Radians from straight back.


class Strokes(NamedTuple):
    """Stroke s is the spans from `starts[s]` up to `starts[s + 1]`.

    Span k runs from `ends[k, :4]` to `ends[k, 4:]`, which are screen points, and is all or part of
    the caller's span `rows[k]`. The *place* k + t is the share t of the way along span k.
    `distances` are the pixels along all the strokes in turn to each span's start, and to the end.
    """

    ends: F64x2Out
    rows: I64Out
    distances: F64Out
    starts: I64Out

    @staticmethod
    def blank(spans: int, starts: I64) -> "Strokes":
        return Strokes(np.empty((spans, 8)), np.empty(spans, np.int64), np.zeros(spans + 1), starts)


@helper
def put(strokes: Strokes, span: int, p: Simd, q: Simd, row: int) -> None:
    """Write the next span."""
    store(strokes.ends, 8 * span, p)
    store(strokes.ends, 8 * span + 4, q)
    strokes.rows[span], way = row, q - p
    size = math.sqrt(way[0] * way[0] + way[1] * way[1])
    strokes.distances[span + 1] = strokes.distances[span] + size


@helper
def reverses(u: Simd, v: Simd) -> bool:
    """Whether the way v goes back along u, as on the far side of an edge-on triangle."""
    return bool(abs(u[0] * v[1] - u[1] * v[0]) < -_REVERSAL * (u[0] * v[0] + u[1] * v[1]))


def excerpts(strokes: Strokes, froms: F64, tos: F64, firsts: I64, closed: U8) -> Strokes:
    """New strokes, each of the stretches between places from `firsts[s]` up to `firsts[s + 1]`.

    Stretches that follow each other meet at one point of the picture, though each keeps its depth.
    So do the tips of a `closed` stroke.
    """
    new = Strokes.blank(len(strokes.rows) + len(froms), np.zeros(len(firsts), np.int64))
    count = _excerpt(strokes, froms, tos, firsts, closed, new)
    return Strokes(new.ends[:count], new.rows[:count], new.distances[: count + 1], new.starts)


@kernel
def _excerpt(old: Strokes, froms: F64, tos: F64, firsts: I64, closed: U8, new: Strokes) -> int:
    count = 0
    for stroke in range(len(closed)):
        for stretch in range(firsts[stroke], firsts[stroke + 1]):
            start, stop = froms[stretch], tos[stretch]
            for span in range(int(start), math.ceil(stop) if start < stop else 0):
                a, b = load(old.ends, 8 * span, 4), load(old.ends, 8 * span + 4, 4)
                p = a + (b - a) * (start - span) if start > span else a
                q = a + (b - a) * (stop - span) if stop < span + 1 else b
                if start >= span and stretch > firsts[stroke]:
                    p = pack(new.ends[count - 1, 4], new.ends[count - 1, 5], p[2], p[3])
                put(new, count, p, q, old.rows[span])
                count += 1
        if closed[stroke]:
            store(new.ends, 8 * new.starts[stroke], load(new.ends, 8 * count - 4, 2))
        new.starts[stroke + 1] = count
    return count
