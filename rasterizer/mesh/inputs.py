"""Checking the arrays that a program makes a mesh of."""

import reprlib
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, F64x2
from rasterizer.mesh import topology
from rasterizer.mesh.numbering import Elements, Numbering, Subset


def numbers(name: str, values: Any, wanted: str, *rows: tuple[int, ...]) -> NDArray[Any]:
    """Numbers in an array whose rows have one of these shapes."""
    try:
        array = _unmasked(values)
        if array.dtype == object:  # Fractions, or integers too large for numpy.
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.dtype.kind not in "iuf" or array.ndim == 0:
        raise RasterizerError(
            f"{name} must be numbers in an array of shape {wanted}, not {reprlib.repr(values)}"
        )
    if len(array) == 0:
        return array.reshape(0, *rows[0])
    if array.shape[1:] not in rows:
        raise RasterizerError(f"{name} must have shape {wanted}, not {array.shape}")
    return array


def _unmasked(values: Any) -> NDArray[Any]:
    """An array, with NaN for what is masked: `asarray` would bare the fill values beneath."""
    if hasattr(values, "filled") and np.ma.is_masked(values) and values.dtype.kind in "iuf":
        values = values.astype(np.float64).filled(np.nan)
    return np.asarray(values)


def polygons(faces: Any) -> tuple[NDArray[Any], I32]:
    """All the faces' corners in one row, and where each face starts."""
    if hasattr(faces, "__array__") and (array := _unmasked(faces)).ndim == 2:
        corners, sizes = array.ravel(), np.full(len(array), array.shape[1], np.int32)
    else:
        try:
            rows = [] if faces is None else list(faces)
            sizes = np.array([len(row) for row in rows], np.int32)
        except TypeError:
            raise RasterizerError(
                "faces must be an array of shape (n, corners) or a list of polygons, "
                f"not {reprlib.repr(faces)}"
            ) from None
        corners = list(chain.from_iterable(rows))  # type: ignore[assignment]
    if len(short := np.flatnonzero(sizes < 3)):
        raise RasterizerError(
            f"a face needs at least 3 corners, and face {short[0]} has {sizes[short[0]]}; "
            "give lines as edges"
        )
    return numbers("the corners of faces", corners, "(n,)", ()), topology.starts_of(sizes)


def indices(name: str, values: NDArray[Any], count: int) -> I32:
    """A copy of whole numbers from 0 to below `count`."""
    if values.dtype.kind == "f" and len(broken := values[values != np.floor(values)]):
        raise RasterizerError(f"{name} must hold whole numbers, not {broken[0]}")
    if values.size and not 0 <= values.min() <= values.max() < count:
        raise RasterizerError(
            f"index {values[(values < 0) | (values >= count)][0]:.0f} in {name} is out of "
            f"range: there are {count:,} vertices, numbered from 0"
        )
    return np.array(values, np.int32, order="C")


def positions(vertices: Any) -> NDArray[Any]:
    """Rows of three. Those of two lie at z = 0."""
    array = numbers("vertices", vertices, "(n, 3) or (n, 2)", (3,), (2,))
    return array if array.shape[1] == 3 else np.pad(array, ((0, 0), (0, 1)))


def moved(vertices: Any, numbering: Numbering) -> F64x2:
    """A copy of new positions for the given vertices. They may be in rows and columns."""
    if getattr(vertices, "ndim", 0) == 3 and vertices.shape[2] == 3:
        vertices = vertices.reshape(-1, 3)
    array = positions(vertices)
    if len(array) != numbering.given_count:
        hint = ": for rows that follow mesh.vertices, pass rows[mesh.vertex_from_given]"
        raise RasterizerError(
            f"vertices must have a row for each of the {numbering.given_count:,} first given, "
            f"not {len(array):,}{hint * (len(array) == numbering.vertex_count)}"
        )
    with np.errstate(invalid="ignore", over="ignore"):  # Adding zero turns -0.0 into 0.0.
        copy: F64x2 = np.add(array, 0.0, dtype=np.float64, order="C")
    return copy


def elements(count: int, faces: Any, edges: Any, points: Any) -> Elements:
    """What `count` vertices make. With no face, and no list of edges or points, each is a dot."""
    corners, face_starts = polygons(faces)
    lines = numbers("edges", [] if edges is None else edges, "(n, 2)", (2,))
    dots = numbers("points", [] if points is None else points, "(n,)", ())
    if edges is None and points is None and not corners.size:
        dots = np.arange(count)
    given = {"faces": corners, "edges": lines, "points": dots}
    corners, lines, dots = (indices(name, array, count) for name, array in given.items())
    return Elements(corners, face_starts, lines, dots)


def colors(values: Any, count: int) -> NDArray[np.uint8]:
    """Red, green and blue bytes, from whole numbers to 255 or fractions to 1. Alpha is dropped."""
    if hasattr(values, "filled"):  # NaN for a masked byte would make fractions of the others.
        values = values.filled(0)
    array = numbers("colors", values, "(n, 3) or (n, 4)", (3,), (4,))[:, :3]
    if len(array) != count:
        raise RasterizerError(f"there are {len(array):,} colors for {count:,} vertices")
    if array.dtype.kind == "f":
        array = np.fmin(np.fmax(array, 0), 1) * np.float64(255) + 0.5
    return np.array(array if array.dtype == np.uint8 else array.clip(0, 255), np.uint8, order="C")


def patches(values: Any, count: int) -> I32:
    array = numbers("patches", values, "(n,)", ())
    if len(array) != count or not ((array >= 0) & (array < 2**31) & (array % 1 == 0)).all():
        raise RasterizerError(f"patches must be a whole number from 0 for each of {count:,} faces")
    return np.array(array, np.int32)


def grid(*axes: Any) -> tuple[F64x2, Elements, Subset]:
    """The vertices of z or of x, y, z, row by row, and the cells that have all four corners."""
    if len(axes) not in (1, 3):
        raise RasterizerError(f"a grid takes z alone or x, y, z, not {len(axes)} arrays")
    try:
        arrays = [np.ma.filled(np.ma.asarray(axis, np.float64), np.nan) for axis in axes]
    except (TypeError, ValueError, OverflowError):
        raise RasterizerError("a grid must be made of arrays of numbers") from None
    z = arrays[-1]
    if z.ndim != 2 or min(z.shape) < 2:
        raise RasterizerError(f"z must have at least 2 rows and 2 columns, not shape {z.shape}")
    rows, columns = z.shape
    limits.check_counts(z.size, 4 * (rows - 1) * (columns - 1))
    x, y = arrays[:2] if len(axes) == 3 else (np.arange(columns), np.arange(rows))
    for name, array, line in ("x", x, (1, columns)), ("y", y, (rows, 1)):
        if array.shape not in (z.shape, line, (max(line),)):
            raise RasterizerError(
                f"{name} must have shape {z.shape} like z, or ({max(line)},), not {array.shape}"
            )
    xyz = np.stack(np.broadcast_arrays(x, y.reshape(rows, -1), z), axis=2).reshape(-1, 3)
    known = np.isfinite(xyz).all(axis=1)
    xyz[~known] = np.nan
    firsts = np.arange(z.size, dtype=np.int32).reshape(z.shape)[:-1, :-1].reshape(-1, 1)
    quads = firsts + np.array([0, 1, columns + 1, columns], np.int32)
    whole = np.flatnonzero(known[quads].all(axis=1)).astype(np.int32)
    return xyz, elements(z.size, quads[whole], [], None), Subset(whole, len(quads))
