"""Warnings of settings that do nothing without another. A scene file may hold them for later."""

import logging
from collections.abc import Iterable

from rasterizer.pages.layout import Layout
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style

FOR_PAGES = "dpi", "title", "date"
_log = logging.getLogger("rasterizer")


def is_filled(style: Style, scene: Scene | None) -> bool:
    return style.fill not in (None, "none") or (scene is not None and scene.packing.has_fills)


def warn_of_unused_shading(style: Style, scene: Scene | None = None) -> None:
    if style.shading and not is_filled(style, scene):
        _log.warning("--shading does nothing without a fill: add one, such as --fill gray")


def warn_of_missing_page(given: Iterable[str], layout: Layout) -> None:
    """`given` are the names of settings, and `layout` is as the format takes it."""
    for name in () if layout.has_page else given:
        if name in FOR_PAGES:
            _log.warning("--%s does nothing without a page: add one, such as --page A4", name)
