"""Laplacian smoothing: in each step, a row moves half way to the mean of those linked to it."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import F64, I32, F32Out, F64Out, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import load, store

SHARE = 30_000  # Triangles that are worth waking another thread for.


def diffused(rows: F64x2, links: I32x2, weights: F64, steps: int) -> F64x2:
    """For any graph, and any number of columns."""
    result, (values, flows) = np.array(rows, order="C"), np.zeros((2, len(rows), 4))
    for first in range(0, rows.shape[1], 4):
        _diffuse(links, weights, steps, np.zeros(len(rows)), values, flows, first, result)
    return result


@kernel
def _diffuse(
    links: I32x2,
    weights: F64,
    steps: int,
    totals: F64Out,
    values: F64x2Out,
    flows: F64x2Out,
    first: int,
    rows: F64x2Out,
) -> None:
    """Smooth up to four columns from the `first` on, as the lanes of `values`."""
    last = rows.shape[1] - 1
    for row in range(len(rows)):
        for k in range(4):
            values[row, k] = rows[row, min(first + k, last)]
    for link in range(len(links)):
        totals[links[link, 0]] += weights[link]
        totals[links[link, 1]] += weights[link]
    for _ in range(steps):
        for link in range(len(links)):
            a, b = 4 * int(links[link, 0]), 4 * int(links[link, 1])
            flow = (load(values, b, 4) - load(values, a, 4)) * weights[link]
            store(flows, a, load(flows, a, 4) + flow)
            store(flows, b, load(flows, b, 4) - flow)
        for row in range(len(values)):
            flow = load(flows, 4 * row, 4)
            store(values, 4 * row, load(values, 4 * row, 4) + flow * (0.5 / (totals[row] + 1e-300)))
            store(flows, 4 * row, flow - flow)
    for row in range(len(rows)):
        for k in range(4):
            rows[row, min(first + k, last)] = values[row, k]


def diffuse_across(
    twins: I32, shares: F32Out, values: NDArray[np.float32], steps: int, threads: int = 1
) -> None:
    """Smooth four values on each triangle, in place, for an even number of steps.

    The `shares` of a triangle's sides add up to a half. A large mesh's time goes on reading memory,
    which single precision halves.
    """
    own, spare = values.reshape(-1), np.empty(values.size, np.float32)
    for _ in range(steps):
        step = partial(_step_across, twins, shares, own, spare)
        threading.in_shares(step, len(values), SHARE, threads)
        own, spare = spare, own


@kernel
def _step_across(
    twins: I32, shares: F32Out, before: F32Out, after: F32Out, start: int, stop: int
) -> None:
    for triangle in range(start, stop):
        value = own = load(before, 4 * triangle, 4)
        beyond, own_shares = load(twins, 3 * triangle, 3), load(shares, 3 * triangle, 3)
        for k in range(3):
            other = np.uint32(max(beyond[k], 0)) // np.uint32(3)
            value = value + (load(before, 4 * int(other), 4) - own) * own_shares[k]
        store(after, 4 * triangle, value)
