"""A drawing as SVG: strokes that a browser shows and a pen plotter can follow."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from itertools import groupby
from typing import NamedTuple, cast

from rasterizer.color import RGBA, mixed, rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import PenWork, plot
from rasterizer.drawing.lettering import can_letter
from rasterizer.drawing.notes import Note, Text
from rasterizer.drawing.regions import Region, regions_of
from rasterizer.scene.style import NO_INK
from rasterizer.writers.measure import measured
from rasterizer.writers.path_data import paths

# A plotter picks a layer by the number that its name starts with.
_NUMBERS = {"visible": 1, "hidden": 2, "notes": 3}


class _Page(NamedTuple):
    """A pixel's width and height in the page's unit, and how finely that is written."""

    across: float = 1.0
    down: float = 1.0
    decimals: int = 2
    unit: str = ""

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals + 1}f}".rstrip("0").rstrip(".")


def encode(artwork: Artwork, units_per_mm: float | None = None, threads: int = 1) -> bytes:
    sheet = measured(artwork, units_per_mm)
    page = _Page() if sheet is None else _Page(*sheet.pixel, sheet.decimals, "mm")
    style, (width, height) = artwork.style, artwork.size
    across, down = map(page.number, artwork.size if sheet is None else sheet.size)
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg"'
        ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
        f' width="{across}{page.unit}" height="{down}{page.unit}" viewBox="0 0 {across} {down}">'
    ]
    if artwork.paper and artwork.paper.title:
        lines.append(f"<title>{escape(artwork.paper.title)}</title>")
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
    closing = not artwork.wireframe  # In a wireframe, a loop is only where a walk ended.
    crisp = "" if style.antialias else ' shape-rendering="crispEdges"'
    if artwork.solids:
        lines += [
            '<g id="fills" inkscape:groupmode="layer" inkscape:label="% fills"'
            f' fill-rule="evenodd" stroke="none"{crisp}>',
            *(_filled(region, page) for region in regions_of(artwork, threads=threads)),
            "</g>",
        ]
        background = NO_INK  # Faded lines cannot be mixed with it.
    if typed := [note for note in artwork.notes if _needs_a_font(note)]:
        artwork = replace(artwork, notes=tuple(n for n in artwork.notes if not _needs_a_font(n)))
    for name, work in plot(artwork).items():
        lines += [
            f'<g id="{name}" inkscape:groupmode="layer" inkscape:label="{_NUMBERS[name]} {name}"'
            f' fill="none" stroke-linecap="round" stroke-linejoin="round"{crisp}>',
            *(line for own in _by_group(work) for line in _group(own, background, page, closing)),
            "</g>",
        ]
    lines += (_text(note, page) for note in typed)
    return "\n".join([*lines, "</svg>\n"]).encode()


def _needs_a_font(note: Note) -> bool:
    return isinstance(note.meaning, Text) and not can_letter(note.meaning.text)


def _text(note: Note, page: _Page) -> str:
    """Text in a font of the viewer's, in the place of strokes that we do not have."""
    text, (x, y), height, length, _ = cast(Text, note.meaning)
    color, number = note.spans.pens[0].color, page.number
    return (
        f'<text x="{number(x * page.across)}" y="{number(y * page.down)}" font-family="sans-serif"'
        f' font-size="{number(1.4 * height * page.down)}" fill="{_hex(color)}"{_opacity(color[3])}'
        f' textLength="{number(length * page.across)}" lengthAdjust="spacingAndGlyphs">'
        f"{escape(text)}</text>"
    )


def _filled(region: Region, page: _Page) -> str:
    data = "".join(paths(region.polylines, page.across, page.down, page.decimals, closing=True))
    return f'<path fill="{_hex(region.color)}"{_opacity(region.color[3])} d="{data}"/>'


def _by_group(work: list[PenWork]) -> Iterator[list[PenWork]]:
    """Each pen's work alone, but for the colours that one pen with a colour map was split into."""

    def key(each: PenWork) -> object:
        return id(each) if each.pen.cmap is None else (each.pen.color[3], *each.pen[1:])

    return (list(together) for _, together in groupby(work, key))


def _group(work: list[PenWork], background: RGBA, page: _Page, closing: bool) -> Iterator[str]:
    """A pen's opacity is its group's, so that crossings are no darker."""
    first, width = work[0].pen.color, page.number(work[0].pen.width * page.down)
    yield f'<g stroke="{_hex(first)}" stroke-width="{width}"{_opacity(first[3])}>'
    for pen, (shade, lines) in ((each.pen, some) for each in work for some in each.polylines):
        attributes = "" if pen.cmap is None else f' stroke="{_hex(pen.color)}"'
        if shade is not None and background[3] == 255:
            attributes = f' stroke="{_hex(mixed(pen.color, background, shade))}"'
        elif shade is not None:  # Round ends would overlap as beads; dots cannot do without them.
            tails, heads = lines.pairs[lines.firsts[0] : lines.firsts[-1]].T
            attributes += _opacity(shade) + ' stroke-linecap="butt"' * bool((tails != heads).all())
        for path in paths(lines, page.across, page.down, page.decimals, closing):
            yield f'<path{attributes} d="{path}"/>'
    yield "</g>"


def _hex(color: RGBA) -> str:
    return "#" + bytes(color[:3]).hex()


def _opacity(alpha: int) -> str:
    return f' opacity="{alpha / 255:.3g}"' if alpha < 255 else ""
