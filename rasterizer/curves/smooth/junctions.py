"""Where the tips of directed strokes touch other strokes.

Tip 2s is the start of stroke s, and tip 2s + 1 its end.
"""

import numpy as np

from rasterizer.curves.smooth.graphs import Mask
from rasterizer.curves.smooth.strokes import Strokes, distinct
from rasterizer.jit.arrays import F64, I32, I64, F64x2, F64x2Out, I32Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import slot

# In pixels. Visibility joins stretches of a tenth of a pixel to their neighbours.
_TOUCHING = 0.15
_LARGEST_CELL = 4.0
_CROWD = 64  # The most tips that are tried in a cell.


def junctions(pieces: Strokes, objects: I32) -> tuple[I64, F64, F64]:
    """Tips, and the place where each touches a stroke that it could go on into, and the gap."""
    ends, rows, starts = pieces
    tip_ends = _tip_ends(starts)
    tip_spans, spots = tip_ends >> 1, ends.reshape(-1, 4).take(tip_ends, axis=0)[:, :2].copy()
    distances, labels = pieces.distances(), pieces.labels
    tips, spans, shares, gaps = _touching(pieces, spots)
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
    return tips[nearest], places[nearest], gaps[nearest]


def stopped_at(pieces: Strokes, marked: Mask, spots: F64x2) -> tuple[Strokes, Mask, Mask]:
    """Strokes broken at the spots, their tips that were `marked`, and those that are at spots."""
    if not len(spots):
        return pieces, marked, np.zeros_like(marked)
    _, spans, shares, _ = _touching(pieces, np.ascontiguousarray(spots))
    sizes = np.diff(pieces.distances())[spans]
    shares = np.where(np.minimum(shares, 1 - shares) * sizes < _TOUCHING, shares > 0.5, shares)
    (ends, rows, starts), stops = pieces.split(spans + shares)
    breaks = np.searchsorted(stops, spans + shares)
    flags = np.zeros((2, 2 * len(rows)), np.bool_)
    flags[0, _tip_ends(starts)] = marked
    flags[1, 2 * breaks[shares < 1]] = flags[1, 2 * breaks[shares > 0] - 1] = True
    starts = distinct(np.concatenate([starts, breaks]))
    return Strokes(ends, rows, starts), flags[0, _tip_ends(starts)], flags[1, _tip_ends(starts)]


def _tip_ends(starts: I64) -> I64:
    """Each tip as an end of a span: 2k for the start of span k, and 2k + 1 for its end."""
    return np.stack([2 * starts[:-1], 2 * starts[1:] - 1], axis=1).ravel()


def _touching(pieces: Strokes, spots: F64x2) -> tuple[I64, I64, F64, F64]:
    """Spots, a span that each touches, the share of the way along that, and the gap."""
    mean = pieces.distances()[-1] / len(pieces.rows)
    cell, found = min(max(mean, 4 * _TOUCHING), _LARGEST_CELL), np.empty((4 * len(spots) + 64, 4))
    while True:
        grid = np.full(4 * len(spots), -1, np.int32), np.empty(len(spots), np.int32)
        if (count := _touches(pieces.ends, spots, cell, *grid, found)) <= len(found):
            spot, span, shares, squares = found[:count].T
            return spot.astype(np.int64), span.astype(np.int64), shares, np.sqrt(squares)
        found = np.empty((count, 4))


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
