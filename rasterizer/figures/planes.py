"""A cutting plane as a user gives it. This needs no numpy, so a command can check one at once."""

import math
import reprlib
from typing import Any, NamedTuple

from rasterizer import checks
from rasterizer.errors import RasterizerError

Vector = tuple[float, float, float]


class Plane(NamedTuple):
    """The points p where normal·p = offset. With no offset, it goes through a scene's middle."""

    normal: Vector  # Of length 1.
    offset: float | None


def parse_plane(plane: Any) -> Plane:
    """From text such as "y", "y=0", "-y=3" or "1,1,0=5", or from a (normal, point) pair."""
    if isinstance(plane, Plane):
        return plane
    try:
        normal, place = _split(plane) if isinstance(plane, str) else plane
    except (TypeError, ValueError):
        raise RasterizerError(
            "a section's plane must be like y, y=0 or 1,1,0=5, or be a normal and a point, "
            f"not {reprlib.repr(plane)}"
        ) from None
    x, y, z = checks.axis("the plane's normal", normal)
    length = math.sqrt(x * x + y * y + z * z)
    x, y, z = (
        part / checks.positive("the length of the plane's normal", length) for part in (x, y, z)
    )
    if place is None:
        return Plane((x, y, z), None)
    if isinstance(plane, str):
        return Plane((x, y, z), checks.number("the plane's place", place) / length)
    a, b, c = checks.vector("the plane's point", place)
    return Plane((x, y, z), a * x + b * y + c * z)


def _split(text: str) -> tuple[Vector | str, float | None]:
    left, equals, right = (part.strip() for part in text.partition("="))
    place = float(right) if equals else None
    if left.lower() in checks.AXES:
        return left, place
    x, y, z = map(float, left.split(","))
    return (x, y, z), place
