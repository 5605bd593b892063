"""How a command's process behaves: its start, its messages, its exit status and Ctrl-C."""

import gc
import io
import logging
import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from rasterizer import files
from rasterizer.errors import RasterizerError
from rasterizer.terminal import escaped

# Imports make many objects and no garbage, so the collector rests for this many seconds.
_IMPORTS_TAKE = 1.0
_stopped = threading.Event()


def run(command: Callable[[], object]) -> NoReturn:
    """Run a command on this, the main thread, and end the process."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here uses BLAS.
    gc.disable()
    # glibc hands freed memory back to the system unless it has seen a larger block freed. Showing
    # it one, never touched, keeps a frame's scratch in the heap: up to 20% of a frame's time.
    bytes(31 << 20)
    warnings.filterwarnings("ignore", "Image size")  # Pillow's, well within our own limit.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may lie outside the code page.
        sys.stdout.reconfigure(errors="backslashreplace")
    _watch_signals()
    log = logging.getLogger("rasterizer")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    _end(_status_of(command))


@contextmanager
def errors_reported() -> Iterator[None]:
    """Left to click, names in a usage error would reach the terminal as they are, and a closed
    pipe would end the process in silence, with status 1."""
    try:
        yield
    except click.UsageError as error:
        if not isinstance(error, click.exceptions.NoArgsIsHelpError):
            vars(error).update(message=escaped(error.message))
        raise
    except BrokenPipeError as error:
        sys.exit(_failure(error))


def _status_of(command: Callable[[], object]) -> int:
    try:
        try:
            command()
            status = 0
        except SystemExit as end:
            status = (end.code or 0) if isinstance(end.code, int | None) else _failure(end)
        if sys.stdout and status != 2:  # After a failure to write, this would only fail again.
            sys.stdout.flush()
    except (RasterizerError, MemoryError, OSError) as error:
        return _failure(error)
    except Exception:  # A fault of ours. Python's status 1 would read as "the pictures differ".
        sys.excepthook(*sys.exc_info())
        return 2
    return status


def _failure(error: BaseException) -> int:
    if isinstance(error, MemoryError):
        _say("there is not enough memory: try a smaller --size or fewer --threads")
    elif isinstance(error, OSError) and files.is_closed_pipe(error):
        _say("cannot write the output: Broken pipe")
    elif isinstance(error, OSError):
        _say(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    else:
        _say(str(error))
    return 2


def _say(message: str) -> None:
    if _stopped.is_set():  # Losing its files and children makes a stopped job fail.
        return
    message = escaped(message)
    with suppress(OSError):
        if "tqdm" in sys.modules:  # A message must not land in the middle of a progress bar.
            sys.modules["tqdm"].tqdm.write(message, file=sys.stderr)
        elif sys.stderr:
            print(message, file=sys.stderr, flush=True)


class _Messages(logging.Handler):
    """Shows warnings and notices as plain lines. Each shows once, however many frames give it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        wanted = record.levelno >= logging.WARNING or getattr(record, "notice", False)
        if wanted and (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            _say(message)


def _watch_signals() -> None:
    """End the process on Ctrl-C and the like, unless a command sets a handler of its own.

    Python runs handlers only between the main thread's bytecodes, so never during a kernel or in
    the compiler. It does write the signal's number to a socket at once, and a thread waits there.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def watched(*_: object) -> None:
        """Marks a signal as the watcher's to act on."""

    def watch() -> None:
        reader.settimeout(_IMPORTS_TAKE)
        while True:
            try:
                number = reader.recv(1)[0]
            except TimeoutError:
                reader.settimeout(None)
                gc.freeze()
                gc.enable()
            else:
                if signal.getsignal(number) is watched:
                    _stopped.set()
                    _end(128 + number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, watched)
    threading.Thread(target=watch, name="signals", daemon=True).start()


def _end(status: int) -> NoReturn:
    """Leave no half-written file, and skip the interpreter's teardown, which is slow with numba."""
    with files.gate:
        files.discard_unfinished()
        if _stopped.is_set() and os.isatty(2):  # End the line that a progress bar is on.
            with suppress(OSError):
                os.write(2, b"\n")
        os._exit(status)
