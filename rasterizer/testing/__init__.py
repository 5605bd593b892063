"""Comparing pictures, and the pytest plugin.

Every pytest run imports this package, so its names load on first use.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing typing would take ten times as long as all the rest.
if TYPE_CHECKING:
    from rasterizer.testing.comparison import Comparison as Comparison
    from rasterizer.testing.comparison import compare as compare
    from rasterizer.testing.golden import Golden as Golden
    from rasterizer.testing.meshes import compare_meshes as compare_meshes
    from rasterizer.testing.sequences import compare_files as compare_files

_MODULES = {
    "Comparison": "comparison",
    "Golden": "golden",
    "compare": "comparison",
    "compare_files": "sequences",
    "compare_meshes": "meshes",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
