"""The line that shows, on another view, where a section is taken and which way it looks."""

from itertools import product
from typing import NamedTuple

from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.drawing.notes import Note
from rasterizer.pages.dimensions import Placement
from rasterizer.pages.grid import Extent
from rasterizer.pages.leaders import ARROW, LETTERING, Disc
from rasterizer.pages.measuring import Place
from rasterizer.pages.pencil import THICK, Pencil, toward
from rasterizer.transform import Vector

NAME = "A"
# In millimetres: the thick ends run between these distances from the view. Then an arrow's length,
# and the height of the letter beyond it.
_THICK_FROM, _THICK_TO, _ARROW, _LETTER = 2.0, 7.0, 7.0, 4.0
_TIP = _THICK_TO - 2
_CLEAR = 0.75 * _LETTER  # From the middle of a letter to the nearest line.


class Cut(NamedTuple):
    """Where the plane enters and leaves a view's extent, and the unit direction of sight."""

    ends: tuple[Place, Place]
    sight: Place


def cut_in(camera: Camera, extent: Extent, sight: Vector, point: Vector) -> Cut | None:
    """The plane through a point that is square to `sight`, if this view sees it edge on."""
    right, up, ahead = camera.axes
    if abs(tf.dot(sight, ahead)) > 1e-6:
        return None
    x, y = tf.dot(sight, right), -tf.dot(sight, up)
    offset = tf.dot(sight, tf.subtract(point, camera.target))
    # The line is offset·(x, y) + t·(-y, x). Each pair of the extent's sides bounds t.
    low, high = -sum(extent), sum(extent)
    for side, at, rate in (extent[0] / 2, offset * x, -y), (extent[1] / 2, offset * y, x):
        if abs(rate) > 1e-9:
            first, last = sorted(((-side - at) / rate, (side - at) / rate))
            low, high = max(low, first), min(high, last)
    a, b = ((offset * x - t * y, offset * y + t * x) for t in (low, high))
    return Cut((a, b), (x, y))


class _End(NamedTuple):
    """The marks at one end of the line, in millimetres from the middle of the view."""

    near: Place  # The thick part runs from here...
    far: Place  # ...to here.
    tip: Place
    tail: Place
    letter: Place


def _ends(cut: Cut, extent: Extent, scale: float) -> list[_End]:
    """The line runs on, or else the arrows do, until the letters are outside the view and off the
    lines of its sides, which extension lines follow."""
    (x, y), found = cut.sight, []
    for end, outward in zip(cut.ends, (-1, 1), strict=True):
        for on, back in product(range(0, 60, 2), range(7) if abs(x * y) < 1e-6 else [0]):
            tail = _ARROW + back
            steps = (_THICK_FROM, 0), (_THICK_TO, 0), (_TIP, 0), (_TIP, tail), (_TIP, tail + _CLEAR)
            marks = _End._make(
                (
                    end[0] * scale - y * outward * (along + on) - x * behind,
                    end[1] * scale + x * outward * (along + on) - y * behind,
                )
                for along, behind in steps
            )
            past = [abs(marks.letter[k]) - extent[k] * scale / 2 for k in (0, 1)]
            if max(past) > 0 and min(map(abs, past)) > _CLEAR - 0.5:
                break
        found.append(marks)
    return found


def room_for(cut: Cut, extent: Extent, scale: float) -> Extent:
    """How many millimetres its marks reach past the view, across and down."""
    ends = _ends(cut, extent, scale)
    across, down = (
        max(max(abs(end.far[k]) + 1, abs(end.letter[k]) + _CLEAR) for end in ends)
        - extent[k] * scale / 2
        for k in (0, 1)
    )
    return max(across, 0.0), max(down, 0.0)


def marked(
    cut: Cut, extent: Extent, placement: Placement, pencil: Pencil
) -> tuple[list[Note], list[Disc]]:
    """Its notes, and what of them a leader should go round."""
    mm, notes, discs, starts = pencil.mm, [], [], []
    for end in _ends(cut, extent, placement.scale / mm):
        near, far, tip, tail, letter = map(Placement(placement.middle, mm).pixel, end)
        baseline = letter[0], letter[1] + _LETTER * mm / 2
        notes += [
            pencil.note("section", [(near, far)], THICK),
            pencil.note("section", [(tip, tail), *pencil.arrowhead(tip, tail, 1.3)]),
            pencil.write("section", pencil.placed(NAME, baseline, height=_LETTER)),
        ]
        head = toward(tip, tail, 1.5 * mm)
        discs += [Disc(*letter, _CLEAR * mm, LETTERING), Disc(*head, 2.5 * mm, ARROW)]
        starts.append(near)
    return [*notes, pencil.note("section", pencil.chain(*starts))], discs
