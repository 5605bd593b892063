"""A drawing as one page of PDF: real strokes and fills, at their size on paper."""

import io
import re
import zlib
from collections.abc import Iterator

import pydyf
from zlib_ng import zlib_ng

from rasterizer import limits
from rasterizer.color import RGBA, mixed, rgba
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import plot
from rasterizer.drawing.notes import Text
from rasterizer.drawing.regions import regions_of
from rasterizer.scene.style import NO_INK, THEMES
from rasterizer.writers.measure import on_paper
from rasterizer.writers.path_data import operators

_POINTS_PER_MM = 72 / 25.4
_PAPER = rgba(THEMES["paper"]["background"])  # The sheet itself stands for it, and takes no ink.
_COURIER_WIDTH = 0.6  # Of every letter, as a share of the font's size.
_STREAM = re.compile(rb"/Length \d+\s*>>\nstream\n")
_OFFSET = re.compile(rb"\d{10} 00000 n |startxref\n\d+")
_CODES, _ASCII = 256, "".join(map(chr, range(128)))


def encode(artwork: Artwork, units_per_mm: float | None = None, threads: int = 1) -> bytes:
    page, document = on_paper(artwork, units_per_mm), pydyf.PDF()
    (width, height), (across, down) = page
    background, content, opacities = rgba(artwork.style.background), pydyf.Stream(), set()
    # From here on the unit is the millimetre, and y runs down.
    content.set_matrix(*_numbers(_POINTS_PER_MM, 0, 0, -_POINTS_PER_MM, 0, height * _POINTS_PER_MM))
    content.set_line_cap(1)
    content.set_line_join(1)

    def ink(color: RGBA, *, stroke: bool) -> None:
        content.set_color_rgb(*(channel / 255 for channel in color[:3]), stroke=stroke)
        content.set_state(f"opacity{color[3]}")
        opacities.add(color[3])

    if background[3] and background != _PAPER:
        ink(background, stroke=False)
        content.rectangle(0, 0, width, height)
        content.fill()
    for region in regions_of(artwork, threads=threads) if artwork.solids else ():
        ink(region.color, stroke=False)
        content.stream.append(operators(region.polylines, *page.pixel, page.decimals))
        content.fill(even_odd=True)
    paper = NO_INK if artwork.solids else background  # What a faded line is mixed with.
    for pen, polylines in (work for layer in plot(artwork).values() for work in layer):
        content.set_line_width(pen.width * down)
        for shade, lines in polylines:
            ink(pen.color if shade is None else _faded(pen.color, paper, shade), stroke=True)
            content.stream.append(operators(lines, *page.pixel, page.decimals))
            content.stroke()
    letters = _searchable(content, dict.fromkeys(_texts(artwork)), across)

    packed = zlib_ng.compress(b"\n".join(map(_bytes, content.stream)), 3)
    document.add_object(stream := pydyf.Stream([packed], {"Filter": "/FlateDecode"}))
    states = {
        f"opacity{a}": pydyf.Dictionary({"CA": a / 255, "ca": a / 255}) for a in sorted(opacities)
    }
    names = pydyf.Array([len(_ASCII), *map(_glyph_name, letters[len(_ASCII) :])])
    font = {
        "Type": "/Font",
        "Subtype": "/Type1",
        "BaseFont": "/Courier",
        "Encoding": pydyf.Dictionary({"BaseEncoding": "/WinAnsiEncoding", "Differences": names}),
        "FirstChar": 0,
        "LastChar": len(letters) - 1,
        "Widths": "[" + f"{1000 * _COURIER_WIDTH:.0f} " * len(letters) + "]",
    }
    resources = {
        "ExtGState": pydyf.Dictionary(states),
        "Font": pydyf.Dictionary({"words": pydyf.Dictionary(font)}),
    }
    entries = {
        "Type": "/Page",
        "Parent": document.pages.reference,
        "MediaBox": pydyf.Array([0, 0, width * _POINTS_PER_MM, height * _POINTS_PER_MM]),
        "Contents": stream.reference,
        "Resources": pydyf.Dictionary(resources),
    }
    document.add_page(pydyf.Dictionary(entries))
    # A viewer would otherwise shrink the page to print it, and the scale would be lost.
    document.catalog["ViewerPreferences"] = pydyf.Dictionary({"PrintScaling": "/None"})
    if artwork.paper and artwork.paper.title:
        document.info["Title"] = pydyf.String(artwork.paper.title)
    document.write(file := io.BytesIO())
    return file.getvalue()


def as_text(data: bytes) -> bytes:
    """A file without what depends on the machine's compressor: its stream is unpacked, and the
    stream's length and the objects' offsets are left out."""
    if not (start := _STREAM.search(data)):
        return data
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(data[start.end() :], limits.FILE_BYTES)
    except zlib.error:  # Not one of ours, or a damaged one.
        return data
    return data[: start.start()] + content + _OFFSET.sub(b"", unpacker.unused_data)


def _faded(color: RGBA, background: RGBA, shade: int) -> RGBA:
    if background[3] == 255:
        return *mixed(color, background, shade)[:3], color[3]
    return *color[:3], (color[3] * shade + 127) // 255


def _texts(artwork: Artwork) -> Iterator[Text]:
    for note in artwork.notes:
        if note.meaning is not None:
            yield note.meaning if isinstance(note.meaning, Text) else note.meaning.text


def _searchable(content: pydyf.Stream, texts: dict[Text, None], pixel: float) -> str:
    """Lay invisible letters over the strokes of some text, so that it can be found and copied.
    Returns the letter that each code stands for."""
    others = sorted({letter for text in texts for letter in text.text} - {*_ASCII})
    letters = "".join([_ASCII, *others])[:_CODES]
    content.begin_text()
    content.set_font_size("words", 1)
    content.set_text_rendering(3)
    for text, (x, y), height, length, upward in texts:
        along, up = length * pixel / (len(text) or 1) / _COURIER_WIDTH, height * pixel * 1.4
        turn = (0, -along, -up, 0) if upward else (along, 0, 0, -up)
        words = bytes(letters.index(letter if letter in letters else "?") for letter in text)
        content.set_text_matrix(*_numbers(*turn, x * pixel, y * pixel))
        content.show_text(f"<{words.hex()}>")
    content.end_text()
    return letters


def _glyph_name(letter: str) -> str:
    """A reader tells the character from this name, as the Adobe Glyph List lays down."""
    code = ord(letter.replace("\N{DIAMETER SIGN}", "Ø"))  # Which is what people type.
    return f"/uni{code:04X}" if code <= 0xFFFF else f"/u{code:X}"


def _numbers(*values: float) -> list[bytes]:
    return [b"%.9f" % value for value in values]


def _bytes(item: bytes | str) -> bytes:
    return item.encode() if isinstance(item, str) else item
