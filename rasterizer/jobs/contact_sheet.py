"""One image with a labelled thumbnail of each picture in a batch."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rasterizer import files, limits
from rasterizer.camera.camera2d import Camera2D
from rasterizer.color import Color, rgba
from rasterizer.drawing.lettering import lettered
from rasterizer.errors import RasterizerError
from rasterizer.jobs.recipe import check_background
from rasterizer.limits import Size
from rasterizer.mesh.mesh import Mesh
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import render
from rasterizer.readers import images
from rasterizer.scene.style import Style
from rasterizer.writers.table import RASTERS, format_of

# Thumbnails shrink from the largest to the smallest to keep the sheet near this many pixels wide.
_LARGEST, _SMALLEST, _WIDTH = 256, 96, 4096
_FAILED = "#f03e3e"


class ContactSheet:
    """Has a cell for each label, in rows. `add` fills the next one."""

    def __init__(self, path: Path, labels: list[str], picture: Size, style: Style) -> None:
        check_background(style, format_of(path, RASTERS))
        if len(labels) > limits.CONTACT_SHEET:
            raise RasterizerError(
                f"{len(labels):,} pictures is past the limit of {limits.CONTACT_SHEET:,} "
                "for a contact sheet",
                path,
            )
        columns = math.isqrt(len(labels) - 1) + 1
        side = min(max(_WIDTH // columns, _SMALLEST), _LARGEST)
        width, height = (max(side * length // max(picture), 1) for length in picture)
        self.thumbnail = width, height
        self._path, self._style, self._cells = path, style, enumerate(labels)
        # A letter is as wide as it is high, and is sharp at a multiple of 6 pixels.
        self._letter = 12 if 12 * (max(map(len, labels)) + 1) <= side else 6
        shape = math.ceil(len(labels) / columns), height + 3 * self._letter, columns, side, 4
        self._pixels = np.full(shape, rgba(style.background), np.uint8)

    def add(self, thumbnail: Frame | None) -> None:
        """With None, the cell says that its model failed."""
        index, label = next(self._cells)
        row, column = divmod(index, self._pixels.shape[2])
        cell, (width, height) = self._pixels[row, :, column], self.thumbnail
        if thumbnail is None:
            self._write(cell[:height], "failed", _FAILED)
        else:
            left = (cell.shape[1] - width) // 2
            cell[:height, left : left + width] = thumbnail.pixels
        self._write(
            cell[height : height + 2 * self._letter],
            label,
            self._style.color if thumbnail else _FAILED,
        )

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Write it when the block ends. A file that cannot be made is refused before it begins."""
        with files.replacing(self._path) as temporary, temporary.open("wb") as file:
            yield
            rows, height, columns, width, _ = self._pixels.shape
            frame = Frame(self._pixels.reshape(rows * height, columns * width, 4))
            file.write(frame.encode(format_of(self._path, RASTERS).extensions[0]))

    def _write(self, area: images.Pixels, text: str, color: Color) -> None:
        """Fill an area with a line of text. Of a long one, the end is kept."""
        height, width, _ = area.shape
        room = width // self._letter - 1
        strokes = lettered(text if len(text) <= room else f"..{text[2 - room :]}")
        if len(strokes):
            corner = width // 2 + 0.5, (height - self._letter) // 2 + 0.5
            ends = np.dstack(
                [(strokes * self._letter + corner) * (1, -1), np.zeros((len(strokes), 2))]
            )
            camera = Camera2D(center=(width / 2, -height / 2), width=width, height=height)
            style = Style(color=color, background=self._style.background, hidden="show")
            area[:] = render(Mesh.from_segments(ends), camera, style, size=(width, height)).pixels
