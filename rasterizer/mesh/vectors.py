"""Arrays of vectors, which lie along the last axis. Sums are in a fixed order."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64
from rasterizer.jit.vectors import TINY, cross

Mask = NDArray[np.bool_]


def dots(a: F64, b: F64) -> F64:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def crosses(a: F64, b: F64) -> F64:
    """Of two arrays of one shape."""
    return np.array(cross(a.T, b.T)).T


def lengths(a: F64) -> F64:
    return np.sqrt(dots(a, a))


def units(a: F64) -> F64:
    """A vector of zeros stays so."""
    return a / (lengths(a) + TINY)[..., None]
