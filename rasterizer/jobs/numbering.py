"""File names with a place for the frame's number."""

import re
from dataclasses import dataclass
from pathlib import Path

from rasterizer.errors import RasterizerError

# The first form that occurs is the number. "100%done" and "my%20design" hold none.
_FORMS = (r"\{frame(?::0?(\d{0,2})d?)?\}", r"%0(\d\d?)d", r"%()d(?![A-Za-z])")


@dataclass(frozen=True)
class Numbering:
    folder: Path
    before: str
    digits: int
    after: str

    @staticmethod
    def of(path: Path) -> "Numbering | None":
        """The numbering that a file's name asks for. Its folders' names are only text."""
        for form in _FORMS:
            match re.split(form, path.name):
                case [before, digits, after]:
                    return Numbering(path.parent, before, int(digits or 0), after)
                case [_, _, *_]:
                    raise RasterizerError("the name has more than one place for a number", path)
        return None

    def path(self, n: int) -> Path:
        return self.folder / f"{self.before}{str(n).zfill(self.digits)}{self.after}"

    def number(self, name: str) -> int | None:
        """The frame that a file of this name would be."""
        digits = name.removeprefix(self.before).removesuffix(self.after)
        return int(digits) if digits.isdecimal() and self.path(int(digits)).name == name else None
