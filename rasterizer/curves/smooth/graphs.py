"""Chains of segments that are joined end to end.

End e is `pairs[e // 2, e % 2]`, so the other end of its segment is e ^ 1.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.vectors import Mask

_MOST = 6


class Chains(NamedTuple):
    """Segments in order along their chains, each as the end by which it is entered.

    Chain c is those from `starts[c]` up to `starts[c + 1]`.
    """

    entries: I64
    starts: I64

    @property
    def labels(self) -> I64:
        """The chain at each place in the order."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def totals(self, values: F64 | Mask) -> F64:
        """For each place in the order, the sum of these values over its whole chain."""
        labels = self.labels
        return np.asarray(np.bincount(labels, values)[labels], np.float64)


def chains_of(partners: I64) -> Chains:
    """End e is joined to `partners[e]`, or is -1. Chains start at even ends if they can."""
    count = len(partners) // 2
    entries, starts = np.empty(count, np.int64), np.empty(count + 1, np.int64)
    return Chains(entries, starts[: _follow(partners.astype(np.int64), entries, starts) + 1])


@kernel
def _follow(partners: I64Out, entries: I64Out, starts: I64Out) -> int:
    done, count, chain = -2, 0, 0
    for sweep in range(3):  # From free even ends, from free odd ends, and then round the loops.
        for end in range(sweep & 1, len(partners), 2):
            if partners[end] == -1 or (sweep == 2 and partners[end] != done):
                at, starts[chain], chain = end, count, chain + 1
                while at >= 0 and partners[at] != done:
                    entries[count], onward = at, partners[at ^ 1]
                    partners[at] = partners[at ^ 1] = done
                    at, count = onward, count + 1
    starts[chain] = count
    return chain


def meetings(nodes: I32) -> tuple[I64, I64]:
    """The pairs of ends that are at the same node. Each is paired with a few more at most."""
    order = np.argsort(nodes, kind="stable")
    ordered = nodes[order]
    found = [np.flatnonzero(ordered[gap:] == ordered[:-gap]) for gap in range(1, _MOST + 1)]
    later = [places + gap for gap, places in enumerate(found, 1)]
    return order[np.concatenate(found)], order[np.concatenate(later)]


def matched(ends: int, a: I64, b: I64, scores: F64) -> I64:
    """Partners for the ends, from offers to join a[k] to b[k]. The best offers are taken first."""
    order = np.argsort(-scores, kind="stable")
    partners = np.full(ends, -1, np.int64)
    _match(a[order], b[order], partners)
    return partners


@kernel
def _match(a: I64, b: I64, partners: I64Out) -> None:
    for offer in range(len(a)):
        if partners[a[offer]] < 0 and partners[b[offer]] < 0:
            partners[a[offer]], partners[b[offer]] = b[offer], a[offer]
