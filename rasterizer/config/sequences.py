"""Numbered files as the frames of an animation: a simulation's steps, or a video's pictures."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasterizer.config.objects import Builder
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.timeline import Steps
from rasterizer.readers.load import locate
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene


def numbered(name: Any) -> list[Path] | None:
    """The files that a name with a place for a number stands for, unless one has that very name."""
    if not isinstance(name, str | os.PathLike) or os.path.lexists(name):
        return None
    if (numbering := Numbering.of(Path(name))) is None:
        return None
    if not (numbers := numbering.present()[0]):
        raise RasterizerError("no files are numbered like this", name)
    return [numbering.path(n).absolute() for n in numbers]


def in_order(paths: Sequence[PathLike]) -> list[Path]:
    """Names that differ only in their numbers, by those: a shell puts step10 before step2."""
    found = [locate(path).absolute() for path in paths]
    parts = {path: re.split(r"([0-9]{1,18})", str(path)) for path in found}
    if len({tuple(words[::2]) for words in parts.values()}) > 1:
        return found
    return sorted(found, key=lambda path: list(map(int, parts[path][1::2])))


@dataclass(frozen=True)
class Simulation:
    """At each moment: the `fixed` objects, and of each series the model file for that moment."""

    fixed: tuple[Object, ...]
    series: tuple[Steps, ...]
    options: dict[str, Any]  # The keys of an object, for each model.

    def __call__(self, seconds: float) -> Scene:
        tables = ({"model": steps(seconds)} | self.options for steps in self.series)
        return Scene([*(item.at(seconds) for item in self.fixed), *map(Builder().build, tables)])
