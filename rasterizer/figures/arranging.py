"""Replacing the objects of a scene, while its groups, poses and motions stay as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece
from rasterizer.scene.graph import flattened
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene


class Member(NamedTuple):
    """An object that holds a mesh. Its name includes those of its groups.

    Poses are as in `placing.Points`: its own in the world, and that of the group round it.
    """

    item: Object
    name: str | None
    pose: F64
    outer: F64

    @property
    def mesh(self) -> Mesh:
        mesh: Mesh = self.item.mesh
        return mesh

    @property
    def role(self) -> str | None:
        return self.mesh.role if isinstance(self.mesh, Piece) else None

    def holding(self, mesh: Mesh, **changes: Any) -> "Member":
        """Another mesh in this one's place."""
        if mesh is not self.mesh and isinstance(mesh, Piece):
            moved = {"mesh": mesh, "pivot": self.item.centre_of_turn}
            changes = moved | _values_on(mesh, self.item) | changes
        return self._replace(item=replace(self.item, **changes))


def _values_on(piece: Piece, item: Object) -> dict[str, Any]:
    """An object's values for a piece of its mesh, in the same range. A cap or a hatch has none."""
    name = "edge_values" if item.values is None else "values"
    if (values := getattr(item, name)) is None or piece.role:
        plain = {"color_by": None} if piece.role and item.color_by == "vertex" else {}
        return {name: None} | plain
    array = np.asarray(values)
    own = piece.carried(array) if name == "values" else piece.carried_on_edges(array)
    if values.colors:
        return {name: np.rint(own).astype(np.uint8)}
    low, high = item.value_range or values.extent
    return {name: own, "value_range": (low, high) if low < high else None}


def members_of(scene: Scene) -> list[Member]:
    """Those at every depth, in order."""
    items = scene.members
    graph, leaves = flattened(items)
    axes, centre, middle = graph.posed(0.0)
    poses = np.vstack(
        [np.concatenate([axes.reshape(9, -1), centre, middle]).T, np.eye(5, 3).ravel()]
    )
    parents = list(_parents(items, -1, count()))
    return [
        Member(leaf.item, leaf.name, poses[leaf.node], poses[parents[leaf.node]]) for leaf in leaves
    ]


def _parents(items: Sequence[Object], parent: int, numbers: Iterator[int]) -> Iterator[int]:
    for item in items:
        yield parent
        yield from _parents(item.inner, next(numbers), numbers)


def rearranged(scene: Scene, replacements: Sequence[Sequence[Member]]) -> Scene:
    """The scene with each of `members_of` replaced by some others.

    Caps and hatches go last in their group, so that other objects keep their numbers.
    """
    queue = iter(replacements)

    def rebuilt(items: Sequence[Object]) -> Scene:
        objects: list[Object] = []
        covers: list[Object] = []
        for item in items:
            if isinstance(item.mesh, Mesh):
                for member in next(queue):
                    (covers if member.role else objects).append(member.item)
            else:
                objects.append(replace(item, mesh=rebuilt(item.inner), pivot=item.centre_of_turn))
        return Scene(objects + covers)

    return rebuilt(scene.members)
