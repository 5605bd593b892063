"""OFF: a line of counts, a line for each vertex and a line for each polygon."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import text
from rasterizer.readers.elements import build, size_of, truncated
from rasterizer.readers.table import read_table

# The keyword is optional, and some data sets run it into the first count.
_HEADER = re.compile(
    r"\s*(?:(?:ST)?C?N?C?OFF\s*)?(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t]*$",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)


def read(file: BinaryIO, path: Path | None) -> Mesh:
    head = re.sub("#.*", "", text.head(file))
    if not (header := _HEADER.match(head)):
        if re.match(r"\s*[A-Z]*(OFF\s+BINARY|[4n]OFF)", head):
            raise RasterizerError("binary OFF, 4OFF and nOFF are not supported")
        raise RasterizerError("not an OFF model: it must begin with OFF and then its counts")
    vertices, faces, edges = (int(count or 0) for count in header.groups())
    claim = f"{vertices:,} vertices and {faces:,} faces"
    if 6 * vertices + 2 * faces > size_of(file):
        raise truncated(claim)
    limits.check_counts(vertices, faces)
    table = read_table(file, header_lines=header[0].count("\n") + 1)
    if len(table) < vertices + faces:
        raise truncated(claim)
    if len(table) - vertices - faces not in (0, edges):  # A few programs list the edges too.
        line = int(table.lines[vertices + faces])
        raise RasterizerError(f"it holds more than the {claim} of its header", line=line)
    points, polygons = table[:vertices], table[vertices : vertices + faces]
    is_flat = (points.stops - points.starts == 2).all()
    xyz = np.pad(points.coordinates(2), [(0, 0), (0, 1)]) if is_flat else points.coordinates()
    sizes = polygons.counts()
    indices = polygons.skip(1).indices(sizes, vertices)
    lines = table.lines
    del table, points, polygons
    return build(xyz, indices, sizes, line_of_vertex=lines.item)
