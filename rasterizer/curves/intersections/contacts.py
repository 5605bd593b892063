"""Telling surfaces that pass through each other from those that touch.

Two triangles that meet in their interiors cross. If they meet along a side of one, that depends on
its two *wings*, the triangle and its neighbour there: they must lie on opposite sides of the other
surface. Vectors here are (3, ...) arrays, with the meetings along the last axis.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64
from rasterizer.jit.vectors import cross, dot

Mask = NDArray[np.bool_]

_SMOOTH = 0.79  # The cosine of the sharpest bend that may be a curve's tessellation: a decagon's.
# The sine of 0.2°. Flush faces cross at less, in a file that was rounded and then transformed.
_PARALLEL = 0.0035


class Contacts(NamedTuple):
    """crossing: the surfaces pass through each other here.
    grazing: but by no more than their tessellation accounts for, as a shaft does its bore.
    sides: (2, n): the side of each triangle that the meeting runs along, or -1.
    under: (2, n): if both wings of that side are on or behind a flat place of the other
        surface, -1; if on or in front of it, 1; or else 0.
    """

    crossing: Mask
    grazing: Mask
    sides: NDArray[np.int64]
    under: NDArray[np.int8]


def classified(corners: F64, apexes: F64, ends: F64, tolerances: F64) -> Contacts:
    """`corners` is (3, corner, triangle, n). `apexes` likewise has the far corner of the neighbour
    across each side, or NaN. `ends` is (3, end, n)."""
    with np.errstate(all="ignore"):
        return _classified(corners, apexes, ends, tolerances)


def _classified(corners: F64, apexes: F64, ends: F64, tolerances: F64) -> Contacts:
    sides = corners[:, (1, 2, 0)] - corners
    normals = np.array(cross(sides[:, 0], sides[:, 1]))
    areas, lengths = _lengths(normals), _lengths(sides)
    normals, sides, heights = normals / areas, sides / lengths, areas / lengths
    inward = np.array(cross(normals[:, None], sides))
    sine = _lengths(cross(normals[:, 0], normals[:, 1]))

    # The far wing of each side, as a vector square to it.
    wings = apexes - corners
    wings -= sides * dot(wings, sides)
    spans, lifts = _lengths(wings), dot(wings, normals[:, None])
    bends = np.where(dot(wings, inward) < -_SMOOTH * spans, abs(lifts) / spans, 0.0)
    # A facet's normal is within half a bend of the curve's, and its sagitta is width·bend / 8.
    turns, sags = _lengths(bends), np.fmax.reduce(bends * np.fmin(heights, spans)) / 4
    levels = dot(corners - corners[:, :1, ::-1], normals[:, None, ::-1])
    depths = np.minimum(levels.max(axis=0), -levels.min(axis=0)).min(axis=0)
    grazing = (sine <= 0.55 * (turns[0] + turns[1])) & (depths <= sags[0] + sags[1])
    grazing |= sine < _PARALLEL

    insets = np.maximum(*(dot(ends[:, k, None, None] - corners, inward) for k in (0, 1)))
    nearest = insets.argmin(axis=0)
    along = insets.min(axis=0) * sine <= tolerances
    crossing, under = np.ones(len(sine), np.bool_), np.zeros(along.shape, np.int8)
    if len(some := np.flatnonzero(along[0] | along[1])):
        at = ..., nearest[:, some], np.arange(2)[:, None], some
        wedge = normals[..., some], sides[at], inward[at] * heights[at], wings[at]
        lowest = heights[..., some].min(axis=0)
        crossing[some], under[:, some] = _by_wings(*wedge, along[:, some], lowest, tolerances[some])
    return Contacts(crossing, grazing, np.where(along, nearest, -1), under)


def _by_wings(
    normals: F64, sides: F64, near: F64, far: F64, along: Mask, lowest: F64, tolerances: F64
) -> tuple[Mask, NDArray[Any]]:
    """Whether surfaces cross, and `Contacts.under`, from the two wings of each."""

    def side(wings: F64, planes: F64, widths: F64) -> NDArray[np.int8]:
        # Rounding tilts a narrow triangle's plane, which tells more the farther a wing reaches.
        slack, height = tolerances * (1 + _lengths(wings) / widths), dot(wings, planes)
        return np.asarray((height > slack).astype(np.int8) - (height < -slack))

    spans, fold = _lengths(far), side(far, normals, lowest)
    far_normals = np.array(cross(far, sides)) / spans
    bent, ended = along & (fold != 0), along & ~(spans > 0)
    places = []
    for wings in near, far:  # Each surface's wings against the other's wedge.
        first = side(wings, normals[:, ::-1], lowest[::-1])
        second = side(wings, far_normals[:, ::-1], spans[::-1])
        wedge = np.where(fold[::-1] < 0, np.maximum(first, second), np.minimum(first, second))
        places.append(np.where(bent[::-1], wedge, first))
    crossing = (places[0] * places[1] < 0) | ~along
    on_flat = along & ~ended & ~(bent | ended)[::-1]
    return crossing[0] & crossing[1], np.sign(places[0] + places[1]) * on_flat


def _lengths(vectors: Any) -> F64:
    return np.asarray(np.sqrt(dot(vectors, vectors)))
