"""Writing triangles in each format that is read."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.shapes import Shape

_XYZ = "%.6f %.6f %.6f\n"
_FACET = "facet normal 0 0 0\nouter loop\nvertex %s\nvertex %s\nvertex %s\nendloop\nendfacet\n"
_PLY = """ply
format {} 1.0
element vertex {}
property float x
property float y
property float z
element face {}
property list uchar int vertex_indices
end_header
"""
_3MF = b"""<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<resources><object id="1" type="model"><mesh>
<vertices>%s</vertices><triangles>%s</triangles>
</mesh></object></resources><build><item objectid="1"/></build></model>"""
_3MF_INDEX = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="model"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"""


def text(template: str, rows: NDArray[Any]) -> bytes:
    """The template, filled in once for each row."""
    pieces = np.array_split(rows, len(rows) // 100_000 + 1)
    return b"".join((template * len(p) % tuple(p.ravel().tolist())).encode() for p in pieces)


def _obj(path: Path, shape: Shape) -> None:
    path.write_bytes(text("v " + _XYZ, shape.vertices) + text("f %d %d %d\n", shape.faces + 1))


def _lists(shape: Shape) -> bytes:
    return text(_XYZ, shape.vertices) + text("3 %d %d %d\n", shape.faces)


def _off(path: Path, shape: Shape) -> None:
    path.write_bytes(b"OFF\n%d %d 0\n" % tuple(map(len, shape)) + _lists(shape))


def _text_ply(path: Path, shape: Shape) -> None:
    path.write_bytes(_PLY.format("ascii", *map(len, shape)).encode() + _lists(shape))


def _ply(path: Path, shape: Shape) -> None:
    faces = np.zeros(len(shape.faces), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, shape.faces
    header = _PLY.format("binary_little_endian", *map(len, shape)).encode()
    path.write_bytes(header + shape.vertices.astype("<f4").tobytes() + faces.tobytes())


def _text_stl(path: Path, shape: Shape) -> None:
    vertices = np.array(text(_XYZ, shape.vertices).decode().splitlines(), object)
    path.write_bytes(b"solid tube\n%sendsolid tube\n" % text(_FACET, vertices[shape.faces]))


def _stl(path: Path, shape: Shape) -> None:
    layout = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    facets = np.zeros(len(shape.faces), layout)
    facets["corners"] = shape.vertices[shape.faces]
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())


def _glb(path: Path, shape: Shape) -> None:
    import trimesh

    trimesh.Trimesh(*shape, process=False).export(path)


def _3mf(path: Path, shape: Shape) -> None:
    vertices = text('<vertex x="%.6f" y="%.6f" z="%.6f"/>\n', shape.vertices)
    triangles = text('<triangle v1="%d" v2="%d" v3="%d"/>\n', shape.faces)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", _3MF_INDEX)
        archive.writestr("3D/3dmodel.model", _3MF % (vertices, triangles))


# A format's name ends with its extension.
WRITERS: dict[str, Callable[[Path, Shape], None]] = {
    "obj": _obj,
    "stl": _stl,
    "text.stl": _text_stl,
    "ply": _ply,
    "text.ply": _text_ply,
    "off": _off,
    "glb": _glb,
    "3mf": _3mf,
}
