"""Meshes that need no file."""

import math
from collections.abc import Sequence

import numpy as np

from rasterizer import checks, limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64
from rasterizer.mesh.mesh import Mesh
from rasterizer.transform import ground_axes, unit

_BOX_CORNERS = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
_BOX_FACES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def box(size: float | Sequence[float] = 1.0) -> Mesh:
    """A solid box about the origin. `size` is one length or three; with a 0 it is a rectangle."""
    sizes = [checks.number("size", length, 0) for length in _each(size, 3)]
    checks.positive("size", max(sizes))
    return Mesh(np.multiply(_BOX_CORNERS, sizes), _BOX_FACES)


def grid(
    size: float | Sequence[float] = 10.0,
    step: float = 1.0,
    *,
    up: str | Sequence[float] = "y",
    level: float = 0.0,
) -> Mesh:
    """Lines on the ground, `level` along the `up` axis from the origin. They hide nothing.

    `size` is the whole width, or (width, depth). There are lines round the rim, through the
    middle, and every `step` from there.
    """
    width, depth = (checks.positive("size", length) / 2 for length in _each(size, 2))
    step, level = checks.positive("step", step), checks.number("level", level)
    if 2 * (width + depth) / step > limits.GRID_LINES:
        raise RasterizerError(
            f"a step of {step:g} takes this grid past the limit of {limits.GRID_LINES:,} lines"
        )
    x, z = _marks(width, step), _marks(depth, step)
    across = np.concatenate([x.repeat(2), np.tile([-width, width], len(z))])
    ahead = np.concatenate([np.tile([-depth, depth], len(x)), z.repeat(2)])
    normal = unit(checks.axis("up", up))
    right, front = ground_axes(normal)
    ends = np.outer(across, right) + np.outer(ahead, front) + np.multiply(level, normal)
    named = next((name for name in "yz" if checks.AXES[name] == normal), None)
    return Mesh.from_segments(ends.reshape(-1, 6), up=named)


def axes(length: float = 1.0) -> Mesh:
    """Three lines from the origin, along +X, +Y and +Z."""
    tips = np.eye(4, 3, -1) * checks.positive("length", length)
    return Mesh(tips, edges=[(0, 1), (0, 2), (0, 3)])


def _each(size: float | Sequence[float], count: int) -> Sequence[object]:
    one = np.isscalar(size) or getattr(size, "ndim", None) == 0
    return [size] * count if one else checks.numbers("size", size, count)


def _marks(half: float, step: float) -> F64:
    inside = math.ceil(half / step * (1 - 1e-9)) - 1  # Rounding must not double the rim.
    return np.concatenate([[-half], np.arange(-inside, inside + 1) * step, [half]])
