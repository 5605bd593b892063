"""The other files that a model names. They must lie in its own folder, or below it."""

import os
from pathlib import Path

from rasterizer import limits
from rasterizer.errors import RasterizerError


def neighbor(model: Path | None, name: str) -> Path:
    """The ordinary file that `model` calls `name`, with links followed."""
    if model is None:
        raise RasterizerError(f"it refers to {name!r}, so it must be loaded by its path")
    folder = Path(os.path.realpath(model.parent))
    path = Path(os.path.normpath(folder / name.replace("\\", "/").replace("\0", "?")))
    # The name is judged before the disk is asked about it: on Windows it could name a server.
    if "://" in name or not (
        path.is_relative_to(folder) and Path(os.path.realpath(path)).is_relative_to(folder)
    ):
        raise RasterizerError(f"it refers to {name!r}, which is outside its folder")
    if not path.is_file():
        raise RasterizerError(f"it refers to {name!r}, which is missing")
    limits.check_file_size(path.stat().st_size)
    return path
