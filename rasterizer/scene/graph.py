"""The scene graph: nested objects flattened into arrays, and posed for any moment at once."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.look import Look
from rasterizer.scene.object import Object
from rasterizer.transform import rotation_matrices

Node = tuple[Object, int, int]  # An object, its parent's number and how deep it is nested.

_DEEPEST = 100
_IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_UNTURNED = np.array(_IDENTITY)[..., None]


class Leaf(NamedTuple):
    """An object that holds a mesh, with all that it inherits from the groups round it."""

    item: Object
    mesh: Mesh
    node: int
    nested: bool
    name: str | None
    color_by: str | None
    look: Look


def flattened(members: Sequence[Object]) -> tuple["Graph", list[Leaf]]:
    """The graph of some objects, and its leaves in the order given."""
    nodes: list[Node] = []
    leaves = list(_walk(members, None, 0, nodes))
    return Graph(nodes), leaves


def _walk(
    items: Sequence[Object], outer: Leaf | None, depth: int, nodes: list[Node]
) -> Iterator[Leaf]:
    if depth > _DEEPEST:
        raise RasterizerError(f"objects are nested past the limit of {_DEEPEST} deep")
    for item in items:
        name, color_by, look = item.name, item.color_by, item.look
        if outer is not None:
            limits.check_instances(len(nodes))
            name = "/".join(filter(None, (outer.name, name))) or None
            color_by, look = color_by or outer.color_by, look.within(outer.look)
            uncolored = color_by == "vertex" and getattr(item.mesh, "colors", ()) is None
            if uncolored or item.values is not None or item.edge_values is not None:
                color_by = None
        leaf = Leaf(item, item.mesh, len(nodes), depth > 0, name, color_by, look)
        nodes.append((item, outer.node if outer else -1, depth))
        if isinstance(item.mesh, Mesh):
            yield leaf
        else:
            yield from _walk(item.inner, leaf, depth + 1, nodes)


class Graph:
    """Vectors are stored as (3, nodes) and matrices as (column, row, nodes): numpy is fast on
    long rows."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        items = [item for item, _, _ in nodes]
        states: Any = (
            (o.middle, o.position, o.scale, o.velocity, o.spin, _angles(o)) for o in items
        )
        numbers = chain.from_iterable(chain.from_iterable(states))
        self._states = np.fromiter(numbers, np.float64).reshape(-1, 6, 3).transpose(1, 2, 0).copy()
        self.moves = bool(np.count_nonzero(self._states[3:5]))
        # Most objects have no matrix, no pivot and no group, and skip what follows from those.
        self._general = [k for k, o in enumerate(items) if o.matrix or _turn(o) or _pivots(o)]
        if general := [items[k] for k in self._general]:
            self._turns = np.array([_turn(o) or _IDENTITY for o in general]).T
            matrices = np.array([o.matrix or np.eye(4) for o in general]).reshape(-1, 4, 4).T
            self._linear, self._shifts = matrices[:3, :3], matrices[3, :3]
            self._pivots = np.array([o.centre_of_turn for o in general]).T
        self._levels = []
        if deepest := max((node[2] for node in nodes), default=0):
            parents, depths = np.array([node[1:] for node in nodes], np.intp).T
            levels = (np.flatnonzero(depths == depth) for depth in range(1, deepest + 1))
            self._levels = [(level, parents[level]) for level in levels]

    def posed(self, seconds: float) -> tuple[F64, F64x2, F64x2]:
        """For each node, where its axes point, the middle of what it holds, and where that is."""
        centre, position, scale, velocity, spin, rotation = self._states
        angles, moved = rotation + seconds * spin, position + seconds * velocity
        turn = rotation_matrices(angles.T).T if np.count_nonzero(angles) else _UNTURNED
        axes, middle = turn * scale[:, None], centre + moved
        if some := self._general:
            turn = np.broadcast_to(turn, axes.shape)[..., some]
            own = _product(turn, self._turns) * scale[:, None, some]
            offset = _mapped(self._linear, centre[:, some]) + self._shifts - self._pivots
            axes[..., some] = _product(own, self._linear)
            middle[:, some] = self._pivots + moved[:, some] + _mapped(own, offset)
        for level, parents in self._levels:
            outer, offset = axes[..., parents], middle[:, level] - centre[:, parents]
            middle[:, level] = middle[:, parents] + _mapped(outer, offset)
            axes[..., level] = _product(outer, axes[..., level])
        return axes, centre, middle


def _turn(item: Object) -> object:
    """The rows of its rotation, if that is a matrix."""
    return None if isinstance(item.rotation[0], float) else item.rotation


def _pivots(item: Object) -> bool:
    """Whether it has a pivot of its own, and is turned or scaled about it."""
    return bool(item.pivot) and (any((*item.rotation, *item.spin)) or item.scale != (1.0, 1.0, 1.0))


def _angles(item: Object) -> Any:
    return (0.0, 0.0, 0.0) if _turn(item) else item.rotation


def _mapped(columns: F64, vectors: F64x2) -> F64x2:
    return np.asarray(columns[0] * vectors[0] + columns[1] * vectors[1] + columns[2] * vectors[2])


def _product(outer: F64, inner: F64) -> F64:
    return np.array([_mapped(outer, column) for column in inner])
