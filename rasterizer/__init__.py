"""Line pictures of 3D models, with no GPU, OpenGL or screen.

Names load on first use, so `--help` and the pytest plugin do not wait for numba.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing typing would take ten times as long as all the rest.
if TYPE_CHECKING:
    from rasterizer.api import *  # noqa: F403

__version__ = "0.1.0"


def _public(name: str) -> object:
    # `from rasterizer import limits` asks here before it looks for the submodule.
    from importlib.util import find_spec

    if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
        api = import_module("rasterizer.api")
        globals().update({public: getattr(api, public) for public in api.__all__})
        globals()["__all__"] = api.__all__
    if name not in globals():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals()[name]


if not TYPE_CHECKING:
    __getattr__ = _public

    def __dir__() -> list[str]:
        return [*_public("__all__"), "__version__"]
