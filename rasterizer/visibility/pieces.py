"""A crowded tile's edges, and the piece of each that lies within one cell."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F32Out, F64Out, I32Out, I64Out, aligned
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    concat,
    pack,
    ramp,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.visibility.cells import Layout, Scan, outline, placed, put_corners
from rasterizer.visibility.grids import Grid
from rasterizer.visibility.occlusion import (
    corners_of,
    depth_tolerance,
    edge_of,
    fetch_ahead,
    within_box,
)
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.soa import LANES, listed_fields, put_fields, slab
from rasterizer.visibility.tolerances import SAMPLED_GAP, SINGLE

SAMPLES, WORDS = 255, 4  # Along a piece; and the 64-bit words of its mask, whose last bit is 0.
SCAN_LINES = 48  # The first pieces of a cell are a grid of lines over it.
# The record of an edge or a piece: a point and a tie of depth, then a step and a tie in pixels.
# A line lies on a face that is within the one, plus the other times the face's slope.
RECORD = 8


class Edges(NamedTuple):
    """Those that reach the tile, cut to it. An edge's step is all of it."""

    scan: Scan
    records: F32Out
    numbers: I32Out
    stretches: F64Out  # For each: its start and stop in the tile, its gap, and its tie in pixels.

    @staticmethod
    def empty(count: int) -> "Edges":
        records = aligned(RECORD * (count + LANES), np.float32)
        return Edges(Scan.empty(count), records, np.empty(count, np.int32), np.empty(4 * count))


class Pieces(NamedTuple):
    """Sample k of a piece is k + 1 steps from its point, so that roots need only be truncated."""

    records: F32Out
    starts: F32Out  # As shares of its edge's stretch in the tile.
    stops: F32Out
    nears: F32Out  # Or minus infinity, if it is empty.
    fars: F32Out
    showing: I32Out  # 1 until it is all hidden.
    masks: I64Out  # A bit for each sample that is seen.

    @staticmethod
    def empty(edges: int) -> "Pieces":
        room = SCAN_LINES + edges + LANES
        a, b, c, d = np.empty((4, room), np.float32)
        return Pieces(
            aligned(RECORD * room, np.float32),
            a,
            b,
            c,
            d,
            np.empty(room, np.int32),
            aligned(WORDS * room, np.int64),
        )


@helper
def _owned(a: Simd, b: Simd, grid: Grid, tile: int) -> tuple[float, float]:
    """The stretch of an edge that is a tile's own. Windows that two tiles gave would be doubled.

    So it is measured in tiles, as binning does, where neighbours agree on each bit of their border.
    A line that lies on one belongs to the tile after it.
    """
    origin, scale = pack(grid.left, grid.top), 1.0 / pack(grid.tile_width, grid.tile_height)
    p, q = (shuffled(a, 0, 1) - origin) * scale + 1.0, (shuffled(b, 0, 1) - origin) * scale + 1.0
    corner = pack(tile % grid.columns + 1.0, tile // grid.columns + 1.0)
    first, last = within_box(p, q, concat(corner, -1.0 - corner))
    return first, first if bits(vmin(p, q) >= corner + 1.0) else last


@routine
def set_up_edges(
    geometry: Geometry, chosen: I32, grid: Grid, tile: int, layout: Layout, edges: Edges
) -> int:
    """Make the records and outlines of those that reach the tile, and return how many they are."""
    tolerance, error, count = geometry.tolerance, layout.error, 0
    blur = (abs(layout.slope[0]) + abs(layout.slope[1])) * error
    for item in range(len(chosen)):  # Two short loops keep more edges in flight than one long one.
        fetch_ahead(geometry.points, geometry.edges, chosen, item)
        number = chosen[item]
        edge = edge_of(geometry.points, geometry.edges, number, tolerance)
        first, last = _owned(edge.a, edge.b, grid, tile)
        tie = max(edge.e, error, edge.rounding)
        store(edges.stretches, 4 * count, pack(first, last, edge.gap * SAMPLED_GAP, tie))
        edges.numbers[np.uint64(count)], count = number, count + int(first < last)
    for item in range(count):
        a, b, _ = corners_of(geometry.points, geometry.edges, edges.numbers[item])
        first, last, tie = (
            edges.stretches[4 * item],
            edges.stretches[4 * item + 1],
            edges.stretches[4 * item + 3],
        )
        start = placed(a, layout)
        along = placed(b, layout) - start
        p, q, step = start + along * first, start + along * last, along * (last - first)
        bias = depth_tolerance(min(a[2], b[2]), tie, tolerance) + SINGLE * max(abs(p[2]), abs(q[2]))
        record = concat(p + pack(0.0, 0.0, 0.0, bias + blur), step + pack(0.0, 0.0, 0.0, tie / 2))
        store(edges.records, RECORD * item, cast(record, np.float32))
        put_corners(edges.scan, item, p, q, q, q)
    outline(edges.scan, count, layout)
    return count


@helper
def cut_pieces(edges: Edges, count: int, cell: tuple[int, int], pieces: Pieces) -> None:
    """Cut the cell's edges to it. A border is crossed at the same place from both of its sides."""
    listed = edges.scan.in_cell
    store(listed, count, ramp(LANES) & 0)
    for first in range(0, count, LANES):
        x, y, z, bias = listed_fields(edges.records, 0, RECORD, listed, first)
        run, rise, climb, tie = listed_fields(edges.records, 4, RECORD, listed, first)
        start, stop = x * 0.0, x * 0.0 + 1.0
        for place, rate, side in (x, run, cell[0]), (y, rise, cell[1]):
            enter, leave = slab(side - place, side + 1 - place, rate)
            start, stop = vmax(enter, start), vmin(leave, stop)
        spacing, at = (stop - start) * (1 / SAMPLES), SCAN_LINES + first
        before = start - spacing * 0.5
        point = x + run * before, y + rise * before, z + climb * before, bias
        put_fields(pieces.records, RECORD * at, RECORD, point)
        put_fields(
            pieces.records,
            RECORD * at + 4,
            RECORD,
            (run * spacing, rise * spacing, climb * spacing, tie),
        )
        store(pieces.starts, at, start)
        store(pieces.stops, at, stop)
        a, b = z + climb * start, z + climb * stop
        store(pieces.nears, at, select(start < stop, vmax(a, b), -np.inf))
        store(pieces.fars, at, vmin(a, b))


@helper
def lay_scan_lines(cell: tuple[int, int], depth: float, pieces: Pieces) -> None:
    """Half run across the cell and half down it, at a depth behind all the edges. The first
    few are spread."""
    for line in range(SCAN_LINES):
        across, aside = line & 1, (line // 2 * 7 % (SCAN_LINES // 2) + 0.5) * (2 / SCAN_LINES)
        step = pack(across / SAMPLES, (1 - across) / SAMPLES, 0.0, 0.0)
        point = (
            pack(cell[0] + aside * (1 - across), cell[1] + aside * across, depth, 0.0) - step * 0.5
        )
        store(pieces.records, RECORD * line, cast(concat(point, step), np.float32))
        pieces.nears[line] = pieces.fars[line] = depth
