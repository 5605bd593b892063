"""Joining the visible pieces of a mesh's silhouette into long strokes.

A mesh's silhouette zigzags in depth, so it is seen as short pieces that overlap like roof tiles:
each passes behind the next at a T-junction. A stroke that turns onto the stem of each T follows
their outer envelope, which is the true outline. What it passes by is left as strokes of its own.

Spans are directed, so that the solid is on the side where the cross product is positive.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.edges import PLEAT
from rasterizer.curves.smooth.graphs import Chains, chains_of
from rasterizer.curves.smooth.junctions import Junctions, junctions
from rasterizer.curves.smooth.paths import Links, long_paths
from rasterizer.curves.smooth.roles import Roles
from rasterizer.curves.smooth.strokes import Strokes, excerpts, reverses
from rasterizer.jit.arrays import I32, I64, U8, F64Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load
from rasterizer.mesh.vectors import Mask

_TURN_PER_GAP = 2.0  # Radians to a pixel.
_DEAD_END = 100.0  # In pixels. A stroke does not turn off into a shorter way.


class _Arcs(NamedTuple):
    """The stretches between junctions. Arc k runs from the place `bounds[k]` to the next."""

    bounds: F64Out
    worths: F64Out
    held: U8Out  # For each end.
    astray: U8Out  # Whether it has stubble on a pleat.


def envelope_of(
    pieces: Strokes, objects: I32, roles: Roles, cut: Mask
) -> tuple[Strokes, Mask, Mask]:
    """Long strokes, their (n, 2) tips that are *held* as another line goes on, and the loops.

    `cut` marks the pieces' tips that are no vertices. Pieces that are not `OUTER` stay as they are.
    """
    touches = junctions(pieces, roles, objects)
    places = np.concatenate([touches.places, pieces.starts.astype(np.float64)])
    bounds, onto = np.unique(places, return_inverse=True)
    count, most = len(bounds) - 1, len(bounds) + len(touches.tips)
    worths, held, astray = (
        np.zeros(count),
        np.zeros((count, 2), np.bool_),
        np.zeros(count, np.bool_),
    )
    arcs = _Arcs(bounds, worths, held.view(np.uint8).reshape(-1), astray.view(np.uint8))
    links = Links(np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most))
    known = pieces, roles, cut.view(np.uint8), touches, onto[: len(touches.tips)]
    found = _connect(*known, np.empty(len(cut), np.int64), arcs, links)
    a, b, scores = links.tails[:found], links.heads[:found], links.scores[:found]
    partners = long_paths(Links(a, b, scores), worths, held)

    # Pleats lead from each inner silhouette to the next. Only an outer one may keep them.
    if astray.any():
        chains, outer = chains_of(partners), np.empty(count, np.bool_)
        holds, closed = _tips(chains, partners, held)
        outer[chains.entries >> 1] = (holds[:, 0] & holds[:, 1] | closed)[chains.labels]
        left = ~(astray | outer)[a] & ~(astray | outer)[b]
        again = long_paths(Links(a[left], b[left], scores[left]), worths, held)
        partners = np.where(outer.repeat(2), partners, again)
    chains = chains_of(partners)
    (holds, closed), order = _tips(chains, partners, held), chains.entries >> 1
    stretches = bounds[order], bounds[1:][order], chains.starts, closed.view(np.uint8)
    return excerpts(pieces, *stretches), holds, closed


def _tips(chains: Chains, partners: I64, held: Mask) -> tuple[Mask, Mask]:
    """Which tips of these chains of arcs are held, and which chains are closed."""
    (entries, starts), tips = chains, np.empty((len(chains.starts) - 1, 2), np.int64)
    tips[:, 0], tips[:, 1] = entries[starts[:-1]], entries[starts[1:] - 1] ^ 1
    return held.take(tips), partners[tips[:, 0]] >= 0


@helper
def _direction(pieces: Strokes, span: int) -> Simd:
    size = pieces.distances[span + 1] - pieces.distances[span] + 1e-300
    return (load(pieces.ends, 8 * span + 4, 2) - load(pieces.ends, 8 * span, 2)) / size


@kernel
def _connect(
    pieces: Strokes,
    roles: Roles,
    cut: U8,
    touches: Junctions,
    onto: I64,
    tip_arcs: I64Out,
    arcs: _Arcs,
    links: Links,
) -> int:
    """Describe the arcs, and list and count the links: to the next arc, or to one that is touched.

    `onto` is the arc that starts at each touch.
    """
    (bounds, worths, held, astray), (tails, heads, scores) = arcs, links
    stroke = count = 0
    for arc in range(len(worths)):
        start, stop = bounds[arc], bounds[arc + 1]
        for span in range(int(start), math.ceil(stop)):
            share, row = min(stop, span + 1.0) - max(start, float(span)), pieces.rows[span]
            size = (pieces.distances[span + 1] - pieces.distances[span]) * share
            if size < roles.limits[row]:
                worths[arc] += size / _DEAD_END
            elif roles.marks[row] & PLEAT:
                astray[arc] = 1
        # What is cut by none of these strokes passes behind something else, or out of the picture.
        if start == pieces.starts[stroke]:
            tip_arcs[2 * stroke], held[2 * arc] = arc, cut[2 * stroke]
        if stop == pieces.starts[stroke + 1]:
            tip_arcs[2 * stroke + 1], held[2 * arc + 1] = arc, cut[2 * stroke + 1]
            stroke += 1
        else:
            tails[count], heads[count], scores[count], count = arc, arc + 1, 0.0, count + 1
    for touch in range(len(onto)):  # Those of fixed spans come last, and so have the last word.
        tip, there = touches.tips[touch], onto[touch]
        if tip < 0:
            held[2 * there - 1 + (tip & 1)] = 1
        else:
            own = tip_arcs[tip]
            held[2 * own + (tip & 1)], scores[count] = 0, -_TURN_PER_GAP * touches.gaps[touch]
            tails[count], heads[count] = (own, there) if tip & 1 else (there - 1, own)
            count += 1
    # The sharpest turn away from the solid is preferred. But a line that only comes near may well
    # be on the inside, and soon part from the outline again.
    kept = 0
    for link in range(count):
        u = _direction(pieces, math.ceil(bounds[tails[link] + 1]) - 1)
        v = _direction(pieces, int(bounds[heads[link]]))
        turn = math.sqrt(abs(2 - 2 * (u[0] * v[0] + u[1] * v[1])))
        tails[kept], heads[kept] = tails[link], heads[link]
        scores[kept] = scores[link] + math.copysign(turn, u[1] * v[0] - u[0] * v[1])
        kept += int(not reverses(u, v))
    return kept
