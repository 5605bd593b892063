"""Comparing files and folders: stills, animations and drawings."""

import os
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from rasterizer import files, threads
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.stamps import unstamped
from rasterizer.readers import images
from rasterizer.testing.comparison import Comparison, compare_frames
from rasterizer.testing.evidence import STAMP, save_evidence
from rasterizer.writers.table import STILLS, VECTORS, Format


class Verdict(NamedTuple):
    """The outcome for one file. `name` is its path within the folders compared."""

    name: str
    matches: bool
    message: str


class Unreadable(Verdict):
    """The outcome for a pair in two folders, one of which could not be read."""


def compare_files(
    expected: PathLike,
    actual: PathLike,
    *,
    diff: PathLike | None = None,
    tolerance: int = 0,
    max_pixels: int = 0,
) -> Iterator[Verdict]:
    """Compare two image files, or the images in two folders and their subfolders, by name.

    Animations are compared frame by frame and by their timing, and drawings as text. `diff` is
    the picture to write, or for folders the folder that gets one for each file that differs.
    """
    old, new = files.as_path("expected", expected), files.as_path("actual", actual)
    allowed = {"tolerance": tolerance, "max_pixels": max_pixels}
    for path in (old, new):
        if files.identity(path) is None:
            raise RasterizerError("no such file or folder", path)
    if old.is_dir() != new.is_dir():
        raise RasterizerError(f"cannot compare a file with a folder: {old} and {new}")
    if diff is not None:
        _keep_apart(files.as_path("diff", diff), old, new)
    if not old.is_dir():
        message, shown = _compare_pair(old, new, allowed, 2)
        if diff is not None:
            if shown is None:
                raise RasterizerError("it is compared as text, so there is no diff to draw", new)
            shown.diff().save(diff)
        yield Verdict(new.name, not message, message or str(shown or "the text is equal"))
        return

    before, after = _pictures_in(old), _pictures_in(new)
    if not (names := sorted(before | after)):
        raise RasterizerError(f"there are no images here or in {new}", old)

    def judge(name: str) -> Verdict:
        if name not in before or name not in after:
            return Verdict(
                name, False, f"missing from {new}" if name in before else f"extra in {new}"
            )
        try:
            message, shown = _compare_pair(old / name, new / name, allowed, 1)
        except RasterizerError as error:
            if error.path is None:  # The fault is in the options, and so in every pair.
                raise
            return Unreadable(name, False, str(error))
        if diff is not None and shown is not None:
            clean = name.endswith(".png") and name.removesuffix(".png") not in before
            target = Path(diff, name if clean else f"{name}.png")
            if message or STAMP.owns(
                target
            ):  # An earlier run's picture must not outlive its cause.
                _keep_apart(target, old, new, old / name, new / name)
                save_evidence(shown.diff(), target)
        return Verdict(name, not message, message or "matches")

    cores = threads.count(None)
    for start in range(0, len(names), 8 * cores):
        yield from threads.spread(judge, names[start : start + 8 * cores], cores)


def _keep_apart(diff: PathLike, *inputs: Path) -> None:
    """Refuse a diff that could replace an input, or be taken for one by the next comparison."""
    target = Path(os.path.realpath(diff))
    places = {files.identity(place) for place in (target, *target.parents)}
    for path in inputs:
        if files.identity(path) in places:
            raise RasterizerError(f"the diff must not replace or lie inside the input {path}", diff)


def _compare_pair(
    old: Path, new: Path, allowed: dict[str, int], cores: int
) -> tuple[str, Comparison | None]:
    """What is wrong, if anything, and the frame to show: the first that differs, or the last."""
    suffix = old.suffix.lower()
    if suffix == new.suffix.lower() and suffix[1:] in STILLS and suffix not in images.READABLE:
        return _compare_text(old, new, STILLS[suffix[1:]]), None
    found = compare_frames(old, new, cores, **allowed)
    return "" if found else str(found), found


def _compare_text(old: Path, new: Path, format: Format) -> str:
    try:
        both = [path.read_bytes() for path in (old, new)]
    except OSError as error:
        raise RasterizerError(f"cannot read: {error.strerror}", error.filename) from error
    if format.packed:
        both = [*map(format.writer.as_text, both)]
    lines = (unstamped(data.replace(b"\r\n", b"\n"), format).splitlines() for data in both)
    for line, (first, second) in enumerate(zip_longest(*lines), 1):
        if first != second:
            return f"the text differs from line {line}"
    return ""


def _pictures_in(folder: Path) -> set[str]:
    known = {*images.READABLE, *(f".{extension}" for extension in VECTORS)}
    found = list(files.walk(folder, lambda path: path.suffix.lower() in known))
    for path in filter(Path.is_dir, found):
        raise RasterizerError("cannot read the folder", path)
    return {path.relative_to(folder).as_posix() for path in found}
