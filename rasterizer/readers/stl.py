"""STL, binary and text. CAD programs write it with Z up."""

import logging
import re
from itertools import starmap
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, F64x2
from rasterizer.mesh.mesh import Mesh, of_facets
from rasterizer.mesh.topology import steps
from rasterizer.mesh.welding import FACET_BYTES
from rasterizer.readers import text
from rasterizer.readers.elements import build, size_of, truncated
from rasterizer.readers.table import read_table

_HEADER_BYTES = 84
_PIECE = 1 << 11  # Facets, which stay in the cache.
_TAIL_BYTES = 4096
_BEGINNING = re.compile(r"^[ \t]*(solid|facet)", re.IGNORECASE | re.MULTILINE)
_ENDING = re.compile(rb"end\s*solid", re.IGNORECASE)
# Some programs write a whole facet on one line, or the whole file.
_RUN_ON = re.compile(r"loop[ \t]+vertex", re.IGNORECASE)
_NOT_DATA = re.compile(rb"^\s*#.*|solid\b.*?(?=\sfacet\s+normal|$)", re.IGNORECASE)
_BEFORE_ROW = re.compile(rb"\s(?=vertex|end)", re.IGNORECASE)


def read(file: BinaryIO, path: Path | None) -> Mesh:
    size = size_of(file)
    count = int.from_bytes(file.read(_HEADER_BYTES)[80:], "little")
    spare = size - _HEADER_BYTES - count * FACET_BYTES
    # Many binary files begin with "solid" too, but any count within the limits has a control byte.
    if spare == 0 or re.search("[\0-\x08]", head := text.head(file, 1024).rstrip("\0")):
        return _binary(file, _true_count(file, count, spare, path))
    if not _BEGINNING.search(head):
        raise RasterizerError("not an STL model: it is neither binary STL nor text with 'solid'")
    xyz, sizes, lines = _text(file, run_on=bool(_RUN_ON.search(head)))
    corners = np.arange(len(xyz), dtype=np.int32)
    return build(xyz, corners, sizes, line_of_vertex=lines.item, up="z")


def _true_count(file: BinaryIO, count: int, spare: int, path: Path | None) -> int:
    """The triangles in a file that has `spare` more bytes than its header's `count` needs."""
    if spare >= 0:
        file.seek(_HEADER_BYTES + count * FACET_BYTES)
        if spare < FACET_BYTES or not file.read(_TAIL_BYTES).strip(b"\0\x1a \r\n"):
            return count
    held = count + spare // FACET_BYTES
    if spare % FACET_BYTES or held < 1:
        if spare < 0:
            raise truncated(f"{count:,} triangles")
        raise RasterizerError(f"it holds more than the {count:,} triangles of its header")
    if count:  # Programs that write to a pipe cannot go back to fill it in, and leave 0.
        logging.getLogger("rasterizer").warning(
            "%s: its header claims %s triangles, but it holds %s (drawing those)",
            *(path or "STL", f"{count:,}", f"{held:,}"),
        )
    return held


def _binary(file: BinaryIO, count: int) -> Mesh:
    limits.check_counts(3 * count, 3 * count)
    file.seek(_HEADER_BYTES)

    def piece(start: int, stop: int) -> bytes:
        if len(data := file.read((stop - start) * FACET_BYTES)) < (stop - start) * FACET_BYTES:
            raise truncated(f"{count:,} triangles")  # Another program is writing it.
        return data

    return of_facets(starmap(piece, steps(count, _PIECE)), count, up="z")


def _divided(line: bytes) -> bytes:
    """Each `vertex` and `end...` on a line of its own. Names go, as they may hold those words."""
    return _BEFORE_ROW.sub(b"\n", _NOT_DATA.sub(b"", line))


def _text(file: BinaryIO, *, run_on: bool) -> tuple[F64x2, I32, I32]:
    """The corners, the size of each facet, and the line of each corner."""
    tail = map(bytes.strip, text.tail(file, _TAIL_BYTES).splitlines()[::-1])
    if not _ENDING.search(next((line for line in tail if line[:1] not in b"#"), b"")):
        raise RasterizerError("the file is truncated: it does not end with 'endsolid'")
    table = read_table(file, stl=True, divide=_divided if run_on else None)
    is_end = table.starts == table.stops
    sizes = (np.diff(np.flatnonzero(is_end), prepend=-1) - 1).astype(np.int32)
    table[is_end].require((sizes == 0) | (sizes >= 3), "a facet needs three vertices")
    vertices = table[~is_end]
    if sizes.sum() != len(vertices):
        raise RasterizerError("the last facet has no end", line=int(table.lines[-1]))
    xyz = vertices.coordinates()
    vertices.require(vertices.stops - vertices.starts == 3, "a vertex must be just three numbers")
    return xyz, sizes[sizes > 0], vertices.lines
