"""Joining the visible pieces of a mesh's silhouette into long strokes.

A mesh's silhouette zigzags in depth, so it is seen as short pieces that overlap like roof tiles:
each passes behind the next at a T-junction. A stroke that turns onto the stem of each T follows
their outer envelope, which is the true outline. What it passes by is left as strokes of its own.

Spans are directed, so that the solid is on the side where the cross product is positive.
"""

import numpy as np

from rasterizer.curves.smooth.graphs import Chains, chains_of
from rasterizer.curves.smooth.junctions import junctions
from rasterizer.curves.smooth.paths import Links, long_paths
from rasterizer.curves.smooth.roles import Roles
from rasterizer.curves.smooth.strokes import Strokes, distinct, reverses
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import I32, I64
from rasterizer.mesh.topology import ranges, starts_of

_TURN_PER_GAP = 2.0  # Radians to a pixel.
_DEAD_END = 100.0  # In pixels. A stroke does not turn off into a shorter way.


def envelope_of(
    pieces: Strokes, objects: I32, roles: Roles, cut: Mask, hemmed: Mask
) -> tuple[Strokes, Mask, Mask]:
    """Long strokes, their (n, 2) tips that are *held* as another line goes on, and the loops.

    `cut` marks the pieces' tips that are no vertices, and `hemmed` those that meet other lines.
    """
    tips, places, gaps = junctions(pieces, objects)
    spans, stops = pieces.split(places)
    # An arc is a stretch between junctions. It may lead to the next, or to one that it touches.
    bounds = distinct(np.concatenate([pieces.starts, places]))
    firsts, openings = np.searchsorted(stops, bounds), np.searchsorted(bounds, pieces.starts)
    tip_arcs = np.stack([openings[:-1], openings[1:] - 1], axis=1).ravel()
    inner = np.ones(len(bounds), np.bool_)
    inner[openings] = False
    onward, there, own = np.flatnonzero(inner), np.searchsorted(bounds, places), tip_arcs[tips]
    a = np.concatenate([onward - 1, np.where(tips & 1, own, there - 1)])
    b = np.concatenate([onward, np.where(tips & 1, there, own)])
    # What is cut by none of these strokes passes behind something else, or out of the picture.
    held = np.zeros((len(bounds) - 1, 2), np.bool_)
    held[tip_arcs, np.arange(len(cut)) & 1] = hemmed | cut & (
        np.bincount(tips, None, len(cut)) == 0
    )

    # A cut can leave a span too short to have a direction of its own.
    sizes, ways = np.diff(pieces.distances) + 1e-300, pieces.ways()
    leaving, entering = (stops[k].astype(np.int64) for k in (firsts[1:] - 1, firsts[:-1]))
    x, y, u, v = ((way / sizes)[k] for k in (leaving[a], entering[b]) for way in ways)
    # The sharpest turn away from the solid is preferred. But a line that only comes near may well
    # be on the inside, and soon part from the outline again.
    outward = np.copysign(np.sqrt(abs(2 - 2 * (x * u + y * v))), y * u - x * v)
    outward[len(onward) :] -= _TURN_PER_GAP * gaps
    forward = ~reverses(x, y, u, v)
    a, b, outward = a[forward], b[forward], outward[forward]
    steps = np.diff(spans.distances)
    stubble = steps >= roles.limits[spans.rows]
    worths = np.diff(np.append(0.0, np.cumsum(steps * ~stubble))[firsts]) / _DEAD_END
    partners = long_paths(Links(a, b, outward), worths, held)

    # Pleats lead from each inner silhouette to the next. Only an outer one may keep them.
    if (astray := np.logical_or.reduceat(stubble & roles.pleats[spans.rows], firsts[:-1])).any():
        chains, outer = chains_of(partners), np.empty(len(held), np.bool_)
        holds, closed = _tips(chains, partners, held)
        outer[chains.entries >> 1] = (holds[:, 0] & holds[:, 1] | closed)[chains.labels]
        left = ~(astray | outer)[a] & ~(astray | outer)[b]
        again = long_paths(Links(a[left], b[left], outward[left]), worths, held)
        partners = np.where(outer.repeat(2), partners, again)
    chains = chains_of(partners)
    return _joined(spans, firsts, chains, partners), *_tips(chains, partners, held)


def _tips(chains: Chains, partners: I64, held: Mask) -> tuple[Mask, Mask]:
    """Which tips of these chains of arcs are held, and which chains are closed."""
    starts = chains.starts
    tips = np.stack([chains.entries[starts[:-1]], chains.entries[starts[1:] - 1] ^ 1], axis=1)
    return held.take(tips), partners[tips[:, 0]] >= 0


def _joined(spans: Strokes, firsts: I64, chains: Chains, partners: I64) -> Strokes:
    """Tips that touch become one point of the picture, though each keeps its own depth."""
    linked = np.flatnonzero(partners[::2] >= 0)
    spans.ends[firsts[linked], :2] = spans.ends[firsts[(partners[2 * linked] >> 1) + 1] - 1, 4:6]
    arcs = chains.entries >> 1
    sizes = np.diff(firsts)[arcs].astype(np.int32)
    order, starts = ranges(firsts[arcs].astype(np.int32), sizes), starts_of(sizes)[chains.starts]
    return Strokes(spans.ends.take(order, axis=0), spans.rows[order], starts.astype(np.int64))
