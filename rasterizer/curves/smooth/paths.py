"""Covering a directed graph with long paths, by a wall follower that avoids dead ends."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import F64, I64, F64Out, I64Out
from rasterizer.jit.decorators import kernel

_UNSEEN, _OPEN = -2.0, -1.0  # In place of a depth.
_THROUGH = 2.0  # The depth of a way that comes to a held end, or goes round a long loop.


class Links(NamedTuple):
    """Node `tails[k]` may lead to `heads[k]`. Links with higher scores are preferred."""

    tails: I64
    heads: I64
    scores: F64


def long_paths(links: Links, worths: F64, held: Mask) -> I64:
    """Partners for the nodes' ends, as `chains_of` takes them.

    The best ways close a loop or come to a `held` end, where paths always stop. Next are those
    along which the worths add up to 1; the rest are dead ends. First each node chooses where it
    leads; then each chooses among those that chose it.
    """
    usable = ~held[links.tails, 1] & ~held[links.heads, 0]
    tails, heads, scores = links.tails[usable], links.heads[usable], links.scores[usable]
    onward = _best_links(Links(tails, heads, scores), worths, held[:, 1])
    back = _best_links(Links(heads[onward], tails[onward], scores[onward]), worths, held[:, 0])
    partners = np.full(held.size, -1, np.int64)
    leaving, entering = 2 * tails[onward[back]] + 1, 2 * heads[onward[back]]
    partners[leaving], partners[entering] = entering, leaving
    return partners


def _best_links(links: Links, worths: F64, held: Mask) -> I64:
    """Of each node's links, the preferred one of those that lead deepest."""
    order, count = np.argsort(links.tails, kind="stable"), len(worths)
    firsts = np.searchsorted(links.tails[order], np.arange(count + 1))
    chosen, stack = np.full(count, -1, np.int64), np.empty(count, np.int64)
    scratch = firsts.copy(), stack, np.empty(count), np.full(count, _UNSEEN)
    _search(
        firsts,
        links.heads[order],
        links.scores[order],
        worths,
        np.where(held, _THROUGH, 0.0),
        *scratch,
        chosen,
    )
    return order[chosen[chosen >= 0]]


@kernel
def _search(
    firsts: I64,
    heads: I64,
    scores: F64,
    worths: F64,
    floors: F64,
    cursors: I64Out,
    stack: I64Out,
    behind: F64Out,
    depths: F64Out,
    chosen: I64Out,
) -> None:
    """Depth first. A node's depth is its worth and all that is beyond, up to 1."""
    for seed in range(len(worths)):
        height = -1
        if depths[seed] == _UNSEEN:
            height, stack[0], behind[seed], depths[seed] = 0, seed, 0.0, _OPEN
        while height >= 0:
            node = stack[height]
            if cursors[node] < firsts[node + 1]:
                head = heads[cursors[node]]
                cursors[node] += 1
                if depths[head] == _UNSEEN:
                    height += 1
                    stack[height], depths[head] = head, _OPEN
                    behind[head] = behind[node] + worths[node]
                continue
            deepest = 0.0
            for link in range(firsts[node], firsts[node + 1]):
                depth = depths[heads[link]]
                if depth == _OPEN:  # This closes a loop, which is worth its length.
                    depth = behind[node] - behind[heads[link]]
                    depth = depth if depth < 1 else _THROUGH
                best = chosen[node]
                if (
                    best < 0
                    or depth > deepest
                    or (depth == deepest and scores[link] > scores[best])
                ):
                    chosen[node], deepest = link, depth
            depths[node] = max(min(worths[node] + deepest, 1.0), deepest, floors[node])
            height -= 1
