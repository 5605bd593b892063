"""Flat shading, by one light that stands above the viewer's left shoulder."""

import math

import numpy as np

from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, F64x2, I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import load, pack
from rasterizer.projection.facets import corners

_LIGHT = tf.unit((-0.35, 0.6, 0.72))  # To the right, upward and toward the viewer.
_AMBIENT = 0.4


def shaded(
    points: F64x2, triangles: I32x2, objects: I32, faces: I32, colors: I32, projection: Projection
) -> I32:
    """The triangles' colours in the light. Those of one face come together, and get one shade."""
    x, y, z, w = (row[:3] for row in projection.clip_from_offset)
    back = tf.scaled(projection.ahead, -1.0)
    right = tf.unit(tf.cross(y, projection.ahead))
    axes = right, tf.cross(back, right), back
    # The plane a·x + b·y + c·z + d = 0 on the screen is that mix of the rows in the world.
    rows = np.array([[tf.dot(row, axis) for axis in axes] for row in (x, y, z, w)])
    lit = np.empty_like(colors)
    _shade(points, triangles, objects, faces, colors, rows / abs(rows).max(), lit)
    return lit


@kernel
def _shade(
    points: F64x2, triangles: I32x2, objects: I32, faces: I32, colors: I32, rows: F64x2, lit: I32Out
) -> None:
    first, facing, normal = 0, 0.0, pack(0.0, 0.0, 0.0)
    for number in range(len(triangles)):
        p, q, r = corners(points, triangles, number)
        u, v = q - p, r - p
        a, b, c = u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]
        d = -(a * p[0] + b * p[1] + c * p[2])
        normal = normal + load(rows, 0, 3) * a + load(rows, 3, 3) * b
        normal, facing = normal + load(rows, 6, 3) * c + load(rows, 9, 3) * d, facing + c
        after = number + 1
        if after < len(faces) and faces[after] == faces[first] and objects[after] == objects[first]:
            continue
        # Depth grows toward the viewer, so with c above zero the normal points to our side.
        size = math.sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
        light = normal[0] * _LIGHT[0] + normal[1] * _LIGHT[1] + normal[2] * _LIGHT[2]
        light = light / math.copysign(size, facing) if size > 0 else 0.0
        share = int(256 * (_AMBIENT + (1 - _AMBIENT) * max(light, 0.0)) + 0.5)
        color = np.int64(colors[first])
        red_blue, green = (color & 0xFF00FF) * share >> 8, (color & 0xFF00) * share >> 8
        for each in range(first, after):
            lit[each] = color & -0x1000000 | red_blue & 0xFF00FF | green & 0xFF00
        first, facing, normal = after, 0.0, pack(0.0, 0.0, 0.0)
