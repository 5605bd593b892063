"""A grid of tiles with what lies in each, and batches of its tiles to work on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, I64, I32Out, I64Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import (
    Simd,
    pack,
)
from rasterizer.visibility.records import Region

_SMALL = 50_000  # Triangles, in all the tiles.


class Grid(NamedTuple):
    left: float
    top: float
    tile_width: float
    tile_height: float
    columns: int
    rows: int


class Bins(NamedTuple):
    """Tile t holds `members[starts[t] : starts[t + 1]]`."""

    starts: I32
    members: I32Out

    def counts(self) -> I32:
        return self.starts[1:] - self.starts[:-1]


class Tiling(NamedTuple):
    grid: Grid
    triangles: Bins
    edges: Bins

    def batch(self) -> "Batch":
        """All the tiles that hold edges."""
        counts = self.edges.counts()
        tiles = counts.nonzero()[0]
        return Batch(self, tiles, counts.take(tiles))


class Batch(NamedTuple):
    """Some tiles of a grid, and how many of the last edges of each are still to do."""

    tiling: Tiling
    tiles: I64Out
    waiting: I32Out

    def taken(self, chosen: NDArray[np.bool_] | I64 | slice) -> "Batch":
        return Batch(self.tiling, self.tiles[chosen], self.waiting[chosen])

    def shares(self, threads: int) -> list["Batch"]:
        """Tiles differ much in cost, so each thread takes several shares. In a small model that
        would be mostly Python, so each takes one, from all over the picture."""
        if threads == 1 or len(self.tiles) == 1:
            return [self] * bool(len(self.tiles))
        if len(self.tiles) > 16 * threads and len(self.tiling.triangles.members) < _SMALL:
            return [self.taken(np.arange(k, len(self.tiles), threads)) for k in range(threads)]
        return [self.taken(slice(*share)) for share in threading.tapered(len(self.tiles), threads)]

    def sizes(self) -> I32:
        """The triangles in each tile."""
        starts = self.tiling.triangles.starts
        return starts[1:].take(self.tiles) - starts.take(self.tiles)

    def regions(self) -> Iterator[Region]:
        (left, top, width, height, columns, _), triangles, edges = self.tiling
        for tile, waiting in zip(self.tiles.tolist(), self.waiting.tolist(), strict=True):
            x, y = left + tile % columns * width, top + tile // columns * height
            members = triangles.members[triangles.starts[tile] : triangles.starts[tile + 1]]
            chosen = edges.members[: edges.starts[tile + 1]][-waiting:]
            yield Region((x, y, x + width, y + height), members, chosen)


class Pruned(NamedTuple):
    """Some tiles, and what pruning did in each."""

    batch: Batch
    hidden: I32Out  # How many of its first edges are hidden within it.
    work: I32Out  # In tests of a pair.

    @staticmethod
    def blank(batch: Batch) -> "Pruned":
        return Pruned(batch, *np.zeros((2, len(batch.tiles)), np.int32))


@helper
def contents(batch: Batch, item: int) -> tuple[Simd, I32Out, I32Out]:
    """One of `batch.regions()`, for kernels. The box is mirrored."""
    (grid, triangles, edges), tile = batch.tiling, batch.tiles[item]
    left = grid.left + tile % grid.columns * grid.tile_width
    top = grid.top + tile // grid.columns * grid.tile_height
    box, end = (
        pack(left, top, -left - grid.tile_width, -top - grid.tile_height),
        edges.starts[tile + 1],
    )
    members = triangles.members[triangles.starts[tile] : triangles.starts[tile + 1]]
    return box, members, edges.members[end - batch.waiting[item] : end]
