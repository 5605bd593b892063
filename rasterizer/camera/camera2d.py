"""The 2D camera: a parallel view of the XY plane, with y running up."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterizer import checks
from rasterizer.camera.camera import Camera, Viewport
from rasterizer.camera.lenses import Orthographic
from rasterizer.camera.projection import as_rows
from rasterizer.limits import Size


@dataclass(frozen=True)
class Camera2D:
    """Shows width·zoom by height·zoom world units round `center`, so zoom 2 shows twice as much."""

    center: tuple[float, float]
    width: float
    height: float
    zoom: float = 1.0
    _: KW_ONLY
    viewport: Viewport | None = None

    def __post_init__(self) -> None:
        sides = {
            name: checks.positive(name, vars(self)[name]) for name in ("width", "height", "zoom")
        }
        checks.settle(self, center=checks.numbers("center", self.center, 2), **sides)
        checks.settle(self, viewport=self.camera.viewport)

    @staticmethod
    def from_bounds(
        left: float, right: float, bottom: float, top: float, *, viewport: Viewport | None = None
    ) -> "Camera2D":
        """The camera that shows exactly this rectangle."""
        left, right, bottom, top = checks.numbers("bounds", (left, right, bottom, top), 4)
        width = checks.positive("right - left", right - left)
        height = checks.positive("top - bottom", top - bottom)
        return Camera2D(((left + right) / 2, (bottom + top) / 2), width, height, viewport=viewport)

    @property
    def camera(self) -> Camera:
        """The same view as a 3D camera, which looks down the Z axis."""
        lens = Orthographic(self.height * self.zoom, width=self.width * self.zoom)
        eye = (*self.center, self.height)
        return Camera(eye, (*self.center, 0), lens=lens, viewport=self.viewport)

    def project(self, points: ArrayLike, size: Size) -> NDArray[np.float64]:
        """(n, 2) or (n, 3) world points to (n, 2) pixels."""
        flat = as_rows("points", points, 2, 3)[..., :2]
        return self.camera.project(np.insert(flat, 2, 0.0, axis=-1), size)

    def unproject(self, pixels: ArrayLike, size: Size) -> NDArray[np.float64]:
        """(n, 2) pixels to (n, 3) points on the plane z = 0."""
        return self.camera.unproject(pixels, size)

    def touch(self, pixels: ArrayLike, size: Size) -> NDArray[np.float64]:
        """The world (x, y) under a touch or click."""
        return self.unproject(pixels, size)[..., :2]
