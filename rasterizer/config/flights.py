"""A recorded flight as an input: it names its own scene and settings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from rasterizer.config import keys, schema
from rasterizer.config.conflicts import Settings, picked
from rasterizer.config.file import model_beside
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.motion import flight_file as flight_file
from rasterizer.motion.flight import Flight
from rasterizer.motion.source import SUFFIX

# The settings that a recording may hold: they name no files, and leave the camera to it.
_KEPT = {
    "style": keys.names(keys.STYLE),
    "objects": keys.names(keys.MODELS),
    "camera": ["viewport", "up"],
    "picture": ["size", *keys.names(keys.FIGURE)],
}
_CAMERA = [name for name in keys.names(keys.CAMERA) if name != "viewport"]


def unpacked(inputs: Sequence[PathLike]) -> tuple[list[PathLike], dict[str, Any]]:
    """The models or scene file to load, and the settings of the recording among the inputs."""
    flights = [Path(path) for path in inputs if Path(path).suffix.lower() == SUFFIX]
    others = [path for path in inputs if Path(path) not in flights]
    if len(flights) > 1:
        raise RasterizerError(f"give one recorded flight, not {len(flights)}")
    source = flight_file.read(path := flights[0])[1]
    if not (others or source.inputs):
        raise RasterizerError("it names no models: give them, or a scene file, with it", path)
    settings: dict[str, Any] = {"flight": path}
    # A section was cut toward the camera that the window began with.
    kept = _KEPT | {"camera": keys.names(keys.CAMERA)} if "section" in source.settings else _KEPT
    try:
        for table, names in kept.items():
            checked = msgspec.convert(
                picked(source.settings, names), schema.STRUCTS[table], strict=False
            )
            settings |= msgspec.to_builtins(checked)
    except msgspec.ValidationError as error:
        raise RasterizerError(f"settings: {error}", path) from None
    if others:  # Its parts were those of its own models.
        return others, picked(settings, [n for n in settings if n not in ("parts", "highlight")])
    return [model_beside(path, name) for name in source.inputs], settings


def flight_from(path: PathLike, given: Settings) -> Flight:
    """The flight, without its switches of what `given` fixes."""
    for name in picked(given, _CAMERA):
        raise RasterizerError(f"{name} cannot be used with a flight, which has its own camera")
    flight = flight_file.load_flight(path)
    return replace(flight, switches=[one for one in flight.switches if one.name not in given])
