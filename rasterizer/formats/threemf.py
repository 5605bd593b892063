"""3MF, which has Z up: a zip archive of XML objects, some built from copies of others."""

import re
import zipfile
from collections import defaultdict
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.formats.assemblies import Instance, decoding, geometry_of, joined
from rasterizer.formats.table import read_table
from rasterizer.kernels.arrays import F64x2
from rasterizer.model.mesh import Mesh

_MEMBERS = (".model", ".rels")
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(?:\w++:)?+(object|component|item)\s([^<>]*+))", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""\b(id|objectid|path)\s*=\s*["']/?([^"']*)""")


# A mesh as nearly every program writes it. Any other spelling is left to trimesh's XML parser.
_PLAIN_MESH = re.compile(
    rb'<vertices>((?:\s*+<vertex x="%(n)s" y="%(n)s" z="%(n)s" ?+/>)++)\s*+</vertices>\s*+'
    rb'<triangles>((?:\s*+<triangle v1="%(n)s" v2="%(n)s" v3="%(n)s"[^<>/]*+/>)++)\s*+</triangles>'
    % {b"n": rb"[-+.0-9eE]++"}
)
_STAND_IN = (
    b'<vertices><vertex x="%d" y="inf" z="inf"/></vertices>'
    b'<triangles><triangle v1="0" v2="0" v3="0"/></triangles>'
)
_TAGS_TO_LINES = bytes.maketrans(b'"\r\n>', b"   \n")


def read(file: BinaryIO, path: Path) -> Mesh:
    with decoding("3MF", "trimesh", "lxml", "networkx"):
        from trimesh.exchange.threemf import load_3MF

        outline, meshes = _without_meshes(file)
        with zipfile.ZipFile(outline) as archive:
            copies = _count_copies(archive)
        limits.check_instances(copies)
        scene = load_3MF(outline)
        # trimesh stops following components after so many steps, and says nothing.
        if len(scene["graph"]) < copies:
            raise RasterizerError(
                f"only {len(scene['graph']):,} of its {copies:,} parts can be placed: they are "
                "missing or nested too deeply, so export it as one mesh"
            )
        geometries = {}
        for name, fields in scene["geometry"].items():
            first = np.ravel(fields["vertices"])[:3].tolist()
            is_stand_in = first[1:] == [np.inf, np.inf]
            geometries[name] = geometry_of(meshes[int(first[0])] if is_stand_in else fields)
        instances = [
            Instance(node["frame_to"], geometries[node["geometry"]], node["matrix"])
            for node in scene["graph"]
        ]
        return joined(instances, up="z")


def _without_meshes(file: BinaryIO) -> tuple[BytesIO, list[dict[str, F64x2]]]:
    """A copy of the archive with a numbered stand-in for each plain mesh, and those meshes.

    Parsing XML takes nearly all of trimesh's time, and the table reader is several times faster.
    """
    meshes: list[dict[str, F64x2]] = []

    def take(mesh: re.Match[bytes]) -> bytes:
        meshes.append({"vertices": _attributes(mesh[1]), "faces": _attributes(mesh[2])})
        return _STAND_IN % (len(meshes) - 1)

    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(outline := BytesIO(), "w") as copy:
        names = [n for n in dict.fromkeys(archive.namelist()) if n.lower().endswith(_MEMBERS)]
        limits.check_file_size(sum(archive.getinfo(name).file_size for name in names))
        for name in names:
            copy.writestr(name, _PLAIN_MESH.sub(take, archive.read(name)))
    return outline, meshes


def _attributes(tags: bytes) -> F64x2:
    """The values of the first three attributes of each tag."""
    table = read_table(BytesIO(tags.translate(_TAGS_TO_LINES)))  # A line reads <tag a= 1 b= 2 c= 3
    return np.stack([table.values[table.starts + word] for word in (2, 4, 6)], axis=1)


def _count_copies(archive: zipfile.ZipFile) -> int:
    """How many meshes the build places, counted without placing any."""
    build = (b"", b"")
    children = defaultdict(list)  # An object is known by its file in the archive and its id there.
    for name in archive.namelist():
        if name.lower().endswith(".model"):
            part, owner = name.lower().encode(), build
            for tag, rest in _TAG.findall(archive.read(name)):
                fields = dict(_ATTRIBUTE.findall(rest))
                if tag == b"object":
                    owner = part, fields[b"id"]
                elif tag:
                    child = fields.get(b"path", part).lower(), fields[b"objectid"]
                    children[build if tag == b"item" else owner].append(child)

    @cache
    def count(node: tuple[bytes, bytes]) -> int:
        return sum(map(count, children[node])) or 1

    try:
        return sum(map(count, children[build]))
    except RecursionError:
        raise RasterizerError("an object contains itself") from None
