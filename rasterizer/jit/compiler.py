"""From a kernel's Python to something to call: by the lean route, or else by numba's public API.

numba is imported only to compile, or to load what its public API has compiled.
"""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from rasterizer.jit import imports, loading

Function = Callable[..., Any]

# The functions that kernels may call, and whether each is to be inlined.
HELPERS: dict[Function, bool] = {}
INTRINSICS: list[Function] = []  # Those that `simd_llvm` has the code for.

_LEAN, _PLAIN = b"L", b"P"  # The first byte of kept code.
_log = logging.getLogger("rasterizer")

imports.keep()


@contextmanager
def _in_numba() -> Iterator[None]:
    """The compiler makes millions of objects, and looking for garbage among them is slow."""
    collecting = gc.isenabled()
    gc.disable()
    imports.keep()
    try:
        yield
    finally:
        imports.keep()
        if collecting:
            gc.enable()


@_in_numba()
def build(function: Function) -> tuple[Function, bytes | None]:
    """Compile a kernel for the types that it is annotated with. Its code, for `load`, comes too if
    this numba can give that."""
    arguments = _public().arguments(function)
    for intrinsic in INTRINSICS:
        _public().teach(intrinsic)
    try:
        code = _internals().compile_lean(function, arguments, HELPERS)
        return loading.builtin(function.__name__, code), _LEAN + code
    except Exception as error:
        _log.debug("the lean compiler failed on %s", function.__name__, exc_info=error)
    dispatcher = _public().compile_plain(function, HELPERS)
    try:
        return _public().caller(dispatcher), _PLAIN + _internals().dump(dispatcher)
    except Exception as error:
        _log.debug("cannot keep %s", function.__name__, exc_info=error)
        return _public().caller(dispatcher), None


@_in_numba()
def can_dump() -> bool:
    with suppress(Exception):
        return bool(_internals())
    return False


def load(function: Function, code: bytes | None) -> Any:
    """The compiled kernel that these bytes hold, or None."""
    if not code:
        return None
    try:
        if code.startswith(_LEAN):
            with suppress(LookupError):
                return loading.builtin(function.__name__, code[1:])
        with _in_numba():
            if code.startswith(_LEAN):
                _internals().add_symbols()
                return loading.builtin(function.__name__, code[1:])
            arguments = _public().arguments(function)
            return _public().caller(_internals().load(function, arguments, code[1:]))
    except Exception as error:
        _log.debug("cannot load %s", function.__name__, exc_info=error)
        return None


@cache
def size(function: Function) -> int:
    """A guess at how long a kernel takes to compile: its bytecode and that of its helpers."""
    parts = [function]
    for part in parts:
        used = (part.__globals__.get(name) for name in part.__code__.co_names)
        parts += [new for new in used if callable(new) and new in HELPERS and new not in parts]
    return sum(len(part.__code__.co_code) for part in parts)


@cache
def _internals() -> Any:
    from rasterizer.jit import internals  # Late, so that a failure to import it is caught.

    return internals


@cache
def _public() -> Any:
    from rasterizer.jit import public

    return public
