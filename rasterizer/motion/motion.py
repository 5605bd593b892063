"""What every motion offers to an animation."""

from typing import Protocol, runtime_checkable

from rasterizer.camera.camera import Camera
from rasterizer.scene.scene import Scene


@runtime_checkable
class Motion(Protocol):
    """A pure function of time. It is immutable and picklable, and its `repr` states its values."""

    @property
    def duration(self) -> float:
        """How long it lasts, in seconds."""

    @property
    def loops(self) -> bool:
        """Whether it starts again at `duration`, so that a frame there would double the first."""

    def pose(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        """What to draw and from where, given the scene at that time and the fitted camera."""


def frames_in(seconds: float, fps: float) -> int:
    """How many frames fill a time: at least one."""
    return max(round(seconds * fps), 1)
