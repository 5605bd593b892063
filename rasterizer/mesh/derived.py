"""Keeping what is worked out from a mesh for as long as the mesh lives."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

F = TypeVar("F", bound=Callable[..., Any])

# A window's slider can ask for a new crease angle on each frame.
_VARIANTS_KEPT = 8
# For each owner and function, a lock and the results by their options.
_kept: WeakKeyDictionary[Any, dict[object, tuple[threading.Lock, dict[Any, Any]]]] = (
    WeakKeyDictionary()
)


def derived(function: F) -> F:
    """Cache `function(owner, *options)` on its owner: a mesh, or anything else that is immutable.

    The result must not refer to the owner, which could then never be freed. Threads that ask at
    once wait for one answer. Keywords are hints, such as how many threads to use: they must not
    change the result.
    """

    @wraps(function)
    def cached(owner: Any, *options: Any, **hints: Any) -> Any:
        own = _kept.get(owner) or _kept.setdefault(owner, {})
        lock, results = own.get(function) or own.setdefault(function, (threading.Lock(), {}))
        if (result := results.get(options, results)) is not results:
            return result
        with lock:
            if options not in results:
                if len(results) == _VARIANTS_KEPT:
                    results.clear()
                results[options] = function(owner, *options, **hints)
            return results[options]

    return cast(F, cached)
