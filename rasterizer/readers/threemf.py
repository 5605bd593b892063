"""3MF, which has Z up: a zip archive of XML objects, some built from copies of others.

The objects are placed here, because trimesh stops following components after so many steps, and
its arithmetic varies with the CPU.
"""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring
from zipfile import ZipFile

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.assemblies import Geometry, Instance, decoding, joined, times
from rasterizer.readers.kinds import FACE, LINE
from rasterizer.readers.table import read_table

_ROOT = "3d/3dmodel.model"
_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
# A mesh as nearly every program writes it. Any other spelling is left to trimesh.
_PLAIN_MESH = re.compile(
    rb'<vertices>((?:\s*+<vertex x="%(n)s" y="%(n)s" z="%(n)s" ?+/>)++)\s*+</vertices>\s*+'
    rb'<triangles>((?:\s*+<triangle v1="%(n)s" v2="%(n)s" v3="%(n)s"[^<>/]*+/>)++)\s*+</triangles>'
    % {b"n": rb"[-+.0-9eE]++"}
)
_TAGS_TO_LINES = bytes.maketrans(b'"\r\n>', b"   \n")

_Key = tuple[str, str]  # An object is known by its file in the archive and its id there.


class _Object(NamedTuple):
    name: str
    geometries: list[Geometry]
    components: list[tuple[_Key, F64x2]]  # Each with its `parent_from_local`.


def read(file: BinaryIO, path: Path | None) -> Mesh:
    with decoding("3MF", "trimesh", "lxml", "networkx"), ZipFile(file) as archive:
        members = {member.filename.lower(): member for member in archive.infolist()}
        parts = {name: member for name, member in members.items() if name.endswith(".model")}
        limits.check_file_size(sum(member.file_size for member in parts.values()))
        root = _ROOT
        if index := members.get("_rels/.rels"):
            limits.check_file_size(index.file_size)
            for link in fromstring(archive.read(index)):
                if link.get("Type", "").endswith("/3dmodel"):
                    root = _part(link.attrib["Target"])
        objects: dict[_Key, _Object] = {}
        for name, member in parts.items():
            objects |= _objects(archive.read(member), name)
        build = objects[root, ""]
        limits.check_instances(_count_copies(build, objects))
        return joined(list(_placed(build, objects, np.identity(4), "")), up="z")


def _part(path: str) -> str:
    return path.strip("/").lower()


def _objects(xml: bytes, part: str) -> dict[_Key, _Object]:
    """The objects in one file of the archive. Its build is one with no id."""
    plain: list[tuple[F64x2, F64x2]] = []

    def take(mesh: re.Match[bytes]) -> bytes:  # The table reader is several times as fast as XML.
        plain.append((_attributes(mesh[1]), _attributes(mesh[2])))
        return b"<plain>%d</plain>" % (len(plain) - 1)

    def geometries(mesh: Element) -> Iterator[Geometry]:
        number = mesh.findtext("{*}plain")
        vertices, triangles = plain[int(number)] if number else _decoded(mesh)
        beams = [(beam.attrib["v1"], beam.attrib["v2"]) for beam in mesh.iterfind(".//{*}beam")]
        for rows, kind in (triangles, FACE), (np.array(beams, np.float64), LINE):
            if len(rows):
                yield Geometry.of(vertices, rows, kind)

    model = fromstring(_PLAIN_MESH.sub(take, xml))
    return {
        (part, tag.get("id", "")): _Object(
            tag.get("name", ""),
            [each for mesh in tag.iterfind("{*}mesh") for each in geometries(mesh)],
            [_component(copy, part) for copy in tag.iterfind(".//*[@objectid]")],
        )
        for tag in (*model.iterfind("{*}resources/{*}object"), *model.iterfind("{*}build"))
    }


def _attributes(tags: bytes) -> F64x2:
    """The values of the first three attributes of each tag."""
    table = read_table(BytesIO(tags.translate(_TAGS_TO_LINES)))  # A line reads <tag a= 1 b= 2 c= 3
    return np.stack([table.values[table.starts + word] for word in (2, 4, 6)], axis=1)


def _decoded(mesh: Element) -> tuple[F64x2, F64x2]:
    """The vertices and triangles of a mesh in any spelling of XML."""
    from trimesh.exchange.threemf import load_3MF

    alone = b'<model><object id="1">%s</object><build><item objectid="1"/></build></model>'
    with ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr(_ROOT, alone % tostring(mesh))
    (fields,) = load_3MF(content)["geometry"].values()
    return fields["vertices"], fields["faces"]


def _component(tag: Element, part: str) -> tuple[_Key, F64x2]:
    parent_from_local = np.identity(4)
    if numbers := tag.get("transform", "").split():
        parent_from_local[:3] = np.array(numbers, np.float64).reshape(4, 3).T
    return (_part(tag.get(_PATH, part)), tag.attrib["objectid"]), parent_from_local


def _count_copies(build: _Object, objects: dict[_Key, _Object]) -> int:
    """How many objects without components the build places, counted without placing any."""

    @cache
    def count(key: _Key) -> int:
        if key not in objects:
            raise RasterizerError(f"it refers to object {key[1]!r} of {key[0]!r}, which is missing")
        return sum(count(child) for child, _ in objects[key].components) or 1

    try:
        return sum(count(key) for key, _ in build.components)
    except RecursionError:
        raise RasterizerError("an object contains itself") from None


def _placed(
    parent: _Object, objects: dict[_Key, _Object], world_from_parent: F64x2, name: str
) -> Iterator[Instance]:
    """The geometry below an object. What has no name takes that of its assembly, or its id."""
    for key, parent_from_local in parent.components:
        child, matrix = objects[key], times(world_from_parent, parent_from_local)
        own = child.name or name
        yield from (Instance(own or key[1], geometry, matrix) for geometry in child.geometries)
        yield from _placed(child, objects, matrix, own)
