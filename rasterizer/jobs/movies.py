"""Writing frames as one animated file."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rasterizer import files
from rasterizer import threads as threading
from rasterizer.color import RGBA, rgba
from rasterizer.errors import RasterizerError
from rasterizer.jobs.frames import Frames
from rasterizer.jobs.stamps import Stamp
from rasterizer.jobs.timeline import Timeline
from rasterizer.jobs.workers import Workers
from rasterizer.pipeline.drawing import painted
from rasterizer.readers.images import Pixels
from rasterizer.writers import png
from rasterizer.writers.movie import Movie
from rasterizer.writers.table import format_of

# From a frame's number and the threads to use, to the colours of its pens and its pixels.
Source = Callable[[int, int], tuple[list[RGBA], Pixels]]

# A GIF's palette looks at about one frame a second, and at enough to see all sides of one turn.
_FEWEST_SAMPLES, _MOST_SAMPLES = 12, 32
# A program's own pictures or scenes may bring a new colour in any frame.
SAMPLES_OF_ANYTHING = 200
_KEPT_PIXELS = 1 << 24  # Of frames that were studied here, and so need not be drawn again.


def save_movie(
    frames: Frames, chosen: range, path: Path, workers: Workers, stamp: Stamp | None
) -> None:
    over, plan = frames.backdrop(chosen[0]), format_of(path).plan
    background = rgba(frames.style.background)
    opaque = png.is_opaque(over.pixels) if over else background[3] == 255
    with _naming(path):
        movie: Movie = plan(frames.size, frames.fps, len(chosen), opaque, over and over.profile)
        frames = frames.restyled(movie.suited(frames.style, over is not None))
    samples = min(max(len(chosen) // 24 + 2, _FEWEST_SAMPLES), _MOST_SAMPLES)
    if isinstance(frames.scene, Timeline) or frames.backdrop_changes:
        samples = SAMPLES_OF_ANYTHING
    write_movie(
        movie,
        partial(_drawn, frames, chosen, opaque and frames.backdrop_changes),
        background,
        path,
        workers,
        stamp,
        samples=samples,
    )


def write_movie(
    movie: Movie,
    source: Source,
    background: RGBA,
    path: Path,
    workers: Workers,
    stamp: Stamp | None = None,
    *,
    samples: int,
) -> None:
    """`samples` is how many frames a format may study first."""
    count, kept = movie.count, dict[int, Pixels]()
    is_local = workers.executor is None and workers.scheduler is None
    room = _KEPT_PIXELS // math.prod(movie.size) if is_local else 0

    def studied(study: Callable[..., Any], n: int) -> Any:
        pens, pixels = source(n, 1)
        if len(kept) < room:
            kept[n] = pixels
        return study(pens, pixels)

    def survey(study: Callable[..., Any]) -> list[Any]:
        cores = threading.count(workers.threads)
        return threading.spread(partial(studied, study), threading.spaced(count, samples), cores)

    with _naming(path):
        movie = movie.prepared(background, survey)
        pack = partial(_packed, source, kept, movie)
        with (
            files.replacing(path) as temporary,
            workers.results(pack, range(count), count, "frame") as made,
        ):
            movie.write(temporary, made)
            if stamp is not None:
                with temporary.open("r+b") as file:
                    stamp.add(file, path.name)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except RasterizerError as error:
        raise RasterizerError(error.cause, error.path or path, error.line) from None


def _drawn(
    frames: Frames, chosen: range, opaque: bool, n: int, threads: int
) -> tuple[list[RGBA], Pixels]:
    """`opaque` says that the backdrop changes, and that the file is as opaque as the first."""
    drawing, streams = frames.for_ink(chosen[n], threads)
    pixels = painted(drawing, streams, frames.backdrop(chosen[n]), threads).pixels
    if opaque and not png.is_opaque(pixels):
        raise RasterizerError(
            f"the picture under frame {chosen[n]} is partly transparent, but the first is not: "
            "save numbered frames, or hand the frames to save_frames"
        )
    return [pen.color for pen in drawing.seen.pens], pixels


def _packed(source: Source, kept: dict[int, Pixels], movie: Movie, n: int, threads: int) -> bytes:
    return movie.pack(kept.pop(n) if n in kept else source(n, threads)[1], n)
