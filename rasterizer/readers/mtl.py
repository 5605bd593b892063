"""The colours of an OBJ file's materials."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from rasterizer.errors import RasterizerError
from rasterizer.readers import spelling, text
from rasterizer.readers.sidecars import neighbor

_STATEMENT = re.compile(rb"[ \t]*(newmtl|kd)\b(.*)", re.IGNORECASE)
# 3ds Max names materials "Material #25".
_COMMENT = re.compile(r"(^|\s)#(?!\d).*")


def name_in(rest: bytes) -> str:
    """The name that the rest of a statement gives, with any bytes that are not UTF-8."""
    return " ".join(_COMMENT.sub("", spelling.decoded(rest)).split())


def key_of(material: str | None) -> str:
    """One spelling of a name whose accents may be joined to their letters or not, as on macOS."""
    return normalize("NFC", material or "")


def read_colors(
    model: Path | None, libraries: Iterable[str], strays: list[spelling.Stray]
) -> dict[str, tuple[int, int, int]]:
    """Each material's diffuse colour, by `key_of`. What is missing, unreadable or out of reach is
    left out. Names that are not UTF-8 are added to `strays`."""
    colors: dict[str, tuple[int, int, int]] = {}
    # A library statement lists several files, or names one that has spaces.
    files = [name for names in libraries for name in (names, *names.split())]
    files += [normalize(form, name) for name in files for form in ("NFC", "NFD")]
    for name in dict.fromkeys(files):
        with suppress(OSError, RasterizerError), (path := neighbor(model, name)).open("rb") as file:
            material = ""
            lines = (line for piece in text.pieces(file) for line in piece.splitlines())
            for number, statement in enumerate(map(_STATEMENT.match, lines), 1):
                if statement and statement[1].lower() == b"newmtl":
                    material = key_of(spelling.escaped(given := name_in(statement[2])))
                    if spelling.STRAY.search(given):
                        strays.append((material, path, number))
                elif statement:
                    with suppress(ValueError):
                        colors.setdefault(material, _color(statement[2]))
    return colors


def _color(rest: bytes) -> tuple[int, int, int]:
    words = rest.partition(b"#")[0].replace(b",", b".").split()
    levels = map(float, words * 3 if len(words) == 1 else words[:3])  # One number is a grey.
    red, green, blue = (int(min(max(level, 0.0), 1.0) * 255 + 0.5) for level in levels)
    return red, green, blue
