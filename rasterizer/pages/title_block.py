"""A page's border, and the block in its corner that names the part."""

import logging
from collections.abc import Iterator

from rasterizer.drawing.lettering import can_letter
from rasterizer.drawing.notes import Note, Paper, Pixel
from rasterizer.pages.page import MARGIN
from rasterizer.pages.pencil import MEDIUM, THICK, Line, Pencil, polyline, text_length
from rasterizer.transform import sin_cos

HEIGHT = 12.0  # In millimetres, as are these:
_CAPTION, _VALUE, _INSET, _SYMBOL = 1.8, 3.5, 1.5, 20.0


def framed(sheet: Paper, fields: dict[str, str], projection: str, pencil: Pencil) -> Iterator[Note]:
    """The border, and a cell for each field that has a value, with one for the projection."""
    fields = {name: value for name, value in fields.items() if value or name == "title"}
    for name, value in fields.items():
        if not can_letter(value):
            logging.getLogger("rasterizer").warning(
                "some of %r is lettered as ?, except in SVG and DXF: "
                "give a --%s in Latin, Greek or Cyrillic letters",
                value,
                name,
                extra={"shared": True},
            )
    fields["projection"] = f"{projection} angle".upper()
    widths = [
        max(text_length(name, _CAPTION), text_length(value, _height(name)), 40 * (name == "title"))
        + 2 * _INSET
        for name, value in fields.items()
    ]
    # A long title is squeezed first. On a small page, all of the block shrinks.
    room = sheet.width - 2 * MARGIN
    widths[0] = min(widths[0], max(min(room, 190.0) - sum(widths[1:]) - _SYMBOL, 40.0))
    small = pencil._replace(mm=pencil.mm * min(room / (sum(widths) + _SYMBOL), 1.0))
    mm, (left, top) = small.mm, (MARGIN * pencil.mm,) * 2
    right, bottom = ((side - MARGIN) * pencil.mm for side in sheet[:2])
    border = polyline((left, top), (right, top), (right, bottom), (left, bottom), (left, top))
    yield pencil.note("border", border, THICK)

    x, top = right - (sum(widths) + _SYMBOL) * mm, bottom - HEIGHT * mm
    lines = [((x, top), (right, top))]
    for (name, value), width in zip(fields.items(), widths, strict=True):
        lines.append(((x, top), (x, bottom)))
        start, x = x + _INSET * mm, x + width * mm
        caption = small.placed(name.upper(), (start, top + 3.2 * mm), align=0, height=_CAPTION)
        yield small.write("title", caption)
        if length := text_length(value, _height(name)):
            squeeze = min((width - 2 * _INSET) / length, 1.0)
            height = _height(name) * min(1.4 * squeeze, 1.0)
            text = small.placed(value, (start, bottom - 2.6 * mm), align=0, height=height)
            yield small.write(
                "title", text._replace(length=min(text.length, x - start - _INSET * mm))
            )
    yield small.note("border", lines, MEDIUM)
    middle = x + _SYMBOL * mm / 2 - mm / 2, (top + bottom) / 2
    yield from _symbol(middle, projection, small)


def _height(name: str) -> float:
    return 2.5 if name == "projection" else _VALUE


def _symbol(middle: Pixel, projection: str, pencil: Pencil) -> Iterator[Note]:
    """ISO 5456's cone, whose narrow end points left. In first-angle projection the view of that
    end is on the right, and in third-angle on the left."""
    (x, y), mm = middle, pencil.mm
    cone, end = (x - 4.5 * mm, x + 4.5 * mm)[:: 1 if projection == "first" else -1]
    corners = [
        (cone + a * mm, y + b * mm) for a, b in ((-3, -1.5), (3, -3), (3, 3), (-3, 1.5), (-3, -1.5))
    ]
    lines: list[Line] = polyline(*corners)
    turns = [sin_cos(10.0 * step) for step in range(37)]
    for radius in 1.5 * mm, 3 * mm:
        lines += polyline(*((end + radius * cosine, y + radius * sine) for sine, cosine in turns))
    yield pencil.note("border", lines, MEDIUM)
    axes = [((x - 8.5 * mm, y), (x + 8.5 * mm, y)), ((end, y - 4 * mm), (end, y + 4 * mm))]
    yield pencil.note("border", axes)
