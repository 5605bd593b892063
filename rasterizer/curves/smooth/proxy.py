"""A stand-in for the organic regions, no finer than their lines need, with smooth normals.

Smoothing over a fixed distance takes more steps the finer a mesh is. Vertex clustering (Rossignac
and Borrel) bounds those steps, and with them the number of segments in a line.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.features import unpacked
from rasterizer.curves.smooth.edges import Edges
from rasterizer.curves.smooth.regions import Regions
from rasterizer.curves.smooth.vectors import Mask, crosses, diffused, sums_by, units
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.vectors import dots

# Shares of a region's scale: the side of a cell, and how far normals are smoothed.
_CELL, _BLUR = 1 / 220, 1 / 100
_FEWEST_STEPS, _MOST_STEPS = 1, 40


class Proxy(NamedTuple):
    points: F64x2
    triangles: I32x2
    faces: I32  # The mesh's face that each triangle comes from.
    twins: I32
    links: I32x2  # The edges.
    weights: F64
    steps: int  # How many steps of diffusion smooth over `_BLUR`.
    normals: F64x2
    scales: F64
    reliefs: F64  # How far the mesh's own vertices lie above or below each point.
    creased: Mask  # The points on a sharp crease, or where the region ends.


def proxy_of(regions: Regions, edges: Edges) -> Proxy:
    corners, pairs = regions.triangles.reshape(-1), unpacked(edges.keys)
    scales = np.zeros(len(regions.points))
    np.maximum.at(scales, corners, regions.scales.repeat(3))
    used = np.flatnonzero(scales)
    cells = np.floor(regions.points / np.maximum(scales * _CELL, 1e-12)[:, None])
    # Only what is connected within a cell merges, so the two sides of a thin wall stay apart.
    apart = cells.take(pairs[:, 0], axis=0) - cells.take(pairs[:, 1], axis=0)
    numbers = np.cumsum(scales > 0) - 1
    members = components(len(used), *numbers[pairs[dots(apart, apart) == 0]].T)
    clusters, count = members.astype(np.int32)[numbers], int(members.max()) + 1
    scales = np.bincount(members, scales[used]) / np.bincount(members)
    points = sums_by(members, regions.points[used], count) / np.bincount(members)[:, None]

    merged = clusters[regions.triangles]
    kept = (merged != np.roll(merged, 1, axis=1)).all(axis=1)
    triangles = merged[kept]
    tails, heads = sides_of(triangles)
    ring, sides = link_sides(tails, heads, count), np.arange(len(tails))
    links = np.stack([tails, heads], axis=1)[ring <= sides]
    ways = points.take(links[:, 0], axis=0) - points.take(links[:, 1], axis=0)
    squares = dots(ways, ways) / (scales * scales)[links[:, 0]] + _CELL * _CELL
    # A step spreads by a quarter of an edge's squared length, in each direction.
    steps = 4 * _BLUR * _BLUR / np.median(squares) if len(links) else 0
    steps = int(min(max(steps, _FEWEST_STEPS), _MOST_STEPS))

    rough = sums_by(merged.ravel(), regions.normals.repeat(3, axis=0), count)
    normals = units(diffused(units(rough), links, 1 / squares, steps))
    reliefs = np.zeros(count)
    heights = dots(regions.points[used] - points[members], normals[members])
    np.maximum.at(reliefs, members, abs(heights))
    creased = np.zeros(count, np.bool_)
    creased[clusters[pairs[edges.sharp]]] = creased[merged.ravel()[regions.twins < 0]] = True
    twins = np.where((ring[ring] == sides) & (ring != sides), ring, np.int32(-1))
    net = points, triangles, regions.faces[kept], twins, links, 1 / squares, steps
    return Proxy(*net, normals, scales, reliefs, creased)


def smoothed(proxy: Proxy, rows: F64x2, times: float) -> F64x2:
    """Values at the points, smoothed for so many times as long as the normals were."""
    return diffused(rows, proxy.links, proxy.weights, max(int(times * proxy.steps), 1))


def gradients(proxy: Proxy, fields: list[F64]) -> list[F64x2]:
    """The slope of each field at each point, by Green's theorem round the point's triangles."""
    points, (a, b, c), count = proxy.points, proxy.triangles.T, len(proxy.points)

    def round_points(rows: F64x2) -> F64x2:
        return sums_by(a, rows, count) + sums_by(b, rows, count) + sums_by(c, rows, count)

    ab, ac = (points.take(end, axis=0) - points.take(a, axis=0) for end in (b, c))
    areas = dots(round_points(crosses(ab, ac)), proxy.normals)
    turned = proxy.normals * (areas / (areas * areas + 1e-300))[:, None]
    rims = (ab * (f[c] - f[a])[:, None] - ac * (f[b] - f[a])[:, None] for f in fields)
    return [crosses(turned, round_points(rim)) for rim in rims]


def crossings(proxy: Proxy, crossed: Mask) -> tuple[I64, I64]:
    """Marching triangles: a segment in each triangle that has just two crossed sides.

    Gives the side at each end of each segment, and the end that it meets there, or -1.
    """
    sides = np.flatnonzero(crossed)
    counts = np.bincount(sides // 3)
    sides = sides[counts[sides // 3] == 2]
    if not len(sides):
        return sides, sides
    twins = proxy.twins[sides]
    places = np.minimum(np.searchsorted(sides, twins), len(sides) - 1)
    return sides, np.where(sides[places] == twins, places, -1)
