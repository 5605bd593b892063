"""glTF 2 and GLB, which have Y up.

trimesh is handed only the arrays, once they have been checked: it would fill with zeros whatever it
cannot decode, however large. It drops some kinds of primitive, and its arithmetic varies with the
CPU, so primitives are built and nodes are placed here.
"""

import json
import struct
from base64 import b64decode
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.assemblies import Geometry, Instance, decoding, joined, times
from rasterizer.readers.elements import size_of, strip_triangles, truncated
from rasterizer.readers.kinds import FACE, LINE, POINTS
from rasterizer.readers.sidecars import neighbor

Tree = dict[str, Any]

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


def read(file: BinaryIO, path: Path | None) -> Mesh:
    with decoding("glTF", "trimesh"):
        tree, embedded = _unpack(file, size_of(file))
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


def _meshes(tree: Tree, embedded: bytes, path: Path | None) -> list[list[Geometry]]:
    """The primitives of each mesh."""
    meshes = [
        [each for each in mesh["primitives"] if "POSITION" in each["attributes"]]
        for mesh in tree.get("meshes", ())
    ]
    pairs = [(p["attributes"]["POSITION"], p.get("indices")) for mesh in meshes for p in mesh]
    counts = (tree["accessors"][at if by is None else by]["count"] for at, by in pairs)
    limits.check_counts(corners=sum(counts))
    arrays = _arrays(tree, sorted({n for pair in pairs for n in pair} - {None}), embedded, path)

    def geometry(primitive: Tree) -> Geometry:
        vertices = arrays[primitive["attributes"]["POSITION"]]
        if vertices.shape[1:] != (3,):
            raise RasterizerError("a position must be three numbers")
        accessor = primitive.get("indices")
        indices = np.arange(len(vertices)) if accessor is None else arrays[accessor].ravel()
        return Geometry.of(vertices, *_elements(indices, primitive.get("mode", _TRIANGLES)))

    return [list(map(geometry, mesh)) for mesh in meshes]


def _elements(indices: NDArray[Any], mode: int) -> tuple[NDArray[Any], int]:
    """A row of indices for each element of a primitive, and the elements' kind."""
    if mode == _POINTS:
        return indices[None], POINTS
    if mode == _LINES:
        return indices.reshape(-1, 2), LINE
    if mode == _LINE_LOOP:
        return np.append(indices, indices[:1])[None], LINE
    if mode == _LINE_STRIP:
        return indices[None], LINE
    if mode == _TRIANGLES:
        return indices.reshape(-1, 3), FACE
    if mode == _TRIANGLE_STRIP:
        return strip_triangles(indices.astype(np.int64), np.array([len(indices)], np.int32)), FACE
    if mode == _TRIANGLE_FAN:
        return np.stack(np.broadcast_arrays(indices[:1], indices[1:-1], indices[2:]), 1), FACE
    raise RasterizerError(f"a primitive's mode must be from 0 to 6, not {mode!r}")


def _arrays(
    tree: Tree, wanted: list[int], embedded: bytes, path: Path | None
) -> dict[int, NDArray[Any]]:
    """The values of some accessors, by their numbers."""
    from trimesh.exchange.gltf import load_gltf

    kept = [tree["accessors"][index] for index in wanted]
    if any("sparse" in accessor or "bufferView" not in accessor for accessor in kept):
        raise RasterizerError("sparse or compressed positions and indices are not supported")
    limits.check_counts(corners=sum(max(accessor["count"], 0) for accessor in kept))
    buffers, files = _buffers(tree, embedded, path)
    # The positions of points come back just as they are stored, so every array goes as such.
    clouds = [{"mode": _POINTS, "attributes": {"POSITION": n}} for n in range(len(kept))]
    cut = {
        "buffers": buffers,
        "bufferViews": [tree["bufferViews"][each["bufferView"]] for each in kept],
        "accessors": [each | {"bufferView": n} for n, each in enumerate(kept)],
        "meshes": [{"name": str(n), "primitives": [each]} for n, each in enumerate(clouds)],
    }
    decoded = load_gltf(BytesIO(json.dumps(cut).encode()), resolver=files, skip_materials=True)
    arrays = {}
    for index, accessor, fields in zip(wanted, kept, decoded["geometry"].values(), strict=True):
        arrays[index] = values = fields["vertices"]
        if accessor.get("normalized") and values.dtype.kind != "f":  # Its range is -1 to 1.
            arrays[index] = np.maximum(values / np.iinfo(values.dtype).max, -1.0)
    return arrays


def _buffers(
    tree: Tree, embedded: bytes, path: Path | None
) -> tuple[list[Tree], dict[str, memoryview]]:
    """The buffers under plain names, and what each name holds, in a form that slices for free."""
    buffers, files = [], {}
    names: dict[Path | str | None, str] = {}
    for buffer in tree.get("buffers", ()):
        uri = buffer.get("uri")
        source = uri if uri is None or uri.startswith("data:") else neighbor(path, unquote(uri))
        if (name := names.setdefault(source, str(len(names)))) not in files:
            if isinstance(source, str):
                files[name] = memoryview(b64decode(source.partition(",")[2]))
            else:
                files[name] = memoryview(source.read_bytes() if source else embedded)
        if buffer["byteLength"] > len(files[name]):
            raise truncated(f"a buffer of {buffer['byteLength']:,} bytes")
        buffers.append({"uri": name})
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
