"""`rasterizer batch`: pictures of many models."""

import sys
from inspect import signature
from typing import Any

import click

import rasterizer as rz
from rasterizer.camera.view_names import VIEWS
from rasterizer.cli import options
from rasterizer.config import keys
from rasterizer.settings import Kind, Setting, choice, names
from rasterizer.terminal import escaped
from rasterizer.writers.table import STILLS


@click.command(
    "batch",
    cls=options.Command,
    epilog="""\b
Examples:
  rasterizer batch models -o thumbnails --size 512x512
  rasterizer batch parts -o drawings --views front,top,iso --edges feature
  rasterizer batch parts -o shop --sheet --dimensions --format pdf
  rasterizer batch scans -o out --manifest out/list.jsonl --contact-sheet out/all.png
  rasterizer batch /data/models -o out --resume --scheduler tcp://head:8786
""",
)
@click.argument("inputs", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@options.group(
    "Output",
    Setting("output", Kind(str, "FOLDER"), "Gets the same tree as the input. Default: output/."),
    Setting("format", choice(STILLS), "Default: png."),
    Setting("views", names("VIEW,...", VIEWS), "Draw a picture of each of these views."),
    Setting(
        "manifest", Kind(str, "FILE"), "Write JSON Lines: input, output, view, camera and error."
    ),
    Setting(
        "contact_sheet", Kind(str, "IMAGE"), "Write one image with a thumbnail of each picture."
    ),
    keys.SIZE,
    keys.SHEET,
)
@options.page_options
@options.figure_options
@options.model_options
@options.camera_options
@options.style_options
@options.job_options
def command(inputs: tuple[str, ...], output: str | None, **flags: Any) -> None:
    """Draw each model on its own. A bad file is reported, the rest go on, and the exit status
    is then 1."""
    if "-" in (output, flags["manifest"]):
        raise click.UsageError("a batch cannot write to standard output: give a name in place of -")
    folder, given = output or "output", options.given(flags)
    if "views" in given:  # Without --sheet, each is a picture of its own.
        given.setdefault("sheet", False)
    layout = options.layout(given)
    row = STILLS[given.get("format", "png")]
    on_paper = layout.has_page or row.on_paper
    camera, style = (
        options.camera(given),
        options.style(given, on_paper=layout if on_paper else None),
    )

    # These import numpy, which usage errors need not wait for.
    from rasterizer.config import layouts, unused
    from rasterizer.config.ignored import ignored_by

    suited = layout.suited(row, camera, "size" in given)
    layouts.check_layout(given, suited, camera)
    # A contact sheet is in pixels, and shows what the pictures' format may not.
    ignored = {} if "contact_sheet" in given else ignored_by(row, given, suited, style)
    unused.warn_of_format(row, ignored)
    unused.warn_of_unused(given, suited, style, None, ignored)
    own = {name: given[name] for name in signature(rz.batch).parameters if name in given}
    own |= {"layout": layout, "views": () if layout.views else given.get("views", ())}
    drawn, kept, failed = rz.batch(inputs, folder, camera, style, progress=True, **own)
    summary = f"Wrote {_count(drawn, 'picture')} to {escaped(folder)}"
    click.echo(summary + f", kept {kept:,} from before" * bool(kept), nl=False)
    click.echo(f"; {_count(len(failed), 'model')} failed" * bool(failed))
    sys.exit(1 if failed else 0)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
