"""One view on a page: its lines, and its scale and unit where a reader needs them."""

from collections.abc import Sequence
from dataclasses import replace

from rasterizer import checks, paper
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Oblique, Orthographic
from rasterizer.camera.view import AnyCamera, View, camera_for
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError
from rasterizer.limits import DEFAULT_SIZE
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.pages.dimensions import Placement
from rasterizer.pages.measuring import Units, measures_of
from rasterizer.pages.page import Page, page_for, pixels_of, with_pens
from rasterizer.pages.panels import Panel, described, is_plain
from rasterizer.pages.pencil import LABEL, Box, Pencil, text_length
from rasterizer.pages.true_scale import is_to_scale
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.render import trace
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style, style_for

_MARGIN = 5.0  # In millimetres: what printers cannot reach.


def on_page(
    subject: Drawable,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    page: Page | str | Sequence[float] = "A4",
    dimensions: bool = False,
    threads: int | None = None,
) -> Drawing:
    """Like `trace`, on a `Page` or on paper of that size, and by default in the technical theme.

    A scale, paper that is cut to fit and `dimensions` each make the lens orthographic. A parallel
    lens with no height, or a named view with no lens, takes the largest standard scale that fits.
    """
    scene, page, camera = scene_of(subject), page_for(page), camera or View()
    style = Style.theme("technical") if style is None else style_for(style, None)
    if not is_to_scale(camera, page, checks.flag("dimensions", dimensions)) and page.size:
        sheet = page.paper(*map(float, page.size))
        drawing = trace(
            scene, camera, with_pens(style, sheet), size=pixels_of(sheet), threads=threads
        )
        return replace(drawing, paper=sheet)

    panel, unit = _centred(camera, scene), page.unit_of(scene)
    units = Units.of(unit)
    if dimensions:
        if isinstance(panel.camera.lens, Oblique) or not panel.plain:
            raise RasterizerError("dimensions need a sheet, or a view along an axis such as top")
        panel = panel._replace(measures=measures_of(scene, [panel.camera], units)[0])
    life = MILLIMETRES[unit]
    # A named view may be used as a template, so a scale that was chosen for it is written down.
    stated = dimensions or bool(getattr(camera, "name", None) and page.size and not page.scale)

    def caption(scale: float) -> str:
        return f"SCALE {paper.ratio(scale)} ({units.name})" if stated else ""

    def margins(scale: float) -> Box:
        box = panel.margins(units, scale * life, text_length(caption(scale)))
        return box._replace(bottom=box.bottom + LABEL * stated)

    def needs(scale: float) -> tuple[float, float]:
        left, top, right, bottom = margins(scale)
        width, height = (side * scale * life + 2 * _MARGIN for side in panel.extent)
        return width + left + right, height + top + bottom

    ratio, sheet = page.fitted(needs, max(panel.extent) * life, described([panel]))
    mm, size, style = sheet.pixels_per_mm, pixels_of(sheet), with_pens(style, sheet)
    left, top, right, bottom = (round(side * mm) for side in margins(ratio))
    width, height, scale = size[0] - left - right, size[1] - top - bottom, ratio * life * mm
    drawing = panel.traced(style, size, (left, top, width, height), scale, threads)
    placement = Placement((left + width / 2, top + height / 2), scale)
    pencil = Pencil(mm, rgba(style.color))
    notes = tuple(panel.notes(drawing, units, placement, pencil))
    if stated:
        x, y = placement.pixel((0, panel.extent[1] / 2))
        notes += (pencil.write("labels", pencil.placed(caption(ratio), (x, y + bottom))),)
    return replace(drawing, window=(0, 0, *size), notes=notes, paper=sheet)


def _centred(given: AnyCamera, scene: Scene) -> Panel:
    """The scene as a camera sees it, through a parallel lens, with its extent in the middle."""
    if isinstance(given, View) and not isinstance(given.lens, Orthographic):
        planes = {name: getattr(given.lens, name, None) for name in ("near", "far")}
        given = replace(given, lens=Orthographic(**planes))
    camera = camera_for(given, scene, DEFAULT_SIZE)
    lens = camera.lens
    if not isinstance(lens, Orthographic):
        lens = Orthographic(near=lens.near, far=lens.far)
    # At a unit to the pixel, the lens's rows say how far right and down a point lands.
    x, y, _ = camera.rows(replace(lens, height=1, width=None), (1, 1))
    ways = [(*tf.scaled(row[:3], sign), 0.0) for row in (x, y) for sign in (1, -1)]
    right, left, below, above = scene.reach(ways, camera.target)
    across, up, _ = camera.axes
    shift = tf.add(tf.scaled(across, (right - left) / 2), up, (above - below) / 2)
    camera = Camera(tf.add(camera.eye, shift), tf.add(camera.target, shift), camera.up, lens)
    return Panel("", View(), scene, camera, (right + left, above + below), is_plain(camera))
