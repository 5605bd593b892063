"""From a drawing to pixels, on several threads.

As a rule each thread takes a band of rows (sort-first), and so must look at every span. A pen with
very many spans is shared out by spans instead (sort-last): each thread inks a plane of its own, and
the greatest coverage of all the planes is what one plane would have held.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import packed, rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import layers_of
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64, I64, U8, U32, F64x2, I32x2
from rasterizer.jit.recycling import Recycler
from rasterizer.raster import strokes, tinting
from rasterizer.raster.blending import GROUP, STRIP, Band
from rasterizer.raster.runs import BLEND, INK, draw_runs
from rasterizer.readers.images import Pixels
from rasterizer.scene.style import Pen

# Each band looks at every span, so more bands than this would gain little.
_MOST_BANDS = 16
# Spans, counting a thousand pixels as one, below which another thread costs more than it saves.
_SHARED = 1500
# A plane costs as much to clear and merge as looking at one span for each so many of its columns.
_COLUMNS_TO_A_SPAN = 3
_CHUNK = 1 << 14  # The spans that a thread takes at a time.
_frames, _planes = Recycler(np.uint32), Recycler(np.uint32, blank=True)
_own_planes = Recycler(np.uint32)

# A step paints a band. It first fills the rows from a given one on, and says how far that has got.
Step = Callable[[Band, int], int]


def paint(artwork: Artwork, backdrop: Pixels | None, threads: int) -> Pixels:
    """The artwork on the style's background, or on a copy of a picture of its size."""
    (width, height), style = artwork.size, artwork.style
    left, top, right, bottom = artwork.window
    pixels = _frames.take(width * height + GROUP)
    frame = pixels[: width * height].view(np.uint8).reshape(height, width, 4)
    if backdrop is not None:
        frame[:] = backdrop
    background, plane_width = packed(rgba(style.background)), width + 2 * GROUP
    plane = _planes.take((height // STRIP + 1) * plane_width)

    def band_of(first: int, last: int) -> Band:
        box = left, max(top, first), right, min(bottom, last)
        columns = plane[first // STRIP * plane_width :]
        return Band(
            *box, plane_width, width, last, background, columns.view(np.uint8), columns, pixels
        )

    steps: list[Step] = []
    if artwork.solids:  # A plain picture does not wait for these modules.
        from rasterizer.raster.filling import filler

        steps += [filler(solid, style.antialias, threads) for solid in artwork.solids]
    shared, tint_planes = False, tinting.planes_for(len(plane)) if artwork.tints else None
    many = max(len(plane) // _COLUMNS_TO_A_SPAN, _CHUNK)
    for spans, shades, colors in layers_of(artwork, on_background=backdrop is None):
        runs = _Runs(*spans[:2], shades, spans.starts, *_pen_arrays(spans.pens), style.antialias)
        if colors is not None and tint_planes is not None:
            steps.append(partial(_draw_tinted, runs, colors, tint_planes, len(plane)))
        elif threads > 1 and len(runs.widths) == 1 and len(runs.pairs) > many:
            steps.append(partial(_merge, runs, top, _inked(runs, band_of(0, height), threads)))
            shared = True
        else:
            steps.append(partial(_draw, runs))

    def paint_band(rows: tuple[int, int]) -> None:
        band, cleared = band_of(*rows), rows[backdrop is not None]
        for step in steps:
            cleared = step(band, cleared)

    bands = _bands(None if shared else artwork.seen, width, height, threads)
    threading.spread(paint_band, bands, len(bands))
    return frame


class _Runs(NamedTuple):
    """The first arguments of `draw_runs`."""

    points: F64x2
    pairs: I32x2
    shades: U8
    starts: I64
    colors: U32
    widths: F64
    antialias: bool


def _draw(runs: _Runs, band: Band, cleared: int) -> int:
    draw_runs(*runs, band, cleared, _scratch(), INK | BLEND)
    return band.last_row


def _draw_tinted(
    runs: _Runs, colors: U32, planes: U32, columns: int, band: Band, cleared: int
) -> int:
    tints = tinting.tints_from(band, planes, columns - len(band.columns))
    tinting.draw_tinted_runs(*runs, band, cleared, _scratch(), colors, tints)
    return band.last_row


def _inked(runs: _Runs, whole: Band, threads: int) -> U32:
    """Planes that hold between them the ink of one run. Each starts at the window's top strip."""
    count, size = len(runs.pairs), len(whole.columns)
    workers = min(threads, 2 + 4 * count * _COLUMNS_TO_A_SPAN // size)
    planes = _own_planes.take(workers * size).reshape(workers, size)
    chunks = iter(threading.shares(count, count // _CHUNK + 1))

    def ink(plane: U32) -> None:
        plane.fill(0)
        band, scratch = whole._replace(ink=plane.view(np.uint8), columns=plane), _scratch()
        for chunk in chunks:
            some = runs._replace(starts=np.array(chunk, np.int64))
            draw_runs(*some, band, band.last_row, scratch, INK)

    threading.spread(ink, planes, workers)
    return planes


def _merge(runs: _Runs, top: int, planes: U32, band: Band, cleared: int) -> int:
    first, last = (row // STRIP - top // STRIP for row in (band.top, band.bottom + STRIP - 1))
    own, *others = planes[:, first * band.plane_width : max(first, last) * band.plane_width]
    ink = own.view(np.uint8)
    for other in others:
        np.maximum(ink, other.view(np.uint8), out=ink)
    draw_runs(*runs, band._replace(ink=ink, columns=own), cleared, _scratch(), BLEND)
    return band.last_row


def _bands(spans: Spans | None, width: int, height: int, threads: int) -> list[tuple[int, int]]:
    """Bands with about as many spans each, or with no spans to draw, as many rows."""
    if threads == 1 or (spans and len(spans.pairs) + width * height // 1000 < _SHARED):
        return [(0, height)]
    rows: Sequence[float] = range(height)
    count = min(threads, _MOST_BANDS) if spans else threads
    shares = [part / count for part in range(1, count)]
    if spans and len(spans.pairs) > 2000:
        rows = sorted(spans.points[spans.pairs[:: len(spans.pairs) // 101 + 1, 0], 1].tolist())
    elif spans and width * height < 4_000_000:  # The caller is half done before a helper wakes.
        shares = [0.6]
    cuts = (round(rows[int(len(rows) * share)] / STRIP) * STRIP for share in shares)
    return list(pairwise(sorted({0, height, *(cut for cut in cuts if 0 < cut < height)})))


def _scratch() -> strokes.Scratch:
    return strokes.Scratch(
        np.zeros(5 * strokes.BLOCK),
        np.empty(strokes.TERMS, np.float32),
        np.empty(strokes.TERMS, np.int16),
        np.empty(strokes.SPANS, np.int32),
    )


@lru_cache(maxsize=32)
def _pen_arrays(pens: tuple[Pen, ...]) -> tuple[U32, F64]:
    colors = np.array([packed(pen.color) for pen in pens], np.uint32)
    return colors, np.array([pen.width for pen in pens], np.float64)
