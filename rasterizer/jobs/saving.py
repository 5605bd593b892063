"""Writing an animation as a still, as numbered stills or as one animated file."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rasterizer import files, temporaries
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.stamps import Stamp
from rasterizer.jobs.workers import Workers
from rasterizer.writers.stills import EXTENSIONS

if TYPE_CHECKING:
    from rasterizer.jobs.animation import Animation

STILLS = {**EXTENSIONS, ".svg": "svg"}
ANIMATED = (".gif", ".apng", ".webp", ".mp4")

_log = logging.getLogger("rasterizer")


class Saved(NamedTuple):
    """How many frames were drawn, and how many were kept from an earlier run."""

    drawn: int
    kept: int = 0


class Stills(NamedTuple):
    """An animation's frames as the bytes of files."""

    animation: "Animation"
    format: str
    units_per_mm: float | None = None

    def encode(self, n: int, threads: int) -> bytes:
        if self.format != "svg":
            return self.animation.render(n, threads=threads).encode(self.format)
        return self.animation.trace(n, threads=threads).svg(units_per_mm=self.units_per_mm).encode()

    def digest(self) -> str:
        return self.animation.digest(self.units_per_mm)


def save(
    animation: "Animation",
    frames: range,
    path: Path,
    workers: Workers,
    *,
    resume: bool,
    inputs: Iterable[PathLike],
    units_per_mm: float | None,
) -> Saved:
    extension, numbering = path.suffix.lower(), Numbering.of(path)
    if extension not in (known := dict.fromkeys([*STILLS, *ANIMATED])):
        raise RasterizerError(f"the output's name must end in one of {', '.join(known)}", path)
    if extension != ".svg" and units_per_mm is not None:
        raise RasterizerError("units_per_mm is only for SVG", path)
    if extension == ".svg" and animation.over is not None:
        raise RasterizerError("SVG holds only lines: to draw over a picture, use PNG", path)
    if numbering is not None:
        if extension not in STILLS:
            raise RasterizerError(f"{extension} holds all the frames: leave out the number", path)
        stills = Stills(animation, STILLS[extension], units_per_mm)
        return _save_numbered(stills, frames, numbering, workers, resume, inputs)
    files.protect(inputs, [path])
    if resume or len(frames) > 1:  # Thousands of runs may each add one still to a folder.
        temporaries.discard_abandoned(path.parent, lambda name: name == path.name)
    if extension in STILLS and len(frames) == 1:
        stills = Stills(animation, STILLS[extension], units_per_mm)
        with workers.results(stills.encode, frames, 1, "frame") as results:
            files.write_bytes(path, next(results))
    elif extension in ANIMATED:
        from rasterizer.jobs.movies import save_movie

        save_movie(animation, frames, path, workers)
    else:
        raise RasterizerError(
            f"{len(frames):,} frames cannot go in one still: number them, as in "
            f"{path.stem}_{{frame:04}}{path.suffix}, use one of {', '.join(ANIMATED)}, "
            "or pick one frame (--frame N)",
            path,
        )
    return Saved(len(frames))


def _save_numbered(
    stills: Stills,
    frames: range,
    numbering: Numbering,
    workers: Workers,
    resume: bool,
    inputs: Iterable[PathLike],
) -> Saved:
    seal, digest = Stamp(stills.format, numbering.series), stills.digest()
    present, alike = numbering.present()
    files.protect(inputs, map(numbering.path, present))
    # One frame alone may be a repair, or one process's share of many: it leaves the rest be.
    ours = range(sys.maxsize) if len(frames) > 1 else frames
    temporaries.discard_abandoned(numbering.folder, lambda name: numbering.number(name) in ours)
    usable = (n for n in present if resume and n in frames)
    kept = {n for n in usable if seal.digest_in(numbering.path(n)) == digest}
    todo = [n for n in frames if n not in kept]
    with workers.results(stills.encode, todo, len(todo), "frame") as made:
        for data, path in zip(made, map(numbering.path, todo), strict=True):
            seal.write(path, data, digest)

    # A video made from the folder would take in these too, so remove them or else say so.
    beyond = [numbering.path(n) for n in present if n >= len(stills.animation)]
    removed = [path for path in beyond if len(frames) > 1 and seal.remove(path)]
    _warn(removed, "removed, as left from an earlier, longer run")
    others = [path for path in beyond if path.exists()] + alike
    _warn(others, "not frames of this run, but named like them: move them before making a video")
    return Saved(len(todo), len(kept))


def _warn(paths: list[Path], message: str) -> None:
    if paths:
        more = f" to {paths[-1].name} ({len(paths):,} files)" if len(paths) > 1 else ""
        _log.warning("%s%s: %s", paths[0], more, message)
