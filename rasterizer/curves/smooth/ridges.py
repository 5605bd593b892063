"""Ridges and valleys: where the greater principal curvature peaks along its own direction.

After Ohtake, Belyaev and Seidel, "Ridge-valley lines on meshes via implicit surface fitting".
"""

from typing import Any, NamedTuple

import numpy as np

from rasterizer.curves.smooth.graphs import chains_of
from rasterizer.curves.smooth.proxy import Proxy, crossings, gradients, smoothed
from rasterizer.curves.smooth.vectors import crosses, diffused, lengths, units
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.vectors import dots

# Curvatures are in units of one over the region's scale, and lengths in units of that scale.
# A valley's curvature must exceed that along it by the first of these, or by so many times the
# surface's usual lesser curvature, which is a measure of its noise. A ridge needs so much more.
_FAINTEST, _NOISE, _CONVEX = 6.0, 1.5, 1.7
_CONTRAST = 0.12  # The share of that by which it must also exceed the curvature around it.
_WEIGHT, _SHORTEST = 0.15, 0.05  # The least of a line's length times its strength, and its length.
_LIFT = 6e-4
_FAIRING = 14  # Steps of smoothing along a line.


class Ridges(NamedTuple):
    """Segments along lines in turn, which must be lifted along the normals to clear the mesh."""

    points: F64x2
    normals: F64x2
    lifts: F64
    pairs: I32x2
    faces: I32


def ridges_of(proxy: Proxy, reluctance: float) -> Ridges:
    """`reluctance` scales how sharp a ridge must be."""
    most, least, across = _curvatures(proxy)
    noise = float(np.median(np.minimum(abs(most), abs(least))))
    floor = reluctance * max(_FAINTEST, _NOISE * noise)
    ridges = _lines(proxy, most, least, across, _CONVEX * floor)
    valleys = _lines(proxy, -least, -most, crosses(proxy.normals, across), floor)
    valleys = valleys._replace(pairs=valleys.pairs + np.int32(len(ridges.points)))
    return Ridges._make(
        np.concatenate([ours, theirs])
        for ours, theirs in zip(list[Any](ridges), valleys, strict=True)
    )


def _curvatures(proxy: Proxy) -> tuple[F64, F64, F64x2]:
    """The greatest and least curvatures, and the direction of the first."""
    normals = proxy.normals
    u = units(crosses(normals, np.eye(3)[abs(normals).argmin(axis=1)]))
    v = crosses(normals, u)
    # The shape operator is the derivative of the normal. In the frame u, v it is [[a, b], [b, c]].
    slopes = gradients(proxy, list(normals.T))
    along_u, along_v = (np.stack([dots(slope, way) for slope in slopes], 1) for way in (u, v))
    a, b, c = dots(along_u, u), (dots(along_u, v) + dots(along_v, u)) / 2, dots(along_v, v)
    mean, half = (a + c) / 2, (a - c) / 2
    radius = np.sqrt(half * half + b * b)
    x, y = np.where(half > 0, half + radius, b), np.where(half > 0, b, radius - half)
    across = units(u * x[:, None] + v * y[:, None])
    return (mean + radius) * proxy.scales, (mean - radius) * proxy.scales, across


def _lines(proxy: Proxy, most: F64, least: F64, across: F64x2, floor: float) -> Ridges:
    peaks = smoothed(proxy, most[:, None], 0.5)[:, 0]
    around = smoothed(proxy, peaks[:, None], 4)[:, 0]
    (slopes,) = gradients(proxy, [peaks])
    extremality = dots(slopes, across)
    # A ball curves alike in all directions, and a tube alike all round: neither has a ridge.
    strengths = np.minimum(most - abs(least), (peaks - around) / _CONTRAST) / floor - 1
    strengths = np.where(proxy.creased, -1e9, strengths)

    tails, heads = sides_of(proxy.triangles)
    near = np.flatnonzero(strengths[tails] + strengths[heads] > -1)
    a, b = tails[near], heads[near]
    # A principal direction has no sign of its own. `uphill` has.
    uphill = across * extremality[:, None]
    crossed = np.zeros(len(tails), np.bool_)
    crossed[near] = dots(uphill[a], uphill[b]) < 0
    sides, partners = crossings(proxy, crossed)
    a, b = tails[sides], heads[sides]
    shares = abs(extremality[a]) / (abs(extremality[a]) + abs(extremality[b]))
    rows = np.column_stack([proxy.points, proxy.normals, proxy.reliefs, proxy.scales, strengths])
    ends = rows[a] + (rows[b] - rows[a]) * shares[:, None]

    ways = ends[1::2, :3] - ends[::2, :3]
    spans = lengths(ways) / ends[::2, 7]
    strength = (ends[::2, 8] + ends[1::2, 8]) / 2
    weak = np.append((strength <= 0).repeat(2), True)
    chains = chains_of(np.where(weak[:-1] | weak[partners], -1, partners))
    order = chains.entries >> 1
    # Hysteresis: a line goes on while it is faint, but in all it must be strong or long.
    kept = chains.totals((spans * (strength + 1))[order]) > _WEIGHT
    kept &= (chains.totals(spans[order]) > _SHORTEST) & (strength[order] > 0)
    entries, labels = chains.entries[kept], chains.labels[kept]
    firsts = np.arange(len(entries)) + np.cumsum(np.diff(labels, prepend=labels[:1]) > 0)
    pairs = np.stack([firsts, firsts + 1], axis=1).astype(np.int32)
    rows = np.zeros((pairs.max(initial=-1) + 1, ends.shape[1]))
    rows[firsts + 1] = ends[entries ^ 1]
    rows[firsts] = ends[entries]
    return _faired(rows, pairs, proxy.faces[sides[entries] // 3])


def _faired(rows: F64x2, pairs: I32x2, faces: I32) -> Ridges:
    """Smooth the lines, and lift them by as much as that sank them."""
    weights = np.ones(len(pairs))
    fair = diffused(rows, pairs, weights, _FAIRING)
    normals = units(fair[:, 3:6])
    lifts = abs(dots(rows[:, :3] - fair[:, :3], normals)) + rows[:, 6]
    for _ in range(2):
        np.maximum.at(lifts, pairs.ravel(), lifts[pairs[:, ::-1]].ravel())
    lifts = diffused(lifts[:, None], pairs, weights, 2)[:, 0] + _LIFT * fair[:, 7]
    return Ridges(fair[:, :3], normals, lifts, pairs, faces)
