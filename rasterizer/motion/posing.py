"""What a motion makes of one moment."""

from rasterizer.camera.camera import Camera
from rasterizer.motion.motion import Motion
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style


def posed(
    scene: Scene, camera: Camera, style: Style, motion: Motion | None, seconds: float
) -> tuple[Scene, Camera, Style]:
    """What to draw `seconds` in, from where and how. A recorded flight switches the style too."""
    if motion is None:
        return scene.at(seconds), camera, style
    from rasterizer.motion.flight import Flight  # A still need not wait for it.

    if not isinstance(motion, Flight):
        return *motion.pose(scene.at(seconds), camera, seconds), style
    # Meshes that change cannot be wound on from another moment, as `pose` would have it.
    scene = scene.at(motion.clock_at(seconds))
    return *motion.flown(scene, camera, seconds), motion.style_at(style, seconds)
