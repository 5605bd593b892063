"""A drawing as SVG: strokes that a browser shows and a pen plotter can follow."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.color import RGBA, rgba
from rasterizer.drawing import plotting
from rasterizer.drawing.chains import Chains, chained, dashed, thinned
from rasterizer.drawing.cutting import by_pen, within
from rasterizer.drawing.fading import faded
from rasterizer.drawing.overlaps import without_overlaps
from rasterizer.drawing.spans import Spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I64, F64x2
from rasterizer.mesh.box_tree import GRID_BITS, morton_codes
from rasterizer.pipeline.drawing import Drawing

# XML parsers refuse an attribute of 10 MB, so a chain is broken after this many spans.
_LONGEST_CHAIN = 100_000
_CLOSE = 0.1  # In pixels: feature curves that run this close are one stroke.


class _Page(NamedTuple):
    """A pixel's width and height in the page's unit, and how finely that is written."""

    across: float = 1.0
    down: float = 1.0
    decimals: int = 2
    unit: str = ""

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals + 1}f}".rstrip("0").rstrip(".")


def svg(drawing: Drawing, units_per_mm: float | None) -> str:
    page = _Page() if units_per_mm is None else _true_scale(drawing.projection, units_per_mm)
    style, (width, height) = drawing.style, drawing.size
    across, down = page.number(width * page.across), page.number(height * page.down)
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg"'
        ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
        f' width="{across}{page.unit}" height="{down}{page.unit}" viewBox="0 0 {across} {down}">'
    ]
    if (background := rgba(style.background))[3]:
        # Plotter software skips a layer whose name starts with %, or crops what is off the page.
        lines += [
            '<g id="background" inkscape:groupmode="layer" inkscape:label="% background">',
            f'<rect x="-{page.number(page.across)}" y="-{page.number(page.down)}"'
            f' width="{page.number((width + 2) * page.across)}"'
            f' height="{page.number((height + 2) * page.down)}"'
            f' fill="{_hex(background)}"{_opacity(background[3])} stroke="none"/>',
            "</g>",
        ]
    both = style.hidden in ("dashed", "dim")
    unseen = drawing.unseen if both else by_pen(drawing.seen, ())
    seen, unseen = without_overlaps(drawing.seen, unseen, nearest=style.depth_cue > 0)
    # A face seen edge on has many silhouettes. With a depth cue, any of them may be the strongest.
    crowded = "all" not in style.edge_kinds and not style.depth_cue
    if style.hidden == "dashed":
        unseen = dashed(unseen, seen, style)
    elif crowded:
        unseen = thinned(seen, unseen, _CLOSE)
    if crowded:
        seen = thinned(by_pen(seen, ()), seen, _CLOSE)
    crisp = "" if style.antialias else ' shape-rendering="crispEdges"'
    for number, name, spans in [(2, "hidden", unseen)] * both + [(1, "visible", seen)]:
        lines += [
            f'<g id="{name}" inkscape:groupmode="layer" inkscape:label="{number} {name}"'
            f' fill="none" stroke-linecap="round" stroke-linejoin="round"{crisp}>',
            *_layer(drawing, within(spans, drawing.projection.window), page),
            "</g>",
        ]
    return "\n".join([*lines, "</svg>\n"])


def _true_scale(projection: Projection, units_per_mm: float) -> _Page:
    units_per_mm = checks.positive("units_per_mm", units_per_mm)
    if projection.eye[3]:
        raise RasterizerError("true scale needs an orthographic lens: perspective has no one scale")
    x, y, z, _ = (row[:3] for row in projection.clip_from_offset)
    # Only a row's part across the view counts: an oblique lens adds a part along it.
    across, down = (1 / tf.length(tf.cross(row, tf.unit(z))) / units_per_mm for row in (x, y))
    if not 1e-8 <= min(across, down) <= max(across, down) <= 1e4:
        raise RasterizerError(
            f"with units_per_mm={units_per_mm:g} a pixel would be {down:g} mm: "
            "it must be from 1e-08 to 10000"
        )
    decimals = next(n for n in range(3, 12) if min(across, down) * 10**n >= 100)
    return _Page(across, down, decimals, "mm")


def _layer(drawing: Drawing, spans: Spans, page: _Page) -> Iterator[str]:
    """A group for each pen. Its opacity is the group's, so that crossings are no darker."""
    for run, pen in enumerate(spans.pens):
        own = by_pen(spans, [run])
        if not own.pens:
            continue
        width = page.number(pen.width * page.down)
        yield f'<g stroke="{_hex(pen.color)}" stroke-width="{width}"{_opacity(pen.color[3])}>'
        if drawing.style.depth_cue:
            yield from _faded_paths(drawing, own, page)
        else:
            yield _paths(chained(own), 0, page, "")
        yield "</g>"


def _faded_paths(drawing: Drawing, spans: Spans, page: _Page) -> Iterator[str]:
    """One pen's paths, the faintest first: where two meet, the stronger shows, as in pixels."""
    spans, shades = faded(spans, drawing.projection, drawing.hull, drawing.style.depth_cue)
    present = np.flatnonzero(counts := np.bincount(shades))
    pairs = spans.pairs.take(np.argsort(shades, kind="stable"), axis=0)
    starts = np.cumsum([0, *counts[present]], dtype=np.int64)
    chains = chained(Spans(spans.points, pairs, starts, spans.pens * len(present)))
    color, background = spans.pens[0].color, rgba(drawing.style.background)
    # Round ends would overlap as beads on a see-through background; dots cannot do without them.
    ends = ' stroke-linecap="butt"' * bool((pairs[:, 0] != pairs[:, 1]).all())
    for run, shade in enumerate(present.tolist()):
        red, green, blue, _ = (
            (ink * shade + paper * (255 - shade) + 127) // 255
            for ink, paper in zip(color, background, strict=True)
        )
        mixed = f' stroke="{_hex((red, green, blue, 255))}"'
        yield _paths(chains, run, page, mixed if background[3] == 255 else _opacity(shade) + ends)


def _paths(chains: Chains, run: int, page: _Page, attributes: str) -> str:
    firsts = chains.firsts[chains.runs[run] : chains.runs[run + 1] + 1]
    long = np.flatnonzero(np.diff(firsts) > _LONGEST_CHAIN)
    for start, stop in zip(firsts[long], firsts[long + 1], strict=True):
        firsts = np.union1d(firsts, np.arange(start, stop, _LONGEST_CHAIN))
    tips = np.stack([chains.pairs[firsts[:-1], 0], chains.pairs[firsts[1:] - 1, 1]], 1)
    visits = _tour(np.ascontiguousarray(chains.points.take(tips.reshape(-1), axis=0)[:, :2]))
    text = np.empty((firsts[-1] - firsts[0] + len(firsts)) * plotting.POINT_BYTES, np.uint8)
    scales = page.across * 10**page.decimals, page.down * 10**page.decimals, page.decimals
    length = plotting.path_data(chains.points, chains.pairs, firsts, visits, *scales, text)
    paths = str(text[:length].data, "ascii").split("\n")
    return "\n".join(f'<path{attributes} d="{path}"/>' for path in paths)


def _tour(tips: F64x2) -> I64:
    """The tip at which to start each chain, in the order to draw them."""
    cells = (tips * ((2**GRID_BITS - 1) / max(tips.max(), 1.0))).astype(np.int64)
    order = np.argsort(morton_codes(cells), kind="stable")
    leaves, visits = np.empty_like(order), np.empty(len(tips) // 2, np.int64)
    leaves[order] = np.arange(len(tips))
    plotting.tour(
        tips, order, leaves, np.zeros((2 * len(tips), 4)), np.empty(128, np.int64), visits
    )
    return visits


def _hex(color: RGBA) -> str:
    return "#" + bytes(color[:3]).hex()


def _opacity(alpha: int) -> str:
    return f' opacity="{alpha / 255:.3g}"' if alpha < 255 else ""
