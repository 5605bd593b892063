"""From a drawing to pixels, in bands of rows that threads can share."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import RGBA, rgba
from rasterizer.kernels import strokes
from rasterizer.kernels.arrays import F64, U32
from rasterizer.kernels.strokes import GROUP
from rasterizer.model.spans import Spans
from rasterizer.model.style import Pen
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame

_UNSHADED = np.empty(0, np.uint8)
# Each band looks at every span, so more bands than this would gain nothing.
_MOST_BANDS = 8


def draw(drawing: Drawing, *, threads: int | None = None) -> Frame:
    """Turn a drawing into pixels."""
    (width, height), style = drawing.size, drawing.style
    left, top, right, bottom = drawing.projection.window
    layers = [drawing.seen]
    if style.hidden in ("dashed", "dim"):
        layers.insert(0, drawing.unseen)
    pixels = np.empty(width * height + GROUP, np.uint32)
    background = _packed(rgba(style.background))

    def paint(rows: tuple[int, int]) -> None:
        first, last = rows
        band = pixels[first * width :]
        strokes.fill(band[: (last - first) * width], background)
        box = np.array([left, max(top, first), right, min(bottom, last), width, first], np.int64)
        if box[1] < box[3]:
            plane = np.zeros((last - first) * width + GROUP, np.uint8)
            for points, pairs, starts, pens in layers:
                runs = starts, *_pen_arrays(pens), style.antialias
                strokes.draw_runs(points, pairs, _UNSHADED, *runs, box, plane, band)

    bands = _bands(drawing.seen, width, height, threading.count(threads))
    threading.spread(paint, bands, len(bands))
    return Frame(pixels[: width * height].view(np.uint8).reshape(height, width, 4))


def _bands(spans: Spans, width: int, height: int, threads: int) -> list[tuple[int, int]]:
    """Bands with about as many spans each."""
    if threads == 1 or len(spans.pairs) + width * height // 1000 < 4000:
        return [(0, height)]
    count = min(threads, _MOST_BANDS)
    sample = spans.points[spans.pairs[:: len(spans.pairs) // 101 + 1, 0], 1]
    rows = sorted(sample.tolist()) if len(spans.pairs) > 2000 else range(height)
    cuts = (round(rows[len(rows) * part // count] / GROUP) * GROUP for part in range(1, count))
    return list(pairwise(sorted({0, height, *(cut for cut in cuts if 0 < cut < height)})))


def _packed(color: RGBA) -> int:
    return int.from_bytes(bytes(color), "little")


@lru_cache(maxsize=32)
def _pen_arrays(pens: tuple[Pen, ...]) -> tuple[U32, F64]:
    colors = np.array([_packed(pen.color) for pen in pens], np.uint32)
    return colors, np.array([pen.width for pen in pens], np.float64)
