"""Whether one view on a page is drawn to a scale, or only fills the page."""

from dataclasses import replace

from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.view import AnyCamera, View
from rasterizer.pages.page import Page


def is_fitted(camera: AnyCamera) -> bool:
    """Whether it leaves the height of a parallel lens to the page. A named view does, unless it
    has a lens or a framing of its own."""
    if isinstance(camera, View) and camera.name and camera.lens is None:
        return replace(camera, azimuth=None, elevation=None, up=None) == View(camera.name)
    lens = getattr(camera, "lens", None)
    return isinstance(lens, Orthographic) and lens.height is None


def is_to_scale(camera: AnyCamera, page: Page, dimensions: bool) -> bool:
    return bool(page.scale or dimensions or not page.size or is_fitted(camera))
