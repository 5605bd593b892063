"""`rasterizer compare`: what changed between two images, folders of frames or models."""

import os
import sys
from pathlib import Path
from typing import Any

import click

import rasterizer as rz
from rasterizer import files, testing
from rasterizer.formats.load import EXTENSIONS, locate


@click.command(
    "compare",
    epilog="""\b
Examples:
  rasterizer compare old.png new.png --diff diff.png
  rasterizer compare golden/ output/ --diff diffs/
  rasterizer compare old.stl new.stl --diff change.png --view iso
""",
)
@click.argument("expected")
@click.argument("actual")
@click.option(
    "--diff",
    metavar="OUT",
    help="Write a picture with removed lines red and added lines green; for folders, a folder "
    "of them. For models the default is output/NAME-diff.png.",
)
@click.option(
    "--tolerance",
    type=click.IntRange(0, 255),
    default=0,
    metavar="LEVELS",
    help="Let each channel of each pixel be off by this much, of 255.",
)
@click.option(
    "--max-pixels",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Let this many pixels of each picture be off by more.",
)
def command(expected: str, actual: str, diff: str | None, **allowed: int) -> None:
    """Compare two images, two folders of frames or two models.

    Exits with 0 if they are equal, 1 if they differ and 2 on an error.
    """
    if any(
        locate(path).suffix.lower() in EXTENSIONS
        for path in (expected, actual)
        if not Path(path).is_dir()
    ):
        matches = _models(expected, actual, diff, allowed)
    else:
        matches = _pictures(expected, actual, diff, allowed)
    sys.exit(0 if matches else 1)


def _pictures(expected: str, actual: str, diff: str | None, allowed: dict[str, Any]) -> bool:
    verdicts = testing.compare_files(expected, actual, diff=diff, **allowed)
    if not Path(expected).is_dir():
        (verdict,) = verdicts
        click.echo(verdict.message)
        return verdict.matches
    total = different = 0
    for name, matches, message in verdicts:
        total += 1
        if not matches:
            different += 1
            click.echo(f"{name if name.isprintable() else ascii(name)}: {message}")
    click.echo(f"files that differ: {different} of {total}")
    return not different


def _models(expected: str, actual: str, diff: str | None, allowed: dict[str, Any]) -> bool:
    # git gives the null device for a model that was added or deleted.
    paths = [None if path in (os.devnull, "/dev/null") else path for path in (expected, actual)]
    present = [locate(path) for path in paths if path is not None]
    diff = diff or f"output/{present[-1].stem}-diff.png"
    files.protect(present, [diff])
    old, new = (None if path is None else rz.load(path) for path in paths)
    found = testing.compare_meshes(old, new, **allowed)
    click.echo(f"{found}\nwrote {found.diff().save(diff)}")
    return bool(found)
