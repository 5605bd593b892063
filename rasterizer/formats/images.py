"""Still images: reading them to RGBA pixels, and writing PNG, JPEG and WebP."""

import io
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import files, limits
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[np.uint8]

EXTENSIONS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
READABLE = {
    **EXTENSIONS,
    ".apng": "png",
    ".gif": "gif",
    ".bmp": "bmp",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".ppm": "ppm",
    ".pgm": "ppm",
}
# Chroma subsampling would smear thin coloured lines.
_OPTIONS: dict[str, dict[str, Any]] = {
    "jpeg": {"quality": 92, "subsampling": 0},
    "webp": {"lossless": True, "exact": True, "method": 1, "quality": 20},
}


def format_of(path: files.PathLike) -> str:
    """The still format that a file name's extension asks for."""
    extension = files.extension(path)
    if extension not in EXTENSIONS:
        hint = " (in Python, SVG comes from rz.trace)" * (extension == ".svg")
        cause = f"this holds pixels, so its name must end in one of {', '.join(EXTENSIONS)}{hint}"
        raise RasterizerError(cause, path)
    return EXTENSIONS[extension]


def encode(pixels: Pixels, format: str) -> bytes:
    """RGBA pixels as the bytes of a "png", "jpeg" or "webp" file."""
    from rasterizer.formats import png  # It needs numba, which reading images does not.

    format = EXTENSIONS.get(f".{format}".lower(), format)
    check_choice("format", format, ("png", *_OPTIONS))
    if format == "png":
        return png.encode(pixels)
    from PIL import Image

    size = pixels.shape[1], pixels.shape[0]
    if format == "webp" and max(size) > limits.WEBP_SIDE:
        raise RasterizerError(f"WebP holds at most {limits.WEBP_SIDE:,} pixels a side: use PNG")
    if format == "jpeg" and not png.is_opaque(pixels):
        raise RasterizerError("JPEG cannot be transparent: use PNG, WebP or a solid background")
    mode, stream = "RGBX" if format == "jpeg" else "RGBA", io.BytesIO()
    image = Image.frombuffer(mode, size, pixels, "raw", mode, 0, 1)  # In these modes, not a copy.
    image.save(stream, format, **_OPTIONS[format])
    return stream.getvalue()


def check_background(color: Color, format: str) -> None:
    """Refuse, before anything is drawn, a background that the format cannot hold."""
    encode(np.array([[rgba(color)]], np.uint8), format)


def to_image(pixels: Pixels) -> "Image.Image":
    from PIL import Image

    return Image.fromarray(pixels)


def read_frames(path: files.PathLike) -> Iterator[Pixels]:
    """Each frame of an image file, turned upright as its camera noted. A still has one."""
    from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

    kinds = list(dict.fromkeys(READABLE.values()))
    try:
        with Image.open(path, formats=kinds) as image:
            for frame in ImageSequence.Iterator(image):
                limits.check_size(frame.size)  # Before it is decoded.
                ImageOps.exif_transpose(frame, in_place=True)
                yield _from_image(frame)
    except UnidentifiedImageError:
        raise RasterizerError(f"not an image: expected one of {', '.join(kinds)}", path) from None
    except Exception as error:  # A damaged file can fail anywhere in Pillow, in any way.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise RasterizerError(f"cannot read: {cause}", path) from error


def _from_image(image: "Image.Image") -> Pixels:
    limits.check_size(image.size)
    if image.mode[0] not in "IF":
        # In strips that stay in the CPU's cache, this takes a third of the time.
        (width, height), step = image.size, 1 + 65_536 // image.width
        pixels = np.empty((height, width, 4), np.uint8)
        for top in range(0, height, step):
            strip = image.crop((0, top, width, min(top + step, height)))
            pixels[top : top + step] = np.asarray(strip.convert("RGBA"))
        return pixels
    grey = np.asarray(image)  # Pillow's own conversion would clip it at 255.
    if image.mode == "F" or grey.min() < 0 or grey.max() > 0xFFFF:
        raise RasterizerError("the image's channels must be whole numbers of 8 or 16 bits")
    alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
    return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)


def pixels_of(picture: Any) -> Pixels:
    """RGBA pixels from a file, a Frame, a Pillow image, or a grey, RGB or RGBA array of bytes."""
    if isinstance(picture, str | os.PathLike):
        return next(read_frames(picture))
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
