"""A picture as geometry: what both pixels and SVG are made from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rasterizer import files
from rasterizer.camera.projection import Projection
from rasterizer.drawing.cutting import within
from rasterizer.drawing.spans import Spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.limits import Size
from rasterizer.scene.style import Style
from rasterizer.writers.stills import EXTENSIONS


@dataclass(frozen=True, eq=False)
class Drawing:
    """The visible and hidden spans of a scene, in pixels. `trace` makes one.

    `seen` and `unseen` run a pen's width past the projection's window, and include dots.
    `hull` is a box round the scene in the world.
    """

    size: Size
    style: Style
    projection: Projection = field(repr=False)
    hull: F64x2 = field(repr=False)
    seen: Spans = field(repr=False)
    unseen: Spans = field(repr=False)

    @cached_property
    def visible(self) -> NDArray[np.float64]:
        """The (n, 2, 2) ends of the visible spans. With `hidden="show"`, that is all of them."""
        return self._ends(self.seen)

    @cached_property
    def hidden(self) -> NDArray[np.float64]:
        """The (n, 2, 2) ends of the spans that lie behind a face, whether drawn or not."""
        return self._ends(self.unseen)

    def svg(self, *, units_per_mm: float | None = None) -> str:
        """The text of an SVG file, measured in pixels.

        With `units_per_mm` an orthographic drawing is at true scale: that many of the model's
        units take one millimetre of the page.
        """
        from rasterizer.writers.svg import svg

        return svg(self, units_per_mm)

    def save(self, path: files.PathLike, *, units_per_mm: float | None = None) -> Path:
        """Write SVG, PNG, JPEG or WebP, as the extension says, and return the path."""
        from rasterizer.raster.paint import draw

        extension = files.extension(path)
        if extension == ".svg":
            files.write_bytes(path, self.svg(units_per_mm=units_per_mm).encode())
            return Path(path)
        if extension not in EXTENSIONS:
            names = ", ".join([".svg", *EXTENSIONS])
            raise RasterizerError(f"a drawing's name must end in one of {names}", path)
        if units_per_mm is not None:
            raise RasterizerError("units_per_mm is only for SVG", path)
        return draw(self).save(path)

    def _repr_png_(self) -> bytes:
        from rasterizer.raster.paint import draw

        return draw(self).encode()

    def _ends(self, spans: Spans) -> NDArray[np.float64]:
        """The ends of the spans that are not dots, cut to the window."""
        points, pairs, _, _ = within(spans, self.projection.window)
        return np.asarray(points[:, :2][pairs[pairs[:, 0] != pairs[:, 1]]])
