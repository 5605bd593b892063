"""File names with a place for the frame's number."""

import os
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

    @property
    def series(self) -> str:
        """The same for all ways to spell this numbering, and for no other."""
        return f"{self.before}/{self.digits or 1}/{self.after}"

    def path(self, n: int) -> Path:
        return self.folder / self._name(n)

    def number(self, name: str) -> int:
        """The frame that a file of this name would be, or -1."""
        found = self._alike(name)
        return int(found[1]) if found and self._name(int(found[1])) == name else -1

    def present(self) -> tuple[list[int], list[Path]]:
        """The frames in the folder, and the files that differ from frames only in their zeros."""
        try:
            names = sorted(filter(self._alike, os.listdir(self.folder)))  # noqa: PTH208
        except OSError:
            names = []
        numbers = {name: self.number(name) for name in names}
        others = [self.folder / name for name, n in numbers.items() if n < 0]
        return sorted(n for n in numbers.values() if n >= 0), others

    def _name(self, n: int) -> str:
        return f"{self.before}{str(n).zfill(self.digits)}{self.after}"

    def _alike(self, name: str) -> re.Match[str] | None:
        return re.fullmatch(f"{re.escape(self.before)}([0-9]+){re.escape(self.after)}", name)
