"""Names that are not UTF-8. Their encoding cannot be told, so it is not guessed."""

import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from rasterizer.errors import RasterizerError
from rasterizer.readers.text import quoted

STRAY = re.compile("[\udc80-\udcff]")  # What `decoded` makes of a byte that is not UTF-8.
_ESCAPE = re.compile("%[89A-F][0-9A-F]")

Stray = tuple[str, Path | None, int]  # A name that has such bytes, and its file and line.


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def escaped(text: str) -> str:
    """With each stray byte as in a URL, so that names stay distinct and can be typed."""
    return STRAY.sub(lambda stray: f"%{ord(stray[0]) & 0xFF:02X}", text)


def in_utf8(content: bytes) -> tuple[bytes, dict[int, str]]:
    """With the bytes that are not UTF-8 escaped; and the lines that had any, by their numbers."""
    if content.isascii():
        return content, {}
    lines, strays = content.splitlines(keepends=True), {}
    for number, line in enumerate(lines, 1):
        if not line.isascii() and STRAY.search(given := decoded(line)):
            strays[number] = escaped(given)
            lines[number - 1] = strays[number].encode()
    return b"".join(lines), strays


def warn_of_name(name: str, path: Path | None, line: int | None) -> None:
    cause = f"the name {quoted(name)} is not UTF-8, so it may be misspelt or match no other"
    logging.getLogger("rasterizer").warning(
        "%s: save the file as UTF-8, or use ASCII names", RasterizerError(cause, path, line)
    )


def warn_of_parts(parts: Iterable[str], lines: Mapping[int, str], path: Path | None) -> None:
    """Warn of the first whose name was escaped. `lines` are those that had escapes put in."""
    if lines and (name := next(filter(_ESCAPE.search, parts), None)):
        warn_of_name(name, path, next((n for n, line in lines.items() if name in line), None))
