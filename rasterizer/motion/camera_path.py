"""A camera that passes smoothly through keyframes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera, Point
from rasterizer.camera.lenses import DEFAULT_FOV, Perspective
from rasterizer.errors import RasterizerError
from rasterizer.scene.scene import Scene

_POSE = ("eye", "target", "up", "fov")


@dataclass(frozen=True)
class Keyframe:
    """The camera at `time` seconds. What is left out stays as it was in the keyframe before,
    or in the first keyframe as it is in the animation's camera."""

    time: float
    eye: Point | None = None
    target: Point | None = None
    _: KW_ONLY
    up: str | Point | None = None
    fov: float | None = None

    def __post_init__(self) -> None:
        checks.settle(self, time=checks.number("time", self.time, 0))
        for name, check in ("eye", checks.vector), ("target", checks.vector), ("up", checks.axis):
            if (value := getattr(self, name)) is not None:
                checks.settle(self, **{name: check(name, value)})
        if self.fov is not None:
            checks.settle(self, fov=Perspective(self.fov).fov)
        if self.eye is not None and self.target is not None:
            Camera(self.eye, self.target)


@dataclass(frozen=True)
class CameraPath:
    """Moves through keyframes with no jump in speed, and never overshoots one.

    It starts and ends at rest. With `loop` it runs on into the first keyframe instead: at once if
    the last repeats the first, or else after one more interval of the mean length.
    """

    keyframes: Sequence[Keyframe]
    _: KW_ONLY
    loop: bool = False

    def __post_init__(self) -> None:
        given = tuple(self.keyframes) if hasattr(self.keyframes, "__iter__") else ()
        if len(given) < 2 or not all(isinstance(key, Keyframe) for key in given):
            raise RasterizerError("a camera path needs at least two keyframes")
        for before, after in pairwise(given):
            if after.time <= before.time:
                raise RasterizerError(
                    f"keyframe times must rise, but {after.time:g} follows {before.time:g}"
                )
        checks.settle(self, keyframes=given, loop=bool(self.loop))

    @property
    def duration(self) -> float:
        return self._keys[-1].time - (self._keys[0].time if self.loop else 0.0)

    @property
    def loops(self) -> bool:
        return self.loop

    def pose(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        keys = self._keys
        start, last = keys[0].time, len(keys) - 1
        if self.loop:
            seconds = start + (seconds - start) % self.duration
        index = min(max(bisect_right(keys, seconds, key=lambda key: key.time), 1), last)
        # Past an open end stands a copy of the end, which brings the speed there to zero.
        before = index - 2 if index > 1 else last - 1 if self.loop else 0
        after = index + 1 if index < last else 1 if self.loop else last
        gaps = [keys[end].time - keys[end - 1].time for end in (before + 1, index, after)]
        share = min(max((seconds - keys[index - 1].time) / gaps[1], 0.0), 1.0)
        rows = [_numbers(keys[near], camera) for near in (before, index - 1, index, after)]
        now: Any = [_monotone_cubic(values, gaps, share) for values in zip(*rows, strict=True)]

        # At the instant when the eye meets the target or up passes through zero, keep the old way.
        old: Any = rows[1]
        eye, target, up = now[0:3], now[3:6], now[6:9] if any(now[6:9]) else old[6:9]
        if eye == target:
            target = tf.add(eye, tf.subtract(old[3:6], old[0:3]))
        lens = camera.lens
        if keys[len(self.keyframes) - 1].fov is not None:  # So it is, if any keyframe gave one.
            if not isinstance(lens, Perspective) or lens.fov is None:
                raise RasterizerError("a keyframe's fov needs a perspective lens given by its fov")
            lens = replace(lens, fov=now[9])
        return scene, replace(camera, eye=eye, target=target, up=up, lens=lens)

    @cached_property
    def _keys(self) -> list[Keyframe]:
        """The keyframes with their gaps filled, and a loop closed."""
        keys = [first := self.keyframes[0]]
        for key in self.keyframes[1:]:
            kept = {name: getattr(keys[-1], name) for name in _POSE if getattr(key, name) is None}
            keys.append(replace(key, **kept))
        end = keys[-1].time
        if self.loop and replace(first, time=end) != keys[-1]:
            keys.append(replace(first, time=end + (end - first.time) / (len(keys) - 1)))
        return keys


def _numbers(key: Keyframe, camera: Camera) -> tuple[float, ...]:
    eye, target, up = (getattr(key, name) or getattr(camera, name) for name in _POSE[:3])
    fov = key.fov or getattr(camera.lens, "fov", None) or DEFAULT_FOV
    return *eye, *target, *tf.unit(up), fov


def _monotone_cubic(values: Sequence[float], gaps: Sequence[float], share: float) -> float:
    """The value `share` of the way from the second of four values to the third.

    The slope at a key is a weighted harmonic mean of those on either side, or zero at a turning
    point. It is then under three times either, which keeps a Hermite cubic monotone.
    """
    slopes = [(b - a) / gap for (a, b), gap in zip(pairwise(values), gaps, strict=True)]
    leaving, arriving = (
        3 * (g + h) / ((g + 2 * h) / a + (2 * g + h) / b) if min(a, b) > 0 or max(a, b) < 0 else 0.0
        for (a, b), (g, h) in zip(pairwise(slopes), pairwise(gaps), strict=True)
    )
    if share == 1:
        return values[2]
    rest = 1 - share
    bend = gaps[1] * share * rest * (leaving * rest - arriving * share)
    return values[1] + (values[2] - values[1]) * share * share * (3 - 2 * share) + bend
