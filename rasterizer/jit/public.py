"""A kernel's signature, and compiling it through numba's public API when the lean route fails."""

import logging
import typing
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
from numba.extending import register_jitable

from rasterizer.jit import imports, simd_llvm
from rasterizer.jit.arrays import frozen

Function = Callable[..., Any]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
teach = cache(simd_llvm.compiled)


def compile_plain(function: Function, helpers: Mapping[Function, bool]) -> Any:
    """A kernel's dispatcher. If the fault is the kernel's, this raises numba's account of it."""
    for helper, inline in [*helpers.items()]:
        _register(helper, inline)
    dispatcher = numba.njit([arguments(function)], nogil=True, error_model="numpy")(function)
    _warn()
    return dispatcher


def caller(dispatcher: Any) -> Function:
    """A dispatcher converts nothing inside a named tuple, as the lean route does."""
    (kinds,) = dispatcher.signatures
    return lambda *given: dispatcher(*map(_converted, kinds, given))


def _converted(kind: Any, value: Any) -> Any:
    if isinstance(kind, numba.types.BaseTuple):
        return kind.instance_class._make(map(_converted, kind, value))
    if isinstance(kind, numba.types.Array):
        return value if kind.mutable else frozen(value.view())
    return kind.cast_python_value(value)


def arguments(annotated: Any) -> tuple[Any, ...]:
    """The numba types of a function's arguments, or of a named tuple's fields."""
    hints = typing.get_type_hints(annotated, include_extras=True)
    return tuple(_type(hint) for name, hint in hints.items() if name != "return")


@cache
def _type(hint: Any) -> Any:
    if typing.get_origin(hint) is typing.Annotated:
        dtype, dimensions, writable = hint.__metadata__[0]
        return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=not writable)
    if hint in _SCALARS:
        return _SCALARS[hint]
    imports.tell_apart(hint)
    return numba.types.BaseTuple.from_types(arguments(hint), hint)


@cache
def _register(helper: Function, inline: bool) -> None:
    register_jitable(forceinline=inline, error_model="numpy")(helper)


@cache
def _warn() -> None:
    logging.getLogger("rasterizer").warning(
        "Some code had to be compiled the slow way by numba %s. Pictures are the same; "
        "a newer rasterizer or an older numba may be quicker.",
        numba.__version__,
        extra={"shared": True},
    )
