"""Vectors for kernels: tuples of three parts, or three SIMD lanes.

The parts given to those from `transform` may be numbers, SIMD lanes or arrays.
"""

import math
from typing import Any

import numpy as np

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64x2, I32x2
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, load, shuffled

Vector = tuple[float, float, float]

TINY = 1e-300  # Added to a length, this changes none but zero.

add: Any = helper(tf.add)
cross: Any = helper(tf.cross)
dot: Any = helper(tf.dot)
scaled: Any = helper(tf.scaled)
subtract: Any = helper(tf.subtract)


@helper
def row(rows: F64x2, i: int) -> Vector:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@helper
def step(points: F64x2, a: int, b: int) -> Vector:
    """From point a to point b."""
    return points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]


@helper
def square(v: Vector | Simd) -> float:
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]


@helper
def length(v: Vector | Simd) -> float:
    """Never quite zero, so that it can be divided by."""
    return math.sqrt(square(v)) + TINY


@helper
def unit(v: Vector) -> Vector:
    scale = 1.0 / length(v)
    return v[0] * scale, v[1] * scale, v[2] * scale


@helper
def triple(rows: F64x2, i: int | np.integer[Any]) -> Simd:
    """A row as lanes."""
    return load(rows, 3 * int(i), 3)


@helper
def centroid(points: F64x2, triangles: I32x2, t: int) -> Simd:
    a, b = triple(points, triangles[t, 0]), triple(points, triangles[t, 1])
    return (a + b + triple(points, triangles[t, 2])) / 3.0


@helper
def crossed(u: Simd, v: Simd) -> Simd:
    """The cross product of lanes."""
    return shuffled(u, 1, 2, 0) * shuffled(v, 2, 0, 1) - shuffled(u, 2, 0, 1) * shuffled(v, 1, 2, 0)
