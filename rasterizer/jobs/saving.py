"""Writing an animation as a still, as numbered stills or as one animated file."""

import logging
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rasterizer import files
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.formats import images
from rasterizer.jobs import seals
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.workers import Workers

if TYPE_CHECKING:
    from rasterizer.jobs.animation import Animation

STILLS = {**images.EXTENSIONS, ".svg": "svg"}
ANIMATED = (".gif", ".apng", ".webp", ".mp4")

_log = logging.getLogger("rasterizer")


class Saved(NamedTuple):
    """How many frames were drawn, and how many were kept from an earlier run."""

    drawn: int
    kept: int = 0


def save(
    animation: "Animation",
    name: PathLike,
    workers: Workers,
    resume: bool,
    inputs: Iterable[PathLike],
    svg: Mapping[str, Any],
) -> Saved:
    path, count = Path(name), len(animation)
    extension, numbering = path.suffix.lower(), Numbering.of(path)
    if extension not in (known := dict.fromkeys([*STILLS, *ANIMATED])):
        raise RasterizerError(f"the output's name must end in one of {', '.join(known)}", path)
    if svg and extension != ".svg":
        raise RasterizerError(f"{', '.join(svg)} is only for SVG", path)
    if extension == ".svg" and animation.over is not None:
        raise RasterizerError("SVG holds lines alone: to draw over a picture, use PNG", path)
    if numbering is not None:
        if extension not in STILLS:
            raise RasterizerError(f"{extension} holds all the frames: leave out the number", path)
        return _save_numbered(animation, numbering, STILLS[extension], workers, resume, inputs, svg)
    files.protect(inputs, [path])
    if extension not in STILLS or (count > 1 and extension in ANIMATED):
        from rasterizer.jobs.movies import save_movie

        save_movie(animation, path, workers)
        return Saved(count)
    if count > 1:
        raise RasterizerError(
            f"{count:,} frames cannot go in one still: number them, as in "
            f"{path.stem}_{{frame:04}}{path.suffix}, use one of {', '.join(ANIMATED)}, "
            "or pick one frame (--frame N)",
            path,
        )
    work = partial(still, animation, STILLS[extension], svg)
    with workers.results(work, [0], 1, "frame") as results:
        files.write_bytes(path, next(results))
    return Saved(1)


def still(
    animation: "Animation", format: str, svg: Mapping[str, Any], n: int, threads: int
) -> bytes:
    """Frame `n` as the bytes of a file."""
    if format == "svg":
        return animation.trace(n, threads=threads).svg(**svg).encode()
    return animation.render(n, threads=threads).encode(format)


def _save_numbered(
    animation: "Animation",
    numbering: Numbering,
    format: str,
    workers: Workers,
    resume: bool,
    inputs: Iterable[PathLike],
    svg: Mapping[str, Any],
) -> Saved:
    count, digest = len(animation), animation.digest(sorted(svg.items()))
    present = _numbers_present(numbering)
    files.protect(inputs, map(numbering.path, present))
    files.discard_abandoned(numbering.folder, lambda name: numbering.number(name) is not None)
    usable = (n for n in present if resume and n < count)
    kept = {n for n in usable if seals.digest_in(numbering.path(n), format) == digest}
    todo = [n for n in range(count) if n not in kept]
    with workers.results(partial(still, animation, format, svg), todo, len(todo), "frame") as made:
        for data, path in zip(made, map(numbering.path, todo), strict=True):
            files.write_bytes(path, seals.sealed(data, format, digest, path))
    _clear_beyond([numbering.path(n) for n in present if n >= count], format)
    return Saved(len(todo), len(kept))


def _numbers_present(numbering: Numbering) -> list[int]:
    try:
        numbers = map(numbering.number, os.listdir(numbering.folder))  # noqa: PTH208
    except OSError:
        return []
    return sorted(n for n in numbers if n is not None)


def _clear_beyond(paths: list[Path], format: str) -> None:
    """A video made from the folder would run on into these, so remove them or else say so."""
    removed: list[Path] = []
    others: list[Path] = []
    for path in paths:
        (removed if seals.remove_if_sealed(path, format) else others).append(path)
    if removed:
        _log.warning("%s: removed, as left from an earlier, longer run", _span(removed))
    if others:
        _log.warning(
            "%s: not frames of this run, but numbered to follow them; "
            "move them away before you make a video",
            _span(others),
        )


def _span(paths: list[Path]) -> str:
    more = f" to {paths[-1].name} ({len(paths):,} files)" if len(paths) > 1 else ""
    return f"{paths[0]}{more}"
