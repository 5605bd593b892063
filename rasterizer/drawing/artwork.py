"""A traced picture: its spans and their pens, with nothing left of the scene or the camera."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.projection import Window
from rasterizer.drawing.fading import DepthRange
from rasterizer.drawing.notes import Note, Paper
from rasterizer.drawing.solids import Solid
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2
from rasterizer.limits import Size
from rasterizer.scene.style import Style


@dataclass(frozen=True, eq=False)
class Artwork:
    """`seen` and `unseen` run a pen's width past the `window`, and include dots.

    `pixel` is a pixel's width and height in the model's units, under a parallel lens.
    `depths` is there if the style has a depth cue. `notes` lie over all else, and `paper` is
    there if the drawing is on a page. `solids` lie under all else: one for each filled view.
    If a pen has a `cmap`, `tints` has a row for each span of `seen` and of `unseen`.
    `wireframe` says that some object has all its edges drawn, and not only feature lines.
    `crowded` says that sampling has broken edges into many spans, as in hair or a heap of parts.
    """

    size: Size
    style: Style
    window: Window = field(repr=False)
    seen: Spans = field(repr=False)
    unseen: Spans = field(repr=False)
    pixel: tuple[float, float] | None = field(default=None, repr=False)
    depths: DepthRange | None = field(default=None, repr=False)
    notes: tuple[Note, ...] = field(default=(), repr=False)
    paper: Paper | None = None
    solids: tuple[Solid, ...] = field(default=(), repr=False)
    tints: tuple[F64x2, F64x2] | None = field(default=None, repr=False)
    wireframe: bool = field(default=True, repr=False)
    crowded: bool = field(default=False, repr=False)

    def span_kinds(self) -> NDArray[np.str_]:
        """The kind of line that each of the `seen` spans is."""
        return np.full(len(self.seen.pairs), "edge")
