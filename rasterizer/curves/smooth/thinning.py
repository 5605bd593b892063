"""Leaving out strokes that are short, or that only double others."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.graphs import Mask
from rasterizer.curves.smooth.strokes import Strokes
from rasterizer.jit.arrays import F64, I64, U8, F64x2, I32Out, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import slot

_STEP = 2.0  # Pixels between the samples that stand for a stroke.
_CROWD = 256  # The most samples that are tried in a cell.


class Terms(NamedTuple):
    """For each stroke: on what terms it is drawn.

    Strokes come by rank, and then longest first. One is drawn if it has `needs` pixels that are
    clear of those drawn before it: all of it if it is `whole`, or else each such stretch.
    """

    ranks: I64
    needs: F64
    whole: Mask


def thinned(strokes: Strokes, terms: Terms, rooms: F64) -> tuple[F64x2, I64]:
    """The ends and rows of the spans to draw.

    `rooms` gives, for each row, how far from other ink it must be to be clear; -1 if it never is.
    """
    distances = strokes.distances()
    sizes = np.diff(distances[strokes.starts])
    counts = (sizes / _STEP).astype(np.int64) + 1
    firsts = np.concatenate([[0], np.cumsum(counts)])
    labels, strides = np.arange(len(counts)).repeat(counts), sizes / counts

    def places(samples: I64, offset: float) -> tuple[I64, F64]:
        """The span, and the share of it, that is so far on from the start of these samples."""
        own = labels[samples]
        along = distances[strokes.starts[own]] + (samples - firsts[own] + offset) * strides[own]
        spans = np.searchsorted(distances, along, "right") - 1
        spans = np.minimum(np.maximum(spans, strokes.starts[own]), strokes.starts[own + 1] - 1)
        shares = (along - distances[spans]) / (distances[spans + 1] - distances[spans] + 1e-300)
        return spans, np.minimum(shares, 1.0)

    spans, shares = places(np.arange(len(labels)), 0.5)
    spots = (
        strokes.ends[:, :2].take(spans, axis=0) + strokes.ways.take(spans, axis=0) * shares[:, None]
    )
    kept, own_rooms = np.zeros(len(spots), np.uint8), rooms[strokes.rows[spans]]
    order, needs = np.lexsort((-sizes, terms.ranks)), terms.needs / (strides + 1e-300)
    grid = np.full(2 * len(spots), -1, np.int32), np.empty(len(spots), np.int32)
    cell = 2 * max(float(own_rooms.max()), _STEP)
    _thin(spots, own_rooms, firsts, order, needs, terms.whole.view(np.uint8), cell, *grid, kept)

    # Each stretch starts where a stroke does, or where the samples' verdict changes.
    changes = np.flatnonzero((kept[1:] != kept[:-1]) & (labels[1:] == labels[:-1])) + 1
    cuts = np.add(*places(changes, 0.0))
    pieces, stops = strokes.split(cuts)
    order = np.argsort(openings := np.concatenate([firsts[:-1], changes]), kind="stable")
    bounds = np.searchsorted(stops, np.concatenate([strokes.starts[:-1], cuts])[order])
    drawn = np.flatnonzero(kept[openings[order]].repeat(np.diff(bounds, append=len(pieces.rows))))
    return pieces.ends.take(drawn, axis=0), pieces.rows[drawn]


@kernel
def _thin(
    spots: F64x2,
    rooms: F64,
    firsts: I64,
    order: I64,
    needs: F64,
    whole: U8,
    cell: float,
    latest: I32Out,
    earlier: I32Out,
    kept: U8Out,
) -> None:
    """Mark the samples that are drawn. `needs` counts samples.

    `latest` is a hash table of the last sample drawn in each cell; `earlier` leads to the others.
    """
    for stroke in order:
        start, stop, clear = firsts[stroke], firsts[stroke + 1], 0
        for sample in range(start, stop):
            x, y, room = spots[sample, 0], spots[sample, 1], rooms[sample]
            free = room >= 0
            for i in range(int((x - room) / cell), int((x + room) / cell) + 1):
                for j in range(int((y - room) / cell), int((y + room) / cell) + 1):
                    other, tried = latest[slot(i, j, len(latest))], 0
                    while other >= 0 and free and tried < _CROWD:
                        dx, dy = spots[other, 0] - x, spots[other, 1] - y
                        free = dx * dx + dy * dy >= room * room
                        other, tried = earlier[other], tried + 1
            clear = clear + free if free or whole[stroke] else 0
            if clear >= needs[stroke] and whole[stroke]:
                for drawn in range(start, stop):
                    kept[drawn] = 1
                break
            if clear >= needs[stroke]:
                for drawn in range(
                    sample if kept[sample - clear + 1] else sample - clear + 1, sample + 1
                ):
                    kept[drawn] = 1
        for sample in range(start, stop):
            if kept[sample]:
                at = slot(int(spots[sample, 0] / cell), int(spots[sample, 1] / cell), len(latest))
                earlier[sample], latest[at] = latest[at], sample
