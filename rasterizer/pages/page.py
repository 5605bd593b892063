"""The paper that a drawing goes on, and the scale at which it does."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from rasterizer import checks, limits, paper
from rasterizer.drawing.notes import Paper
from rasterizer.errors import RasterizerError, check_choice, printable
from rasterizer.limits import Size
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import WIDTHS, Style, style_for
from rasterizer.scene.units import common_unit

MARGIN = 10.0  # In millimetres, from the paper's edge to the border.
LONGEST_TITLE = 200
_PIXELS_PER_MM = 10.0
# Paper that is cut to fit has from this many pixels along its longer side, to that many.
_FEWEST, _MOST = 2000, 8000
_HIDDEN_PEN, _DASH = "0.25mm", ("2.5mm", "1.25mm")


@dataclass(frozen=True)
class Page:
    """Paper of a `size` such as "A4", "letter-portrait", "300x200mm" or (width, height) in mm.

    With a size of None, the paper is cut to fit the drawing.

    scale: a ratio such as "2:1", or a number. By default it is the largest standard one that fits.
    unit: the model's, in place of its file's. It is millimetres if the file states none.
    dpi: of a picture in pixels. By default ten pixels make a millimetre.
    title, date: for a sheet's title block.
    """

    size: str | Sequence[float] | None = "A4"
    _: KW_ONLY
    scale: str | float | None = None
    unit: str | None = None
    dpi: float | None = None
    title: str = ""
    date: str = ""

    def __post_init__(self) -> None:
        if self.size is not None:
            checks.settle(self, size=paper.page_size(self.size))
        if self.scale is not None:
            checks.settle(self, scale=paper.scale_of(self.scale))
        if self.unit is not None:
            check_choice("unit", self.unit, MILLIMETRES)
        if self.dpi is not None:
            checks.settle(self, dpi=checks.number("dpi", self.dpi, 10, 10_000))
        for name in "title", "date":
            if len(text := str(getattr(self, name))) > LONGEST_TITLE:
                raise RasterizerError(f"{name} is past the limit of {LONGEST_TITLE} characters")
            checks.settle(self, **{name: printable(" ".join(text.split()))})

    def unit_of(self, scene: Scene) -> str:
        return self.unit or common_unit(scene)

    def fitted(
        self, needs: Callable[[float], tuple[float, float]], longest: float, what: str
    ) -> tuple[float, Paper]:
        """The scale and the paper, for a drawing that `needs` so many millimetres at each scale.

        `longest` is the longest side of any of its views, in millimetres at 1:1. An error says that
        the page is too small for `what`.
        """
        asked: Any = self.scale
        if self.size is None:
            scale = asked or 1.0
            width, height = (float(math.ceil(side)) for side in needs(scale))
            side = max(width, height)
            return scale, self.paper(
                width, height, min(max(_PIXELS_PER_MM, -(-_FEWEST // side)), _MOST / side)
            )
        width, height = paper.page_size(self.size)

        def fits(scale: float, room: Sequence[float] = (width, height)) -> bool:
            return all(n <= side * (1 + 1e-9) for n, side in zip(needs(scale), room, strict=True))

        if not (asked and fits(asked)):
            top = 1.001 * max(width, height) / longest if longest else 1.0  # A point has no size.
            scales = paper.standard_scales(min(asked or 1e12, top))
            if not (best := next(filter(fits, scales), 0.0)):
                larger = (f"A{k}" for k in range(4, -1, -1) if scales)
                name = next((n for n in larger if fits(scales[-1], paper.page_size(n))), None)
                raise RasterizerError(
                    f"a page of {width:g} x {height:g} mm is too small for {what} at any scale"
                    + (f": it fits on {name}" if name else "")
                )
            if asked:
                raise RasterizerError(
                    "at {} the drawing needs {:,.0f} x {:,.0f} mm".format(
                        paper.ratio(asked), *map(math.ceil, needs(asked))
                    )
                    + f", but the page is {width:g} x {height:g}: it fits at {paper.ratio(best)}"
                )
            asked = best
        return asked, self.paper(width, height)

    def paper(self, width: float, height: float, usual: float = _PIXELS_PER_MM) -> Paper:
        usual = min(usual, 1.5 * _MOST / max(width, height))
        return Paper(width, height, self.dpi / 25.4 if self.dpi else usual, self.title)


def page_for(page: "Page | str | Sequence[float]") -> Page:
    """Whatever was given as a page, as a `Page`."""
    return page if isinstance(page, Page) else Page(page)


def pixels_of(sheet: Paper) -> Size:
    width, height = (max(round(side * sheet.pixels_per_mm), 1) for side in sheet[:2])
    return limits.check_size((width, height))


def with_pens(style: Style, sheet: Paper) -> Style:
    """A style for a page. A width in pixels takes the nearest of the standard pens."""
    changes: dict[str, Any] = {"hidden_width": _HIDDEN_PEN, "dash": _DASH}
    for name in WIDTHS:
        if width := getattr(style, name):
            changes[name] = width if isinstance(width, str) else f"{_pen(width)}mm"
    if style.dash:
        changes["dash"] = [
            part if isinstance(part, str) else f"{part * paper.MM_PER_PIXEL:.4f}mm"
            for part in style.dash
        ]
    return style_for(replace(style, **changes), sheet.pixels_per_mm)


def _pen(pixels: float) -> float:
    if (width := pixels * paper.MM_PER_PIXEL) > paper.PENS[-1]:
        return round(width, 1)
    return min(paper.PENS, key=lambda pen: max(pen / width, width / pen))
