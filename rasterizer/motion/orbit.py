"""The orbit controller: (camera, gesture) -> camera."""

from dataclasses import dataclass, replace

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import DEFAULT_FOV, Orthographic
from rasterizer.limits import Size
from rasterizer.motion.pilot import Pilot
from rasterizer.transform import Vector

DEGREES_A_PIXEL = 0.4
# How much of the distance to the target is left by a notch of the wheel.
NOTCH = 0.875


@dataclass(frozen=True, kw_only=True)
class Gesture:
    """Drags in pixels right and down, and notches of the wheel toward the target."""

    turn: tuple[float, float] = (0.0, 0.0)
    pan: tuple[float, float] = (0.0, 0.0)
    zoom: float = 0.0


def orbit(camera: Camera, gesture: Gesture, size: Size, up: Vector) -> Camera:
    """The camera after a gesture. The scene follows the hand, and `up` stays upright."""
    if any(gesture.turn):
        pilot, (across, down) = Pilot.behind(camera, up), gesture.turn
        yaw, pitch = pilot.yaw - across * DEGREES_A_PIXEL, pilot.pitch + down * DEGREES_A_PIXEL
        pilot = replace(pilot, yaw=yaw, pitch=pitch)
        eye = tf.add(camera.target, pilot.direction, -camera.distance)
        camera = replace(camera, eye=eye, up=pilot.camera(camera).up)
    if any(gesture.pan):
        x, y = camera.project([camera.target], size)[0]
        grabbed = camera.unproject([(x - gesture.pan[0], y - gesture.pan[1])], size)[0]
        target = checks.vector("target", grabbed)
        shift = tf.subtract(target, camera.target)
        camera = replace(camera, eye=tf.add(camera.eye, shift), target=target)
    return _zoomed(camera, share_left(gesture.zoom)) if gesture.zoom else camera


def share_left(notches: float) -> float:
    """NOTCH to this power, as nearly as can be had without `pow`."""
    share = 1 - abs(notches) % 1 * (1 - NOTCH)  # A touchpad gives parts of a notch.
    for _ in range(int(abs(notches))):
        share *= NOTCH
    return share if notches > 0 else 1 / share


def height_at_target(camera: Camera) -> float:
    """How many world units the picture spans from top to bottom, at the target."""
    if isinstance(camera.lens, Orthographic) and camera.lens.height is not None:
        return camera.lens.height
    fov: float = getattr(camera.lens, "fov", None) or DEFAULT_FOV
    return 2 * camera.distance * tf.tan(fov / 2)


def _zoomed(camera: Camera, share: float) -> Camera:
    if isinstance(lens := camera.lens, Orthographic):
        return replace(
            camera, lens=replace(lens, height=height_at_target(camera)).zoomed(1 / share)
        )
    if share < 1 and camera.distance < 1e-9 * tf.length(camera.target):
        return camera  # Any closer, and rounding would decide the direction of view.
    return replace(camera, eye=tf.add(camera.target, tf.subtract(camera.eye, camera.target), share))
