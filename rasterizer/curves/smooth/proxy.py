"""A stand-in for the organic regions, no finer than their lines need, with smooth normals.

Smoothing over a fixed distance takes more steps the finer a mesh is. Vertex clustering (Rossignac
and Borrel) bounds those steps, and with them the number of segments in a line.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.diffusion import diffused
from rasterizer.curves.smooth.edges import FIRM, Edges
from rasterizer.curves.smooth.regions import Regions
from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    F64x2Out,
    I32Out,
    I32x2,
    I32x2Out,
    I64Out,
)
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import bits, load, pack, store
from rasterizer.jit.vectors import dot, triple
from rasterizer.mesh.graphs import unite
from rasterizer.mesh.half_edges import following, link_sides, sides_of
from rasterizer.mesh.vectors import Mask, dots, units

# Shares of a region's scale: the side of a cell, and how far normals are smoothed.
_CELL, _BLUR = 1 / 220, 1 / 100
_FEWEST_STEPS, _MOST_STEPS = 1, 40


class Proxy(NamedTuple):
    points: F64x2
    triangles: I32x2
    faces: I32  # The mesh's face that each triangle comes from.
    ring: I32  # From `link_sides`.
    links: I32x2  # The edges.
    weights: F64
    steps: int  # How many steps of diffusion smooth over `_BLUR`.
    normals: F64x2
    scales: F64
    reliefs: F64  # How far the mesh's own vertices lie above or below each point.
    creased: Mask  # The points on a sharp crease, or where the region ends.


def proxy_of(regions: Regions, edges: Edges) -> Proxy:
    vertices, corners = regions.points, edges.corners
    clusters, sums = np.arange(len(vertices), dtype=np.int32), np.zeros((len(vertices), 8))
    merged, kept = np.empty(len(corners), np.int32), np.empty(len(regions.faces), np.int32)
    known = edges, regions.normals, regions.areas, regions.scales, np.zeros((len(vertices), 4))
    count, left = _cluster(*known, clusters, sums, merged, kept)
    sums, triangles = sums[:count], merged[: 3 * left].reshape(-1, 3).copy()
    points, scales = sums[:, :3] / sums[:, 7:], sums[:, 3] / sums[:, 7]

    ring = link_sides(*sides_of(triangles), count)
    links, weights = np.empty((len(ring), 2), np.int32), np.empty(len(ring))
    found = _link(points, scales, triangles.ravel(), ring, links, weights)
    links, weights = links[:found], weights[:found]
    # A step spreads by a quarter of an edge's squared length, in each direction.
    steps = 4 * _BLUR * _BLUR * median(weights) if found else 0
    steps = int(min(max(steps, _FEWEST_STEPS), _MOST_STEPS))

    normals = units(diffused(units(sums[:, 4:7]), links, weights, steps))
    reliefs, creased = np.zeros(count + 1), np.zeros(count, np.bool_)
    heights = dots(vertices - points.take(clusters, axis=0), normals.take(clusters, axis=0))
    np.maximum.at(reliefs, clusters, abs(heights))
    creased[clusters[corners[edges.marks == FIRM]]] = True
    net = points, triangles, regions.faces[kept[:left]], ring, links, weights, steps
    return Proxy(*net, normals, scales, reliefs[:count], creased)


def median(values: F64) -> float:
    """The upper one. numpy's own waits to import masked arrays."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


@kernel
def _cluster(
    edges: Edges,
    normals: F64x2,
    areas: F64,
    scales: F64,
    cells: F64x2Out,
    clusters: I32Out,
    sums: F64x2Out,
    merged: I32Out,
    kept: I32Out,
) -> tuple[int, int]:
    """Count the clusters, and the triangles that are `kept`, whose corners are then `merged`.

    A vertex has its cell and its scale in `cells`, and cluster -1 if no region uses it. A cluster
    `sums` its points, scales and normals, and counts its vertices.
    """
    points, corners, count, left = edges.points, edges.corners, 0, 0
    for side in range(len(corners)):
        scale = scales[side // 3]
        if scale > cells[corners[side], 3]:
            p = triple(points, corners[side]) / max(scale * _CELL, 1e-12)
            cell = pack(np.floor(p[0]), np.floor(p[1]), np.floor(p[2]), scale)
            store(cells, 4 * int(corners[side]), cell)
    # Only what is connected within a cell merges, so the two sides of a thin wall stay apart.
    for side in range(len(corners)):
        tail, head = int(corners[side]), int(corners[following(side)])
        apart = load(cells, 4 * tail, 3) - load(cells, 4 * head, 3)
        if (edges.twins[side] < side) & (bits(apart * apart > 0.0) == 0):
            unite(clusters, tail, head)
    for vertex in range(len(points)):
        scale = cells[vertex, 3]
        if scale == 0:
            clusters[vertex] = -1
            continue
        own = count if clusters[vertex] == vertex else int(clusters[clusters[vertex]])
        clusters[vertex], count, p = own, max(count, own + 1), triple(points, vertex)
        store(sums, 8 * own, load(sums, 8 * own, 4) + pack(p[0], p[1], p[2], scale))
        sums[own, 7] += 1
    for t in range(len(areas)):
        for k in range(3):
            merged[3 * left + k] = own = int(clusters[corners[3 * t + k]])
            store(sums, 8 * own + 4, load(sums, 8 * own + 4, 3) + triple(normals, t) * areas[t])
        kept[left], abc = t, load(merged, 3 * left, 3)
        left += int((abc[0] != abc[1]) & (abc[1] != abc[2]) & (abc[2] != abc[0]))
    return count, left


@kernel
def _link(
    points: F64x2, scales: F64, corners: I32, ring: I32, links: I32x2Out, weights: F64Out
) -> int:
    """List and count the edges. Each weighs one over its squared length, in scales."""
    count = 0
    for side in range(len(ring)):
        tail, head = corners[side], corners[following(side)]
        way = triple(points, tail) - triple(points, head)
        links[count, 0], links[count, 1] = tail, head
        weights[count] = 1 / (dot(way, way) / (scales[tail] * scales[tail]) + _CELL * _CELL)
        count += int(ring[side] <= side)
    return count


def smoothed(proxy: Proxy, rows: F64x2, times: float) -> F64x2:
    """Values at the points, smoothed for so many times as long as the normals were."""
    return diffused(rows, proxy.links, proxy.weights, max(int(times * proxy.steps), 1))


def crossings(proxy: Proxy, vectors: F64x2, margins: F64) -> tuple[I64, I32]:
    """Marching triangles: a segment in each triangle that has just two crossed sides.

    A side is crossed if the vectors at its ends point apart and the margins add up to more than 0.
    Gives the side at each end of each segment, and the end that it meets there, or -1.
    """
    ring, sides = proxy.ring, np.empty(len(proxy.ring) + 1, np.int64)
    if not len(sides := sides[: _march(proxy.triangles.ravel(), vectors, margins, sides)]):
        return sides, ring[:0]
    twins, places = ring.take(sides), np.full(len(ring), -1, np.int32)
    places[sides] = np.arange(len(sides))
    return sides, np.where((ring.take(twins) == sides) & (twins != sides), places.take(twins), -1)


@kernel
def _march(corners: I32, vectors: F64x2, margins: F64, sides: I64Out) -> int:
    count = 0
    for first in range(0, len(corners), 3):
        a, b, c = corners[first], corners[first + 1], corners[first + 2]
        if max(margins[a], margins[b], margins[c]) > 0:
            found = count
            for side in range(first, first + 3):
                apart = dot(triple(vectors, a), triple(vectors, b)) < 0
                sides[found], found = side, found + int(apart & (margins[a] + margins[b] > 0))
                a, b, c = b, c, a
            count = found if found == count + 2 else count
    return count
