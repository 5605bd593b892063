"""Other processes that compile for this one. `worker` is the program that they run.

They are only ever a help: whatever one fails to do is done here. They write no files and print
nothing, and each ends as soon as its pipe from this process closes, however this process ends.
"""

import logging
import os
import sys
import threading
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from rasterizer import processes, threads
from rasterizer.processes import can_start

# Begins each answer, as a site's start-up code may print lines of its own.
ANSWER = b"rasterizer:"

_log = logging.getLogger("rasterizer")


class Worker:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers
        self._answer()  # No work is set aside for a program until it has shown that it is ours.

    def compile(self, name: str) -> bytes:
        """A kernel's machine code, sealed."""
        self._requests.write(f"{name}\n".encode())
        self._requests.flush()
        return self._answer()

    def _answer(self) -> bytes:
        for line in self._answers:
            if line.startswith(ANSWER):
                return b64decode(line.removeprefix(ANSWER))
        raise EOFError("the worker has ended")


def allowed(most: int, processes: int | None = None) -> int:
    """How many workers to start, so that `processes` compile in all, counting this one."""
    if not can_start():
        return 0
    if processes is None:
        pools = sys.modules.get("multiprocessing")
        if pools and pools.parent_process():  # Its siblings have the other cores.
            return 0
        setting = os.environ.get("RASTERIZER_COMPILERS", "")
        processes = int(setting) if setting.isdecimal() else threads.count(None)
    return max(min(most, processes - 1), 0)


def start(work: Callable[[Worker], object], failed: Callable[[], object]) -> threading.Thread:
    """Start a worker, and a thread that calls `work` with it and then ends it."""

    def run() -> None:
        try:
            with processes.start("rasterizer.jit.worker") as process:
                try:
                    work(Worker(*processes.pipes_of(process)))
                finally:
                    process.kill()
        except Exception as error:
            _log.debug("a compiling process failed", exc_info=error)
            failed()

    thread = threading.Thread(target=run, name="rasterizer-compiler", daemon=True)
    with suppress(RuntimeError):  # There are no threads left, or Python is shutting down.
        thread.start()
    return thread
