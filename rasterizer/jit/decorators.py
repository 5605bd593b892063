"""The decorators behind all compiled code.

Compiled code allocates nothing: wrappers hand it output and scratch arrays. That lets numba's
reference counting be switched off, which makes kernels quicker to compile, load and run.
There is no fastmath, so results are the same on every CPU.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from rasterizer.jit import cache, compiler, kernels

F = TypeVar("F", bound=Callable[..., Any])


def helper(function: F) -> F:
    """Let compiled code call a function, which is inlined there. To Python it stays as it is."""
    return _inner(function, inline=True)


def routine(function: F) -> F:
    """Like `helper`, for a large or seldom used function that should stay a call."""
    return _inner(function, inline=False)


def _inner(function: F, *, inline: bool) -> F:
    cache.sources(function.__code__.co_filename)
    compiler.HELPERS[function] = inline
    return function


def intrinsic(function: F) -> F:
    """Let compiled code call a function whose code `simd_llvm` writes."""
    compiler.INTRINSICS.append(function)
    return function


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, for the types it is annotated with.

    Arguments are `int`, `float`, `bool`, the types in `arrays`, or named tuples of those.
    A kernel releases the GIL, and returns a number, a tuple of numbers or nothing.
    """
    if kernels.is_disabled():
        return interpreted(function)
    cache.sources(function.__code__.co_filename)
    kernels.register(function)
    ready = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal ready
        if ready is None:
            disabled = kernels.is_disabled()  # A program may have seen to that since.
            ready = interpreted(function) if disabled else kernels.obtain(function, arguments)
        return ready(*arguments)

    return cast(F, call)


def interpreted(function: F) -> F:
    """A kernel as plain Python."""
    return cast(F, np.errstate(all="ignore")(inspect.unwrap(function)))
