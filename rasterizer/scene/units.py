"""One unit of length for a scene whose meshes may each have their own."""

from collections.abc import Sequence
from dataclasses import replace

from rasterizer.errors import RasterizerError
from rasterizer.mesh.pieces import uncut
from rasterizer.mesh.units import MILLIMETRES, unit_of
from rasterizer.mesh.vectors import lengths
from rasterizer.scene.graph import flattened
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene


def in_one_unit(models: Sequence[Object]) -> list[Object]:
    """Those whose meshes state a unit are scaled to the first that is stated."""
    stated = [MILLIMETRES[model.mesh.unit] for model in models if model.mesh.unit]
    return [
        replace(model, scale=MILLIMETRES[model.mesh.unit] / stated[0], pivot=(0, 0, 0))
        if model.mesh.unit and MILLIMETRES[model.mesh.unit] != stated[0]
        else model
        for model in models
    ]


def common_unit(scene: Scene) -> str:
    """That of all its meshes, or the one that they have all been scaled to. A mesh that states none
    is in millimetres, unless it is only lines, such as a grid."""
    graph, leaves = flattened(scene.members)  # With those that a section has cut away.
    leaves = [leaf for leaf in leaves if leaf.mesh.unit or uncut(leaf.mesh).face_count]
    units = [leaf.mesh.unit or "mm" for leaf in leaves]
    if len({*units}) < 2:
        return units[0] if units else "mm"
    scales = lengths(graph.posed(0.0)[0].transpose(2, 0, 1))
    scaled = {
        unit_of(MILLIMETRES[unit] / scale)
        for leaf, unit in zip(leaves, units, strict=True)
        for scale in scales[leaf.node].tolist()
    }
    if len(scaled) == 1 and (unit := scaled.pop()):
        return unit
    stated = dict.fromkeys(leaf.mesh.unit or "not stated" for leaf in leaves)
    raise RasterizerError(
        f"the models' units differ ({', '.join(stated)}), so their true sizes are unclear: "
        "scale them alike in a scene if they need it, and give the unit that they then share"
    )
