"""Greedy additive edge contraction: clustering a graph whose edges attract or repel.

The cut between clusters has no loose ends, whatever the weights, and a boundary stands or falls by
all its edges together. So a few misjudged edges neither open a gap nor leave a stub.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I32, F64Out, I32Out, I32x2, I32x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.graphs import join, root_of, unite

_SCRAP = 10  # A cluster does not join one whose rim is this many times shorter.


def contract(nodes: int, pairs: I32x2, weights: F64) -> I32:
    """For each node, the lowest of its cluster. No two clusters attract each other in sum."""
    roots, first = np.arange(nodes, dtype=np.int32), np.full(nodes, -1, np.int32)
    following = np.empty(pairs.size, np.int32)
    _contract(pairs.copy(), weights.copy(), roots, first, following, *np.zeros((2, nodes)))
    join(pairs[:0], roots)
    return roots


def merged(labels: I32, pairs: I32x2, weights: F64) -> I32:
    """The labels, once those that attract each other across these pairs are one."""
    if not np.count_nonzero(weights > 0):
        return labels
    return contract(int(labels.max()) + 1, pairs, weights).take(labels)


@kernel
def _contract(
    pairs: I32x2Out,
    weights: F64Out,
    roots: I32Out,
    first: I32Out,
    following: I32Out,
    sums: F64Out,
    rims: F64Out,
) -> None:
    """In each round, as in Borůvka's algorithm, a cluster joins the one that attracts it most.

    That is never a mere scrap, or two faces that repel could both join one that lies between them.
    """
    count, joined = len(pairs), True
    while joined:
        kept, joined = 0, False
        for i in range(count):
            a, b = root_of(roots, pairs[i, 0]), root_of(roots, pairs[i, 1])
            if a != b:
                pairs[kept, 0], pairs[kept, 1], weights[kept] = a, b, weights[i]
                rims[a] = abs(weights[i]) + (rims[a] if first[a] >= 0 else 0.0)
                rims[b] = abs(weights[i]) + (rims[b] if first[b] >= 0 else 0.0)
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
                    if sweep == 1 and sums[other] > most and _SCRAP * rims[other] >= rims[node]:
                        best, most = other, sums[other]
                    sums[other] = sums[other] + weights[end >> 1] if sweep == 0 else 0.0
                    end = following[end]
            first[node] = -1
            if most > 0:
                unite(roots, node, best)
                joined = True
