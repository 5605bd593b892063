"""The edges of organic regions: which are real creases, and how the surface lies at each."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.graphs import chains_of, matched, meetings
from rasterizer.curves.smooth.regions import Regions
from rasterizer.curves.smooth.vectors import Mask, crosses, diffused, lengths, units
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.vectors import dots
from rasterizer.transform import sin_cos

_STRAIGHT = 0.8  # The cosine of the most that a crease turns at a vertex.
_FEWEST_EDGES, _SHORTEST = 8, 0.12  # Of a crease; the length is a share of the region's scale.
_STEPS = 8
# The grain is so many times the height of the folds that undo each other, plus part of an edge.
# Edges that are longer than a share of the scale are a modeller's, and count as no longer.
_BUMPS, _FACETS, _COARSEST = 5.0, 0.6, 0.006


class Edges(NamedTuple):
    """The edges within regions and on their borders, in the order of their `keys`."""

    keys: I64
    sides: I32  # One side along each.
    sharp: Mask
    normals: F64x2  # Of each triangle, smoothed. Shorter than 1 where the surface turns fast.
    grains: F64  # For each triangle, the size of what sampling and noise alone could draw there.
    scale: float  # Of the largest region.

    def places(self, pairs: I32x2) -> I64:
        """Where each pair of vertices is among the edges, or -1."""
        wanted = edge_keys(pairs)
        places = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)


def edges_of(regions: Regions, crease_angle: float) -> Edges:
    tails, heads = sides_of(regions.triangles)
    first = (regions.twins < np.arange(len(tails))) & ~regions.hems
    sides = np.flatnonzero(first).astype(np.int32)
    keys = edge_keys(np.stack([tails[sides], heads[sides]], axis=1))
    order = np.argsort(keys, kind="stable")
    keys, sides = keys[order], sides[order]

    inner = regions.twins[sides] >= 0
    own, other = sides[inner], regions.twins[sides[inner]]
    pairs, links = np.stack([tails[own], heads[own]], 1), np.stack([own // 3, other // 3], 1)
    ways = regions.points.take(heads[own], axis=0) - regions.points.take(tails[own], axis=0)
    sharp = np.zeros(len(sides), np.bool_)
    sharp[inner] = _creases(regions, own, pairs, ways, crease_angle)

    # Normals that are weighted by area, and flow most across long edges, cancel a zigzag exactly.
    weights, areas = lengths(ways) * ~sharp[inner], lengths(regions.normals)
    mixed = diffused(np.column_stack([regions.normals, areas]), links, weights, _STEPS)
    normals = mixed[:, :3] / (mixed[:, 3:] + 1e-300)
    # Noise folds a surface both ways at once, which a smooth one does only a little.
    apexes = regions.points.take(
        regions.triangles.take(other - other % 3 + (other + 2) % 3), axis=0
    )
    apexes -= regions.points.take(pairs[:, 0], axis=0)
    rises = dots(apexes, units(regions.normals).take(links[:, 0], axis=0)) * ~sharp[inner]
    folds = [
        np.bincount(links.ravel(), np.maximum(r, 0).repeat(2), len(areas)) for r in (rises, -rises)
    ]
    facets = _FACETS * np.minimum(np.sqrt(areas), _COARSEST * regions.scales)
    up, down, facets = diffused(np.column_stack([*folds, facets]), links, weights, _STEPS // 2).T
    grains = _BUMPS * np.minimum(up, down) / 3 + facets
    return Edges(keys, sides, sharp, normals, grains, float(regions.scales.max()))


def _creases(regions: Regions, sides: I32, pairs: I32x2, ways: F64x2, angle: float) -> Mask:
    """The folds that the folds beside them do not undo, and that go on for some way."""
    chord, normals = 2 * sin_cos(angle / 2)[0], units(regions.normals)
    gaps = normals.take(sides // 3, axis=0) - normals.take(regions.twins[sides] // 3, axis=0)
    found = np.flatnonzero(dots(gaps, gaps) > chord * chord)
    own, other = sides[found], regions.twins[sides[found]]
    left, right = _flank(regions, own), _flank(regions, other)
    convex = dots(crosses(normals[own // 3], normals[other // 3]), ways[found]) > 0
    alike = (dots(crosses(left, right), ways[found]) > 0) == convex
    real = alike & (lengths(left - right) > chord)
    found, convex = found[real], convex[real]

    a, b = meetings(pairs[found].ravel())
    outward = units(ways[found]).repeat(2, axis=0)
    outward[1::2] *= -1
    straightness = -dots(outward[a], outward[b])
    offered = (straightness > _STRAIGHT) & (convex[a >> 1] == convex[b >> 1])
    chains = chains_of(matched(len(outward), a[offered], b[offered], straightness[offered]))
    found = found[chains.entries >> 1]
    long = chains.totals(lengths(ways[found])) > _SHORTEST * regions.scales[sides[found] // 3]
    sharp = np.zeros(len(sides), np.bool_)
    sharp[found] = long & (chains.totals(np.ones(len(found))) >= _FEWEST_EDGES)
    return sharp


def _flank(regions: Regions, sides: I32) -> F64x2:
    """The normal on one side of an edge: its triangle's, and those of the triangles beyond."""
    triangles = sides // 3
    total, corners = np.zeros((len(sides), 3)), regions.triangles.reshape(-1)
    for turn in (1, 2):
        side, following = (3 * triangles + (sides + k) % 3 for k in (turn, turn + 1))
        width = lengths(regions.points[corners[following]] - regions.points[corners[side]])
        beyond = np.where(regions.twins[side] < 0, triangles, regions.twins[side] // 3)
        total += (regions.normals[triangles] + regions.normals[beyond]) * width[:, None]
    return units(total)
