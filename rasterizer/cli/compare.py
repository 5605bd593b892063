"""`rasterizer compare`: what changed between two images, folders of frames or models."""

import os
import sys
from pathlib import Path
from typing import Any

import click

import rasterizer as rz
from rasterizer import files, limits, testing
from rasterizer.cli import options
from rasterizer.config import keys
from rasterizer.config.conflicts import check_implied
from rasterizer.readers.load import is_model, locate, model_stem
from rasterizer.settings import Kind, Setting, count
from rasterizer.terminal import escaped


@click.command(
    "compare",
    cls=options.Command,
    epilog="""\b
Examples:
  rasterizer compare old.png new.png --diff diff.png
  rasterizer compare golden/ output/ --diff diffs/
  rasterizer compare old.stl new.stl --diff change.png --view iso
""",
)
@click.argument("expected")
@click.argument("actual")
@options.group(
    "Comparison",
    Setting(
        "diff",
        Kind(str, "OUT"),
        "Write a picture with removed lines red and added lines green; for folders, a folder of "
        "them. Default for models: output/NAME-diff.png.",
    ),
    Setting(
        "tolerance", count("LEVELS", 0, 255), "Let each channel of each pixel be off by this much."
    ),
    Setting(
        "max_pixels", count("N", 0, limits.IMAGE_PIXELS), "Let this many pixels be off by more."
    ),
)
@options.group("Output", keys.SIZE, keys.SHEET, keys.KEYWORDS["views"])
@options.camera_options
@options.style_options
def command(expected: str, actual: str, diff: str | None, **flags: Any) -> None:
    """Compare two images, two folders of frames or two models, exactly by default. Exits with 0
    if they are equal, 1 if they differ and 2 on an error.

    Size, camera and style are for models, which are drawn see-through unless --hidden is given.
    """
    allowed = {name: flags.pop(name) or 0 for name in ("tolerance", "max_pixels")}
    if _is_model(expected) or _is_model(actual):
        status = 0 if _models(expected, actual, diff, allowed, options.given(flags)) else 1
    elif unused := [name.replace("_", "-") for name in options.given(flags)]:
        raise click.UsageError(f"--{unused[0]} is only for comparing models")
    else:
        status = _pictures(expected, actual, diff, allowed)
    sys.exit(status)


def _is_model(path: str) -> bool:
    return not Path(path).is_dir() and is_model(locate(path))


def _pictures(expected: str, actual: str, diff: str | None, allowed: dict[str, Any]) -> int:
    """The exit status."""
    from PIL import Image

    from rasterizer.testing.sequences import Unreadable

    Image.MAX_IMAGE_PIXELS = limits.IMAGE_PIXELS  # Pillow's own is below what we can write.
    verdicts = testing.compare_files(expected, actual, diff=diff, **allowed)
    if not Path(expected).is_dir():
        (verdict,) = verdicts
        click.echo(verdict.message)
        return 0 if verdict.matches else 1
    total = different = unread = 0
    for verdict in verdicts:
        total += 1
        if isinstance(verdict, Unreadable):
            unread += 1
            click.echo(escaped(verdict.message), err=True)
        elif not verdict.matches:
            different += 1
            click.echo(escaped(f"{verdict.name}: {verdict.message}"))
    summary = f"files that differ: {different} of {total}"
    click.echo(summary + f"; {unread} could not be read" * bool(unread))
    return 2 if unread else 1 if different else 0


def _models(
    expected: str, actual: str, diff: str | None, allowed: dict[str, Any], flags: dict[str, Any]
) -> bool:
    # git gives the null device for a model that was added or deleted.
    paths = [None if path in (os.devnull, "/dev/null") else path for path in (expected, actual)]
    present = [locate(path) for path in paths if path is not None]
    files.protect(present, [diff] if diff else [])
    old, new = (None if path is None else rz.load(path) for path in paths)
    camera, style = options.camera(flags), options.style({"hidden": "show"} | flags)
    size = flags.get("size", limits.DEFAULT_SIZE)
    if views := options.layout({"sheet": "views" in flags} | flags).views:
        check_implied(flags, "sheet", "views")
    found = testing.compare_meshes(old, new, camera, style, size=size, views=views, **allowed)
    from rasterizer.testing.evidence import save_evidence

    usual = Path("output", f"{model_stem(present[-1])}-diff.png")
    path = found.diff().save(diff) if diff else save_evidence(found.diff(), usual)
    click.echo(f"{found}\nWrote {escaped(path)}")
    return bool(found)
