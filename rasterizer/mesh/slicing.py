"""Cutting triangles by parallel planes, into chains of segments that share their points."""

from typing import NamedTuple

import numpy as np

from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, I64, I32x2, I64x2
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.topology import ranges, starts_of

MOST_SEGMENTS = 20_000_000


class Slices(NamedTuple):
    """Cut i is `shares[i]` of the way from vertex `edges[i, 0]` to `edges[i, 1]`. Segment k joins
    the cuts `pairs[k]`, across triangle `triangles[k]`."""

    edges: I32x2
    shares: F64
    pairs: I64x2
    triangles: I64


def sliced(heights: F64, triangles: I32x2, levels: F64, tolerance: float) -> Slices:
    """Cut where the vertices' heights pass the rising levels.

    A vertex within the tolerance of a level counts as above it, so every triangle is cut on two
    sides or on none, and a face that lies in a plane gets its outline.
    """
    bands = np.searchsorted(levels - tolerance, heights, "right").astype(np.int32)
    a, b, c = (bands.take(column) for column in triangles.T)
    crossed = np.flatnonzero((a != b) | (a != c))
    corners = triangles.take(crossed, axis=0)
    corners = np.take_along_axis(corners, np.argsort(bands[corners], axis=1, kind="stable"), 1)
    low, middle, high = bands[corners].T
    if (count := int((high - low).sum(dtype=np.int64))) > MOST_SEGMENTS:
        raise RasterizerError(
            f"{len(levels):,} contours would take {count:,} segments, "
            f"past the limit of {MOST_SEGMENTS:,}"
        )

    # The cuts of one edge are numbered in a row, from its lower end up.
    sides = corners[:, (0, 2, 0, 1, 1, 2)].reshape(-1, 2)
    _, firsts, numbers = np.unique(edge_keys(sides), return_index=True, return_inverse=True)
    edges = sides[firsts]
    bottoms, tops = bands[edges].T
    bases = (starts_of(tops - bottoms)[:-1] - bottoms)[numbers].reshape(-1, 3)
    owners, level = np.arange(len(crossed)).repeat(high - low), ranges(low, high - low)
    # A triangle's long side is joined to its lower short one, and then to its upper one.
    pairs, on_short = np.empty((count, 2), np.int64), np.column_stack([middle - low, high - middle])
    pairs[:, 0] = bases[:, 0].repeat(high - low) + level
    pairs[:, 1] = bases[:, 1:].repeat(on_short.ravel()) + level

    counts = tops - bottoms
    below, above = (heights.take(ends).repeat(counts) for ends in edges.T)
    edges, level_heights = edges.repeat(counts, axis=0), levels.take(ranges(bottoms, counts))
    below -= level_heights
    above -= level_heights
    shares = below / (below - above)
    if len(at_vertex := np.flatnonzero(above <= tolerance)):  # All cuts there are one point.
        shares[at_vertex] = 1.0
        _, firsts, numbers = np.unique(edges[at_vertex, 1], return_index=True, return_inverse=True)
        same = np.arange(len(edges))
        same[at_vertex] = at_vertex[firsts[numbers]]
        pairs = same[pairs]
        kept = np.unique(edge_keys(pairs), return_index=True)[1]  # A ridge is cut from both sides.
        kept = kept[pairs[kept, 0] != pairs[kept, 1]]
        pairs, owners = pairs[kept], owners[kept]
    return Slices(edges, shares, pairs, crossed[owners])
