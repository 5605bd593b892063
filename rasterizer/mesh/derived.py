"""Keeping what is worked out from a mesh for as long as the mesh lives."""

import threading
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# A window's slider can ask for a new crease angle on each frame.
_VARIANTS_KEPT = 8
# By each owner's id, function and options: a list of a lock, and then the result once it is known.
_kept: dict[int, dict[object, Any]] = {}


def derived(function: F) -> F:
    """Cache `function(owner, *options)` on its owner: a mesh, or anything else that is immutable.

    The result must not refer to the owner, which could then never be freed. Threads that ask at
    once wait for one answer. Keywords are hints, such as how many threads to use: they must not
    change the result.
    """

    @wraps(function)
    def cached(owner: Any, *options: Any, **hints: Any) -> Any:
        own = _kept.get(id(owner)) or _store_for(owner)
        variants = own.get(function) or own.setdefault(function, {})
        if (entry := variants.get(options)) is None:
            if len(variants) >= _VARIANTS_KEPT:
                variants.clear()
            entry = variants.setdefault(options, [threading.Lock()])
        if len(entry) == 1:
            with entry[0]:
                if len(entry) == 1:
                    entry.append(function(owner, *options, **hints))
        return entry[1]

    return cast(F, cached)


def _store_for(owner: object) -> dict[object, Any]:
    """As in a WeakKeyDictionary, which takes longer to look in than many answers take to find."""
    key, forget = id(owner), _kept.pop
    return _kept.setdefault(key, {None: weakref.ref(owner, lambda _: forget(key, None))})
