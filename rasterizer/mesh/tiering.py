"""Running a kernel as plain Python until it has had enough work to be worth compiling.

One picture of a tiny model then waits for no compiler, and a film of it is soon at full speed.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from rasterizer.jit.decorators import for_size

F = TypeVar("F", bound=Callable[..., Any])

_work: Counter[object] = Counter()


def tiered(function: F, size: int) -> F:
    """The form of a kernel to use for a job of about this many triangles."""
    _work[function] += size
    return for_size(function, _work[function])
