"""Writing frames as one animated file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rasterizer import files
from rasterizer import threads as threading
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError
from rasterizer.jobs.frames import Frames
from rasterizer.jobs.stamps import Stamp
from rasterizer.jobs.workers import Workers
from rasterizer.pipeline.drawing import draw
from rasterizer.writers import png
from rasterizer.writers.movie import Movie
from rasterizer.writers.table import format_of


def save_movie(
    frames: Frames, chosen: range, path: Path, workers: Workers, stamp: Stamp | None
) -> None:
    count, over, format = len(chosen), frames.over, format_of(path)
    background = rgba(frames.style.background)
    opaque = png.is_opaque(over.pixels) if over else background[3] == 255
    try:
        plan = getattr(format.writer, str(format.movie))
        movie: Movie = plan(frames.size, frames.fps, count, opaque, over and over.profile)
        frames = frames.restyled(movie.suited(frames.style, over is not None))
        movie = movie.prepared(background, partial(_survey, frames, chosen, workers.threads))
        work = partial(_packed, frames, chosen, movie)
        with (
            files.replacing(path) as temporary,
            workers.results(work, range(count), count, "frame") as packed,
        ):
            movie.write(temporary, packed)
            if stamp is not None:
                with temporary.open("r+b") as file:
                    stamp.add(file, path.name)
    except RasterizerError as error:
        raise RasterizerError(error.cause, error.path or path, error.line) from None


def _packed(frames: Frames, chosen: range, movie: Movie, n: int, threads: int) -> bytes:
    drawing = frames.trace(chosen[n], threads=threads)
    return movie.pack(draw(drawing, over=frames.over, threads=threads).pixels, n)


def _survey(
    frames: Frames, chosen: range, threads: int | None, study: Callable[..., Any]
) -> list[Any]:
    """What `study` makes of the pens' colours and the pixels of a sample of the frames."""

    def one(n: int) -> Any:
        drawing = frames.trace(chosen[n], threads=1)
        pixels = draw(drawing, over=frames.over, threads=1).pixels
        return study([pen.color for pen in drawing.seen.pens], pixels)

    sample = threading.spaced(len(chosen), min(len(chosen) // 24 + 2, 32))
    return threading.spread(one, sample, threading.count(threads))
