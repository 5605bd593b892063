"""Running a kernel as plain Python until it has had enough work to be worth compiling.

One picture of a tiny model then waits for no compiler, and a film of it is soon at full speed.
"""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from rasterizer.jit.cache import place
from rasterizer.jit.decorators import interpreted

F = TypeVar("F", bound=Callable[..., Any])

_LOADING = 30  # Triangles that take plain Python as long as loading a compiled kernel does.
_COMPILING = 200  # Fewer are not worth waiting for the compiler.
_work: Counter[object] = Counter()


def tiered(function: F, size: int) -> F:
    """The form of a kernel to use for a job of about this many triangles."""
    _work[function] += size
    if _work[function] > _COMPILING or (_work[function] > _LOADING and _is_kept(function)):
        return function
    return interpreted(function)


@cache
def _is_kept(function: Callable[..., Any]) -> bool:
    return place(inspect.unwrap(function)) is not None
