"""A scene whose meshes change: a function of time, or a list with an item for each frame."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rasterizer import checks
from rasterizer.errors import RasterizerError
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.subjects import scene_of
from rasterizer.scene.scene import Scene

# Framing looks at each moment twice before it is drawn, so the first ones are kept.
_KEPT_POINTS, _KEPT_MOMENTS = 4_000_000, 2_000
# Frames are drawn side by side, but a user's function is never entered twice at once.
_calling = threading.RLock()


@dataclass(frozen=True)
class Steps:
    """A list as a function of time. Item n shows from n / fps on, and the last one stays."""

    items: Sequence[Any]
    fps: float

    def __post_init__(self) -> None:
        if not len(self.items):
            raise RasterizerError("a list of frames must not be empty")

    def __call__(self, seconds: float) -> Any:
        return self.items[min(max(int(seconds * self.fps + 1e-6), 0), len(self.items) - 1)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Steps, (tuple(map(_anchored, self.items)), self.fps)


def _anchored(item: Any) -> Any:
    """A file as a worker in another folder finds it. A bundled model's name stays."""
    is_file = isinstance(item, os.PathLike) and os.path.lexists(item)
    return Path(item).absolute() if is_file else item


def picture_at(function: Callable[[float], Any], seconds: float) -> Frame:
    """A copy of the picture that a function gives."""

    def copied(picture: Any) -> Frame:
        return replace(frame := Frame(picture), pixels=frame.pixels.copy())

    frame: Frame = _called(function, seconds, copied)
    return frame


def _called(function: Callable[[float], Any], seconds: float, take: Callable[[Any], Any]) -> Any:
    """`take` of the result, before the next call: a function may fill one buffer again, seek in
    one video or move one mesh."""
    is_ours = type(function).__module__.startswith("rasterizer.")
    with nullcontext() if is_ours else _calling:
        if (result := function(seconds)) is None:
            raise RasterizerError(f"the function gave None for {seconds:g} s: return what to draw")
        return take(result)


class Timeline(Scene):
    """The scene at time 0, whose `at` gives what a function makes of each later moment."""

    def __init__(self, function: Callable[[float], Any]) -> None:
        self._function = function
        self.forget()
        vars(self).update(vars(self.at(0.0)))

    def forget(self) -> None:
        """Ask the function again from now on."""
        self._kept: dict[float, Scene] = {}
        self._points = 0

    @property
    def moves(self) -> bool:
        return True

    def at(self, seconds: float) -> Scene:
        if (scene := self._kept.get(seconds := checks.number("seconds", seconds))) is None:
            scene = _called(self._function, seconds, scene_of)
            if self._points < _KEPT_POINTS and len(self._kept) < _KEPT_MOMENTS:
                self._kept[seconds] = scene
                self._points += scene.packing.point_count
        return scene

    def __reduce__(self) -> tuple[Any, ...]:
        return Timeline, (self._function,)
