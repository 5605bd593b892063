"""A first-person flight that is written down as input, and so needs no window."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import ClassVar

from rasterizer import checks
from rasterizer.camera.camera import Camera
from rasterizer.errors import RasterizerError
from rasterizer.motion.first_person import FirstPerson, Input
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.shots import with_shots
from rasterizer.scene.scene import Scene


@dataclass(frozen=True, init=False)
class ScriptedFlight:
    """A motion that starts at the camera and follows `steps`, each (seconds, Input)."""

    steps: tuple[tuple[float, Input], ...]
    controller: FirstPerson
    loops: ClassVar[bool] = False

    def __init__(
        self, steps: Iterable[tuple[float, Input]], controller: FirstPerson | None = None
    ) -> None:
        timed = tuple(map(_checked, steps))
        checks.settle(self, steps=timed, controller=controller or FirstPerson(), _known={})
        if self.duration == 0:
            raise RasterizerError("a scripted flight needs a step that takes some time")

    @cached_property
    def _starts(self) -> list[float]:
        return list(accumulate((seconds for seconds, _ in self.steps), initial=0.0))

    @property
    def duration(self) -> float:
        return self._starts[-1]

    def pilot_at(self, camera: Camera, seconds: float) -> Pilot:
        """Where the script has got to. Past its end the pilot stands still, and shots fly on."""
        seconds = max(seconds, 0.0)
        index = bisect_right(self._starts, seconds) - 1
        length, given = self.steps[index] if index < len(self.steps) else (1.0, Input())
        elapsed = seconds - self._starts[index]
        so_far = replace(given, mouse=[pixels * elapsed / length for pixels in given.mouse])
        return self.controller.step(self._pilots(camera)[index], so_far, elapsed)

    def pose(self, scene: Scene, camera: Camera, seconds: float) -> tuple[Scene, Camera]:
        pilot = self.pilot_at(camera, seconds)
        return with_shots(scene, pilot.shots, pilot.seconds), pilot.camera(camera)

    def _pilots(self, camera: Camera) -> list[Pilot]:
        """The pilot at the start of each step, kept so that a frame replays only its own step."""
        known: dict[Camera, list[Pilot]] = vars(self)["_known"]
        if (pilots := known.get(camera)) is None:
            pilots = [Pilot.behind(camera)]
            for seconds, given in self.steps:
                pilots.append(self.controller.step(pilots[-1], given, seconds))
            checks.settle(self, _known={camera: pilots})
        return pilots


def _checked(step: object) -> tuple[float, Input]:
    match step:
        case (seconds, Input() as given):
            return checks.number("seconds", seconds, 0), given
    raise RasterizerError('each step must be (seconds, Input), such as (2, Input("w"))')
