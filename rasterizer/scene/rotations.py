"""The forms in which a rotation or a whole pose may be given."""

import math
import reprlib
from typing import Any

import numpy as np

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.errors import RasterizerError
from rasterizer.transform import Vector

Rows = tuple[Vector, Vector, Vector]
Affine = tuple[tuple[float, ...], ...]

# A rotation that was printed with three or four digits is this far from orthonormal.
_SLACK = 0.01
# The volume that three unit columns span, below which they lie in one plane but for rounding.
_SINGULAR = 1e-12


def rotation(given: Any) -> Vector | Rows:
    """Three angles as they are. A 3 x 3 matrix or an (x, y, z, w) quaternion as a matrix's rows."""
    if type(given) is tuple and len(given) == 3 and not hasattr(given[0], "__len__"):
        return checks.vector("rotation", given)
    array = _numbers(given.as_matrix() if hasattr(given, "as_matrix") else given)
    if array.shape == (3,):
        return checks.vector("rotation", array.tolist())
    if array.shape == (4,):
        return _from_quaternion(*checks.numbers("rotation", array.tolist(), 4))
    if array.shape == (3, 3):
        return checked_rows("rotation", array.ravel().tolist())
    raise RasterizerError(
        "rotation must be 3 numbers of degrees, a quaternion (x, y, z, w) or a 3 x 3 matrix, "
        f"not {reprlib.repr(given)}"
    )


def checked_rows(name: str, values: list[float]) -> Rows:
    """The rows of a rotation matrix, from its nine numbers."""
    parts = checks.numbers(name, values, 9)
    a, b, c = ((parts[i], parts[i + 1], parts[i + 2]) for i in (0, 3, 6))
    for first, second, third in ((a, b, c), (b, c, a), (c, a, b)):
        if tf.length(tf.subtract(tf.cross(first, second), third)) > _SLACK or not any(third):
            raise RasterizerError(f"{name} must be a rotation: orthonormal, and not a reflection")
    return a, b, c


def affine(given: Any) -> Affine:
    """The rows of a 4 x 4 matrix that acts on columns. Its last row may be left out."""
    if (array := _numbers(given)).shape not in ((4, 4), (3, 4)):
        found = f"of shape {array.shape}" if array.ndim else reprlib.repr(given)
        raise RasterizerError(f"matrix must be 4 x 4 numbers, not {found}")
    rows = [checks.numbers("a row of matrix", row, 4) for row in array.tolist()]
    if not all(abs(array[3:] - (0, 0, 0, 1)).ravel() < 1e-9):  # An inverse leaves rounding there.
        raise RasterizerError("matrix must end in the row (0, 0, 0, 1); is it transposed?")
    columns = [(rows[0][k], rows[1][k], rows[2][k]) for k in range(3)]
    x, y, z = (tf.unit(column) if tf.length(column) > 1e-100 else column for column in columns)
    if abs(tf.dot(x, tf.cross(y, z))) < _SINGULAR:
        raise RasterizerError("matrix is singular: it would flatten the object")
    return *rows[:3], (0.0, 0.0, 0.0, 1.0)


def _numbers(given: Any) -> Any:
    try:
        return np.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(math.nan)


def _from_quaternion(*parts: float) -> Rows:
    if not (largest := max(map(abs, parts))):
        raise RasterizerError("rotation must not be the quaternion (0, 0, 0, 0)")
    x, y, z, w = (part / largest for part in parts)
    s = 2 / (x * x + y * y + z * z + w * w)
    return (
        (1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
        (s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
        (s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
    )
