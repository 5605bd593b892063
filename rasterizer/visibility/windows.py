"""The windows of a crowd's cuts as spans, a few thousand at a time.

A crowd has many times more windows than edges. A picture needs them in no order, so they can go
straight from the cache into ink, and are never all in memory as spans.
"""

import numpy as np

from rasterizer.jit.arrays import F64x2Out, frozen
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import prefetch, store
from rasterizer.visibility.occlusion import corners_of, fetch_ahead
from rasterizer.visibility.readout import MOST_ENDS
from rasterizer.visibility.records import Batches, Cuts, Geometry, is_partly_seen, windows_of

_ENDS = 1 << 14
_CUTS = 1 << 14  # In a share.
_AHEAD = 16  # Cuts.
_PAIRS = frozen(np.arange(_ENDS + MOST_ENDS, dtype=np.int32).reshape(-1, 2))


def _batches(geometry: Geometry, cuts: Cuts, edges: tuple[int, int]) -> Batches:
    points, cut = np.empty((_PAIRS.size, 4)), 0
    while cut < len(cuts.edges):
        cut, used = _place_ends(geometry, cuts, *edges, cut, points)
        yield points, _PAIRS[: used // 2]


def windows_in(geometry: Geometry, found: list[Cuts], edges: tuple[int, int]) -> list[Batches]:
    """Those on a range of edges, in shares for threads."""
    shares = []
    for numbers, stretches, flags, ends in found:
        for at in range(0, len(numbers) if len(ends) else 0, _CUTS):
            some = Cuts(numbers[at : at + _CUTS], stretches[at : at + _CUTS], flags, ends)
            shares.append(_batches(geometry, some, edges))
    return shares


@kernel
def _place_ends(
    geometry: Geometry, cuts: Cuts, first: int, end: int, cut: int, points: F64x2Out
) -> tuple[int, int]:
    """Make the points of a batch, from one cut on. Returns the next, and how many they are."""
    used = 0
    while cut < len(cuts.edges) and used < _ENDS:
        fetch_ahead(geometry.points, geometry.edges, cuts.edges, cut)
        prefetch(cuts.flags, 4 * cuts.edges[min(cut + _AHEAD, len(cuts.edges) - 1)])
        edge, (at, size) = int(cuts.edges[cut]), windows_of(cuts, cut)
        if size and first <= edge < end and is_partly_seen(cuts.flags, edge):
            a, b, _ = corners_of(geometry.points, geometry.edges, edge)
            for batch in range(0, size - 2, 8):  # Mostly one turn, which is predicted.
                for place in range(batch, batch + 8):
                    share = cuts.windows[min(at + 1 + place, at + size - 1)]
                    store(points, 4 * (used + place), a + (b - a) * share)
            used += size - 2
        cut += 1
    return cut, used
