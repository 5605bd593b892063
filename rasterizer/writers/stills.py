"""Pixels as PNG, JPEG or WebP."""

import numpy as np

from rasterizer import files
from rasterizer.color import Color, rgba
from rasterizer.errors import RasterizerError
from rasterizer.writers.table import format_named

EXTENSIONS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}


def format_of(path: files.PathLike) -> str:
    """The still format that a file name's extension asks for."""
    extension = files.extension(path)
    if extension not in EXTENSIONS:
        hint = " (in Python, SVG comes from rz.trace)" * (extension == ".svg")
        cause = f"this holds pixels, so its name must end in one of {', '.join(EXTENSIONS)}{hint}"
        raise RasterizerError(cause, path)
    return EXTENSIONS[extension]


def check_background(color: Color, format: str) -> None:
    """Refuse, before anything is drawn, a background that the format cannot hold."""
    format_named(format).writer.encode(np.array([[rgba(color)]], np.uint8))
