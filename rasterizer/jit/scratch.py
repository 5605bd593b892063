"""Scratch for kernels that work on it in SIMD."""

import numpy as np

from rasterizer.jit.arrays import F64


def aligned(count: int) -> F64:
    """Zeros that start on a line of the cache. Lanes that straddle two are slow to read back."""
    memory = np.zeros(count + 8)
    start = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[start : start + count]
