"""Scan conversion of triangles into a depth buffer.

A cell holds eight samples, each on a scanline of its own: a column of eight pixels' centres, or
eight places within one pixel. A strip is a row of cells, and a band of strips stays in the cache.

Where an edge crosses a scanline is worked out from its upper end, so both of its triangles get the
same number, and each sample belongs to exactly one of them. That is watertight with no snapping.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.camera.projection import Window
from rasterizer.drawing.solids import Ties
from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, I16Out, I32Out, I32x2, frozen
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    lowest_bit,
    ramp,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.projection.facets import corners

LANES = 8
STRIPS = 4  # To a band.
_CHUNK = 32
_NO_STRIP = 32767
_FAR_BACK = 2.0**20
_SHARED = 50_000  # Triangles, below which another thread costs more than it saves.


class Pattern(NamedTuple):
    """Where a cell's samples are, from its top left corner. It is so many `rows` of pixels high."""

    xs: F64
    ys: F64
    rows: int

    @staticmethod
    def of(xs: F64, ys: F64, rows: int = 1) -> "Pattern":
        return Pattern(frozen(xs), frozen(ys), rows)


class Sheet(NamedTuple):
    """Triangles ready to scan. One with no `labels` is labelled by its number, and a sample
    that none covers is labelled `nothing`.

    `reach` holds the first strips of a chunk of triangles and then their last, for each chunk;
    `chunk_reach` holds the same for chunks of chunks.
    """

    points: F64x2
    triangles: I32x2
    labels: I32
    nothing: int
    reach: I16Out
    chunk_reach: I16Out
    ties: Ties
    pattern: Pattern
    left: int
    right: int


class Cells(NamedTuple):
    """A band's samples. Strip s is set from column `extents[2s]` up to `extents[2s + 1]`."""

    depths: F64Out  # Reversed-Z.
    labels: I32Out
    extents: I32Out
    width: int

    @staticmethod
    def of(width: int) -> "Cells":
        count = STRIPS * width * LANES
        memory = np.empty(12 * count + 64, np.uint8)
        memory = memory[-memory.ctypes.data % 64 :]  # So that no cell straddles lines of the cache.
        depths, labels = memory[: 8 * count].view(np.float64), memory[8 * count : 12 * count].view(np.int32)
        return Cells(depths, labels, np.empty(2 * STRIPS, np.int32), width)


def sheet_of(
    points: F64x2,
    triangles: I32x2,
    labels: I32,
    nothing: int,
    ties: Ties,
    pattern: Pattern,
    window: Window,
    threads: int,
) -> Sheet:
    chunks = -(-len(triangles) // _CHUNK)
    reach = np.empty(2 * _CHUNK * chunks, np.int16)
    chunk_reach = np.full(2 * _CHUNK * -(-chunks // _CHUNK), -1, np.int16)
    arrays = frozen(points.view()), frozen(triangles.view()), frozen(labels.view())
    sheet = Sheet(*arrays, nothing, reach, chunk_reach, ties, pattern, window[0], window[2])
    shares = threading.shares(chunks, threads if len(triangles) > _SHARED else 1)
    threading.spread(
        lambda share: _find_reach(sheet, window[1], window[3], *share), shares, threads
    )
    return sheet


@kernel
def _find_reach(sheet: Sheet, top: int, bottom: int, start: int, stop: int) -> None:
    """Find the strips of these chunks' triangles. One whose box holds no sample gets none."""
    shift, count = lowest_bit(sheet.pattern.rows), len(sheet.triangles)
    spread = 0.5 - sheet.pattern.ys[0] + 1e-6  # How far samples are from their pixels' centres.
    for chunk in range(start, stop):
        highest, lowest = _NO_STRIP, -1
        for lane in range(_CHUNK):
            p, q, r = corners(sheet.points, sheet.triangles, min(chunk * _CHUNK + lane, count - 1))
            low = cast(vmin(vmin(p, q), r) + (2.0**20 + 0.5 - spread), np.int32) - 2**20
            high = cast(vmax(vmax(p, q), r) + (2.0**20 - 0.5 + spread), np.int32) - 2**20
            first, last = max(low[1], top), min(high[1], bottom - 1)
            across = max(low[0], sheet.left) <= min(high[0], sheet.right - 1)
            used = across & (first <= last) & (chunk * _CHUNK + lane < count)
            first, last = first >> shift if used else _NO_STRIP, last >> shift if used else -1
            sheet.reach[2 * _CHUNK * chunk + lane] = first
            sheet.reach[2 * _CHUNK * chunk + _CHUNK + lane] = last
            highest, lowest = min(highest, first), max(lowest, last)
        at = 2 * (chunk & -_CHUNK) + (chunk & _CHUNK - 1)
        sheet.chunk_reach[at], sheet.chunk_reach[at + _CHUNK] = highest, lowest


@helper
def _reaching(reach: I16Out, chunk: int, first: int, last: int) -> int:
    """A bit for each of a chunk that reaches a strip from `first` to `last`."""
    firsts = load(reach, 2 * _CHUNK * chunk, _CHUNK)
    return bits((firsts <= last) & (load(reach, 2 * _CHUNK * chunk + _CHUNK, _CHUNK) >= first))


@helper
def _least(lanes: Simd) -> int:
    lanes = vmin(lanes, shuffled(lanes, 4, 5, 6, 7, 0, 1, 2, 3))
    lanes = vmin(lanes, shuffled(lanes, 2, 3, 0, 1, 6, 7, 4, 5))
    return int(np.int64(vmin(lanes, shuffled(lanes, 1, 0, 3, 2, 5, 4, 7, 6))[0]))


@helper
def columns_from(crossings: Simd, left: int, right: int) -> Simd:
    """The first whole number from each crossing on, kept from `left` to `right`."""
    return right - cast(vmin(vmax(right - crossings, 0.0), float(right - left)), np.int32)


@routine
def _widen(cells: Cells, strip: int, start: int, stop: int, nothing: int) -> None:
    """Empty the cells that a strip needs in order to take in these columns."""
    low, high = cells.extents[2 * strip], cells.extents[2 * strip + 1]
    if low > high:
        low = high = start
    start, stop = max(start - 8, 0), min(stop + 8, cells.width)  # The next will need more.
    for begin, end in (start, np.int64(low)), (np.int64(high), stop):
        for column in range(begin, end):
            at = (strip * cells.width + column) * LANES
            store(cells.labels, at, (ramp(LANES) & 0) + nothing)
            store(cells.depths, at, cast(ramp(LANES) | -1, np.float64))
    cells.extents[2 * strip], cells.extents[2 * strip + 1] = min(start, low), max(stop, high)


@helper
def _scan_triangle(sheet: Sheet, cells: Cells, number: int, band: int, last: int) -> None:
    p, q, r = corners(sheet.points, sheet.triangles, number)
    p, q = (q, p) if q[1] < p[1] else (p, q)
    q, r = (r, q) if r[1] < q[1] else (q, r)
    p, q = (q, p) if q[1] < p[1] else (p, q)
    u, v, w = q - p, r - p, r - q
    upper, long, lower = u[0] / u[1], v[0] / v[1], w[0] / w[1]
    area = u[0] * v[1] - u[1] * v[0]
    per_area = 1.0 / area if abs(area) > 1e-100 else 0.0
    per_x, per_y = (u[2] * v[1] - v[2] * u[1]) * per_area, (v[2] * u[0] - u[2] * v[0]) * per_area
    least, most = vmin(vmin(p, q), r), vmax(vmax(p, q), r)
    # A tie goes to the later triangle, so that faces in one plane do not fight.
    ties = sheet.ties
    e = min(ties.e_times_w * least[3], ties.max_e)
    rate, lift = e * ties.rate, e * ties.depth
    lift += min(ties.aside * (abs(per_x) + abs(per_y)), most[2] - least[2])
    step = min(max(per_x, -1.0), 1.0)  # A steeper triangle has one sample to a scanline.
    zero = min(sheet.left, 0)
    label = int(sheet.labels[number]) if len(sheet.labels) else number
    xs, ys = load(sheet.pattern.xs, 0, LANES), load(sheet.pattern.ys, 0, LANES)
    at = 2 * (number & -_CHUNK) + (number & _CHUNK - 1)
    for strip in range(
        max(int(sheet.reach[at]), band), min(int(sheet.reach[at + _CHUNK]), last) + 1
    ):
        y = ys + float(strip * sheet.pattern.rows)
        down = y - p[1]
        a = down * long + p[0]
        b = select(y < q[1], down * upper + p[0], (y - q[1]) * lower + q[0])
        within = (y >= p[1]) & (y < r[1])
        firsts = columns_from(select(within, vmin(a, b), math.inf) - xs, sheet.left, sheet.right)
        stops = columns_from(select(within, vmax(a, b), -math.inf) - xs, sheet.left, sheet.right)
        some = firsts < stops
        if not bits(some):
            continue
        start = _least(select(some, firsts, sheet.right))
        stop = -_least(select(some, 0 - stops, 0))
        own = strip - band
        if start < cells.extents[2 * own] or stop > cells.extents[2 * own + 1]:
            _widen(cells, own, start, stop, sheet.nothing)
        # A sliver's plane is mostly noise, so each scanline starts within the corners' depths.
        z = (cast(firsts, np.float64) + xs - p[0]) * per_x + down * per_y + p[2]
        z = vmin(vmax(z, least[2]), most[2])
        level = cast(z * -rate - lift, np.float32)
        z = z + cast(start - firsts, np.float64) * step
        # A sample outside its scanline's span is pushed far back.
        since = cast(start - firsts, np.float32) * _FAR_BACK
        until = cast(stops - 1 - start, np.float32) * _FAR_BACK
        for cell in range(own * cells.width + start, own * cells.width + stop):
            old = load(cells.depths, cell * LANES, LANES)
            new = z + cast(vmin(vmin(since, until), 0.0), np.float64)
            # Adding nothing keeps LLVM from making these masked stores, which AMD's CPUs do slowly.
            store(cells.depths, cell * LANES, vmax(new, old) + 0.0)
            wins = cast(new - old, np.float32) >= level
            labels = select(wins, label, load(cells.labels, cell * LANES, LANES))
            store(cells.labels, cell * LANES, labels + zero)
            z, since, until = z + step, since + _FAR_BACK, until - _FAR_BACK


@routine
def scan_band(sheet: Sheet, cells: Cells, first: int, last: int) -> None:
    """Find the nearest triangle at each sample of the strips from `first` to `last`."""
    for strip in range(STRIPS):
        cells.extents[2 * strip], cells.extents[2 * strip + 1] = cells.width, 0
    for group in range(len(sheet.chunk_reach) // (2 * _CHUNK)):
        chunks = _reaching(sheet.chunk_reach, group, first, last)
        while chunks:
            chunk, chunks = group * _CHUNK + lowest_bit(chunks), chunks & chunks - 1
            members = _reaching(sheet.reach, chunk, first, last)
            while members:
                _scan_triangle(sheet, cells, chunk * _CHUNK + lowest_bit(members), first, last)
                members &= members - 1
