"""Reading a scene file into plain, type-checked tables. Nothing in it is executed."""

import io
import logging
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
import webencodings

from rasterizer import limits
from rasterizer.config import schema
from rasterizer.config.wording import suggestion
from rasterizer.errors import RasterizerError, printable
from rasterizer.readers.load import bundled_models

# tomllib's time and memory grow with the square of a dotted key's length.
# No two branches of this pattern match the same text, so it never backtracks far.
_PART = r"""\.[ \t]*(?:[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')[ \t]*"""
_DEEP_KEY = re.compile(f"(?:{_PART}){{{limits.SCENE_FILE_DEPTH}}}")

_NO_LETTER = "\N{REPLACEMENT CHARACTER}"

_TOML_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}
# For the slips that are most often behind tomllib's messages.
_ADVICE = {
    "Invalid value": 'write values as in 0.5, "red", true or [1, 2, 3]',
    "Unescaped": "write paths with /",
    "Invalid hex": "write paths with /",
}


def read(path: Path) -> dict[str, Any]:
    """The tables of a scene file. Its errors name a key or a line; the caller adds the path."""
    document = _parsed(text := _text(path))
    _warn_of_letters(document, text, path)
    version = document.get("version")
    if version is None:
        raise RasterizerError(f"version is missing: start the file with version = {schema.VERSION}")
    if type(version) is int and not 1 <= version <= schema.VERSION:
        raise RasterizerError(
            f"version is {version}, but this release reads version {schema.VERSION}"
            + ": upgrade rasterizer" * (version > 1)
        )
    try:
        tables: dict[str, Any] = msgspec.to_builtins(msgspec.convert(document, schema.SceneFile))
    except msgspec.ValidationError as error:
        raise RasterizerError(_reworded(str(error))) from None
    return tables


def _text(path: Path) -> str:
    try:
        if not path.is_file():
            raise RasterizerError("it is not a scene file" if path.exists() else "no such file")
        if (size := path.stat().st_size) > limits.SCENE_FILE_BYTES:
            raise RasterizerError(
                f"{size:,} bytes is past the limit of {limits.SCENE_FILE_BYTES:,} for a scene "
                "file: keep large meshes in model files"
            )
        text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    except OSError as error:
        raise RasterizerError(f"cannot read: {error.strerror or error}") from error
    if not text.strip():
        raise RasterizerError("the file is empty")
    return io.StringIO(text, newline=None).read()


def _parsed(text: str) -> dict[str, Any]:
    too_deep = "it is nested far deeper than any scene"
    if found := _DEEP_KEY.search(text):
        raise RasterizerError(too_deep, line=text.count("\n", 0, found.start()) + 1)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise RasterizerError(too_deep) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        if not place:
            raise RasterizerError("a number has too many digits") from None
        line = (
            min(int(found[1]), len(lines))
            if (found := re.match(r"line (\d+)", place))
            else len(lines)
        )
        advice = next((f": {text}" for start, text in _ADVICE.items() if start in cause), "")
        if re.search(r"[^\S \t]", lines[line - 1]):  # As text from a web page has.
            advice = ": type its spaces again, as one is not a plain space"
        cause = f"not valid TOML: {cause[0].lower()}{cause[1:200]} in {lines[line - 1][:80]!r}"
        raise RasterizerError(cause + advice, line=line) from None


def _warn_of_letters(document: dict[str, Any], text: str, path: Path) -> None:
    """Bytes that are not UTF-8 do no harm in a comment, but misspell a name or a title."""
    if _NO_LETTER in text and _NO_LETTER in repr(document):
        lines = enumerate(text.split("\n"), 1)
        found = (n for n, line in lines if _NO_LETTER in line and line.lstrip()[0] != "#")
        cause = "it is not UTF-8, so some letters are lost: save the file as UTF-8"
        logging.getLogger("rasterizer").warning(
            "%s", RasterizerError(cause, path, next(found, None))
        )


def beside(scene_file: Path, name: str) -> Path:
    """The file that a scene file names, with either kind of slash."""
    if not name or not name.isprintable():
        raise RasterizerError(f"{name!r} is not a file's name: write paths with / in place of \\")
    return scene_file.parent / name.replace("\\", "/")


def model_beside(scene_file: Path, name: str) -> Path:
    """The model beside a scene file, or else the bundled one: never one in the working folder."""
    path = beside(scene_file, name)
    return path if os.path.isfile(path) else bundled_models().get(name, path)  # noqa: PTH113


def _reworded(message: str) -> str:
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
