"""OBJ states no counts, so the only sign of a file cut short is an unfinished last statement."""

import re
from typing import BinaryIO

from rasterizer.readers import text

# The words that must follow a keyword.
_FEWEST = {b"v": 3, b"vn": 3, b"vt": 1, b"f": 3, b"l": 2, b"p": 1, b"usemtl": 1, b"mtllib": 1}
_FIRST_VERTEX = re.compile(r"^[ \t]*v[ \t]([^\n#]*)", re.IGNORECASE | re.MULTILINE)


class Ending:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.is_cut = False

    def mend(self, rest: bytes) -> bytes:
        """The end of the text, without what is left of a number or a vertex that was cut."""
        start = max(rest.rfind(b"\n"), rest.rfind(b"\r")) + 1
        line = rest[start:]
        if b"#" in line or not line.strip():
            return rest
        if line.rstrip().endswith(b"\\") or rest[:start].rstrip().endswith(b"\\"):
            self.is_cut = line.rstrip().endswith(b"\\")
            return rest
        keyword, *words = line.lower().split()
        if keyword not in _FEWEST:
            self.is_cut = not words and any(known.startswith(keyword) for known in _FEWEST)
            return rest
        if len(keyword) <= 2 and words and re.fullmatch(rb"[-+]?\.?|[-+.\d]+e[-+]?", words[-1]):
            self.is_cut, rest = True, rest.rstrip()[: -len(words.pop())]
        is_short = len(words) < (2 if keyword == b"v" and self._is_flat() else _FEWEST[keyword])
        # All the corners of a face have one form, such as 1/2/3.
        forms = {(word.count(b"/"), word.endswith(b"/")) for word in words}
        self.is_cut |= is_short or (keyword == b"f" and len(forms) > 1)
        return rest[:start] if keyword == b"v" and is_short else rest

    def _is_flat(self) -> bool:
        first = _FIRST_VERTEX.search(text.head(self._file))
        return first is not None and len(first[1].split()) == 2
