"""What the animated formats share. All of them stream: no writer holds more than one frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from rasterizer.errors import RasterizerError
from rasterizer.limits import Size
from rasterizer.readers.images import Pixels

# The slowest rate is one that every format can state.
_LOWEST_FPS = 0.01


@dataclass(frozen=True)
class Movie(ABC):
    """A file's plan. Making one refuses what the format cannot hold."""

    size: Size
    fps: float
    count: int
    opaque: bool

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
