"""A picture as geometry: what both pixels and SVG are made from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rasterizer.kernels.arrays import F64x2
from rasterizer.limits import Size
from rasterizer.model.projection import Projection
from rasterizer.model.spans import Spans
from rasterizer.model.style import Style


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

    def _ends(self, spans: Spans) -> NDArray[np.float64]:
        """The ends of the spans that are not dots, cut to the window."""
        pairs = spans.pairs[spans.pairs[:, 0] != spans.pairs[:, 1]]
        ends = spans.points[:, :2][pairs]
        for side, bound in enumerate(self.projection.window):
            beyond = (ends[..., side % 2] - bound) * (-1.0 if side < 2 else 1.0)
            span, end = np.nonzero(beyond > 0)
            outer, inner = beyond[span, end], beyond[span, 1 - end]
            share = outer / (outer - np.minimum(inner, 0.0))
            ends[span, end] += (ends[span, 1 - end] - ends[span, end]) * share[:, None]
            ends[span, end, side % 2] = bound
            ends = np.delete(ends, span[inner >= 0], axis=0)
        return ends
