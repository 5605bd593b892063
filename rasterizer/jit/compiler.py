"""From a kernel's Python to something to call: by the lean route, or else by numba's public API."""

import gc
import logging
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numba
from numba.extending import register_jitable

from rasterizer.jit import imports

Function = Callable[..., Any]

# The functions that kernels may call, and whether each is to be inlined.
HELPERS: dict[Function, bool] = {}

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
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
def build(function: Function) -> Any:
    """Compile a kernel for the types that it is annotated with."""
    arguments = _arguments(function)
    try:
        return _internals().compile_lean(function, arguments, HELPERS)
    except Exception as error:
        _log.debug("the lean compiler failed on %s", function.__name__, exc_info=error)
    for helper in list(HELPERS):
        _register(helper)
    # If the fault is the kernel's, this raises numba's full account of it.
    dispatcher = numba.njit([arguments], nogil=True, error_model="numpy")(function)
    _warn_of_plain_route()
    return dispatcher


def can_dump() -> bool:
    with suppress(Exception):
        return bool(_internals())
    return False


def dump(dispatcher: Any) -> bytes | None:
    """A compiled kernel as bytes, if this numba can give them."""
    try:
        return bytes(_internals().dump(dispatcher))
    except Exception as error:
        _log.debug("cannot keep %s", dispatcher, exc_info=error)
        return None


def load(function: Function, code: bytes | None) -> Any:
    """The compiled kernel that these bytes hold, or None."""
    if not code:
        return None
    try:
        with _in_numba():
            return _internals().load(function, _arguments(function), code)
    except Exception as error:
        _log.debug("cannot load %s", function.__name__, exc_info=error)
        return None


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
def _register(helper: Function) -> None:
    register_jitable(forceinline=HELPERS[helper], error_model="numpy")(helper)


@cache
def _warn_of_plain_route() -> None:
    _log.warning(
        "Some code had to be compiled the slow way by numba %s. Pictures are the same; "
        "a newer rasterizer or an older numba may be quicker.",
        numba.__version__,
    )


def _arguments(function: Function) -> tuple[Any, ...]:
    return tuple(_type(hint) for name, hint in _hints(function).items() if name != "return")


def _hints(annotated: Any) -> dict[str, Any]:
    """Only names in quotes need `typing`, which would be much of the time to load a kernel."""
    hints = annotated.__annotations__
    if any(isinstance(hint, str | typing.ForwardRef) for hint in hints.values()):
        return typing.get_type_hints(annotated, include_extras=True)
    return dict(hints)


@cache
def _type(hint: Any) -> Any:
    if typing.get_origin(hint) is typing.Annotated:
        dtype, dimensions, writable = hint.__metadata__[0]
        return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=not writable)
    if hint in _SCALARS:
        return _SCALARS[hint]
    imports.tell_apart(hint)
    fields = _hints(hint).values()
    return numba.types.BaseTuple.from_types([_type(field) for field in fields], hint)
