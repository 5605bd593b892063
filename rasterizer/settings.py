"""How a setting is declared: once, by a name, a kind of value and a line of help.

Its flag, its key in scene files and its keyword of `load_scene` all follow from that. The settings
are the fields of `Style` and the rows of config/keys.py. Nothing heavy is imported here, so a bad
flag is refused before numba loads.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import field, fields
from functools import partial
from typing import Any, NamedTuple

from rasterizer import checks, files, limits
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice, check_choices
from rasterizer.paper import millimetres

Vector = tuple[float, float, float]


class Kind(NamedTuple):
    """A kind of value.

    stored: its type in a scene file. A tuple of settings stands for a list of tables of them.
    form: what stands for it in a flag's help. A setting of a kind with no form has no flag.
    parse: from the text of a flag to the value.
    check: from a name and what a program gave to the value, or to an error that names it.
    choices: the only words that it can be.
    repeats: whether its flag may be given several times, to make a list.
    """

    stored: Any
    form: str = ""
    parse: Callable[[str], Any] = str
    check: Callable[[str, Any], Any] = lambda name, value: value
    choices: Collection[str] = ()
    repeats: bool = False


class Setting(NamedTuple):
    name: str
    kind: Kind
    help: str = ""
    required: bool = False


def setting(default: Any, kind: Kind, help: str) -> Any:
    """A field of a dataclass that is also a setting. The help gains the default, if it has one."""
    if default and not isinstance(default, bool):
        help += f" Default: {str(default).removesuffix('.0')}."
    return field(default=default, metadata={"kind": kind, "help": help})


def settings_of(owner: Any) -> tuple[Setting, ...]:
    """The settings that a dataclass declares."""
    return tuple(Setting(one.name, **one.metadata) for one in fields(owner) if one.metadata)


def settle_settings(instance: Any) -> None:
    """Check and store a frozen dataclass's settings. One whose default is None may be None."""
    for one in fields(instance):
        if one.metadata and (value := getattr(instance, one.name)) is not one.default:
            checks.settle(instance, **{one.name: one.metadata["kind"].check(one.name, value)})


def number(form: str, low: float = -math.inf, high: float = math.inf) -> Kind:
    check = partial(checks.number, low=low, high=high)
    return Kind(float, form, lambda text: _floats(text, form, 1)[0], check)


def positive(form: str, high: float = math.inf) -> Kind:
    return number(form)._replace(check=partial(checks.positive, high=high))


def number_or_name(form: str, named: Mapping[str, float]) -> Kind:
    def parse(text: str) -> float:
        if text.isalpha():
            check_choice("a name", text.lower(), named)
            return named[text.lower()]
        return _floats(text, form, 1)[0]

    return Kind(float | str, "|".join([form, *named]), parse)


def count(form: str, low: int, high: int) -> Kind:
    check = partial(checks.whole, low=low, high=high)
    return Kind(int, form, lambda text: check("it", int(text) if _is_whole(text) else text), check)


def numbers(form: str, each: type = float) -> Kind:
    """As many numbers as `form` shows."""
    length = form.count(",") + 1
    stored = tuple[(each,) * length]  # type: ignore[misc, valid-type]
    check = partial(checks.numbers, count=length)
    return Kind(stored, form, lambda text: _floats(text, form, length), check)


def matrix(form: str, *counts: int) -> Kind:
    """Any of these counts of numbers, in one list or by rows."""

    def check(name: str, values: Any) -> tuple[float, ...]:
        rows = checks.items(name, values, object, "a list of numbers")
        flat = [item for row in rows for item in (row if isinstance(row, Iterable) else [row])]
        if len(flat) not in counts:
            raise RasterizerError(f"{name} must be {_either(counts)} numbers, not {len(flat)}")
        return checks.numbers(name, flat, len(flat))

    return Kind(list[float | Vector], form, lambda text: _floats(text, form, *counts), check)


def choice(choices: Collection[str]) -> Kind:
    def check(name: str, value: Any) -> Any:
        check_choice(name, value, choices)
        return value

    return Kind(str, "|".join(choices), check=check, choices=choices)


def names(form: str, choices: Collection[str]) -> Kind:
    """A list of some of `choices`, which a flag joins by commas."""

    def check(name: str, values: Any) -> list[str]:
        check_choices(f"each of {name}", chosen := checks.names(name, values), choices)
        return chosen

    def parse(text: str) -> list[str]:
        return check("them", [name.strip().lower() for name in text.split(",")])

    return Kind(list[str], form, parse, check)


def joined(form: str, choices: Collection[str]) -> Kind:
    """Some of `choices`, joined by commas wherever they are given."""

    def check(name: str, value: Any) -> Any:
        for one in value.split(",") if isinstance(value, str) else [value]:
            check_choice(name, one.strip() if isinstance(one, str) else one, choices)
        return value

    return Kind(str, form, lambda text: check("each", text.lower().replace(" ", "")), check)


def or_words(kind: Kind, words: Collection[str]) -> Kind:
    """A value of a kind that may be text, or one of these words."""

    def check(name: str, value: Any) -> Any:
        return value if isinstance(value, str) and value in words else kind.check(name, value)

    def parse(text: str) -> Any:
        return text.lower() if text.lower() in words else kind.parse(text)

    return Kind(kind.stored, "|".join([kind.form, *words]), parse, check)


def or_millimetres(kind: Kind) -> Kind:
    """A number of pixels, or text such as "0.35mm"."""

    def check(name: str, value: Any) -> Any:
        if (length := millimetres(value)) is None:
            return kind.check(name, value)
        kind.check(name, length)
        return value

    def parse(text: str) -> Any:
        return kind.parse(text.lower().removesuffix("px")) if millimetres(text) is None else text

    return Kind(kind.stored | str, f"{kind.form}|MM", parse, check)


def text(form: str, reader: Callable[[Any], object], stored: Any = str) -> Kind:
    """A value that stays as it was given, once `reader` has found nothing wrong with it."""

    def check(name: str, value: Any) -> Any:
        reader(value)
        return value

    return Kind(stored, form, partial(check, "it"), check)


def path(form: str) -> Kind:
    return Kind(str, form, check=files.as_path)


def tables(*keys: Setting) -> Kind:
    """A list of tables of these settings."""

    def check(name: str, values: Any) -> list[Any]:
        rows = checks.items(name, values, Mapping, "a list of dicts")
        for row in rows:
            for key in row:
                check_choice(f"each key of {name}", key, [one.name for one in keys])
            for key in (one.name for one in keys if one.required and one.name not in row):
                raise RasterizerError(f"each of {name} needs {key}")
        return rows

    return Kind(keys, check=check)


def _words(text: str) -> list[str]:
    """The parts of "1,2,3", "(1, 2, 3)", "1 2 3" or "800x600"."""
    text = re.sub(r"[][()]", " ", text).replace("\N{MINUS SIGN}", "-").strip()
    return re.split(r"\s*[,;\N{MULTIPLICATION SIGN}]\s*|(?<=\d)\s*[xX]\s*|\s+", text)


def _either(counts: Iterable[int]) -> str:
    return " or ".join(map(str, counts))


def _floats(text: str, form: str, *counts: int) -> tuple[float, ...]:
    try:
        values = tuple(map(float, _words(text)))
    except ValueError:
        values = ()
    if len(values) not in counts or not all(map(math.isfinite, values)):
        many = f"{form}: {_either(counts)} finite numbers"
        raise RasterizerError(
            f"expected {'a finite number' if counts == (1,) else many}, not {text!r}"
        )
    return values


def _is_whole(text: str) -> bool:
    return text.strip().isdecimal() and len(text) < 20


def _size(text: str) -> limits.Size:
    sides = _words(text)
    if len(sides) > 2 or not all(map(_is_whole, sides)):
        raise RasterizerError(f"expected whole pixels, as in 1920x1080 or 512, not {text!r}")
    return limits.check_size((int(sides[0]), int(sides[-1])))


def _axis(text: str) -> Vector:
    named = text.lstrip("+-").isalpha()
    return checks.axis("it", text if named else _floats(text, "X,Y,Z", 3))


def _color(text: str) -> Color:
    """CSS; or "255,0,0"; or "ff0000", since a shell takes # for a comment."""
    if re.fullmatch(r"\d{1,3}(, ?\d{1,3}){2,3}", text):
        return rgba([int(channel) for channel in text.split(",")], "it")
    return _checked_color("it", re.sub(r"^(?=[0-9a-fA-F]+$)", "#", text))


def _checked_color(name: str, color: Any) -> Color:
    channels = rgba(color, name)
    return color if isinstance(color, str) else channels


# The forms of these two spell their flags: a switch can only be turned on.
SWITCH = Kind(bool, "--{0}", check=checks.flag)
TOGGLE = Kind(bool, "--{0}/--no-{0}", check=checks.flag)
XYZ = numbers("X,Y,Z")
SIZE = Kind(tuple[int, int], "WxH", _size, lambda name, size: limits.check_size(size))
AXIS = Kind(str | Vector, "y|z|X,Y,Z", _axis, checks.axis)
COLOR = Kind(str | list[int], "COLOR", _color, _checked_color)
