"""`rasterizer render`: a picture or an animation of models or a scene file."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import rasterizer as rz
from rasterizer import files
from rasterizer.cli import options
from rasterizer.config import keys
from rasterizer.settings import Kind, Setting, choice
from rasterizer.terminal import escaped
from rasterizer.writers.table import ALL, IN_CHARACTERS, MOVIES, VECTORS, listed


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
  rasterizer render part.stl --sheet --section y=0 --dimensions --page A4 -o part.pdf
  rasterizer render plate.stl --view top -o plate.dxf
  rasterizer render step_%04d.ply -o simulation.mp4
  rasterizer render part.stl --edges feature -o -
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
    Setting(
        "format",
        choice(ALL),
        "For a folder or standard output. Default: png; on a terminal, Braille text.",
    ),
    *keys.PICTURE,
)
@options.page_options
@options.figure_options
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
    prune: bool | None,
    buffers: bool | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Draw models, a scene file (.toml) or a recorded flight (.json).

    Several models make one scene, and flags override a scene file. A name such as `ship` is a
    bundled model if there is no such file.
    """
    if Path(inputs[-1]).suffix[1:].lower() in ALL:
        raise click.UsageError(
            f"{inputs[-1]} is not a model: put -o before it to write it, or --over to draw on it"
        )
    output = output or "output/"
    to_folder = output.endswith(("/", os.sep)) or os.path.isdir(output)  # noqa: PTH112
    if output == "-" and sys.stdout is None:
        raise click.UsageError("-o - cannot write: standard output is closed")
    if output == "-" and buffers:
        raise click.UsageError("--buffers go beside a picture: give its name in place of -")
    on_terminal = output == "-" and sys.stdout.isatty()
    extension = _extension(None if to_folder or output == "-" else output, format, on_terminal)
    row = ALL[extension]
    if flags["units_per_mm"] is not None and not row.vector:
        only = ", ".join(VECTORS).upper()
        raise click.UsageError(
            f"--units-per-mm is only for {only}: add -o NAME.{next(iter(VECTORS))}"
        )

    from rasterizer.config.load import load_scene  # `rz.load_scene` would import every feature.

    setup = load_scene(*inputs, **flags)
    if on_terminal and row.cell and flags["size"] is None:
        setup = _fitted_to_terminal(setup, row.cell)
    untimed = (setup.motion, setup.frames, setup.time) == (None, None, None)
    if untimed and not setup.layout and not row.still:
        more = "--duration SECONDS" if setup.scene.moves else "--turntable FRAMES"
        more += " or --sequence" * (len(inputs) > 1)
        click.echo(f"this is only one frame: add {more} to make it move", err=True)
    work: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": True}
    if output == "-":
        if len(setup) > 1 and not row.movie:
            raise rz.RasterizerError(
                f"{len(setup):,} frames cannot go to standard output as one still: "
                f"pick one with --frame, or give --format {' or '.join(MOVIES)}"
            )
        _to_stdout(setup, extension, work)
        return
    work |= {"resume": bool(resume), "prune": bool(prune), "buffers": bool(buffers)}
    if to_folder:
        path, saved = setup.save_into(output, extension, name=inputs[0], **work)
    else:
        path, saved = Path(output), setup.save(output, **work)
    frames = f" ({sum(saved):,} frames" + f", {saved.kept:,} kept from before" * bool(saved.kept)
    click.echo(f"Wrote {escaped(path)}" + f"{frames})" * (sum(saved) > 1))


def _extension(name: str | None, format: str | None, on_terminal: bool) -> str:
    """The format that the output's name and --format ask for."""
    usual = next(iter(IN_CHARACTERS if on_terminal else ALL))
    if (extension := Path(name).suffix[1:].lower() if name else format or usual) not in ALL:
        raise click.UsageError(
            f"{name}: the name must end in one of {listed(ALL)}, or in / for a folder"
        )
    if format and ALL[format] != ALL[extension]:
        raise click.UsageError(f"--format {format} does not agree with the name {name}")
    if on_terminal and not ALL[extension].text:
        raise click.UsageError("-o - would write a picture to the terminal: redirect or pipe it")
    return extension


def _fitted_to_terminal(setup: "rz.Setup", cell: tuple[int, int]) -> "rz.Setup":
    import shutil

    if setup.over is not None:
        raise rz.RasterizerError("a photograph cannot be shown on a terminal: write a file with -o")
    if setup.layout.has_page and not setup.layout.page.dpi:
        raise rz.RasterizerError("a page is too large for a terminal: write a file with -o")
    columns, rows = shutil.get_terminal_size()
    # The last row is left for the prompt.
    return replace(setup, size=(columns * cell[0], max(rows - 1, 1) * cell[1]))


def _to_stdout(setup: "rz.Setup", extension: str, work: dict[str, Any]) -> None:
    """By way of a file, since a video's header is written last."""
    import shutil
    import tempfile

    folder = tempfile.mkdtemp()
    with files.undone_by(lambda: shutil.rmtree(folder, ignore_errors=True)):
        setup.save(path := Path(folder, f"picture.{extension}"), **work)
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
