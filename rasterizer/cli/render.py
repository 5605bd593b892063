"""`rasterizer render`: a picture or an animation of models or a scene file."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

import rasterizer as rz
from rasterizer import files
from rasterizer.cli import options
from rasterizer.config import keys
from rasterizer.readers.load import model_stem
from rasterizer.settings import Kind, Setting, choice
from rasterizer.terminal import escaped

_MOVIES = ("gif", "apng", "mp4")
_ONE_FILE = ("webp", *_MOVIES)
_FORMATS = ("png", "jpg", "jpeg", "svg", *_ONE_FILE)


@click.command(
    "render",
    cls=options.Command,
    epilog="""\b
Examples:
  rasterizer render ship
  rasterizer render ship --turntable 72 --size 480x360 -o ship.gif
  rasterizer render ship --turntable 72 -o frames/%04d.png
  rasterizer render hull.obj wings.obj --eye -4,2,6 --theme blueprint
  rasterizer render part.stl --sheet --edges feature --hidden dashed
  rasterizer render part.stl --view top --ortho --units-per-mm 1 -o top.svg
  rasterizer render scene.toml --time 2.5 -o - > still.png
""",
)
@click.argument("inputs", metavar="MODEL_OR_SCENE...", nargs=-1, required=True)
@options.group(
    "Output",
    Setting(
        "output",
        Kind(str, "OUT"),
        "A file, a folder, or - for standard output. The extension picks the format, and "
        "{frame:04} or %04d numbers frames from 0. Default: output/.",
    ),
    Setting("format", choice(_FORMATS), "For a folder or standard output. Default: png."),
    *keys.PICTURE,
)
@options.model_options
@options.camera_options
@options.style_options
@options.group("Motion", *keys.MOTION)
@options.job_options
def command(
    inputs: tuple[str, ...],
    output: str | None,
    format: str | None,
    threads: int | None,
    resume: bool | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Draw models, a scene file (.toml) or a recorded flight (.json).

    Several models make one scene, and flags override a scene file. A name such as `ship` is a
    bundled model if there is no such file.
    """
    if Path(inputs[-1]).suffix[1:].lower() in _FORMATS:
        raise click.UsageError(
            f"{inputs[-1]} is not a model: put -o before it to write it, or --over to draw on it"
        )
    output = output or "output/"
    to_folder = output.endswith(("/", os.sep)) or os.path.isdir(output)  # noqa: PTH112
    named = output != "-" and not to_folder
    extension = Path(output).suffix[1:].lower() if named else format or "png"
    if extension not in _FORMATS:
        endings = ", ".join(f".{name}" for name in _FORMATS)
        raise click.UsageError(
            f"{output}: the name must end in one of {endings}, or in / for a folder"
        )
    if format and format.replace("jpeg", "jpg") != extension.replace("jpeg", "jpg"):
        raise click.UsageError(f"--format {format} does not agree with the name {output}")
    if flags["units_per_mm"] is not None and extension != "svg":
        raise click.UsageError("--units-per-mm is only for SVG: add -o NAME.svg")
    if output == "-" and sys.stdout is None:
        raise click.UsageError("-o - cannot write: standard output is closed")
    if output == "-" and extension != "svg" and sys.stdout.isatty():
        raise click.UsageError("-o - would write a picture to the terminal: redirect or pipe it")

    setup = rz.load_scene(*inputs, **flags)
    untimed = (setup.motion, setup.frames, setup.time) == (None, None, None)
    if untimed and not setup.views and extension in _MOVIES:
        more = "--duration SECONDS" if setup.scene.moves else "--turntable FRAMES"
        click.echo(f"this is only one frame: add {more} to make it move", err=True)
    numbered = len(setup) > 1 and extension not in _ONE_FILE
    work: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": True}
    if output == "-":
        if numbered:
            raise rz.RasterizerError(
                f"{len(setup):,} frames cannot go to standard output as one still: "
                f"pick one with --frame, or give --format {' or '.join(_ONE_FILE)}"
            )
        _to_stdout(setup, extension, work)
        return
    path = Path(output)
    if to_folder:
        stem = re.sub(r"[%{}]", "_", model_stem(inputs[0]))  # These would read as a number.
        digits = max(len(str(len(setup) - 1)), 4)
        path /= f"{stem}_%0{digits}d.{extension}" if numbered else f"{stem}.{extension}"
    saved = setup.save(path, resume=bool(resume), **work)
    frames = f" ({len(setup):,} frames" + f", {saved.kept:,} kept from before" * bool(saved.kept)
    click.echo(f"Wrote {escaped(path)}" + f"{frames})" * (len(setup) > 1))


def _to_stdout(setup: "rz.Setup", extension: str, work: dict[str, Any]) -> None:
    """By way of a file, since a video's header is written last."""
    import shutil
    import tempfile

    folder = tempfile.mkdtemp()
    with files.undone_by(lambda: shutil.rmtree(folder, ignore_errors=True)):
        setup.save(path := Path(folder, f"picture.{extension}"), **work)
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
