"""The camera: where it stands, where it looks, and through what lens."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterizer import checks, limits
from rasterizer import transform as tf
from rasterizer.camera.distortion import placed
from rasterizer.camera.lenses import Extent, Lens, Perspective, Pinhole, Row, Rows
from rasterizer.camera.projection import Projection, as_rows, meet
from rasterizer.errors import RasterizerError
from rasterizer.limits import Size
from rasterizer.scene.rotations import checked_rows
from rasterizer.transform import Vector

Viewport = tuple[int, int, int, int]
Point = Sequence[float] | NDArray[Any]

# With the eye inside the scene, the near plane is this share of the farthest depth away.
_NEAREST = 1e-9


@dataclass(frozen=True, init=False)
class Camera:
    """Looks from `eye` at `target`, with `up` ("y", "z" or a vector) toward the picture's top.

    `stage` is where the target lands, as shares of the width and height from the top left.
    `viewport` is (x, y, width, height) in pixels: the part of the frame that the picture fills.
    """

    eye: Vector
    target: Vector
    up: Vector
    lens: Lens
    stage: tuple[float, float]
    viewport: Viewport | None

    def __init__(
        self,
        eye: Point,
        target: Point = (0, 0, 0),
        up: str | Point = (0, 1, 0),
        lens: Lens | None = None,
        *,
        stage: Point = (0.5, 0.5),
        viewport: Sequence[int] | None = None,
    ) -> None:
        checks.settle(
            self,
            eye=checks.vector("eye", eye),
            target=checks.vector("target", target),
            up=checks.axis("up", up),
            lens=Perspective() if lens is None else lens,
            stage=checks.numbers("stage", stage, 2),
            viewport=None if viewport is None else _viewport(viewport),
        )
        if self.eye == self.target:
            raise RasterizerError(f"eye and target are both {self.eye}: the camera looks nowhere")
        if not isinstance(self.lens, Lens):
            raise RasterizerError(f"lens must be a lens such as Perspective(), not {lens!r}")

    @staticmethod
    def from_yaw_pitch(
        position: Point,
        yaw: float,
        pitch: float,
        *,
        up: str | Point = (0, 1, 0),
        distance: float = 1.0,
        **options: Any,
    ) -> "Camera":
        """A camera turned by `yaw` and tilted down by `pitch`, with its target `distance` away.

        With Y up, yaw 0 looks along +Z and yaw 90 along +X. With Z up, yaw 0 looks along -Y.
        """
        eye, top = checks.vector("position", position), tf.unit(checks.axis("up", up))
        yaw, pitch = checks.number("yaw", yaw), checks.number("pitch", pitch)
        target = tf.add(eye, tf.direction(yaw, pitch, top), checks.positive("distance", distance))
        # At or past the pole, only yaw can say which way is up.
        own = tf.direction(yaw, pitch - 90, top) if tf.sin_cos(pitch)[1] < 1e-6 else top
        checks.settle(camera := Camera(eye, target, own, **options), upright=top)
        return camera

    @staticmethod
    def from_opencv(
        K: ArrayLike, R: ArrayLike, t: ArrayLike, dist: ArrayLike | None = None, **options: Any
    ) -> "Camera":
        """The camera of OpenCV's K·[R|t]. R is a matrix or a rotation vector.

        `dist` is its distortion coefficients. Pixels are those of `cv2.projectPoints` plus 0.5.
        """
        k = _flat("K", K, "a 3 x 3 camera matrix", 9)
        r = _flat("R", R, "a rotation vector of 3 numbers or a 3 x 3 matrix", 3, 9)
        shift = _flat("t", t, "3 numbers", 3)
        fx, _, cx, _, fy, cy, *last = checks.numbers("K", k, 9)
        if last != [0, 0, 1]:
            raise RasterizerError("K must end in the row (0, 0, 1); is it transposed?")
        right, down, ahead = _rotation_rows(r)
        offset = checks.vector("t", shift)
        eye = meet((*right, offset[0]), (*down, offset[1]), (*ahead, offset[2]))
        target = tf.add(eye, ahead, tf.length(offset) or 1.0)
        lens = Pinhole(fx, fy, cx + 0.5, cy + 0.5, distortion=dist)
        return Camera(eye, target, tf.scaled(down, -1), lens, **options)

    @cached_property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The picture's right and up, and the direction of view, as unit vectors in the world."""
        ahead, up = tf.unit(tf.subtract(self.target, self.eye)), tf.unit(self.up)
        right = tf.cross(ahead, up)
        if tf.length(right) < 1e-9:  # Looking along the up axis: keep the model's right.
            right = tf.ground_axes(up)[0]
        right = tf.unit(tf.add(right, ahead, -tf.dot(right, ahead)))
        return right, tf.cross(right, ahead), ahead

    @cached_property
    def upright(self) -> Vector:
        """The world's up axis. It is `up`, unless looking along it has made that turn."""
        return self.up

    @property
    def distance(self) -> float:
        return tf.length(tf.subtract(self.target, self.eye))

    @property
    def yaw(self) -> float:
        return tf.yaw_pitch(self.axes[2], tf.unit(self.up))[0]

    @property
    def pitch(self) -> float:
        return tf.yaw_pitch(self.axes[2], tf.unit(self.up))[1]

    def orbited(self, degrees: float, about: Point | None = None) -> "Camera":
        """This camera carried round the up axis through `about`, by default its target."""
        centre = self.target if about is None else checks.vector("about", about)
        axis = tf.unit(self.up)
        if (degrees := checks.number("degrees", degrees)) % 360 == 0:
            return self

        def carried(point: Vector) -> Vector:
            return tf.add(centre, tf.turned(tf.subtract(point, centre), axis, degrees))

        along_axis = tf.length(tf.cross(self.axes[2], axis)) < 1e-9
        up = tf.turned(self.axes[1], axis, degrees) if along_axis else self.up
        turned = replace(self, eye=carried(self.eye), target=carried(self.target), up=up)
        checks.settle(turned, upright=self.upright)
        return turned

    def projection(self, size: Size, bounds: NDArray[np.float64] | None = None) -> Projection:
        """The camera's matrix for a frame, with clip planes that take in `bounds` unless given."""
        frame_width, frame_height = limits.check_size(size)
        left, top, width, height = self.viewport or (0, 0, frame_width, frame_height)
        x, y, w = self.rows(self.lens, (width, height))
        across, down = left + self.stage[0] * width, top + self.stage[1] * height
        x, y, lens, distortion = _sum(x, w, across), _sum(y, w, down), self.lens, None
        window = (
            min(max(left, 0), frame_width),
            min(max(top, 0), frame_height),
            min(max(left + width, 0), frame_width),
            min(max(top + height, 0), frame_height),
        )
        if isinstance(lens, Pinhole) and lens.distortion:
            centre = across + lens.cx - width / 2, down + lens.cy - height / 2
            distortion, window = placed(lens.distortion, (lens.fx, lens.fy), centre, window)
        rows = x, y, self._reversed_z(w, bounds), w
        return Projection(self.eye, rows, window, self.axes[2], distortion)

    def rows(self, lens: Lens, extent: Extent) -> Rows:
        """A lens's x, y and w rows, turned to act on a point's offset from this eye."""
        right, up, ahead = self.axes
        world_up = tf.unit(self.up)
        upright = tf.dot(world_up, right), tf.dot(world_up, up), tf.dot(world_up, ahead)
        (rx, ry, rz), (ux, uy, uz), (ax, ay, az) = right, up, ahead
        x, y, w = [
            (a * rx + b * ux + c * ax, a * ry + b * uy + c * ay, a * rz + b * uz + c * az, d)
            for a, b, c, d in lens.rows(extent, self.distance, upright)
        ]
        return x, y, w

    def project(self, points: ArrayLike, size: Size) -> NDArray[np.float64]:
        """(n, 3) world points to (n, 2) pixels. A point behind a perspective eye gives NaN."""
        return self.projection(size).project(points)

    def unproject(
        self, pixels: ArrayLike, size: Size, depth: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """(n, 2) pixels to the (n, 3) points `depth` ahead of the eye, by default the target's."""
        places, (_, (x, y, _, w), _, _, lens) = as_rows("pixels", pixels, 2), self.projection(size)
        across, down = np.moveaxis(places if lens is None else lens.undone(places), -1, 0)
        try:
            given = np.asarray(self.distance if depth is None else depth, np.float64)
            ahead: Any = np.broadcast_to(given, across.shape)
        except (TypeError, ValueError):
            raise RasterizerError("depth must be one number, or one for each pixel") from None
        offset = meet(_sum(x, w, -across), _sum(y, w, -down), (*self.axes[2], -ahead))
        return np.stack(tf.add(self.eye, offset), -1)

    def _reversed_z(self, w: Row, bounds: NDArray[np.float64] | None) -> Row:
        """The z row: z = w on the near plane and z = 0 on the far one."""
        parallel = not any(w[:3])
        depth: Row = (*self.axes[2], 0.0) if parallel else w
        low, high = (self.target, self.target) if bounds is None else bounds.tolist()
        span = tf.subtract(high, low)
        middle = tf.dot(depth[:3], tf.add(tf.subtract(low, self.eye), span, 0.5)) + depth[3]
        reach = tf.dot((abs(depth[0]), abs(depth[1]), abs(depth[2])), span) / 2
        near, far = self.lens.near, self.lens.far
        if parallel:
            room = max(tf.length(span), 1e-9 * abs(middle)) or 1.0
            if near is None:
                start = middle if far is None else min(middle, far)
                near = start - max(room, 1e-9 * abs(start))
            if far is None:
                far = max(middle, near) + max(room, 1e-9 * abs(near))
            return *tf.scaled(depth[:3], 1 / (near - far)), far / (far - near)
        if near is None:
            near = max((middle - reach) / 2, (middle + reach) * _NEAREST, 0.0) or self.distance
            near = near if far is None else min(near, far / 2)
        slope = 0.0 if far is None else near / (far - near)
        return _sum((0.0, 0.0, 0.0, near * (1 + slope)), w, -slope)


def _sum(a: Row, b: Row, times: Any) -> Row:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2], a[3] + times * b[3]


def _viewport(viewport: Sequence[int]) -> Viewport:
    parts = checks.numbers("viewport", viewport, 4)
    x, y, width, height = map(int, parts)
    if parts != (x, y, width, height) or min(width, height) < 1:
        raise RasterizerError(
            f"viewport must be (x, y, width, height) in whole pixels and not empty, not {viewport}"
        )
    return x, y, width, height


def _flat(name: str, given: ArrayLike, wanted: str, *counts: int) -> list[float]:
    """The numbers of an array of any shape, as OpenCV nests them in many."""
    try:
        array = np.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise RasterizerError(f"{name} must be {wanted}, not {reprlib.repr(given)}") from None
    if array.size not in counts:
        found = f"of shape {array.shape}" if array.ndim else reprlib.repr(given)
        raise RasterizerError(f"{name} must be {wanted}, not {found}")
    return [float(value) for value in array.ravel()]


def _rotation_rows(values: list[float]) -> list[Vector]:
    """The rows of a rotation given as nine numbers, or as an axis scaled by radians."""
    if len(values) == 3:
        spin = checks.vector("R", values)
        axis = tf.unit(spin) if any(spin) else spin
        degrees = tf.length(spin) * (180 / np.pi)
        return [tf.turned(checks.axis("", name), axis, -degrees) for name in "xyz"]
    # Rounded rows would misplace the eye by a share of its whole distance. Averaging a matrix with
    # its inverse's transpose leads to the nearest rotation, and squares the error each time.
    rows = list(checked_rows("R", values))
    for _ in range(3):
        duals = [tf.cross(rows[k - 2], rows[k - 1]) for k in range(3)]
        volume = tf.dot(rows[0], duals[0])
        rows = [tf.scaled(tf.add(rows[k], duals[k], 1 / volume), 0.5) for k in range(3)]
    return rows
