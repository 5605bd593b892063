"""What there is to save: frames that can be drawn in any order, and their bytes as stills."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

from rasterizer.camera.view import AnyCamera
from rasterizer.drawing.streams import Stream
from rasterizer.jit.kernels import expect_vectors
from rasterizer.jobs.digests import digest_of
from rasterizer.limits import Size
from rasterizer.pages.layout import Layout
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.writers.table import Format


class Frames(Protocol):
    """An `Animation`, or a `Laid` drawing."""

    @property
    def scene(self) -> Scene: ...

    @property
    def size(self) -> Size: ...

    @property
    def fps(self) -> float: ...

    @property
    def style(self) -> Style: ...

    @property
    def backdrop_changes(self) -> bool: ...

    def __len__(self) -> int: ...

    def backdrop(self, n: int) -> Frame | None:
        """The picture that frame `n` is drawn over."""

    def trace(self, n: int, *, threads: int | None = None) -> Drawing: ...

    def for_ink(self, n: int, threads: int) -> tuple[Drawing, Sequence[Stream]]:
        """Only what the pixels of frame `n` need, which in a crowd is far less than its trace."""

    def render(self, n: int, *, threads: int | None = None) -> Frame: ...

    def restyled(self, style: Style) -> "Frames": ...

    def digest(self) -> str | None:
        """A hash of all that the frames depend on, or None if that cannot be known."""

    def moment(self, n: int) -> tuple[Scene, Any, Style]:
        """All that frame `n` depends on, but for the size and the picture that it is drawn over."""


@dataclass(frozen=True)
class Laid:
    """A sheet or a page, as the only frame. `pixels` is its size, unless it is on a page."""

    layout: Layout
    scene: Scene
    camera: AnyCamera
    style: Style
    pixels: Size | None
    fps = 1.0
    backdrop_changes = False

    @property
    def size(self) -> Size:
        return self.trace(0).size

    def __len__(self) -> int:
        return 1

    def backdrop(self, n: int) -> None:
        return None

    def trace(self, n: int, *, threads: int | None = None) -> Drawing:
        return self.layout.trace(self.scene, self.camera, self.style, self.pixels, threads)

    def for_ink(self, n: int, threads: int) -> tuple[Drawing, Sequence[Stream]]:
        return self.trace(n, threads=threads), ()

    def render(self, n: int, *, threads: int | None = None) -> Frame:
        return draw(self.trace(n, threads=threads), threads=threads)

    def restyled(self, style: Style) -> "Laid":
        return replace(self, style=style)

    def digest(self) -> str | None:
        return digest_of(self)

    def moment(self, n: int) -> tuple[Scene, Any, Style]:
        return self.scene, (self.camera, self.layout), self.style


@dataclass(frozen=True)
class Stills:
    """Frames as the bytes of files."""

    frames: Frames
    format: Format
    units_per_mm: float | None = None

    def encode(self, n: int, threads: int | None = None) -> bytes:
        expect_vectors(self.format.vector)
        extension = self.format.extensions[0]
        if not self.format.vector and self.units_per_mm is None:
            return self.frames.render(n, threads=threads).encode(extension)
        return self.frames.trace(n, threads=threads).encode(
            extension, units_per_mm=self.units_per_mm, over=self.frames.backdrop(n), threads=threads
        )

    def made(self, n: int, threads: int | None = None) -> tuple[bytes, str | None]:
        """The bytes and their digest. That comes first, so that if an input changes in between, as
        the file of a running simulation may, the frame is drawn again by the next run."""
        digest = self.digest(n)
        return self.encode(n, threads), digest

    def digest(self, n: int) -> str | None:
        """A hash that, with `n`, fixes a frame's bytes; or None, and it must be drawn again.

        What a user's own function or motion will do cannot be known, but what it did can be.
        """
        frames = self.frames
        return self._whole or digest_of(
            frames.size, self.units_per_mm, frames.moment(n), frames.backdrop(n)
        )

    @cached_property
    def _whole(self) -> str | None:
        return (frames := self.frames.digest()) and digest_of(frames, self.units_per_mm)
