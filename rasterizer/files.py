"""Finding files, and writing them so that a reader sees the old or the new, and never half."""

import errno
import os
import stat
import threading
import time
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rasterizer import checks, temporaries
from rasterizer.errors import RasterizerError

PathLike = str | os.PathLike[str]

_unfinished: set[Path] = set()

# While this is held, no thread starts another file.
gate = threading.Lock()

# What else to undo if the process is ended, such as a child that is writing a file.
cleanups: set[Callable[[], object]] = set()


@contextmanager
def undone_by(cleanup: Callable[[], object]) -> Iterator[None]:
    """Call `cleanup` when the block ends, or when the process is ended in the middle of it."""
    cleanups.add(cleanup)
    try:
        yield
    finally:
        try:
            cleanup()
        finally:
            cleanups.discard(cleanup)


def as_paths(name: str, given: Any) -> list[Path]:
    """A list of paths, for which one path may stand."""
    listed = [given] if isinstance(given, str | os.PathLike) else given
    found = checks.items(name, listed, str | os.PathLike, "a path or a list of paths")
    return [as_path(name, one) for one in found]


def as_path(name: str, given: Any) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise RasterizerError(f"{name} must be named by a str or a Path, not {given!r}")
    return Path(given)


def extension(path: PathLike) -> str:
    """The end of an output's name, such as ".png", in lower case."""
    return as_path("the file to write", path).suffix.lower()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write; it takes the place of `path` if the block succeeds."""
    try:
        kind = _kind_of(path)
        if kind == stat.S_IFDIR:
            raise RasterizerError("cannot write: it is a folder", path)
        if kind not in (None, stat.S_IFREG):
            yield Path(path)  # A device or pipe holds nothing to lose, and must stay what it is.
            return
        target = Path(os.path.realpath(path))
        try:
            if _kind_of(target.parent) != stat.S_IFDIR:
                target.parent.mkdir(parents=True, exist_ok=True)
        except FileExistsError as error:
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR)) from error
        temporary = temporaries.beside(target)
        with gate:
            _unfinished.add(temporary)
        try:
            yield temporary
            with suppress(OSError):  # There may be no old file, or no modes on this disk.
                temporary.chmod(target.stat().st_mode & 0o777)
            temporary.replace(target)
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise
        finally:
            _unfinished.discard(temporary)
    except OSError as error:
        raise RasterizerError(f"cannot write: {error.strerror or error}", path) from error


def _kind_of(path: PathLike) -> int | None:
    """One of `stat`'s types of file, or None if none can be seen there."""
    try:
        return stat.S_IFMT(os.stat(path).st_mode)  # noqa: PTH116 (it may be a str)
    except OSError:
        return None


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write a whole file atomically, making its folder if need be."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def is_closed_pipe(error: OSError) -> bool:
    """Whether writing to a pipe failed as its reader has gone. Windows may call that EINVAL."""
    invalid = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return invalid or isinstance(error, BrokenPipeError)


def protect(inputs: Iterable[PathLike], outputs: Iterable[PathLike]) -> None:
    """Refuse an output that is one of the inputs, under whatever name or link."""
    known = {found: path for path in inputs if (found := identity(path))}
    for output in outputs if known else ():
        if (found := identity(output)) in known:
            raise RasterizerError(f"writing it would replace the input {known[found]}", output)


def identity(path: PathLike) -> tuple[int, int] | None:
    """What two names for one file or folder have in common, or None if there is no such file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def folded(name: PathLike) -> str:
    """What names have in common that the disks of Windows or macOS take for one."""
    return unicodedata.normalize("NFD", str(name)).casefold()


def walk(top: Path, wanted: Callable[[Path], bool]) -> Iterator[Path]:
    """The files below a folder that are `wanted`, and the folders that cannot be read.

    Hidden entries are passed over. Links are followed last, and no folder is entered twice.
    """
    seen = set(map(identity, top.resolve().parents))
    folders = deque([top])
    while folders:
        folder = folders.popleft()
        if (found := identity(folder)) in seen:
            continue
        seen.add(found)
        try:
            names = sorted(os.listdir(folder))  # noqa: PTH208
        except OSError:
            yield folder
            continue
        for path in (folder / name for name in names if not name.startswith(".")):
            if os.path.isdir(path):  # noqa: PTH112 (this one never raises)
                folders.insert(len(folders) * path.is_symlink(), path)
            elif wanted(path):
                yield path


def discard_unfinished() -> None:
    """Remove what other threads are still writing, just before the process is ended."""
    if _unfinished:
        time.sleep(0.1)  # A writer that has its name but no file yet would outlast the removal.
    for cleanup in list(cleanups):
        cleanup()
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporaries.discard_open(temporary)
    for cleanup in list(cleanups):  # On Windows, a folder can go only now that its files have.
        cleanup()
