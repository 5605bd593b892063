"""Lenses: how a point in front of the eye lands in the picture.

A lens gives three rows that act on (right, up, ahead, 1), measured from the eye. The point lands
(x/w, y/w) pixels right of and below the place where the view's axis meets the picture.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from rasterizer import checks
from rasterizer.errors import RasterizerError
from rasterizer.transform import Vector, atan2, sin_cos, tan

Row = tuple[float, float, float, float]
Rows = tuple[Row, Row, Row]
Extent = tuple[float, float]

DEFAULT_FOV = 30.0


@dataclass(frozen=True, kw_only=True)
class Lens:
    """What all lenses share. A clip distance left as None follows from the scene."""

    near: float | None = None
    far: float | None = None

    def __post_init__(self) -> None:
        check = checks.number if isinstance(self, Orthographic) else checks.positive
        near = None if self.near is None else check("near", self.near)
        far = None if self.far is None else check("far", self.far)
        if near is not None and far is not None and far <= near:
            raise RasterizerError(f"far ({far:g}) must be beyond near ({near:g})")
        checks.settle(self, near=near, far=far)

    def rows(self, extent: Extent, distance: float, upright: Vector) -> Rows:
        """The x, y and w rows for a picture of this extent in pixels.

        The target is `distance` ahead, and `upright` is the world's up axis as the eye sees it.
        """
        raise NotImplementedError

    def zoomed(self, zoom: float) -> Self:
        """The lens that shows everything `zoom` times as large."""
        raise NotImplementedError


@dataclass(frozen=True)
class Perspective(Lens):
    """A lens given by its vertical field of view, or by `focal`: the k in x' = k·x/z, in pixels.

    `keystone` keeps vertical edges vertical under a tilted camera.
    """

    fov: float | None = None
    _: KW_ONLY
    focal: float | None = None
    keystone: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.settle(self, keystone=checks.flag("keystone", self.keystone))
        if self.focal is None:
            fov = checks.number("fov", DEFAULT_FOV if self.fov is None else self.fov)
            if not 1e-9 < fov < 180:
                raise RasterizerError(f"fov must be between 0 and 180 degrees, not {fov:g}")
            checks.settle(self, fov=fov)
        elif self.fov is None:
            checks.settle(self, focal=checks.positive("focal", self.focal))
        else:
            raise RasterizerError("give fov or focal, not both")

    def rows(self, extent: Extent, distance: float, upright: Vector) -> Rows:
        k = self.focal or extent[1] / 2 / tan((self.fov or DEFAULT_FOV) / 2)
        w: Row = (0.0, 0.0, 1.0, 0.0)
        x, y, tilt = upright
        if self.keystone and x * x + y * y > 1e-12:
            # The depth the point would have if slid along the up axis to the target's height.
            w = (-tilt * x, -tilt * y, x * x + y * y, tilt * tilt * distance)
        return (k, 0.0, 0.0, 0.0), (0.0, -k, 0.0, 0.0), w

    def zoomed(self, zoom: float) -> Self:
        if self.fov is None:
            return replace(self, focal=(self.focal or 1.0) * zoom)
        return replace(self, fov=2 * atan2(tan(self.fov / 2), zoom))


@dataclass(frozen=True)
class Orthographic(Lens):
    """A parallel lens that shows `height` world units from top to bottom.

    Pixels are square unless `width` is given too. With no height, a `View` fits it to the scene,
    and a `Camera` shows what the default perspective lens would show at the target.
    """

    height: float | None = None
    _: KW_ONLY
    width: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("height", "width"):
            if (value := getattr(self, name)) is not None:
                checks.settle(self, **{name: checks.positive(name, value)})
        if self.height is None and self.width is not None:
            raise RasterizerError("an orthographic lens with a width needs a height too")

    def rows(self, extent: Extent, distance: float, upright: Vector) -> Rows:
        ky = extent[1] / (self.height or 2 * distance * tan(DEFAULT_FOV / 2))
        kx = extent[0] / self.width if self.width else ky
        across, up = self._slant()
        return (
            (kx, 0.0, kx * across, -kx * across * distance),
            (0.0, -ky, -ky * up, ky * up * distance),
            (0.0, 0.0, 0.0, 1.0),
        )

    def zoomed(self, zoom: float) -> Self:
        height, width = (side and side / zoom for side in (self.height, self.width))
        return replace(self, height=height, width=width)

    def _slant(self) -> tuple[float, float]:
        return 0.0, 0.0


@dataclass(frozen=True, kw_only=True)
class Oblique(Orthographic):
    """A parallel lens in which a point z behind the target shifts by k·z·(cos angle, sin angle).

    k = 1 is the cavalier projection and k = 0.5 the cabinet projection.
    """

    k: float = 0.5
    angle: float = 45.0

    def __post_init__(self) -> None:
        super().__post_init__()
        k, angle = checks.number("k", self.k, -100, 100), checks.number("angle", self.angle)
        checks.settle(self, k=k, angle=angle)

    def _slant(self) -> tuple[float, float]:
        sine, cosine = sin_cos(self.angle)
        return self.k * cosine, self.k * sine


@dataclass(frozen=True)
class Pinhole(Lens):
    """A calibrated lens: focal lengths and principal point in pixels, with centres at +0.5.

    `distortion` is OpenCV's 4, 5, 8, 12 or 14 coefficients.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    _: KW_ONLY
    distortion: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.settle(self, fx=checks.positive("fx", self.fx), fy=checks.positive("fy", self.fy))
        checks.settle(self, cx=checks.number("cx", self.cx), cy=checks.number("cy", self.cy))
        if self.distortion is not None:
            checks.settle(self, distortion=_coefficients(self.distortion))

    def rows(self, extent: Extent, distance: float, upright: Vector) -> Rows:
        return (
            (self.fx, 0.0, self.cx - extent[0] / 2, 0.0),
            (0.0, -self.fy, self.cy - extent[1] / 2, 0.0),
            (0.0, 0.0, 1.0, 0.0),
        )

    def zoomed(self, zoom: float) -> Self:
        return replace(self, fx=self.fx * zoom, fy=self.fy * zoom)


def _coefficients(given: Any) -> tuple[float, ...] | None:
    """A row or a column of them. None at all, or all zeros, is no distortion."""
    try:
        values = np.ravel(given).tolist()
    except ValueError:
        values = [given]
    if len(values) not in (0, 4, 5, 8, 12, 14):
        raise RasterizerError(
            f"distortion must be OpenCV's 4, 5, 8, 12 or 14 coefficients, not {len(values)}"
        )
    terms = checks.numbers("distortion", values, len(values))
    for tilt in terms[12:]:
        checks.number("each tilt of distortion", tilt, -1, 1)
    return terms if any(terms) else None
