"""Objects that are drawn together, and hide one another."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rasterizer import checks
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.jit.arrays import F64x2, frozen
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene import placing
from rasterizer.scene.coloring import COLOR_BY
from rasterizer.scene.graph import flattened
from rasterizer.scene.object import Assembly, Object
from rasterizer.scene.packing import Packing
from rasterizer.transform import Vector

_UNPLACED: dict[str, Any] = {"pivot": None, "scale": 1.0} | dict.fromkeys(
    ("position", "rotation", "velocity", "spin"), (0.0, 0.0, 0.0)
)
_packing_of = derived(Packing.alone)


class Scene(Assembly):
    """Objects, or meshes and scenes left where they are. Many objects may share one mesh."""

    def __init__(self, objects: "Iterable[Subject]") -> None:
        if isinstance(objects, str) or not isinstance(objects, Iterable):
            raise RasterizerError("a scene takes a list of objects, such as Scene([ship])")
        members = tuple(item if isinstance(item, Object) else Object(item) for item in objects)
        self._set(members, Packing(members), 0.0)

    def _set(self, members: tuple[Object | Mesh, ...], packing: Packing, time: float) -> "Scene":
        self._members, self.packing, self._time = members, packing, time
        self.poses, self.bounding_box = (
            packing.placed(time) if time and self.moves else packing.at_rest
        )
        self.posed = placing.Points(packing.vertices, packing.table, self.poses)
        return self

    @staticmethod
    def of(subject: "Subject") -> "Scene":
        """A scene as it is, or the scene of one object or mesh."""
        if isinstance(subject, Scene):
            return subject
        if not isinstance(subject, Mesh):
            return Scene([subject])
        return object.__new__(Scene)._set((subject,), _packing_of(subject), 0.0)

    def at(self, seconds: float) -> "Scene":
        """This scene, `seconds` later."""
        time = self._time + checks.number("seconds", seconds)
        return object.__new__(Scene)._set(self._members, self.packing, time)

    @cached_property
    def objects(self) -> tuple[Object, ...]:
        """The objects that hold meshes, as they are now.

        One within a group has its place in the world as its `matrix`. One that is coloured by part
        counts as its parts.
        """
        graph, leaves = flattened(self.members)
        axes, centre, middle = graph.posed(0.0)
        objects: list[Object] = []
        for item, _, node, nested, name, color_by, look in leaves:
            if nested:
                x, y, z = axes[..., node]
                at, (a, b, c) = middle[:, node], centre[:, node]
                matrix = np.column_stack([x, y, z, at - (a * x + b * y + c * z)])
                item = replace(
                    item, **_UNPLACED, name=name, color_by=color_by, matrix=matrix, **look.settings
                )
            objects += item.parts
        return tuple(objects)

    @property
    def members(self) -> tuple[Object, ...]:
        """The objects that the scene was made of, as they are now."""
        return tuple(
            item.at(self._time) if isinstance(item, Object) else Object(item)
            for item in self._members
        )

    @property
    def moves(self) -> bool:
        """Whether any object has a velocity or a spin."""
        return self.packing.moves

    @property
    def up(self) -> str | None:
        """The up axis of the first mesh whose file defines one."""
        return next((group.mesh.up for group in self.packing.groups if group.mesh.up), None)

    @property
    def unit(self) -> str | None:
        """The unit of the first mesh whose file states one."""
        return next((group.mesh.unit for group in self.packing.groups if group.mesh.unit), None)

    @cached_property
    def bounds(self) -> F64x2:  # type: ignore[override]
        """The lowest and highest corner of what is drawn, as a (2, 3) array."""
        if np.count_nonzero(self.poses[:, :9]) == 3 * len(self.poses):
            return self.bounding_box  # Nothing is turned, so the box has no slack.
        ways = [(*checks.axis("", sign + name), 0.0) for sign in "-+" for name in "xyz"]
        below, above = np.reshape(self.reach(ways), (2, 3))
        return frozen(np.array([0.0 - below, above]))

    def reach(
        self,
        directions: Sequence[Sequence[float]],
        origin: Vector = (0.0, 0.0, 0.0),
        axis: Vector = (0.0, 1.0, 0.0),
    ) -> list[float]:
        """For each of up to eight (x, y, z, s), the most that any vertex p, taken from `origin`,
        gives for (x, y, z)·p + s·(p's distance from the unit `axis`)."""
        columns, farthest = np.zeros((4, 8)), np.full(8, -np.inf)
        columns.T[: len(directions)] = directions
        placing.reach(*self.posed, np.array(origin + axis), columns, farthest)
        found = farthest[: len(directions)].tolist()
        return list(found) if len(self.poses) else [0.0] * len(directions)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._members, self._time)

    def __repr__(self) -> str:
        return f"<Scene of {len(self._members):,} objects>"


def _restored(members: tuple[Object | Mesh, ...], time: float) -> Scene:
    return Scene(members).at(time)


def colored(mesh: Mesh, *, by: str = "part") -> Scene:
    """A scene of one mesh, with a colour for each "part", "material" or "vertex"."""
    check_choice("by", by, COLOR_BY)
    if not isinstance(mesh, Mesh):
        raise RasterizerError(f"only a Mesh can be coloured, not a {type(mesh).__name__}")
    return Scene([Object(mesh, color_by=by)])


Subject = Mesh | Object | Scene
