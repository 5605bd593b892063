"""What the window leaves behind: pictures and recordings, each under a name not yet taken."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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


@contextmanager
def signals_put_off() -> Iterator[list[int]]:
    """Gather Ctrl-C and the like in a list, and let the first take its course afterwards."""
    caught: list[int] = []
    names = ("SIGINT", "SIGTERM", "SIGHUP")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    usual = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (numbers if threading.current_thread() is threading.main_thread() else [])
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield caught
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
        raise SystemExit(128 + caught[0])
