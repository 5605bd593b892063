"""The decorators behind all compiled code.

Compiled code allocates nothing: wrappers hand it output and scratch arrays. That lets numba's
reference counting be switched off, which makes kernels quicker to compile, load and run.
There is no fastmath, so results are the same on every CPU.
"""

import functools
import inspect
import logging
import threading
import typing
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from rasterizer.jit.cache import attach_cache, sources

F = TypeVar("F", bound=Callable[..., Any])

ENABLED = not numba.config.DISABLE_JIT
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_compiling = threading.Lock()
_log = logging.getLogger("rasterizer")


def helper(function: F) -> F:
    """Compile a function that only other compiled code calls. It is inlined there."""
    return _inner(function, forceinline=True)


def routine(function: F) -> F:
    """Like `helper`, for a large or seldom used function that should stay a call."""
    return _inner(function, forceinline=False)


def _inner(function: F, *, forceinline: bool) -> F:
    sources(function.__code__.co_filename)
    decorate = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)
    dispatcher = decorate(function)
    if ENABLED:  # Left to itself, numba compiles a function again for each constant passed to it.
        typed = dispatcher.get_call_template
        dispatcher.get_call_template = lambda given, named: typed(
            tuple(map(numba.types.unliteral, given)), named
        )
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, for the types it is annotated with.

    Arguments are `int`, `float`, `bool`, the types in `arrays`, or named tuples of those.
    A kernel releases the GIL, and returns a number, a tuple of numbers or nothing.
    """
    if not ENABLED:
        return np.errstate(all="ignore")(function)
    sources(function.__code__.co_filename)
    ready = None

    @functools.cache
    def compiled() -> Any:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        attach_cache(dispatcher, on_miss=lambda: _log.info("compiling %s", function.__name__))
        hints = typing.get_type_hints(function, include_extras=True)
        dispatcher.compile(tuple(_type(hints[name]) for name in hints if name != "return"))
        dispatcher.disable_compile()
        return dispatcher

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal ready
        if ready is None:
            with _compiling:
                ready = compiled()
        return ready(*arguments)

    return cast(F, call)


def for_size(function: F, size: int) -> F:
    """A kernel that calls no helper, as plain Python if its job is too small to compile for."""
    return function if size > 200 else cast(F, np.errstate(all="ignore")(inspect.unwrap(function)))


def _type(hint: Any) -> Any:
    if typing.get_origin(hint) is typing.Annotated:
        dtype, dimensions, writable = hint.__metadata__[0]
        return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=not writable)
    if hint in _SCALARS:
        return _SCALARS[hint]
    fields = typing.get_type_hints(hint, include_extras=True).values()
    return numba.types.BaseTuple.from_types([_type(field) for field in fields], hint)
