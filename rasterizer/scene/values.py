"""A number or a colour for each vertex or edge of a mesh, and the colour maps that show numbers."""

import hashlib
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import checks
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64
from rasterizer.mesh import inputs
from rasterizer.mesh.mesh import Mesh

LEVELS = 256  # The colours of a map.
DIRECT = b""  # The map of values that are colours already.


@dataclass(frozen=True, repr=False)
class Values:
    """An array that can be hashed and compared: (n,) numbers, or (n, 3) bytes of `colors`."""

    data: bytes
    colors: bool

    @staticmethod
    def of(name: str, given: Any) -> "Values":
        if isinstance(given, Values):
            return given
        try:
            array = np.asanyarray(given)
            if array.dtype.kind == "U" and array.ndim == 1:
                names, numbers = np.unique(array, return_inverse=True)
                array = np.array([rgba(n, f"each of {name}") for n in names.tolist()])[numbers]
            if array.dtype.kind != "c" and array.ndim and array.shape[1:] in ((), (1,)):
                return Values(np.ma.filled(array.astype(np.float64), np.nan).tobytes(), False)
            if array.dtype.kind in "iuf" and array.shape[1:] in ((3,), (4,)):
                return Values(inputs.colors(array, len(array)).tobytes(), True)
            found = f"shape {array.shape}" if array.dtype.kind in "biuf" else reprlib.repr(given)
        except RasterizerError:
            raise
        except (TypeError, ValueError, OverflowError):
            found = reprlib.repr(given)
        raise RasterizerError(f"{name} must be (n,) numbers or (n, 3) colours, not {found}")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        flat = np.frombuffer(self.data, np.uint8 if self.colors else np.float64)
        return np.array(flat.reshape(-1, 3) if self.colors else flat, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.data) // (3 if self.colors else 8)

    def __repr__(self) -> str:
        kind, digest = "colours" if self.colors else "values", hashlib.sha256(self.data).hexdigest()
        return f"<{len(self):,} {kind} {digest[:16]}>"

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest of the numbers that are finite."""
        finite = (numbers := np.asarray(self))[np.isfinite(numbers)]
        return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)


def fitted(mesh: Any, values: Any, edge_values: Any) -> tuple[Values | None, Values | None]:
    """An object's `values` and `edge_values`, checked against its mesh."""
    if values is not None and edge_values is not None:
        raise RasterizerError("give values or edge_values, not both")
    name = "edge_values" if values is None else "values"
    if not isinstance(mesh, Mesh):
        raise RasterizerError(f"{name} are for an object that holds a Mesh, not a group")
    own = Values.of(name, edge_values if values is None else values)
    vertices = mesh.numbering.given_count
    if values is not None and len(own) == vertices:
        return own, None
    if len(own) == (edges := len(mesh.edges)):
        return None, own
    wanted = f"{vertices:,} vertices as first given, or its " * (values is not None)
    raise RasterizerError(f"there are {len(own):,} {name} for the mesh's {wanted}{edges:,} edges")


def checked_range(given: Any) -> tuple[float, float]:
    low, high = checks.numbers("value_range", given, 2)
    if low >= high:
        raise RasterizerError(f"value_range must be low, then a larger high, not {low:g}, {high:g}")
    return low, high


def tints(array: NDArray[Any], extent: Sequence[float]) -> F64:
    """What is blended along lines: a number's place in its range from 0 to 1, or a colour's bits.

    Numbers outside the range stay outside, so that a line leaves it at the right point.
    """
    if array.ndim == 2:
        red, green, blue = array.T.astype(np.float64, order="C")
        return np.asarray(red + green * 256 + blue * 65536)
    low, high = extent[0] / 2, extent[1] / 2  # Halved, so that their difference is finite.
    if low == high:
        low, high = low - max(abs(low), 1.0) / 4, high + max(abs(low), 1.0) / 4
    with np.errstate(over="ignore"):
        return np.asarray(((array / 2 - low) / (high - low)).clip(-1e9, 1e9))


def checked_map(given: Any) -> str | Values:
    """A colour map as its name, or else as its colours."""
    if isinstance(given, str | Values):
        table_of(given)
        return given
    return Values(_looked_up(given), True)


@lru_cache(maxsize=64)
def table_of(cmap: str | Values) -> bytes:
    """The red, green and blue of each of a map's levels."""
    return cmap.data if isinstance(cmap, Values) else _looked_up(cmap)


def _looked_up(given: Any) -> bytes:
    import cmap

    try:
        if isinstance(found := given, str):  # cmap warns of a short name that collections share.
            short = given.removesuffix("_r")
            found = cmap.Colormap.catalog().resolve(short) + given[len(short) :]
        # The map is sampled, as its own table may be shorter: that of "tab10" has ten rows.
        sample = found if callable(found) else cmap.Colormap(found)
        levels = np.asarray(sample((np.arange(LEVELS) + 0.5) / LEVELS))[:, :3].reshape(LEVELS, 3)
        # Some maps are made with trigonometry, whose last bits must not decide a half.
        return bytes((levels.clip(0, 1) * 255 + 0.500001).astype(np.uint8).tobytes())
    except (TypeError, ValueError, KeyError, IndexError, ImportError):
        raise RasterizerError(
            "cmap must name a colour map such as 'viridis', 'magma' or 'coolwarm', "
            f"or list colours, not {reprlib.repr(given)}"
        ) from None
