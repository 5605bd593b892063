"""PLY, in text and both byte orders: vertices and colours, polygons, edges and triangle strips."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, U8, joined
from rasterizer.mesh import inputs
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import steps
from rasterizer.readers import text
from rasterizer.readers.elements import build, size_of, strip_triangles, truncated
from rasterizer.readers.indices import checked_indices
from rasterizer.readers.kinds import FACE, LINE
from rasterizer.readers.ply_header import Element, Header, Property, parse_header
from rasterizer.readers.row_scanner import binary_rows
from rasterizer.readers.table import read_table

_CORNERS = "vertex_indices"  # The only property that is a list.
_RGB = ("red", "green", "blue")
# The sets of properties that we can read from each element, best first.
_WANTED: dict[str, list[tuple[str, ...]]] = {
    "vertex": [("x", "y", "z", *_RGB), ("x", "y", "z"), ("x", "y", *_RGB), ("x", "y")],
    "face": [(_CORNERS,)],
    "tristrips": [(_CORNERS,)],
    "edge": [("vertex1", "vertex2"), (_CORNERS,)],
}
_SYNONYMS = {"vertex_index": _CORNERS, "v1": "vertex1", "v2": "vertex2"} | {
    other: name for name in _RGB for other in (name[0], f"diffuse_{name}")
}

# One property of all an element's rows: its items, and how many each row has.
Column = tuple[NDArray[Any], I32]
# An element, the properties that we read by name, and in a text file the line of each row.
Found = tuple[Element, dict[str, Column], I32 | None]


def read(file: BinaryIO, path: Path | None) -> Mesh:
    header = parse_header(text.head(file))
    room = size_of(file)
    for element in header.elements:
        least = element.least_bytes if header.byte_order else 2 * len(element.properties)
        if (room := room - element.rows * least) < 0:
            raise _truncated(element)
    counts = [element.rows for element in header.elements if element.name == "vertex"]
    if len(counts) != 1 or not counts[0]:
        raise RasterizerError("its header must declare one 'vertex' element, and not an empty one")
    limits.check_counts(counts[0], max(element.rows for element in header.elements))

    reader = _binary if header.byte_order else _text
    runs: list[tuple[I32, I32, int]] = []
    lines = None
    for element, columns, rows in list(reader(file, header, counts[0])):
        if element.name == "vertex":
            vertices = _side_by_side([columns[a][0] for a in "xyz" if a in columns], np.float64)
            colors, lines = _colors(element, columns), rows
        elif element.name == "tristrips":
            runs.append((*_column_of(strip_triangles(*columns[_CORNERS])), FACE))
        elif _CORNERS in columns:
            runs.append((*columns[_CORNERS], FACE if element.name == "face" else LINE))
        elif columns:
            ends = np.stack([items for items, _ in columns.values()], axis=1)
            runs.append((*_column_of(ends), LINE))
    none = [np.empty(0, np.int32)]
    indices, sizes = joined([r[0] for r in runs] + none), joined([r[1] for r in runs] + none)
    kinds = np.array([run[2] for run in runs], np.uint8).repeat([len(run[1]) for run in runs])
    del runs, columns
    line_of_vertex = None if lines is None else lines.item
    return build(vertices, indices, sizes, kinds, line_of_vertex=line_of_vertex, colors=colors)


def _side_by_side(columns: list[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    """Three columns, of which a missing one is 0. Short blocks stay in the cache for all three."""
    rows = np.zeros((len(columns[0]), 3), dtype)
    with np.errstate(invalid="ignore"):
        for start, stop in steps(len(rows), 1 << 14):
            for place, column in enumerate(columns):
                rows[start:stop, place] = column[start:stop]
    return rows


def _colors(element: Element, columns: dict[str, Column]) -> U8 | None:
    if not columns.keys() >= set(_RGB):
        return None
    channels = [columns[name][0] for name in _RGB]
    levels = _side_by_side(channels, np.result_type(*channels))
    kind = element.properties[_wanted(element)["red"]].type
    if levels.dtype == np.uint8:
        return levels
    brightest = np.fmax.reduce(levels, axis=None)
    # Programs that declare a wider type still often write bytes.
    full = 65535 if brightest > 255 else 1 if kind[0] == "f" and brightest <= 1 else 255
    return inputs.colors(levels / np.float64(full), element.rows)


def _column_of(rows: NDArray[Any]) -> Column:
    return rows.ravel(), np.full(len(rows), rows.shape[1], np.int32)


def _wanted(element: Element) -> dict[str, int]:
    """The places among an element's properties of those that we read."""
    if element.name not in _WANTED or not element.rows:
        return {}
    names = [_SYNONYMS.get(each.name, each.name) for each in element.properties]
    places = {
        name: place
        for place, name in enumerate(names)
        if (element.properties[place].count_bytes > 0) == (name == _CORNERS)
    }
    for option in _WANTED[element.name]:
        if places.keys() >= set(option):
            return {name: places[name] for name in option}
    needed = ", ".join(name for name in _WANTED[element.name][0] if name not in _RGB)
    raise RasterizerError(f"its {element.name!r} element lacks one of the properties {needed}")


def _text(file: BinaryIO, header: Header, vertices: int) -> Iterator[Found]:
    table = read_table(file, header_lines=header.lines)
    for element in header.elements:
        if len(table) < element.rows:
            raise _truncated(element)
        rows, table = table[: element.rows], table[element.rows :]
        # A cut in the last line may cost only properties that are never read.
        ends = rows[:: max(len(rows) - 1, 1)]
        if (short := ends.stops - ends.starts < len(element.properties)).tolist() == [False, True]:
            ends.require(~short, "the line has too few numbers")
        wanted = {place: name for name, place in _wanted(element).items()}
        columns: dict[str, Column] = {}
        for place, field in enumerate(element.properties[: max(wanted, default=-1) + 1]):
            sizes = np.ones(len(rows), np.int32)
            if field.count_bytes:
                sizes, rows = rows.counts(), rows.skip(1)
            if (
                all(n in columns or n in _RGB for n in wanted.values())
                and (rows.starts >= rows.stops).any()
            ):
                break  # Only colours are missing.
            rest = rows.skip(sizes)
            if wanted.get(place) in _RGB:
                columns[wanted[place]] = rows.values[rows.starts], sizes
            elif place in wanted and element.name == "vertex":
                columns[wanted[place]] = _as_declared(rows.coordinates(1)[:, 0], field), sizes
            elif place in wanted:
                columns[wanted[place]] = rows.indices(sizes, vertices, _lowest(element)), sizes
            rows = rest
        yield element, columns, rows.lines
    if len(table):
        raise RasterizerError("it holds more than its header declares", line=int(table.lines[0]))


def _as_declared(values: NDArray[Any], field: Property) -> NDArray[Any]:
    """Round text to the precision that the header gives, so that it reads as binary would."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32) if field.type == "f4" else values


def _binary(file: BinaryIO, header: Header, vertices: int) -> Iterator[Found]:
    file.seek(0)
    content = file.read()
    # A header that ends its lines with CR alone may be followed by data that starts with LF.
    line_end = rb"\r" if re.match(rb"\s*ply\r[^\n]", content) else rb"\r?\n"
    if not (end := re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*" + line_end, content)):
        raise RasterizerError("the file is truncated: nothing follows its header")
    data, start = np.frombuffer(content, np.uint8), end.end()
    for element in header.elements:
        columns = {}
        for name, place in (_wanted(element) or {"": -1}).items():
            (items, sizes), stop = _column(data, start, element, place, header.byte_order)
            if place >= 0 and element.name != "vertex":
                items = checked_indices(items, vertices, lowest=_lowest(element))
            if name:
                columns[name] = items, sizes
        start = stop
        yield element, columns, None


def _column(data: U8, start: int, element: Element, place: int, order: str) -> tuple[Column, int]:
    """One property of the element at `start`, or none if `place` is -1, and the element's end."""
    kind = order + element.properties[place].type
    layout = np.array([(p.count_bytes, p.item_bytes) for p in element.properties], np.int64)
    if (stop := start + element.rows * element.least_bytes) > len(data):
        raise _truncated(element)
    if not layout[:, 0].any():
        sizes = np.broadcast_to(np.int32(1), element.rows)
        offset = start + int(layout[:place, 1].sum()) * (element.rows > 0)
        return (np.ndarray(element.rows, kind, data, offset, (element.least_bytes,)), sizes), stop
    sizes = np.ones(element.rows, np.int32)
    items, used = np.empty(len(data) - start, np.uint8), 0
    for first, last in steps(element.rows):
        start, used = binary_rows(
            data, start, layout, order == ">", place, sizes[first:last], items, used
        )
        if start < 0:
            raise _truncated(element)
    return (items[:used].view(kind), sizes), start


def _lowest(element: Element) -> int:
    return -1 if element.name == "tristrips" else 0  # -1 starts a new strip.


def _truncated(element: Element) -> RasterizerError:
    return truncated(f"{element.rows:,} of {text.quoted(element.name)}")
