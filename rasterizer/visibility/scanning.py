"""Binning by scan conversion, for long thin triangles, whose boxes are mostly empty."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import F64x2, I16Out, I32Out, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import pack, store
from rasterizer.visibility.binning import (
    Share,
    blank_counts,
    count_boxes,
    distributed,
    located,
    shares_of,
)
from rasterizer.visibility.grids import Batch, Grid, Tiling
from rasterizer.visibility.occlusion import corners_of
from rasterizer.visibility.records import Geometry, Region
from rasterizer.visibility.soa import span_between
from rasterizer.visibility.tiles import Credit
from rasterizer.visibility.tiling import Found, grid_cuts

_TRIAL = 64  # Columns and rows of the grid that measures the boxes.
_PER_TILE = 256  # Triangles, as planned.
_LEAST_CROSSED, _MOST_CROSSED = 1.5, 8.0  # Columns, and as many rows, by a mean triangle.
_SLACK = 1e-9  # In tiles: more than rounding moves a border.


class Fullness(NamedTuple):
    """The most triangles that an edge may meet for a grid to be of use, on average."""

    in_a_tile: float = math.inf
    in_all: float = math.inf


def scanned_cuts(
    geometry: Geometry,
    batches: list[Batch],
    credit: Credit,
    most: Fullness,
    flags: U8Out,
    threads: int,
) -> tuple[Found, list[Batch]]:
    """What is hidden in the tiles that are worth a grid of this kind, and the other tiles."""
    found, tiles, others = Found([], [], []), [], []
    for batch in batches:
        sizes = batch.sizes()
        full = (sizes > 2 * _PER_TILE) & (4 * batch.waiting > sizes)
        tiles += [batch.taken(slice(k, k + 1)) for k in full.nonzero()[0].tolist()]
        others += [batch.taken(~full)] * (not full.all())
    own = threads if len(tiles) < threads else 1

    def work(tile: Batch) -> None:
        if tiling := scanned(geometry, next(tile.regions()), own, most):
            found.extend(grid_cuts(geometry, tiling, credit, flags, own))
        else:
            others.append(tile)

    threading.spread(work, tiles, threads)
    return found, others


def scanned(geometry: Geometry, region: Region, threads: int, most: Fullness) -> Tiling | None:
    """A grid whose tiles are shorter than the triangles, unless they would be too full."""
    (left, top, right, bottom), triangles, edges = region
    width, height, boxes = right - left, bottom - top, len(triangles) + len(edges)
    shares, threads = shares_of(geometry, region, threads)
    trial = Grid(left, top, width / _TRIAL, height / _TRIAL, _TRIAL, _TRIAL)
    _, across, down, _ = located(geometry, shares, trial, threads)
    wide, tall = across / boxes / _TRIAL, down / boxes / _TRIAL
    # Crossing k columns and k rows, a triangle lies in 2k tiles, so each holds 2·overlaps/k.
    overlaps = len(triangles) * wide * tall
    crossed = min(max(2 * overlaps / _PER_TILE, _LEAST_CROSSED), _MOST_CROSSED)
    columns, rows = math.ceil(crossed / wide), math.ceil(crossed / tall)
    grid = Grid(left, top, width / columns, height / rows, columns, rows)
    counts = blank_counts(grid, shares)

    def scan(k: int) -> Share:
        share, count, room = shares[k], int(len(shares[k].chosen) * (crossed + 2)), -1
        while count > room:
            room = count
            runs = np.empty(room, np.int32), np.empty(4 * room, np.int16)
            count = _scan(geometry.points, share, grid, *runs, counts[k])
        return Share(share.rows, runs[0][:count], share.margin, runs[1])

    shares = threading.spread(scan, range(len(shares)), threads)
    tiles = counts[:, : columns * rows]
    faces, lines = tiles.reshape(2, -1, columns * rows).sum(1)
    if faces @ lines > min(most.in_a_tile * lines.sum(), most.in_all * len(edges)):
        return None
    return distributed(grid, shares, counts, tiles.sum(1).tolist(), threads)


@kernel
def _scan(
    points: F64x2, share: Share, grid: Grid, items: I32Out, boxes: I16Out, counts: I32Out
) -> int:
    """List each item's run of tiles in each row. Returns their number, and counts them if they
    fit."""
    rows, chosen, margin, _ = share
    origin = pack(grid.left, grid.top, 0.0, 0.0)
    scale = pack(1 / grid.tile_width, 1 / grid.tile_height, 0.0, 0.0)
    wide, tall, count = margin * scale[0] + _SLACK, margin * scale[1] + _SLACK, 0
    for item in chosen:
        p, q, r = corners_of(points, rows, item)
        p, q, r = (p - origin) * scale, (q - origin) * scale, (r - origin) * scale
        first = int(min(max(min(p[1], q[1], r[1]) - tall, 0.0), grid.rows))
        end = int(min(max(max(p[1], q[1], r[1]) + tall + 1, 0.0), grid.rows))
        for row in range(first, end):
            low, high = span_between(p, q, r, row - tall, row + 1 + tall)
            left = int(min(max(low - wide, 0.0), grid.columns))
            right = int(min(max(high + wide + 1, 0.0), grid.columns))
            if count < len(items):
                items[count] = item
                store(boxes, 4 * count, pack(np.int16(left), row, right - 1, row))
            count += int(left < right)
    if count <= len(items):
        count_boxes(Share(rows, items[:count], margin, boxes), grid, counts)
    return count
