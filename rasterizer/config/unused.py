"""Warnings of settings that do nothing: in the format that is written, or without another setting.
A scene file may hold the second kind for later."""

import logging
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from rasterizer.config.keys import KEYWORDS
from rasterizer.pages.layout import Layout
from rasterizer.scene.coloring import COLOR_SOURCES
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.writers.table import Format

_PAGE, _SHEET = "a page: add one, such as --page A4", "a sheet: add --sheet"
_HIDDEN, _DASHES = "hidden lines: add --hidden dashed or dim", "dashes: add --hidden dashed"
_FEATURES = "feature lines: add --edges feature"
_CONTOURS, _DEPTH_CUE = "contours: add --contours N", "a depth cue: add --depth-cue 0.6"
_BACKGROUND = "a plain background: the photograph of --over takes its place"
_OUTLINES = "silhouettes or borders: add them to --edges"
_TANGENTS = "tangent edges: add them to --edges"
_SIZES = "a page or dimensions: add one, such as --page A4"
_FACES = "faces: the scene has only lines and points"
_MOTION = "a motion: add one, such as --turntable 72"
_PACE = "an animated file or a length in seconds: these stills are the same at any rate"

FOR_PAGES = "dpi", "title", "date"
NEEDS = {
    "background": [_BACKGROUND],
    "dpi": [_PAGE],
    "title": [_PAGE, _SHEET],
    "date": [_PAGE, _SHEET],
    "unit": [_SIZES],
    "projection": [_SHEET],
    "hidden_color": [_HIDDEN],
    "hidden_width": [_HIDDEN],
    "dash": [_DASHES],
    "crease_angle": [_FEATURES],
    "outline_width": [_OUTLINES],
    "tangent_width": [_FEATURES, _TANGENTS],
    "hidden": [_FACES],
    "fill": [_FACES],
    "contours": [_FACES],
    "fps": [_MOTION, _PACE],
    "time": [_MOTION],
    "frame": [_MOTION],
    "contour_axis": [_CONTOURS],
    "depth_range": [_DEPTH_CUE],
}
_log = logging.getLogger("rasterizer")


def _has_colors(scene: Scene | None, by: str) -> bool:
    return scene is not None and scene.packing.has_colors(by)


def warn_of_unused_shading(style: Style, scene: Scene | None = None) -> None:
    if style.shading and not is_filled(style, scene):
        _warn("shading", "a fill: add one, such as --fill gray")


def warn_of_no_model(given: Iterable[str]) -> None:
    for name in given:
        _warn(name, "a model file: the scene has none")


def warn_of_framing(ignored: Iterable[str]) -> None:
    for name in ignored:
        _log.warning(
            "camera.%s does nothing on a page at true scale, which centres the model", name
        )


def is_filled(style: Style, scene: Scene | None) -> bool:
    return style.fill not in (None, "none") or (scene is not None and scene.packing.has_fills)


def warn_of_format(format: Format, ignored: Mapping[str, str]) -> None:
    """`ignored` is what `ignored_by` gives."""
    for name, lack in ignored.items():
        flag = _flag("no_antialias" if name == "antialias" else name)
        said = flag if name in KEYWORDS else f"the key {name}"
        _log.warning("%s does nothing in %s, which has no %s", said, format.name.upper(), lack)


def warn_of_unused(
    given: Iterable[str],
    layout: Layout,
    style: Style,
    scene: Scene | None,
    ignored: Container[str],
    *,
    over: bool = False,
    timed: bool = False,
    paced: bool = False,
) -> None:
    """`given` are the names of settings, and `layout` and `style` are as the format takes them.
    Those that it has `ignored` are passed over, as no other setting would help them.
    `over` says that it is drawn over a photograph, `timed` that it is of an animation, and `paced`
    that the frame rate may show in what is written."""
    if names := [name for name in given if name in NEEDS and name not in ignored]:
        looks: list[Any] = [style, *(() if scene is None else scene.packing.looks)]
        hidden = {look.hidden for look in looks}
        edges = {look.edges for look in looks} - {None}
        kinds = {kind for each in edges for kind in replace(style, edges=each).edge_kinds}
        units = set() if scene is None else {group.mesh.unit for group in scene.packing.groups}
        present = {
            # The colours of parts are chosen to show on it, even where it is not drawn.
            _BACKGROUND: not over or _has_colors(scene, "part"),
            _PAGE: layout.has_page,
            _SHEET: layout.views,
            _HIDDEN: hidden & {"dashed", "dim"},
            _DASHES: "dashed" in hidden,
            _FEATURES: kinds - {"all"},
            _OUTLINES: kinds & {"all", "silhouette", "border"},
            _TANGENTS: "tangent" in kinds,
            # Models in several units are scaled to one, unless a unit is given for them all.
            _SIZES: layout.has_page or layout.dimensions or len(units - {None}) > 1,
            _FACES: scene is None
            or scene.moves
            or any(g.mesh.face_count for g in scene.packing.groups),
            _MOTION: timed,
            _PACE: paced,
            _CONTOURS: style.contours,
            _DEPTH_CUE: style.depth_cue,
        }
        for name in names:
            if lacking := [need for need in NEEDS[name] if not present[need]]:
                _warn(name, lacking[0])
    if "shading" not in ignored:
        warn_of_unused_shading(style, scene)
    asked = () if scene is None else {group.color_by for group in scene.packing.groups}
    for by, need in COLOR_SOURCES.items():
        if by in asked and "color_by" not in ignored and not _has_colors(scene, by):
            _warn(f"color_by {by}", f"{need}: the scene has none")


def _warn(name: str, need: str) -> None:
    _log.warning("%s does nothing without %s", _flag(name), need)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
