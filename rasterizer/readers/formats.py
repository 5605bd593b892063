"""The table of readers. A new format is a row here, and a module with `read(file, path)`.

`file` is binary, seekable and unpacked. `path` is where to look for the files that the model
refers to, or None if it is not on a disk.
"""

import os
import re
from typing import NamedTuple

from rasterizer.errors import RasterizerError, check_choice
from rasterizer.files import PathLike


class Format(NamedTuple):
    module: str
    extensions: tuple[str, ...]
    signature: str  # Found in the first part of such a file, and in none of a later row's format.
    extra: str | None = None  # The extra that holds the libraries that its module imports.


FORMATS = (
    Format("gltf", (".gltf", ".glb"), r'\AglTF|\A\s*\{\s*"'),
    Format("threemf", (".3mf",), r"\APK\x03\x04"),
    Format("step", (".step", ".stp"), r"(?m)^[ \t]*ISO-10303-21", "step"),
    Format("iges", (".iges", ".igs"), r"\A.{72}S[ 0]{6}1", "step"),
    Format("ply", (".ply",), r"(?i)\A\s*ply\s"),
    Format("off", (".off",), r"(?im)^[ \t]*[STCN]{0,5}OFF[\s\d]"),
    Format("obj", (".obj",), r"(?im)^[ \t]*v[ \t]+[-+.,\d]\S*[ \t]+[-+.,\d]"),
    Format("stl", (".stl",), r"(?ims)^[ \t]*(solid|facet)|\A.{0,83}[\0-\x08]"),
)
_BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}
EXTENSIONS = tuple(sorted(_BY_EXTENSION, key=lambda each: each not in (".obj", ".stl")))


def split_name(path: PathLike) -> tuple[str, str]:
    """The stem and the extension of a file's name, without any ".gz"."""
    name = os.path.basename(path)  # noqa: PTH119 (pathlib takes a tenth of a small file's time)
    return os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)  # noqa: PTH122


def of_name(path: PathLike) -> Format | None:
    return _BY_EXTENSION.get(split_name(path)[1].lower())


def named(name: str) -> Format:
    """The format that a caller names by an extension, with or without its dot."""
    if isinstance(name, str):
        name = name.lower().removesuffix(".gz").removeprefix(".")
    check_choice("format", name, [extension[1:] for extension in EXTENSIONS])
    return _BY_EXTENSION[f".{name}"]


def of_content(head: str) -> Format:
    for format in FORMATS:
        if re.search(format.signature, head):
            return format
    raise RasterizerError('its content is of no known format: name one, as in format="obj"')
