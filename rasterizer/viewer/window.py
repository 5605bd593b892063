"""All that the viewer asks of a window."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rasterizer.limits import Size
from rasterizer.pipeline.frame import Frame

Pixels = tuple[float, float]


@dataclass
class Events:
    """What happened since the window was last asked. Keys go by lower-case names."""

    typed: list[str] = field(default_factory=list)
    held: set[str] = field(default_factory=set)  # Down at any time since.
    moved: Pixels = (0, 0)  # With the mouse grabbed.
    dragged: Pixels = (0, 0)  # With the left button.
    slid: Pixels = (0, 0)  # With another button, or with Shift.
    wheel: float = 0
    clicked: bool = False
    exposed: bool = False  # The picture must be shown again.
    closed: bool = False


class Window(Protocol):
    @property
    def size(self) -> Size: ...

    def poll(self) -> Events:
        """Return at once."""

    def grab(self, grabbed: bool) -> None:
        """Take the mouse, so that it moves without end, or give it back."""

    def fill_screen(self, full: bool) -> None:
        """Cover the whole screen, or go back to the size from before."""

    def show(self, frame: Frame, status: str, table: Sequence[tuple[str, str]]) -> None:
        """Show a frame, with a line of text at the bottom and a table at the top."""
