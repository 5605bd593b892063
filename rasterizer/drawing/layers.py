"""Resolving an artwork into the layers that writers spell out, the lowest first.

Overlaps are removed and dashes are cut once, whatever the formats. A rasteriser keeps the greatest
coverage at each pixel, so it can take the visible spans as they are; a pen would go over a line
twice, so `plot` also leaves only one stroke along each, and joins them up.
"""

from collections.abc import Iterator, Sequence
from operator import call
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.color import rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.bridges import mended
from rasterizer.drawing.chains import chained, dashed, thinned
from rasterizer.drawing.cutting import (
    by_pen,
    chosen,
    compacted,
    runs_of,
    stacked,
    with_ends,
    within,
)
from rasterizer.drawing.fading import faded
from rasterizer.drawing.gradients import Tagged, graded
from rasterizer.drawing.overlaps import without_overlaps
from rasterizer.drawing.plotting import Polylines, in_plotting_order
from rasterizer.drawing.spans import Spans
from rasterizer.drawing.streams import MOST_STREAMS, Stream, unjoined_ink
from rasterizer.jit.arrays import U8, U32, F64x2, distinct
from rasterizer.mesh.derived import derived
from rasterizer.scene.style import Pen

# In pixels: feature curves that run this close are one stroke, or one row of dashes.
_COINCIDENT, _COINCIDENT_DASHES = 0.1, 0.5
# Hidden spans that are slow to separate. In a wireframe, near copies are not sought.
_CROWD, _WIREFRAME = 30_000, 120_000
_THUMBNAIL = 768  # Pixels. In a smaller picture, fewer spans make solid ink.
_MOST_COLORS = 8192  # Of one pen in a vector format, where each takes a path.
_UNSHADED = np.empty(0, np.uint8)


class Strokes(NamedTuple):
    """Spans to paint, each with its share of ink out of 255 if there are any `shades`.

    With `colors`, each has its own, and takes only the alpha of its pen's. A single run with
    neither may have more of its spans in a `stream`.
    """

    spans: Spans
    shades: U8 = _UNSHADED
    colors: U32 | None = None
    stream: Stream = ()


class PenWork(NamedTuple):
    """All that one pen draws in a layer: with each shade, the faintest first, or with None."""

    pen: Pen
    polylines: list[tuple[int | None, Polylines]]


def layers_of(artwork: Artwork, threads: int, *, on_background: bool) -> list[Strokes]:
    """The layers for a rasteriser, which draws on the style's background or else on a picture."""
    layers = [_strokes(artwork, artwork.seen, artwork.tints and artwork.tints[0])]
    if len(artwork.unseen.pairs) and _hidden_runs(artwork):
        paper, on_paper = rgba(artwork.style.background), on_background and not artwork.solids
        if artwork.depths is not None and on_paper and paper[3] == 255:
            # Hidden lines would show through the faded ones, so their place is wiped first.
            erasers = tuple(Pen(paper, pen.width) for pen in artwork.seen.pens)
            layers.insert(0, Strokes(artwork.seen._replace(pens=erasers)))
        layers[:0] = _hidden_ink(artwork, threads)
    return [*layers, Strokes(_notes(artwork))] if artwork.notes else layers


def run_by_run(spans: Spans, streams: Sequence[Stream]) -> list[Strokes]:
    """A layer for each run, even an empty one, with its stream."""
    return [Strokes(run, stream=each) for run, each in zip(runs_of(spans), streams, strict=True)]


def _hidden_ink(artwork: Artwork, threads: int) -> list[Strokes]:
    """Where lines make solid ink, the hidden spans are neither separated nor joined. That would
    take ten times as long as drawing them, and make no line easier to follow."""
    many = _CROWD if artwork.crowded or not artwork.wireframe else _WIREFRAME
    many = many * min(max(artwork.size), _THUMBNAIL) // _THUMBNAIL
    if len(artwork.unseen.pairs) + len(artwork.seen.pairs) * artwork.crowded < many:
        return [_strokes(artwork, *_untagged(artwork, _separated(artwork, threads=threads)[1]))]
    from rasterizer.drawing.density import in_solid_ink

    both = _tagged_layers(artwork)
    solid = in_solid_ink(both, artwork.size, threads)

    def dense() -> Spans:
        return by_pen(chosen(both[1], solid[1]), _hidden_runs(artwork))

    def sparse() -> Spans:
        layers = [chosen(a, ~b) for a, b in zip(both, solid, strict=True)]
        # Tagged spans have points of their own, which a layer does not share with the other.
        layers = [compacted([a])[0] for a in layers] if _tagged(artwork) else compacted(layers)
        return by_pen(_apart(artwork, layers[0], layers[1], threads)[1])

    unjoined, joined = threading.spread(call, (dense, sparse), threads)
    # Shades and colours are kept for each span, so then all must be made first.
    if artwork.depths is not None or _tagged(artwork) or len(unjoined.pens) > MOST_STREAMS:
        dashes, plain = _by_dash(unjoined)
        spans = by_pen(stacked([plain, dashed(dashes, unjoined=True), joined]))
        return [_strokes(artwork, *_untagged(artwork, spans))]
    layers = {run.pens: Strokes(run) for run in runs_of(joined)}
    for run in runs_of(unjoined):
        none = Spans(run.points, run.pairs[:0], np.zeros(2, np.int64), run.pens)
        others = layers[run.pens].spans if run.pens in layers else none
        layers[run.pens] = Strokes(others, stream=unjoined_ink(run))
    return [*layers.values()]


def _strokes(artwork: Artwork, spans: Spans, tints: F64x2 | None) -> Strokes:
    if tints is not None and len(tints):
        return Strokes(*graded(spans, tints, artwork.depths, artwork.style.depth_cue))
    if artwork.depths is None:
        return Strokes(spans)
    return Strokes(*faded(spans, artwork.depths, artwork.style.depth_cue))


@derived
def _tagged(artwork: Artwork) -> Tagged | None:
    if artwork.tints is None or all(pen.cmap is None for pen in artwork.seen.pens):
        return None
    count = 2 if _hidden_runs(artwork) else 1
    return Tagged.of([artwork.seen, artwork.unseen][:count], list(artwork.tints[:count]))


def _untagged(artwork: Artwork, spans: Spans) -> tuple[Spans, F64x2 | None]:
    """Spans that come from `_separated`, and their tints if they have any."""
    return (spans, None) if (tagged := _tagged(artwork)) is None else tagged.restored(spans)


def plot(artwork: Artwork) -> dict[str, list[PenWork]]:
    """The layers for a vector format, by name, cut to the window."""
    seen, unseen = _separated(artwork)
    # A face seen edge on has many silhouettes. With a depth cue, any of them may be the strongest.
    if not artwork.wireframe and artwork.depths is None:
        dashes, solid = _by_dash(unseen)
        unseen = stacked([thinned(seen, solid, _COINCIDENT), dashes])
        seen = thinned(by_pen(seen, ()), seen, _COINCIDENT)
    layers = {"hidden": unseen, "visible": seen}
    if not (_hidden_runs(artwork) or artwork.style.hidden in ("dashed", "dim")):
        del layers["hidden"]
    work = {name: list(_pen_work(artwork, spans, tagged=True)) for name, spans in layers.items()}
    if artwork.notes:
        work["notes"] = list(_pen_work(artwork, _notes(artwork), tagged=False))
    return work


def _notes(artwork: Artwork) -> Spans:
    return by_pen(stacked([note.spans for note in artwork.notes]))


def _hidden_runs(artwork: Artwork) -> list[int]:
    return [run for run, pen in enumerate(artwork.unseen.pens) if pen.color[3]]


def _tagged_layers(artwork: Artwork) -> tuple[Spans, Spans]:
    """The visible and the hidden spans, with tags if they have tints."""
    layers = tagged.layers if (tagged := _tagged(artwork)) else [artwork.seen, artwork.unseen]
    return layers[0], layers[-1]


@derived
def _separated(artwork: Artwork, *, threads: int = 1) -> tuple[Spans, Spans]:
    return _apart(artwork, *_tagged_layers(artwork), threads)


def _apart(artwork: Artwork, seen: Spans, unseen: Spans, threads: int) -> tuple[Spans, Spans]:
    """The visible and the hidden strokes, none along another, with the hidden ones' dashes cut."""
    tagged, runs = _tagged(artwork), _hidden_runs(artwork)
    if not runs or len(runs) < len(unseen.pens):
        unseen = by_pen(unseen if runs else seen, runs)
    seen, unseen = without_overlaps(
        seen, unseen, nearest=bool(artwork.depths or tagged), threads=threads
    )
    dashes, solid = _by_dash(unseen)
    if not dashes.pens:
        return seen, unseen
    if not artwork.wireframe:
        # Curves that all but coincide would fill each other's gaps. In a full wireframe the search
        # for them would cost more than the frame, and the gaps are lost in the crowd anyway.
        dashes = mended(thinned(seen, dashes, _COINCIDENT_DASHES))
    dashes = dashed(dashes, threads=threads)
    return seen, stacked([solid, dashes]) if solid.pens else dashes


def _by_dash(spans: Spans) -> tuple[Spans, Spans]:
    """The runs whose pens have dashes, and the others."""
    runs = [run for run, pen in enumerate(spans.pens) if pen.dash]
    if len(runs) == len(spans.pens):
        return spans, by_pen(spans, ())
    return by_pen(spans, runs), by_pen(spans, sorted({*range(len(spans.pens))} - {*runs}))


def _pen_work(artwork: Artwork, spans: Spans, *, tagged: bool) -> Iterator[PenWork]:
    for own in runs_of(within(spans, artwork.window)):
        if not len(own.pairs):
            continue
        (pen,) = own.pens
        own, tints = _untagged(artwork, own) if tagged else (own, None)
        if tints is not None and pen.cmap is not None:
            yield from _by_color(*graded(own, tints, artwork.depths, artwork.style.depth_cue))
            continue
        if artwork.depths is None:
            yield PenWork(pen, [(None, in_plotting_order(chained(own), 0))])
            continue
        own = with_ends(own, own.points.take(own.pairs, axis=0))  # Or each pen copies all points.
        own, shades = faded(own, artwork.depths, artwork.style.depth_cue)
        present = np.flatnonzero(counts := np.bincount(shades)).tolist()
        pairs = own.pairs.take(np.argsort(shades, kind="stable"), axis=0)
        starts = np.cumsum([0, *counts[present]], dtype=np.int64)
        chains = chained(Spans(own.points, pairs, starts, own.pens * len(present)))
        yield PenWork(pen, [(s, in_plotting_order(chains, k)) for k, s in enumerate(present)])


def _by_color(spans: Spans, shades: U8, colors: U32) -> Iterator[PenWork]:
    """One pen's pieces as the work of a pen for each colour. Too many are rounded together."""
    keys = colors.astype(np.int64) << 8 | shades
    for bits in range(1, 8):
        if len(distinct(keys)) <= _MOST_COLORS:
            break
        keys = keys & ~(0x01010101 * ((1 << bits) - 1)) | 0x01010101 << bits - 1
        keys[shades == 255] |= 255
    order = np.argsort(keys, kind="stable")
    present, firsts = np.unique(keys[order], return_index=True)
    starts, (pen,) = np.append(firsts, len(keys)).astype(np.int64), spans.pens
    chains = chained(Spans(spans.points, spans.pairs[order], starts, (pen,) * len(present)))
    for run, key in enumerate(present.tolist()):
        shade, red, green, blue = key.to_bytes(4, "little")
        lines = None if shade == 255 else shade, in_plotting_order(chains, run)
        yield PenWork(pen._replace(color=(red, green, blue, pen.color[3])), [lines])
