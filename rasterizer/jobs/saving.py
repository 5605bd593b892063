"""Writing frames as a still, as numbered stills or as one animated file.

A name that the user typed is overwritten. One that we choose goes round any file that is not ours.
"""

import logging
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rasterizer import checks, files, temporaries
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs import data_sets, naming
from rasterizer.jobs.frames import Frames, Laid, Stills
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.stamps import Stamp
from rasterizer.jobs.workers import Workers
from rasterizer.readers.load import model_stem
from rasterizer.terminal import escaped
from rasterizer.writers.table import MOVIES, VECTORS, format_named, format_of, listed


class Saved(NamedTuple):
    """How many frames were drawn, and how many were kept from an earlier run."""

    drawn: int
    kept: int = 0


@dataclass(frozen=True)
class Saving:
    """Frames, and how to write them. The options are those of `Animation.save`."""

    frames: Frames
    workers: Workers
    frame: int | None = None
    units_per_mm: float | None = None
    resume: bool = False
    prune: bool = False
    inputs: Iterable[PathLike] = ()
    buffers: bool = False

    def __post_init__(self) -> None:
        checks.settle(self, inputs=files.as_paths("inputs", self.inputs))
        checks.flag("resume", self.resume)
        checks.flag("prune", self.prune)
        if checks.flag("buffers", self.buffers) and isinstance(self.frames, Laid):
            raise RasterizerError(data_sets.NOT_FOR_PAGES)

    def to(self, path: PathLike) -> Saved:
        """Write under this name."""
        format_of(path)
        return self._write(Path(path), None)

    def into(self, folder: PathLike, source: PathLike, extension: str) -> tuple[Path, Saved]:
        """Write in a folder, under a name made from that of the input `source`."""
        format = format_named(extension)
        folder, source = files.as_path("the folder", folder), files.as_path("the input", source)
        origin, ending = naming.origin_of(source, folder), f".{extension.removeprefix('.')}"
        if len(self._chosen) > 1 and not format.movie:
            ending = f"_%0{max(len(str(len(self.frames) - 1)), 4)}d{ending}"
        if not source.exists() and (series := Numbering.of(source)):
            source = Path(series.before.rstrip("-_. ") + series.after)  # step_%04d.ply: step.ply
            source = source if source.suffix else Path(f"frame{source}")
        stems = naming.stems(*map(naming.without_numbering, (model_stem(source), source.name)))
        stills = Stills(self.frames, format, self.units_per_mm)
        paths = (folder / (stem + ending) for stem in stems)
        path = naming.first_free(paths, lambda path: self._obstacle(path, stills, origin))
        return path, self._write(path, origin)

    @property
    def _chosen(self) -> range:
        if self.frame is None:
            return range(len(self.frames))
        return range(n := checks.whole("frame", self.frame, 0, len(self.frames) - 1), n + 1)

    def _obstacle(self, pattern: Path, stills: Stills, origin: str) -> Path | None:
        """A file that writing under this name would replace, but may not."""
        if (numbering := Numbering.of(pattern)) is None:
            return None if Stamp(stills.format, "", origin).may_replace(pattern) else pattern
        stamp = Stamp(stills.format, numbering.series, origin)
        for n in filter(self._chosen.__contains__, numbering.present()[0]):
            path, redraw = numbering.path(n), (stills.made(n, self.workers.threads) for n in [n])
            if not (stamp.may_replace(path, stills.digest(n)) or stamp.is_cut_short(path, redraw)):
                return path
        return None

    def _write(self, path: Path, origin: str | None) -> Saved:
        """With an `origin` the name is our choice, and so even a lone file is stamped."""
        format, numbering, chosen = format_of(path), Numbering.of(path), self._chosen
        if not format.vector and self.units_per_mm is not None:
            raise RasterizerError(f"units_per_mm is only for {', '.join(VECTORS).upper()}", path)
        if format.vector and self.frames.backdrop(chosen[0]) is not None:
            cause = f"{format.name.upper()} holds no picture to draw over: use PNG"
            raise RasterizerError(cause, path)
        stills = Stills(self.frames, format, self.units_per_mm)
        if numbering is not None:
            if not format.still:
                cause = f"{path.suffix} holds all the frames: leave out the number"
                raise RasterizerError(cause, path)
            self._sample(stills, {n: numbering.path(n) for n in chosen}, origin)
            return self._numbered(stills, numbering, Stamp(format, numbering.series, origin or ""))
        files.protect(self.inputs, [path])
        if self.resume or len(chosen) > 1:  # Thousands of runs may each add one still to a folder.
            temporaries.discard_abandoned(path.parent, lambda name: name == path.name)
        stamp = None if origin is None else Stamp(format, "", origin)
        if format.still and len(chosen) == 1:
            self._sample(stills, dict.fromkeys(chosen, path), origin)
            with self.workers.results(stills.encode, chosen, 1, "frame") as results:
                (stamp.write if stamp else files.write_bytes)(path, next(results))
        elif format.movie and self.buffers:
            raise RasterizerError(
                "buffers go beside stills: number the frames, as in %04d.png", path
            )
        elif format.movie:
            from rasterizer.jobs.movies import save_movie  # A still need not wait for it.

            save_movie(self.frames, chosen, path, self.workers, stamp)
        else:
            raise RasterizerError(
                f"{len(chosen):,} frames cannot go in one still: number them, as in "
                f"{path.stem}_{{frame:04}}{path.suffix}, use one of {listed(MOVIES)}, "
                "or pick one frame (--frame N)",
                path,
            )
        return Saved(len(chosen))

    def _sample(self, stills: Stills, pictures: dict[int, Path], origin: str | None) -> None:
        """Write the buffers of these frames beside their pictures, if they are wanted."""
        if not self.buffers:
            report_outdated(
                (path, stills.digest(n))
                for n, path in pictures.items()
                if data_sets.place(path).exists()  # The digest takes time.
            )
            return
        paths = {
            n: data_sets.beside(path, origin or "", stills.digest(n))
            for n, path in pictures.items()
            if not (self.resume and data_sets.is_current(path, stills.digest(n)))
        }
        work = data_sets.Sampled(self.frames, stills.format, self.units_per_mm).made
        with self.workers.results(work, paths, len(paths), "buffer") as made:
            for result, path in zip(made, paths.values(), strict=True):
                data_sets.stamp_of(origin or "").write(path, *result)

    def _numbered(self, stills: Stills, numbering: Numbering, stamp: Stamp) -> Saved:
        chosen, (present, alike) = self._chosen, numbering.present()
        files.protect(self.inputs, map(numbering.path, present))
        ours = range(sys.maxsize) if len(chosen) > 1 else chosen
        temporaries.discard_abandoned(numbering.folder, lambda name: numbering.number(name) in ours)
        notes = ((n, stamp.read(numbering.path(n))) for n in present if self.resume and n in chosen)
        kept = {n for n, note in notes if note and note.digest == stills.digest(n)}
        todo = [n for n in chosen if n not in kept]
        with self.workers.results(stills.made, todo, len(todo), "frame") as made:
            for result, n in zip(made, todo, strict=True):
                stamp.write(numbering.path(n), *result)
        beyond = [numbering.path(n) for n in present if n >= len(self.frames)]
        stale = report_stale(
            dict.fromkeys(beyond, stamp), self.prune, "from an earlier, longer run"
        )
        report_strays([path for path in beyond if path not in stale] + alike)
        return Saved(len(todo), len(kept))


def report_stale(stamps: dict[Path, Stamp], prune: bool, cause: str) -> set[Path]:
    """Say which of these are our own files from before, or if asked to `prune`, remove them and
    their buffers."""
    stale = [path for path, s in stamps.items() if (s.remove if prune else s.owns)(path)]
    for path in stale if prune else ():
        data_sets.stamp_of(stamps[path].origin).remove(data_sets.place(path))
    warn_of(
        stale, f"removed as stale, {cause}" if prune else f"stale, {cause}: --prune removes them"
    )
    return set(stale)


def report_outdated(pictures: Iterable[tuple[Path, str | None]]) -> None:
    """Say which of these pictures, with their digests, lie beside the buffers of other ones."""
    warn_of(
        [data_sets.place(path) for path, digest in pictures if data_sets.is_outdated(path, digest)],
        "buffers of earlier pictures, which may not match the new: --buffers writes them again",
    )


def report_strays(paths: list[Path]) -> None:
    """A video made from the folder would take in these too."""
    warn_of(paths, "not frames of this run, but named like them: move them before making a video")


def warn_of(paths: list[Path], message: str) -> None:
    if paths:
        more = f" to {paths[-1].name} ({len(paths):,} files)" if len(paths) > 1 else ""
        logging.getLogger("rasterizer").warning("%s", escaped(f"{paths[0]}{more}: {message}"))
