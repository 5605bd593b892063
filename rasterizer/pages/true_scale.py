"""Whether one view on a page is drawn to a scale, or only fills the page."""

from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.view import AnyCamera
from rasterizer.pages.page import Page


def is_fitted(camera: AnyCamera) -> bool:
    """Whether its lens is parallel, and leaves its height to the page."""
    lens = getattr(camera, "lens", None)
    return isinstance(lens, Orthographic) and lens.height is None


def is_to_scale(camera: AnyCamera, page: Page, dimensions: bool) -> bool:
    return bool(page.scale or dimensions or not page.size or is_fitted(camera))
