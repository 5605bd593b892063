"""Ridges and valleys: where the greater principal curvature peaks along its own direction.

After Ohtake, Belyaev and Seidel, "Ridge-valley lines on meshes via implicit surface fitting".
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.curvature import curvatures_of, slopes_of
from rasterizer.curves.smooth.diffusion import diffused
from rasterizer.curves.smooth.graphs import chains_of
from rasterizer.curves.smooth.proxy import Proxy, crossings, median, smoothed
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.vectors import dots, lengths, units

# Curvatures are in units of one over the region's scale, and lengths in units of that scale.
# A valley's curvature must exceed that along it by the first of these, or by so many times the
# surface's usual lesser curvature, which is a measure of its noise. A ridge needs so much more.
_FAINTEST, _NOISE, _CONVEX = 6.0, 1.5, 1.7
_CONTRAST = 0.12  # The share of that by which it must also exceed the curvature around it.
_WEIGHT, _SHORTEST = 0.15, 0.05  # The least of a line's length times its strength, and its length.
_LIFT = 6e-4
_FAIRING = 14  # Steps of smoothing along a line.
_FARTHEST = 0.015  # That it may move a point. Among long triangles it would cut across the model.


class Ridges(NamedTuple):
    """Segments along lines in turn, which must be lifted to clear the mesh."""

    ends: F64x2  # Two rows for each segment, of a point, a normal and a lift along that.
    faces: I32


def ridges_of(proxy: Proxy, reluctance: float) -> Ridges:
    """`reluctance` scales how sharp a ridge must be."""
    most, least, *directions = curvatures_of(proxy)
    noise = median(np.minimum(abs(most), abs(least)))
    floor = reluctance * max(_FAINTEST, _NOISE * noise)
    # A valley is a ridge of the surface turned inside out. Each has a column here.
    peaks = smoothed(proxy, np.column_stack([most, -least]), 0.5)
    contrasts = (peaks - smoothed(proxy, peaks, 4)) / _CONTRAST
    # A ball curves alike in all directions, and a tube alike all round: neither has a ridge.
    excesses, parts = (most - abs(least), -least - abs(most)), []
    for k, slopes in enumerate(slopes_of(proxy, peaks)):
        strengths = np.minimum(excesses[k], contrasts[:, k]) / (floor * (_CONVEX, 1)[k]) - 1
        strengths[proxy.creased] = -1e9
        parts.append(_lines(proxy, strengths, directions[k], dots(slopes, directions[k])))
    return Ridges._make(map(np.concatenate, zip(*parts, strict=True)))


def _lines(proxy: Proxy, strengths: F64, across: F64x2, extremality: F64) -> Ridges:
    # A principal direction has no sign of its own, but the way uphill along it has.
    sides, partners = crossings(proxy, across * extremality[:, None], strengths + 0.5)
    a, b = ends_of(proxy.triangles, sides).T
    shares = abs(extremality[a]) / (abs(extremality[a]) + abs(extremality[b]))

    def at_ends(values: F64) -> F64x2:
        before, after = (values.reshape(len(values), -1).take(k, axis=0) for k in (a, b))
        return np.asarray(before + (after - before) * shares[:, None])

    points, ends = at_ends(proxy.points), at_ends(strengths)[:, 0]
    spans = lengths(points[1::2] - points[::2]) / at_ends(proxy.scales)[::2, 0]
    strength = (ends[::2] + ends[1::2]) / 2
    weak = np.append((strength <= 0).repeat(2), True)
    chains = chains_of(np.where(weak[:-1] | weak[partners], -1, partners))
    order = chains.entries >> 1
    # Hysteresis: a line goes on while it is faint, but in all it must be strong or long.
    kept = chains.totals((spans * (strength + 1))[order]) > _WEIGHT
    kept &= (chains.totals(spans[order]) > _SHORTEST) & (strength[order] > 0)
    entries, labels = chains.entries[kept], chains.labels[kept]
    firsts = np.arange(len(entries)) + np.cumsum(np.diff(labels, prepend=labels[:1]) > 0)
    pairs = np.stack([firsts, firsts + 1], axis=1).astype(np.int32)
    chosen = np.empty(pairs.max(initial=-1) + 1, np.int64)
    chosen[firsts + 1] = entries ^ 1
    chosen[firsts] = entries
    a, b, shares = a[chosen], b[chosen], shares[chosen]
    rows = np.hstack([*map(at_ends, (proxy.points, proxy.normals, proxy.reliefs, proxy.scales))])
    return Ridges(_faired(rows, pairs), proxy.faces[sides[entries] // 3])


def _faired(rows: F64x2, pairs: I32x2) -> F64x2:
    """Smooth the lines, and raise them by about as much as that sank them. The lift makes up what
    they may still be under the mesh."""
    weights = np.ones(len(pairs))
    fair = diffused(rows, pairs, weights, _FAIRING)
    moves = lengths(fair[:, :3] - rows[:, :3]) / (_FARTHEST * rows[:, 7])
    fair = rows + (fair - rows) / np.maximum(moves, 1.0)[:, None]
    normals = units(fair[:, 3:6])
    sunk = dots(rows[:, :3] - fair[:, :3], normals)
    raised = diffused(sunk[:, None], pairs, weights, _FAIRING)
    fair[:, :3] += normals * raised
    lifts = abs(sunk - raised[:, 0]) + rows[:, 6]
    for _ in range(2):
        np.maximum.at(lifts, pairs.ravel(), lifts[pairs[:, ::-1]].ravel())
    lifts = diffused(lifts[:, None], pairs, weights, 2)[:, 0] + _LIFT * fair[:, 7]
    return np.column_stack([fair[:, :3], normals, lifts]).take(pairs.ravel(), axis=0)
