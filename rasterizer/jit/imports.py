"""Seeing that numba is imported only once in a process.

pytester's in-process runs and `mock.patch.dict(sys.modules)` forget every module that was imported
inside them. numba imports much of itself at the first compilation, and cannot be imported twice:
it fails with "duplicate registration".
"""

import sys

_PACKAGES = "numba", "llvmlite", "numpy"


def keep() -> None:
    """Put back the modules that have been forgotten, and remember those that are new."""
    kept = vars(sys).setdefault("_rasterizer_kept_modules", {})  # This module can be forgotten too.
    for name, module in kept.copy().items():
        sys.modules.setdefault(name, module)
    for name, module in sys.modules.copy().items():
        if name.partition(".")[0] in _PACKAGES and module is not None:
            kept[name] = module
