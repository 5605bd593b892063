"""`rasterizer view`: a window to orbit and fly in."""

from typing import Any

import click

import rasterizer as rz
from rasterizer import limits
from rasterizer.cli import options
from rasterizer.config import keys
from rasterizer.settings import SIZE, SWITCH, Kind, Setting


@click.command(
    "view",
    cls=options.Command,
    epilog="""\b
Examples:
  rasterizer view ship
  rasterizer view part.stl --ortho --edges feature --theme paper
  rasterizer view scene.toml -o shots
  rasterizer view house.glb --height 1.7 --speed 2 --fullscreen
  rasterizer view output/flight-001.json
""",
)
@click.argument("inputs", metavar="MODEL_OR_SCENE...", nargs=-1, required=True)
@options.group(
    "Window",
    Setting("size", SIZE, "Pixels. Default: 1280x720."),
    Setting("fullscreen", SWITCH, "Fill the screen. F11 switches."),
    Setting("output", Kind(str, "FOLDER"), "For saved pictures and flights. Default: output."),
    options.THREADS,
)
@options.figure_options
@options.model_options
@options.camera_options
@options.style_options
@options.group("Controller (any of these starts the window in flight)", *keys.CONTROLLER)
def command(
    inputs: tuple[str, ...],
    output: str | None,
    fullscreen: bool | None,
    threads: int | None,
    **flags: Any,
) -> None:
    """Show models, a scene file or a recorded flight in a window. Drag to orbit, press F to fly,
    and press F1 for the other keys."""
    setup = rz.load_scene(*inputs, **flags)
    if setup.over or setup.layout:
        left_out = "photograph" if setup.over else "sheet" if setup.views else "page"
        click.echo(f"the window leaves out the scene's {left_out}: `render` draws it", err=True)

    from rasterizer.config.unused import warn_of_unused_shading  # It imports numpy.

    warn_of_unused_shading(setup.style, setup.scene.at(0.0))
    rz.view(
        setup.scene,
        setup.camera,
        setup.style,
        size=setup.size or (setup.animation.size if setup.over else limits.WINDOW_SIZE),
        fullscreen=bool(fullscreen),
        motion=setup.motion,
        controller=setup.controller,
        output=output or "output",
        source=setup.source,
        threads=threads,
    )
