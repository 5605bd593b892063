"""Putting chains in an order that saves a pen's travel: nearest neighbour first.

Tip t is the start of chain t // 2 if t is even, and otherwise its end.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.drawing.chains import Chains
from rasterizer.jit.arrays import I64, F64x2, F64x2Out, I32x2, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import bits, load, pack, store, vmax, vmin
from rasterizer.mesh.box_tree import GRID_BITS, morton_codes

# XML parsers refuse an attribute of 10 MB, so a chain is broken after this many spans.
_LONGEST_CHAIN = 100_000


class Polylines(NamedTuple):
    """Chains, as in `Chains`, and the tip at which to start each one in turn."""

    points: F64x2
    pairs: I32x2
    firsts: I64
    visits: I64


def in_plotting_order(chains: Chains, run: int) -> Polylines:
    firsts = chains.firsts[chains.runs[run] : chains.runs[run + 1] + 1]
    if firsts[-1] - firsts[0] > _LONGEST_CHAIN:
        long = np.flatnonzero(np.diff(firsts) > _LONGEST_CHAIN)
        for start, stop in zip(firsts[long], firsts[long + 1], strict=True):
            firsts = np.union1d(firsts, np.arange(start, stop, _LONGEST_CHAIN))
    places = (2 * firsts).repeat(2)[1:-1]  # Of the tips, among the pairs' numbers.
    places[1::2] -= 1
    tips = chains.points.take(chains.pairs.take(places), axis=0)[:, :2].copy()
    cells = (tips * ((2**GRID_BITS - 1) / max(tips.max(), 1.0))).astype(np.int64)
    order = morton_codes(cells).argsort(kind="stable")
    leaves, visits = np.empty_like(order), np.empty(len(tips) // 2, np.int64)
    leaves[order] = np.arange(len(tips))
    _tour(tips, order, leaves, np.zeros((2 * len(tips), 4)), np.empty(128, np.int64), visits)
    return Polylines(chains.points, chains.pairs, firsts, visits)


@helper
def _gap(tree: F64x2, node: int, x: float, y: float) -> float:
    """The squared distance to a node's box."""
    out = vmax(load(tree, 4 * node, 4) - pack(x, y, -x, -y), 0.0)
    return float((out[0] + out[2]) * (out[0] + out[2]) + (out[1] + out[3]) * (out[1] + out[3]))


@kernel
def _tour(
    tips: F64x2, order: I64, leaves: I64, tree: F64x2Out, stack: I64Out, visits: I64Out
) -> None:
    """From the top left, always go on to the nearest tip of a chain not yet drawn.

    `order` lists the tips with neighbours together, and `leaves` is its inverse. `tree` is a heap
    of boxes (left, top, -right, -bottom) round the tips that are left, in that order.
    """
    count = len(tips)
    for tip in range(count):
        x, y = tips[tip, 0], tips[tip, 1]
        store(tree, 4 * (count + leaves[tip]), pack(x, y, -x, -y))
    for node in range(count - 1, 0, -1):
        store(tree, 4 * node, vmin(load(tree, 8 * node, 4), load(tree, 8 * node + 4, 4)))
    x = y = 0.0
    stack[0], height = 1, 1
    for visit in range(len(visits)):
        best, nearest = np.inf, 0
        while height:
            height -= 1
            node = stack[height]
            gap = _gap(tree, node, x, y)
            while gap < best and node < count:
                left, right = _gap(tree, 2 * node, x, y), _gap(tree, 2 * node + 1, x, y)
                node, gap = 2 * node + (right < left), min(left, right)
                stack[height] = node ^ 1
                height += max(left, right) < best
            if gap < best:
                best, nearest = gap, order[node - count]
        visits[visit] = nearest
        x, y = tips[nearest ^ 1, 0], tips[nearest ^ 1, 1]
        for side in range(2):
            node, box = count + leaves[nearest ^ side], pack(np.inf, np.inf, np.inf, np.inf)
            while node and bits(box > load(tree, 4 * node, 4)):
                store(tree, 4 * node, box)
                node, box = node >> 1, vmin(box, load(tree, 4 * (node ^ 1), 4))
        # The next search works outward from this leaf, through the siblings of its ancestors.
        leaf = count + leaves[nearest ^ 1]
        while leaf >> height > 1:
            height += 1
        for level in range(height):
            stack[height - 1 - level] = leaf >> level ^ 1
