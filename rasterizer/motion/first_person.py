"""The first-person controller, for any up axis: (pilot, input, seconds) -> pilot."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.shots import Shot
from rasterizer.transform import Vector

# The keys that push, then those that pull: ahead, to the right and upward.
_THRUSTS = (
    (("w", "up"), ("s", "down")),
    (("d", "right"), ("a", "left")),
    (("space",), ("shift",)),
)
MOVE_KEYS = tuple(key for push, pull in _THRUSTS for key in push + pull)

# A curve is followed in straight pieces that turn by a degree each, up to this many in a step.
_MOST_PIECES = 1440


@dataclass(frozen=True)
class Input:
    """What the hands do during one step.

    keys: those held, as in "w d" or ["w", "d"]: w, a, s, d, up, down, left, right, space, shift.
    mouse: pixels moved right and down, at an even pace through the step.
    fire: a click at the start of the step.
    """

    keys: Collection[str] = ()
    _: KW_ONLY
    mouse: Sequence[float] = (0.0, 0.0)
    fire: bool = False

    def __post_init__(self) -> None:
        given = re.findall(r"[^\s,+]+", self.keys) if isinstance(self.keys, str) else self.keys
        keys = tuple(sorted({str(key).lower() for key in given}))
        for key in keys:
            check_choice("each of keys", key, MOVE_KEYS)
        checks.settle(self, keys=keys, mouse=checks.numbers("mouse", self.mouse, 2))

    @property
    def thrust(self) -> Vector:
        """-1, 0 or 1 for each of ahead, right and up."""
        held = set(self.keys)
        ahead, right, up = (held.isdisjoint(b) - held.isdisjoint(a) for a, b in _THRUSTS)
        return ahead, right, up


@dataclass(frozen=True, kw_only=True)
class FirstPerson:
    """Moves a `Pilot`. Speeds are in units a second, whatever the frame rate.

    sensitivity: degrees for each pixel of mouse, across and then up and down.
    walk: move in the ground plane whatever the pitch, in place of along the view.
    height: hold the eye at this height, and so walk.
    ground: keep the eye inside (low x, high x, low z, high z); with Z up, y stands for z.
    """

    speed: float = 10.0
    sensitivity: Sequence[float] = (0.25, 0.125)
    walk: bool = False
    height: float | None = None
    ground: Sequence[float] | None = None
    shot_speed: float = 20.0
    shot_size: float = 2.0
    shot_color: Color = "blue"

    def __post_init__(self) -> None:
        for name in ("speed", "shot_speed", "shot_size"):
            checks.settle(self, **{name: checks.positive(name, getattr(self, name))})
        checks.settle(
            self,
            sensitivity=checks.numbers("sensitivity", self.sensitivity, 2),
            height=None if self.height is None else checks.number("height", self.height),
            shot_color=rgba(self.shot_color, "shot_color"),
        )
        if self.ground is not None:
            ground = checks.numbers("ground", self.ground, 4)
            if ground[0] > ground[1] or ground[2] > ground[3]:
                raise RasterizerError(f"ground must be (low, high, low, high), not {ground}")
            checks.settle(self, ground=ground)

    def step(self, pilot: Pilot, given: Input, seconds: float) -> Pilot:
        """The pilot after `seconds` of this input."""
        seconds, pilot = checks.number("seconds", seconds, 0), self.held(pilot)
        end, thrust = pilot.seconds + seconds, given.thrust
        shots = (*pilot.shots, self._shot(pilot)) if given.fire else pilot.shots
        turn, tilt = -given.mouse[0] * self.sensitivity[0], given.mouse[1] * self.sensitivity[1]

        def looking(share: float) -> Pilot:
            return replace(pilot, yaw=pilot.yaw + share * turn, pitch=pilot.pitch + share * tilt)

        moved = pilot
        pieces = min(math.ceil(max(abs(turn), abs(tilt), 1)), _MOST_PIECES) if any(thrust) else 0
        for piece in range(pieces):
            way = self._heading(looking((piece + 0.5) / pieces), thrust)
            position = tf.add(moved.position, way, self.speed * seconds / pieces)
            moved = self.held(replace(moved, position=position))
        flying = tuple(shot for shot in shots if shot.flies(end))
        return replace(looking(1.0), position=moved.position, seconds=end, shots=flying)

    def inside(self, pilot: Pilot) -> bool:
        """Whether the eye is over the ground rectangle or on its border."""
        return all(low <= pilot.position[axis] <= high for axis, low, high in self._ranges(pilot))

    def to_border(self, pilot: Pilot) -> Pilot:
        """The pilot moved to the nearest point of the ground's border, from outside or inside."""
        position, ranges = list(pilot.position), self._ranges(pilot)
        for axis, low, high in ranges:
            position[axis] = min(max(position[axis], low), high)
        sides = [(abs(position[axis] - end), axis, end) for axis, *ends in ranges for end in ends]
        if sides:
            _, axis, position[axis] = min(sides)
        return replace(pilot, position=checks.vector("position", position))

    def held(self, pilot: Pilot) -> Pilot:
        """The pilot brought to the held height, and onto the ground if outside it."""
        if self.height is not None:
            level = tf.add(pilot.position, pilot.up, -tf.dot(pilot.position, pilot.up))
            pilot = replace(pilot, position=tf.add(level, pilot.up, self.height))
        return pilot if self.inside(pilot) else self.to_border(pilot)

    def _ranges(self, pilot: Pilot) -> list[tuple[int, float, float]]:
        """The two world axes that lie in the ground, each with its lowest and highest value."""
        if self.ground is None:
            return []
        vertical = max(range(3), key=lambda axis: abs(pilot.up[axis]))
        axes = (axis for axis in range(3) if axis != vertical)
        return list(zip(axes, self.ground[::2], self.ground[1::2], strict=True))

    def _heading(self, pilot: Pilot, thrust: Vector) -> Vector:
        """The unit vector to move along, so that two keys are no faster than one."""
        free = self.height is None
        ahead = tf.direction(pilot.yaw, pilot.pitch if free and not self.walk else 0.0, pilot.up)
        way = tf.add(tf.scaled(ahead, thrust[0]), pilot.right, thrust[1])
        way = tf.add(way, pilot.up, thrust[2] * free)
        return tf.unit(way) if any(way) else way

    def _shot(self, pilot: Pilot) -> Shot:
        ahead, across = pilot.direction, tf.scaled(pilot.right, self.shot_size)
        velocity, upward = tf.scaled(ahead, self.shot_speed), tf.cross(across, ahead)
        return Shot(pilot.seconds, pilot.position, velocity, across, upward, self.shot_color)
