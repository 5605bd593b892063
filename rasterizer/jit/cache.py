"""Keeping compiled kernels on disk, and never using a stale one.

numba's own cache does not notice an edit to a helper in another file, nor a change of
NUMBA_BOUNDSCHECK. Here both are part of the file's name, so two different builds of a kernel
never share a file, even when processes race.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from rasterizer([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """A module's source, and the modules of this package that it imports."""
    source = path.read_text(encoding="utf-8")
    imported = []
    for module, names in _IMPORT.findall(source):
        stem = _PACKAGE.joinpath(*module.split("."))
        imported += [
            stem.with_suffix(".py"),
            *(stem / f"{n}.py" for n in re.findall(r"\w+", names)),
        ]
    return source, [path for path in imported if path.is_file()]


@cache
def sources(file: str) -> list[str]:
    """The text of a module and of all that it imports from this package, as first seen.

    The decorators ask as the module is imported. Asked only at a kernel's first call, an edit or
    upgrade in between would file the old code under the new text's name.
    """
    paths = [Path(file)]
    for known in paths:
        paths += [new for new in dict.fromkeys(_read(known)[1]) if new not in paths]
    return [_read(known)[0] for known in paths]


def _build_name(file: str) -> str:
    """A digest of all that a kernel in this module is built from."""
    target = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
    build = (sources(file), target, numba.config.BOUNDSCHECK)
    return hashlib.sha256(repr((build, numba.__version__)).encode()).hexdigest()[:16]


class _InHome(caching.UserWideCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        # With no home, numba would make a folder named "~" wherever the user happens to be.
        if not Path(self.get_cache_path()).is_absolute():
            raise FileNotFoundError
        super().ensure_cache_path()


class _ReadOnly(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The last resort: what was compiled before the install became read-only, if anything."""

    def ensure_cache_path(self) -> None:
        pass


class _Naming(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        _InHome,
        _ReadOnly,
    )

    def __init__(self, function: Any) -> None:
        self._build = _build_name(function.__code__.co_filename)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{self._build}"


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Naming
    on_miss: Callable[[], None]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first loads the whole compiler, which takes 0.2 s. A kernel that
        # allocates nothing runs without it.
        with suppress(Exception):  # A damaged file is a miss, and is written again.
            if (found := self._load_overload(signature, context)) is not None:
                return found
        self.on_miss()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # A full or read-only disk only costs the next run a compilation.
            self.flush()
            super().save_overload(signature, result)


def attach_cache(dispatcher: Any, on_miss: Callable[[], None]) -> None:
    """Cache a kernel, and call `on_miss` when it must be compiled."""
    with suppress(RuntimeError):  # An upgrade has taken its file away since it was imported.
        dispatcher._cache = _Cache(dispatcher.py_func)
        dispatcher._cache.on_miss = on_miss
