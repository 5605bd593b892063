"""Where someone stands and looks: the state that the controllers change."""

from dataclasses import KW_ONLY, dataclass

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.motion.shots import Shot
from rasterizer.transform import Vector


@dataclass(frozen=True)
class Pilot:
    """An eye with a yaw and pitch as in `Camera.from_yaw_pitch`, and the shots it has fired.

    By default it looks down -Z with Y up, and along +Y with `up="z"`. Pitch stops at ±90°.
    """

    position: Vector = (0.0, 0.0, 0.0)
    yaw: float = 180.0
    pitch: float = 0.0
    _: KW_ONLY
    up: Vector = (0.0, 1.0, 0.0)
    seconds: float = 0.0
    shots: tuple[Shot, ...] = ()

    def __post_init__(self) -> None:
        checks.settle(
            self,
            position=checks.vector("position", self.position),
            yaw=checks.number("yaw", self.yaw) % 360,
            pitch=min(max(checks.number("pitch", self.pitch), -90.0), 90.0),
            up=tf.unit(checks.axis("up", self.up)),
        )

    @staticmethod
    def behind(camera: Camera, up: Vector | None = None) -> "Pilot":
        """The pilot who sees what the camera sees, in a world whose up is by default its own."""
        top = tf.unit(camera.up if up is None else up)
        right, _, ahead = camera.axes
        # The picture's right gives the yaw even when the view runs along the up axis.
        yaw, pitch = tf.yaw_pitch(tf.cross(top, right), top)[0], tf.yaw_pitch(ahead, top)[1]
        return Pilot(camera.eye, yaw, pitch, up=top)

    @property
    def direction(self) -> Vector:
        """The unit vector along the view."""
        return tf.direction(self.yaw, self.pitch, self.up)

    @property
    def right(self) -> Vector:
        return tf.direction(self.yaw - 90, 0.0, self.up)

    def camera(self, like: Camera | None = None) -> Camera:
        """This view, with the lens, staging, viewport and distance to the target of `like`."""
        like = like or Camera((0, 0, 1))
        return Camera.from_yaw_pitch(
            self.position,
            self.yaw,
            self.pitch,
            up=self.up,
            distance=like.distance,
            lens=like.lens,
            stage=like.stage,
            viewport=like.viewport,
        )
