"""Turning what a caller passed into plain numbers, or into a message that says what is wrong."""

import math
import operator
import reprlib
from contextlib import suppress
from typing import Any

from rasterizer import limits
from rasterizer.errors import RasterizerError

AXES = {
    sign + name: tuple(value * (name == axis) + 0.0 for axis in "xyz")
    for sign, value in (("", 1.0), ("+", 1.0), ("-", -1.0))
    for name in "xyz"
}


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    try:
        result = float(value) if not isinstance(value, str | bytes) else math.nan
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise RasterizerError(f"{name} must be a finite number, not {reprlib.repr(value)}")
    low, high = max(low, -limits.COORDINATE), min(high, limits.COORDINATE)
    if not low <= result <= high:
        raise RasterizerError(f"{name} must be from {low:g} to {high:g}, not {result:g}")
    return result


def positive(name: str, value: Any, high: float = math.inf) -> float:
    """A finite number above zero, and no more than `high`."""
    if (result := number(name, value)) <= 0:
        raise RasterizerError(f"{name} must be above 0, not {result:g}")
    return number(name, number(name, result, 0, high), 1 / limits.COORDINATE)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """A whole number from `low` to `high`. Neither 2.0 nor True is one."""
    with suppress(TypeError):
        if not isinstance(value, bool) and low <= (result := operator.index(value)) <= high:
            return result
    raise RasterizerError(
        f"{name} must be a whole number from {low} to {high:,}, not {reprlib.repr(value)}"
    )


def instance(name: str, value: Any, kind: Any, wanted: str) -> None:
    """Refuse a value that is not of this class or union, which `wanted` puts in words."""
    if not isinstance(value, kind):
        raise RasterizerError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def items(name: str, values: Any, kind: Any, wanted: str) -> list[Any]:
    """A list of whatever can be gone through, if each item is of this class or union."""
    with suppress(TypeError):
        if not isinstance(values, str | bytes):
            result = list(values)
            if all(isinstance(item, kind) for item in result):
                return result
    raise RasterizerError(f"{name} must be {wanted}, not {reprlib.repr(values)}")


def names(name: str, values: Any) -> list[str]:
    """A list of names, for which one name may stand."""
    return [values] if isinstance(values, str) else items(name, values, str, "a list of names")


def flag(name: str, value: Any) -> bool:
    """True or False, which numpy's booleans, 1 and 0 may stand for."""
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise RasterizerError(f"{name} must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def numbers(name: str, values: Any, count: int) -> tuple[float, ...]:
    """Exactly `count` finite numbers. They may be in a column or a row, as OpenCV gives them."""
    is_line = getattr(values, "shape", None) in ((count, 1), (1, count))
    flat = getattr(values, "flat", values) if is_line else values
    try:
        result = tuple(map(float, flat)) if not isinstance(values, str | bytes) else ()
    except (TypeError, ValueError, OverflowError):
        result = ()
    if len(result) != count:
        raise RasterizerError(f"{name} must be {count} numbers, not {reprlib.repr(values)}")
    for value in result:
        if not abs(value) <= limits.COORDINATE:
            number(f"each part of {name}", value)
    return result


def vector(name: str, values: Any) -> tuple[float, float, float]:
    x, y, z = numbers(name, values, 3)
    return x, y, z


def axis(name: str, value: Any) -> tuple[float, float, float]:
    """A direction given as three numbers, or by a name such as "y" or "-z"."""
    if isinstance(value, str) and value.lower() not in AXES:
        raise RasterizerError(f"{name} must be x, y, z or three numbers, not {value!r}")
    result = vector(name, AXES[value.lower()] if isinstance(value, str) else value)
    if not any(result):
        raise RasterizerError(f"{name} must be a direction, not (0, 0, 0)")
    return result


def settle(instance: object, **fields: object) -> None:
    """Store checked values in a frozen dataclass, from its `__post_init__`."""
    vars(instance).update(fields)
