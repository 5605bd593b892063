"""Arithmetic on rows of three numbers, in a fixed order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, F64Out, F64x2, I32x2
from rasterizer.jit.decorators import kernel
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


def sums_by(labels: NDArray[Any], rows: F64x2, count: int) -> F64x2:
    """The sum of the rows that have each label."""
    return np.stack([np.bincount(labels, column, count) for column in rows.T], axis=1)


def diffused(rows: F64x2, links: I32x2, weights: F64, steps: int) -> F64x2:
    """Laplacian smoothing: in each step, a row moves half way to the mean of those linked to it."""
    totals = np.bincount(links.ravel(), weights.repeat(2), len(rows))
    columns, rates, flows = (
        np.array(rows.T, order="C"),
        0.5 / (totals + 1e-300),
        np.zeros(len(rows)),
    )
    for column in columns:
        _diffuse(links, weights, rates, steps, column, flows)
    return np.ascontiguousarray(columns.T)


@kernel
def _diffuse(
    links: I32x2, weights: F64, rates: F64, steps: int, values: F64Out, flows: F64Out
) -> None:
    for _ in range(steps):
        for link in range(len(links)):
            a, b = np.uint32(links[link, 0]), np.uint32(links[link, 1])
            flow = weights[link] * (values[b] - values[a])
            flows[a] += flow
            flows[b] -= flow
        for row in range(len(values)):
            values[row] += rates[row] * flows[row]
            flows[row] = 0.0
