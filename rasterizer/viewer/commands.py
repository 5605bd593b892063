"""The `render` commands that draw again what the window showed."""

from collections.abc import Sequence
from typing import Any

from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Oblique, Orthographic, Perspective
from rasterizer.config import keys
from rasterizer.config.conflicts import Settings, overridden
from rasterizer.motion.source import Source
from rasterizer.terminal import command_line, current_shell
from rasterizer.viewer.state import State

# These need saying only to override a scene file.
_USUAL = ("zoom", 1), ("stage", (0.5, 0.5)), ("time", 0), ("still", True)


def render_command(inputs: Sequence[str], settings: Settings) -> str:
    paths = (f"./{name}" if name.startswith("-") else name for name in inputs)
    flags = [_flag(name, value) for name, value in settings.items() if name != "parts"]
    flags += [_flag("parts", name) for name in settings.get("parts", ())]  # Names may hold commas.
    return command_line(["rasterizer", "render", *paths, *flags], current_shell())


def picture_command(state: State, source: Source) -> str:
    """The command for the picture in the window, but for any shots in the air."""
    now = _camera_settings(state.camera) | {
        "hidden": state.style.hidden,
        "edges": state.style.edges,
        "size": "{}x{}".format(*state.size),
        "time": state.clock if state.scene.moves else 0,
        "still": True,
    }
    settings = overridden(source.settings, now)
    for name in keys.names(keys.CONTROLLER):  # They only steer, and `render` has no such flags.
        settings.pop(name, None)
    if not any(name.lower().endswith(".toml") for name in source.inputs):
        settings = {name: value for name, value in settings.items() if (name, value) not in _USUAL}
    return render_command(source.inputs or ["MODEL"], settings)


def _camera_settings(camera: Camera) -> dict[str, Any]:
    lens = camera.lens
    settings: dict[str, Any] = {"eye": camera.eye, "target": camera.target, "up": camera.up}
    if isinstance(lens, Perspective):
        settings |= {"fov": lens.fov, "keystone": lens.keystone or None}
    if isinstance(lens, Orthographic):
        settings |= {"ortho": True, "ortho_height": lens.height, "ortho_width": lens.width}
    if isinstance(lens, Oblique):
        settings |= {"oblique": lens.k, "oblique_angle": lens.angle}
    settings |= {"near": lens.near, "far": lens.far, "zoom": 1}
    settings |= {"stage": camera.stage, "viewport": camera.viewport}
    return {name: value for name, value in settings.items() if value is not None}


def _flag(name: str, value: Any) -> str:
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    parts = value if isinstance(value, tuple | list) else [value]
    # A float's text reads back as the same float.
    texts = (str(part).removesuffix(".0" if isinstance(part, float) else "") for part in parts)
    return f"--{name}={','.join(texts)}"
