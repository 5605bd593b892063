"""Vectors whose three parts may be numbers, SIMD lanes or arrays, in kernels and outside them."""

from typing import Any

from rasterizer import transform as tf
from rasterizer.jit.arrays import F64x2
from rasterizer.jit.decorators import helper
from rasterizer.transform import Vector

__all__ = ["Vector", "cross", "dot", "row_of", "scaled", "subtract"]

cross: Any = helper(tf.cross)
dot: Any = helper(tf.dot)
scaled: Any = helper(tf.scaled)
subtract: Any = helper(tf.subtract)


@helper
def row_of(rows: F64x2, row: int, column: int) -> Vector:
    return rows[row, column], rows[row, column + 1], rows[row, column + 2]
