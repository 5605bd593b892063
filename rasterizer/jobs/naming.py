"""Choosing a name in a folder. Such a name never replaces a file that is not ours to replace."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from rasterizer.jobs.stamps import Stamp
from rasterizer.terminal import escaped


def stems(*wanted: str) -> Iterator[str]:
    """Names to try, without end: for "a" and "a.obj", these two, "a.obj~2" and so on."""
    yield from dict.fromkeys(wanted)
    yield from (f"{wanted[-1]}~{n}" for n in count(2))


def without_numbering(name: str) -> str:
    """A name with nothing in it that would read as the place for a frame's number."""
    return re.sub(r"[%{}]", "_", name)


def origin_of(source: Path, folder: Path) -> str:
    """A mark for an input, which stays the same if it and the output's folder move together."""
    place = source.name  # A bundled model is the same everywhere.
    if os.path.lexists(source):
        place = os.path.realpath(source)
        with suppress(ValueError):  # Windows has no way from one drive to another.
            place = os.path.relpath(place, os.path.realpath(folder))
    return f"{crc32(os.fsencode(os.path.normcase(place))):08x}"


def first_free(paths: Iterator[Path], obstacle: Callable[[Path], Path | None]) -> Path:
    """The first path with no file in its way. If that is not the very first, a warning says so."""
    if (taken := obstacle(path := next(paths))) is None:
        return path
    path = next(other for other in paths if obstacle(other) is None)
    message = f"{taken} was not made from this input, so it stays, and this is named {path.name}"
    logging.getLogger("rasterizer").warning("%s", escaped(message))
    return path


def free_name(wanted: Path, stamp: Stamp) -> Path:
    """`wanted` if that may be replaced, or else a name like it that may."""
    paths = (wanted.with_name(stem + wanted.suffix) for stem in stems(wanted.stem))
    return first_free(paths, lambda path: None if stamp.may_replace(path) else path)
