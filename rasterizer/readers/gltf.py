"""glTF 2 and GLB, which are in metres with Y up. The scene is read in its default pose."""

import json
import re
import struct
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import webencodings
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import gltf_nodes, spelling
from rasterizer.readers.assemblies import IDENTITY, Geometry, Instance, Run, decoding
from rasterizer.readers.elements import size_of, strip_triangles, truncated
from rasterizer.readers.gltf_data import DRACO, MESHOPT, Data, Tree, extension
from rasterizer.readers.joining import joined
from rasterizer.readers.kinds import FACE, LINE, POINTS
from rasterizer.readers.text import quoted

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_SUPPORTED = (
    DRACO,
    *MESHOPT,
    gltf_nodes.INSTANCING,
    gltf_nodes.VISIBILITY,
    "KHR_mesh_quantization",
)
# Extensions of materials, textures, lights, sound, animation and notes move nothing.
_HARMLESS = re.compile(
    r"[A-Z0-9]+_(materials?|textures?|techniques?|lights?|audio|animation|xmp|packing)"
    r"(_(?!displacement)\w+)?|KHR_node_(selectability|hoverability)|KHR_interactivity"
    r"|EXT_(mesh_features|instance_features|structural_metadata|mesh_manifold)"
)


def read(file: BinaryIO, path: Path | None) -> Mesh:
    with decoding("glTF"):
        content, embedded = _unpack(file, size_of(file))
        tree, strays = _parsed(content)
        if not str(tree["asset"]["version"]).startswith("2"):
            raise RasterizerError("only version 2 of glTF is supported")
        for name in tree.get("extensionsRequired", ()):
            if name not in _SUPPORTED and not _HARMLESS.fullmatch(name):
                raise RasterizerError(
                    f"it requires the extension {quoted(name)}, which is not supported "
                    "and may change the geometry: export it without"
                )
        mesh = joined(_instances(tree, Data(tree, embedded, path)), up="y", unit="m")
    spelling.warn_of_parts(mesh.parts, strays, path)
    return mesh


def _unpack(file: BinaryIO, size: int) -> tuple[bytes, bytes]:
    """The JSON, and the binary chunk of a GLB."""
    if file.read(4) != b"glTF":
        file.seek(0)
        return file.read(), b""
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
    return chunks[0].rstrip(b"\0"), b"".join(chunks[1:])


def _parsed(content: bytes) -> tuple[Tree, dict[int, str]]:
    """The tree, and the lines that had bytes that are not UTF-8."""

    def number(word: str) -> float:  # glTF lets an integer be written as 3.0.
        return int(value) if (value := float(word)).is_integer() else value

    text, _ = webencodings.decode(content, "utf-8", "surrogateescape")
    content, strays = spelling.in_utf8(text.encode(errors="surrogateescape"))
    try:
        return json.loads(content.decode(), parse_float=number), strays
    except json.JSONDecodeError as error:
        cause = f"it is truncated, or not valid JSON: {error.msg} (column {error.colno})"
        raise RasterizerError(cause.replace(" at (", " ("), line=error.lineno) from None


def _shown(tree: Tree) -> Iterator[tuple[Tree, str, F64x2]]:
    """Each visible node of the scene that has a mesh, its part's name and its `world_from_local`.

    What has no name takes that of the group round it: gltfpack puts each mesh below its own node.
    """
    if not tree.get("scenes"):  # A library of meshes.
        for index, mesh in enumerate(tree.get("meshes", ())):
            yield {"mesh": index}, str(mesh.get("name", "")), IDENTITY
        return
    roots = tree["scenes"][tree.get("scene", 0)].get("nodes", [])
    groups: dict[int, str] = {}
    for index, matrix, visible in gltf_nodes.walk(tree, roots):
        node, group = tree["nodes"][index], groups.get(index, "")
        groups |= dict.fromkeys(node.get("children", ()), node.get("name") or group)
        if visible and "mesh" in node:
            name = node.get("name") or tree["meshes"][node["mesh"]].get("name") or group
            yield node, str(name), matrix


def _instances(tree: Tree, data: Data) -> list[Instance]:
    meshes = [_groups(mesh) for mesh in tree.get("meshes", ())]
    users = Counter(group[0]["attributes"]["POSITION"] for groups in meshes for group in groups)
    skins = cache(lambda: gltf_nodes.joint_matrices(tree, data))
    vertex_count = corner_count = 0

    @cache
    def geometry(mesh: int, group: int, weights: tuple[float, ...], skin: int | None) -> Geometry:
        nonlocal vertex_count, corner_count
        first = meshes[mesh][group][0]
        vertices = _morphed(first, weights, data)
        if skin is not None:
            vertices = gltf_nodes.skinned(vertices, first, skins()[skin], data)
        runs = []
        for primitive in meshes[mesh][group]:
            runs.append(_run(primitive, len(vertices), data))
            limits.check_counts(corners=(corner_count := corner_count + runs[-1].indices.size))
        whole = Geometry.of(vertices, runs)
        if users[first["attributes"]["POSITION"]] > 1 and len(whole.indices) < len(vertices):
            whole = whole.trimmed()  # Many may share one long array, which none should copy.
        limits.check_counts(vertex_count := vertex_count + len(whole.vertices))
        return whole

    instances, count = [], 0
    for node, name, matrix in _shown(tree):
        mesh = tree["meshes"][node["mesh"]]
        weights = tuple(node.get("weights") or mesh.get("weights", ()))
        places = gltf_nodes.copies(node, matrix, data)
        for group, (first, *_) in enumerate(meshes[node["mesh"]]):
            skin = node.get("skin") if "JOINTS_0" in first["attributes"] else None
            shape = geometry(node["mesh"], group, weights, skin)
            # Joints place a skinned mesh, and its own node does not.
            instances.append(Instance((name,), shape, places if skin is None else IDENTITY))
            limits.check_instances(count := count + instances[-1].copies)
    return instances


def _groups(mesh: Tree) -> list[list[Tree]]:
    """A mesh's primitives, in runs that share their vertices."""
    drawn = [each for each in mesh["primitives"] if "POSITION" in each["attributes"]]
    runs = groupby(drawn, lambda p: (p["attributes"], p.get("targets"), extension(p, DRACO)))
    return [list(run) for _, run in runs]


def _morphed(primitive: Tree, weights: tuple[float, ...], data: Data) -> NDArray[Any]:
    vertices = data.attribute(primitive, "POSITION")
    if vertices.shape[1:] != (3,):
        raise RasterizerError("a position must be three numbers")
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            vertices = vertices + np.float64(weight) * data.accessor(
                target["POSITION"], len(vertices)
            )
    return vertices


def _run(primitive: Tree, vertices: int, data: Data) -> Run:
    indices, mode = data.indices(primitive), primitive.get("mode", _TRIANGLES)
    if mode == _TRIANGLE_STRIP and data.is_compressed(primitive):  # Draco gives plain triangles.
        mode = _TRIANGLES
    return Run(*_elements(np.arange(vertices) if indices is None else indices, mode))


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
