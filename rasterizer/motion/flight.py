"""A recorded flight: what the camera did, as a function of time."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise
from operator import attrgetter
from typing import Any, ClassVar

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.motion.shots import LIFETIME, Shot, with_shots
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.transform import Vector

# The parts of a style that can change in flight.
SWITCHES = ("hidden", "edges")
_TIME = attrgetter("time")


@dataclass(frozen=True)
class Moment:
    """The camera `time` seconds into a flight, when the scene's own clock read `clock`."""

    time: float
    clock: float
    camera: Camera

    def __post_init__(self) -> None:
        checks.settle(
            self, time=checks.number("time", self.time, 0), clock=checks.number("clock", self.clock)
        )


@dataclass(frozen=True)
class Switch:
    """From `time` on, the style's `name` has this value."""

    time: float
    name: str
    value: str

    def __post_init__(self) -> None:
        checks.settle(self, time=checks.number("time", self.time, 0))
        check_choice("a switch's name", self.name, SWITCHES)
        self.applied(Style())

    def applied(self, style: Style) -> Style:
        change: dict[str, Any] = {self.name: self.value}
        return replace(style, **change)


@dataclass(frozen=True)
class Flight:
    """A motion that runs straight from each moment to the next. Shots go by the scene's clock."""

    moments: Sequence[Moment]
    _: KW_ONLY
    shots: Sequence[Shot] = ()
    switches: Sequence[Switch] = ()
    loops: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.settle(
            self,
            moments=tuple(self.moments),
            shots=tuple(sorted(self.shots, key=_TIME)),
            switches=tuple(sorted(self.switches, key=_TIME)),
        )
        if len(self.moments) < 2:
            raise RasterizerError("a flight needs at least two moments")
        for before, after in pairwise(self.moments):
            if after.time <= before.time:
                raise RasterizerError(f"times must rise, but {after.time} follows {before.time}")

    @property
    def duration(self) -> float:
        return self.moments[-1].time

    def pose(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        """Only the viewport comes from `camera`."""
        return self.flown(scene.at(self.clock_at(seconds) - seconds), camera, seconds)

    def clock_at(self, seconds: float) -> float:
        """The scene's own time, which may have begun before the recording, or been stopped."""
        before, after, share = self._place(seconds)
        return before.clock + (after.clock - before.clock) * share

    def flown(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        """Like `pose`, given the scene as it is at `clock_at(seconds)`."""
        (before, after, share), clock = self._place(seconds), self.clock_at(seconds)
        first, last = (bisect_right(self.shots, clock - age, key=_TIME) for age in (LIFETIME, 0))
        flown = after.camera if share == 1 else _between(before.camera, after.camera, share)
        return (
            with_shots(scene, self.shots[first:last], clock),
            replace(flown, viewport=camera.viewport),
        )

    def _place(self, seconds: float) -> tuple[Moment, Moment, float]:
        """The moments round a time, and its share of the way between them."""
        index = bisect_right(self.moments, seconds, 1, len(self.moments) - 1, key=_TIME)
        before, after = self.moments[index - 1 : index + 1]
        share = (seconds - before.time) / (after.time - before.time)
        return before, after, min(max(share, 0.0), 1.0)

    def style_at(self, style: Style, seconds: float) -> Style:
        """The style with the switches made so far."""
        made = {switch.name: switch for switch in self.switches if switch.time <= seconds}
        for switch in made.values():
            style = switch.applied(style)
        return style


def _between(a: Camera, b: Camera, share: float) -> Camera:
    """A camera part of the way from one to another. The lens changes at a stroke, as by a key."""

    def mixed(start: Vector, end: Vector) -> Vector:
        return tf.add(start, tf.subtract(end, start), share)

    # Only hands move the camera gradually. A turn this sharp is a cut to another view.
    if share == 0 or tf.dot(a.axes[2], b.axes[2]) < 0.7 or tf.dot(a.axes[1], b.axes[1]) < 0.7:
        return a
    up = a.up if a.up == b.up else mixed(a.axes[1], b.axes[1])
    return replace(a, eye=mixed(a.eye, b.eye), target=mixed(a.target, b.target), up=up)
