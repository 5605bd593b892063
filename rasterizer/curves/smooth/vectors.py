"""Arithmetic on rows of three numbers, in a fixed order: whole arrays, or one row as SIMD lanes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, F64x2
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, load, shuffled
from rasterizer.jit.vectors import dot
from rasterizer.mesh.vectors import dots

Mask = NDArray[np.bool_]


def crosses(a: F64x2, b: F64x2) -> F64x2:
    result = np.empty_like(a)
    for k in range(3):
        result[:, k] = a[:, k - 2] * b[:, k - 1] - a[:, k - 1] * b[:, k - 2]
    return result


def lengths(a: F64x2) -> F64:
    return np.sqrt(dots(a, a))


def units(a: F64x2) -> F64x2:
    """A row of zeros stays so."""
    return a / (lengths(a) + 1e-300)[..., None]


@helper
def triple(rows: F64x2, row: int | np.integer[Any]) -> Simd:
    return load(rows, 3 * int(row), 3)


@helper
def crossed(u: Simd, v: Simd) -> Simd:
    """The cross product, as lanes."""
    return shuffled(u, 1, 2, 0) * shuffled(v, 2, 0, 1) - shuffled(u, 2, 0, 1) * shuffled(v, 1, 2, 0)


@helper
def length(u: Simd) -> float:
    """Never quite zero, so that it can be divided by."""
    return math.sqrt(dot(u, u)) + 1e-300


@helper
def following(side: int) -> int:
    """The next side of the same triangle, which starts where this one ends."""
    return side - 2 if np.uint32(side) % 3 == 2 else side + 1
