"""The motion and timing that a set of settings describes."""

from typing import TYPE_CHECKING, Any

from rasterizer import checks, limits
from rasterizer.config import keys
from rasterizer.config.conflicts import Settings, needs, picked
from rasterizer.config.wording import inside
from rasterizer.errors import RasterizerError
from rasterizer.motion.motion import Motion, frames_in
from rasterizer.motion.turntable import Turntable

if TYPE_CHECKING:
    from rasterizer.motion.first_person import FirstPerson


def controller_from(settings: Settings) -> "FirstPerson | None":
    if not (options := picked(settings, keys.names(keys.CONTROLLER))):
        return None
    from rasterizer.motion.first_person import FirstPerson

    return FirstPerson(**options)


def timing_from(settings: Settings) -> dict[str, Any]:
    """The `motion`, `fps`, `frames` and `time` of a `Setup`."""
    fps = checks.positive("fps", settings.get("fps", 30))
    frames, turn = (_count(settings, name, 1) for name in ("frames", "turntable"))
    if "duration" in settings:
        seconds = checks.positive("duration", settings["duration"])
        if turn and "fps" not in settings:
            fps = turn / seconds
        if (frames := frames_in(seconds, fps)) > limits.FRAMES:
            raise RasterizerError(
                f"duration {seconds:g} at {fps:g} fps is past the limit of {limits.FRAMES:,} frames"
            )
    time = checks.number("time", settings["time"], 0) if "time" in settings else None
    motion = Turntable(turn / fps) if turn else _path(settings)
    if (frame := _count(settings, "frame", 0)) is not None:
        total = frames or (motion and frames_in(motion.duration, fps))
        if total and frame >= total:
            raise RasterizerError(f"frame must be from 0 to {total - 1}, not {frame}")
        time = frame / fps
    return {"motion": motion, "fps": fps, "frames": frames or turn, "time": time}


def _count(settings: Settings, name: str, least: int) -> int | None:
    return checks.whole(name, settings[name], least, limits.FRAMES) if name in settings else None


def _path(settings: Settings) -> Motion | None:
    if "steps" in settings:
        from rasterizer.motion.first_person import Input
        from rasterizer.motion.scripted import ScriptedFlight

        steps = []
        for index, step in enumerate(settings["steps"]):
            with inside(f"steps[{index}]", step):
                given = Input(**picked(step, "keys mouse fire"))
                steps.append((checks.number("seconds", step["seconds"], 0), given))
        with inside("steps"):
            return ScriptedFlight(steps, controller_from(settings))
    if needs(settings, "keyframes loop" if settings.get("loop") else "keyframes", "keyframes"):
        from rasterizer.motion.camera_path import CameraPath, Keyframe

        keyframes = []
        for index, key in enumerate(settings["keyframes"]):
            with inside(f"keyframes[{index}]", key):
                keyframes.append(Keyframe(**key))
        with inside("keyframes"):
            return CameraPath(keyframes, **picked(settings, "loop"))
    return None
