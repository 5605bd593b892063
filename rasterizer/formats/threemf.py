"""3MF, which has Z up: a zip archive of XML objects, some built from copies of others."""

import re
import zipfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import BinaryIO

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.formats.assemblies import Instance, decoding, geometry_of, joined
from rasterizer.model.mesh import Mesh

_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(?:\w++:)?+(object|component|item)\s([^<>]*+))", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""\b(id|objectid|path)\s*=\s*["']/?([^"']*)""")


def read(file: BinaryIO, path: Path) -> Mesh:
    with decoding("3MF", "trimesh", "lxml", "networkx"):
        from trimesh.exchange.threemf import load_3MF

        with zipfile.ZipFile(file) as archive:
            limits.check_file_size(sum(member.file_size for member in archive.infolist()))
            copies = _count_copies(archive)
        limits.check_instances(copies)
        file.seek(0)
        scene = load_3MF(file)
        # trimesh stops following components after so many steps, and says nothing.
        if len(scene["graph"]) < copies:
            raise RasterizerError(
                f"only {len(scene['graph']):,} of its {copies:,} parts can be placed: they are "
                "missing or nested too deeply, so export it as one mesh"
            )
        geometries = {name: geometry_of(fields) for name, fields in scene["geometry"].items()}
        instances = [
            Instance(node["frame_to"], geometries[node["geometry"]], node["matrix"])
            for node in scene["graph"]
        ]
        return joined(instances, up="z")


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
