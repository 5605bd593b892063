"""Pixels as PNG, JPEG or WebP."""

import io
from typing import Any

import numpy as np

from rasterizer import files, limits
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.readers.images import Pixels

EXTENSIONS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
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
    from rasterizer.writers import png  # It needs numba, which reading images does not.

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
