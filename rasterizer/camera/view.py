"""A camera that is yet to be framed."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from rasterizer import checks, limits
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera, Point
from rasterizer.camera.camera2d import Camera2D
from rasterizer.camera.framing import framed
from rasterizer.camera.lenses import Lens, Orthographic, Perspective, Pinhole
from rasterizer.camera.view_names import DEFAULT_ANGLES, VIEWS
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.scene.scene import Scene, Subject


@dataclass(frozen=True)
class View:
    """Says from which side to look, and leaves the rest to follow from what is drawn.

    name: "front", "back", "left", "right" (or "side"), "top", "bottom" or "iso".
    azimuth, elevation: degrees from the front toward the right, and above the horizon.
    zoom: how many times as large as the fitted picture.
    eye, target, up, lens, stage, viewport: as for `Camera`. `up` defaults to the file's up axis.
    """

    name: str | None = None
    _: KW_ONLY
    azimuth: float | None = None
    elevation: float | None = None
    zoom: float = 1.0
    eye: Point | None = None
    target: Point | None = None
    up: str | Point | None = None
    lens: Lens | None = None
    stage: Point = (0.5, 0.5)
    viewport: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if self.name is not None:
            check_choice("view", self.name, VIEWS)
        if self.azimuth is not None:
            checks.settle(self, azimuth=checks.number("azimuth", self.azimuth))
        if self.elevation is not None:
            checks.settle(self, elevation=checks.number("elevation", self.elevation, -90, 90))
        for name in ("eye", "target"):
            if (point := getattr(self, name)) is not None:
                checks.settle(self, **{name: checks.vector(name, point)})
        if self.up is not None:
            checks.settle(self, up=checks.axis("up", self.up))
        trial = Camera((0, 0, 1), lens=self.lens, stage=self.stage, viewport=self.viewport)
        zoom = checks.number("zoom", checks.positive("zoom", self.zoom), 1e-6, 1e6)
        checks.settle(self, zoom=zoom, stage=trial.stage, viewport=trial.viewport)
        if self.eye is not None and (self.name, self.azimuth, self.elevation) != (None,) * 3:
            raise RasterizerError("give an eye, or a view, azimuth and elevation, not both")
        if self.eye is None and isinstance(self.lens, Pinhole):
            raise RasterizerError("a calibrated lens needs an eye")

    def fit(
        self,
        subject: Subject,
        size: Size = DEFAULT_SIZE,
        *,
        turning: bool = False,
        times: Iterable[float] = (),
    ) -> Camera:
        """The camera that shows all of the subject, as large as it will go.

        With `turning` that holds all the way round `Camera.orbited`, and with `times` it holds
        at each of those moments.
        """
        scene, size = Scene.of(subject), limits.check_size(size)
        moments = tuple(times) if scene.moves else ()
        boxes = np.array([scene.at(time).bounds for time in moments] or [scene.bounds])
        low, high = (
            checks.vector("bounds", end) for end in (boxes[:, 0].min(0), boxes.max((0, 1)))
        )
        span = tf.subtract(high, low)
        target = tf.add(low, span, 0.5) if self.target is None else checks.vector("", self.target)
        up = checks.axis("up", (scene.up or "y") if self.up is None else self.up)
        lens = self.lens or Perspective()
        # A lone point has no size to frame, and a speck far away must not vanish in rounding.
        diagonal = max(tf.length(span), 1e-12 * tf.length(target)) or 1.0

        if self.eye is None:
            back = self._direction(tf.unit(up))
        else:
            camera = Camera(self.eye, target, up, lens, stage=self.stage, viewport=self.viewport)
            back = tf.scaled(camera.axes[2], -1.0)
        if self.eye is None or (isinstance(lens, Orthographic) and lens.height is None):
            aim = Camera(back, (0, 0, 0), up, lens, stage=self.stage, viewport=self.viewport)
            scenes = (scene.at(time) for time in moments or (0.0,))
            centring = self.eye is None and self.target is None
            fitted = framed(aim, scenes, size, target, diagonal, centring=centring, turning=turning)
            camera = fitted if self.eye is None else replace(camera, lens=fitted.lens)
        return camera if self.zoom == 1 else replace(camera, lens=camera.lens.zoomed(self.zoom))

    def _direction(self, up: tf.Vector) -> tf.Vector:
        """The unit vector from the target to the eye."""
        azimuth, elevation = DEFAULT_ANGLES if self.name is None else VIEWS[self.name]
        if self.name is None and self.elevation in (-90, 90):
            azimuth = 0.0
        azimuth = azimuth if self.azimuth is None else self.azimuth
        elevation = elevation if self.elevation is None else self.elevation
        if abs(elevation) == 90 and azimuth % 360:  # Exactly at a pole the azimuth would be lost.
            elevation *= 1 - 1e-7
        return tf.direction(azimuth, -elevation, up)


AnyCamera = Camera | Camera2D | View | None
_DEFAULT = View()


def camera_for(camera: AnyCamera, subject: Subject, size: Size) -> Camera:
    """Whatever was given as a camera, as a `Camera`."""
    if isinstance(camera, Camera):
        return camera
    if isinstance(camera, Camera2D):
        return camera.camera
    if camera is None or isinstance(camera, View):
        return (camera or _DEFAULT).fit(subject, size)
    raise RasterizerError(f"camera must be a Camera, Camera2D, View or None, not {camera!r}")
