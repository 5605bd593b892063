"""Sorting triangles or edges into the tiles of a grid, by their boxes."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, I16Out, I32Out, I32x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, load, pack, store, vmax, vmin
from rasterizer.visibility.occlusion import corners_of


class Grid(NamedTuple):
    left: float
    top: float
    tile_width: float
    tile_height: float
    columns: int
    rows: int


@helper
def tiles_under(low: Simd, high: Simd, margin: float, grid: Grid) -> Simd:
    """The first column and row, then the last, that a box touches. Perhaps last < first."""
    box = pack(low[0], low[1], high[0], high[1])
    left, top = grid.left, grid.top
    box = box - pack(left + margin, top + margin, left - margin, top - margin)
    across, down = 1.0 / grid.tile_width, 1.0 / grid.tile_height
    box = vmax(box * pack(across, down, across, down) + 1.0, pack(1.0, 1.0, 0.0, 0.0))
    limit = pack(grid.columns + 1.0, grid.rows + 1.0, grid.columns, grid.rows)
    return cast(vmin(box, limit), np.int32) - 1


@kernel
def locate(
    points: F64x2, rows: I32x2, chosen: I32, margin: float, grid: Grid, boxes: I16Out
) -> tuple[int, int, int]:
    """Give each chosen row its tiles. Returns the sums of their columns, rows and numbers."""
    columns = lines = total = 0
    for item in range(len(chosen)):
        p, q, r = corners_of(points, rows, chosen[item])
        box = tiles_under(vmin(vmin(p, q), r), vmax(vmax(p, q), r), margin, grid)
        store(boxes, 4 * item, cast(box, np.int16))
        across, down = int(box[2] - box[0]) + 1, int(box[3] - box[1]) + 1
        columns, lines, total = columns + across, lines + down, total + across * down
    return columns, lines, total


@kernel
def distribute(chosen: I32, boxes: I16Out, columns: int, starts: I32Out, members: I32Out) -> None:
    """List each tile's rows at `members[starts[tile] : starts[tile + 1]]`.

    `starts` comes filled with zeros, and has one place to spare.
    """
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
