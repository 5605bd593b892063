"""Arrays of vectors."""

from rasterizer.jit.arrays import F64


def dots(a: F64, b: F64) -> F64:
    """Dot products along the last axis of arrays, summed in a fixed order."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
