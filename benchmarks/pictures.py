"""Checking that contestants did the job. A blank or solid frame is quick to draw."""

import io
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks import vector_files

_CELLS = 135  # Down the picture: 8 pixels each at 1080p.
_NOISE = 24  # What JPEG and video leave on a black background.
_LEAST_OVERLAP = 0.9
_MOST_INK_RATIO = 1.4  # Hidden lines that were left in would about double the ink.


class Wrong(Exception):
    """A contestant did not do the job."""


def grey(picture: Any) -> NDArray[np.uint8]:
    """The green of white lines on black, from an RGBA or BGRA array, a file or its bytes."""
    if isinstance(picture, Path) and picture.suffix == ".svg":
        picture = vector_files.of_svg(picture)
    elif isinstance(picture, Path) and picture.suffix == ".dxf":
        picture = vector_files.of_dxf(picture)
    elif isinstance(picture, Path) and picture.suffix == ".pdf":
        picture = vector_files.of_pdf(picture)
    elif isinstance(picture, Path) and picture.suffix == ".mp4":
        import imageio_ffmpeg

        with closing(imageio_ffmpeg.read_frames(picture)) as movie:
            width, height = next(movie)["size"]
            picture = np.frombuffer(next(movie), np.uint8).reshape(height, width, 3)
    if isinstance(picture, Path | bytes):
        with Image.open(io.BytesIO(picture) if isinstance(picture, bytes) else picture) as image:
            picture = np.asarray(image.convert("RGB"))
    green: NDArray[np.uint8] = picture[..., 1]
    return green


def shown(*pictures: Any) -> None:
    """Each picture has both lines and background."""
    for picture in map(grey, pictures):
        inked = np.count_nonzero(picture > _NOISE) / picture.size
        if inked < 1e-4:
            raise Wrong("the picture is blank")
        if inked > 0.98:
            raise Wrong("the picture is solid")


def agree(ours: Any, theirs: Any, *, ink_ratio: float = _MOST_INK_RATIO) -> None:
    """Both pictures have about as much ink, in the same places."""
    shown(ours, theirs)
    a, b = grey(ours), grey(theirs)
    if a.shape != b.shape:
        raise Wrong(f"the picture has shape {b.shape}, and ours {a.shape}")
    a, b = _cells(a), _cells(b)
    overlap = np.count_nonzero(np.minimum(a, b)) / np.count_nonzero(np.maximum(a, b))
    ink = b.sum() / a.sum()
    if overlap < _LEAST_OVERLAP or not 1 / ink_ratio < ink < ink_ratio:
        raise Wrong(f"the picture overlaps ours by {overlap:.0%}, with {ink:.2f} times the ink")


def agree_inverted(ours: Any, theirs: Any) -> None:
    """Like `agree`, for F3D, which draws black on white and shows half of an outline's width."""
    agree(ours, ours if theirs is ours else _inverted(theirs), ink_ratio=2)


def shown_inverted(ours: Any, theirs: Any) -> None:
    """Like `shown`, for F3D."""
    shown(ours, ours if theirs is ours else _inverted(theirs))


def _inverted(picture: Any) -> Any:
    return 255 - grey(picture)[..., None].repeat(3, -1)


def framed_alike(ours: Any, theirs: Any) -> None:
    """For F3D on a solid that it tessellates in its own way: the lines reach as far as ours."""
    a = grey(ours)
    b = a if theirs is ours else 255 - grey(theirs)
    shown(*(np.dstack([each] * 3) for each in (a, b)))
    boxes = [Image.fromarray(each > _NOISE).getbbox() for each in (a, b)]
    if np.ptp(np.array(boxes), axis=0).max() > len(a) / 50:
        raise Wrong(f"the lines reach to {boxes[1]}, and ours to {boxes[0]}")


def equal(ours: object, theirs: object) -> None:
    """For jobs that give counts or answers in place of pictures."""
    if not ours or ours != theirs:
        raise Wrong(f"the result is {theirs}, and ours {ours}")


def _cells(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    clean = Image.fromarray(picture * (picture > _NOISE))
    return np.asarray(clean.reduce(max(len(picture) // _CELLS, 4)))
