"""Greedy additive edge contraction: clustering a graph whose edges attract or repel.

The cut between clusters has no loose ends, whatever the weights, and a boundary stands or falls by
all its edges together. So a few misjudged edges neither open a gap nor leave a stub.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I32, F64Out, F64x2Out, I32Out, I32x2, I32x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.graphs import root_of, unite

_SCRAP = 10  # A cluster does not join one whose rim is this many times shorter.
_PULL, _RIM = 0, 1


def merged(labels: I32, pairs: I32x2, weights: F64, nodes: int) -> I32:
    """The labels, all below `nodes`, once those that attract each other across these pairs are one.

    A cluster takes its lowest label, and no two attract each other in sum. The pairs and weights
    are used up.
    """
    roots, first = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    following, clusters = np.empty(pairs.size, np.int32), np.empty_like(labels)
    _contract(labels, pairs, weights, roots, first, following, np.empty((nodes, 2)), clusters)
    return clusters


@kernel
def _contract(
    labels: I32,
    pairs: I32x2Out,
    weights: F64Out,
    roots: I32Out,
    first: I32Out,
    following: I32Out,
    totals: F64x2Out,
    clusters: I32Out,
) -> None:
    """In each round, as in Borůvka's algorithm, a cluster joins the one that attracts it most.

    That is never a mere scrap, or two faces that repel could both join one that lies between them.
    """
    count, joined = len(pairs), False
    for i in range(count):
        joined |= weights[i] > 0
    for node in range(len(roots)):
        roots[node], first[node], totals[node, _PULL] = node, -1, 0.0
    while joined:
        kept, joined = 0, False
        for i in range(count):
            a, b = root_of(roots, pairs[i, 0]), root_of(roots, pairs[i, 1])
            if a != b:
                pairs[kept, 0], pairs[kept, 1], weights[kept] = a, b, weights[i]
                totals[a, _RIM] = abs(weights[i]) + (totals[a, _RIM] if first[a] >= 0 else 0.0)
                totals[b, _RIM] = abs(weights[i]) + (totals[b, _RIM] if first[b] >= 0 else 0.0)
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
                    pull, sizeable = totals[other, _PULL], _SCRAP * totals[other, _RIM]
                    if sweep == 1 and pull > most and sizeable >= totals[node, _RIM]:
                        best, most = other, pull
                    totals[other, _PULL] = pull + weights[end >> 1] if sweep == 0 else 0.0
                    end = following[end]
            first[node] = -1
            if most > 0:
                unite(roots, node, best)
                joined = True
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]
    for i in range(len(labels)):
        clusters[i] = roots[labels[i]]
