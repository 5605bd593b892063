"""Filling the outline of a cut, with trapezoids for its cap and with lines for its hatch.

Both come from where horizontal lines cross the outline, so its chords need not be put in order, and
holes, islands and outlines that touch or overlap need no special case.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rasterizer.figures.sweeping import swept
from rasterizer.jit.arrays import F64, joined


class Outline(NamedTuple):
    """Chords in a plane, (n, 2, 2), that enclose a region.

    wound: the region is where they wind round a point; or else, cross a ray an odd number of times.
    """

    chords: F64
    wound: bool

    def turned(self, sine: float, cosine: float) -> "Outline":
        return self._replace(chords=turned(self.chords, sine, cosine))


def turned(points: F64, sine: float, cosine: float) -> F64:
    x, y = points[..., 0], points[..., 1]
    found = np.empty_like(points)
    found[..., 0], found[..., 1] = x * cosine - y * sine, x * sine + y * cosine
    return found


def sides_of(corners: F64) -> Outline:
    """The outline of some `trapezoids`."""
    return Outline(np.stack([corners, np.roll(corners, -1, 1)], 2).reshape(-1, 2, 2), wound=True)


def hatch_lines(outline: Outline, spacing: float, shortest: float) -> F64:
    """The (n, 2, 2) stretches of evenly spaced horizontal lines that are within an outline. Gaps
    and stretches of up to the `shortest` length are left out."""
    ys = outline.chords[..., 1]
    levels = (
        np.arange(math.floor(ys.min() / spacing), math.ceil(ys.max() / spacing)) + 0.5
    ) * spacing
    lines = _swept([outline], levels, levels, 0.0)[0][:, :2]
    starts, stops = lines[1:, 0], lines[:-1, 1]
    goes_on = (starts[:, 1] == stops[:, 1]) & (starts[:, 0] - stops[:, 0] <= shortest)
    if np.count_nonzero(goes_on):
        firsts, lasts = np.append(True, ~goes_on), np.append(~goes_on, True)
        lines = np.stack([lines[firsts, 0], lines[lasts, 1]], 1)
    return lines.compress(lines[:, 1, 0] - lines[:, 0, 0] > shortest, axis=0)


def trapezoids(outlines: Sequence[Outline], tolerance: float) -> list[F64]:
    """For each outline, (n, 4, 2) anticlockwise corners that cover what is within it and no later
    one, from the bottom of the first to its top."""
    chords = [outline.chords for outline in outlines]
    ys = np.sort(
        joined(chords)[..., 1].clip(chords[0][..., 1].min(), chords[0][..., 1].max()), None
    )
    ys = np.append(ys[0], ys[1:][ys[1:] - ys[:-1] > 1e-6 * tolerance])  # Each slab has a middle.
    corners, owners = _swept(outlines, ys[:-1], ys[1:], tolerance)
    widths = np.maximum(corners[:, 1, 0] - corners[:, 0, 0], corners[:, 2, 0] - corners[:, 3, 0])
    kept = (widths > 0).nonzero()[0]
    kept = kept[owners[kept].argsort(kind="stable")]
    corners, starts = corners.take(kept, 0), owners[kept].searchsorted(range(len(outlines) + 1))
    return [corners[start:stop] for start, stop in pairwise(starts.tolist())]


def _swept(outlines: Sequence[Outline], lows: F64, highs: F64, tolerance: float) -> tuple[F64, F64]:
    chords = [outline.chords for outline in outlines]
    owners = np.arange(len(chords), dtype=np.int32).repeat(list(map(len, chords)))
    wound = np.array([outline.wound for outline in outlines], np.uint8)
    return swept(joined(chords), owners, wound, lows, highs, tolerance)
