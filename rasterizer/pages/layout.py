"""A sheet, a page or a figure, as settings that any number of models can be drawn with.

Every job has a layout, so the code that draws one is imported only when it is used.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from rasterizer import checks
from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.view import AnyCamera, View, camera_for
from rasterizer.color import Color, rgba
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.pages.page import LONGEST_TITLE, Page, page_for
from rasterizer.pages.true_scale import is_fitted
from rasterizer.pipeline.drawing import Drawing
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import FILL_WORDS, Style
from rasterizer.writers.table import Format

_NO_PAGE = Page(None)


@dataclass(frozen=True)
class Layout:
    """With `views` it is a sheet, and otherwise one view. See `sheet` and `on_page`, and for the
    figure `section`, `exploded` and `highlighted`.

    `page` is used if `paged`, which by default it is if given. Otherwise it only holds the model's
    unit, and what a title block would say.
    """

    views: tuple[str, ...] = ()
    page: Page = _NO_PAGE
    _: KW_ONLY
    paged: bool | None = None
    dimensions: bool = False
    section: Any = None
    projection: str = "third"
    explode: float = 0.0
    highlight: tuple[str, ...] = ()
    highlight_color: Color | None = None

    def __post_init__(self) -> None:
        checks.settle(
            self, views=tuple(checks.names("views", self.views)), page=page_for(self.page)
        )
        checks.settle(self, highlight=tuple(checks.names("highlight", self.highlight)))
        if self.highlight_color is not None:
            checks.settle(self, highlight_color=rgba(self.highlight_color, "highlight_color"))
        if self.paged is None:
            checks.settle(self, paged=self.page is not _NO_PAGE)

    def __bool__(self) -> bool:
        """Whether this is more than a plain picture."""
        return bool(self.views or self.has_page)

    @property
    def has_page(self) -> bool:
        """One view with dimensions always has, as their sizes are in millimetres."""
        return bool(self.paged or (self.dimensions and not self.views))

    @property
    def has_figure(self) -> bool:
        return bool(self.highlight or self.explode or self.section is not None)

    def figure(
        self, scene: Scene, camera: AnyCamera, style: Style, seconds: float | None = None
    ) -> Scene:
        """The scene highlighted, cut open toward the camera, and exploded: at once, or over so many
        `seconds`. A sheet makes its own cut."""
        if not self.has_figure:
            return scene
        from rasterizer.figures.exploding import exploded
        from rasterizer.figures.highlighting import HIGHLIGHT, highlighted
        from rasterizer.figures.sections import section

        if self.highlight:
            fill = None if style.fill is None or style.fill in FILL_WORDS else style.fill
            color = self.highlight_color or HIGHLIGHT
            scene = highlighted(scene, *self.highlight, color=color, fill=fill)
        if self.section is not None and not self.views:
            scene = section(scene, self.section, toward=camera_for(camera, scene, DEFAULT_SIZE))
        return exploded(scene, self.explode, seconds=seconds) if self.explode else scene

    def titled(self, title: str) -> "Layout":
        return (
            self
            if self.page.title
            else replace(self, page=replace(self.page, title=title[: LONGEST_TITLE // 4]))
        )

    def suited(self, format: Format, camera: AnyCamera, sized: bool) -> "Layout":
        """On the paper that a format takes when nothing is said. `sized` says that pixels were."""
        if format.life_size:  # It has no pixels, and perspective has no size.
            lens = getattr(camera, "lens", None)
            if not self.paged:
                return replace(self, paged=lens is None or isinstance(lens, Orthographic))
            unasked = isinstance(camera, View) and camera.eye is None and lens is None
            fitted = camera is None or unasked or is_fitted(camera)
            if fitted and not (self.views or self.page.scale):  # No title block would state it.
                return replace(self, page=replace(self.page, scale=1))
        if format.page and not (self.paged or sized):
            return replace(self, paged=True, page=replace(self.page, size=format.page))
        return self

    def trace(
        self, scene: Scene, camera: AnyCamera, style: Style, size: Size | None, threads: int | None
    ) -> Drawing:
        from rasterizer.pages.sheet import sheet
        from rasterizer.pages.single_view import on_page

        options: dict[str, Any] = {"dimensions": self.dimensions, "threads": threads}
        if not self.views:
            return on_page(scene, camera, style, page=self.page, **options)
        options |= {"page": self.page} if self.paged else {"size": size, "unit": self.page.unit}
        options |= {"section": self.section, "projection": self.projection}
        return sheet(scene, self.views, style, up=getattr(camera, "up", None), **options)
