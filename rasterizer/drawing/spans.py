"""Straight pieces of line on the screen, and the pens they are drawn with."""

from typing import NamedTuple

from rasterizer.jit.arrays import I64, F64x2, I32x2
from rasterizer.scene.style import Pen


class Spans(NamedTuple):
    """Span k joins `points[pairs[k]]`. One whose ends are the same point number is a dot.

    A point is (x, y, nearness, 1/w), all of which vary linearly along a span; rows that no pair
    names may hold anything. Run r is the spans from `starts[r]` up to `starts[r + 1]`, and is
    drawn with `pens[r]`, over the runs before it.
    """

    points: F64x2
    pairs: I32x2
    starts: I64
    pens: tuple[Pen, ...]
