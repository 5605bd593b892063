"""Pixels of SVG, PDF and DXF files, as other libraries read them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

_WIDTH = 1920


def of_svg(path: Path) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_path=str(path), skip_system_fonts=True, dpi=96))


def of_pdf(file: Path | bytes) -> NDArray[np.uint8]:
    import pypdfium2

    with pypdfium2.PdfDocument(file) as document:
        # It rounds sizes up, so the scale is a hair under.
        bitmap = document[0].render(scale=(_WIDTH - 0.1) / document[0].get_width())
        return np.array(bitmap.to_pil().convert("RGB"))


def of_dxf(path: Path) -> NDArray[np.uint8]:
    from ezdxf.filemanagement import readfile

    space = readfile(path).modelspace()
    width, height = tuple(space.dxf.limmax)[:2]
    entities: Any = space.query("LINE LWPOLYLINE")
    lines = []
    for entity in entities:
        if entity.dxftype() == "LINE":
            points = [entity.dxf.start.xyz[:2], entity.dxf.end.xyz[:2]]
        else:
            points = entity.get_points("xy")
            points += points[: entity.closed]
        lines.append((np.array(points) * (1, -1) + (0, height)) * _WIDTH / width)
    return stroked(lines, (_WIDTH, round(_WIDTH * height / width)))


def stroked(polylines: Any, size: tuple[int, int]) -> NDArray[np.uint8]:
    """White lines on black, through the points of each (n, 2) array."""
    pen = ImageDraw.Draw(image := Image.new("RGB", size))
    for points in polylines:
        pen.line(points.ravel().tolist(), "white")
    return np.asarray(image)
