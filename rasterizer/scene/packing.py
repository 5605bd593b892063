"""A scene's objects packed into arrays, so that a frame costs no Python for each object."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, wraps
from typing import Any, NamedTuple, cast

import numpy as np

from rasterizer import limits
from rasterizer import transform as tf
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2, I32x2, frozen, joined
from rasterizer.mesh.derived import F, derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.coloring import division_of
from rasterizer.scene.graph import flattened
from rasterizer.scene.look import NO_LOOK, Look
from rasterizer.scene.object import Object
from rasterizer.scene.tinting import map_of, tinting_of


class Group(NamedTuple):
    """Objects that share a mesh and so its lines: their rows, and their first point.

    `look` has only the fields that decide which lines those are.
    """

    mesh: Mesh
    rows: slice
    first: int
    color_by: str | None
    look: Look


class _Layout:
    """What packings share if they differ only in where their objects are."""

    def __init__(self, vertices: F64x2) -> None:
        self.vertices = vertices


_layouts: weakref.WeakValueDictionary[object, _Layout] = weakref.WeakValueDictionary()
_FIRST = frozen(np.zeros(1, np.int32))


def per_layout(function: F) -> F:
    """Like `derived`, for what follows from a packing's groups and looks, whatever its poses.

    A loop that makes a new scene of the same meshes for each frame then works it out once.
    """

    @derived
    def kept(_: _Layout, *options: Any, packing: "Packing") -> Any:
        return function(packing, *options)

    @wraps(function)
    def shared(packing: "Packing", *options: Any) -> Any:
        return kept(packing.layout, *options, packing=packing)

    return cast(F, shared)


class Packing:
    """All that does not change as a scene moves. `placing.Points` describes the arrays.

    Rows are ordered by group and then by look. Part p of the object in row r is drawn with
    `looks[first_looks[r] + p]`, and is `Scene.objects[first_objects[r] + p]`.
    """

    def __init__(self, members: Sequence[Object]) -> None:
        self.graph, leaves = flattened(members)
        by_group: dict[tuple[Mesh, str | None, Look], dict[Look, list[tuple[int, int]]]] = {}
        number = 0
        tinted: dict[int, Object] = {}
        for item, mesh, node, _, _, color_by, look in leaves:
            if (cmap := map_of(item, color_by)) is not None:
                tinted[node], color_by, look = item, None, look._replace(cmap=cmap)
            if len(mesh.vertices):
                key = mesh, color_by, _lines_of(look.edges, look.dots)
                by_group.setdefault(key, {}).setdefault(look, []).append((number, node))
            number += len(division_of(mesh, color_by).parts) if color_by else 1

        # Meshes are held weakly, so that a packing can be cached for as long as its mesh lives.
        self._groups: list[tuple[weakref.ref[Mesh], slice, int, str | None, Look]] = []
        looks: list[Look] = []
        rows: list[tuple[int, ...]] = []
        halves = []
        source = self.point_count = corner_count = 0
        for (mesh, color_by, lines), by_look in by_group.items():
            row, first, count = len(rows), self.point_count, len(mesh.vertices)
            for look, items in by_look.items():
                own = _part_looks(mesh.rest, color_by, look) if color_by else [look]
                if looks[-len(own) :] != own:
                    looks += own
                for place in items:
                    rows.append((source, self.point_count, count, len(looks) - len(own), *place))
                    self.point_count += count
            self._groups.append((weakref.ref(mesh), slice(row, len(rows)), first, color_by, lines))
            half = [(high - low) / 2 for low, high in mesh.bounds.T.tolist()]
            halves += [half] * (len(rows) - row)
            corner_count += (len(mesh.corners) + mesh.lines.size) * (len(rows) - row)
            source += count
        if self.point_count > limits.VERTICES or corner_count > limits.CORNERS:
            raise RasterizerError(
                f"the scene's objects have {self.point_count:,} vertices and {corner_count:,} "
                f"corners in all, past the limit of {limits.VERTICES:,} and {limits.CORNERS:,}"
            )

        columns = np.array(rows, np.int64).reshape(-1, 6)
        self.table, self.looks = columns[:, :3].copy(), tuple(looks) or (NO_LOOK,)
        self.first_looks, self.first_objects, nodes = columns[:, 3:].T.astype(np.int32)
        groups = tuple((mesh, *rest) for mesh, _, *rest in self._groups)
        alike = groups, self.looks, columns[:, :4].tobytes()
        if (layout := _layouts.get(alike)) is None:
            vertices = joined([mesh.vertices for mesh, _, _ in by_group] or [np.empty((0, 3))])
            layout = _layouts[alike] = _Layout(vertices)
        self.layout, self.vertices = layout, layout.vertices
        self.tinting = tinting_of([tinted.get(node) for node in nodes.tolist()]) if tinted else None
        self.has_fills = any(look.fill for look in self.looks)
        self._nodes = slice(len(rows)) if nodes.tolist() == [*range(len(rows))] else nodes
        self.halves = np.array(halves).reshape(-1, 3).T.copy()  # Of each object's mesh's box.
        self.at_rest, self.moves = self.placed(0.0), self.graph.moves

    @classmethod
    def alone(cls, mesh: Mesh) -> "Packing":
        """That of one mesh, left where it is. It never moves, and needs no graph."""
        if not (count := len(mesh.vertices)):
            return cls([Object(mesh)])
        self, (low, high) = object.__new__(cls), mesh.bounds.tolist()
        middle, half = tf.scaled(tf.add(low, high), 0.5), tf.scaled(tf.subtract(high, low), 0.5)
        self._groups = [(weakref.ref(mesh), slice(0, 1), 0, None, NO_LOOK)]
        self.point_count, self.table = count, np.array([[0, 0, count]], np.int64)
        self.looks, self.first_looks, self.first_objects = (NO_LOOK,), _FIRST, _FIRST
        self.layout, self.vertices = _Layout(mesh.vertices), mesh.vertices
        self.tinting, self.has_fills, self.moves = None, False, False
        self.halves = np.array(half).reshape(3, 1)
        box = np.array([tf.subtract(middle, half), tf.add(middle, half)])
        pose = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, *middle, *middle]
        self.at_rest = np.array([pose]), frozen(box)
        return self

    @property
    def groups(self) -> Iterator[Group]:
        for reference, *rest in self._groups:
            mesh = reference()
            assert mesh is not None, "a scene keeps its meshes alive"
            yield Group(mesh, *rest)  # type: ignore[arg-type]

    def has_colors(self, by: str) -> bool:
        """Whether any colour came from a "part", or from a "material"."""
        return any(look.colored_by == by for look in self.looks)

    def placed(self, seconds: float) -> tuple[F64x2, F64x2]:
        """The objects' poses, and the corners of a box that holds them with perhaps some slack."""
        if not len(self.table):
            return np.empty((0, 15)), frozen(np.zeros((2, 3)))
        axes, centre, middle = (array[..., self._nodes] for array in self.graph.posed(seconds))
        reach = np.abs(axes) * self.halves[:, None]
        reach = reach[0] + reach[1] + reach[2]
        box = np.array([(middle - reach).min(1), (middle + reach).max(1)])
        if not np.abs(box).max() <= 2 * limits.COORDINATE:
            raise RasterizerError(f"an object reaches past the limit of {limits.COORDINATE:g}")
        poses = np.concatenate([axes.reshape(9, -1), centre, middle]).T
        return np.ascontiguousarray(poses), frozen(box)

    @per_layout
    def gathered(self, rows_of: Callable[[Mesh], I32x2]) -> I32x2:
        """Every object's rows of vertex numbers, as point numbers."""
        parts = [self.repeated(group, rows_of(group.mesh)) for group in self.groups]
        return joined(parts) if parts else np.empty((0, 3), np.int32)

    def repeated(self, group: Group, rows: I32x2) -> I32x2:
        """Rows of a mesh's vertex numbers, as the point numbers of each of a group's objects."""
        if group.rows.stop - group.rows.start == 1:
            return rows + np.int32(group.first) if group.first else rows
        firsts = self.table[group.rows, 1].astype(np.int32)
        return (rows + firsts[:, None, None]).reshape(-1, rows.shape[1])


@lru_cache(maxsize=64)
def _lines_of(edges: str | None, dots: float | None) -> Look:
    return Look(edges=edges, dots=dots)


@derived
def _part_looks(mesh: Mesh, color_by: str, whole: Look) -> list[Look]:
    parts = division_of(mesh, color_by).parts
    return [
        whole._replace(color=(*part.color, 255), colored_by=color_by) if part.color else whole
        for part in parts
    ]
