"""Sorting triangles and edges into the tiles of a uniform grid, by their bounding boxes."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, F64x2, I16Out, I32Out, I32x2, I32x2Out, frozen
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.recycling import Recycler
from rasterizer.jit.simd import (
    cast,
    concat,
    pack,
    prefetch_to_write,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.visibility.grids import Bins, Grid, Tiling
from rasterizer.visibility.occlusion import corners_of
from rasterizer.visibility.records import Geometry, Region
from rasterizer.visibility.tolerances import BIN_MARGIN

DENSE = 1024  # A tile of more triangles may be worth a grid of its own. One of fewer never is.
VERY_DENSE = 2 * DENSE  # The same for a tile that is pruned.
PRUNABLE = 8 * DENSE  # The most triangles in a tile that is pruned: a power of two.
_PER_TILE = 32
_COPIES = 2  # How many tiles a triangle or edge may lie in, on average.
_SHARED = 30_000  # Fewer triangles and edges are binned before another thread would wake.
_PER_THREAD = 50_000  # Triangles and edges.
# Of so many, one in each stride tries the first grid: a prime, to fall in with no pattern.
_MANY, _STRIDE = 400_000, 127
_boxes, _members = Recycler(np.int16), Recycler(np.int32)


class Share(NamedTuple):
    """Some of the triangles, or of the edges, for one thread to bin."""

    rows: I32x2
    chosen: I32
    margin: float
    boxes: I16Out  # For each: its first column and row of tiles, then its last, which may be less.


def binned(geometry: Geometry, region: Region, threads: int, side: float = 0.0) -> Tiling:
    """The finest grid over a region that is worth having, or one of tiles within this side."""
    (left, top, right, bottom), triangles, edges = region
    if len(triangles) <= DENSE and len(edges) <= 2 * DENSE and not side:
        whole = Grid(left, top, right - left, bottom - top, 1, 1)
        return Tiling(whole, _one_bin(triangles), _one_bin(edges))
    # Off centre, so that a symmetrical model's middle line does not make ties along a border.
    left, top = left - 0.137 * side, top - 0.137 * side
    width, height, wanted = right - left, bottom - top, len(triangles) // _PER_TILE + 1
    columns = min(max(round(math.sqrt(wanted * width / height)), 1), wanted, 4096)
    rows = min(wanted // columns, 4096)
    if side:
        columns, rows = math.ceil(width / side), math.ceil(height / side)
    shares, threads = shares_of(geometry, region, threads)
    tried = shares
    if len(triangles) + len(edges) > _MANY and not side:
        few = Region(region.box, triangles[::_STRIDE].copy(), edges[::_STRIDE].copy())
        tried = shares_of(geometry, few, 1)[0]
    while True:
        grid = Grid(left, top, width / columns, height / rows, columns, rows)
        counts, across, down, areas = located(geometry, tried, grid, threads)
        boxes = sum(len(share.chosen) for share in tried)
        if tried is shares and (sum(areas) <= _COPIES * boxes or side):
            return distributed(grid, shares, counts, areas, threads)
        columns, rows = _coarser(grid, across / boxes, down / boxes, sum(areas) / boxes)
        if columns * rows < 12 and len(triangles) > DENSE:  # So few are not worth the copies.
            columns = rows = 1
        tried = shares


def shares_of(geometry: Geometry, region: Region, threads: int) -> tuple[list[Share], int]:
    """The triangles' shares, then as many of the edges, and the threads that they are worth."""
    boxes = len(region.triangles) + len(region.edges)
    threads = threads if boxes > _SHARED else 1
    parts = threading.needed(boxes, _PER_THREAD, threads)
    margin = BIN_MARGIN * geometry.tolerance.max_e
    memory, middle = _room(_boxes, 4 * boxes, boxes), 4 * len(region.triangles)
    shares = _shares(geometry.triangles, region.triangles, margin, parts, memory)
    return shares + _shares(geometry.edges, region.edges, 0.0, parts, memory[middle:]), threads


def _room(recycler: Recycler, count: int, boxes: int) -> NDArray[Any]:
    """The small grids of a large frame do not make the recycler forget the large one."""
    return recycler.take_at_least(count) if boxes > _MANY else np.empty(count, recycler.dtype)


def blank_counts(grid: Grid, shares: list[Share]) -> I32x2Out:
    return np.zeros((len(shares), grid.columns * (grid.rows + 1) + 1), np.int32)


def located(
    geometry: Geometry, shares: list[Share], grid: Grid, threads: int
) -> tuple[I32x2Out, int, int, Sequence[int]]:
    """Find the shares' boxes. Returns each share's count in each tile, the total width and height
    of all the boxes, and the total area of each share's."""
    counts = blank_counts(grid, shares)
    totals = threading.spread(
        lambda k: _locate(geometry.points, shares[k], grid, counts[k]), range(len(shares)), threads
    )
    widths, heights, areas = zip(*totals, strict=True)
    return counts, sum(widths), sum(heights), areas


def distributed(
    grid: Grid, shares: list[Share], counts: I32x2, areas: Sequence[int], threads: int
) -> Tiling:
    parts = len(shares) // 2
    starts = np.zeros((2 * parts, grid.columns * grid.rows + 1), np.int32)
    memory = _room(_members, sum(areas), sum(len(share.chosen) for share in shares))
    members = memory[: sum(areas[:parts])], memory[sum(areas[:parts]) : sum(areas)]

    def distribute(share: int) -> None:
        first = share - share % parts
        own, into = counts[first : first + parts], members[first > 0]
        _distribute(shares[share], grid.columns, own, share - first, starts[share], into)

    threading.spread(distribute, range(2 * parts), threads)
    # The last share of each kind has filled each tile to its end.
    return Tiling(grid, Bins(starts[parts - 1], members[0]), Bins(starts[-1], members[1]))


def _coarser(grid: Grid, across: float, down: float, area: float) -> tuple[int, int]:
    """Fewer columns and rows, given the mean width, height and area of a box in this grid's tiles.

    A box lies in one tile, and in one more for each line of the grid that it crosses. Crossings
    go in step with the lines, so the next grids need not be tried.
    """
    columns, rows = grid.columns, grid.rows
    corners, wide, tall = area - across - down + 1, across - 1, down - 1
    while area > _COPIES and columns * rows > 1:
        shrink = max(1.5, math.sqrt(area / _COPIES))
        if 2 * across > down or rows == 1:
            columns = max(int(columns / shrink), 1)
        if 2 * down > across or columns == 1:
            rows = max(int(rows / shrink), 1)
        x, y = (columns - 1) / max(grid.columns - 1, 1), (rows - 1) / max(grid.rows - 1, 1)
        across, down = 1 + wide * x, 1 + tall * y
        area = across + down - 1 + corners * x * y
    return columns, rows


def _one_bin(members: I32) -> Bins:
    return Bins(_ends(len(members)), members.copy())


@lru_cache(maxsize=8)
def _ends(count: int) -> I32:
    return frozen(np.array((0, count), np.int32))


def _shares(rows: I32x2, chosen: I32, margin: float, parts: int, boxes: I16Out) -> list[Share]:
    return [
        Share(rows, chosen[start:stop], margin, boxes[4 * start : 4 * stop])
        for start, stop in threading.shares(len(chosen), parts)
    ]


@helper
def _box_at(boxes: I16Out, item: int, columns: int) -> tuple[int, int, int]:
    """A box's first tile, and its width and height in tiles."""
    left, top = int(boxes[np.uint64(4 * item)]), int(boxes[np.uint64(4 * item + 1)])
    right, bottom = int(boxes[np.uint64(4 * item + 2)]), int(boxes[np.uint64(4 * item + 3)])
    return top * columns + left, right - left + 1, bottom - top + 1


@kernel
def _locate(points: F64x2, share: Share, grid: Grid, counts: I32Out) -> tuple[int, int, int]:
    """Find the `boxes`, and count them."""
    rows, chosen, margin, boxes = share
    left, top, width, height, columns, _ = grid
    origin = pack(left + margin, top + margin, left - margin, top - margin)
    scale = 1.0 / pack(width, height, width, height)
    limit = pack(columns + 1.0, grid.rows + 1.0, columns, grid.rows)
    for item in range(len(chosen)):
        p, q, r = corners_of(points, rows, chosen[item])
        a, b, c = shuffled(p, 0, 1), shuffled(q, 0, 1), shuffled(r, 0, 1)
        box = (concat(vmin(vmin(a, b), c), vmax(vmax(a, b), c)) - origin) * scale
        tiles = cast(vmin(vmax(box + 1.0, pack(1.0, 1.0, 0.0, 0.0)), limit), np.int32) - 1
        store(boxes, 4 * item, cast(tiles, np.int16))
    # A second loop, as a count whose address comes late would hold up the loads above.
    return count_boxes(share, grid, counts)


@helper
def count_boxes(share: Share, grid: Grid, counts: I32Out) -> tuple[int, int, int]:
    """Count the boxes in each tile. Returns their total width, height and area.

    Each box marks only its corners, in zeros, and the counts are the summed-area table of those.
    """
    (_, chosen, _, boxes), columns = share, grid.columns
    widths = heights = total = 0
    for item in range(len(chosen)):
        first, across, down = _box_at(boxes, item, columns)
        widths, heights, total = widths + across, heights + down, total + across * down
        counts[np.uint64(first)] += 1
        counts[np.uint64(first + across)] -= 1
        counts[np.uint64(first + down * columns)] -= 1
        counts[np.uint64(first + down * columns + across)] += 1
    along = 0
    for tile in range(columns * grid.rows):
        along += counts[tile]
        counts[tile] = along + (counts[tile - columns] if tile >= columns else 0)
    return widths, heights, total


@kernel
def _distribute(
    share: Share, columns: int, counts: I32x2, part: int, starts: I32Out, members: I32Out
) -> None:
    """One share's part of a counting sort, which leaves each tile's members in the order given.

    `counts` has a row for each share. `starts[tile + 1]` moves along this one's places in a tile.
    """
    (_, chosen, _, boxes), ends, total = share, starts[1:], 0
    for tile in range(len(ends)):
        for other in range(len(counts)):
            if other == part:
                ends[tile] = total
            total += counts[other, tile]
    for item in range(len(chosen)):
        (first, across, down), member = _box_at(boxes, item, columns), chosen[item]
        wide, tall = across - 1, down - 1
        if (
            wide | tall
        ) >> 1 == 0:  # Nearly all are 2 x 2 or less. Some corners may then be one tile.
            a, b = np.uint64(first), np.uint64(first + wide)
            c, d = np.uint64(first + tall * columns), np.uint64(first + tall * columns + wide)
            at = ends[a], ends[b], ends[c], ends[d]
            ends[a], ends[b], ends[c], ends[d] = at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1
            prefetch_to_write(members, at[0] + 16)
            for place in at:
                members[np.uint32(place)] = member
            continue
        for row in range(down):
            for tile in range(first + row * columns, first + row * columns + across):
                members[np.uint32(ends[np.uint64(tile)])] = member
                ends[np.uint64(tile)] += 1
