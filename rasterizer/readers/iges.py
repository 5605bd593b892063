"""IGES, through OpenCascade."""

import codecs
import re
from pathlib import Path
from typing import BinaryIO

from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import cad_files

_COLUMNS = 80
# Each line ends with the letter of its section, and its number there.
_MARK = re.compile(rb"([SGDPT]) *(\d{1,7})\Z")


def read(file: BinaryIO, path: Path | None) -> Mesh:
    lines = _checked_lines(file.read())
    return cad_files.read("IGES", (line + b"\n" for line in lines), path)


def _checked_lines(content: bytes) -> list[bytes]:
    """OpenCascade reads on past a lost line, and then draws rubbish or crashes."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode("ascii", "replace")
    # Columns count bytes, so any other text stays as it is.
    lines = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a \r\n").splitlines()
    if len(lines) == 1:  # Records of one length, with no line ends.
        lines = [lines[0][at : at + _COLUMNS] for at in range(0, len(lines[0]), _COLUMNS)]
    kept: list[bytes] = []
    counts = dict.fromkeys([b"S", b"G", b"D", b"P", b"T"], 0)
    for number, line in enumerate(map(bytes.rstrip, lines), 1):
        if not line:
            continue
        if len(line) > _COLUMNS:  # Saved again as UTF-8, its accents push the columns along.
            line = line.decode(errors="replace").encode("ascii", "replace")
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
