"""The meshes in the XML of a 3MF file.

Nearly every program spells them in one plain way, which the table reader takes several times as
fast as an XML parser. Any other spelling is left to the parser.
"""

import re
from io import BytesIO
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from rasterizer.jit.arrays import F64, F64x2
from rasterizer.readers.assemblies import Geometry, Run
from rasterizer.readers.kinds import FACE, LINE
from rasterizer.readers.table import read_table

Plain = list[F64x2]  # The rows of each plain list of vertices or of triangles.

# A match remembers each repeat in case it must backtrack, so the repeats are bounded.
_PLAIN_RUNS = {
    b"vertices": re.compile(rb'(?:<vertex x="[^"]*" y="[^"]*" z="[^<]*){1,256}'),
    b"triangles": re.compile(rb'(?:<triangle v1="[^"]*" v2="[^"]*" v3="[^<]*){1,256}'),
}
_OPENING = re.compile(rb"<(vertices|triangles)>\s*(?=<)")
_TAGS_TO_LINES = bytes.maketrans(b'"\r\n>/', b"    \n")
_STRETCH = 1 << 19  # Bytes. Short lists within one are read together, as an assembly has thousands.


def parsed(xml: bytes) -> tuple[Element, Plain]:
    """The tree, in which each plain list is empty and has its place in `Plain` as `plain`."""
    kept, lists, done, place = [], list[slice](), 0, 0
    while opening := _OPENING.search(xml, place):
        name, start = opening[1], opening.end()
        place = start
        while run := _PLAIN_RUNS[name].match(xml, place):
            place = run.end()
        if place > start and xml.startswith(b"</%s>" % name, place):
            kept += [xml[done : opening.start()], b'<%s plain="%d">' % (name, len(lists))]
            lists.append(slice(start, place))
            done = place
    plain: Plain = []
    for _, near in groupby(lists, lambda each: (each.start // _STRETCH, each.stop // _STRETCH)):
        if (rows := _attributes([xml[each] for each in near])) is None:
            return fromstring(xml), []
        plain += rows
    try:
        return fromstring(b"".join([*kept, xml[done:]])), plain
    except ParseError:  # Only the whole text can tell the line of the fault.
        return fromstring(xml), []


def _attributes(lists: list[bytes]) -> Plain | None:
    """The values of the first three attributes of each tag, if all are plain numbers."""
    tags = b"/".join(lists).translate(_TAGS_TO_LINES)  # A line reads <tag a= 1 b= 2 c= 3
    table = read_table(BytesIO(tags))
    if b"&" in tags or (table.stops - table.starts < 7).any():
        return None
    rows = np.lib.stride_tricks.sliding_window_view(table.values, 7)[:, 2::2][table.starts]
    finite = np.isfinite(table.values)  # Two numbers side by side are one value with a space.
    if not np.isfinite(rows).all() or (finite[1:] & finite[:-1]).any():
        return None
    # Rows are told apart by their lines, of which each "/" has ended one.
    lines = np.cumsum([some.count(b"/") + 1 for some in lists[:-1]])
    return np.split(rows, table.lines.searchsorted(lines, "right"))


def numbers(words: list[str]) -> F64:
    """The decimal point may be a comma, as it may for the table reader."""
    return np.fromiter((float(word.replace(",", ".")) for word in words), np.float64, len(words))


def geometry(mesh: Element, plain: Plain) -> Geometry:
    """The triangles of a mesh, then the beams of its lattice."""

    def rows(name: str, tags: str, *keys: str) -> F64x2:
        if (whole := mesh.find(f"{{*}}{name}[@plain]")) is not None:
            return plain[int(whole.attrib["plain"])]
        words = [tag.attrib[key] for tag in mesh.iterfind(tags) for key in keys]
        return numbers(words).reshape(-1, len(keys))

    triangles = rows("triangles", "{*}triangles/{*}triangle", "v1", "v2", "v3")
    beams = rows("beams", "{*}beamlattice/{*}beams/{*}beam", "v1", "v2")
    vertices = rows("vertices", "{*}vertices/{*}vertex", "x", "y", "z")
    return Geometry.of(vertices, [Run(triangles, FACE), Run(beams, LINE)])
