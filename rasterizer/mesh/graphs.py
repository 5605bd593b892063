"""Connected components of a graph, by union-find."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import I32, I64, I32Out, I32x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.mesh.tiering import tiered


def lowest_connected(nodes: int, pairs: I32x2) -> I32:
    """For each node, the lowest that it is connected to."""
    roots = np.arange(nodes, dtype=np.int32)
    tiered(join, nodes + len(pairs))(pairs, roots)
    return roots


def components(count: int, a: NDArray[Any], b: NDArray[Any]) -> I64:
    """Number the connected components of a graph whose links join a[k] to b[k], in the order of
    their lowest nodes."""
    pairs = np.empty((len(a), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = a, b
    roots = lowest_connected(count, pairs)
    return np.asarray(((roots == np.arange(count)).cumsum() - 1).take(roots))


@helper
def root_of(roots: I32Out, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@helper
def unite(roots: I32Out, a: int, b: int) -> None:
    a, b = root_of(roots, a), root_of(roots, b)
    roots[a if a > b else b] = b if a > b else a


@kernel
def join(pairs: I32x2, roots: I32Out) -> None:
    """Unite the pairs, after which each node points straight at its root."""
    for i in range(len(pairs)):
        unite(roots, pairs[i, 0], pairs[i, 1])
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]
