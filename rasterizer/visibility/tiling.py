"""Sharing a region's tiles among threads, with a finer grid inside any tile that is dense."""

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, U8Out, frozen
from rasterizer.visibility.binning import DENSE, binned
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Job, tile_cuts

_MAX_LEVELS = 6
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.
_CREDIT = 400_000, 500  # The tests that a tile may spend: at first, and for each edge.


def tiled_cuts(
    geometry: Geometry, region: Region, flags: U8Out, threads: int, level: int = 0
) -> tuple[list[Cuts], list[Region]]:
    """The cuts within a region, and what is left of the tiles that proved too costly."""
    threads = threads if len(region.triangles) + len(region.edges) > _SHARED else 1
    tiling = binned(geometry, region, threads)
    sizes = tiling.triangles.counts()
    todo = tiling.edges.counts().nonzero()[0].astype(np.int32)
    tasks: list[int | I32] = []
    if len(region.triangles) > DENSE and level < _MAX_LEVELS:
        # Where all tiles are full, it is the triangles that are large, and no finer grid helps.
        dense = sizes[todo] > max(DENSE, 4 * len(tiling.triangles.members) // len(sizes))
        tasks, todo = todo[dense].tolist(), todo[~dense]
    # Tiles differ much in cost, so each thread takes several shares.
    parts = 1 if threads == 1 else threads * min(3 + len(todo) // 128, 32)
    tasks += [
        todo[start:stop] for start, stop in threading.shares(len(todo), parts) if stop > start
    ]
    unfinished, fullest = np.zeros(len(sizes), np.int32), int(sizes[todo].max(initial=0))

    def work(task: int | I32) -> tuple[list[Cuts], list[Region]]:
        if isinstance(task, int):
            return tiled_cuts(geometry, tiling.region(task), flags, threads, level + 1)
        job = Job(frozen(task), fullest, *_CREDIT, unfinished)
        return [tile_cuts(geometry, tiling, job, flags)], []

    found = threading.spread(work, tasks, threads)
    left = [part for _, regions in found for part in regions]
    left += [tiling.region(tile, unfinished[tile]) for tile in unfinished.nonzero()[0].tolist()]
    return [cuts for parts, _ in found for cuts in parts], left
