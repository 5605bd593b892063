"""Sharing a region's tiles among threads, with a finer grid inside any tile that is dense."""

from collections.abc import Callable
from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I64, U8Out
from rasterizer.jit.sharing import Queue, close, queues
from rasterizer.visibility.binning import DENSE, Batch, binned
from rasterizer.visibility.pruning import MOST_TRIANGLES, Pruned, pruned_cuts
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts

_MAX_LEVELS = 6
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.
# Pruning is long to compile. It pays from so many edges of a wireframe, or so many triangles.
_PRUNED_EDGES, _PRUNED_TRIANGLES = 4_000, 60_000
_SLOW = 50  # Tests for each edge, at which sampling is quicker.
_LEAST_POLLED, _MOST_POLLED = 8, 40  # Tiles.
_GOLDEN = np.arange(1, _MOST_POLLED + 1) * 40503 & 0xFFFF

# Given what is left of a poll, and the share of the region's edges that each polled edge stands
# for, whether to stop.
Judge = Callable[[Batch, float], bool]


class Found(NamedTuple):
    cuts: list[Cuts]
    pruned: list[Pruned]
    costly: list[Batch]  # What is left of the tiles that ran out of credit.


def tiled_cuts(
    geometry: Geometry,
    region: Region,
    credit: Credit,
    flags: U8Out,
    threads: int,
    judge: Judge | None = None,
    level: int = 0,
) -> Found:
    """What is hidden within a region.

    With a judge, a poll of scattered tiles goes first, and no other task waits for it. If the judge
    says to stop, the result and the flags are of no use.
    """
    threads = threads if len(region.triangles) + len(region.edges) > _SHARED else 1
    whole, pruning = binned(geometry, region, threads).batch(), _worth_pruning(geometry)
    if len(whole.tiles) == 1 and not pruning and len(region.triangles) <= DENSE:
        cuts, left = tile_cuts(geometry, whole, credit, flags)
        return Found([cuts], [], [left] * len(left.tiles))
    dense = MOST_TRIANGLES if pruning else DENSE
    batch, nested = _without_dense(whole, dense) if level < _MAX_LEVELS else (whole, [])
    found, polled, weight, stopped = Found([], [], []), 0, 0.0, False
    if judge and len(batch.tiles) > _LEAST_POLLED:
        polled = min(max(len(batch.tiles) // 8, _LEAST_POLLED), _MOST_POLLED)
        batch = batch.taken(_scattered_first(len(batch.tiles), polled))
        weight = float(batch.waiting.sum() / whole.waiting.sum() / batch.waiting[:polled].sum())
    others = queues(polled, len(batch.tiles), threads) if pruning else []
    pruned = Pruned.blank(batch)

    def prune(queue: Queue) -> None:
        found.cuts.extend(pruned_cuts(geometry, pruned, flags, queue))

    def test(tiles: Batch) -> Batch:
        if stopped or not len(tiles.tiles):
            return tiles
        cuts, left = tile_cuts(geometry, tiles, credit, flags)
        found.cuts.append(cuts)
        found.costly.extend([left] * bool(len(left.tiles)))
        return left

    def poll(judge: Judge) -> None:
        nonlocal stopped
        before = batch.taken(np.arange(polled))
        if pruning:
            prune(*queues(0, polled, 1))
        left = test(batch.taken(batch.waiting[:polled].nonzero()[0]))
        if pruning:  # A tile is costly too if pruning settled it, but slowly.
            slow = pruned.work[:polled] > _SLOW * before.waiting
            left = before.taken(
                slow | np.isin(before.tiles, left.tiles) if len(left.tiles) else slow
            )
        stopped = bool(len(left.tiles)) and judge(left, weight)
        if stopped and others:
            close(others[0])

    def look_into(tile: Region) -> None:
        # The other tasks keep the threads busy, unless this one is much of the whole.
        own = threads if 4 * threads * len(tile.edges) > len(region.edges) else 1
        if not stopped:
            inner = tiled_cuts(geometry, tile, credit, flags, own, None, level + 1)
            for mine, more in zip(found, inner, strict=True):
                mine.extend(more)  # type: ignore[attr-defined]

    def tests() -> list[Callable[[], object]]:
        left = (
            batch.taken(polled + batch.waiting[polled:].nonzero()[0])
            if pruning or polled
            else batch
        )
        return [partial(test, share) for share in left.shares(threads)]

    tasks = [partial(poll, judge)] if judge and polled else []
    tasks += [partial(look_into, tile) for tile in nested]
    if pruning:
        threading.spread(call, tasks + [partial(prune, queue) for queue in others], threads)
        found.pruned.append(pruned)
    threading.spread(call, tests() if pruning else tasks + tests(), threads)
    return found


def _without_dense(batch: Batch, most: int) -> tuple[Batch, list[Region]]:
    """Where all tiles are full, it is the triangles that are large, and no finer grid helps."""
    starts, members = batch.tiling.triangles
    if len(members) <= most:
        return batch, []
    dense = batch.sizes() > max(most, 4 * len(members) // (len(starts) - 1))
    return (batch.taken(~dense), list(batch.taken(dense).regions())) if dense.any() else (batch, [])


def _worth_pruning(geometry: Geometry) -> bool:
    edges, triangles = len(geometry.edges), len(geometry.triangles)
    return edges >= max(_PRUNED_EDGES, triangles // 2) or triangles >= _PRUNED_TRIANGLES


def _scattered_first(tiles: int, count: int) -> I64:
    """An order of the tiles. Steps of the golden ratio fall in with no rows or columns."""
    later = np.ones(tiles, np.bool_)
    later[_GOLDEN[:count] * tiles >> 16] = False
    return later.argsort(kind="stable")
