"""From a drawing to pixels, in bands of rows that threads can share."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import packed, rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import layers_of
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64, U32
from rasterizer.jit.recycling import Recycler
from rasterizer.raster import blending, strokes, tinting
from rasterizer.raster.blending import GROUP, STRIP
from rasterizer.raster.filling import filler
from rasterizer.readers.images import Pixels
from rasterizer.scene.style import Pen

# Each band looks at every span, so more bands than this would gain nothing.
_MOST_BANDS = 8
# Spans, counting a thousand pixels as one, below which another thread costs more than it saves.
_SHARED = 1500
_frames, _planes = Recycler(np.uint32), Recycler(np.uint32, blank=True)


def paint(artwork: Artwork, backdrop: Pixels | None, threads: int) -> Pixels:
    """The artwork on the style's background, or on a copy of a picture of its size."""
    (width, height), style = artwork.size, artwork.style
    left, top, right, bottom = artwork.window
    pixels = _frames.take(width * height + GROUP)
    frame = pixels[: width * height].view(np.uint8).reshape(height, width, 4)
    if backdrop is not None:
        frame[:] = backdrop
    background = packed(rgba(style.background))
    layers = layers_of(artwork, on_background=backdrop is None)

    fillers = [filler(solid, style.antialias, threads) for solid in artwork.solids]
    bands = _bands(artwork.seen, width, height, threads)
    plane_width = width + 2 * GROUP
    plane = _planes.take((height // STRIP + 1) * plane_width)
    tint_planes = tinting.planes_for(len(plane)) if artwork.tints else None

    def paint_band(rows: tuple[int, int]) -> None:
        first, last = rows
        box = left, max(top, first), right, min(bottom, last)
        columns, scratch = plane[first // STRIP * plane_width :], _scratch()
        arrays = columns.view(np.uint8), columns, pixels
        band = blending.Band(*box, plane_width, width, last, background, *arrays)
        cleared = first if backdrop is None else last
        for fill in fillers:
            cleared = fill(band, cleared)
        for (points, pairs, starts, pens), shades, colors in layers:
            runs = points, pairs, shades, starts, *_pen_arrays(pens), style.antialias
            if colors is None or tint_planes is None:
                strokes.draw_runs(*runs, band, cleared, scratch)
            else:
                tints = tinting.tints_from(band, tint_planes, first // STRIP * plane_width)
                tinting.draw_tinted_runs(*runs, band, cleared, scratch, colors, tints)
            cleared = last

    threading.spread(paint_band, bands, len(bands))
    return frame


def _bands(spans: Spans, width: int, height: int, threads: int) -> list[tuple[int, int]]:
    """Bands with about as many spans each."""
    if threads == 1 or len(spans.pairs) + width * height // 1000 < _SHARED:
        return [(0, height)]
    count = min(threads, _MOST_BANDS)
    rows: Sequence[float] = range(height)
    shares = [part / count for part in range(1, count)]
    if len(spans.pairs) > 2000:
        rows = sorted(spans.points[spans.pairs[:: len(spans.pairs) // 101 + 1, 0], 1].tolist())
    elif width * height < 4_000_000:  # The caller is half done by the time a helper has woken.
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
