"""From models, a scene file and settings to a `Setup`. Flags and files both come this way.

What reads scene files and flights is imported late, as a plain picture need not wait for it.
"""

import os
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from rasterizer.config import keys
from rasterizer.config.cameras import camera_from, leaves_lens
from rasterizer.config.conflicts import (
    FRAMING,
    Settings,
    check_conflicts,
    check_implied,
    needs,
    overridden,
    picked,
)
from rasterizer.config.ignored import IGNORABLE
from rasterizer.config.layouts import check_layout, layout_from, style_from
from rasterizer.config.motions import controller_from, timing_from
from rasterizer.config.objects import Builder
from rasterizer.config.sequences import Simulation, in_order, numbered
from rasterizer.config.setup import Setup
from rasterizer.config.unused import FOR_PAGES, NEEDS, warn_of_no_model
from rasterizer.config.wording import inside, suggestion
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.timeline import Steps, Timeline
from rasterizer.motion.source import SUFFIX, Source
from rasterizer.pipeline.frame import Frame
from rasterizer.readers.load import locate, model_stem
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene
from rasterizer.scene.units import in_one_unit


def load_scene(*inputs: PathLike, **settings: Any) -> Setup:
    """Read a scene file (.toml), models, or both, into one scene with its camera, style and motion.

    `settings` have the names of the file's keys and of the flags, and override the file:
    `load_scene("scene.toml", fov=40, hidden="dashed").save("scene.png")`.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        if name not in keys.KEYWORDS:
            raise RasterizerError(f"{name} is not a setting: {suggestion(name, keys.KEYWORDS)}")
        given[name] = keys.KEYWORDS[name].kind.check(name, value)
    given = _completed(given)
    check_conflicts(given)
    for path in inputs:
        locate(path)  # It refuses what is not a path.
    paths, recorded = list(inputs), dict[str, Any]()
    if any(Path(path).suffix.lower() == SUFFIX for path in inputs):
        from rasterizer.config.flights import unpacked

        paths, recorded = unpacked(inputs)
    chosen = overridden(recorded, given)
    scene_files = [Path(path) for path in paths if locate(path).suffix.lower() == ".toml"]
    if len(scene_files) > 1:
        raise RasterizerError(f"give one scene file, not {len(scene_files)}")

    builder, for_models = Builder(), picked(chosen, keys.names(keys.MODELS))
    stored, objects, of_objects = (
        _scene_file(scene_files[0], builder, for_models) if scene_files else ({}, [], set())
    )
    merged = overridden(stored, chosen)
    timing, layout, style = timing_from(merged), layout_from(merged), style_from(merged)
    if "flight" in merged:
        from rasterizer.config.flights import flight_from

        timing["motion"] = flight_from(merged["flight"], given)
    check_layout(given, layout, camera_from(merged))  # Before waiting for a large model.
    models = [path for path in paths if Path(path) not in scene_files]
    series = [in_order(models)] if merged.get("sequence") and len(models) > 1 else []
    listed = []
    for path in () if series else models:
        if steps := numbered(path):
            series.append(steps)
        else:
            listed.append(builder.build({"model": path, "name": model_stem(path)} | for_models))
    objects += listed if merged.get("unit") else in_one_unit(listed)
    if not (builder.files or series):
        warn_of_no_model(picked(given, for_models))
    scene, pictures = Scene(objects), numbered(merged.get("over"))
    in_seconds = scene.moves or bool(picked(merged, "duration explode_time keyframes steps flight"))
    if series:
        if timing["time"] is None:
            check_implied(merged, "sequence", "a numbered name with no frame")
        # A recording keeps the window's pace and its own length, whatever its frame rate.
        pace = timing_from(stored)["fps"] if recorded else timing["fps"]
        changing = tuple(Steps(tuple(steps), pace) for steps in series)
        scene = Timeline(Simulation(tuple(objects), changing, for_models))
    if pictures or (series and not recorded):
        timing["frames"] = timing["frames"] or len(pictures or max(series, key=len))
    camera = camera_from(merged, scene)
    needs(merged, "explode_time", "explode")
    if layout.has_figure:
        from rasterizer.config.figures import figure_from

        scene = figure_from(layout, scene, camera, style, merged.get("explode_time"), timing)
    named = picked(merged, "over flight").values()
    others = (Path(path) for path in named if isinstance(path, str | os.PathLike))
    paper_style = style_from(merged, on_paper=layout)
    dependent = {} if "flight" in merged else picked(given, NEEDS)  # A flight switches the style.
    return Setup(
        scene=scene,
        camera=camera,
        style=paper_style if layout.has_page else style,
        paper_style=paper_style,
        layout=layout.titled(model_stem(paths[0]) if paths else ""),
        over=pictures or (Frame(merged["over"]) if "over" in merged else None),
        controller=controller_from(merged),
        inputs=(*scene_files, *builder.files.values(), *others, *chain(*series, pictures or ())),
        source=Source(tuple(map(str, paths)), chosen),
        dependent=tuple(picked(merged, [*FOR_PAGES, *FRAMING.split()]) | dependent),
        stated=tuple(name for name in IGNORABLE if name in merged or name in of_objects),
        lens_left=leaves_lens(merged),
        in_seconds=in_seconds,
        **timing,
        **_picture_from(merged),
    )


def _completed(settings: dict[str, Any]) -> dict[str, Any]:
    """Views imply a sheet."""
    return ({"sheet": True} if "views" in settings else {}) | settings


def _picture_from(settings: Settings) -> dict[str, Any]:
    """The `size` and `units_per_mm` of a `Setup`."""
    found = picked(settings, "size units_per_mm")
    checked = {name: keys.KEYWORDS[name].kind.check(name, value) for name, value in found.items()}
    return {"size": None, "units_per_mm": None} | checked


def _scene_file(
    path: Path, builder: Builder, for_models: Settings
) -> tuple[dict[str, Any], list[Object], set[str]]:
    """A file's settings, its objects and the keys of those. Each table is tried alone, so that an
    error can name it."""
    from rasterizer.config import file

    trials: dict[str, Callable[[Settings], object]] = {
        "camera": camera_from,
        "style": style_from,
        "controller": controller_from,
        "motion": timing_from,
        "picture": lambda table: (layout_from(table), _picture_from(table)),
    }
    stored: dict[str, Any] = {}
    objects: list[Object] = []
    try:
        tables = file.read(path)
        for name, trial in trials.items():
            table = _completed(tables.get(name, {}))
            with inside(name, table):
                for key, other in picked(table, "over flight").items():
                    table[key] = file.beside(path, other)
                    if not (os.path.isfile(table[key]) or numbered(table[key])):  # noqa: PTH113
                        raise RasterizerError(f"{key}: {table[key]}: no such file")
                check_conflicts(table | stored)
                trial(table)
            stored |= table
        check_layout(stored, layout_from(stored), camera_from(stored))
        for index, table in enumerate(tables["objects"]):
            with inside(f"objects[{index}]", table):
                if "model" in table:
                    table |= {"model": file.model_beside(path, table["model"]), **for_models}
                objects.append(builder.build(table))
        if not objects:
            raise RasterizerError("objects is empty, so there is nothing to draw")
    except RasterizerError as error:
        raise RasterizerError(error.cause, path, error.line) from None
    # The size of a shape is not that of the picture.
    return stored, objects, {key for table in tables["objects"] for key in table} - {"size"}
