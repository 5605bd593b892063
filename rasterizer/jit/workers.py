"""Other processes that compile for this one. `worker` is the program that they run.

They are only ever a help: whatever one fails to do is done here. They write no files and print
nothing, and each ends as soon as its pipe from this process closes, however this process ends.
"""

import logging
import os
import subprocess
import sys
import threading
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from rasterizer import threads

# Begins each answer, as a site's start-up code may print lines of its own.
ANSWER = b"rasterizer:"

# multiprocessing would import the user's main script again, and run it if it has no guard.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; from rasterizer.jit.worker import serve; serve()"
)
_log = logging.getLogger("rasterizer")


class Worker:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers
        self._answer()  # No work is set aside for a program until it has shown that it is ours.

    def rehearse(self, job: str) -> list[str]:
        """The names of the kernels that a job calls, and that no earlier rehearsal did."""
        return self._ask(f"rehearse {job}").decode().split()

    def compile(self, name: str) -> bytes:
        """A kernel's machine code, sealed."""
        return self._ask(f"compile {name}")

    def _ask(self, request: str) -> bytes:
        self._requests.write(f"{request}\n".encode())
        self._requests.flush()
        return self._answer()

    def _answer(self) -> bytes:
        for line in self._answers:
            if line.startswith(ANSWER):
                return b64decode(line.removeprefix(ANSWER))
        raise EOFError("the worker has ended")


def allowed(most: int, processes: int | None = None) -> int:
    """How many workers to start, so that `processes` compile in all, counting this one."""
    # In a frozen or embedded Python, sys.executable is the application itself.
    program = Path(sys.executable or "").name.lower()
    if getattr(sys, "frozen", False) or not program.startswith("python"):
        return 0
    if processes is None:
        pools = sys.modules.get("multiprocessing")
        if pools and pools.parent_process():  # Its siblings have the other cores.
            return 0
        setting = os.environ.get("RASTERIZER_COMPILERS", "")
        processes = int(setting) if setting.isdecimal() else threads.count(None)
    return max(min(most, processes - 1), 0)


def start(work: Callable[[Worker], object]) -> None:
    """Start a worker, and a thread that calls `work` with it and then ends it."""

    def run() -> None:
        try:
            flags = ["-B"] * sys.dont_write_bytecode
            paths = [str(Path(path).absolute()) for path in sys.path]
            with subprocess.Popen(
                [sys.executable, "-P", *flags, "-c", _PROGRAM, *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=Path(__file__).parent,  # Windows cannot remove a folder that a process is in.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process:
                try:
                    if process.stdin and process.stdout:
                        work(Worker(process.stdin, process.stdout))
                finally:
                    process.kill()
        except Exception as error:
            _log.debug("a compiling process failed", exc_info=error)

    with suppress(RuntimeError):  # There are no threads left, or Python is shutting down.
        threading.Thread(target=run, name="rasterizer-compiler", daemon=True).start()
