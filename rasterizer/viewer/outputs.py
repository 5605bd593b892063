"""What the window leaves behind: pictures and recordings, each under a name not yet taken."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from rasterizer.errors import RasterizerError


def write_new(folder: Path, stem: str, suffix: str, write: Callable[[Path], object]) -> Path:
    """Write stem-001, stem-002 or the next. The name is claimed first, as windows may race."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (path := folder / f"{stem}-{number:03}{suffix}").touch(exist_ok=False)
                break
    except OSError as error:
        raise RasterizerError(f"cannot write: {error.strerror or error}", folder) from error
    try:
        write(path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path
