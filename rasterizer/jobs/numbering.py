"""File names with a place for the frame's number."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from rasterizer.errors import RasterizerError
from rasterizer.files import folded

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
        digits = name.removeprefix(self.before).removesuffix(self.after)
        return int(digits) if digits.isdecimal() and self._name(int(digits)) == name else -1

    def present(self) -> tuple[list[int], list[Path]]:
        """The frames in the folder, and the files that differ from frames only in their zeros."""
        try:
            names = sorted(os.listdir(self.folder))  # noqa: PTH208
        except OSError:
            names = []
        alike = re.compile(
            f"{re.escape(folded(self.before))}([0-9]+){re.escape(folded(self.after))}"
        )
        numbers, others = set(), []
        for name in names:
            if found := alike.fullmatch(folded(name)):
                ours = self._name(n := int(found[1]))
                if folded(ours) != found[0]:
                    others.append(self.folder / name)
                elif ours == name or os.path.lexists(self.path(n)):  # The disk may ignore case.
                    numbers.add(n)
        return sorted(numbers), others

    def _name(self, n: int) -> str:
        return f"{self.before}{str(n).zfill(self.digits)}{self.after}"
