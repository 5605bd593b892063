"""Several labelled views of one subject, at one scale, in one drawing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from rasterizer import checks, limits, paper
from rasterizer import threads as threading
from rasterizer.color import rgba
from rasterizer.curves.choosing import search_ahead
from rasterizer.drawing.lettering import lettered
from rasterizer.drawing.notes import Note
from rasterizer.drawing.spans import flat_spans
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.pages import title_block
from rasterizer.pages.dimensions import Placement
from rasterizer.pages.grid import Cell, Track, borders_of, cells_of, length_of, tracks_of
from rasterizer.pages.measuring import Units, measures_of
from rasterizer.pages.page import MARGIN, Page, page_for, pixels_of, with_pens
from rasterizer.pages.panels import Panel, Views, described, labelled, panel_of
from rasterizer.pages.pencil import LABEL, LETTER, Box, Pencil, text_length
from rasterizer.pages.section_view import with_section
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.merging import merged
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Pen, Style, style_for

# In millimetres: the least room between views on a page, and the least width of a title block.
_GAP, _NARROWEST = 3.0, 140.0
# The vertices from which views are traced side by side, and measured so.
_TRACED_ABREAST, _MEASURED_ABREAST = 2_000, 20_000

Tracks = list[list[Track]]  # The columns, and the rows.


class _Grid(NamedTuple):
    """Panels in their cells. Under each is a strip for its label.

    The strip, and all that the methods give, is in a unit of which `mm` make a millimetre.
    """

    panels: list[Panel]
    cells: Sequence[Cell]
    units: Units
    mm: float
    strip: float
    letter: float  # The height of a label that is never squeezed, or 0.

    def tracks(self, scale: float) -> Tracks:
        extents, margins = [], []
        for panel in self.panels:
            sides = panel.margins(
                self.units, scale / self.mm, text_length(panel.label, self.letter)
            )
            box = Box._make(self.mm * side for side in sides)
            extents.append((panel.extent[0] * scale, panel.extent[1] * scale))
            margins.append(box._replace(bottom=box.bottom + self.strip))
        return [tracks_of(self.cells, extents, margins, axis) for axis in (0, 1)]


def _needs(tracks: Tracks, gap: float) -> tuple[float, float]:
    width, height = (length_of(some) + gap * len(some) for some in tracks)
    return width, height


class _Slot(NamedTuple):
    viewport: tuple[int, int, int, int]
    label: tuple[int, int]  # The top middle of the strip for it.


def sheet(
    subject: Drawable,
    views: Views = ("front", "top", "side", "iso"),
    style: Style | None = None,
    *,
    size: Size | None = None,
    up: str | Sequence[float] | None = None,
    page: Page | str | Sequence[float] | None = None,
    dimensions: bool = False,
    unit: str | None = None,
    section: Any = None,
    projection: str = "third",
    framing: Drawable | None = None,
    threads: int | None = None,
) -> Drawing:
    """Orthographic views at one scale, lined up and labelled as in an engineering drawing.

    views: names or `View`s, or a mapping from labels to them.
    up: the up axis of the views that name none.
    page: a `Page` or its size, in place of a `size` in pixels. It gets a title block.
    dimensions: give the overall lengths, the diameters of holes and bosses, and the sizes of slots.
    unit: the model's, in place of its file's or the page's.
    section: a plane, as `section` takes it, for one more view.
    projection: "third" or "first" angle.
    framing: what to frame in place of the subject, so that several sheets line up.
    """
    check_choice("projection", projection, ("third", "first"))
    if page is not None and size is not None:
        raise RasterizerError("give a page or a size in pixels, not both")
    scene, page = scene_of(subject), None if page is None else page_for(page)
    stating = Page(unit=unit) if unit or not page else page
    units = Units.of(stating.unit_of(scene) if page or dimensions else "mm")  # Or none is shown.
    framed = scene if framing is None else scene_of(framing)
    panels = [panel_of(*one, framed)._replace(scene=scene) for one in labelled(views, up)]
    if section is not None:
        panels = with_section(panels, section)
    if page is not None and style is None:
        style = Style.theme("technical", hidden="dashed")
    style = style_for(style) if page is None else style_for(style, None)
    if checks.flag("dimensions", dimensions):
        if not any(panel.plain for panel in panels):
            raise RasterizerError("dimensions need a view along an axis, such as front or top")
        cameras = [p.camera if p.plain else None for p in panels]
        abreast = _abreast(scene, _MEASURED_ABREAST, threads)
        jobs: list[Callable[[], Any]] = [
            partial(measures_of, scene, cameras, units, abreast),
            partial(search_ahead, scene, style, abreast),
        ]
        found = threading.spread(call, jobs, _abreast(scene, _TRACED_ABREAST, threads))[0]
        panels = [p._replace(measures=each) for p, each in zip(panels, found, strict=True)]
    if page is None:
        size = limits.check_size(DEFAULT_SIZE if size is None else size)
        return _in_pixels(panels, units, projection, style, size, threads)
    return _on_page(panels, units, projection, style, page, threads)


def _in_pixels(
    panels: list[Panel],
    units: Units,
    projection: str,
    style: Style,
    size: Size,
    threads: int | None,
) -> Drawing:
    # Whole pixels to a step of the letters' grid keep them sharp. A label takes two heights.
    letter = 6 * max(round(min(size) / 360), 1)
    cells = cells_of([panel.view for panel in panels], projection)
    grid = _Grid(panels, cells, units, letter / 4, 2 * letter, 0)
    scales = []  # Those at which the views and their labels alone would just fit.
    for axis, side in enumerate(size):
        bare = tracks_of(cells, [p.extent for p in panels], [Box(0, 0, 0, 0)] * len(panels), axis)
        if total := length_of(bare):
            scales.append((side - len(bare) * letter * (3 + 2 * axis)) / total)
    scale, gap = min(scales, default=1.0), 3 * letter

    def fits(scale: float) -> bool:
        needs = _needs(grid.tracks(scale), gap)
        return all(n <= side + 1e-6 for n, side in zip(needs, size, strict=True))

    tried = [scale * (1 - step / 50) for step in range(50)] if scale > 0 else []
    if not (scale := next(filter(fits, tried), 0.0)):
        raise RasterizerError(f"size {size[0]}x{size[1]} is too small for {described(panels)}")
    slots = _slots(grid, grid.tracks(scale), Box(0, 0, *size), 1.0)
    pencil = Pencil(grid.mm, rgba(style.color))
    styles = [style if p.scene is panels[0].scene else _unhidden(style) for p in panels]
    drawings = _traced(panels, styles, slots, size, scale, grid.mm, threads)
    strokes, notes = [], list[Note]()
    for panel, drawing, (viewport, (x, y)) in zip(panels, drawings, slots, strict=True):
        notes += panel.notes(drawing, units, _placement(viewport, scale), pencil)
        text = lettered(panel.label) * min(letter, viewport[2] / (len(panel.label) + 1))
        strokes.append(text + np.array([x + 0.5, y + letter + 0.5]))
    labels = flat_spans(np.concatenate(strokes), Pen(pencil.color, style.width))
    return replace(merged(drawings, labels), notes=tuple(notes))


def _on_page(
    panels: list[Panel],
    units: Units,
    projection: str,
    style: Style,
    page: Page,
    threads: int | None,
) -> Drawing:
    life = MILLIMETRES[units.name] * units.factor  # The millimetres in a unit of the model.
    views = [panel.view for panel in panels]
    # A tall page, or a wide part, may suit fewer columns.
    arrangements = dict.fromkeys(tuple(cells_of(views, projection, extra)) for extra in (0, -1))
    grids = [_Grid(panels, cells, units, 1.0, LABEL, LETTER) for cells in arrangements]

    @cache
    def best(scale: float) -> tuple[tuple[float, float], _Grid, Tracks]:
        """The paper that it needs, the first grid that fits if any does, and its tracks."""
        room: Any = page.size or (math.inf, math.inf)
        tried = []
        for grid in grids:
            width, height = _needs(tracks := grid.tracks(scale * life), _GAP)
            width = (width if page.size else max(width, _NARROWEST)) + 2 * MARGIN
            height += 2 * MARGIN + title_block.HEIGHT
            tried.append(((width, height), grid, tracks))
            if width <= room[0] and height <= room[1]:
                return tried[-1]
        return tried[0]

    longest = max(side for panel in panels for side in panel.extent) * life
    ratio, sheet = page.fitted(lambda scale: best(scale)[0], longest, described(panels))
    mm, size, style = sheet.pixels_per_mm, pixels_of(sheet), with_pens(style, sheet)
    area = Box(MARGIN, MARGIN, sheet.width - MARGIN, sheet.height - MARGIN - title_block.HEIGHT)
    slots, scale = _slots(*best(ratio)[1:], area, mm), ratio * life * mm
    fields = {
        "title": page.title,
        "date": page.date,
        "scale": paper.ratio(ratio),
        "unit": units.name,
    }
    pencil, styles = (
        Pencil(mm, rgba(style.color)),
        [style if p.plain else _unhidden(style) for p in panels],
    )
    drawings = _traced(panels, styles, slots, size, scale, mm, threads)
    notes = [*title_block.framed(sheet, fields, projection, pencil)]
    for panel, drawing, (viewport, (x, y)) in zip(panels, drawings, slots, strict=True):
        notes += panel.notes(drawing, units, _placement(viewport, scale), pencil)
        label = pencil.placed(panel.label.upper(), (x, y + LABEL * mm))
        notes.append(pencil.write("labels", label))
    return replace(merged(drawings, None), style=style, notes=tuple(notes), paper=sheet)


def _abreast(scene: Scene, vertices: int, threads: int | None) -> int:
    """How many views to work on at once, as part of each one's work is serial. For a small scene
    that part is Python, which would only wait for the GIL."""
    return threading.count(threads) if scene.packing.point_count >= vertices else 1


def _traced(
    panels: list[Panel],
    styles: list[Style],
    slots: list[_Slot],
    size: Size,
    scale: float,
    mm: float,
    threads: int | None,
) -> list[Drawing]:
    """There are `scale` pixels to a unit of the model, and `mm` to a millimetre."""

    def traced(k: int) -> Drawing:
        panel = panels[k].at_scale(scale / mm)
        return panel.traced(styles[k], size, slots[k].viewport, scale, threads)

    abreast = _abreast(panels[0].scene, _TRACED_ABREAST, threads)
    return threading.spread(traced, range(len(panels)), abreast)


def _slots(grid: _Grid, tracks: Tracks, area: Box, pixels: float) -> list[_Slot]:
    """Each panel's place in an area, with so many `pixels` to the grid's unit."""
    tracks = [[Track._make(pixels * part for part in t) for t in some] for some in tracks]
    xs, ys = (borders_of(tracks[k], area[k] * pixels, area[k + 2] * pixels) for k in (0, 1))
    slots = []
    for column, row in grid.cells:
        across, down = tracks[0][column], tracks[1][row]
        left, top = xs[column] + round(across.before), ys[row] + round(down.before)
        width = max(xs[column + 1] - round(across.after) - left, 1)
        height = max(ys[row + 1] - round(down.after) - top, 1)
        below = top + round((height + down.middle) / 2) + round(down.after - grid.strip * pixels)
        slots.append(_Slot((left, top, width, height), (left + width // 2, below)))
    return slots


def _placement(viewport: Sequence[int], scale: float) -> Placement:
    left, top, width, height = viewport
    return Placement((left + width / 2, top + height / 2), scale)


def _unhidden(style: Style) -> Style:
    """Dashes would only confuse a pictorial view or a section."""
    return style if style.hidden == "show" else replace(style, hidden="hide")
