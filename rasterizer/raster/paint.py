"""From a drawing to pixels, on several threads.

As a rule each thread takes a band of rows (sort-first), and picks out the spans that reach it. A
pen with very many spans is shared out by spans instead (sort-last): each thread inks a plane of its
own, and the greatest coverage of all the planes is what one plane would have held.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from threading import local

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import packed, rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import Strokes, layers_of, run_by_run
from rasterizer.drawing.streams import Stream
from rasterizer.jit.arrays import F64, U32, frozen, to_a_line
from rasterizer.jit.recycling import Recycler
from rasterizer.raster import tinting
from rasterizer.raster.bands import balanced_bands, even_bands
from rasterizer.raster.blending import GROUP, STRIP, Band
from rasterizer.raster.blocks import Scratch
from rasterizer.raster.choosing import EVERYWHERE, Reach
from rasterizer.raster.runs import BLEND, BLEND_ONCE, INK, Runs, draw_runs
from rasterizer.readers.images import Pixels
from rasterizer.scene.style import Pen

# A plane costs as much to clear and merge as looking at one span for each so many of its columns.
_COLUMNS_TO_A_SPAN = 3
_SHARE = 1 << 14  # Fewer spans are not worth sharing out.
_UNCACHED = 1 << 20  # Pixels. A smaller frame is better left in the cache, for whoever reads it.
_frames, _planes = Recycler(np.uint32), Recycler(np.uint32, blank=True)
_own_planes = Recycler(np.uint32)

# A step paints a band. It first fills the rows from a given one on, and says how far that has got.
Step = Callable[[Band, int], int]


def paint(
    artwork: Artwork, backdrop: Pixels | None, threads: int, streams: Sequence[Stream] = ()
) -> Pixels:
    """The artwork on the style's background, or on a copy of a picture of its size.

    An artwork of plain visible lines alone may have `streams`: more spans for each of its runs.
    """
    (width, height), style = artwork.size, artwork.style
    left, top, right, bottom = artwork.window
    plane_width, on_background = width + 2 * GROUP, backdrop is None
    layers = (
        run_by_run(artwork.seen, streams)
        if streams
        else layers_of(artwork, threads, on_background=on_background)
    )
    plane = _planes.take((height // STRIP + 1) * plane_width)
    steps: list[Step] = []
    if artwork.solids:  # A plain picture does not wait for these modules.
        from rasterizer.raster.filling import filler

        steps += [filler(solid, style.antialias, threads) for solid in artwork.solids]
    pixels, background = _frames.take(width * height + GROUP), packed(rgba(style.background))
    frame = pixels[: width * height].view(np.uint8).reshape(height, width, 4)
    if backdrop is not None:
        frame[:] = backdrop

    def band_of(first: int, last: int) -> Band:
        box = left, max(top, first), right, min(bottom, last)
        columns = plane[first // STRIP * plane_width :]
        return Band(
            *box, plane_width, width, last, background, columns.view(np.uint8), columns, pixels
        )

    many = max(len(plane) // _COLUMNS_TO_A_SPAN, _SHARE)
    shared = [
        bool(stream)
        or (threads > 1 and colors is None and len(spans.pens) == 1 and len(spans.pairs) > many)
        for spans, _, colors, stream in layers
    ]
    if threads == 1:
        bands = [(0, height)]
    elif all(shared) or any(solid.lit is not None or not solid.uniform for solid in artwork.solids):
        bands = even_bands(height, 2 * threads)
    else:
        fullest = max((layer.spans for layer in layers), key=lambda spans: len(spans.pairs))
        bands = balanced_bands(fullest, artwork.size, threads)
    tint_planes = tinting.planes_for(len(plane)) if artwork.tints else None
    blend = BLEND_ONCE if on_background and _is_one_pass(artwork, layers, pixels) else BLEND
    for layer, by_spans in zip(layers, shared, strict=True):
        culled = len(bands) > 1 and not by_spans
        reach = Reach.unknown(len(layer.spans.pairs), height) if culled else EVERYWHERE
        runs = _runs(layer, style.antialias, reach)
        if by_spans:
            planes = _inked(runs, layer.stream, band_of(0, height), threads)
            steps.append(partial(_merge, runs, blend, top, planes))
        elif layer.colors is not None and tint_planes is not None:
            steps.append(partial(_draw_tinted, runs, layer.colors, tint_planes, len(plane)))
        else:
            steps.append(partial(_draw, runs, blend))

    def paint_band(rows: tuple[int, int]) -> None:
        band, cleared = band_of(*rows), rows[backdrop is not None]
        for step in steps:
            cleared = step(band, cleared)

    threading.spread(paint_band, bands, threads)
    return frame


def _is_one_pass(artwork: Artwork, layers: list[Strokes], pixels: U32) -> bool:
    """Whether a picture is one pen's ink, in a frame that `blend_once` can fill and should."""
    return (
        len(pixels) > _UNCACHED
        and len(layers) == len(layers[0].spans.pens) == 1
        and not artwork.solids
        and artwork.window == (0, 0, *artwork.size)
        and artwork.size[0] % GROUP == to_a_line(pixels) == 0
    )


def _runs(layer: Strokes, antialias: bool, reach: Reach) -> Runs:
    points, pairs, starts, pens = layer.spans
    return Runs(points, pairs, layer.shades, starts, *_pen_arrays(pens), antialias, reach)


def _draw(runs: Runs, blend: int, band: Band, cleared: int) -> int:
    draw_runs(runs, band, cleared, _kept.scratch, INK | blend)
    return band.last_row


def _draw_tinted(
    runs: Runs, colors: U32, planes: U32, columns: int, band: Band, cleared: int
) -> int:
    tints = tinting.tints_from(band, planes, columns - len(band.columns))
    tinting.draw_tinted_runs(runs, band, cleared, _kept.scratch, colors, tints)
    return band.last_row


def _inked(runs: Runs, stream: Stream, whole: Band, threads: int) -> U32:
    """Planes that hold between them the ink of one run. Each starts at the window's top strip."""
    count, size = len(runs.pairs), len(whole.columns)
    workers = min(threads, 2 + 4 * (count + _SHARE * len(stream)) * _COLUMNS_TO_A_SPAN // size)
    planes = _own_planes.take(workers * size).reshape(workers, size)
    shares = threading.tapered(count, workers) if count > _SHARE else [(0, count)]
    streamed, own = iter(stream), iter(shares)

    def ink(plane: U32) -> None:
        plane.fill(0)
        band = whole._replace(ink=plane.view(np.uint8), columns=plane)

        def draw(some: Runs, share: tuple[int, int]) -> None:
            some = some._replace(starts=np.array(share, np.int64))
            draw_runs(some, band, band.last_row, _kept.scratch, INK)

        for batches in streamed:
            for points, pairs in batches:
                draw(runs._replace(points=points, pairs=pairs), (0, len(pairs)))
        for share in own:
            draw(runs, share)

    threading.spread(ink, planes, workers)
    return planes


def _merge(runs: Runs, blend: int, top: int, planes: U32, band: Band, cleared: int) -> int:
    first, last = (row // STRIP - top // STRIP for row in (band.top, band.bottom + STRIP - 1))
    own, *others = planes[:, first * band.plane_width : max(first, last) * band.plane_width]
    ink = own.view(np.uint8)
    for other in others:
        np.maximum(ink, other.view(np.uint8), out=ink)
    draw_runs(runs, band._replace(ink=ink, columns=own), cleared, _kept.scratch, blend)
    return band.last_row


class _Kept(local):
    def __init__(self) -> None:
        self.scratch = Scratch.empty()


_kept = _Kept()


@lru_cache(maxsize=32)
def _pen_arrays(pens: tuple[Pen, ...]) -> tuple[U32, F64]:
    colors = np.array([packed(pen.color) for pen in pens], np.uint32)
    return frozen(colors), frozen(np.array([pen.width for pen in pens], np.float64))
