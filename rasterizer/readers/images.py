"""Images, read to RGBA pixels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import files, limits
from rasterizer.errors import RasterizerError
from rasterizer.readers import impostors

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[np.uint8]

READABLE = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".webp": "webp",
    ".apng": "png",
    ".gif": "gif",
    ".bmp": "bmp",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".ppm": "ppm",
    ".pgm": "ppm",
}


def to_image(pixels: Pixels) -> "Image.Image":
    from PIL import Image

    return Image.fromarray(pixels)


class Shown(NamedTuple):
    """A frame of an image file, and how the file plays it."""

    pixels: Pixels
    milliseconds: float
    format: str  # As in READABLE.
    loops: int | None  # As that format counts them.


def read_frames(path: files.PathLike) -> Iterator[Shown]:
    """Each frame of an image file, turned upright as its camera noted. A still has one."""
    from PIL import ImageOps, ImageSequence

    with _opened(path) as image:
        kind = str(image.format).lower()
        # A phone's JPEG holds more pictures, but they are previews, depth maps and gain maps.
        for frame in [image] if kind == "mpo" else ImageSequence.Iterator(image):
            limits.check_size(frame.size)  # Before it is decoded.
            ImageOps.exif_transpose(frame, in_place=True)
            pixels = _from_image(frame)
            yield Shown(pixels, frame.info.get("duration", 0), kind, frame.info.get("loop"))


def profile_of(picture: Any) -> bytes | None:
    """The ICC profile of a file, a Pillow image or anything with a `profile`, if it is for RGB.

    A grey or CMYK profile does not describe the RGBA pixels that such a picture is read to.
    """
    if isinstance(picture, str | os.PathLike):
        with _opened(picture) as image:
            return profile_of(image)
    is_image = hasattr(picture, "getbands")
    profile = picture.info.get("icc_profile") if is_image else getattr(picture, "profile", None)
    # The header names the colour space at byte 16.
    return profile if isinstance(profile, bytes) and profile[16:20] == b"RGB " else None


@contextmanager
def _opened(path: files.PathLike) -> Iterator["Image.Image"]:
    from PIL import Image, UnidentifiedImageError

    kinds = list(dict.fromkeys(READABLE.values()))
    try:
        with Image.open(path, formats=kinds) as image:
            yield image
    except UnidentifiedImageError:
        cause = impostors.cause_at(path) or f"not an image: expected one of {', '.join(kinds)}"
        raise RasterizerError(cause, path) from None
    except Exception as error:  # A damaged file can fail anywhere in Pillow, in any way.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise RasterizerError(f"cannot read: {cause}", path) from error


def _from_image(image: "Image.Image") -> Pixels:
    limits.check_size(image.size)
    if image.mode[0] not in "IF":
        # In strips that stay in the CPU's cache, this takes a third of the time.
        (width, height), step = image.size, 1 + 65_536 // image.width
        pixels = np.empty((height, width, 4), np.uint8)
        words, opaque = pixels.view("<u4"), image.mode == "RGB" and "transparency" not in image.info
        for top in range(0, height, step):
            strip = image.crop((0, top, width, min(top + step, height)))
            # Pillow keeps RGB in four bytes already, so that needs no converting.
            data = strip.tobytes("raw", "RGBX") if opaque else strip.convert("RGBA").tobytes()
            given = np.frombuffer(data, "<u4").reshape(-1, width, 1)
            np.bitwise_or(given, np.uint32(0xFF000000 * opaque), out=words[top : top + step])
        return pixels
    grey = np.asarray(image)  # Pillow's own conversion would clip it at 255.
    if image.mode == "F" or grey.min() < 0 or grey.max() > 0xFFFF:
        raise RasterizerError("the image's channels must be whole numbers of 8 or 16 bits")
    alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
    return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)


def pixels_of(picture: Any) -> Pixels:
    """RGBA pixels from a file, a Frame, a Pillow image, or a grey, RGB or RGBA array of bytes."""
    if isinstance(picture, str | os.PathLike):
        return next(read_frames(picture)).pixels
    if hasattr(picture, "getbands"):
        return _from_image(picture)
    array = getattr(picture, "pixels", picture)
    if not isinstance(array, np.ndarray):
        raise RasterizerError(
            f"a picture must be a Frame, an array, a Pillow image or a path, "
            f"not {type(picture).__name__}"
        )
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise RasterizerError(
            "pixels must be uint8, shaped (height, width), (height, width, 3) or "
            f"(height, width, 4), not {array.dtype} {array.shape}"
        )
    limits.check_size((array.shape[1], array.shape[0]))
    if array.shape[2:] == (4,):
        return np.ascontiguousarray(array)
    return _from_image(to_image(array))
