"""IGES, through OpenCascade."""

import codecs
import re
from pathlib import Path
from typing import BinaryIO

from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import cad_files, spelling

_COLUMNS = 80
# Each line ends with the letter of its section, and its number there.
_MARK = re.compile(rb"([SGDPT]) *(\d{1,7})\Z")
# Bytes that OpenCascade leaves alone in a name, as they start no letter of UTF-8 and are no space.
_STAND_INS = bytes(code for code in range(0x80, 0xC0) if not chr(code).isspace())


class _Letters:
    """Lends a byte to each letter that OpenCascade would garble. The columns leave no room for
    escapes."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self.lines: dict[int, str] = {}  # Those that have any, by their numbers.

    def in_columns(self, line: bytes, number: int) -> bytes:
        """Saved again as UTF-8, a line's accents push its columns along."""
        if line.isascii():
            return line
        text = spelling.decoded(line)
        if len(line) <= _COLUMNS and not spelling.STRAY.search(text):
            return line
        self.lines[number] = spelling.escaped(text)
        letters = text if len(line) > _COLUMNS else line.decode("ascii", "surrogateescape")
        return bytes(ord(one) if one.isascii() else self._code(one) for one in letters)

    def _code(self, letter: str) -> int:
        return self._codes.setdefault(letter, _STAND_INS[len(self._codes) % len(_STAND_INS)])

    def restored(self, name: str) -> str:
        """If the letters were too many to have a byte each, the bytes are spelled out."""
        table = {code: letter for letter, code in self._codes.items()}
        if len(table) < len(self._codes):
            table = {code: f"%{code:02X}" for code in table}
        content = name.translate(table).encode(errors="surrogateescape")
        return spelling.escaped(spelling.decoded(content))


def read(file: BinaryIO, path: Path | None) -> Mesh:
    lines = _checked_lines(file.read(), letters := _Letters())
    mesh = cad_files.read("IGES", (line + b"\n" for line in lines), path, letters.restored)
    spelling.warn_of_parts(mesh.parts, letters.lines, path)
    return mesh


def _checked_lines(content: bytes, letters: _Letters) -> list[bytes]:
    """OpenCascade reads on past a lost line, and then draws rubbish or crashes."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    # Columns count bytes, so any other text stays as it is.
    lines = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a \r\n").splitlines()
    if len(lines) == 1:  # Records of one length, with no line ends.
        lines = [lines[0][at : at + _COLUMNS] for at in range(0, len(lines[0]), _COLUMNS)]
    kept: list[bytes] = []
    counts = dict.fromkeys([b"S", b"G", b"D", b"P", b"T"], 0)
    for number, line in enumerate(map(bytes.rstrip, lines), 1):
        if not line:
            continue
        line = letters.in_columns(line, number)
        if not (mark := _MARK.search(line[-8:])) and not kept:
            raise RasterizerError("not an IGES model: its first line does not end in 'S      1'")
        is_data = mark and mark[1] in b"DP"
        if not mark or (is_data and (int(mark[2]) != counts[mark[1]] + 1 or len(line) < _COLUMNS)):
            raise RasterizerError("it is damaged: a line is cut short or missing", line=number)
        owner = line[-15:-8].strip()  # A line of parameters names its entry in the directory.
        if mark[1] == b"P" and owner.isdigit() and int(owner) > counts[b"D"]:
            raise RasterizerError("it is damaged: a line belongs to no entity", line=number)
        counts[mark[1]] += 1
        kept.append(line)
    if not counts[b"T"]:
        raise RasterizerError("the file is truncated: it does not end with its 'T' line")
    return kept
