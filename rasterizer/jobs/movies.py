"""Writing an animation as one animated file."""

from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rasterizer import checks, files
from rasterizer import threads as threading
from rasterizer.color import RGBA, rgba
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import U32
from rasterizer.jobs.workers import Workers
from rasterizer.pipeline.drawing import draw
from rasterizer.writers import palette, png
from rasterizer.writers.apng import Apng
from rasterizer.writers.gif import Gif
from rasterizer.writers.movie import Movie
from rasterizer.writers.mp4 import Mp4
from rasterizer.writers.webp import Webp

if TYPE_CHECKING:
    from rasterizer.jobs.animation import Animation

_MOVIES = {".gif": Gif, ".apng": Apng, ".webp": Webp, ".mp4": Mp4}


def save_movie(animation: "Animation", frames: range, path: Path, workers: Workers) -> None:
    count, over = len(frames), animation.over
    opaque = png.is_opaque(over.pixels) if over else rgba(animation.style.background)[3] == 255
    try:
        movie = _MOVIES[path.suffix.lower()](animation.size, animation.fps, count, opaque)
        if isinstance(movie, Gif):
            animation = animation if opaque else _crisp(animation)
            movie = replace(movie, colors=_palette(animation, frames, opaque, workers.threads))
        work = partial(_packed, animation, frames, movie)
        with (
            files.replacing(path) as temporary,
            workers.results(work, range(count), count, "frame") as packed,
        ):
            movie.write(temporary, packed)
    except RasterizerError as error:
        raise RasterizerError(error.cause, error.path or path, error.line) from None


def _packed(animation: "Animation", frames: range, movie: Movie, n: int, threads: int) -> bytes:
    return movie.pack(animation.render(frames[n], threads=threads).pixels, n)


def _crisp(animation: "Animation") -> "Animation":
    """Soft edges cannot be transparent in a GIF: cut off, they would fray and crawl."""
    if animation.over is None and rgba(animation.style.background)[3]:
        raise RasterizerError("a GIF's background is solid or clear: for this, use APNG or WebP")
    crisp = copy(animation)
    checks.settle(crisp, style=replace(animation.style, antialias=False))
    return crisp


def _palette(animation: "Animation", frames: range, opaque: bool, threads: int | None) -> bytes:
    background = rgba(animation.style.background)

    def colors_in(n: int) -> tuple[list[RGBA], U32]:
        drawing = animation.trace(frames[n], threads=1)
        pixels = draw(drawing, over=animation.over, threads=1).pixels
        return [pen.color for pen in drawing.seen.pens], palette.sample(pixels, background)

    chosen = threading.spaced(len(frames), min(len(frames) // 24 + 2, 32))
    pens, samples = zip(*threading.spread(colors_in, chosen, threading.count(threads)), strict=True)
    return palette.choose(background, [pen for some in pens for pen in some], samples, opaque)
