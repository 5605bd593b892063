"""What there is to save: frames that can be drawn in any order, and their bytes as stills."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from rasterizer.jobs.digests import digest_of
from rasterizer.limits import Size
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame
from rasterizer.scene.style import Style
from rasterizer.writers.table import Format


class Frames(Protocol):
    """An `Animation`, or a `Single` drawing."""

    @property
    def size(self) -> Size: ...

    @property
    def fps(self) -> float: ...

    @property
    def style(self) -> Style: ...

    @property
    def over(self) -> Frame | None: ...

    def __len__(self) -> int: ...

    def trace(self, n: int, *, threads: int | None = None) -> Drawing: ...

    def restyled(self, style: Style) -> "Frames": ...

    def digest(self) -> str | None:
        """A hash of all that the frames depend on, or None if that cannot be known."""

    def moment(self, n: int) -> object:
        """All that frame `n` depends on, but for the size and the picture that it is drawn over."""


@dataclass(frozen=True)
class Single:
    """A finished drawing, such as a sheet, as the only frame."""

    drawing: Drawing
    fps = 1.0
    over = None

    @property
    def size(self) -> Size:
        return self.drawing.size

    @property
    def style(self) -> Style:
        return self.drawing.style

    def __len__(self) -> int:
        return 1

    def trace(self, n: int, *, threads: int | None = None) -> Drawing:
        return self.drawing

    def restyled(self, style: Style) -> "Single":
        return Single(replace(self.drawing, style=style))

    def digest(self) -> None:
        """The work is done, so there is nothing to gain by resuming."""

    def moment(self, n: int) -> object:
        return object()


@dataclass(frozen=True)
class Stills:
    """Frames as the bytes of files."""

    frames: Frames
    format: Format
    units_per_mm: float | None = None

    def encode(self, n: int, threads: int | None = None) -> bytes:
        drawing, extension = self.frames.trace(n, threads=threads), self.format.extensions[0]
        return drawing.encode(
            extension, units_per_mm=self.units_per_mm, over=self.frames.over, threads=threads
        )

    def digest(self, n: int) -> str | None:
        """A hash that, with `n`, fixes a frame's bytes; or None, and it must be drawn again.

        What a user's own motion will do cannot be known from its fields, but what it did can be.
        """
        return self._whole or (self._fixed and digest_of(self._fixed, self.frames.moment(n)))

    @cached_property
    def _whole(self) -> str | None:
        return (frames := self.frames.digest()) and digest_of(frames, self.units_per_mm)

    @cached_property
    def _fixed(self) -> str | None:
        return digest_of(self.frames.size, self.frames.over, self.units_per_mm)
