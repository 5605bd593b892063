"""Messages about a scene's keys: each names the key, and speaks of values as TOML does."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from rasterizer.config import schema
from rasterizer.errors import RasterizerError, printable

_TOML_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}
# What other tools call our keys, where no likeness of spelling would lead to them.
_OTHER_NAMES = {
    **dict.fromkeys(["file", "path", "mesh"], "model"),
    **dict.fromkeys(["output", "image", "render"], "picture"),
    "position": "eye",
    "animation": "motion",
    "resolution": "size",
}


@contextmanager
def inside(key: str, keys: Collection[str] = ()) -> Iterator[None]:
    """Put `key` before the cause of an error: with a dot, if the cause opens with one of `keys`."""
    try:
        yield
    except RasterizerError as error:
        joint = "." if error.path is None and re.split(r"[ :\[]", error.cause)[0] in keys else ": "
        raise RasterizerError(f"{key}{joint}{error}") from None


def suggestion(name: str, known: Collection[str]) -> str:
    """What to tell someone who typed `name` in place of one of `known`."""
    meant = _OTHER_NAMES.get(name.lower(), name.lower())
    close = get_close_matches(meant if meant in known else name.lower(), known, 1, 0.66)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"


def reworded(message: str) -> str:
    """A message of msgspec's, led by the key and in the words of TOML."""
    cause, at, place = message.rpartition(" - at `$")
    cause, place = (cause, place.strip(".`")) if at else (message, "")
    if found := re.fullmatch(
        r"Object (contains unknown|missing required) field `(.*)`", cause, re.S
    ):
        name = printable(found[2])
        key = f"{place}.{name[:80]}".lstrip(".")
        if found[1] == "missing required":
            return f"{key} is missing"
        known = schema.STRUCTS[re.sub(r".*\.|\[\d+\]", "", place)].__struct_fields__
        homes = (home for home, table in schema.TABLES.items() if name in table.__struct_fields__)
        home = next(homes, None)
        advice = f"it belongs under [{home}]" if home else suggestion(name[:80], known)
        return f"{key} is an unknown key: {advice}"
    if place == "objects" and "`array" in cause:
        return "objects must be a list of tables: head each with [[objects]]"
    if ".edges[" in place and cause.endswith("length 2, got 6"):
        return f"{place}: edges are pairs of indices; rows of coordinates go in segments"
    cause = cause.replace("got `float`", "got a number with a decimal point")
    cause = re.sub(r"`([\w |]+)`", _in_toml_words, cause)
    return f"{place}: {cause[0].lower()}{cause[1:200]}"


def _in_toml_words(found: re.Match[str]) -> str:
    kinds = (kind for kind in found[1].split(" | ") if kind != "null")
    return " or ".join(_TOML_WORDS.get(kind, f"a {kind}") for kind in kinds)
