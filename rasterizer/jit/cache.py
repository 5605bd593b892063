"""Keeping compiled kernels on disk, and never using a stale or damaged one.

numba's own cache does not notice an edit to a helper in another file, a change of
NUMBA_BOUNDSCHECK, or damage to the machine code. Here all that a kernel is built from is part of
its file's name, so two builds never share a file, and the file begins with a checksum.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from rasterizer import files
from rasterizer.errors import RasterizerError

Function = Callable[..., Any]

PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"\nfrom rasterizer([\w.]*) import (\([^)]*\)|.*)")
# numba's settings that change the machine code, but not what it does.
_TUNING = "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "ENABLE_AVX", "DEBUG_JIT"
_CHECKSUM = hashlib.sha256().digest_size
_is_file = cache(os.path.isfile)


@cache
def _read(path: str) -> tuple[str, list[str]]:
    """A module's source, and the modules of this package that it imports."""
    with open(path, "rb") as file:  # noqa: PTH123
        source = file.read().decode().replace("\r\n", "\n")
    imports = _IMPORT.findall("\n" + source)
    return source, [*dict.fromkeys(path for found in imports for path in _files_of(*found))]


@cache
def _files_of(module: str, names: str) -> list[str]:
    """This runs for hundreds of imports at each start, where pathlib would take 50 ms."""
    stem = f"{PACKAGE}{module.replace('.', os.sep)}"
    if _is_file(f"{stem}.py"):
        return [f"{stem}.py"]
    return [*filter(_is_file, (f"{stem}{os.sep}{name}.py" for name in re.findall(r"\w+", names)))]


@cache
def sources(file: str) -> list[str]:
    """The text of a module and of all that it imports from this package, as first seen.

    The decorators ask as the module is imported. Asked only at a kernel's first call, an edit or
    upgrade in between would file the old code under the new text's name. A frozen or zipped
    program has no text to read, and so no cache.
    """
    paths = [file, *_files_of(".jit.internals", "")]
    try:
        for known in paths:
            paths += [new for new in _read(known)[1] if new not in paths]
    except OSError:
        return []
    return [_read(known)[0] for known in paths]


def setting(name: str) -> str | None:
    """One of numba's settings. Only a program that has imported it, or a file, can make them differ
    from the environment."""
    if "numba" not in sys.modules and not _is_file(".numba_config.yaml"):
        return os.environ.get(f"NUMBA_{name}")
    value = getattr(import_module("numba").config, name)
    return None if value is None else str(int(value) if isinstance(value, bool) else value)


@cache
def cpu() -> tuple[str, str]:
    """The name and the features of the CPU that kernels are compiled for."""
    name, features = setting("CPU_NAME"), setting("CPU_FEATURES")
    if features is None and str(name).lower() != "generic":
        with suppress(RuntimeError):  # LLVM cannot tell on some CPUs.
            features = llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), features or ""


@cache
def _target() -> str:
    """The CPU, and the compiler with its settings."""
    machine = llvm.get_process_triple(), *cpu()
    versions = sys.implementation.cache_tag, getattr(sys, "abiflags", ""), _numba_version()
    tuning = [os.environ.get(f"NUMBA_{name}") for name in _TUNING]
    return repr((machine, versions, setting("BOUNDSCHECK"), tuning))


def _numba_version() -> str:
    """Importing numba to ask it, or even `importlib.metadata`, would slow every start."""
    with suppress(OSError, AttributeError, TypeError):
        return Path(find_spec("numba").origin).with_name("_version.py").read_text("utf-8")  # type: ignore[union-attr, arg-type]
    return str(import_module("numba").__version__)


@cache
def _name(function: Function) -> str:
    digest = hashlib.sha256(_target().encode())
    for source in sources(function.__code__.co_filename):
        digest.update(source.encode())
    module, line = function.__module__.removeprefix("rasterizer."), function.__code__.co_firstlineno
    return f"{module}.{function.__name__}-{line}.{digest.hexdigest()[:16]}.nbc"


def _folders(function: Function) -> Iterator[Path]:
    """Where a kernel may be kept, the best place first."""
    if not sources(file := function.__code__.co_filename):
        return
    if chosen := setting("CACHE_DIR"):
        yield Path(chosen, "rasterizer")
    yield Path(file).parent / "__pycache__"
    if sys.platform == "win32":
        user = os.environ.get("LOCALAPPDATA", "")
    else:
        usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual)  # noqa: PTH111
    if Path(user).is_absolute():  # With no home, "~" stays as it is.
        yield Path(user, "rasterizer")


def _writable(folder: Path) -> bool:
    # Only trying tells on Windows, where tempfile would try for ever in a folder that refuses.
    with suppress(RasterizerError):
        files.write_bytes(probe := folder / f"probe-{os.urandom(8).hex()}", b"\0")
        with suppress(OSError):
            probe.unlink()
        return True
    return False


def home(function: Function) -> Path | None:
    """The folder that a kernel would be written to, if there is one."""
    return next(filter(_writable, _folders(function)), None)


def sealed(function: Function, code: bytes) -> bytes:
    """Machine code behind a checksum of itself and of what it was built from."""
    return hashlib.sha256(_name(function).encode() + code).digest() + code


def unsealed(function: Function, data: bytes) -> bytes | None:
    """The machine code that was sealed, unless it is damaged or is of some other build."""
    return code if sealed(function, code := data[_CHECKSUM:]) == data else None


def _find(function: Function) -> tuple[Path, bytes] | tuple[None, None]:
    """Look in a kernel's home, and in the read-only folders that come before it."""
    for folder in _folders(function):
        with suppress(OSError):
            if code := unsealed(function, (folder / _name(function)).read_bytes()):
                return folder, code
        if _writable(folder):
            break
    return None, None


def place(function: Function) -> Path | None:
    """The folder that holds a kernel's machine code, if any does."""
    return _find(function)[0]


def read(function: Function) -> bytes | None:
    """A kernel's machine code, if it is kept and whole."""
    return _find(function)[1]


def write(function: Function, code: bytes) -> bool:
    """Keep a kernel's machine code, and say whether that could be done."""
    if folder := home(function):
        with suppress(RasterizerError):
            files.write_bytes(folder / _name(function), sealed(function, code))
            return True
    return bool(read(function))  # Windows will not replace a rival's copy while it is being read.
