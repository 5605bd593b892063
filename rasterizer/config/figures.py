"""The section, exploded view or highlight that a set of settings makes of a scene."""

from dataclasses import dataclass, replace
from typing import Any

from rasterizer.camera.view import AnyCamera
from rasterizer.jobs.timeline import Timeline
from rasterizer.motion.motion import frames_in
from rasterizer.pages.layout import Layout
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style


def figure_from(
    layout: Layout,
    scene: Scene,
    camera: AnyCamera,
    style: Style,
    seconds: float | None,
    timing: dict[str, Any],
) -> Scene:
    """An explosion that takes `seconds` also gives `timing` its length, if that has none."""
    if isinstance(scene, Timeline):
        return Timeline(_Refigured(scene, layout, camera, style, seconds))
    frames = timing["frames"]
    if seconds is None and frames and frames > 1 and timing["motion"] is None and not scene.moves:
        seconds = (frames - 1) / timing["fps"]  # Nothing else would move.
        return layout.figure(scene, camera, style, seconds)
    figure = layout.figure(scene, camera, style, seconds)
    if seconds is None:
        return figure
    if frames is None and timing["motion"] is None:
        timing["frames"] = frames_in(seconds, timing["fps"]) + 1
    return figure if scene.moves else Timeline(_Stopping(figure, seconds))


@dataclass(frozen=True)
class _Refigured:
    scene: Scene
    layout: Layout
    camera: AnyCamera
    style: Style
    explode_time: float | None

    def __call__(self, seconds: float) -> Scene:
        share = min(seconds / self.explode_time, 1.0) if self.explode_time else 1.0
        layout = replace(self.layout, explode=self.layout.explode * share)
        return layout.figure(self.scene.at(seconds), self.camera, self.style)


@dataclass(frozen=True)
class _Stopping:
    scene: Scene
    seconds: float

    def __call__(self, seconds: float) -> Scene:
        return self.scene.at(min(seconds, self.seconds))
