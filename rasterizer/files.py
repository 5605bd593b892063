"""Writing files so that a reader sees the old file or the new one, and never half of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rasterizer.errors import RasterizerError

PathLike = str | os.PathLike[str]

TEMPORARY_PREFIX = ".rasterizer-"
_unfinished: set[Path] = set()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write; it takes the place of `path` if the block succeeds."""
    try:
        target = Path(os.path.realpath(path))
        if Path(path).is_dir():
            raise RasterizerError("cannot write: it is a folder", path)
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)  # A device or pipe holds nothing to lose, and must stay what it is.
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f"{TEMPORARY_PREFIX}{os.urandom(8).hex()}.tmp")
        _unfinished.add(temporary)
        try:
            yield temporary
            with suppress(OSError):  # There may be no old file, or no modes on this disk.
                temporary.chmod(target.stat().st_mode & 0o777)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
            _unfinished.discard(temporary)
    except OSError as error:
        raise RasterizerError(f"cannot write: {error.strerror or error}", path) from error


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write a whole file atomically, making its folder if need be."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def discard_unfinished() -> None:
    """Remove what other threads are still writing, just before the process is ended."""
    for temporary in list(_unfinished):
        temporary.unlink(missing_ok=True)
