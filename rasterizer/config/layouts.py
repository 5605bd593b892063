"""The sheet or page that a set of settings describes, and the style that goes with it."""

from collections.abc import Iterable
from typing import Any

from rasterizer.camera.view import AnyCamera
from rasterizer.config import keys
from rasterizer.config.conflicts import FRAMING, Settings, check_implied, picked
from rasterizer.errors import RasterizerError
from rasterizer.pages.layout import Layout
from rasterizer.pages.page import Page
from rasterizer.pages.true_scale import is_to_scale
from rasterizer.scene.style import THEMES, Style

_VIEWS = ("front", "top", "side", "iso")


def layout_from(settings: Settings) -> Layout:
    found = {
        name: keys.KEYWORDS[name].kind.check(name, value)
        for name, value in picked(
            settings, ["sheet", "views", "color", *keys.names(keys.PAGE + keys.FIGURE)]
        ).items()
    }
    dimensions = found.get("dimensions", False)
    # Dimensions need a view along an axis. If none is named, a sheet has three.
    is_sheet = found.get("sheet", dimensions and not picked(settings, "view azimuth elevation eye"))
    if dimensions and not is_sheet and "size" in settings:
        raise RasterizerError("one view with dimensions is on paper: give a page in place of size")
    return Layout(
        views=tuple(found.get("views", _VIEWS)) if is_sheet else (),
        page=Page(found.get("page"), **picked(found, "scale unit dpi title date")),
        paged=bool(picked(found, "page scale")),
        dimensions=dimensions,
        highlight_color=found.get("color") if "highlight" in found else None,
        **picked(found, "projection section explode highlight"),
    )


def check_layout(settings: Settings, layout: Layout, camera: AnyCamera) -> None:
    """Refuse the settings that a sheet would ignore, or a page that centres its one view."""
    if layout.views:
        cause = "views" if "views" in settings else "the sheet that dimensions make with no view"
        check_implied(settings, "sheet", cause)
    else:
        framing = picked(settings, ignored_framing(settings, layout, camera))
        check_implied(framing, "centred", "a page at true scale")


def ignored_framing(names: Iterable[str], layout: Layout, camera: AnyCamera) -> list[str]:
    """Those of these settings that do nothing, as the page centres its one view."""
    if layout.views or not (
        layout.has_page and is_to_scale(camera, layout.page, layout.dimensions)
    ):
        return []
    aims = getattr(camera, "eye", None) is not None  # Then a target gives the direction.
    return [name for name in names if name in FRAMING.split() and not (name == "target" and aims)]


def style_from(settings: Settings, *, on_paper: Layout | None = None) -> Style:
    """For a layout `on_paper` the theme is technical, and a sheet's hidden lines are dashed,
    unless told."""
    options: dict[str, Any] = picked(settings, keys.names(keys.STYLE))
    if on_paper is not None:
        options = {"theme": "technical"} | options
        options = {"hidden": "dashed"} | options if on_paper.views else options
    if options.get("contours") and "edges" not in THEMES.get(options.get("theme", ""), ()):
        options.setdefault("edges", "silhouette,border,loose")  # They would be lost in a wireframe.
    if settings.get("dimensions"):
        options.setdefault("edges", "feature")  # A leader cannot be followed among triangles.
    return Style.theme(options.pop("theme"), **options) if "theme" in options else Style(**options)
