"""A picture as geometry, from which every format is made."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import files
from rasterizer import threads as threading
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.cutting import lines_within
from rasterizer.drawing.spans import Spans
from rasterizer.drawing.streams import Stream
from rasterizer.errors import RasterizerError
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.pipeline.frame import Frame, Picture
from rasterizer.pipeline.provenance import Origin, Sources, kinds_of, sources_of
from rasterizer.raster.paint import paint
from rasterizer.scene.units import common_unit
from rasterizer.writers.table import STILLS, VECTORS, format_named, format_of


class Ink(NamedTuple):
    """What pixels are drawn from in a crowd of hairline triangles, which hide nothing there."""

    seen: Spans
    unseen: Spans


@dataclass(frozen=True, eq=False)
class Drawing(Artwork):
    """The visible and hidden spans of a scene, in pixels. `trace` makes one."""

    origins: tuple[Origin, ...] = field(default=(), repr=False)
    ink: Ink | None = field(default=None, repr=False)

    @cached_property
    def visible(self) -> NDArray[np.float64]:
        """The (n, 2, 2) ends of the visible spans. With `hidden="show"`, that is all of them."""
        return lines_within(self.seen, self.window, 2)[0]

    @cached_property
    def hidden(self) -> NDArray[np.float64]:
        """The (n, 2, 2) ends of the spans that lie behind a face, whether drawn or not."""
        return lines_within(self.unseen, self.window, 2)[0]

    @cached_property
    def sources(self) -> Sources:
        """Where each span of `visible` came from."""
        return sources_of(self.origins, *lines_within(self.seen, self.window, 4))

    def span_kinds(self) -> NDArray[np.str_]:
        return kinds_of(self.origins, len(self.seen.pairs))

    def svg(self, *, units_per_mm: float | None = None) -> str:
        """The text of an SVG file, measured in pixels.

        With `units_per_mm` an orthographic drawing is at true scale: that many of the model's
        units take one millimetre of the page.
        """
        return self.encode("svg", units_per_mm=units_per_mm).decode()

    def encode(
        self,
        format: str = "png",
        *,
        units_per_mm: float | None = None,
        over: Picture | None = None,
        threads: int | None = None,
    ) -> bytes:
        """The bytes of a file in any still format, named by its extension."""
        if not (row := format_named(format, STILLS)).vector:
            if units_per_mm is not None:
                raise RasterizerError(f"units_per_mm is only for {', '.join(VECTORS).upper()}")
            return draw(self, over=over, threads=threads).encode(format)
        if over is not None:
            raise RasterizerError(f".{format} holds no picture to draw over: use PNG")
        if (
            row.life_size
            and units_per_mm is None
            and self.pixel
            and self.origins
            and not self.paper
        ):
            units_per_mm = 1 / MILLIMETRES[common_unit(self.origins[0].scene)]
        data: bytes = row.writer.encode(self, units_per_mm, threading.count(threads))
        return data

    def save(self, path: files.PathLike, *, units_per_mm: float | None = None) -> Path:
        """Write the format that the extension names, and return the path."""
        row = format_of(path, STILLS)
        files.write_bytes(path, self.encode(row.extensions[0], units_per_mm=units_per_mm))
        if row.life_size and self.origins and not (self.pixel or self.notes):
            logging.getLogger("rasterizer").warning(
                "%s is in perspective, so it has no true size: for 1:1, "
                "draw it with on_page(..., page=Page(None))",
                path,
            )
        return Path(path)

    def _repr_png_(self) -> bytes:
        return self.encode()


def draw(drawing: Drawing, *, over: Picture | None = None, threads: int | None = None) -> Frame:
    """Turn a drawing into pixels, on the style's background or `over` a copy of a picture."""
    if not isinstance(drawing, Drawing):
        raise RasterizerError(
            f"draw takes the Drawing that trace gives, not {type(drawing).__name__}"
        )
    return painted(drawing, (), over, threads)


def painted(
    drawing: Drawing, streams: Sequence[Stream], over: Picture | None, threads: int | None
) -> Frame:
    """The same, with more spans for each run."""
    if drawing.ink:
        drawing = replace(drawing, seen=drawing.ink.seen, unseen=drawing.ink.unseen, crowded=True)
    if over is None:
        dpi = drawing.paper and drawing.paper.pixels_per_mm * 25.4
        return Frame._drawn(paint(drawing, None, threading.count(threads), streams), None, dpi)
    if (backdrop := Frame(over)).size != drawing.size:  # type: ignore[arg-type]
        sizes = *backdrop.size, *drawing.size
        raise RasterizerError(
            "the picture to draw over is {}x{}, but the drawing is {}x{}".format(*sizes),
            over if isinstance(over, str | os.PathLike) else None,
        )
    pixels = paint(drawing, backdrop.pixels, threading.count(threads), streams)
    return Frame(pixels, profile=backdrop.profile)
