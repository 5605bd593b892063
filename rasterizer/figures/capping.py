"""The cap and the hatch of each solid that a plane has cut."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.figures.scanlines import Outline, hatch_lines, sides_of, trapezoids, turned
from rasterizer.jit.arrays import F64

# Degrees, for one part after another. No two are alike, and neighbours differ by much.
_ANGLES = (45.0, 135.0, 20.0, 110.0, 70.0, 160.0, 32.0, 122.0, 58.0, 148.0)
_GOLDEN = 68.75388202501892  # Steps of this much of a half turn never crowd together.
_LINES = 90  # Along the scene's diagonal, unless a spacing is given.
_FINEST = 0.4  # A thin part is hatched more finely, down to this share of that spacing.


class Cut(NamedTuple):
    """One solid's outline, in coordinates that all share."""

    outline: Outline
    part: Hashable
    tolerance: float
    folds: F64  # Those of its chords that cross a hole or lie in the cap of an earlier cut.


class Cap(NamedTuple):
    """A cut's trapezoids, and what its hatch follows from."""

    trapezoids: F64
    outline: Outline
    tolerance: float
    angle: float
    spacing: float  # Unless one is given.

    def hatch(self, spacing: float | None) -> F64:
        if not len(self.trapezoids):
            return np.empty((0, 2, 2))
        sine, cosine = tf.sin_cos(self.angle)
        level = self.outline.turned(-sine, cosine)
        return turned(hatch_lines(level, spacing or self.spacing, 4 * self.tolerance), sine, cosine)


def caps_of(cuts: Sequence[Cut], diagonal: float) -> list[Cap]:
    """Where solids overlap, the smaller has the cap."""
    if not cuts:
        return []
    found, measures = _shared_out(cuts), {cut.part: np.zeros(2) for cut in cuts}
    for number, cut in enumerate(cuts):
        measures[cut.part] += _area(found[number][0]), _girth(cut.outline)
    usual, looks = diagonal / _LINES, {}
    for number, (part, (area, girth)) in enumerate(measures.items()):
        angle = _ANGLES[number] if number < len(_ANGLES) else number * _GOLDEN
        looks[part] = angle, min(usual, max(_FINEST * usual, 1.5 * area / girth))
    return [Cap(*found[number], cut.tolerance, *looks[cut.part]) for number, cut in enumerate(cuts)]


def _shared_out(cuts: Sequence[Cut]) -> dict[int, tuple[F64, Outline]]:
    """The trapezoids and the outline of each cut's cap, by its number.

    A cut is swept with the smaller ones that reach into its box. That also settles those that lie
    wholly in the box, so solids that are nested take one sweep.
    """
    boxes = np.array([_box(cut.outline.chords) for cut in cuts])
    sizes = boxes[:, 2:] - boxes[:, :2]
    order = np.argsort(-sizes[:, 0] * sizes[:, 1], kind="stable")
    numbers, (left, bottom, right, top) = order.tolist(), boxes[order].T.copy()
    found: dict[int, tuple[F64, Outline]] = {}
    for rank, (x0, y0, x1, y1) in enumerate(boxes[order].tolist()):
        if numbers[rank] in found:
            continue
        meets = (left[rank:] < x1) & (x0 < right[rank:]) & (bottom[rank:] < y1) & (y0 < top[rank:])
        meets[0] = True
        ranks = (rank + np.flatnonzero(meets)).tolist()
        swept = [cuts[numbers[k]] for k in ranks]
        caps = trapezoids([cut.outline for cut in swept], min(cut.tolerance for cut in swept))
        for k, cut, corners in zip(ranks, swept, caps, strict=True):
            if x0 <= left[k] and right[k] <= x1 and y0 <= bottom[k] and top[k] <= y1:
                found[numbers[k]] = corners, cut.outline if k == ranks[-1] else sides_of(corners)
    return found


def _box(chords: F64) -> tuple[float, float, float, float]:
    x, y = chords[..., 0], chords[..., 1]
    return x.min(), y.min(), x.max(), y.max()


def _area(corners: F64) -> float:
    (x0, y0), (x1, _), (x2, y2), (x3, _) = corners.transpose(1, 2, 0)
    return math.fsum(((x1 - x0 + x2 - x3) * (y2 - y0)).tolist()) / 2


def _girth(outline: Outline) -> float:
    x, y = (outline.chords[:, 1] - outline.chords[:, 0]).T
    return math.fsum(np.sqrt(x * x + y * y).tolist())
