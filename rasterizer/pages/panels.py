"""The views of a sheet, each ready to be put in its place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.view import View
from rasterizer.camera.view_names import VIEWS
from rasterizer.drawing.notes import Note
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.limits import Size
from rasterizer.pages import cutting_line
from rasterizer.pages.dimensions import Placement, dimensioned, room_for
from rasterizer.pages.grid import Extent
from rasterizer.pages.leaders import Disc
from rasterizer.pages.measuring import Measures, Units, seen_first
from rasterizer.pages.pencil import Box, Pencil
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.render import trace
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style

Views = Sequence[str | View] | Mapping[str, str | View]

_HATCH = 1.5  # Millimetres of paper between the lines of a hatch.


class Panel(NamedTuple):
    """`camera` has a parallel lens and is centred on the scene, which takes `extent` in its view.

    `plain` says that it looks along an axis, and at the whole model.
    """

    label: str
    view: View
    scene: Scene
    camera: Camera
    extent: Extent
    plain: bool
    measures: Measures = Measures()
    cut: cutting_line.Cut | None = None
    hatched: Callable[[float], Scene] | None = None  # Gives a section its hatch, at a spacing.

    def margins(self, units: Units, scale: float, least_width: float = 0.0) -> Box:
        """The millimetres that its notes need round it, at so many to a unit of the model."""
        strips, least = room_for(self.measures, units, scale, bool(self.cut))
        clear = self._clearance(scale)
        least = max(least[0], least_width), least[1]
        spill = [(least[axis] - self.extent[axis] * scale) / 2 for axis in (0, 1)]
        return Box._make(max(strips[k] + clear[k % 2], spill[k % 2]) for k in range(4))

    def notes(
        self, drawing: Drawing, units: Units, placement: Placement, pencil: Pencil
    ) -> Iterator[Note]:
        measures, (points, pairs, *_) = self.measures, drawing.seen
        if measures.callouts:
            places = (points[:, :2] - placement.middle) / placement.scale
            lines = places.T.take(pairs.T, axis=1)
            measures = measures._replace(
                callouts=tuple(seen_first(callout, lines) for callout in measures.callouts)
            )
        x, y = (side / 2 for side in self.extent)
        box = Box(*placement.pixel((-x, -y)), *placement.pixel((x, y)))
        clear = (side * pencil.mm for side in self._clearance(placement.scale / pencil.mm))
        marks, discs = list[Note](), list[Disc]()
        if self.cut:
            marks, discs = cutting_line.marked(self.cut, self.extent, placement, pencil)
        yield from dimensioned(measures, units, placement, box.grown(*clear), discs, pencil)
        yield from marks

    def at_scale(self, scale: float) -> "Panel":
        """With its hatch spaced for so many millimetres to a unit of the model."""
        return self._replace(scene=self.hatched(_HATCH / scale)) if self.hatched else self

    def traced(
        self, style: Style, size: Size, viewport: Sequence[int], scale: float, threads: int | None
    ) -> Drawing:
        """Its lines in the middle of a viewport, at so many pixels to a unit of the model."""
        lens = replace(self.camera.lens, height=viewport[3] / scale, width=None)  # type: ignore[call-arg]
        camera = replace(self.camera, lens=lens, viewport=viewport)  # type: ignore[arg-type]
        return trace(self.scene, camera, style, size=size, threads=threads)

    def _clearance(self, scale: float) -> Extent:
        return cutting_line.room_for(self.cut, self.extent, scale) if self.cut else (0.0, 0.0)


def panel_of(label: str, view: View, scene: Scene) -> Panel:
    camera = view.fit(scene)
    ways = [(*tf.scaled(axis, sign), 0.0) for axis in camera.axes[:2] for sign in (1, -1)]
    right, left, above, below = scene.reach(ways, camera.target)
    return Panel(label, view, scene, camera, (right + left, above + below), is_plain(camera))


def is_plain(camera: Camera) -> bool:
    return max(map(abs, camera.axes[2])) > 1 - 1e-9


def labelled(views: Views, up: str | Sequence[float] | None) -> list[tuple[str, View]]:
    if isinstance(views, str):
        views = [name.strip() for name in views.split(",")]
    if not isinstance(views, Sequence | Mapping) or not views:
        raise RasterizerError(f"views must be a list of one or more views, not {views!r}")
    found = []
    for label, view in views.items() if isinstance(views, Mapping) else ((None, v) for v in views):
        if not isinstance(view, View):
            check_choice("view", view, VIEWS)
            named = View(view, up=up, lens=Orthographic())
            found.append((str(view if label is None else label), named))
            continue
        if view != View(view.name, azimuth=view.azimuth, elevation=view.elevation, up=view.up):
            raise RasterizerError("a sheet frames its views: give only a name, angles and up")
        if label is None:
            angles = (
                f"{angle:g}°" for angle in (view.azimuth, view.elevation) if angle is not None
            )
            label = " ".join([view.name or "view", *angles])
        found.append((str(label), replace(view, up=view.up or up, lens=Orthographic())))
    return found


def described(panels: Sequence[Panel]) -> str:
    """For an error about room. A column of diameters is as tall at any scale."""
    most = max(len(panel.measures.callouts) for panel in panels)
    whole = f"a sheet of {len(panels)} views" if len(panels) > 1 else "the view"
    return f"{whole} with a column of {most} diameters" if most > 1 else whole
