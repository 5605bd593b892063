"""Sharing a region's tiles among threads, with a finer grid inside any tile that is dense."""

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out
from rasterizer.visibility.binning import DENSE, Batch, binned
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts

_MAX_LEVELS = 6
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.


def tiled_cuts(
    geometry: Geometry, region: Region, credit: Credit, flags: U8Out, threads: int, level: int = 0
) -> tuple[list[Cuts], list[Batch]]:
    """The cuts within a region, and what is left of the tiles that proved too costly."""
    threads = threads if len(region.triangles) + len(region.edges) > _SHARED else 1
    batch = binned(geometry, region, threads).batch()
    nested: list[Region] = []
    if len(region.triangles) > DENSE and level < _MAX_LEVELS:
        # Where all tiles are full, it is the triangles that are large, and no finer grid helps.
        starts, members = batch.tiling.triangles
        dense = batch.sizes() > max(DENSE, 4 * len(members) // (len(starts) - 1))
        nested, batch = list(batch.taken(dense).regions()), batch.taken(~dense)

    def work(task: Region | Batch) -> tuple[list[Cuts], list[Batch]]:
        if isinstance(task, Region):
            return tiled_cuts(geometry, task, credit, flags, threads, level + 1)
        cuts, left = tile_cuts(geometry, task, credit, flags)
        return [cuts], [left] * bool(len(left.tiles))

    tasks: list[Region | Batch] = [*nested, *batch.shares(threads)]
    found = threading.spread(work, tasks, threads)
    return [cuts for own, _ in found for cuts in own], [left for _, own in found for left in own]
