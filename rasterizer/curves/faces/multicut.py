"""Greedy additive edge contraction: clustering a graph whose edges attract or repel.

The cut between clusters has no loose ends, whatever the weights, and a boundary stands or falls by
all its edges together. So a few misjudged edges neither open a gap nor leave a stub.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I32, F64Out, I32Out, I32x2, I32x2Out
from rasterizer.jit.decorators import helper, kernel


def contract(nodes: int, pairs: I32x2, weights: F64) -> I32:
    """For each node, the lowest of its cluster. No two clusters attract each other in sum."""
    roots, first = np.arange(nodes, dtype=np.int32), np.full(nodes, -1, np.int32)
    following = np.empty(pairs.size, np.int32)
    _contract(pairs.copy(), weights.copy(), roots, first, following, np.zeros(nodes))
    _join(pairs[:0], roots)
    return roots


def components(nodes: int, pairs: I32x2) -> I32:
    """For each node, the lowest that it is connected to."""
    roots = np.arange(nodes, dtype=np.int32)
    _join(pairs, roots)
    return roots


@helper
def _root(roots: I32Out, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@helper
def _unite(roots: I32Out, a: int, b: int) -> None:
    a, b = _root(roots, a), _root(roots, b)
    roots[a if a > b else b] = b if a > b else a


@kernel
def _join(pairs: I32x2, roots: I32Out) -> None:
    """Union-find, after which each node points straight at its root."""
    for i in range(len(pairs)):
        _unite(roots, pairs[i, 0], pairs[i, 1])
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]


@kernel
def _contract(
    pairs: I32x2Out, weights: F64Out, roots: I32Out, first: I32Out, following: I32Out, sums: F64Out
) -> None:
    """In each round, as in Borůvka's algorithm, a cluster joins the one that attracts it most."""
    count, joined = len(pairs), True
    while joined:
        kept, joined = 0, False
        for i in range(count):
            a, b = _root(roots, pairs[i, 0]), _root(roots, pairs[i, 1])
            if a != b:
                pairs[kept, 0], pairs[kept, 1], weights[kept] = a, b, weights[i]
                following[2 * kept], following[2 * kept + 1] = first[a], first[b]
                first[a], first[b] = 2 * kept, 2 * kept + 1
                kept += 1
        count = kept
        for i in range(2 * count):
            node = best = pairs[i >> 1, i & 1]
            most = 0.0
            for sweep in range(2 if first[node] >= 0 else 0):
                end = first[node]
                while end >= 0:
                    other = pairs[end >> 1, 1 - (end & 1)]
                    if sweep == 1 and sums[other] > most:
                        best, most = other, sums[other]
                    sums[other] = sums[other] + weights[end >> 1] if sweep == 0 else 0.0
                    end = following[end]
            first[node] = -1
            if most > 0:
                _unite(roots, node, best)
                joined = True
