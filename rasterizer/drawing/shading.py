"""Flat shading, by one light that stands above the viewer's left shoulder."""

import math

import numpy as np

from rasterizer import threads as threading
from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, F64x2, I32Out, I32x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, pack
from rasterizer.jit.vectors import cross, dot
from rasterizer.projection.facets import SHARED, Facets, corners

_LIGHT = tf.unit((-0.35, 0.6, 0.72))  # To the right, upward and toward the viewer.
_AMBIENT = 0.4


def shaded(
    facets: Facets, objects: I32, faces: I32, colors: I32, projection: Projection, threads: int
) -> I32:
    """The triangles' colours in the light. Those of one face come together, and get one shade."""
    x, y, z, w = (row[:3] for row in projection.clip_from_offset)
    back = tf.scaled(projection.ahead, -1.0)
    right = tf.unit(tf.cross(y, projection.ahead))
    axes = right, tf.cross(back, right), back
    # The plane a·x + b·y + c·z + d = 0 on the screen is that mix of the rows in the world.
    rows = np.array([[tf.dot(row, axis) for axis in axes] for row in (x, y, z, w)])
    lit = np.empty_like(colors)
    known = facets.unbent, facets.triangles, objects, faces, colors, rows / abs(rows).max()
    shares = threading.shares(len(lit), threads if len(lit) > SHARED else 1)
    threading.spread(lambda share: _shade(*known, *share, lit), shares, threads)
    return lit


@helper
def _face_from(objects: I32, faces: I32, number: int) -> int:
    """The first triangle from this one on that starts a face, or else their count."""
    while (
        0 < number < len(faces)
        and faces[number] == faces[number - 1]
        and objects[number] == objects[number - 1]
    ):
        number += 1
    return number


@kernel
def _shade(
    points: F64x2,
    triangles: I32x2,
    objects: I32,
    faces: I32,
    colors: I32,
    rows: F64x2,
    start: int,
    stop: int,
    lit: I32Out,
) -> None:
    """Shade the faces that start among these triangles."""
    per_a, per_b, per_c, per_d = (
        load(rows, 0, 3),
        load(rows, 3, 3),
        load(rows, 6, 3),
        load(rows, 9, 3),
    )
    first = _face_from(objects, faces, start)
    while first < stop:
        after, facing, normal = _face_from(objects, faces, first + 1), 0.0, pack(0.0, 0.0, 0.0)
        for number in range(first, after):
            p, q, r = corners(points, triangles, number)
            a, b, c = cross(q - p, r - p)
            d = -(a * p[0] + b * p[1] + c * p[2])
            normal, facing = normal + per_a * a + per_b * b + per_c * c + per_d * d, facing + c
        # Depth grows toward the viewer, so with c above zero the normal points to our side.
        size = math.sqrt(dot(normal, normal))
        light = dot(normal, _LIGHT) / math.copysign(size, facing) if size > 0 else 0.0
        share = int(256 * (_AMBIENT + (1 - _AMBIENT) * max(light, 0.0)) + 0.5)
        color = np.int64(colors[first])
        red_blue, green = (color & 0xFF00FF) * share >> 8, (color & 0xFF00) * share >> 8
        while first < after:
            lit[first] = color & -0x1000000 | red_blue & 0xFF00FF | green & 0xFF00
            first += 1
