"""Drawing a view's dimensions: its width below it, its height at its left, and its diameters in a
column at its right. Each has a strip of its own outside the view, so none can collide."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rasterizer.drawing.notes import Diameter, Linear, Note, Pixel, Text
from rasterizer.pages.leaders import CIRCLE, LETTERING, Disc, broken, fanned, rows_for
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
_MARK = 1.5  # How far a centre mark reaches past its circle.
_SPARE_ROWS = 3  # For leaders that have a cutting line's letter to go round.
_LAYER = "dimensions"


class Placement(NamedTuple):
    """Where a view's target lands, and how many pixels a unit of the model takes."""

    middle: Pixel
    scale: float

    def pixel(self, place: Place) -> Pixel:
        return self.middle[0] + place[0] * self.scale, self.middle[1] + place[1] * self.scale


def room_for(
    measures: Measures, units: Units, scale: float, cut: bool
) -> tuple[Box, tuple[float, float]]:
    """The millimetres needed on each side of a view, and the least width and height to give it.

    `scale` is millimetres of paper to a unit of the model. `cut` says that it has a cutting line.
    """
    mark = _MARK * bool(measures.callouts)
    strips, least = [mark, mark], [0.0, _PITCH * _least_rows(measures.callouts, cut)]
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
    return Box(strips[1], mark, right, strips[0]), (least[0], least[1])


def _least_rows(callouts: tuple[Callout, ...], cut: bool) -> int:
    return len(callouts) and len(callouts) + _SPARE_ROWS * cut


def dimensioned(
    measures: Measures,
    units: Units,
    placement: Placement,
    clear_of: Box,
    cut_marks: Sequence[Disc],
    pencil: Pencil,
) -> Iterator[Note]:
    per_pixel, discs = units.factor / placement.scale, list(cut_marks)
    for axis, ends in enumerate((measures.across, measures.down)):
        if ends:
            value = units.written(ends[1][axis] - ends[0][axis])
            a, b = map(placement.pixel, ends)
            notes, figure = _linear(a, b, axis, value, per_pixel, clear_of, pencil)
            discs += [] if axis else _discs_over(figure)
            yield from notes
    if callouts := measures.callouts:
        pitch, (_, top, right, bottom) = _PITCH * pencil.mm, clear_of
        count = max(int((bottom - top) / pitch), _least_rows(callouts, bool(cut_marks)))
        rows = [(top + bottom + pitch * (2 * k + 1 - count)) / 2 for k in range(count)]
        column = right + _ELBOW * pencil.mm
        yield from _diameters(callouts, per_pixel, placement, column, rows, discs, pencil)


def _discs_over(text: Text) -> list[Disc]:
    (x, y), step = text.start, text.length / len(text.text)
    return [
        Disc(x + (k + 0.5) * step, y - text.height / 2, 0.75 * text.height, LETTERING)
        for k in range(len(text.text))
    ]


def _is_narrow(length: float, text: float) -> bool:
    """Whether the arrows and the text must go outside the extension lines."""
    return length < max(text + 2 * _GAP, 2.5 * ARROW)


def _linear(
    a: Pixel, b: Pixel, axis: int, value: str, per_pixel: float, box: Box, pencil: Pencil
) -> tuple[list[Note], Text]:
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
    return [pencil.note(_LAYER, lines, THIN, meaning), pencil.write(_LAYER, text, meaning)], text


def _diameters(
    callouts: tuple[Callout, ...],
    per_pixel: float,
    placement: Placement,
    column: float,
    rows: list[float],
    discs: list[Disc],
    pencil: Pencil,
) -> Iterator[Note]:
    mm = pencil.mm
    marks: dict[Pixel, float] = {}
    for circle in (circle for callout in callouts for circle in callout.circles):
        for x, y in map(placement.pixel, circle.centres):
            place = round(x, 2), round(y, 2)
            marks[place] = max(marks.get(place, 0.0), circle.radius * placement.scale)
    lines = [line for at, radius in marks.items() for line in _centre_mark(at, radius, mm)]
    yield pencil.note("centres", lines)

    targets = [callout.circles[0] for callout in callouts]
    centres = [placement.pixel(circle[:2]) for circle in targets]
    discs = discs + [Disc(*at, radius + mm / 2, CIRCLE) for at, radius in marks.items()]
    radii = [circle.radius * placement.scale for circle in targets]
    chords = [callout.in_sight for callout in callouts]
    elbows = [(column, row) for row in rows_for(centres, chords, column, rows, discs)]
    paths = fanned(centres, radii, elbows, mm)
    for callout, radius, centre, path in zip(callouts, radii, centres, paths, strict=True):
        elbow, row = path[-1], path[-1][1]
        circle = callout.circles[0]
        reach = circle.reach(path[0][0] - centre[0], path[0][1] - centre[1]) * placement.scale
        tip, end = toward(centre, path[0], reach), column + _SHOULDER * mm
        text = pencil.placed(callout.text, (end + _GAP * mm, row + LETTER * mm / 2), align=0)
        # No format has a dimension for a slot, so that is plain lines and text.
        meaning = None if circle.is_slot else Diameter(centre, radius, elbow, per_pixel, text)
        lines = [
            *(line for leg in polyline(tip, *path) for line in broken(*leg, discs)),
            (elbow, (end, row)),
            *pencil.arrowhead(tip, path[0], 0.8),
        ]
        yield from (pencil.note(_LAYER, lines, THIN, meaning), pencil.write(_LAYER, text, meaning))


def _centre_mark(centre: Pixel, radius: float, mm: float) -> Iterator[Line]:
    """A cross that reaches past the circle. On a large one, gaps set its middle apart."""
    (x, y), reach = centre, radius + min(_MARK * mm, radius)
    parts = (
        [(-reach, reach)] if radius < 4 * mm else [(-reach, -2 * mm), (-mm, mm), (2 * mm, reach)]
    )
    for start, stop in parts:
        yield from (((x + start, y), (x + stop, y)), ((x, y + start), (x, y + stop)))
