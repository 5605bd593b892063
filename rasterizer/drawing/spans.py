"""Straight pieces of line on the screen, and the pens they are drawn with."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, F64x2, I32x2
from rasterizer.scene.style import Pen


class Spans(NamedTuple):
    """Span k joins `points[pairs[k]]`. One whose ends are the same point number is a dot.

    A point is (x, y, reversed-Z depth, 1/w), all of which vary linearly along a span; rows that
    no pair names may hold anything. Run r is the spans from `starts[r]` up to `starts[r + 1]`, and
    is drawn with `pens[r]`, over the runs before it.
    """

    points: F64x2
    pairs: I32x2
    starts: I64
    pens: tuple[Pen, ...]


def flat_spans(ends: F64x2, pen: Pen) -> Spans:
    """Spans that lie on the page, in front of any scene, from the pixels of their ends."""
    ends = ends.reshape(-1, 2)
    points = np.column_stack([ends, np.ones((len(ends), 2))])
    pairs = np.arange(len(points), dtype=np.int32).reshape(-1, 2)
    return Spans(points, pairs, np.array([0, len(pairs)], np.int64), (pen,))
