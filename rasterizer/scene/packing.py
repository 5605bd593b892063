"""A scene's objects packed into arrays, so that a frame costs no Python for each object."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.color import RGBA, rgba
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, F64x2, I32x2, frozen, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.coloring import division_of
from rasterizer.scene.object import Object
from rasterizer.transform import rotation_matrices


class Look(NamedTuple):
    """What an object or a part has in place of the style's."""

    color: RGBA | None
    width: float | None


class Group(NamedTuple):
    """The objects that share a mesh and its division: their rows, and their first point."""

    mesh: Mesh
    rows: slice
    first: int
    color_by: str | None


class Packing:
    """All that does not change as a scene moves. `placing.Points` describes the arrays.

    Rows are ordered by group and then by look. Part p of the object in row r is drawn with
    `looks[first_looks[r] + p]`, and is `Scene.objects[first_objects[r] + p]`.
    """

    def __init__(self, objects: Sequence[Object]) -> None:
        sorted_objects: dict[tuple[Mesh, str | None], dict[Look, list[tuple[int, Object]]]] = {}
        number = 0
        for item in objects:
            look = Look(None if item.color is None else rgba(item.color), item.width)
            by_look = sorted_objects.setdefault((item.mesh, item.color_by), {})
            by_look.setdefault(look, []).append((number, item))
            number += len(_part_looks(item.mesh, item.color_by, look))

        # Meshes are held weakly, so that a packing can be cached for as long as its mesh lives.
        self._groups: list[tuple[weakref.ref[Mesh], slice, int, str | None]] = []
        table: list[tuple[int, int, int]] = []
        looks: list[Look] = []
        firsts, states = [], []
        source = self.point_count = corner_count = 0
        for (mesh, color_by), by_look in sorted_objects.items():
            row, first = len(table), self.point_count
            low, high = mesh.bounds
            box = (low + high) / 2, (high - low) / 2
            for look, items in by_look.items():
                if looks[-len(own := _part_looks(mesh, color_by, look)) :] != own:
                    looks += own
                for number, o in items:
                    table.append((source, self.point_count, len(mesh.vertices)))
                    firsts.append((len(looks) - len(own), number))
                    states.append((*box, o.position, o.rotation, o.scale, o.velocity, o.spin))
                    self.point_count += len(mesh.vertices)
                    corner_count += len(mesh.corners) + mesh.lines.size
            self._groups.append((weakref.ref(mesh), slice(row, len(table)), first, color_by))
            source += len(mesh.vertices)
        if self.point_count > limits.VERTICES or corner_count > limits.CORNERS:
            raise RasterizerError(
                f"the scene's objects have {self.point_count:,} vertices and {corner_count:,} "
                f"corners in all, past the limit of {limits.VERTICES:,} and {limits.CORNERS:,}"
            )

        self.vertices = joined([mesh.vertices for mesh, _ in sorted_objects])
        self.table, self.looks = np.array(table, np.int64), tuple(looks)
        self.first_looks, self.first_objects = np.array(firsts, np.int32).T
        self._states = np.array(states).transpose(1, 2, 0).copy()  # numpy is fast on long rows.
        self.moves = bool(self._states[5:].any())
        self.at_rest = self.placed(0.0)

    @property
    def groups(self) -> Iterator[Group]:
        for reference, rows, first, color_by in self._groups:
            mesh = reference()
            assert mesh is not None, "a scene keeps its meshes alive"
            yield Group(mesh, rows, first, color_by)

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

    @derived
    def gathered(self, rows_of: Callable[[Mesh], I32x2]) -> I32x2:
        """Every object's rows of vertex numbers, as point numbers."""
        parts = []
        for mesh, members, *_ in self.groups:
            own, firsts = rows_of(mesh), self.table[members, 1].astype(np.int32)
            moved = own + firsts[:, None, None] if firsts.any() else own
            parts.append(moved.reshape(-1, own.shape[1]))
        return joined(parts)

    def owners(self, rows_of: Callable[[Mesh], I32x2]) -> I32 | int:
        """The object of each row that `gathered` gives, or the one object."""
        if len(self.table) == 1:
            return 0
        counts = np.empty(len(self.table), np.int64)
        for group in self.groups:
            counts[group.rows] = len(rows_of(group.mesh))
        return np.arange(len(counts), dtype=np.int32).repeat(counts)


def _part_looks(mesh: Mesh, color_by: str | None, whole: Look) -> list[Look]:
    if color_by is None:
        return [whole]
    parts = division_of(mesh, color_by).parts
    return [whole._replace(color=rgba(part.color)) if part.color else whole for part in parts]
