"""JPEG, through Pillow."""

import io
from typing import Any

from rasterizer.errors import RasterizerError
from rasterizer.readers.images import Pixels
from rasterizer.writers import png


def encode(pixels: Pixels, profile: bytes | None = None, dpi: float | None = None) -> bytes:
    if not png.is_opaque(pixels):
        raise RasterizerError("JPEG cannot be transparent: use PNG, WebP or a solid background")
    # Chroma subsampling would smear thin coloured lines.
    options = {"quality": 92, "subsampling": 0, "dpi": (dpi or 0, dpi or 0)}
    return by_pillow(pixels, "RGBX", "jpeg", icc_profile=profile, **options)


def comment(text: bytes) -> bytes:
    return b"\xff\xfe" + (len(text) + 2).to_bytes(2) + text


def by_pillow(pixels: Pixels, mode: str, format: str, **options: Any) -> bytes:
    """In the modes RGBA and RGBX, Pillow takes the pixels without a copy."""
    from PIL import Image

    size, stream = (pixels.shape[1], pixels.shape[0]), io.BytesIO()
    Image.frombuffer(mode, size, pixels, "raw", mode, 0, 1).save(stream, format, **options)
    return stream.getvalue()
