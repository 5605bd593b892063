"""Long paths through a directed graph: the long-path decomposition of a depth-first forest."""

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64Out, I64Out
from rasterizer.jit.decorators import kernel

_LOOP = 1e9  # The worth of coming back to the start.
_UNSEEN, _ROOT = -2, -1  # In place of a parent.


def long_paths(a: I64, b: I64, worths: F64, seeds: I64) -> I64:
    """Partners for the nodes' ends, as `chains_of` takes them.

    Node a[k] may lead to b[k]; `a` is sorted, with each node's preferred way first. The search
    starts from each of the `seeds` in turn. It is a wall follower that backs out of dead ends: of
    two ways that meet again, the preferred one has all that lies beyond.
    """
    count = len(worths)
    firsts, partners = np.searchsorted(a, np.arange(count + 1)), np.full(2 * count, -1, np.int64)
    scratch = firsts.copy(), np.full(count, _UNSEEN, np.int64), np.zeros(count)
    _search(firsts, b, worths, seeds, *scratch, partners)
    return partners


@kernel
def _search(
    firsts: I64,
    targets: I64,
    worths: F64,
    seeds: I64,
    cursors: I64Out,
    parents: I64Out,
    depths: F64Out,
    partners: I64Out,
) -> None:
    for seed in seeds:
        if parents[seed] != _UNSEEN:
            continue
        node, parents[seed], depths[seed] = seed, _ROOT, _LOOP
        while node >= 0:
            if cursors[node] < firsts[node + 1]:
                target = targets[cursors[node]]
                cursors[node] += 1
                if parents[target] == _UNSEEN:
                    parents[target], node = node, target
                continue
            # Go on into the deepest child, or into the start of a path that was found before.
            best, deepest = -1, -1.0
            for link in range(firsts[node], firsts[node + 1]):
                target = targets[link]
                free = parents[target] == _ROOT and partners[2 * target] < 0
                if (free or parents[target] == node) and depths[target] > deepest:
                    best, deepest = target, depths[target]
            if best >= 0:
                partners[2 * node + 1], partners[2 * best] = 2 * best, 2 * node + 1
            depths[node] = worths[node] + max(deepest, 0.0)
            node = parents[node]
