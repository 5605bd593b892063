"""Drawing a view's dimensions: its width below it, its height at its left, and its diameters in a
column at its right. Each has a strip of its own outside the view, so none can collide."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from rasterizer.drawing.notes import Diameter, Linear, Note, Pixel
from rasterizer.pages.measuring import Callout, Measures, Place, Units
from rasterizer.pages.pencil import (
    ARROW,
    LETTER,
    THIN,
    Box,
    Line,
    Pencil,
    polyline,
    text_length,
    toward,
)

# In millimetres: from the view to a dimension line; an extension line's gap from the part and its
# overshoot; from the view to a leader's elbow, and on to its text; between diameters.
_OFFSET, _GAP, _OVERSHOOT, _ELBOW, _SHOULDER, _PITCH = 8.0, 1.0, 1.5, 3.0, 2.0, 5.5
_LAYER = "dimensions"


class Placement(NamedTuple):
    """Where a view's target lands, and how many pixels a unit of the model takes."""

    middle: Pixel
    scale: float

    def pixel(self, place: Place) -> Pixel:
        return self.middle[0] + place[0] * self.scale, self.middle[1] + place[1] * self.scale


def room_for(measures: Measures, units: Units, scale: float) -> tuple[Box, tuple[float, float]]:
    """The millimetres needed on each side of a view, and the least width and height to give it.

    `scale` is millimetres of paper to a unit of the model.
    """
    strips, least = [0.0, 0.0], [0.0, _PITCH * len(measures.callouts)]
    for axis, ends in enumerate(measures[:2]):
        if ends:
            length = ends[1][axis] - ends[0][axis]
            text = text_length(units.written(length))
            narrow = _is_narrow(length * scale, text)
            # The figure of a height stands outside its line, and that of a width inside.
            beyond = _OVERSHOOT + LETTER + _GAP if narrow else (_OVERSHOOT, LETTER + _GAP)[axis]
            strips[axis] = _OFFSET + beyond
            least[axis] = max(least[axis], text, narrow * (length * scale + 4 * ARROW))
    longest = max((text_length(callout.text) for callout in measures.callouts), default=0.0)
    right = longest and _ELBOW + _SHOULDER + _GAP + longest
    return Box(strips[1], 0.0, right, strips[0]), (least[0], least[1])


def dimensioned(
    measures: Measures, units: Units, placement: Placement, clear_of: Box, pencil: Pencil
) -> Iterator[Note]:
    per_pixel = units.factor / placement.scale
    for axis, ends in enumerate((measures.across, measures.down)):
        if ends:
            value = units.written(ends[1][axis] - ends[0][axis])
            a, b = map(placement.pixel, ends)
            yield from _linear(a, b, axis, value, per_pixel, clear_of, pencil)
    yield from _diameters(measures.callouts, per_pixel, placement, clear_of, pencil)


def _is_narrow(length: float, text: float) -> bool:
    """Whether the arrows and the text must go outside the extension lines."""
    return length < max(text + 2 * _GAP, 2.5 * ARROW)


def _linear(
    a: Pixel, b: Pixel, axis: int, value: str, per_pixel: float, box: Box, pencil: Pencil
) -> list[Note]:
    mm, (start, stop) = pencil.mm, (a[axis], b[axis])

    def at(along: float, out: float) -> Pixel:
        """`out` is in millimetres from the view."""
        return (box.left - out * mm, along) if axis else (along, box.bottom + out * mm)

    lines: list[Line] = []
    for point in a, b:
        end = at(point[axis], _OFFSET + _OVERSHOOT)
        lines.append((toward(point, end, _GAP * mm), end))
    narrow = _is_narrow((stop - start) / mm, text_length(value))
    beyond = 2 * ARROW * mm * narrow
    lines.append((at(start - beyond, _OFFSET), at(stop + beyond, _OFFSET)))
    for tip, inward in (start, 1), (stop, -1):
        lines += pencil.arrowhead(
            at(tip, _OFFSET), at(tip + (-inward if narrow else inward), _OFFSET)
        )
    # Text stands on its line, read from the bottom or from the right.
    if narrow:
        out = _OFFSET + _OVERSHOOT + _GAP + (0 if axis else LETTER)
    else:
        out = _OFFSET + (_GAP if axis else -_GAP)
    text = pencil.placed(value, at((start + stop) / 2, out), upward=bool(axis))
    meaning = Linear(a, b, at(start, _OFFSET), per_pixel, text)
    return [pencil.note(_LAYER, lines, THIN, meaning), pencil.write(_LAYER, text, meaning)]


def _diameters(
    callouts: tuple[Callout, ...], per_pixel: float, placement: Placement, box: Box, pencil: Pencil
) -> Iterator[Note]:
    mm, column = pencil.mm, box.right + _ELBOW * pencil.mm
    marks: dict[Pixel, float] = {}
    for circle in (circle for callout in callouts for circle in callout.circles):
        x, y = placement.pixel(circle[:2])
        place = round(x, 2), round(y, 2)
        marks[place] = max(marks.get(place, 0.0), circle.radius * placement.scale)
    if marks:
        yield pencil.note(
            "centres", [line for at, r in marks.items() for line in _centre_mark(at, r, mm)]
        )

    # Of equal circles, the leader goes to the one nearest the column, and slants to miss its mark.
    targets = [
        max(c.circles, key=lambda one: (round(one.x / one.radius), -one.y)) for c in callouts
    ]
    centres = [placement.pixel(circle[:2]) for circle in targets]
    wishes = [
        y + (column - x) * (0.4 if y > placement.middle[1] + mm else -0.4) for x, y in centres
    ]
    rows = _uncrossed(centres, column, _spread(wishes, box, _PITCH * mm))
    for callout, circle, centre, row in zip(callouts, targets, centres, rows, strict=True):
        radius, elbow = circle.radius * placement.scale, (column, row)
        tip, end = toward(centre, elbow, radius), column + _SHOULDER * mm
        text = pencil.placed(callout.text, (end + _GAP * mm, row + LETTER * mm / 2), align=0)
        meaning = Diameter(centre, radius, elbow, per_pixel, text)
        lines = polyline(tip, elbow, (end, row)) + pencil.arrowhead(tip, elbow, 0.8)
        yield from (pencil.note(_LAYER, lines, THIN, meaning), pencil.write(_LAYER, text, meaning))


def _centre_mark(centre: Pixel, radius: float, mm: float) -> Iterator[Line]:
    """A cross that reaches past the circle. On a large one, gaps set its middle apart."""
    (x, y), reach = centre, radius + min(1.5 * mm, radius)
    parts = (
        [(-reach, reach)] if radius < 4 * mm else [(-reach, -2 * mm), (-mm, mm), (2 * mm, reach)]
    )
    for start, stop in parts:
        yield from (((x + start, y), (x + stop, y)), ((x, y + start), (x, y + stop)))


def _spread(wishes: list[float], box: Box, pitch: float) -> list[float]:
    """Rows near those wished for, a pitch apart, and beside the view if it is tall enough."""
    half = max(box.bottom - box.top - pitch, pitch * (len(wishes) - 1)) / 2
    top, bottom = ((box.top + box.bottom) / 2 + side for side in (-half, half))
    rows, order = [0.0] * len(wishes), sorted(range(len(wishes)), key=wishes.__getitem__)
    for place, index in enumerate(order):
        rows[index] = min(max(wishes[index], top), bottom - pitch * (len(order) - 1 - place))
        top = rows[index] + pitch
    return rows


def _uncrossed(centres: list[Pixel], column: float, rows: list[float]) -> list[float]:
    """Swap the rows of leaders that cross. Each swap shortens them, so this comes to an end."""

    def cross(i: int, j: int) -> bool:
        (x, y), (other_x, other_y) = centres[i], centres[j]
        if other_x < x:
            return cross(j, i)
        passing = y + (rows[i] - y) * (other_x - x) / (column - x)
        return (passing - other_y) * (rows[i] - rows[j]) < -1e-6

    for _ in rows:
        before = rows.copy()
        for i, j in combinations(range(len(rows)), 2):
            if cross(i, j):
                rows[i], rows[j] = rows[j], rows[i]
        if rows == before:
            break
    return rows
