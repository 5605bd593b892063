"""How large a drawing is on paper, for the formats that are measured in millimetres."""

from typing import NamedTuple

from rasterizer import checks
from rasterizer.drawing.artwork import Artwork
from rasterizer.errors import RasterizerError
from rasterizer.paper import MM_PER_PIXEL


class Measure(NamedTuple):
    """The width and height of the page and of a pixel, in millimetres."""

    size: tuple[float, float]
    pixel: tuple[float, float]

    @property
    def decimals(self) -> int:
        """How many it takes to place a point within a hundredth of a pixel."""
        return next(n for n in range(3, 12) if min(self.pixel) * 10**n >= 100)


def measured(artwork: Artwork, units_per_mm: float | None) -> Measure | None:
    """By its paper, or at true scale. None for a drawing that has only pixels."""
    if (paper := artwork.paper) is not None:
        if units_per_mm is not None:
            raise RasterizerError("units_per_mm cannot be used on a page, which has its own scale")
        return Measure((paper.width, paper.height), (1 / paper.pixels_per_mm,) * 2)
    if units_per_mm is None:
        return None
    units_per_mm = checks.positive("units_per_mm", units_per_mm)
    if artwork.pixel is None:
        raise RasterizerError("true scale needs an orthographic lens: perspective has no one scale")
    across, down = (side / units_per_mm for side in artwork.pixel)
    if not 1e-8 <= min(across, down) <= max(across, down) <= 1e4:
        raise RasterizerError(
            f"with units_per_mm={units_per_mm:g} a pixel would be {down:g} mm: "
            "it must be from 1e-08 to 10000"
        )
    return _of_pixels(artwork, across, down)


def on_paper(artwork: Artwork, units_per_mm: float | None) -> Measure:
    """As `measured`, with plain pixels at the size that CSS gives them."""
    return measured(artwork, units_per_mm) or _of_pixels(artwork, MM_PER_PIXEL, MM_PER_PIXEL)


def _of_pixels(artwork: Artwork, across: float, down: float) -> Measure:
    return Measure((artwork.size[0] * across, artwork.size[1] * down), (across, down))
