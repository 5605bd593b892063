"""What a motion makes of one moment."""

from rasterizer.camera.camera import Camera
from rasterizer.motion.motion import Motion
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style


def posed(
    scene: Scene, camera: Camera, style: Style, motion: Motion | None, seconds: float
) -> tuple[Scene, Camera, Style]:
    """What to draw `seconds` in, from where and how. A recorded flight switches the style too."""
    scene = scene.at(seconds)
    if motion is None:
        return scene, camera, style
    from rasterizer.motion.flight import Flight  # A still need not wait for it.

    scene, camera = motion.pose(scene, camera, seconds)
    if isinstance(motion, Flight):
        style = motion.style_at(style, seconds)
    return scene, camera, style
