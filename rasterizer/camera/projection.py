"""A camera boiled down to one matrix: all that clipping and visibility know about it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterizer.camera.distortion import Distortion
from rasterizer.camera.lenses import Row
from rasterizer.errors import RasterizerError
from rasterizer.transform import Vector, add, cross, dot, length, scaled, unit

Window = tuple[int, int, int, int]


class DepthFormula(NamedTuple):
    """How far along the view from the eye a point at (x, y) with reversed-Z depth z is:

    (per_x·x + per_y·y + per_z·z + constant) / (below_per_z·z + below)
    """

    per_x: float
    per_y: float
    per_z: float
    constant: float
    below_per_z: float
    below: float


class Projection(NamedTuple):
    """`clip_from_offset` takes a point's offset from `origin` to (x, y, z, w).

    The point lands on pixel (x/w, y/w). Its reversed-Z depth z/w is 1 on the near plane and 0 on
    the far one: floats are densest near 0, where perspective crowds the depths. Offsets are taken
    first so that a scene far from the world's origin loses no precision.
    """

    origin: Vector
    clip_from_offset: tuple[Row, Row, Row, Row]
    window: Window  # left, top, right, bottom: the pixels that may be drawn
    ahead: Vector  # The direction of view.
    distortion: Distortion | None = None  # It comes last, and brings `window` into the picture.

    @property
    def picture_window(self) -> Window:
        return self.window if self.distortion is None else self.distortion[-4:]

    @property
    def eye(self) -> tuple[float, float, float, float]:
        """Where all rays meet, as a homogeneous point. Its w is 0 if they are parallel."""
        x, y, z, w = self.clip_from_offset
        if not any(w[:3]):
            along = cross(x[:3], y[:3])
            return *scaled(along, 1.0 if dot(along, z[:3]) > 0 else -1.0), 0.0
        return *add(self.origin, meet(x, y, w)), 1.0

    @property
    def pixel(self) -> tuple[float, float] | None:
        """A pixel's width and height in the world, if rays are parallel."""
        if any(self.clip_from_offset[3][:3]):
            return None
        x, y, z, _ = (row[:3] for row in self.clip_from_offset)
        # Only a row's part across the view counts: an oblique lens adds a part along it.
        return 1 / length(cross(x, unit(z))), 1 / length(cross(y, unit(z)))

    def pixel_lengths(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """About how long a pixel is in the world at each of (n, 3) points."""
        _, y, z, w = self.clip_from_offset
        offsets = (points - self.origin) * w[:3]
        depths = abs(offsets[:, 0] + offsets[:, 1] + offsets[:, 2] + w[3])
        return np.asarray(depths / length(cross(y[:3], unit(w[:3] if any(w[:3]) else z[:3]))))

    @property
    def depth_formula(self) -> DepthFormula:
        x, y, z, w = self.clip_from_offset
        third = w if any(w[:3]) else z
        # The direction of view is a·x + b·y + c·third, so depth is that mix of a point's clip
        # coordinates, less the same mix of the rows' constants.
        a, b, c = meet(*zip(x[:3], y[:3], third[:3], scaled(self.ahead, -1.0), strict=True))
        rest = -(a * x[3] + b * y[3] + c * third[3])
        if third is z:
            return DepthFormula(a, b, c, rest, 0.0, 1.0)
        # Under a perspective lens the z row is slope·w + offset, so 1/w is linear in z/w.
        slope = dot(z[:3], w[:3]) / dot(w[:3], w[:3])
        per_z = 1 / (z[3] - slope * w[3])
        return DepthFormula(a, b, rest * per_z, c - rest * slope * per_z, per_z, -slope * per_z)

    def depths(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far along the view from the eye points are, from their (x, y, z/w, 1/w)."""
        (x, y, z, per_w), f = np.moveaxis(points, -1, 0), self.depth_formula
        return np.asarray((f.per_x * x + f.per_y * y + f.per_z * z + f.constant) / per_w)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixels of world points; NaN for a point that is not in front of the eye."""
        offset = np.moveaxis(as_rows("points", points, 3) - self.origin, -1, 0)
        x, y, _, w = (dot(row[:3], offset) + row[3] for row in self.clip_from_offset)  # type: ignore[arg-type]
        pixels: NDArray[np.float64] = np.stack([x, y], -1) / np.where(w > 0, w, np.nan)[..., None]
        return pixels if self.distortion is None else self.distortion.applied(pixels)


def meet(a: Row, b: Row, c: Row) -> Vector:
    """The point where three planes meet, by Cramer's rule. Their parts may be arrays."""
    bc, ca, ab = cross(b[:3], c[:3]), cross(c[:3], a[:3]), cross(a[:3], b[:3])
    return scaled(add(add(scaled(bc, a[3]), ca, b[3]), ab, c[3]), -1.0 / dot(a[:3], bc))


def as_rows(name: str, values: ArrayLike, *widths: int) -> NDArray[np.float64]:
    """Floats whose last dimension is one of `widths`."""
    shapes = " or ".join(f"(n, {width})" for width in widths)
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise RasterizerError(f"{name} must be numbers of shape {shapes}") from None
    if array.ndim == 0 or array.shape[-1] not in widths:
        raise RasterizerError(f"{name} must have shape {shapes}, not {array.shape}")
    return array
