"""The cap and the hatch of each solid that a plane has cut."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer import transform as tf
from rasterizer.errors import RasterizerError
from rasterizer.figures.scanlines import Outline, hatch_lines, trapezoids, turned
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
    folds: F64  # Those of its chords that lie in the cap of an earlier cut.


def filled(cuts: Sequence[Cut], spacing: float | None, diagonal: float) -> list[tuple[F64, ...]]:
    """Each cut's trapezoids, hatch and folds. Where solids overlap, the smaller has the cap."""
    if not cuts:
        return []
    boxes = np.array([(c.outline.chords.min((0, 1)), c.outline.chords.max((0, 1))) for c in cuts])
    sizes = (boxes[:, 1] - boxes[:, 0]).prod(axis=1)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    if spacing is not None and diagonal / spacing > limits.GRID_LINES:
        raise RasterizerError(
            f"a spacing of {spacing:g} takes a hatch past the limit of {limits.GRID_LINES:,} lines"
        )
    outlines, caps, measures = [], [], {cut.part: np.zeros(2) for cut in cuts}
    for cut, (low, high), rank in zip(cuts, boxes, ranks, strict=True):
        over = (ranks > rank) & ((boxes[:, 0] < high) & (low < boxes[:, 1])).all(axis=1)
        outlines.append([cut.outline, *(cuts[k].outline for k in np.flatnonzero(over).tolist())])
        caps.append(trapezoids(outlines[-1], cut.tolerance))
        measures[cut.part] += _area(caps[-1]), _girth(cut.outline)
    numbers = {part: number for number, part in enumerate(measures)}

    hatches = []
    for cut, own in zip(cuts, outlines, strict=True):
        (area, girth), number = measures[cut.part], numbers[cut.part]
        usual = diagonal / _LINES
        step = spacing or min(usual, max(_FINEST * usual, 1.5 * area / girth))
        sine, cosine = tf.sin_cos(_ANGLES[number] if number < len(_ANGLES) else number * _GOLDEN)
        lines = hatch_lines([o.turned(-sine, cosine) for o in own], step, 4 * cut.tolerance)
        hatches.append(turned(lines, sine, cosine))
    return list(zip(caps, hatches, (cut.folds for cut in cuts), strict=True))


def _area(corners: F64) -> float:
    (x0, y0), (x1, _), (x2, y2), (x3, _) = corners.transpose(1, 2, 0)
    return math.fsum(((x1 - x0 + x2 - x3) * (y2 - y0)).tolist()) / 2


def _girth(outline: Outline) -> float:
    x, y = (outline.chords[:, 1] - outline.chords[:, 0]).T
    return math.fsum(np.sqrt(x * x + y * y).tolist())
