"""Writing a program's own pictures as an animation."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from zlib_ng import zlib_ng

from rasterizer import checks, files, limits
from rasterizer.color import RGBA
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.movies import write_movie
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.saving import Saved
from rasterizer.jobs.workers import Workers
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame
from rasterizer.writers import png
from rasterizer.writers.movie import Movie
from rasterizer.writers.table import MOVIES, RASTERS, format_of

_SAMPLES = 200  # A colour may turn up in any frame, so a GIF's palette looks at this many.


def save_frames(
    pictures: Iterable[Any], path: PathLike, *, fps: float = 30, threads: int | None = None
) -> Saved:
    """Write frames, drawings, arrays or Pillow images as one animated file, or as numbered stills.

    They are read once, one at a time, so a generator may go on as long as it likes.
    """
    workers, fps = Workers(threads), checks.positive("fps", fps)
    checks.instance("pictures", pictures, Iterable, "a list or a generator of pictures")
    frames = (draw(one) if isinstance(one, Drawing) else Frame(one) for one in pictures)
    format_of(path)
    if numbering := Numbering.of(path := files.as_path("path", path)):
        format_of(path, RASTERS)
        return Saved(len([frame.save(numbering.path(n)) for n, frame in enumerate(frames)]))
    format = format_of(path, MOVIES)
    plan = getattr(format.writer, str(format.movie))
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
            checks.whole("the number of frames", n + 1, 1, limits.FRAMES)
            opaque = opaque and png.is_opaque(frame.pixels)
            corners[tuple(frame.pixels[0, 0].tolist())] += 1
            spool.add(frame)
        if not (count := len(spool.ends)):
            raise RasterizerError("there are no pictures to write", path)
        movie: Movie = plan(size, fps, count, opaque, profile)
        write_movie(
            movie, spool.picture, corners.most_common(1)[0][0], path, workers, samples=_SAMPLES
        )
    return Saved(count)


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
