"""glTF 2 and GLB, which have Y up.

trimesh is handed only the geometry, once it has been checked: it would fill with zeros whatever it
cannot decode, however large. Nodes are placed here, because its arithmetic varies with the CPU.
"""

import json
import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.formats.assemblies import Geometry, Instance, decoding, geometry_of, joined, times
from rasterizer.formats.elements import truncated, unsupported
from rasterizer.formats.neighbors import neighbor
from rasterizer.kernels.arrays import F64x2
from rasterizer.model.mesh import Mesh

Tree = dict[str, Any]

_POINTS, _LINES, _TRIANGLES, _TRIANGLE_STRIP = 0, 1, 4, 5
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


def read(file: BinaryIO, path: Path) -> Mesh:
    with decoding("glTF", "trimesh"):
        tree, embedded = _unpack(file, path.stat().st_size)
        if not str(tree["asset"]["version"]).startswith("2"):
            raise RasterizerError("only version 2 of glTF is supported")
        for extension in tree.get("extensionsRequired", ()):
            if extension in _COMPRESSIONS:
                raise RasterizerError(f"{extension} is not supported: export it uncompressed")
        meshes = _meshes(tree, embedded, path)
        instances = []
        for name, mesh, matrix in _placed(tree):
            instances += [Instance(name, geometry, matrix) for geometry in meshes[mesh]]
            limits.check_instances(len(instances))
        return joined(instances, up="y")


def _unpack(file: BinaryIO, size: int) -> tuple[Tree, bytes]:
    """The JSON, and the binary chunk of a GLB."""
    if file.read(4) != b"glTF":
        file.seek(0)
        return _parsed(file.read()), b""
    version, length = struct.unpack("<II", file.read(8))
    if version != 2:
        raise RasterizerError("only version 2 of glTF is supported")
    if length > size:
        raise truncated(f"{length:,} bytes")
    chunks: list[bytes] = []
    while len(chunks) < 2 and file.tell() < length:
        (chunk,) = struct.unpack("<I4x", file.read(8))
        if file.tell() + chunk > size:
            raise truncated(f"a chunk of {chunk:,} bytes")
        chunks.append(file.read(chunk))
    return _parsed(chunks[0].rstrip(b"\0")), b"".join(chunks[1:])


def _parsed(content: bytes) -> Tree:
    def number(word: str) -> float:  # glTF lets an integer be written as 3.0.
        return int(value) if (value := float(word)).is_integer() else value

    tree: Tree = json.loads(content, parse_float=number)
    return tree


def _meshes(tree: Tree, embedded: bytes, path: Path) -> list[list[Geometry]]:
    """The primitives of each mesh."""
    from trimesh.exchange.gltf import load_gltf

    accessors: dict[int, int] = {}  # From the file's numbers to those of the cut-down tree.
    primitives, owners, skipped = [], [], False
    for owner, mesh in enumerate(tree.get("meshes", ())):
        for primitive in mesh["primitives"]:
            mode = primitive.get("mode", _TRIANGLES)
            if mode not in (_POINTS, _LINES, _TRIANGLES, _TRIANGLE_STRIP):
                skipped = True
            elif (position := primitive["attributes"].get("POSITION")) is not None:
                attributes = {"POSITION": accessors.setdefault(position, len(accessors))}
                primitives.append({"mode": mode, "attributes": attributes})
                owners.append((owner, tree["accessors"][position]))
                if (indices := primitive.get("indices")) is not None:
                    primitives[-1]["indices"] = accessors.setdefault(indices, len(accessors))
    if skipped:
        what = "line loops, line strips and triangle fans"
        unsupported(what, path, drawing_the_rest=bool(primitives))
    kept = [tree["accessors"][index] for index in accessors]
    if any("sparse" in accessor or "bufferView" not in accessor for accessor in kept):
        raise RasterizerError("sparse or compressed positions and indices are not supported")
    limits.check_counts(corners=sum(max(accessor["count"], 0) for accessor in kept))
    views = list(dict.fromkeys(accessor["bufferView"] for accessor in kept))
    places = {view: place for place, view in enumerate(views)}
    buffers, files = _buffers(tree, embedded, path)
    cut = {
        "buffers": buffers,
        "bufferViews": [tree["bufferViews"][view] for view in views],
        "accessors": [each | {"bufferView": places[each["bufferView"]]} for each in kept],
        "meshes": [{"name": str(i), "primitives": [each]} for i, each in enumerate(primitives)],
    }
    decoded = load_gltf(BytesIO(json.dumps(cut).encode()), resolver=files, skip_materials=True)
    meshes: list[list[Geometry]] = [[] for _ in tree.get("meshes", ())]
    for (owner, accessor), fields in zip(owners, decoded["geometry"].values(), strict=True):
        if accessor.get("normalized"):  # The whole range of an integer stands for -1 to 1.
            scaled = fields["vertices"] / np.iinfo(fields["vertices"].dtype).max
            fields["vertices"] = np.maximum(scaled, -1.0)
        meshes[owner].append(geometry_of(fields))
    return meshes


def _buffers(tree: Tree, embedded: bytes, path: Path) -> tuple[list[Tree], dict[str, memoryview]]:
    """The buffers, with each that is not written out in the JSON read and given a plain name."""
    buffers, files = [], {}
    names: dict[Path | None, str] = {}
    for buffer in tree.get("buffers", ()):
        uri = buffer.get("uri")
        if uri is None or not uri.startswith("data:"):
            source = None if uri is None else neighbor(path, unquote(uri))
            if (uri := names.setdefault(source, str(len(names)))) not in files:
                files[uri] = memoryview(source.read_bytes() if source else embedded)
            if buffer["byteLength"] > len(files[uri]):
                raise truncated(f"a buffer of {buffer['byteLength']:,} bytes")
        buffers.append({"uri": uri})
    return buffers, files


def _placed(tree: Tree) -> Iterator[tuple[str, int, F64x2]]:
    """The name, mesh and `world_from_local` of each node of the scene that has a mesh."""
    if not tree.get("scenes"):  # A library of meshes.
        for index, mesh in enumerate(tree.get("meshes", ())):
            yield str(mesh.get("name", "")), index, np.identity(4)
        return
    roots = tree["scenes"][tree.get("scene", 0)].get("nodes", [])
    todo, seen = [(root, np.identity(4)) for root in reversed(roots)], set()
    while todo:
        index, world_from_parent = todo.pop()
        if index in seen:
            raise RasterizerError(f"its nodes are not a tree: node {index} is reached twice")
        seen.add(index)
        node = tree["nodes"][index]
        matrix = times(world_from_parent, _parent_from_local(node))
        if "mesh" in node:
            name = node.get("name") or tree["meshes"][node["mesh"]].get("name", "")
            yield str(name), node["mesh"], matrix
        todo += [(child, matrix) for child in reversed(node.get("children", ()))]


def _parent_from_local(node: Tree) -> F64x2:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    x, y, z, w = map(float, node.get("rotation", (0, 0, 0, 1)))
    # A quaternion (v, w) turns by I + 2 (w K + K²) / |q|², where K p = v x p.
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    turn = (w * cross + times(cross, cross)) * (2.0 / (x * x + y * y + z * z + w * w or 1.0))
    matrix = np.identity(4)
    matrix[:3, :3] = (np.identity(3) + turn) * np.array(node.get("scale", 1.0), np.float64)
    matrix[:3, 3] = np.array(node.get("translation", 0.0), np.float64)
    return matrix
