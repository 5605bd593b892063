"""A mesh placed in the world."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real

import numpy as np

from rasterizer import checks, limits
from rasterizer import transform as tf
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.mesh.mesh import Mesh, extract
from rasterizer.scene.coloring import division_of


@dataclass(frozen=True)
class Object:
    """A mesh, scaled and turned about the middle of its bounds, then moved by `position`.

    `rotation` is in degrees about x, then y, then z. `velocity` and `spin` are what `position`
    and `rotation` gain in a second. A `color` or `width` left as None comes from the style.
    `color_by` gives each "part" or each "material" of the mesh a colour of its own.
    """

    mesh: Mesh
    _: KW_ONLY
    name: str | None = None
    color: Color | None = None
    color_by: str | None = None
    width: float | None = None
    position: Sequence[float] = (0.0, 0.0, 0.0)
    rotation: Sequence[float] = (0.0, 0.0, 0.0)
    scale: float | Sequence[float] = 1.0
    velocity: Sequence[float] = (0.0, 0.0, 0.0)
    spin: Sequence[float] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if not isinstance(self.mesh, Mesh):
            raise RasterizerError(
                f"expected a Mesh, not a {type(self.mesh).__name__}: make one with load() or Mesh()"
            )
        for name in ("position", "rotation", "velocity", "spin"):
            checks.settle(self, **{name: checks.vector(name, getattr(self, name))})
        uniform = isinstance(self.scale, Real)
        scale = checks.vector("scale", (self.scale,) * 3 if uniform else self.scale)
        if min(map(abs, scale)) < 1 / limits.COORDINATE:
            raise RasterizerError(f"scale must not be 0 on any axis, but is {self.scale}")
        checks.settle(self, scale=scale)
        if self.color is not None:
            channels = rgba(self.color)
            checks.settle(self, color=self.color if isinstance(self.color, str) else channels)
        if self.color_by is not None:
            check_choice("color_by", self.color_by, ("part", "material"))
        if self.width is not None:
            checks.settle(self, width=checks.positive("width", self.width, limits.LINE_WIDTH))

    def at(self, seconds: float) -> "Object":
        """This object, `seconds` later."""
        seconds = checks.number("seconds", seconds)
        position, rotation = (
            tf.add(checks.vector("", start), checks.vector("", speed), seconds)
            for start, speed in ((self.position, self.velocity), (self.rotation, self.spin))
        )
        return replace(self, position=position, rotation=rotation)

    @property
    def parts(self) -> tuple["Object", ...]:
        """With `color_by`, an object for each colour, placed as in the whole. Or else just this."""
        if self.color_by is None:
            return (self,)
        parts, objects = division_of(self.mesh, self.color_by).parts, []
        rows = tf.rotation_matrices(np.array([self.rotation]))[0].tolist()
        for name, color, sections in parts:
            mesh = extract(self.mesh, sections) if len(parts) > 1 else self.mesh
            # Each turns about its own centre, so it is moved to where the whole takes that centre.
            offset = checks.vector("offset", (mesh.bounds - self.mesh.bounds).mean(axis=0))
            stretched = checks.vector("scale", np.multiply(offset, self.scale))
            shift = tf.subtract(checks.vector("", [tf.dot(r, stretched) for r in rows]), offset)
            objects.append(
                replace(
                    self,
                    mesh=mesh,
                    name="/".join(filter(None, (self.name, name))) or None,
                    color=color or self.color,
                    color_by=None,
                    position=tf.add(checks.vector("", self.position), shift),
                )
            )
        return tuple(objects)
