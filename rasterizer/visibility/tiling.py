"""Sharing a region's tiles among threads, with a finer grid inside any tile that is dense."""

from collections.abc import Callable
from functools import partial
from operator import call
from typing import NamedTuple

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out
from rasterizer.jit.sharing import Queue, close, queues
from rasterizer.visibility.binning import DENSE, PRUNABLE, VERY_DENSE, binned
from rasterizer.visibility.grids import Batch, Pruned, Tiling
from rasterizer.visibility.polling import Judge, poll_tasks, scattered_first
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts

_MAX_LEVELS = 6
# Below this much work, another thread costs more than it saves. An edge counts as four triangles.
_SHARED = 10_000
# Pruning is long to compile. It pays from so many edges of a wireframe, or so many triangles.
_PRUNED_EDGES, _PRUNED_TRIANGLES = 4_000, 60_000


class Found(NamedTuple):
    cuts: list[Cuts]
    pruned: list[Pruned]
    costly: list[Batch]  # What is left of the tiles that ran out of credit.

    def extend(self, more: "Found") -> None:
        self.cuts.extend(more.cuts)
        self.pruned.extend(more.pruned)
        self.costly.extend(more.costly)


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
    threads = threads if len(region.triangles) + 4 * len(region.edges) > _SHARED else 1
    tiling = binned(geometry, region, threads)
    return grid_cuts(geometry, tiling, credit, flags, threads, judge, level)


def grid_cuts(
    geometry: Geometry,
    tiling: Tiling,
    credit: Credit,
    flags: U8Out,
    threads: int,
    judge: Judge | None = None,
    level: int = _MAX_LEVELS,
) -> Found:
    """The same, in a grid that is already filled. Unless given a `level`, it nests no other."""
    whole, triangles = tiling.batch(), len(tiling.triangles.members)
    divided = len(whole.tiles) > 1 or triangles <= PRUNABLE
    pruning = divided and worth_pruning(geometry)
    work = _Work(geometry, credit, flags)
    if triangles <= DENSE and not (pruning or judge):
        threading.spread(work.test, whole.shares(threads), threads)
        return work.found
    dense = VERY_DENSE if pruning else DENSE
    batch, nested = _without_dense(whole, dense) if level < _MAX_LEVELS else (whole, [])
    batch, polled = scattered_first(batch) if judge else (batch, 0)
    pruned = Pruned.blank(batch) if pruning else None
    others = work.deal(polled, len(batch.tiles), threads)

    tasks: list[Callable[[], object]] = []
    if judge and polled:
        share = float(batch.waiting.sum() / whole.waiting.sum())
        tasks += poll_tasks(work, batch, polled, pruned, judge, share, threads)
    for tile in nested:  # The other tasks keep the threads busy, unless one is much of the whole.
        own = threads if 4 * threads * len(tile.edges) > len(tiling.edges.members) else 1
        tasks.append(partial(work.look_into, tile, own, level + 1))
    if pruned:
        threading.spread(call, tasks + [partial(work.prune, pruned, q) for q in others], threads)
        work.found.pruned.append(pruned)
        tasks = []
    left = batch.taken(polled + batch.waiting[polled:].nonzero()[0])
    threading.spread(call, tasks + [partial(work.test, s) for s in left.shares(threads)], threads)
    return work.found


class _Work:
    """The tasks of one grid, which add to what is found."""

    def __init__(self, geometry: Geometry, credit: Credit, flags: U8Out) -> None:
        self.geometry, self.credit, self.flags = geometry, credit, flags
        self.found, self.queues, self.stopped = Found([], [], []), list[Queue](), False

    def prune(self, tiles: Pruned, queue: Queue) -> None:
        from rasterizer.visibility.pruning import pruned_cuts  # A small model never needs it.

        self.found.cuts.extend(pruned_cuts(self.geometry, tiles, self.flags, queue))

    def test(self, tiles: Batch) -> Batch:
        """Returns what ran out of credit."""
        if self.stopped or not len(tiles.tiles):
            return tiles
        cuts, left = tile_cuts(self.geometry, tiles, self.credit, self.flags)
        self.found.cuts.append(cuts)
        self.found.costly.extend([left] * bool(len(left.tiles)))
        return left

    def deal(self, start: int, stop: int, threads: int) -> list[Queue]:
        self.queues += (ends := queues(start, stop, threads))
        return ends

    def stop(self) -> None:
        self.stopped = True
        close(self.queues)

    def look_into(self, tile: Region, threads: int, level: int) -> None:
        if not self.stopped:
            self.found.extend(
                tiled_cuts(self.geometry, tile, self.credit, self.flags, threads, None, level)
            )


def _without_dense(batch: Batch, most: int) -> tuple[Batch, list[Region]]:
    """Where all tiles are full, it is the triangles that are large, and no finer grid helps."""
    starts, members = batch.tiling.triangles
    if len(members) <= most:
        return batch, []
    dense = batch.sizes() > max(most, 4 * len(members) // (len(starts) - 1))
    return (batch.taken(~dense), list(batch.taken(dense).regions())) if dense.any() else (batch, [])


def worth_pruning(geometry: Geometry) -> bool:
    edges, triangles = len(geometry.edges), len(geometry.triangles)
    return edges >= max(_PRUNED_EDGES, triangles // 2) or triangles >= _PRUNED_TRIANGLES
