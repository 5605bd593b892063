"""PLY, in text and both byte orders: vertices, polygons, edges and triangle strips."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, U8
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import steps
from rasterizer.readers import text
from rasterizer.readers.elements import build, checked_indices, size_of, strip_triangles, truncated
from rasterizer.readers.ply_header import Element, Header, Property, parse_header
from rasterizer.readers.row_scanner import binary_rows
from rasterizer.readers.table import read_table

_CORNERS = ("vertex_indices", "vertex_index")
# The properties that we read from each element, each with the names that it goes by.
_WANTED: dict[str, list[tuple[str, ...]]] = {
    "vertex": [("x",), ("y",), ("z",)],
    "face": [_CORNERS],
    "tristrips": [_CORNERS],
    "edge": [("vertex1", "v1"), ("vertex2", "v2")],
}

# One property of all an element's rows: its items, and how many each row has.
Column = tuple[NDArray[Any], I32]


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
    polygons = [(np.empty(0, np.int32), np.empty(0, np.int32))]
    for name, columns in list(reader(file, header, counts[0])):
        if name == "vertex":
            xyz = np.stack([items for items, _ in columns], axis=1)
        elif name == "tristrips":
            polygons.append(_column_of(strip_triangles(*columns[0])))
        elif len(columns) == 2:  # An edge is a polygon of two corners.
            polygons.append(_column_of(np.stack([items for items, _ in columns], axis=1)))
        else:
            polygons += columns
    indices, sizes = map(np.concatenate, zip(*polygons, strict=True))
    del polygons, columns
    return build(xyz, indices, sizes)


def _column_of(rows: NDArray[Any]) -> Column:
    return rows.ravel(), np.full(len(rows), rows.shape[1], np.int32)


def _wanted(element: Element) -> list[int]:
    """The places among an element's properties of those that we read."""
    if element.name not in _WANTED or not element.rows:
        return []
    # Some programs write an edge as a list, like a face.
    options = [_WANTED[element.name]] + ([_WANTED["face"]] if element.name == "edge" else [])
    places = {(p.name, p.count_bytes > 0): i for i, p in enumerate(element.properties)}
    for option in options:
        found = [
            next((places[key] for n in names if (key := (n, names is _CORNERS)) in places), -1)
            for names in option
        ]
        if -1 not in found:
            return found
    needed = ", ".join(names[0] for names in options[0])
    raise RasterizerError(f"its {element.name!r} element lacks one of the properties {needed}")


def _text(file: BinaryIO, header: Header, vertices: int) -> Iterator[tuple[str, list[Column]]]:
    table = read_table(file, header_lines=header.lines)
    for element in header.elements:
        if len(table) < element.rows:
            raise _truncated(element)
        rows, table = table[: element.rows], table[element.rows :]
        # A cut in the last line may cost only properties that are never read.
        ends = rows[:: max(len(rows) - 1, 1)]
        if (short := ends.stops - ends.starts < len(element.properties)).tolist() == [False, True]:
            ends.require(~short, "the line has too few numbers")
        wanted, columns = _wanted(element), {}
        for place, field in enumerate(element.properties[: max(wanted, default=-1) + 1]):
            sizes = np.ones(len(rows), np.int32)
            if field.count_bytes:
                sizes, rows = rows.counts(), rows.skip(1)
            rest = rows.skip(sizes)
            if place in wanted and element.name == "vertex":
                columns[place] = _as_declared(rows.coordinates(1)[:, 0], field), sizes
            elif place in wanted:
                columns[place] = rows.indices(sizes, vertices, _lowest(element)), sizes
            rows = rest
        yield element.name, [columns[place] for place in wanted]
    if len(table):
        raise RasterizerError("it holds more than its header declares", line=int(table.lines[0]))


def _as_declared(values: NDArray[Any], field: Property) -> NDArray[Any]:
    """Round text to the precision that the header gives, so that it reads as binary would."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32) if field.type == "f4" else values


def _binary(file: BinaryIO, header: Header, vertices: int) -> Iterator[tuple[str, list[Column]]]:
    file.seek(0)
    content = file.read()
    # A header that ends its lines with CR alone may be followed by data that starts with LF.
    line_end = rb"\r" if re.match(rb"\s*ply\r[^\n]", content) else rb"\r?\n"
    if not (end := re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*" + line_end, content)):
        raise RasterizerError("the file is truncated: nothing follows its header")
    data, start = np.frombuffer(content, np.uint8), end.end()
    for element in header.elements:
        columns = []
        for place in _wanted(element) or [-1]:
            (items, sizes), stop = _column(data, start, element, place, header.byte_order)
            if place >= 0 and element.name != "vertex":
                items = checked_indices(items, vertices, lowest=_lowest(element))
            columns += [(items, sizes)] * (place >= 0)
        start = stop
        yield element.name, columns


def _column(data: U8, start: int, element: Element, place: int, order: str) -> tuple[Column, int]:
    """One property of the element at `start`, or none if `place` is -1, and the element's end."""
    kind = order + element.properties[place].type
    layout = np.array([(p.count_bytes, p.item_bytes) for p in element.properties], np.int64)
    if (stop := start + element.rows * element.least_bytes) > len(data):
        raise _truncated(element)
    sizes = np.ones(element.rows, np.int32)
    if not layout[:, 0].any():
        offset = start + int(layout[:place, 1].sum()) * (element.rows > 0)
        return (np.ndarray(element.rows, kind, data, offset, (element.least_bytes,)), sizes), stop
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
