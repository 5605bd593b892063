"""Surviving a `sys.modules` that is put back as it was.

pytester's in-process runs and `mock.patch.dict(sys.modules)` forget every module that was imported
inside them. numba imports much of itself at the first compilation, and cannot be imported twice:
it fails with "duplicate registration".
"""

import sys

_PACKAGES = "numba", "llvmlite", "numpy"
_VECTORS = "rasterizer.jit.simd_llvm"  # It adds to numba's tables.
_last: list[object] = []  # How many modules there were, and the newest.


def keep() -> None:
    """Put back the modules that have been forgotten, and remember those that are new."""
    if _last == [len(sys.modules), next(reversed(sys.modules.copy()))]:
        return
    kept = vars(sys).setdefault("_rasterizer_kept_modules", {})  # This module can be forgotten too.
    for name, module in kept.copy().items():
        sys.modules.setdefault(name, module)
    for name, module in (modules := sys.modules.copy()).items():
        if (name.partition(".")[0] in _PACKAGES or name == _VECTORS) and module is not None:
            kept[name] = module
    _last[:] = len(modules), next(reversed(modules))


def tell_apart(record: type) -> None:
    """Rename a named tuple's class if an earlier one was just like it.

    A forgotten module of ours is imported afresh, with new classes. numba recognises an argument by
    its class's name and fields, so it would take a new record for an old one and match no kernel.
    """
    known = vars(sys).setdefault("_rasterizer_records", {})
    alike = known.setdefault((record.__module__, record.__qualname__), [])
    if record not in alike:
        record.__name__ += str(len(alike) or "")
        alike.append(record)
