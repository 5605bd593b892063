"""The line that shows, on another view, where a section is taken and which way it looks."""

from collections.abc import Iterator
from typing import NamedTuple

from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.drawing.notes import Note
from rasterizer.pages.dimensions import Placement
from rasterizer.pages.grid import Extent
from rasterizer.pages.measuring import Place
from rasterizer.pages.pencil import THICK, Pencil, toward
from rasterizer.transform import Vector

NAME = "A"
# In millimetres: the thick ends run between these distances from the view. Then an arrow's length,
# and the height of the letter beyond it.
_THICK_FROM, _THICK_TO, _ARROW, _LETTER = 2.0, 7.0, 7.0, 4.0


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


def room_for(cut: Cut, extent: Extent, scale: float) -> Extent:
    """How many millimetres its marks reach past the view, across and down."""
    reach, (x, y) = [0.0, 0.0], cut.sight
    for end, outward in zip(cut.ends, (-1, 1), strict=True):
        for axis, along in enumerate((-y * outward, x * outward)):
            tip = end[axis] * scale + along * _THICK_TO
            far = tip - cut.sight[axis] * (_ARROW + _LETTER + 1)
            reach[axis] = max(reach[axis], max(abs(tip), abs(far)) + 1 - extent[axis] * scale / 2)
    return reach[0], reach[1]


def marked(cut: Cut, placement: Placement, pencil: Pencil) -> Iterator[Note]:
    mm, (x, y) = pencil.mm, cut.sight
    ends = [placement.pixel(end) for end in cut.ends]
    starts = []
    for end, outward in zip(ends, (-1, 1), strict=True):
        out = end[0] - y * outward, end[1] + x * outward
        near, tip, far = (
            toward(end, out, at * mm) for at in (_THICK_FROM, _THICK_TO - 2, _THICK_TO)
        )
        back = tip[0] - x, tip[1] - y
        tail, letter = (toward(tip, back, at * mm) for at in (_ARROW, _ARROW + _LETTER * 0.75))
        yield pencil.note("section", [(near, far)], THICK)
        yield pencil.note("section", [(tip, tail), *pencil.arrowhead(tip, tail, 1.3)])
        baseline = letter[0], letter[1] + _LETTER * mm / 2
        yield pencil.write("section", pencil.placed(NAME, baseline, height=_LETTER))
        starts.append(near)
    yield pencil.note("section", pencil.chain(*starts))
