"""Slopes and curvatures at the points of a proxy, by Green's theorem round each point's triangles.

The integral of a field round the rim of some triangles is their area times its gradient, turned a
quarter about the normal.
"""

import math

import numpy as np

from rasterizer.curves.smooth.proxy import Proxy
from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, F64x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import load, pack, store
from rasterizer.jit.vectors import crossed, dot, length, triple


def slopes_of(proxy: Proxy, fields: F64x2) -> F64:
    """The (columns, points, 3) gradients of each column of values."""
    slopes, areas = np.zeros((fields.shape[1], len(fields), 3)), np.zeros(len(fields))
    _slopes(proxy.points, proxy.normals, proxy.triangles.ravel(), fields, areas, slopes.reshape(-1))
    return slopes


@kernel
def _slopes(
    points: F64x2, normals: F64x2, corners: I32, fields: F64x2, areas: F64Out, slopes: F64Out
) -> None:
    count, columns = fields.shape
    for first in range(0, len(corners), 3):
        abc = load(corners, first, 3)
        a, b, c = np.uint32(abc[0]), np.uint32(abc[1]), np.uint32(abc[2])
        ab, ac = triple(points, b) - triple(points, a), triple(points, c) - triple(points, a)
        for k in range(3):
            areas[np.uint32(abc[k])] += dot(crossed(ab, ac), triple(normals, abc[k]))
        for column in range(columns):
            own = fields[a, column]
            rim = ab * (fields[c, column] - own) - ac * (fields[b, column] - own)
            for k in range(3):
                at = 3 * (column * count + int(abc[k]))
                store(slopes, at, load(slopes, at, 3) + rim)
    for point in range(count):
        turned = triple(normals, point) * (areas[point] / (areas[point] * areas[point] + 1e-300))
        for at in range(3 * point, len(slopes), 3 * count):
            store(slopes, at, crossed(turned, load(slopes, at, 3)))


def curvatures_of(proxy: Proxy) -> tuple[F64, F64, F64x2, F64x2]:
    """The greatest and least curvatures, times the region's scale, and the direction of each."""
    (most, least), (across, along) = (
        np.empty((2, len(proxy.points))),
        np.empty((2, *proxy.points.shape)),
    )
    _principal(
        proxy.normals, slopes_of(proxy, proxy.normals).reshape(-1, 3), most, least, across, along
    )
    return most * proxy.scales, least * proxy.scales, across, along


@kernel
def _principal(
    normals: F64x2, slopes: F64x2, most: F64Out, least: F64Out, across: F64x2Out, along: F64x2Out
) -> None:
    count = len(normals)
    for point in range(count):
        normal = triple(normals, point)
        u = crossed(normal, pack(1.0, 0.0, 0.0) if abs(normal[0]) < 0.6 else pack(0.0, 1.0, 0.0))
        u = u / length(u)
        v = crossed(normal, u)
        # The shape operator is the derivative of the normal. In the frame u, v it is [a b; b c].
        du = dv = normal * 0.0
        for k in range(3):
            slope = triple(slopes, k * count + point)
            du, dv = du + slope * u[k], dv + slope * v[k]
        a, b, c = dot(du, u), (dot(du, v) + dot(dv, u)) / 2, dot(dv, v)
        mean, half = (a + c) / 2, (a - c) / 2
        radius = math.sqrt(half * half + b * b)
        way = u * (half + radius) + v * b if half > 0 else u * b + v * (radius - half)
        most[point], least[point], way = mean + radius, mean - radius, way / length(way)
        store(across, 3 * point, way)
        store(along, 3 * point, crossed(normal, way))
