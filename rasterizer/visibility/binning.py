"""Sorting triangles and edges into the tiles of a uniform grid, by their bounding boxes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, F64x2, I16Out, I32Out, I32x2, I64Out, frozen
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, load, pack, store, vmax, vmin
from rasterizer.visibility.occlusion import corners_of
from rasterizer.visibility.records import Geometry, Region
from rasterizer.visibility.tolerances import BIN_MARGIN

DENSE = 1024  # A tile of more triangles may be worth a grid of its own.
_PER_TILE = 56
_COPIES = 2  # How many tiles a triangle or edge may lie in, on average.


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
    members: I32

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
        return Batch(self, tiles, counts[tiles])


class Batch(NamedTuple):
    """Some tiles of a grid, and how many of the last edges of each are still to do."""

    tiling: Tiling
    tiles: I64Out
    waiting: I32Out

    def taken(self, chosen: NDArray[np.bool_] | slice) -> "Batch":
        return Batch(self.tiling, self.tiles[chosen], self.waiting[chosen])

    def shares(self, threads: int) -> list["Batch"]:
        """Tiles differ much in cost, so each thread takes several shares."""
        count = len(self.tiles)
        parts = min(1 if threads == 1 else threads * min(3 + count // 128, 32), count)
        return [self.taken(slice(*share)) for share in threading.shares(count, parts)]

    def sizes(self) -> I32:
        """The triangles in each tile."""
        starts = self.tiling.triangles.starts
        return starts[1:][self.tiles] - starts[self.tiles]

    def regions(self) -> Iterator[Region]:
        (left, top, width, height, columns, _), triangles, edges = self.tiling
        for tile, waiting in zip(self.tiles.tolist(), self.waiting.tolist(), strict=True):
            x, y = left + tile % columns * width, top + tile // columns * height
            members = triangles.members[triangles.starts[tile] : triangles.starts[tile + 1]]
            chosen = edges.members[: edges.starts[tile + 1]][-waiting:]
            yield Region((x, y, x + width, y + height), members, chosen)


@helper
def contents(batch: Batch, item: int) -> tuple[Simd, I32, I32]:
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


def binned(geometry: Geometry, region: Region, threads: int, side: float = 0.0) -> Tiling:
    """The finest grid over a region that is worth having, or one of tiles within this side."""
    (left, top, right, bottom), triangles, edges = region
    width, height, wanted = right - left, bottom - top, len(triangles) // _PER_TILE + 1
    columns = min(max(round(math.sqrt(wanted * width / height)), 1), wanted, 4096)
    rows = min(wanted // columns, 4096)
    if side:
        columns, rows = math.ceil(width / side), math.ceil(height / side)
    kinds = (geometry.triangles, triangles), (geometry.edges, edges)
    boxes = [np.empty(4 * len(chosen), np.int16) for _, chosen in kinds]

    def locate(kind: int) -> tuple[int, int, int]:
        margin = 0.0 if kind else BIN_MARGIN * geometry.tolerance.max_e
        return _locate(geometry.points, *kinds[kind], margin, grid, boxes[kind])

    def distribute(kind: int) -> Bins:
        starts, members = np.zeros(columns * rows + 2, np.int32), np.empty(sums[kind][2], np.int32)
        _distribute(kinds[kind][1], boxes[kind], columns, starts, members)
        return Bins(frozen(starts[:-1]), frozen(members))

    while True:
        grid = Grid(left, top, width / columns, height / rows, columns, rows)
        sums = threading.spread(locate, (0, 1), threads)
        across, down, total = map(sum, zip(*sums, strict=True))
        if total <= (allowed := _COPIES * (len(triangles) + len(edges))) or side:
            return Tiling(grid, *threading.spread(distribute, (0, 1), threads))
        shrink = max(1.5, math.sqrt(total / allowed))
        if 2 * across > down:
            columns = max(int(columns / shrink), 1)
        if 2 * down > across:
            rows = max(int(rows / shrink), 1)
        if columns * rows < 12 and len(triangles) > DENSE:  # So few are not worth the copies.
            columns = rows = 1


@kernel
def _locate(
    points: F64x2, rows: I32x2, chosen: I32, margin: float, grid: Grid, boxes: I16Out
) -> tuple[int, int, int]:
    """Give each chosen row the first column and row of its tiles, then the last, which may be
    less. Returns the sums of their widths, heights and areas."""
    left, top, across, down = grid.left, grid.top, 1.0 / grid.tile_width, 1.0 / grid.tile_height
    origin = pack(left + margin, top + margin, left - margin, top - margin)
    limit = pack(grid.columns + 1.0, grid.rows + 1.0, grid.columns, grid.rows)
    widths = heights = total = 0
    for item in range(len(chosen)):
        p, q, r = corners_of(points, rows, chosen[item])
        low, high = vmin(vmin(p, q), r), vmax(vmax(p, q), r)
        box = (pack(low[0], low[1], high[0], high[1]) - origin) * pack(across, down, across, down)
        tiles = cast(vmin(vmax(box + 1.0, pack(1.0, 1.0, 0.0, 0.0)), limit), np.int32) - 1
        store(boxes, 4 * item, cast(tiles, np.int16))
        width, height = int(tiles[2] - tiles[0]) + 1, int(tiles[3] - tiles[1]) + 1
        widths, heights, total = widths + width, heights + height, total + width * height
    return widths, heights, total


@kernel
def _distribute(chosen: I32, boxes: I16Out, columns: int, starts: I32Out, members: I32Out) -> None:
    """A counting sort into `Bins`. `starts` comes filled with zeros, and has one place to spare."""
    for placing in range(2):
        ends = starts[2 - placing :]
        for item in range(len(chosen)):
            box = cast(load(boxes, 4 * item, 4), np.int64)
            for row in range(box[1], box[3] + 1):
                for tile in range(row * columns + box[0], row * columns + box[2] + 1):
                    if placing:
                        members[ends[tile]] = chosen[item]
                    ends[tile] += 1
        for tile in range(0 if placing else len(starts) - 1):
            starts[tile + 1] += starts[tile]
