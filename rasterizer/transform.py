"""Vectors, rotations and trigonometry that give the same bits on every machine.

The C library's sine differs in its last bit between platforms, and a last bit can move a pixel.
So these are built from + - * / and the square root, which IEEE 754 fixes exactly.
"""

import math
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
Angle = TypeVar("Angle", float, NDArray[np.float64])


# The Taylor series of sin(x)/x and cos(x) in x², highest power first: enough for |x| <= pi/4.
_SERIES = [
    ((-1) ** n / math.factorial(2 * n + 1), (-1) ** n / math.factorial(2 * n))
    for n in range(8, -1, -1)
]


def _nearest(value: Angle) -> Angle:
    """The nearest whole number. On arrays this is ten times as fast as // and %."""
    return (value + 1.5 * 2**52) - 1.5 * 2**52


def sin_cos(degrees: Angle) -> tuple[Angle, Angle]:
    """Sine and cosine of a number or an array; exact at multiples of 90°."""
    degrees = abs(degrees) % 360.0 * (1.0 - 2.0 * (degrees < 0))  # Exact, however large.
    quarters = _nearest(degrees / 90.0)
    x = (degrees - 90.0 * quarters) * (math.pi / 180.0)
    squared = x * x
    sine = cosine = 0.0 * x
    for for_sine, for_cosine in _SERIES:
        sine, cosine = sine * squared + for_sine, cosine * squared + for_cosine
    sine = sine * x
    turn = quarters - 4.0 * _nearest(quarters / 4.0)  # From -2 to 2 quarters.
    across, along = turn * (2.0 - abs(turn)), 1.0 - abs(turn)  # Its sine and cosine.
    return sine * along + cosine * across, cosine * along - sine * across


@lru_cache(maxsize=8)  # Each frame asks for its lens's.
def tan(degrees: float) -> float:
    sine, cosine = sin_cos(degrees)
    return sine / cosine


def atan2(y: float, x: float) -> float:
    """The angle of (x, y) in degrees, from -180 to 180."""
    if y == 0:
        return 180.0 if x < 0 else 0.0
    if abs(y) > x:
        quarter = 1.0 if y > 0 else -1.0
        return 90.0 * quarter + atan2(-x * quarter, y * quarter)
    t = y / x
    for _ in range(2):  # tan(a/2) = t / (1 + sqrt(1 + t²)), so now |t| < 0.2.
        t /= 1.0 + math.sqrt(1.0 + t * t)
    series = 0.0
    for n in range(25, 0, -2):
        series = 1.0 / n - t * t * series
    return 4.0 * t * series * (180.0 / math.pi)


def add(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    """a + times·b"""
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, times: float) -> Vector:
    return times * a[0], times * a[1], times * a[2]


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vector) -> float:
    largest = max(abs(a[0]), abs(a[1]), abs(a[2]))
    if 1e-100 < largest < 1e100 or largest == 0:
        return math.sqrt(dot(a, a))
    a = a[0] / largest, a[1] / largest, a[2] / largest  # Its square would leave the range.
    return largest * math.sqrt(dot(a, a))


def unit(a: Vector) -> Vector:
    size = length(a)
    return a[0] / size, a[1] / size, a[2] / size


def turned(a: Vector, axis: Vector, degrees: float) -> Vector:
    """`a` turned about a unit axis, anticlockwise as seen from the axis's tip."""
    sine, cosine = sin_cos(degrees)
    return add(add(scaled(a, cosine), cross(axis, a), sine), axis, dot(axis, a) * (1.0 - cosine))


def ground_axes(up: Vector) -> tuple[Vector, Vector]:
    """The model's right and front for a unit up axis: +X and +Z under Y, +X and -Y under Z."""
    toward: Vector = (1.0, 0.0, 0.0) if abs(up[0]) < 0.9 else (0.0, 1.0, 0.0)
    right = unit(add(toward, up, -dot(toward, up)))
    return right, cross(right, up)


def direction(yaw: float, pitch: float, up: Vector) -> Vector:
    """The unit vector `yaw` degrees from the front toward the right, and `pitch` degrees down."""
    right, front = ground_axes(up)
    (sin_yaw, cos_yaw), (sin_pitch, cos_pitch) = sin_cos(yaw), sin_cos(pitch)
    level = add(scaled(front, cos_yaw), right, sin_yaw)
    return add(scaled(level, cos_pitch), up, -sin_pitch)


def yaw_pitch(toward: Vector, up: Vector) -> tuple[float, float]:
    """The inverse of `direction`. With Y up: atan2(x, z) and -atan2(y, hypot(x, z))."""
    right, front = ground_axes(up)
    across, ahead = dot(toward, right), dot(toward, front)
    return atan2(across, ahead), 0.0 - atan2(dot(toward, up), length((across, ahead, 0.0)))


def rotation_matrices(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 3) angles to (n, 3, 3) matrices that turn about x, then y, then z."""
    sines, cosines = np.zeros(degrees.T.shape), np.ones(degrees.T.shape)
    turned = degrees.T.any(axis=1)  # Most objects turn about one axis.
    sines[turned], cosines[turned] = sin_cos(degrees.T[turned])
    (sx, sy, sz), (cx, cy, cz) = sines, cosines
    rows = [
        [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
        [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
        [-sy, sx * cy, cx * cy],
    ]
    return np.array(rows).transpose(2, 0, 1)
