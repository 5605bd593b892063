"""Turning the states that the window passes through into a flight."""

from dataclasses import replace

from rasterizer.motion.flight import SWITCHES, Flight, Moment, Switch
from rasterizer.motion.shots import Shot
from rasterizer.scene.style import Style
from rasterizer.viewer.state import State


class Recorder:
    """`style` is the one that the flight will be rendered with: only departures are noted."""

    def __init__(self, state: State, style: Style) -> None:
        self._moments: list[Moment] = []
        self._shots: dict[Shot, None] = {}
        self._switches: list[Switch] = []
        self._style = style
        self._note(state, 0.0)

    @property
    def seconds(self) -> float:
        return self._moments[-1].time

    @property
    def flight(self) -> Flight:
        """The flight so far. One that has only just begun lasts for an instant."""
        first, *rest = self._moments
        moments = [first, *(rest or [replace(first, time=1e-3)])]
        return Flight(moments, shots=tuple(self._shots), switches=self._switches)

    def add(self, state: State, seconds: float) -> None:
        """Note the state that came `seconds` after the one before."""
        if self.seconds + seconds > self.seconds:
            self._note(state, self.seconds + seconds)

    def _note(self, state: State, time: float) -> None:
        self._moments.append(Moment(time, state.clock, state.camera))
        if len(self._moments) > 2 and _adds_nothing(*self._moments[-3:]):
            del self._moments[-2]
        self._shots |= dict.fromkeys(state.shots)
        for name in SWITCHES:
            if (value := getattr(state.style, name)) != getattr(self._style, name):
                self._switches.append(Switch(time, name, value))
        self._style = state.style


def _adds_nothing(before: Moment, moment: Moment, after: Moment) -> bool:
    """Whether the camera stands still through a moment, while the clock keeps running or not."""
    steady = (before.clock == moment.clock) == (moment.clock == after.clock)
    return steady and before.camera == moment.camera == after.camera
