"""Vectors as tuples of three parts, for kernels.

The parts given to those from `transform` may be numbers, SIMD lanes or arrays.
"""

import math
from typing import Any

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64x2
from rasterizer.jit.decorators import helper

Vector = tuple[float, float, float]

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
def square(v: Vector) -> float:
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]


@helper
def unit(v: Vector) -> Vector:
    scale = 1.0 / (math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) + 1e-300)
    return v[0] * scale, v[1] * scale, v[2] * scale
