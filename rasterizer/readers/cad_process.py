"""OpenCascade's own process, which reads STEP and IGES files for this one.

A damaged file can crash OpenCascade, which must not take a batch or the user's program with it.
It is also slow to import and holds the GIL: apart, it loads while this process imports numba, and
several files can be read at once. A process waits for the next file until this one ends.
"""

import atexit
import gc
import logging
import os
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rasterizer import files, processes
from rasterizer.errors import RasterizerError

# Begins the answers, as a site's start-up code may print lines of its own.
_READY = b"rasterizer: ready\n"
_AT_ONCE = 4  # Each process takes about 300 MB.


class _Process:
    def __init__(self) -> None:
        self._child, self._is_ready = processes.start(__name__), False
        atexit.register(self.end)

    def has_ended(self) -> bool:
        return self._child.poll() is not None

    def ask(self, request: object, warn: Callable[[logging.LogRecord], object]) -> Any:
        """The result, or the exception that was raised there."""
        requests, answers = processes.pipes_of(self._child)
        is_done = False
        with files.undone_by(lambda: None if is_done else self.end()):
            try:
                pickle.dump(request, requests)
                requests.flush()
                self._is_ready = self._is_ready or _READY in answers
                while isinstance(answer := pickle.load(answers), logging.LogRecord):
                    warn(answer)
            except (OSError, EOFError, pickle.UnpicklingError):
                cause = "it is damaged, or too large for memory: OpenCascade crashed on it"
                raise RasterizerError(cause) from None
            is_done = True
        return answer

    def end(self) -> None:
        atexit.unregister(self.end)
        self._child.kill()
        self._child.wait()
        for pipe in processes.pipes_of(self._child):
            with suppress(OSError):
                pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.idle: list[_Process] = []
        self.turns = threading.Semaphore(_AT_ONCE)

    def take(self) -> _Process:
        with suppress(IndexError):
            while (process := self.idle.pop()).has_ended():  # Ctrl-C reaches idle ones too.
                process.end()
            return process
        return _Process()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.reset)  # The parent goes on using its own.


def start_early() -> None:
    """Start loading OpenCascade now, as a file will soon need it."""
    if not _pool.idle and processes.can_start() and find_spec("OCP"):
        with suppress(OSError):
            _pool.idle.append(_Process())


def parts_of(
    module: str, path: Path, source: str, warn: Callable[[logging.LogRecord], object]
) -> Any:
    """What a module's `parts_of(path, source)` returns. `warn` gets what it logs."""
    if not find_spec("OCP"):
        raise ModuleNotFoundError(name="OCP")
    if not processes.can_start():
        return import_module(module).parts_of(path, source)
    with _pool.turns:
        answer = (process := _pool.take()).ask((module, path, source), warn)
        _pool.idle.append(process)
    if isinstance(answer, Exception):
        raise answer
    return answer


def serve() -> None:
    """The other process's program."""
    requests, answers = processes.own_pipes()
    answers.write(b"\n" + _READY)

    def send(answer: object) -> None:
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    (handler := logging.Handler()).emit = send  # type: ignore[assignment]
    logging.getLogger("rasterizer").addHandler(handler)
    gc.disable()  # Importing makes many objects and no garbage.
    with suppress(ImportError):  # The first request reports it.
        import_module("rasterizer.readers.cad_step")
    gc.freeze()
    gc.enable()
    with suppress(EOFError, OSError):
        while True:
            module, path, source = pickle.load(requests)
            try:
                answer = import_module(module).parts_of(path, source)
            except (RasterizerError, MemoryError, ImportError) as error:
                answer = error
            send(answer)
            del answer
    os._exit(0)  # Whoever wanted the answers has gone, and OpenCascade is slow to unload.
