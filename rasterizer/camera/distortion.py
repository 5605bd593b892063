"""OpenCV's model of lens distortion: the map, its inverse, and how far out it holds.

The matrix gives a pinhole's picture, in which lines are straight and visibility is found. This map
comes after. Far enough from the axis a polynomial turns back, and would bring what is outside the
view into it, so only a disc round the axis is drawn.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, F64x2, F64x2Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.transform import sin_cos

SAG = 0.03  # In pixels: how far a straight piece may stray from the curve that it stands for.
# Distances from the axis, in focal lengths, at which the map is examined: out to 88 degrees.
_RADII = np.arange(1, 994) / np.arange(1023, 30, -1)
_FARTHEST = 30_000.0  # In pixels, which keeps the disc within the guard band.
_BEYOND = 16  # Pixels round the picture that the disc takes in too.


class Model(NamedTuple):
    """The coefficients by OpenCV's names, with the sines and cosines of the sensor's two tilts."""

    k1: float
    k2: float
    p1: float
    p2: float
    k3: float
    k4: float
    k5: float
    k6: float
    s1: float
    s2: float
    s3: float
    s4: float
    sin_x: float
    cos_x: float
    sin_y: float
    cos_y: float


class Distortion(NamedTuple):
    """A model placed in a frame. The disc that is drawn is `radius` focal lengths wide each way.

    Within it, a line no longer than `straight` pixels bends by less than SAG. The last four
    are the window of the picture itself.
    """

    model: Model
    fx: float
    fy: float
    cx: float
    cy: float
    radius: float
    straight: float
    left: int
    top: int
    right: int
    bottom: int

    def applied(self, pixels: F64) -> F64:
        """Where the lens puts the (..., 2) pixels of a pinhole."""
        x, y = np.moveaxis((pixels - (self.cx, self.cy)) / (self.fx, self.fy), -1, 0)
        with np.errstate(all="ignore"):
            bent = np.stack(distorted(self.model, x, y), -1)
        return np.asarray(bent * (self.fx, self.fy) + (self.cx, self.cy))

    def undone(self, pixels: F64) -> F64:
        """The pinhole's pixels that land on these; NaN where nothing short of the fold does."""
        targets = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        found = np.empty(targets.shape)
        rows = np.ascontiguousarray(targets.reshape(-1, 2))
        _invert(self.model, _fold(self.model), rows, found.reshape(-1, 2))
        return np.asarray(found * (self.fx, self.fy) + (self.cx, self.cy))


@helper
def distorted(m: Model, x: Any, y: Any) -> tuple[Any, Any]:
    """The map itself, in focal lengths from the axis. It takes numbers or arrays."""
    rr, xy = x * x + y * y, 2 * x * y
    radial = 1 + rr * (m.k1 + rr * (m.k2 + rr * m.k3))
    radial = radial / (1 + rr * (m.k4 + rr * (m.k5 + rr * m.k6)))
    u = x * radial + m.p1 * xy + m.p2 * (rr + 2 * x * x) + rr * (m.s1 + rr * m.s2)
    v = y * radial + m.p2 * xy + m.p1 * (rr + 2 * y * y) + rr * (m.s3 + rr * m.s4)
    per_w = 1 / (m.sin_y * u - m.cos_y * m.sin_x * v + m.cos_y * m.cos_x)
    return m.cos_x * u * per_w, (m.cos_y * v - m.sin_x * m.sin_y * u) * per_w


@lru_cache(maxsize=16)
def placed(
    coefficients: tuple[float, ...],
    focal: tuple[float, float],
    centre: tuple[float, float],
    window: tuple[int, int, int, int],
) -> tuple[Distortion, tuple[int, int, int, int]]:
    """A lens's distortion, and the window of the pinhole's picture that it brings into `window`."""
    *terms, tilt_x, tilt_y = (*coefficients, *[0.0] * 10)[:14]
    tilts = (float(part) for tilt in (tilt_x, tilt_y) for part in sin_cos(tilt * (180 / np.pi)))
    lens = Distortion(model := Model(*terms, *tilts), *focal, *centre, 0.0, 0.0, *window)
    low, high = np.subtract(window[:2], _BEYOND), np.add(window[2:], _BEYOND)
    steps = np.arange(65) / 64
    sides = [(steps, 0 * steps + end) for end in (0, 1)]
    border = np.hstack([np.array(side)[::way] for side in sides for way in (1, -1)]).T
    offsets = (lens.undone(low + border * (high - low)) - centre) / focal
    radius = min(_fold(model), _FARTHEST / max(focal))
    box = np.array([(-radius, -radius), (radius, radius)])
    if not np.isnan(offsets).any():
        x, y = offsets.T
        radius = min(_fold(model), 1.05 * math.sqrt((x * x + y * y).max()))
        box = np.array([offsets.min(0), offsets.max(0)])
    left, top, right, bottom = np.floor(box * focal + centre).clip(-6e4, 6e4).ravel().tolist()
    # A line of length l, whose image has a second derivative of m, strays by m·l²/8.
    straight = math.sqrt(8 * SAG / max(_bending(model, radius) * max(focal), 1e-9)) * min(focal)
    lens = lens._replace(radius=radius, straight=min(max(straight, 0.5), 256.0))
    return lens, (int(left), int(top), int(right) + 1, int(bottom) + 1)


def _rays(count: int, radii: F64) -> tuple[F64x2, F64x2]:
    """The x and y of points at these radii, with a row for each of `count` directions."""
    sine, cosine = sin_cos(np.arange(count, dtype=np.float64) * (360 / count))
    return cosine[:, None] * radii, sine[:, None] * radii


@lru_cache(maxsize=16)
@np.errstate(all="ignore")
def _fold(model: Model) -> float:
    """The radius within which the map keeps every patch the same way up, and so is one to one."""
    x, y = _rays(32, _RADII)
    here, aside = np.array(distorted(model, x, y)), distorted(model, x - y * 1e-6, y + x * 1e-6)
    outward, onward = np.diff(here), (aside - here)[..., :-1]
    kept = (outward[0] * onward[1] > outward[1] * onward[0]).all(0)
    return float(_RADII[-1] if kept.all() else _RADII[max(int(kept.argmin()) - 1, 0)])


@np.errstate(all="ignore")
def _bending(model: Model, radius: float) -> float:
    """The greatest second derivative along any line within a radius, with some to spare."""
    (x, y), step, most = _rays(16, np.append(_RADII[radius > _RADII][::4], radius)), 1e-4, 0.0
    for a, b in (step, 0.0), (0.0, step), (0.7 * step, 0.7 * step), (0.7 * step, -0.7 * step):
        before, here, after = (np.array(distorted(model, x + k * a, y + k * b)) for k in (-1, 0, 1))
        most = max(most, float(abs(before + after - 2 * here).max()))
    return 1.5 * most / (step * step)


@kernel
def _invert(model: Model, fold: float, targets: F64x2, found: F64x2Out) -> None:
    """Newton's method from the axis. A step is halved until it helps and stays within the fold."""
    for row in range(len(targets)):
        x = y = u = v = 0.0
        goal_u, goal_v = targets[row, 0], targets[row, 1]
        miss, share = goal_u * goal_u + goal_v * goal_v, 1.0
        for _ in range(200):
            if not (miss > 1e-28 and share > 1e-9):
                break
            (a, c), (b, d) = distorted(model, x + 1e-7, y), distorted(model, x, y + 1e-7)
            a, b, c, d = a - u, b - u, c - v, d - v
            scale = share * 1e-7 / (a * d - b * c)
            to_x = x + (d * (goal_u - u) - b * (goal_v - v)) * scale
            to_y = y + (a * (goal_v - v) - c * (goal_u - u)) * scale
            to_u, to_v = distorted(model, to_x, to_y)
            left = (goal_u - to_u) * (goal_u - to_u) + (goal_v - to_v) * (goal_v - to_v)
            if left < miss and to_x * to_x + to_y * to_y <= fold * fold:
                x, y, u, v, miss, share = to_x, to_y, to_u, to_v, left, min(2 * share, 1.0)
            else:
                share /= 2
        found[row, 0], found[row, 1] = (x, y) if miss < 1e-20 else (np.nan, np.nan)
