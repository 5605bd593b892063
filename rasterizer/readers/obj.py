"""Wavefront OBJ: vertices, polygons, polylines and points, with their names and materials."""

import logging
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, I32, I32x2, joined
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import mtl, obj_scanner, spelling, text
from rasterizer.readers.decimals import powers_of_ten
from rasterizer.readers.elements import Label, build
from rasterizer.readers.indices import line_holding
from rasterizer.readers.obj_ending import Ending

_STATEMENT = re.compile(
    rb"(o|g|usemtl|mtllib|curv2?|surf)(?![^\s#\\])((?:[^\r\n#]*\\[ \t]*(?:\r\n?|\n))*[^\r\n]*)",
    re.IGNORECASE,
)
_CONTINUATION = re.compile(rb"\\[ \t]*[\r\n]+")
_TOO_SHORT = "a vertex needs three coordinates, unless all have two"


class _Piece(NamedTuple):
    text: bytes
    coordinates: F64
    indices: I32
    elements: I32x2  # Rows of kinds, sizes and lines.
    notes: I32x2
    lines: int


@dataclass
class _OddVertices:
    """The vertices so far that may prove to be faults."""

    flat: int = 0  # How many have no z.
    first_flat_line: int | None = None
    nan_lines: dict[int, int] = field(default_factory=dict)


@dataclass
class _Names:
    """The naming statements so far."""

    object: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    grouped_from: int = 0
    material: str | None = None
    libraries: list[str] = field(default_factory=list)
    # The names and the material from each element on.
    labels: dict[int, tuple[tuple[str, ...], str | None]] = field(default_factory=dict)
    free_form_line: int | None = None
    stray: tuple[str, int] | None = None  # The first name that is not UTF-8, and its line.
    # Each name as given and as shown. Some exporters repeat one for every face.
    spelled: dict[bytes, tuple[str, str]] = field(default_factory=dict)

    def add(self, keyword: bytes, rest: bytes, element: int, line: int) -> None:
        if rest not in self.spelled:
            given = mtl.name_in(_CONTINUATION.sub(b" ", rest))
            self.spelled[rest] = given, spelling.escaped(given)
        given, name = self.spelled[rest]
        if name != given:
            self.stray = self.stray or (name, line)
        if keyword == b"mtllib":
            self.libraries.append(given)  # On some systems a file's name is bytes too.
            return
        if keyword == b"o":
            self.object = (name,) if name else ()
            if element > self.grouped_from:  # Groups end with their object, unless just begun.
                self.groups = ()
        elif keyword == b"g":
            self.groups, self.grouped_from = tuple(name.split()), element
        elif keyword == b"usemtl":
            self.material = name or None
        else:
            self.free_form_line = self.free_form_line or line
            return
        self.labels[element] = self.object + self.groups, self.material


def read(file: BinaryIO, path: Path | None) -> Mesh:
    try:
        return _read(file, path)
    except RasterizerError:
        if "\0" in re.sub("#.*", "", text.head(file, 4096).rstrip("\0")):
            cause = "not an OBJ model: it is binary, or UTF-16 with no byte-order mark"
            raise RasterizerError(cause) from None
        raise


def _read(file: BinaryIO, path: Path | None) -> Mesh:
    names, pieces = _Names(), []
    vertices = corners = elements = 0
    line, ending, odd = 1, Ending(file), _OddVertices()
    for piece in text.scanned(file, _scan, ending.mend):
        piece.elements[2] += line
        piece.notes[:, 2] += line
        _read_notes(piece, names, odd, vertices, elements)
        _count_back(piece, vertices)
        vertices += len(piece.coordinates) // 3
        corners += len(piece.indices)
        elements += piece.elements.shape[1]
        line += piece.lines
        limits.check_counts(vertices, corners)
        pieces.append(piece._replace(text=b"", notes=piece.notes[:0].copy()))
    if 0 < odd.flat < vertices:
        raise RasterizerError(_TOO_SHORT, line=odd.first_flat_line)
    if names.free_form_line:
        cause = "free-form curves and surfaces are not supported: export them as polygons"
        error = RasterizerError(cause, path, names.free_form_line)
        if not elements:
            raise error
        logging.getLogger("rasterizer").warning("%s (drawing the rest)", error)
    if not vertices:
        raise RasterizerError("not an OBJ model: it has no vertices (lines such as 'v 1 2 3')")
    for piece in pieces:
        if np.count_nonzero(beyond := piece.indices >= vertices):
            corner = int(beyond.argmax())
            cause = f"index {piece.indices[corner] + 1} is out of range: the file has"
            raise RasterizerError(f"{cause} {vertices:,} vertices", line=_line_of(piece, corner))

    coordinates = joined([piece.coordinates for piece in pieces])
    indices = joined([piece.indices for piece in pieces])
    kinds, sizes = np.concatenate([piece.elements[:2] for piece in pieces], axis=1)
    pieces.clear()
    xyz, line_of = coordinates.reshape(-1, 3), odd.nan_lines.__getitem__
    mesh = build(xyz, indices, sizes, kinds, labels=_labels(names, path), line_of_vertex=line_of)
    if ending.is_cut:
        cause = "the file ends in the middle of a statement, so it may be truncated"
        warning = RasterizerError(cause, path, line - 2)  # Two line ends were added to it.
        logging.getLogger("rasterizer").warning("%s (drawing the rest)", warning)
    return mesh


def _labels(names: _Names, path: Path | None) -> list[Label]:
    """With their materials' colours, and a warning if a name that matters is not UTF-8."""
    strays: list[spelling.Stray] = []
    colors = mtl.read_colors(path, names.libraries, strays) if names.labels else {}
    # Elements before the first `o`, `g` or `usemtl` have no name and no material.
    runs = {0: ((), None)} | names.labels if names.labels else {}
    labels = [
        Label(first, own, material, colors.get(mtl.key_of(material)))
        for first, (own, material) in runs.items()
    ]
    if names.stray:
        spelling.warn_of_name(names.stray[0], path, names.stray[1])
    elif strays and any(each.material and each.color is None for each in labels):
        spelling.warn_of_name(*strays[0])
    return labels


def _scan(piece: bytes) -> _Piece:
    # An index takes two bytes at least, an element three, a vertex five, and a note one.
    coordinates, indices = np.empty(len(piece) * 3 // 5 + 3), np.empty(len(piece) // 2, np.int32)
    elements = np.empty((3, len(piece) // 3), np.int32)
    notes = np.empty((len(piece), 4), np.int32)
    numbers, corners, count, noted, lines = obj_scanner.scan(
        np.frombuffer(piece, np.uint8), powers_of_ten(), coordinates, indices, elements, notes
    )
    coordinates, indices = coordinates[:numbers].copy(), indices[:corners].copy()
    elements, notes = elements[:, :count].copy(), notes[:noted].copy()
    return _Piece(piece, coordinates, indices, elements, notes, lines)


def _read_notes(
    piece: _Piece, names: _Names, odd: _OddVertices, vertices: int, elements: int
) -> None:
    """Do what the kernel left undone, and refuse the first thing that is wrong."""
    hard, hard_lines = [], []
    if not len(piece.notes):
        return
    if (flat := piece.notes[:, 0] == obj_scanner.FLAT_VERTEX).any():
        odd.flat += int(flat.sum())
        odd.first_flat_line = odd.first_flat_line or int(piece.notes[flat.argmax(), 2])
    for what, place, line, element in piece.notes[~flat].tolist():
        if what == obj_scanner.KEYWORD:
            if match := _STATEMENT.match(piece.text, place):
                names.add(match[1].lower(), match[2], elements + element, line)
        elif what == obj_scanner.HARD_NUMBER:
            hard.append(_coordinate(piece.text, place, line))
            hard_lines.append(line)
        elif what == obj_scanner.SHORT_VERTEX:
            raise RasterizerError(_TOO_SHORT, line=line)
        else:
            raise RasterizerError(_index_fault(text.word_at(piece.text, place)), line=line)
    if hard:
        places = np.flatnonzero(~np.isfinite(piece.coordinates))
        piece.coordinates[places] = hard
        gaps = np.isnan(hard)
        rows, lines = vertices + places[gaps] // 3, np.array(hard_lines)[gaps]
        odd.nan_lines.update(zip(rows.tolist(), lines.tolist(), strict=True))


def _coordinate(piece: bytes, place: int, line: int) -> float:
    if not abs(value := text.number_at(piece, place)) > limits.COORDINATE:  # NaN may be unused.
        return value
    limit = f"past the limit of {limits.COORDINATE:g}"
    cause = limit if math.isfinite(value) else "not a finite number"
    raise RasterizerError(f"{text.quoted(text.word_at(piece, place))} is {cause}", line=line)


def _index_fault(word: str) -> str:
    index = word.partition("/")[0]
    if not re.fullmatch(r"[-+]?[0-9]+", index):
        return f"{text.quoted(word)} is not a vertex index"
    if not index.strip("+-0"):
        return "index 0 is out of range: OBJ counts vertices from 1"
    return f"index {text.quoted(index)[1:-1]} is out of range: it is too large for any model"


def _count_back(piece: _Piece, vertices: int) -> None:
    """Resolve negative indices, now that the number of vertices before the piece is known."""
    indices = piece.indices
    if np.count_nonzero(relative := indices < 0):
        indices += relative * np.int32(obj_scanner.RELATIVE + vertices)
        if indices.min() < 0:
            cause = "a negative index is out of range: it counts back past the first vertex"
            raise RasterizerError(cause, line=_line_of(piece, int(np.argmax(indices < 0))))


def _line_of(piece: _Piece, corner: int) -> int:
    return line_holding(corner, sizes=piece.elements[1], lines=piece.elements[2])
