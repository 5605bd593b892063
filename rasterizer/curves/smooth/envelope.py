"""Joining the visible pieces of a mesh's silhouette into long strokes.

A mesh's silhouette zigzags in depth, so it is seen as short pieces that overlap like roof tiles:
each passes behind the next at a T-junction. A stroke that turns onto the stem of each T follows
their outer envelope, which is the true outline. What it passes by is left as strokes of its own.

Spans are directed, so that the solid is on the side where the cross product is positive. Tip 2s is
the start of stroke s, and tip 2s + 1 its end.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.graphs import Mask, chains_of
from rasterizer.curves.smooth.paths import long_paths
from rasterizer.curves.smooth.strokes import Strokes, distinct
from rasterizer.jit.arrays import F64, I32, I64, F64x2, F64x2Out, I32Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import slot
from rasterizer.mesh.topology import ranges

# In pixels. Visibility joins stretches of a tenth of a pixel to their neighbours.
_TOUCHING = 0.15
_HELD = 1e3  # What it is worth to end a stroke where something else takes over.
_CROWD = 64  # The most tips that are tried in a cell.


class Envelope(NamedTuple):
    strokes: Strokes
    closed: Mask
    held: Mask  # (n, 2): the tips at which a stroke does not end of its own accord.


def envelope_of(pieces: Strokes, objects: I32, strong: Mask, cut: Mask, held: Mask) -> Envelope:
    """`objects` and `strong` go by the strokes' rows. `cut` marks the tips that are no vertices,
    and `held` those from which another kind of line goes on."""
    tips, places = _junctions(pieces, objects)
    # What is cut by none of these strokes passes behind something else, or out of the picture.
    held = held | cut & (np.bincount(tips, minlength=len(cut)) == 0)
    spans, stops = pieces.split(places)

    # An arc is a stretch between junctions. Each offer is to go on from arc a to arc b.
    bounds = distinct(np.concatenate([pieces.starts, places]))
    firsts, openings = np.searchsorted(stops, bounds), np.searchsorted(bounds, pieces.starts)
    tip_arcs = np.stack([openings[:-1], openings[1:] - 1], axis=1).ravel()
    inner = np.ones(len(bounds), np.bool_)
    inner[openings] = False
    onward, there, own = np.flatnonzero(inner), np.searchsorted(bounds, places), tip_arcs[tips]
    a = np.concatenate([onward - 1, np.where(tips & 1, own, there - 1)])
    b = np.concatenate([onward, np.where(tips & 1, there, own)])
    stems = np.concatenate([np.zeros(len(onward)), cut[tips]])

    steps = np.diff(spans.distances())
    worth = np.add.reduceat(steps * strong[spans.rows], firsts[:-1])
    ways = spans.ways / (steps + 1e-300)[:, None]
    u, v = ways[firsts[a + 1] - 1], ways[firsts[b]]
    # This grows with the turn away from the solid, from -2 to 2.
    outward = np.copysign(
        1 - u[:, 0] * v[:, 0] - u[:, 1] * v[:, 1], u[:, 1] * v[:, 0] - u[:, 0] * v[:, 1]
    )
    safe = np.zeros((len(worth), 2), np.bool_)
    safe[tip_arcs, np.arange(len(held)) & 1] = held
    preferred = np.lexsort((-4 * stems - outward, a))
    # The leftmost arc is on the outer outline, so the search goes round that first.
    seeds = np.argsort(np.minimum.reduceat(spans.ends[:, 0], firsts[:-1]), kind="stable")
    partners = long_paths(a[preferred], b[preferred], worth + _HELD * safe[:, 1], seeds)

    chains = chains_of(partners)
    arcs, limits = chains.entries >> 1, chains.starts
    sizes = np.diff(firsts)[arcs]
    order = ranges(firsts[arcs].astype(np.int32), sizes.astype(np.int32))
    starts = np.concatenate([[0], np.cumsum(sizes)])[limits]
    first, last = arcs[limits[:-1]], arcs[limits[1:] - 1]
    closed = partners[2 * first] >= 0
    # Tips that touch become one point of the picture, though each keeps its own depth.
    ends, before = spans.ends.take(order, axis=0), np.arange(-1, len(order) - 1)
    before[starts[:-1]] = starts[1:] - 1
    joints = ends[before, 4:6]
    joints[starts[:-1][~closed]] = ends[starts[:-1][~closed], :2]
    ends[:, :2] = joints
    held = np.stack([safe[first, 0], safe[last, 1]], axis=1)
    return Envelope(Strokes(ends, spans.rows[order], starts), closed, held)


def _junctions(pieces: Strokes, objects: I32) -> tuple[I64, F64]:
    """Tips, and the place where each touches a stroke that it could go on into."""
    ends, rows, starts = pieces
    tip_spans = np.stack([starts[:-1], starts[1:] - 1], axis=1).ravel()
    spots = np.hstack([ends[starts[:-1], :2], ends[starts[1:] - 1, 4:6]]).reshape(-1, 2)
    distances, labels = pieces.distances(), pieces.labels
    cell = max(2 * distances[-1] / len(rows), 4 * _TOUCHING)
    found = np.empty((4 * len(spots) + 64, 4))
    while True:
        grid = np.full(4 * len(spots), -1, np.int32), np.empty(len(spots), np.int32)
        if (count := _touches(ends, spots, cell, *grid, found)) <= len(found):
            break
        found = np.empty((count, 4))
    (tips, spans), (shares, gaps) = found[:count, :2].T.astype(np.int64), found[:count, 2:].T
    along = distances[spans] + (distances[spans + 1] - distances[spans]) * shares
    strokes, heads = labels[spans], (tips & 1).astype(np.bool_)
    at_start = along - distances[starts[strokes]] < _TOUCHING
    at_end = distances[starts[strokes + 1]] - along < _TOUCHING
    itself = abs(along - distances[tip_spans[tips] + heads]) < 4 * _TOUCHING
    useful = ~(itself & (strokes == tips >> 1)) & (
        np.where(heads, at_start | ~at_end, at_end | ~at_start)
    )
    useful &= objects[rows[spans]] == objects[rows[tip_spans[tips]]]
    snapped = np.where(heads, at_start, at_end)
    places = np.where(snapped, starts[strokes + ~heads], spans + shares)
    # A tip may be near several spans of a stroke. The nearest counts.
    keys = (tips * len(starts) + strokes)[useful]
    order = np.lexsort((gaps[useful], keys))
    nearest = np.flatnonzero(useful)[order[np.diff(keys[order], prepend=-1) > 0]]
    return tips[nearest], places[nearest]


@kernel
def _touches(
    ends: F64x2, spots: F64x2, cell: float, latest: I32Out, earlier: I32Out, found: F64x2Out
) -> int:
    """Rows of a spot, a span that touches it, how far along, and the squared gap. Counts them all.

    `latest` is a hash table of the last spot in each cell, and `earlier` leads on to the others.
    """
    for spot in range(len(spots)):
        at = slot(int(spots[spot, 0] / cell), int(spots[spot, 1] / cell), len(latest))
        earlier[spot], latest[at] = latest[at], spot
    count = 0
    for span in range(len(ends)):
        x, y = ends[span, 0], ends[span, 1]
        dx, dy = ends[span, 4] - x, ends[span, 5] - y
        parts = int(max(abs(dx), abs(dy)) / cell) + 1
        for part in range(parts):
            mx, my = x + dx * (part + 0.5) / parts, y + dy * (part + 0.5) / parts
            rx, ry = abs(dx) / (2 * parts) + _TOUCHING, abs(dy) / (2 * parts) + _TOUCHING
            for i in range(int((mx - rx) / cell), int((mx + rx) / cell) + 1):
                for j in range(int((my - ry) / cell), int((my + ry) / cell) + 1):
                    other, tried = latest[slot(i, j, len(latest))], 0
                    while other >= 0 and tried < _CROWD:
                        px, py = spots[other, 0] - x, spots[other, 1] - y
                        share = (px * dx + py * dy) / (dx * dx + dy * dy + 1e-300)
                        share = min(max(share, 0.0), 1.0)
                        px, py = px - share * dx, py - share * dy
                        gap = px * px + py * py
                        if gap < _TOUCHING * _TOUCHING:
                            if count < len(found):
                                found[count, 0], found[count, 1] = other, span
                                found[count, 2], found[count, 3] = share, gap
                            count += 1
                        other, tried = earlier[other], tried + 1
    return count
