"""Where the nodes of a glTF file put things: transforms, instances and skins."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.readers.assemblies import IDENTITY, times
from rasterizer.readers.gltf_data import Data, Tree, extension

INSTANCING, VISIBILITY = "EXT_mesh_gpu_instancing", "KHR_node_visibility"

_UNMOVED = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def walk(tree: Tree, roots: list[int]) -> Iterator[tuple[int, F64x2, bool]]:
    """Each node below the roots, its `world_from_local`, and whether it is visible."""
    todo, seen = [(root, IDENTITY, True) for root in reversed(roots)], set()
    while todo:
        index, matrix, visible = todo.pop()
        if index in seen:
            raise RasterizerError(f"its nodes are not a tree: node {index} is reached twice")
        seen.add(index)
        node = tree["nodes"][index]
        if "matrix" in node:
            matrix = times(matrix, np.array(node["matrix"], np.float64).reshape(4, 4).T)
        elif not node.keys().isdisjoint(_UNMOVED):
            matrix = times(matrix, _composed(**(_UNMOVED | _picked(node))))
        visible = visible and extension(node, VISIBILITY).get("visible", True)
        yield index, matrix, visible
        todo += [(child, matrix, visible) for child in reversed(node.get("children", ()))]


def _picked(fields: Tree) -> Tree:
    return {name: fields[name] for name in _UNMOVED if name in fields}


def _composed(translation: Any, rotation: Any, scale: Any) -> F64:
    """The matrix that scales, turns and moves; or with rows of each, a stack of matrices."""
    translation, rotation, scale = (np.asarray(a, "f8") for a in (translation, rotation, scale))
    x, y, z, w = rotation.T
    # A quaternion (v, w) turns by I + 2 (w K + K²) / |q|², where K p = v x p.
    cross = np.array([[0 * x, z, -y], [-z, 0 * x, x], [y, -x, 0 * x]]).T
    square = (x * x + y * y + z * z + w * w)[..., None, None]
    turn = (w[..., None, None] * cross + times(cross, cross)) * (2.0 / (square + (square == 0)))
    linear = (IDENTITY[:3, :3] + turn) * scale[..., None, :]
    matrix = np.zeros((*max(linear.shape[:-2], translation.shape[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1.0
    return matrix


def copies(node: Tree, world_from_node: F64x2, data: Data) -> F64:
    """The `world_from_local` of a node's mesh, or of each of its instances."""
    given = extension(node, INSTANCING).get("attributes", {})
    if not (accessors := _picked({name.lower(): index for name, index in given.items()})):
        return world_from_node
    count = len(data.accessor(next(iter(accessors.values()))))
    limits.check_instances(count)
    rows: Tree = {name: data.accessor(index, count) for name, index in accessors.items()}
    return times(world_from_node, _composed(**(_UNMOVED | rows)))


def joint_matrices(tree: Tree, data: Data) -> list[F64]:
    """For each skin, what takes a vertex to the world for each of its joints."""
    nodes = tree["nodes"]
    children = {child for node in nodes for child in node.get("children", ())}
    roots = [index for index in range(len(nodes)) if index not in children]
    world_from = {index: matrix for index, matrix, _ in walk(tree, roots)}
    skins = []
    for skin in tree["skins"]:
        matrices = np.array([world_from[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            columns = data.accessor(skin["inverseBindMatrices"])[: len(matrices)]
            matrices = times(matrices, columns.reshape(-1, 4, 4).swapaxes(1, 2).astype("f8"))
        skins.append(matrices)
    return skins


def skinned(vertices: NDArray[Any], primitive: Tree, joints: F64, data: Data) -> F64x2:
    """Linear blend skinning: each vertex goes to the weighted mean of where its joints put it."""
    sets = [name[7:] for name in sorted(primitive["attributes"]) if name.startswith("JOINTS_")]
    bones, weights = (
        np.hstack([data.attribute(primitive, f"{name}_{n}", len(vertices)) for n in sets])
        for name in ("JOINTS", "WEIGHTS")
    )
    weights = weights.astype(np.float64)
    weights[~weights.any(axis=1), 0] = 1.0  # With no weights, it follows its first joint.
    blend, total = np.zeros((len(vertices), 3, 4)), np.zeros((len(vertices), 1))
    for bone, weight in zip(bones.T, weights.T, strict=True):
        if weight.any():
            # A joint with no weight may be any number.
            blend += joints[:, :3][np.where(weight, bone, 0).astype("i8")] * weight[:, None, None]
            total += weight[:, None]
    moved: F64x2 = (times(blend[..., :3], vertices[..., None])[..., 0] + blend[..., 3]) / total
    return moved
