"""Vectors whose three parts may be numbers, SIMD lanes or arrays, in kernels and outside them."""

from typing import Any

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.jit.decorators import helper
from rasterizer.transform import Vector

__all__ = ["Vector", "cross", "dot", "dots", "row_of", "scaled", "subtract"]

cross: Any = helper(tf.cross)
dot: Any = helper(tf.dot)
scaled: Any = helper(tf.scaled)
subtract: Any = helper(tf.subtract)


@helper
def row_of(rows: F64x2, row: int, column: int) -> Vector:
    return rows[row, column], rows[row, column + 1], rows[row, column + 2]


def dots(a: F64, b: F64) -> F64:
    """Dot products along the last axis of arrays, summed in a fixed order."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
