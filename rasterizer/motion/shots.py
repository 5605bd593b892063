"""The squares that a click fires."""

from collections.abc import Iterable
from dataclasses import dataclass

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.color import Color, rgba
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector

# A shot is gone after this long, so a frame late in a flight costs no more than an early one.
LIFETIME = 10.0


@dataclass(frozen=True)
class Shot:
    """A square that left `origin` at `time`. `across` and `upward` are two of its sides."""

    time: float
    origin: Vector
    velocity: Vector
    across: Vector
    upward: Vector
    color: Color

    def __post_init__(self) -> None:
        for name in ("origin", "velocity", "across", "upward"):
            checks.settle(self, **{name: checks.vector(name, getattr(self, name))})
        checks.settle(self, time=checks.number("time", self.time), color=rgba(self.color))

    def flies(self, seconds: float) -> bool:
        return self.time <= seconds < self.time + LIFETIME

    def center(self, seconds: float) -> Vector:
        return tf.add(self.origin, self.velocity, seconds - self.time)

    def corners(self, seconds: float) -> list[Vector]:
        center = self.center(seconds)
        steps = (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)
        return [tf.add(tf.add(center, self.across, x), self.upward, y) for x, y in steps]


def with_shots(scene: Scene, shots: Iterable[Shot], seconds: float) -> Scene:
    """The scene with the shots then in the air: outlines, as a face would blank the view."""
    sides: dict[Color, list[tuple[Vector, Vector]]] = {}
    for shot in shots:
        if shot.flies(seconds):
            corners = shot.corners(seconds)
            sides.setdefault(shot.color, []).extend((corners[i - 1], corners[i]) for i in range(4))
    squares = [
        Object(Mesh.from_segments(rows), name="shots", color=color) for color, rows in sides.items()
    ]
    return Scene([*scene.members, *squares]) if squares else scene
