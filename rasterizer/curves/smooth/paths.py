"""Covering a directed graph with long paths, by a wall follower that avoids dead ends."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, U8, F64Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.vectors import Mask

_UNSEEN, _OPEN = -2.0, -1.0  # In place of a depth.
_THROUGH = 2.0  # The depth of a way that comes to a held end, or goes round a long loop.


class Links(NamedTuple):
    """Node `tails[k]` may lead to `heads[k]`. Links with higher scores are preferred."""

    tails: I64Out
    heads: I64Out
    scores: F64Out


def long_paths(links: Links, worths: F64, held: Mask) -> I64:
    """Partners for the nodes' ends, as `chains_of` takes them.

    The best ways close a loop or come to a `held` end, where paths always stop. Next are those
    along which the worths add up to 1; the rest are dead ends. First each node chooses where it
    leads; then each chooses among those that chose it.
    """
    (tails, heads, scores), count = links, len(worths)
    ends = held.view(np.uint8).reshape(-1)
    firsts, cursors, stack = np.empty((3, count), np.int64)
    scratch = (
        np.empty(len(tails), np.int64),
        firsts,
        cursors,
        stack,
        np.empty(count),
        np.empty(count),
    )
    onward, back = np.full((2, count), -1, np.int64)
    usable = (~(held[:, 1][tails] | held[:, 0][heads])).nonzero()[0]
    _choose(usable, tails, heads, scores, worths, ends[1:], *scratch, onward)
    _choose(onward, heads, tails, scores, worths, ends, *scratch, back)
    partners, chosen = np.full(held.size, -1, np.int64), back[back >= 0]
    leaving, entering = 2 * tails[chosen] + 1, 2 * heads[chosen]
    partners[leaving], partners[entering] = entering, leaving
    return partners


@kernel
def _choose(
    links: I64,
    tails: I64,
    heads: I64,
    scores: F64,
    worths: F64,
    held: U8,
    later: I64Out,
    firsts: I64Out,
    cursors: I64Out,
    stack: I64Out,
    behind: F64Out,
    depths: F64Out,
    chosen: I64Out,
) -> None:
    """Of each node's `links` (-1 is none), choose the preferred one of those that lead deepest.

    The search is depth first. A node's depth is its worth and all that is beyond, up to 1. Its way
    out is `held[2 * node]`, and its links are a list that runs from `firsts` through `later`.
    """
    for node in range(len(worths)):
        firsts[node], depths[node] = -1, _UNSEEN
    for k in range(len(links) - 1, -1, -1):
        link = links[k]
        if link >= 0:
            later[link], firsts[tails[link]] = firsts[tails[link]], link
    for seed in range(len(worths)):
        height = -1
        if depths[seed] == _UNSEEN:
            height, stack[0], cursors[0], behind[seed], depths[seed] = (
                0,
                seed,
                firsts[seed],
                0.0,
                _OPEN,
            )
        while height >= 0:
            node, link = stack[height], cursors[height]
            if link >= 0:
                head, cursors[height] = heads[link], later[link]
                if depths[head] == _UNSEEN:
                    height += 1
                    stack[height], cursors[height], depths[head] = head, firsts[head], _OPEN
                    behind[head] = behind[node] + worths[node]
                continue
            deepest, best, link = 0.0, -1, firsts[node]
            while link >= 0:
                depth = depths[heads[link]]
                if depth == _OPEN:  # This closes a loop, which is worth its length.
                    depth = behind[node] - behind[heads[link]]
                    depth = depth if depth < 1 else _THROUGH
                if (
                    best < 0
                    or depth > deepest
                    or (depth == deepest and scores[link] > scores[best])
                ):
                    best, deepest = link, depth
                link = later[link]
            floor = _THROUGH if held[2 * node] else deepest
            chosen[node], depths[node] = best, max(min(worths[node] + deepest, 1.0), floor)
            height -= 1
