"""Resolving an artwork into the layers that writers spell out, the lowest first.

Overlaps are removed and dashes are cut once, whatever the formats. A rasteriser keeps the greatest
coverage at each pixel, so it can take the visible spans as they are; a pen would go over a line
twice, so `plot` also leaves only one stroke along each, and joins them up.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasterizer.color import rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.chains import chained, dashed, mended, thinned
from rasterizer.drawing.cutting import by_pen, stacked, within
from rasterizer.drawing.fading import faded
from rasterizer.drawing.overlaps import without_overlaps
from rasterizer.drawing.plotting import Polylines, in_plotting_order
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import U8
from rasterizer.mesh.derived import derived
from rasterizer.scene.style import Pen

# In pixels: feature curves that run this close are one stroke, or one row of dashes.
_COINCIDENT, _COINCIDENT_DASHES = 0.1, 0.5
_UNSHADED = np.empty(0, np.uint8)


class Strokes(NamedTuple):
    """Spans to paint, each with its share of ink out of 255 if there are any `shades`."""

    spans: Spans
    shades: U8 = _UNSHADED


class PenWork(NamedTuple):
    """All that one pen draws in a layer: with each shade, the faintest first, or with None."""

    pen: Pen
    polylines: list[tuple[int | None, Polylines]]


def layers_of(artwork: Artwork, *, on_background: bool) -> list[Strokes]:
    """The layers for a rasteriser, which draws on the style's background or else on a picture."""
    style, layers = artwork.style, [artwork.seen]
    if len(artwork.unseen.pairs) and _hidden_runs(artwork):
        layers.insert(0, _separated(artwork)[1])
    notes = [_notes(artwork)] if artwork.notes else []
    if artwork.depths is None:
        return [Strokes(spans) for spans in layers + notes]
    shaded = [Strokes(*faded(spans, artwork.depths, style.depth_cue)) for spans in layers]
    on_paper = on_background and not artwork.solids
    if len(layers) > 1 and on_paper and (paper := rgba(style.background))[3] == 255:
        # Hidden lines would show through the faded ones, so their place is wiped first.
        erasers = tuple(Pen(paper, pen.width) for pen in artwork.seen.pens)
        shaded.insert(1, Strokes(artwork.seen._replace(pens=erasers)))
    return shaded + [Strokes(spans) for spans in notes]


def plot(artwork: Artwork) -> dict[str, list[PenWork]]:
    """The layers for a vector format, by name, cut to the window."""
    seen, unseen = _separated(artwork)
    # A face seen edge on has many silhouettes. With a depth cue, any of them may be the strongest.
    if "all" not in artwork.style.edge_kinds and artwork.depths is None:
        dashes, solid = _by_dash(unseen)
        unseen = stacked([thinned(seen, solid, _COINCIDENT), dashes])
        seen = thinned(by_pen(seen, ()), seen, _COINCIDENT)
    layers = {"hidden": unseen, "visible": seen}
    if artwork.notes:
        layers["notes"] = _notes(artwork)
    if not (_hidden_runs(artwork) or artwork.style.hidden in ("dashed", "dim")):
        del layers["hidden"]
    return {name: list(_pen_work(artwork, spans)) for name, spans in layers.items()}


def _notes(artwork: Artwork) -> Spans:
    return by_pen(stacked([note.spans for note in artwork.notes]))


def _hidden_runs(artwork: Artwork) -> list[int]:
    return [run for run, pen in enumerate(artwork.unseen.pens) if pen.color[3]]


@derived
def _separated(artwork: Artwork) -> tuple[Spans, Spans]:
    """The visible and the hidden strokes, none along another, with the hidden ones' dashes cut."""
    unseen, runs = artwork.unseen, _hidden_runs(artwork)
    if len(runs) < len(unseen.pens):
        unseen = by_pen(unseen if runs else artwork.seen, runs)
    seen, unseen = without_overlaps(artwork.seen, unseen, nearest=artwork.depths is not None)
    dashes, solid = _by_dash(unseen)
    if not dashes.pens:
        return seen, unseen
    if "all" not in artwork.style.edge_kinds:
        # Curves that all but coincide would fill each other's gaps. In a full wireframe the search
        # for them would cost more than the frame, and the gaps are lost in the crowd anyway.
        dashes = mended(thinned(seen, dashes, _COINCIDENT_DASHES))
    return seen, stacked([solid, dashed(dashes)]) if solid.pens else dashed(dashes)


def _by_dash(spans: Spans) -> tuple[Spans, Spans]:
    """The runs whose pens have dashes, and the others."""
    runs = [run for run, pen in enumerate(spans.pens) if pen.dash]
    if len(runs) == len(spans.pens):
        return spans, by_pen(spans, ())
    return by_pen(spans, runs), by_pen(spans, sorted({*range(len(spans.pens))} - {*runs}))


def _pen_work(artwork: Artwork, spans: Spans) -> Iterator[PenWork]:
    spans = within(spans, artwork.window)
    for run, pen in enumerate(spans.pens):
        if not (own := by_pen(spans, [run])).pens:
            continue
        if artwork.depths is None:
            yield PenWork(pen, [(None, in_plotting_order(chained(own), 0))])
            continue
        own, shades = faded(own, artwork.depths, artwork.style.depth_cue)
        present = np.flatnonzero(counts := np.bincount(shades)).tolist()
        pairs = own.pairs.take(np.argsort(shades, kind="stable"), axis=0)
        starts = np.cumsum([0, *counts[present]], dtype=np.int64)
        chains = chained(Spans(own.points, pairs, starts, own.pens * len(present)))
        yield PenWork(pen, [(s, in_plotting_order(chains, k)) for k, s in enumerate(present)])
