"""Finding a model's file, and handing it to the reader for its format."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike

if TYPE_CHECKING:
    from rasterizer.mesh.mesh import Mesh

# The module of this package whose `read(file, path)` takes each extension.
_READERS = {
    ".obj": "obj",
    ".stl": "stl",
    ".ply": "ply",
    ".off": "off",
    ".gltf": "gltf",
    ".glb": "gltf",
    ".3mf": "threemf",
}
EXTENSIONS = tuple(_READERS)

_PACKAGE = Path(__file__).parent.parent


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


def load(path: PathLike) -> "Mesh":
    """Read a model. A name such as "ship" means the bundled model when there is no such file."""
    found = locate(path)
    try:
        return _read(found)
    except OSError as error:
        raise RasterizerError(f"cannot read: {error.strerror or error}", path) from error
    except MemoryError:
        raise RasterizerError("there is not enough memory to read it", path) from None
    except RasterizerError as error:
        raise RasterizerError(error.cause, path, error.line) from None


def _read(path: Path) -> "Mesh":
    if not path.is_file():
        if not path.exists():
            hint = f" (the bundled models are {', '.join(bundled_models())})" * (not path.suffix)
            raise RasterizerError(f"no such file{hint}")
        raise RasterizerError(f"it is {'a folder, ' * path.is_dir()}not a model file")
    if path.suffix.lower() not in _READERS:
        raise RasterizerError(f"not a model: its name must end in one of {', '.join(EXTENSIONS)}")
    if not (size := path.stat().st_size):
        raise RasterizerError("the file is empty")
    limits.check_file_size(size)
    reader = import_module(f"rasterizer.readers.{_READERS[path.suffix.lower()]}")
    with path.open("rb") as file:
        mesh: Mesh = reader.read(file, path)
    return mesh
