"""Spans on the screen, in order along their strokes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.smooth.graphs import chains_of, meetings
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2

_REVERSAL = 0.05  # Radians from straight back.


@dataclass(frozen=True)
class Strokes:
    """Stroke s is the spans from `starts[s]` up to `starts[s + 1]`.

    Span k runs from `ends[k, :4]` to `ends[k, 4:]`, which are screen points, and is all or part of
    the caller's span `rows[k]`. The *place* k + t is the share t of the way along span k.
    """

    ends: F64x2
    rows: I64
    starts: I64

    @cached_property
    def labels(self) -> I64:
        """The stroke of each span."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def ways(self) -> tuple[F64, F64]:
        return self.ends[:, 4] - self.ends[:, 0], self.ends[:, 5] - self.ends[:, 1]

    @cached_property
    def distances(self) -> F64:
        """The pixels along all the strokes in turn to each span's start, and to the last's end."""
        x, y = self.ways()
        return np.concatenate([[0.0], np.cumsum(np.sqrt(x * x + y * y))])

    def split(self, places: F64) -> tuple["Strokes", F64]:
        """The same strokes with spans cut at these places, and the old place of each new one."""
        stops = distinct(np.concatenate([np.arange(len(self.rows) + 1.0), places]))
        spans = stops[:-1].astype(np.int64)
        ends = self.ends.take(spans, axis=0)
        cut = np.flatnonzero(stops[:-1] != spans)
        a, b = ends[cut, :4], ends[cut, 4:]
        ends[cut, :4] = ends[cut - 1, 4:] = a + (b - a) * (stops[cut] - spans[cut])[:, None]
        return Strokes(ends, self.rows[spans], np.searchsorted(stops, self.starts)), stops


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """In order. The sort is quick for values that are mostly in order already."""
    values = np.sort(values, kind="stable")
    return values.compress(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])


def reverses(x: F64, y: F64, u: F64, v: F64) -> Mask:
    """Whether the way (u, v) goes back along (x, y), as on the far side of an edge-on triangle."""
    return abs(x * v - y * u) < -_REVERSAL * (x * u + y * v)


def linked(
    points: F64x2, pairs: I32x2, rows: I64, nodes: I64, *, directed: bool
) -> tuple[Strokes, I32x2]:
    """These rows' spans as strokes, and the point numbers of each stroke's tips.

    Spans are joined wherever just two ends have the same node; if `directed`, only head to tail,
    and not straight back.
    """
    numbers = pairs.take(rows, axis=0).ravel()
    a, b = meetings(nodes, 1)
    counts = np.bincount(np.concatenate([a, b]), minlength=len(numbers))
    plain = (counts[a] == 1) & (counts[b] == 1) & (((a ^ b) & 1) >= directed)
    if directed:
        here, back, on = (points.take(numbers[k], axis=0) for k in (a, a ^ 1, b ^ 1))
        plain &= ~reverses(*(here - back).T[:2], *(on - here).T[:2])
    partners = np.full(len(numbers), -1)
    partners[a[plain]], partners[b[plain]] = b[plain], a[plain]
    chains = chains_of(partners)
    walked = numbers[np.stack([chains.entries, chains.entries ^ 1], axis=1)]
    ends, starts = points.take(walked.ravel(), axis=0).reshape(-1, 8), chains.starts
    tips = np.stack([walked[starts[:-1], 0], walked[starts[1:] - 1, 1]], axis=1)
    return Strokes(ends, rows[chains.entries >> 1], starts), tips


def stacked(parts: Sequence[Strokes]) -> Strokes:
    firsts = np.cumsum([0, *(len(part.rows) for part in parts)])
    starts = [part.starts[:-1] + first for part, first in zip(parts, firsts, strict=False)]
    ends = np.concatenate([part.ends for part in parts])
    rows = np.concatenate([part.rows for part in parts])
    return Strokes(ends, rows, np.concatenate([*starts, firsts[-1:]]))
