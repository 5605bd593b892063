"""Sharing a region's tiles among threads, with a finer grid inside any tile that is dense."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out, frozen
from rasterizer.visibility.binning import DENSE, Batch, binned
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts

_MAX_LEVELS = 6
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.
_LEAST_POLLED, _MOST_POLLED = 8, 40  # Tiles.

Found = tuple[list[Cuts], list[Batch]]
# Given what is left of a poll, and the share of the region's edges that each polled edge stands
# for, whether to stop.
Judge = Callable[[Batch, float], bool]


def tiled_cuts(
    geometry: Geometry,
    region: Region,
    credit: Credit,
    flags: U8Out,
    threads: int,
    judge: Judge | None = None,
    level: int = 0,
) -> Found:
    """The cuts within a region, and what is left of the tiles that proved too costly.

    With a judge, a poll of scattered tiles goes first, and no other task waits for it. If the judge
    says to stop, the result and the flags are of no use.
    """
    threads = threads if len(region.triangles) + len(region.edges) > _SHARED else 1
    batch = whole = binned(geometry, region, threads).batch()
    nested: list[Region] = []
    if len(region.triangles) > DENSE and level < _MAX_LEVELS:
        # Where all tiles are full, it is the triangles that are large, and no finer grid helps.
        starts, members = batch.tiling.triangles
        dense = batch.sizes() > max(DENSE, 4 * len(members) // (len(starts) - 1))
        if dense.any():
            nested, batch = list(batch.taken(dense).regions()), batch.taken(~dense)
    polls, weight, stopped = [], 0.0, False
    if judge and len(batch.tiles) > _LEAST_POLLED:
        polled, share = _scattered(len(batch.tiles)), batch.waiting.sum() / whole.waiting.sum()
        polls, batch = [batch.taken(polled)], batch.taken(~polled)
        weight = float(share / polls[0].waiting.sum())

    def work(task: Region | Batch) -> Found:
        nonlocal stopped
        if stopped:
            return [], []
        if isinstance(task, Region):
            # The other tasks keep the threads busy, unless this one is much of the whole.
            own = threads if 4 * threads * len(task.edges) > len(region.edges) else 1
            return tiled_cuts(geometry, task, credit, flags, own, None, level + 1)
        cuts, left = tile_cuts(geometry, task, credit, flags)
        if judge and polls and task is polls[0] and len(left.tiles):
            stopped = judge(left, weight)
        return [cuts], [left] * bool(len(left.tiles))

    tasks: list[Region | Batch] = [*polls, *nested, *batch.shares(threads)]
    found = threading.spread(work, tasks, threads)
    return [cuts for own, _ in found for cuts in own], [left for _, own in found for left in own]


@lru_cache(maxsize=16)
def _scattered(tiles: int) -> NDArray[np.bool_]:
    """Marks some tiles. Steps of the golden ratio fall in with no rows or columns."""
    count, marks = min(max(tiles // 8, _LEAST_POLLED), _MOST_POLLED), np.zeros(tiles, np.bool_)
    marks[(np.arange(1, count + 1) * 40503 & 0xFFFF) * tiles >> 16] = True
    return frozen(marks)
