"""The kinds of value that flags take. A bad one is a usage error, found before numba loads."""

import math
import re
from collections.abc import Callable, Collection
from typing import Any

import click

from rasterizer import checks, limits
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice


class Value(click.ParamType):  # type: ignore[type-arg]
    """Text that `parse` turns into a value. Its `name` stands for the value in the help."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self.parse = name, parse

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except RasterizerError as error:
            self.fail(error.cause, param, ctx)


def _words(text: str) -> list[str]:
    """The parts of "1,2,3", "(1, 2, 3)", "1 2 3" or "800x600"."""
    text = re.sub(r"[][()]", " ", text).replace("\N{MINUS SIGN}", "-").strip()
    return re.split(r"\s*[,;\N{MULTIPLICATION SIGN}]\s*|(?<=\d)\s*[xX]\s*|\s+", text)


def _floats(text: str, form: str, *counts: int) -> tuple[float, ...]:
    try:
        values = tuple(map(float, _words(text)))
    except ValueError:
        values = ()
    if len(values) not in counts or not all(map(math.isfinite, values)):
        many = " or ".join(map(str, counts))
        wanted = "a finite number" if many == "1" else f"{form}: {many} finite numbers"
        raise RasterizerError(f"expected {wanted}, not {text!r}")
    return values


def number(name: str, **named: float) -> Value:
    """One finite number, or the name of one."""

    def parse(text: str) -> float:
        if named and text.isalpha():
            check_choice("a name", text.lower(), named)
            return named[text.lower()]
        return _floats(text, name, 1)[0]

    return Value("|".join([name, *named]), parse)


def count(name: str, low: int, high: int) -> Value:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise RasterizerError(f"expected a whole number from {low} to {high:,}, not {text!r}")
        return int(text)

    return Value(name, parse)


def numbers(form: str, *counts: int) -> Value:
    """As many numbers as `form` shows, or any of `counts`."""
    return Value(form, lambda text: _floats(text, form, *counts or [form.count(",") + 1]))


def names(form: str, choices: Collection[str]) -> Value:
    """Some of `choices`, joined by commas."""

    def parse(text: str) -> list[str]:
        chosen = [name.strip().lower() for name in text.split(",")]
        for name in chosen:
            check_choice("each", name, choices)
        return chosen

    return Value(form, parse)


def _size(text: str) -> limits.Size:
    sides = _words(text)
    if len(sides) > 2 or not all(side.isdecimal() and len(side) < 20 for side in sides):
        raise RasterizerError(f"expected whole pixels, as in 1920x1080 or 512, not {text!r}")
    return limits.check_size((int(sides[0]), int(sides[-1])))


def _axis(text: str) -> tuple[float, float, float]:
    named = text.lstrip("+-").isalpha()
    return checks.axis("it", text if named else _floats(text, "X,Y,Z", 3))


def _color(text: str) -> Color:
    """CSS; or "255,0,0"; or "ff0000", since a shell takes # for a comment."""
    if re.fullmatch(r"\d{1,3}(, ?\d{1,3}){2,3}", text):
        return rgba([int(channel) for channel in text.split(",")], "it")
    text = re.sub(r"^(?=[0-9a-fA-F]+$)", "#", text)
    rgba(text, "it")
    return text


SIZE = Value("WxH", _size)
AXIS = Value("y|z|X,Y,Z", _axis)
COLOR = Value("COLOR", _color)
