"""One steady turn of the whole scene."""

from dataclasses import dataclass

from rasterizer import checks
from rasterizer.camera.camera import Camera
from rasterizer.scene.scene import Scene


@dataclass(frozen=True)
class Turntable:
    """Turns the scene once in `seconds` about the up axis through the camera's target.

    The turn is anticlockwise as seen from above, like a positive `spin`.
    """

    seconds: float = 4.0

    def __post_init__(self) -> None:
        checks.settle(self, seconds=checks.positive("seconds", self.seconds))

    @property
    def duration(self) -> float:
        return self.seconds

    @property
    def loops(self) -> bool:
        return True

    def pose(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        # Rounding makes frame n of N the same picture at any frame rate, and a quarter turn exact.
        return scene, camera.orbited(-round(360 * seconds / self.seconds, 9))
