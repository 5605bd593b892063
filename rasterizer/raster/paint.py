"""From a drawing to pixels, in bands of rows that threads can share."""

import os
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import packed, rgba
from rasterizer.drawing.chains import dashed
from rasterizer.drawing.fading import faded
from rasterizer.drawing.overlaps import without_overlaps
from rasterizer.drawing.spans import Spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, U8, U32
from rasterizer.jit.recycling import Recycler
from rasterizer.limits import Size
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame, Picture
from rasterizer.raster import blending, strokes
from rasterizer.raster.blending import GROUP, STRIP
from rasterizer.readers.images import Pixels, pixels_of
from rasterizer.scene.style import Pen

_UNSHADED = np.empty(0, np.uint8)
# Each band looks at every span, so more bands than this would gain nothing.
_MOST_BANDS = 8
# Spans, counting a thousand pixels as one, below which another thread costs more than it saves.
_SHARED = 1500
_frames, _planes = Recycler(np.uint32), Recycler(np.uint32, blank=True)


def draw(drawing: Drawing, *, over: Picture | None = None, threads: int | None = None) -> Frame:
    """Turn a drawing into pixels, on the style's background or `over` a copy of a picture."""
    if not isinstance(drawing, Drawing):
        raise RasterizerError(
            f"draw takes the Drawing that trace gives, not {type(drawing).__name__}"
        )
    (width, height), style = drawing.size, drawing.style
    left, top, right, bottom = drawing.projection.window
    pixels = _frames.take(width * height + GROUP)
    frame = pixels[: width * height].view(np.uint8).reshape(height, width, 4)
    if over is not None:
        frame[:] = _backdrop(over, drawing.size)
    background = packed(rgba(style.background))
    layers = _layers(drawing, solid=over is None and background >> 24 == 255)

    bands = _bands(drawing.seen, width, height, threading.count(threads))
    plane_width = width + 2 * GROUP
    plane = _planes.take((height // STRIP + 1) * plane_width)

    def paint(rows: tuple[int, int]) -> None:
        first, last = rows
        box = left, max(top, first), right, min(bottom, last)
        columns, scratch = plane[first // STRIP * plane_width :], _scratch()
        arrays = columns.view(np.uint8), columns, pixels
        band = blending.Band(*box, plane_width, width, last, background, *arrays)
        cleared = first if over is None else last
        for (points, pairs, starts, pens), shades in layers:
            runs = starts, *_pen_arrays(pens), style.antialias
            strokes.draw_runs(points, pairs, shades, *runs, band, cleared, scratch)
            cleared = last

    threading.spread(paint, bands, len(bands))
    return Frame(frame)


def _backdrop(picture: Picture, size: Size) -> Pixels:
    pixels = pixels_of(picture)
    if (found := pixels.shape[1::-1]) != size:
        raise RasterizerError(
            "the picture to draw over is {}x{}, but the drawing is {}x{}".format(*found, *size),
            picture if isinstance(picture, str | os.PathLike) else None,
        )
    return pixels


def _layers(drawing: Drawing, *, solid: bool) -> list[tuple[Spans, U8]]:
    """The spans to paint, the lowest first, and their shades.

    `solid` says that they are drawn on one opaque colour.
    """
    style, layers = drawing.style, [drawing.seen]
    if style.hidden in ("dashed", "dim") and len(drawing.unseen.pairs):
        seen, unseen = without_overlaps(drawing.seen, drawing.unseen, nearest=style.depth_cue > 0)
        layers.insert(0, dashed(unseen, seen, style) if style.hidden == "dashed" else unseen)
    if not style.depth_cue:
        return [(spans, _UNSHADED) for spans in layers]
    shaded = [faded(spans, drawing.projection, drawing.hull, style.depth_cue) for spans in layers]
    if len(layers) > 1 and solid:  # Or hidden lines would show through the faded ones.
        blanks = tuple(Pen(rgba(style.background), pen.width) for pen in drawing.seen.pens)
        shaded.insert(1, (drawing.seen._replace(pens=blanks), _UNSHADED))
    return shaded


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
