"""How exact a mesh's coordinates are, as far as the numbers themselves tell.

A file rounds to float32, to some decimals or to some significant digits, and each leaves its mark
on the numbers. But short numbers may also be what the designer typed. Rounding is told from that
by its last digits, which most numbers then use, and which take all values.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2, distinct
from rasterizer.jit.hashing import SCATTER
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece

_SAMPLES = 96
_SINGLE, _DOUBLE = 2.0**-24, 2.0**-51  # Relative errors: of float32, and of a few steps in float64.
_LOWEST = -120
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(_LOWEST, -_LOWEST)])
_COARSEST = 1e-3  # A step of more than this share of the mesh's size is a designer's grid.
_RUINOUS = 0.02  # Of its size. No shape survives such rounding, so the numbers must be exact.


@derived
def precision_of(mesh: Mesh) -> float:
    """How far one coordinate may be from its true value, in the mesh's units.

    This is half the step to which the largest coordinates were rounded. A mesh that was rounded
    and then transformed in doubles no longer shows it, and counts as precise.
    """
    if isinstance(mesh, Piece):
        return precision_of(mesh.whole)
    low, high = mesh.bounds.tolist()
    largest: float = max(map(abs, low + high))
    size = max(b - a for a, b in zip(low, high, strict=True))
    if not 1e-30 < largest < 1e30:
        return _DOUBLE * largest
    points = mesh.vertices.take(_spread(len(mesh.vertices), _SAMPLES), axis=0)
    precision = _binary_precision(points, largest) or _precision(mesh, points, largest, size)
    # Faces along the axes stay flat and flush however they are rounded.
    if precision < _COARSEST * size or (
        precision < _RUINOUS * size and _with_slanted(mesh, points)[1]
    ):
        return precision
    return _DOUBLE * largest


def _binary_precision(points: F64x2, largest: float) -> float | None:
    """A quick answer if a few numbers are plainly no decimals, as in most computed meshes."""
    single = not np.count_nonzero(points.astype(np.float32) != points)
    form, error = (".6g", _SINGLE) if single else (".12g", _DOUBLE)
    for value in map(abs, points.ravel()[:: len(points) // 12 * 3 + 1].tolist()):
        if (
            value > 1e-12 * largest
            and abs(float(format(value, form)) - value) > 1.5 * error * value
        ):
            return error * largest if not single or _fills_single(points) else None
    return None


def _fills_single(values: F64) -> bool:
    """Whole numbers, halves and the like fit float32 with bits to spare."""
    return bool(np.count_nonzero(values.astype(np.float32).view(np.int32) & 15))


def _precision(mesh: Mesh, points: F64x2, largest: float, size: float) -> float:
    points, slanted = _with_slanted(mesh, points)
    # What is left of a zero, such as the cosine of 90°, says nothing.
    columns = [distinct(column[column > 1e-12 * largest]) for column in abs(points).T]
    values = np.concatenate(columns)
    if not len(values):
        return _DOUBLE * largest
    off_single = abs(values.astype(np.float32) - values)
    single = not off_single.any() and _fills_single(values)
    binary = (_SINGLE if single else _DOUBLE) * largest

    digits, places, last = _decimal_forms(values, 1.01 * _SINGLE if single else _DOUBLE)
    most = int(digits.max())
    if most > (6 if single else 12):
        return binary
    step = float(_POWERS[places[digits == most].max()])
    full = (digits == most) | (places == places.min())
    if most > 6:  # A program that works in float32 may print more digits than it has.
        printed = bool((off_single <= 0.51 * _POWERS[places]).all()) and len(values) >= 8
        binary = _SINGLE * largest if printed else binary
        if printed:  # And what it read may have had six.
            short = _decimal_forms(values.astype(np.float32).astype(np.float64), 1.01 * _SINGLE)
            if len(values) >= 24 and short[0].max() == 6 and slanted:
                step = float(_POWERS[short[1][short[0] == 6].max()])

    ends = np.cumsum([len(column) for column in columns])[:-1]
    usual = any(2 * np.count_nonzero(axis) > len(axis) for axis in np.split(full, ends))
    variety = len(set(last[full].tolist()) - {5})
    if most >= 6 and slanted:
        rounded = variety >= 1 if usual else variety >= 3
    else:  # Short numbers, or faces along the axes, are likely typed, so ask for more.
        rounded = usual and variety >= (3 if slanted else 8) and step < 1
        rounded &= step <= _COARSEST * size
    return binary + step / 2 if rounded else binary


def _with_slanted(mesh: Mesh, points: F64x2) -> tuple[F64x2, bool]:
    """The points and some of faces that are off the axes' planes, and whether there are any."""
    firsts = mesh.face_starts[_spread(mesh.face_count, _SAMPLES)]
    a, b, c = (mesh.vertices[mesh.corners[firsts + k]] for k in range(3))
    slanted = ~((a == b) & (a == c)).any(axis=1)
    return np.concatenate([points, b[slanted][: _SAMPLES // 3]]), bool(slanted.any())


def _spread(count: int, most: int) -> I64:
    """Up to `most` numbers below `count`, by a prime stride, so out of step with any grid."""
    return np.arange(min(count, most), dtype=np.int64) * SCATTER % max(count, 1)


def _decimal_forms(values: F64, error: float) -> tuple[I64, I64, I64]:
    """Each value's shortest decimal form: its digits, its last one's place in `_POWERS`, and that.

    A value with no form of up to 12 digits gets 13.
    """
    leading = np.searchsorted(_POWERS, values * (1 + error), side="right") - 1
    scaled = values / _POWERS[leading - np.arange(13)[:, None]]
    whole = np.rint(scaled)
    fits = abs(scaled - whole) <= error * scaled
    fits[-1] = True
    more = fits.argmax(axis=0)
    return more + 1, leading - more, whole[more, np.arange(len(values))].astype(np.int64) % 10
