"""Writing a program's own pictures as an animation."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from zlib_ng import zlib_ng

from rasterizer import checks, files, limits
from rasterizer.color import RGBA
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.movies import SAMPLES_OF_ANYTHING, write_movie
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.saving import Saved, report_strays
from rasterizer.jobs.workers import Workers
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame
from rasterizer.writers import png
from rasterizer.writers.movie import Movie
from rasterizer.writers.table import MOVIES, STILLS, format_of


def save_frames(
    pictures: Iterable[Any], path: PathLike, *, fps: float = 30, threads: int | None = None
) -> Saved:
    """Write frames, drawings, arrays or Pillow images as one animated file, or as numbered stills.

    They are read once, one at a time, so a generator may go on as long as it likes.
    """
    workers, fps = Workers(threads), checks.positive("fps", fps)
    checks.instance("pictures", pictures, Iterable, "a list or a generator of pictures")
    shape = getattr(pictures, "shape", ())
    if isinstance(pictures, str) or shape[2:] in ((3,), (4,)):
        raise RasterizerError("pictures must be a list or a generator of pictures, not one picture")
    given = _checked(pictures, path)
    format_of(path)
    if numbering := Numbering.of(path := files.as_path("path", path)):
        format_of(path, STILLS)
        count = len([one.save(numbering.path(n)) for n, one in enumerate(given)])
        present, alike = numbering.present()
        report_strays([numbering.path(n) for n in present if n >= count] + alike)
        return Saved(count)
    frames = (draw(one) if isinstance(one, Drawing) else one for one in given)
    plan = format_of(path, MOVIES).plan
    # A file starts with its count, its palette and whether it is opaque, which only all the frames
    # can tell. So they wait on disk.
    with tempfile.TemporaryFile() as file:
        spool, opaque, corners = _Spool(file), True, Counter[RGBA]()
        for n, frame in enumerate(frames):
            if n == 0:
                size, profile = frame.size, frame.profile
                plan(size, fps, 1, png.is_opaque(frame.pixels))  # It refuses what it cannot hold.
            elif frame.size != size:
                sizes = *frame.size, *size
                raise RasterizerError("frame {} is {}x{}, but the first is {}x{}".format(n, *sizes))
            opaque = opaque and png.is_opaque(frame.pixels)
            corners[tuple(frame.pixels[0, 0].tolist())] += 1
            spool.add(frame)
        movie: Movie = plan(size, fps, len(spool.ends), opaque, profile)
        background = corners.most_common(1)[0][0]
        write_movie(movie, spool.picture, background, path, workers, samples=SAMPLES_OF_ANYTHING)
    return Saved(movie.count)


def _checked(pictures: Iterable[Any], path: PathLike) -> Iterator[Frame | Drawing]:
    count = 0
    for count, picture in enumerate(pictures, 1):
        checks.whole("the number of frames", count, 1, limits.FRAMES)
        yield picture if isinstance(picture, Drawing) else Frame(picture)
    if not count:
        raise RasterizerError("there are no pictures to write", path)


class _Spool:
    """Frames of one size, compressed in a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()
        self.ends: list[int] = []

    def add(self, frame: Frame) -> None:
        self._shape = frame.pixels.shape
        self._file.write(zlib_ng.compress(frame.pixels.data, 1))
        self.ends.append(self._file.tell())

    def picture(self, n: int, threads: int) -> tuple[list[RGBA], Any]:
        with self._lock:
            start = self._file.seek(self.ends[n - 1] if n else 0)
            data = self._file.read(self.ends[n] - start)
        return [], np.frombuffer(zlib_ng.decompress(data), np.uint8).reshape(self._shape)
