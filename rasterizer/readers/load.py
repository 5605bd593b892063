"""Finding a model, and handing it to the reader for its format."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from rasterizer import limits
from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.files import PathLike
from rasterizer.readers import formats, impostors
from rasterizer.readers.formats import EXTENSIONS, Format

if TYPE_CHECKING:
    from rasterizer.mesh.mesh import Mesh

__all__ = ["EXTENSIONS", "bundled_models", "is_model", "load", "locate", "model_stem"]

_PACKAGE = Path(__file__).parent.parent


@cache
def bundled_models() -> dict[str, Path]:
    """The models that come with the package, by name."""
    in_wheel, in_checkout = _PACKAGE / "models", _PACKAGE.parent / "models"
    folder = in_wheel if in_wheel.is_dir() else in_checkout
    return {path.stem: path for path in sorted(folder.glob("*.obj"))}


def locate(path: PathLike) -> Path:
    """The file that `load` reads for this path: itself, or the bundled model of that name."""
    if not isinstance(path, str | os.PathLike):
        raise RasterizerError(f"a model's path must be a str or a Path, not {type(path).__name__}")
    if os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        return Path(path)
    return bundled_models().get(os.fspath(path), Path(path))


def is_model(path: PathLike) -> bool:
    """Whether the name is that of a model file, gzipped or not."""
    return formats.of_name(path) is not None


def model_stem(path: PathLike) -> str:
    """A model's name without its folder and extensions: "cube" for cube.obj.gz."""
    return formats.split_name(path)[0]


def load(path: PathLike | IO[Any] | object, *, format: str | None = None) -> "Mesh":
    """Read a model from a path, an open file, or an object of another mesh or CAD library.

    A name such as "ship" means the bundled model when there is no such file. `format`, such as
    "stl", overrides the extension. An open file that has neither is known by its content.
    """
    from rasterizer.mesh.mesh import report_gaps

    source, chosen = path, None if format is None else formats.named(format)
    name: PathLike | None = None
    try:
        if isinstance(source, str | os.PathLike):
            name = source
            mesh = _read_path(source, chosen)
        elif hasattr(source, "read") and not hasattr(source, "cells"):  # A meshio.Mesh has both.
            if isinstance(given := getattr(source, "name", None), str | os.PathLike):
                name = given
            mesh = _read_stream(source, name, chosen)
        else:
            from rasterizer.readers.objects import convert

            mesh = convert(source)
    except OSError as error:
        raise RasterizerError(f"cannot read: {error.strerror or error}", name) from error
    except MemoryError:
        raise RasterizerError("there is not enough memory to read it", name) from None
    except RasterizerError as error:
        raise RasterizerError(error.cause, name, error.line) from None
    if mesh is not source:
        report_gaps(mesh, name or type(source).__name__)
    return mesh


def _read_path(name: PathLike, format: Format | None) -> "Mesh":
    path = name if isinstance(name, Path) else Path(name)
    if not os.path.isfile(name) and not (path := locate(name)).is_file():  # noqa: PTH113
        if not path.exists():
            hint = f" (the bundled models are {', '.join(bundled_models())})" * (not path.suffix)
            raise RasterizerError(f"no such file{hint}")
        raise RasterizerError(f"it is {'a folder, ' * path.is_dir()}not a model file")
    if not (format := format or formats.of_name(path)):
        raise RasterizerError(f"not a model: its name must end in one of {', '.join(EXTENSIONS)}")
    with path.open("rb") as file:
        limits.check_file_size(os.fstat(file.fileno()).st_size)
        return _read(file, path, format)


def _read_stream(stream: Any, name: PathLike | None, format: Format | None) -> "Mesh":
    from rasterizer.readers.streams import copied, is_same_file

    # The name of an archive's member or of an upload says nothing about the folders here.
    on_disk = name is not None and is_same_file(stream, name)
    with copied(stream) as file:
        path = Path(name) if name and on_disk else None
        return _read(file, path, format or formats.of_name(name or ""))


def _read(file: BinaryIO, path: Path | None, format: Format | None) -> "Mesh":
    from rasterizer.readers import streams

    if not streams.is_gzip(file):
        return _read_plain(file, path, format)
    with streams.gunzipped(file) as plain:
        return _read_plain(plain, path, format)


def _read_plain(file: BinaryIO, path: Path | None, format: Format | None) -> "Mesh":
    from rasterizer.readers import text

    if not (head := file.read(impostors.HEAD_BYTES)):
        raise RasterizerError("the file is empty")
    try:
        format = format or formats.of_content(text.head(file))
        file.seek(0)
        mesh = _read_as(format, file, path)
        if not len(mesh.vertices):
            cause = "every point is NaN" if mesh.numbering.gaps else "there are no vertices"
            raise RasterizerError(f"{cause}, so there is nothing to draw")
    except RasterizerError:
        if truth := impostors.cause_of(head, zipped=format == formats.named("3mf")):
            raise RasterizerError(f"not a model: {truth}") from None
        raise
    return mesh


def _read_as(format: Format, file: BinaryIO, path: Path | None) -> "Mesh":
    try:
        mesh: Mesh = import_module(f"rasterizer.readers.{format.module}").read(file, path)
    except ImportError as error:
        if not format.extra:
            raise
        if isinstance(error, ModuleNotFoundError):
            raise missing_extra(f"reading {format.module.upper()}", format.extra) from None
        raise RasterizerError(f'the "{format.extra}" extra does not load: {error}') from None
    return mesh
