"""A scene's objects packed into arrays, so that a frame costs no Python for each object."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.color import RGBA, rgba
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2, I32x2, frozen, joined
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.object import Object
from rasterizer.transform import rotation_matrices

Look = tuple[RGBA | None, float | None]


class Group(NamedTuple):
    """The objects that share a mesh: their rows in the packing, and their first point."""

    mesh: Mesh
    rows: slice
    first: int


class Packing:
    """All that does not change as a scene moves. `placing` describes the arrays.

    Objects are ordered by mesh and then by look. A run is a stretch of objects of one look:
    `looks` has each run's colour and width, and `run_points` its first point.
    `has_loose` says whether there are lines or dots, and `triangle_count` how many triangles the
    faces make if none has collapsed.
    """

    def __init__(self, objects: Sequence[Object]) -> None:
        sorted_objects: dict[Mesh, dict[Look, list[Object]]] = {}
        for item in objects:
            look = (None if item.color is None else rgba(item.color), item.width)
            sorted_objects.setdefault(item.mesh, {}).setdefault(look, []).append(item)

        # Meshes are held weakly, so that a packing can be cached for as long as its mesh lives.
        self._groups: list[tuple[weakref.ref[Mesh], slice, int]] = []
        self._gathered: dict[object, I32x2] = {}
        table: list[tuple[int, int, int]] = []
        looks, states = [], []
        source = self.point_count = corner_count = 0
        for mesh, by_look in sorted_objects.items():
            row, first = len(table), self.point_count
            low, high = mesh.bounds
            box = (low + high) / 2, (high - low) / 2
            for look, items in by_look.items():
                for o in items:
                    table.append((source, self.point_count, len(mesh.vertices)))
                    looks.append((look, self.point_count))
                    states.append((*box, o.position, o.rotation, o.scale, o.velocity, o.spin))
                    self.point_count += len(mesh.vertices)
                    corner_count += len(mesh.corners) + mesh.lines.size
            self._groups.append((weakref.ref(mesh), slice(row, len(table)), first))
            source += len(mesh.vertices)
        if self.point_count > limits.VERTICES or corner_count > limits.CORNERS:
            raise RasterizerError(
                f"the scene's objects have {self.point_count:,} vertices and {corner_count:,} "
                f"corners in all, past the limit of {limits.VERTICES:,} and {limits.CORNERS:,}"
            )

        self.vertices = joined([mesh.vertices for mesh in sorted_objects])
        self.table = np.array(table, np.int64)
        self.has_loose = any(len(mesh.lines) or len(mesh.points) for mesh in sorted_objects)
        self.triangle_count = sum(len(o.mesh.corners) - 2 * o.mesh.face_count for o in objects)
        runs = [next(run) for _, run in groupby(looks, key=lambda pair: pair[0])]
        self.looks = tuple(look for look, _ in runs)
        self.run_points = np.array([first for _, first in runs], np.int32)
        self._states = np.array(states).transpose(1, 2, 0).copy()  # numpy is fast on long rows.
        self.moves = bool(self._states[5:].any())
        self.at_rest = self.placed(0.0)

    @property
    def groups(self) -> Iterator[Group]:
        for reference, rows, first in self._groups:
            mesh = reference()
            assert mesh is not None, "a scene keeps its meshes alive"
            yield Group(mesh, rows, first)

    def placed(self, seconds: float) -> tuple[F64x2, F64x2]:
        """The objects' poses, and the corners of a box that holds them with perhaps some slack."""
        centre, half, position, rotation, scale, velocity, spin = self._states
        angles = rotation + seconds * spin
        turn = rotation_matrices(angles.T).T if angles.any() else np.eye(3)[..., None]
        axes = turn * scale[:, None]
        middle = centre + (position + seconds * velocity)
        reach = np.abs(axes) * half[:, None]
        reach = reach[0] + reach[1] + reach[2]
        hull = np.array([(middle - reach).min(1), (middle + reach).max(1)])
        if not np.abs(hull).max() <= 2 * limits.COORDINATE:
            raise RasterizerError(f"an object reaches past the limit of {limits.COORDINATE:g}")
        poses = np.concatenate([axes.reshape(9, -1), centre, middle]).T
        return np.ascontiguousarray(poses), frozen(hull)

    def gathered(self, rows_of: Callable[[Mesh], I32x2]) -> I32x2:
        """Every object's rows of vertex numbers, as point numbers. Kept for each `rows_of`."""
        if (rows := self._gathered.get(rows_of)) is None:
            parts = []
            for mesh, members, _ in self.groups:
                own, firsts = rows_of(mesh), self.table[members, 1].astype(np.int32)
                moved = own + firsts[:, None, None] if firsts.any() else own
                parts.append(moved.reshape(-1, own.shape[1]))
            rows = self._gathered[rows_of] = joined(parts)
        return rows
