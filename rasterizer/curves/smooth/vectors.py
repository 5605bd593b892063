"""Arithmetic on rows of three numbers, in a fixed order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import kernel

Mask = NDArray[np.bool_]


def dots(a: F64x2, b: F64x2) -> F64:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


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


def sums_by(labels: NDArray[Any], rows: F64x2, count: int) -> F64x2:
    """The sum of the rows that have each label."""
    return np.stack([np.bincount(labels, column, count) for column in rows.T], axis=1)


def diffused(rows: F64x2, links: I32x2, weights: F64, steps: int) -> F64x2:
    """Laplacian smoothing: in each step, a row moves half way to the mean of those linked to it."""
    totals = np.bincount(links.ravel(), weights.repeat(2), len(rows))
    rows = np.array(rows, order="C")
    _diffuse(links, weights, 0.5 / (totals + 1e-300), steps, rows, np.zeros_like(rows))
    return rows


@kernel
def _diffuse(
    links: I32x2, weights: F64, rates: F64, steps: int, rows: F64x2Out, flows: F64x2Out
) -> None:
    for _ in range(steps):
        for link in range(len(links)):
            a, b = links[link, 0], links[link, 1]
            for k in range(rows.shape[1]):
                flow = weights[link] * (rows[b, k] - rows[a, k])
                flows[a, k] += flow
                flows[b, k] -= flow
        for row in range(len(rows)):
            for k in range(rows.shape[1]):
                rows[row, k] += rates[row] * flows[row, k]
                flows[row, k] = 0.0
