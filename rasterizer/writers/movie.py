"""What the animated formats share. All of them stream: no writer holds more than one frame."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from rasterizer.color import RGBA
from rasterizer.errors import RasterizerError
from rasterizer.limits import Size
from rasterizer.readers.images import Pixels
from rasterizer.scene.style import Style

# Calls a function with the pens' colours and the pixels of some frames, and lists its results.
Survey = Callable[[Callable[[list[RGBA], Pixels], Any]], list[Any]]

# The slowest rate is one that every format can state.
_LOWEST_FPS = 0.01


@dataclass(frozen=True)
class Movie(ABC):
    """A file's plan. Making one refuses what the format cannot hold."""

    size: Size
    fps: float
    count: int
    opaque: bool
    profile: bytes | None = None  # An ICC colour profile, for the formats that can hold one.

    def suited(self, style: Style, over: bool) -> Style:
        """The style to draw in. `over` says that a picture takes the background's place."""
        return style

    def prepared(self, background: RGBA, survey: Survey) -> "Movie":
        """The plan, with whatever must be learnt from the frames before the first is packed."""
        return self

    @abstractmethod
    def pack(self, pixels: Pixels, n: int) -> bytes:
        """Compress frame `n`. Frames are packed in any order, on any thread or machine."""

    @abstractmethod
    def write(self, path: Path, packed: Iterator[bytes]) -> None:
        """Join the packed frames into a file that loops."""

    @property
    def rate(self) -> Fraction:
        """Frames a second, as a ratio of two 16-bit numbers."""
        return Fraction(self.fps).limit_denominator(int(0xFFFF / max(self.fps, 1)))

    def ticks(self, n: int, per_second: int) -> int:
        """How long frame `n` shows. Its ends are rounded, so the errors do not add up."""
        return int((n + 1) * per_second / self.fps + 0.5) - int(n * per_second / self.fps + 0.5)

    def check_fps(self, format: str, highest: int) -> None:
        if not _LOWEST_FPS <= self.fps <= highest:
            raise RasterizerError(
                f"{format} plays at {_LOWEST_FPS} to {highest:,} frames a second, not {self.fps:g}"
                + ": lower the fps, or use APNG or MP4" * (highest < self.fps <= 1000)
            )
