"""A mesh, or a group of objects, placed in the world."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from rasterizer import checks, limits
from rasterizer import transform as tf
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh, extract
from rasterizer.scene import rotations
from rasterizer.scene.coloring import COLOR_BY, division_of
from rasterizer.scene.look import Look, restyled
from rasterizer.scene.style import style_for
from rasterizer.scene.values import checked_map, checked_range, fitted
from rasterizer.transform import Vector

_ZERO = (0.0, 0.0, 0.0)


class Assembly(ABC):
    """What an object needs of a `Scene` that it holds."""

    bounds: F64x2

    @property
    @abstractmethod
    def members(self) -> tuple["Object", ...]: ...


@dataclass(frozen=True)
class Object:
    """A mesh, an object or a scene, placed as one.

    First `matrix` (4 x 4) is applied, as it is. Then come `scale` and `rotation` about `pivot`,
    which by default is the middle of the bounds, and last the move by `position`. `rotation` is
    degrees about x, then y, then z; or a 3 x 3 matrix; or a quaternion (x, y, z, w). `velocity`
    and `spin` are what `position` and `rotation` gain in a second.

    `color`, `width`, `edges`, `hidden`, `dots` and `fill` are as in `Style`. Left as None, each
    comes from the group round the object, or else from the style. `color_by` gives each "part" or
    each "material" of a mesh a colour of its own, or each "vertex" the colour that it has.

    `values` colours the lines and dots by a number or a colour for each vertex, in the order first
    given; `edge_values`, by one for each row of `mesh.edges`. Numbers go through `cmap`, which
    spans `value_range`: by default from the least of them to the greatest.
    """

    mesh: Any  # A Mesh, an Object or a Scene.
    _: KW_ONLY
    name: str | None = None
    color: Color | None = None
    color_by: str | None = None
    width: float | None = None
    edges: str | None = None
    hidden: str | None = None
    dots: float | None = None
    fill: Color | None = None
    values: Any = None
    edge_values: Any = None
    cmap: Any = "viridis"
    value_range: Sequence[float] | None = None
    matrix: Any = None
    pivot: Sequence[float] | None = None
    position: Sequence[float] = _ZERO
    rotation: Any = _ZERO
    scale: float | Sequence[float] = 1.0
    velocity: Sequence[float] = _ZERO
    spin: Sequence[float] = _ZERO

    def __post_init__(self) -> None:
        if not isinstance(self.mesh, Mesh | Object | Assembly):
            raise RasterizerError(
                f"expected a Mesh, an Object or a Scene, not a {type(self.mesh).__name__}: "
                "make a Mesh with load() or Mesh()"
            )
        given = vars(self)
        for name in ("position", "velocity", "spin", "pivot"):
            if given[name] is not (None if name == "pivot" else _ZERO):
                given[name] = checks.vector(name, given[name])
        uniform = isinstance(self.scale, Real)
        scale = checks.vector("scale", (self.scale,) * 3 if uniform else self.scale)
        if min(map(abs, scale)) < 1 / limits.COORDINATE:
            raise RasterizerError(f"scale must not be 0 on any axis, but is {self.scale}")
        checks.settle(self, scale=scale, rotation=rotations.rotation(self.rotation))
        if self.matrix is not None:
            checks.settle(self, matrix=rotations.affine(self.matrix))
        if self.color_by is not None:
            check_choice("color_by", self.color_by, COLOR_BY)
        if self.color_by == "vertex" and getattr(self.mesh, "colors", ()) is None:
            raise RasterizerError("the mesh has no colours of vertices to be coloured by")
        if self.values is not None or self.edge_values is not None:
            self._settle_values()
        if self.color is not None:
            color = rgba(self.color)
            checks.settle(self, color=self.color if isinstance(self.color, str) else color)
        if self.width is not None:
            checks.settle(self, width=checks.positive("width", self.width, limits.LINE_WIDTH))
        others = Look(None, None, self.edges, self.hidden, self.dots, self.fill)
        if others.count(None) < len(others):
            checked = restyled.__wrapped__(style_for(None), others)
            given |= {name: getattr(checked, name) for name in others.settings}

    def _settle_values(self) -> None:
        if self.color_by is not None:
            raise RasterizerError("give values or color_by, not both")
        own, on_edges = fitted(self.mesh, self.values, self.edge_values)
        extent = None if self.value_range is None else checked_range(self.value_range)
        checks.settle(self, values=own, edge_values=on_edges, value_range=extent)
        if not any(each.colors for each in (own, on_edges) if each is not None):
            checks.settle(self, cmap=checked_map(self.cmap))

    @property
    def look(self) -> Look:
        color = None if self.color is None else rgba(self.color)
        return Look(color, self.width, self.edges, self.hidden, self.dots, self.fill)

    @property
    def inner(self) -> tuple["Object", ...]:
        """The objects that this one holds, if it holds no mesh."""
        if isinstance(self.mesh, Mesh):
            return ()
        return (self.mesh,) if isinstance(self.mesh, Object) else self.mesh.members

    @property
    def middle(self) -> Vector:
        """The middle of what it holds, before it is placed."""
        if isinstance(self.mesh, Object):
            return self.mesh._placed_middle()
        low, high = self.mesh.bounds.tolist()
        return (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2

    @property
    def centre_of_turn(self) -> Vector:
        return self._by_matrix(self.middle) if self.pivot is None else checks.vector("", self.pivot)

    def at(self, seconds: float) -> "Object":
        """This object, `seconds` later."""
        if not (seconds := checks.number("seconds", seconds)):
            return self
        velocity, spin = checks.vector("", self.velocity), checks.vector("", self.spin)
        later: dict[str, Any] = {
            "position": tf.add(checks.vector("", self.position), velocity, seconds)
        }
        if isinstance(self.rotation[0], float):
            later["rotation"] = tf.add(self.rotation, spin, seconds)
        else:
            rows = tf.rotation_matrices(np.array([tf.scaled(spin, seconds)]))[0].tolist()
            columns = list(zip(*self.rotation, strict=True))
            later["rotation"] = [[tf.dot(row, column) for column in columns] for row in rows]
        if not isinstance(self.mesh, Mesh):  # The pivot stays while the members move.
            later |= {"mesh": self.mesh.at(seconds), "pivot": self.centre_of_turn}
        return replace(self, **later)

    @property
    def parts(self) -> tuple["Object", ...]:
        """If `color_by` divides its mesh, an object for each colour. Or else just this one."""
        if self.color_by in (None, "vertex") or not isinstance(whole := self.mesh, Mesh):
            return (self,)
        parts = division_of(whole, self.color_by).parts
        return tuple(
            replace(
                self,
                mesh=extract(whole, sections) if len(parts) > 1 else whole,
                name="/".join(filter(None, (self.name, name))) or None,
                color=color or self.color,
                color_by=None,
                pivot=self.centre_of_turn,
            )
            for name, color, sections in parts
        )

    def _placed_middle(self) -> Vector:
        middle, position = self._by_matrix(self.middle), checks.vector("", self.position)
        pivot = middle if self.pivot is None else checks.vector("", self.pivot)
        offset = checks.vector("", np.multiply(tf.subtract(middle, pivot), self.scale))
        turned = checks.vector("", [tf.dot(row, offset) for row in self._turn])
        return tf.add(tf.add(pivot, position), turned)

    @property
    def _turn(self) -> Any:
        if isinstance(self.rotation[0], float):
            return tf.rotation_matrices(np.array([self.rotation]))[0].tolist()
        return self.rotation

    def _by_matrix(self, point: Vector) -> Vector:
        if self.matrix is None:
            return point
        x, y, z = (tf.dot(row[:3], point) + row[3] for row in self.matrix[:3])
        return x, y, z
