"""The names of files that are still being written, and their removal if the writer is gone.

A name says which process on which machine writes it, so that no run removes another's live file.
A lock would not do: on a Windows share it would keep out ffmpeg, which writes the file for us.
"""

import os
import re
import socket
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

_PREFIX = ".rasterizer-"
_NAME = (
    r"(?s)(?:(?P<machine>[0-9a-f]{8})-(?P<process>[0-7][0-9a-f]{7})-)?"
    r"[0-9a-f]{16}-(?P<target>.*)\.tmp"
)
# Another machine's process cannot be asked after. Its file is dead once it lies still this long.
_SECONDS_UNTOUCHED = 24 * 3600
_MOST_DESCRIPTORS = 8192  # The limit of Windows' C library.


def beside(target: Path) -> Path:
    """A new name under which this process can write what is to become `target`."""
    # We add 51 bytes. A name may have 255, and on Windows so may the whole path, near enough.
    limited = target if os.name == "nt" else target.name
    name = target.name if len(os.fsencode(limited)) <= 200 else ""
    owner = f"{_machine()}-{os.getpid():08x}"
    return target.with_name(f"{_PREFIX}{owner}-{os.urandom(8).hex()}-{name}.tmp")


def discard_abandoned(folder: Path, ours: Callable[[str], bool]) -> None:
    """Remove what a killed process left of the files whose names are `ours` to write."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a Path for each would be slow)
            found = name.startswith(_PREFIX) and re.fullmatch(_NAME, name.removeprefix(_PREFIX))
            if found and ours(found["target"]):
                with suppress(OSError):
                    if _is_abandoned(folder / name, found["machine"], found["process"]):
                        (folder / name).unlink()


def discard_open(path: Path) -> None:
    """Remove a file that another of our threads may have open, which Windows would refuse."""
    try:
        path.unlink()
    except PermissionError:
        status, nowhere = path.stat(), os.open(os.devnull, os.O_WRONLY)
        for descriptor in range(3, _MOST_DESCRIPTORS):
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), status):
                    os.dup2(nowhere, descriptor)  # This closes the file, and the thread writes on.
        os.close(nowhere)
        path.unlink()


def _is_abandoned(path: Path, machine: str | None, process: str) -> bool:
    if machine is None:
        return True
    if machine == _machine():
        return not _is_running(int(process, 16))
    return time.time() - path.stat().st_mtime > _SECONDS_UNTOUCHED


@cache
def _machine() -> str:
    """What processes share if they can see one another. Containers may share a host's name."""
    name = socket.gethostname()
    with suppress(OSError):
        name += str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # There, os.kill would not ask but act.
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process)
        except OSError as error:
            return isinstance(error, PermissionError)
        running = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        _winapi.CloseHandle(handle)
        return running
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)  # It is another user's.
    return True
