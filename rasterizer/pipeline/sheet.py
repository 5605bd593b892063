"""Several labelled views of one subject, at one scale, in one drawing."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, count

import numpy as np

from rasterizer import limits
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.view import View
from rasterizer.camera.view_names import VIEWS
from rasterizer.color import rgba
from rasterizer.drawing.cutting import stacked
from rasterizer.drawing.lettering import lettered
from rasterizer.drawing.spans import flat_spans
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.jit.arrays import F64x2
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.render import trace
from rasterizer.scene.scene import Scene, Subject
from rasterizer.scene.style import Pen, Style

Views = Sequence[str | View] | Mapping[str, str | View]
Cell = tuple[int, int]

# (column, row) in third-angle projection: each view lies on the side from which it looks.
_PLACES = {
    "front": (1, 1),
    "top": (1, 0),
    "bottom": (1, 2),
    "left": (0, 1),
    "right": (2, 1),
    "side": (2, 1),
    "back": (3, 1),
}


def sheet(
    subject: Subject,
    views: Views = ("front", "top", "side", "iso"),
    style: Style | None = None,
    *,
    size: Size = DEFAULT_SIZE,
    up: str | Sequence[float] | None = None,
    threads: int | None = None,
) -> Drawing:
    """Orthographic views at one scale, lined up and labelled as in an engineering drawing.

    `views` holds names or `View`s, or maps labels to them.
    `up` is the up axis of the views that name none.
    """
    scene, size = Scene.of(subject), limits.check_size(size)
    labels, chosen = zip(*_labelled(views, up), strict=True)
    cameras, extents = zip(*(_aimed(view, scene) for view in chosen), strict=True)
    cells = _cells(chosen)
    # Whole pixels to a step of the letters' grid keep them sharp. A label takes two heights.
    letter = 6 * max(round(min(size) / 360), 1)
    needs = [_needs(cells, extents, axis) for axis in (0, 1)]
    rooms = [size[axis] - len(needs[axis]) * letter * (3 + 2 * axis) for axis in (0, 1)]
    if min(rooms) < 1:
        raise RasterizerError(
            f"size {size[0]}x{size[1]} is too small for a sheet of {len(cells)} views"
        )
    totals = [math.fsum(need) for need in needs]
    scale = min(
        (room / total for room, total in zip(rooms, totals, strict=True) if total), default=1
    )
    lefts, tops = (_borders(need, scale, side) for need, side in zip(needs, size, strict=True))

    drawings, strokes = [], []
    for label, camera, (column, row) in zip(labels, cameras, cells, strict=True):
        left, top = lefts[column], tops[row]
        width, height = lefts[column + 1] - left, tops[row + 1] - top - 2 * letter
        placed = replace(
            camera, lens=Orthographic(height / scale), viewport=(left, top, width, height)
        )
        drawings.append(trace(scene, placed, style, size=size, threads=threads))
        below = top + round((height + needs[1][row] * scale) / 2) + letter
        text = lettered(label) * min(letter, width / (len(label) + 1))
        strokes.append(text + np.array([left + width // 2 + 0.5, below + 0.5]))
    return _merged(drawings, np.concatenate(strokes).reshape(-1, 2))


def _labelled(views: Views, up: str | Sequence[float] | None) -> list[tuple[str, View]]:
    if isinstance(views, str):
        views = [name.strip() for name in views.split(",")]
    if not isinstance(views, Sequence | Mapping) or not views:
        raise RasterizerError(f"views must be a list of one or more views, not {views!r}")
    labelled = []
    for label, view in views.items() if isinstance(views, Mapping) else ((None, v) for v in views):
        if not isinstance(view, View):
            check_choice("view", view, VIEWS)
            label, view = view if label is None else label, View(view)
        if view != View(view.name, azimuth=view.azimuth, elevation=view.elevation, up=view.up):
            raise RasterizerError("a sheet frames its views: give only a name, angles and up")
        if label is None:
            angles = (
                f"{angle:g}°" for angle in (view.azimuth, view.elevation) if angle is not None
            )
            label = " ".join([view.name or "view", *angles])
        labelled.append((str(label), replace(view, up=view.up or up, lens=Orthographic())))
    return labelled


def _aimed(view: View, scene: Scene) -> tuple[Camera, tuple[float, float]]:
    """A camera centred on the scene, and the width and height that it sees the scene take."""
    camera = view.fit(scene)
    ways = [(*tf.scaled(axis, sign), 0.0) for axis in camera.axes[:2] for sign in (1, -1)]
    right, left, above, below = scene.reach(ways, camera.target)
    return camera, (right + left, above + below)


def _cells(views: Sequence[View]) -> list[Cell]:
    """Each view's column and row. Those with no place of their own fill the gaps."""
    owners: dict[Cell, int] = {}
    for index, view in enumerate(views):
        if view.name in _PLACES and view.azimuth is None and view.elevation is None:
            owners.setdefault(_PLACES[view.name], index)
    columns, rows = (sorted({place[axis] for place in owners}) for axis in (0, 1))
    cells = {index: (columns.index(x), rows.index(y)) for (x, y), index in owners.items()}
    wide = max(len(columns), math.isqrt(len(views) - 1) + 1)
    taken = set(cells.values())
    free = ((x, y) for y in count() for x in range(wide) if (x, y) not in taken)
    return [cells.get(index) or next(free) for index in range(len(views))]


def _needs(cells: list[Cell], extents: Sequence[tuple[float, float]], axis: int) -> list[float]:
    """How much of the world each column (or row) must show."""
    needs = [0.0] * (max(cell[axis] for cell in cells) + 1)
    for cell, extent in zip(cells, extents, strict=True):
        needs[cell[axis]] = max(needs[cell[axis]], extent[axis])
    return needs


def _borders(needs: list[float], scale: float, side: int) -> list[int]:
    """Where columns (or rows) start and the last ends, with the spare room shared evenly."""
    spare = (side - math.fsum(needs) * scale) / len(needs)
    return [round(at) for at in accumulate((need * scale + spare for need in needs), initial=0.0)]


def _merged(drawings: list[Drawing], label_ends: F64x2) -> Drawing:
    """One drawing. Parallel views of a scene at one scale share their range of depth."""
    first = drawings[0]
    labels = flat_spans(label_ends, Pen(rgba(first.style.color), first.style.width))
    return replace(
        first,
        window=(0, 0, *first.size),
        seen=stacked([*(drawing.seen for drawing in drawings), labels]),
        unseen=stacked([drawing.unseen for drawing in drawings]),
        origins=tuple(origin for drawing in drawings for origin in drawing.origins),
    )
