"""The one comparison behind the command, the mesh diff and the pytest fixture."""

import os
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import checks, threads
from rasterizer.color import RGBA
from rasterizer.files import PathLike
from rasterizer.pipeline.frame import Frame
from rasterizer.readers import images
from rasterizer.readers.images import Pixels
from rasterizer.testing.diff import draw_diff
from rasterizer.writers.table import ALL


@dataclass(frozen=True, eq=False)
class Comparison:
    """How two pictures differ. It is true if they match, and prints as one line.

    count: how many pixels differ by more than the tolerance, where the pictures overlap.
    box: the (left, top, right, bottom) round them, with right and bottom just outside.
    largest: the largest change in one channel of one of them.
    unseen: whether two meshes differ in a way that their pictures do not show.
    playback: how two animations differ, if they do.
    """

    expected: Frame
    actual: Frame
    max_pixels: int = 0
    count: int = 0
    box: tuple[int, int, int, int] | None = None
    largest: int = 0
    mask: NDArray[np.bool_] | None = None
    unseen: bool = False
    background: RGBA | None = None  # If it is known, the diff need not guess it.
    playback: str = ""

    def __bool__(self) -> bool:
        same_size = self.expected.size == self.actual.size
        return same_size and self.count <= self.max_pixels and not (self.unseen or self.playback)

    def __str__(self) -> str:
        if self.playback:
            return self.playback
        if self.expected.size != self.actual.size:
            sizes = *self.expected.size, *self.actual.size
            return "the size differs: expected {}x{}, got {}x{}".format(*sizes)
        if self.box is None:
            return "no pixels differ" + ", but the models do: try another view" * self.unseen
        left, top, right, bottom = self.box
        return (
            f"{self.count} {'pixel differs' if self.count == 1 else 'pixels differ'} "
            f"by up to {self.largest} of 255, from ({left}, {top}) to ({right - 1}, {bottom - 1})"
        )

    def __repr__(self) -> str:
        return f"<Comparison: {self}>"

    def diff(self) -> Frame:
        """A picture with removed lines red, added lines green and the rest grey."""
        return Frame(
            draw_diff(self.expected.pixels, self.actual.pixels, self.mask, self.background)
        )


def frame_of(picture: Any) -> Frame:
    """The pixels of a drawing, or of anything that a Frame is made from."""
    if not hasattr(picture, "svg"):
        return Frame(picture)
    from rasterizer.pipeline.drawing import draw  # Comparing files needs no compiled code.

    return draw(picture)


def compare(expected: Any, actual: Any, *, tolerance: int = 0, max_pixels: int = 0) -> Comparison:
    """Compare two pictures: Frames, Drawings, arrays, Pillow images or image files.

    A pixel differs if any of its four channels is off by more than `tolerance` (of 255).
    Under an alpha of 0 there is no colour to see, so there only alpha counts.
    The pictures match if they have one size and at most `max_pixels` pixels differ.
    Two animated files are compared frame by frame, and by their timing.
    """
    checks.number("tolerance", tolerance, 0, 255)
    checks.number("max_pixels", max_pixels, 0)
    if all(isinstance(picture, str | os.PathLike) for picture in (expected, actual)):
        return compare_frames(expected, actual, 2, tolerance=tolerance, max_pixels=max_pixels)
    old, new = frame_of(expected), frame_of(actual)
    width, height = map(min, old.size, new.size)
    a, b = old.pixels[:height, :width], new.pixels[:height, :width]
    mask = _words(a) != _words(b)
    if not mask.any():
        return Comparison(old, new, max_pixels)
    a, b = (_words(pixels)[mask].view(np.uint8).reshape(-1, 4) for pixels in (a, b))
    *colors, alpha = (np.maximum(a, b) - np.minimum(a, b)).T
    change = np.maximum(np.maximum.reduce(colors) * (np.minimum(a[:, 3], b[:, 3]) > 0), alpha)
    mask[mask] = past = change > tolerance
    if not past.any():
        return Comparison(old, new, max_pixels)
    (left, right), (top, bottom) = (
        np.flatnonzero(mask.any(axis))[[0, -1]].tolist() for axis in (0, 1)
    )
    box = left, top, right + 1, bottom + 1
    return Comparison(old, new, max_pixels, int(past.sum()), box, int(change.max()), mask)


def compare_frames(old: PathLike, new: PathLike, cores: int, **allowed: int) -> Comparison:
    """The comparison of two files' first frames that differ, or else of the last that both have."""
    readers, lag, retimed = (images.read_frames(old), images.read_frames(new)), 0.0, ""
    for index in count():
        a, b = threads.spread(lambda reader: next(reader, None), readers, cores)
        if a is None or b is None:
            break
        if not (found := compare(a.pixels, b.pixels, **allowed)):
            moving = index or any(next(reader, None) is not None for reader in readers)
            return replace(found, playback=f"frame {index}: {found}" * bool(moving))
        lag += b.milliseconds - a.milliseconds
        retimed = retimed or _retimed(index, a, b, lag)
    if a is None and b is None:  # One frame is a still, however long it lasts.
        return replace(found, playback=retimed * (index > 1))
    return replace(found, playback=f"frame {index} is {'extra' if a is None else 'missing'}")


def _retimed(index: int, old: images.Shown, new: images.Shown, lag: float) -> str:
    """How a frame that ends `lag` milliseconds late differs, beyond what its format rounds."""
    tick = max((ALL[one.format].tick for one in (old, new) if one.format in ALL), default=0)
    if abs(lag) > tick / 2 + 1e-3:
        lengths = f"{new.milliseconds:g} ms, not {old.milliseconds:g}"
        return f"the timing differs: frame {index} lasts {lengths}"
    if index == 0 and old.format == new.format and old.loops != new.loops:
        return "the timing differs: it plays another number of times"
    return ""


def _words(pixels: Pixels) -> NDArray[np.uint32]:
    return pixels.view(np.uint32)[..., 0]
