"""A text file as rows of numbers, which is how STL, PLY and OFF are read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, I32, F64x2, joined
from rasterizer.mesh.topology import ranges, starts_of
from rasterizer.readers import text
from rasterizer.readers.decimals import powers_of_ten
from rasterizer.readers.elements import NOT_FINITE
from rasterizer.readers.indices import checked_indices, line_holding
from rasterizer.readers.row_scanner import text_rows


@dataclass(frozen=True)
class Table:
    """Row i is `values[starts[i] : stops[i]]`. A word that is not a number counts as infinite."""

    values: F64
    starts: I32
    stops: I32
    lines: I32

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "Table":
        return Table(self.values, self.starts[rows], self.stops[rows], self.lines[rows])

    def require(self, good: NDArray[np.bool_] | np.bool_, cause: str) -> None:
        """Refuse the first row that is not good."""
        if not good.all():
            raise RasterizerError(cause, line=int(self.lines[np.argmin(good)]))

    def skip(self, counts: I32 | int) -> "Table":
        """The rows without their first numbers, which must be there."""
        self.require(self.stops - self.starts >= counts, "the line has too few numbers")
        return Table(self.values, self.starts + counts, self.stops, self.lines)

    def counts(self) -> I32:
        """The first number of each row, which says how many follow it."""
        rest, counts = self.skip(1), self.values[self.starts]
        self.require((counts >= 0) & (counts == np.floor(counts)), "a count is not a whole number")
        self.require(counts <= rest.stops - rest.starts, "the line has too few numbers")
        return counts.astype(np.int32)

    def coordinates(self, count: int = 3) -> F64x2:
        """The first numbers of each row. They may be NaN."""
        self.skip(count)
        if not len(self):
            return np.empty((0, count))
        values = np.lib.stride_tricks.sliding_window_view(self.values, count)[self.starts]
        if not -limits.COORDINATE <= values.min() <= values.max() <= limits.COORDINATE:
            self.require(~np.isinf(values).any(1), NOT_FINITE)
            cause = f"a coordinate is past the limit of {limits.COORDINATE:g}"
            self.require(~(abs(values) > limits.COORDINATE).any(1), cause)
        return values

    def indices(self, sizes: I32, vertices: int, lowest: int = 0) -> I32:
        """The first `sizes` numbers of the rows, which must each number a vertex."""
        values = self.values[ranges(self.starts, sizes)]
        line_of = partial(line_holding, sizes=sizes, lines=self.lines)
        return checked_indices(values, vertices, lowest=lowest, line_of=line_of)


class _Piece(NamedTuple):
    values: F64
    sizes: I32
    lines: I32
    line_count: int


def read_table(
    file: BinaryIO,
    *,
    header_lines: int = 0,
    stl: bool = False,
    divide: Callable[[bytes], bytes] | None = None,
) -> Table:
    """The lines of a file that hold anything, after those of its header.

    `divide` puts an LF between the rows of a line that has several.
    """
    values, sizes, lines = [], [], []
    line, total = 1, 0
    scan = partial(_scan_divided, divide) if divide else _scan
    for piece in text.scanned(file, partial(scan, stl=stl)):
        values.append(piece.values)
        sizes.append(piece.sizes)
        lines.append(piece.lines + line)
        line += piece.line_count
        if (total := total + len(piece.values)) > limits.TEXT_NUMBERS:
            raise RasterizerError(f"it is past the limit of {limits.TEXT_NUMBERS:,} numbers")
    starts = starts_of(joined(sizes))
    table = Table(joined(values), starts[:-1], starts[1:], joined(lines))
    return table[np.searchsorted(table.lines, header_lines, side="right") :]


def _scan_divided(divide: Callable[[bytes], bytes], piece: bytes, stl: bool) -> _Piece:
    """Rows keep the numbers of the file's own lines."""
    lines = [divide(line) + b"\n" for line in piece.splitlines()]
    found = _scan(b"".join(lines), stl)
    numbers = np.arange(len(lines), dtype=np.int32).repeat([line.count(b"\n") for line in lines])
    return found._replace(lines=numbers[found.lines], line_count=len(lines))


def _scan(piece: bytes, stl: bool) -> _Piece:
    room = len(piece) // 2 + 1  # A number takes two bytes at least.
    values = np.empty(room)
    sizes, lines, hard = np.empty((3, room), np.int32)
    count, rows, hards, line_count = text_rows(
        np.frombuffer(piece, np.uint8), powers_of_ten(), stl, values, sizes, lines, hard
    )
    values = values[:count].copy()
    if hards:
        values[np.isnan(values)] = [text.number_at(piece, at) for at in hard[:hards].tolist()]
    return _Piece(values, sizes[:rows].copy(), lines[:rows].copy(), line_count)
