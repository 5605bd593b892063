"""A scene in time: frame n is a pure function of n."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized, ValuesView
from concurrent.futures import Executor
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from rasterizer import checks, files, limits
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import AnyCamera, View, camera_for
from rasterizer.drawing.streams import Stream
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.digests import digest_of
from rasterizer.jobs.saving import Saved, Saving
from rasterizer.jobs.timeline import Steps, Timeline, picture_at
from rasterizer.jobs.workers import Workers
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.motion.motion import Motion, frames_in
from rasterizer.motion.posing import posed
from rasterizer.motion.turntable import Turntable
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import render, trace, traced
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style, style_for
from rasterizer.threads import spaced

# Moving objects are framed at this many moments at most, the first and last among them.
_MOST_MOMENTS = 1_000


@dataclass(frozen=True, init=False, eq=False)
class Animation:
    """Frames of a scene, with frame n at n / fps seconds. A `View` is fitted once, for all.

    `subject` may also be a function from seconds to what to draw, or a list with an item for each
    frame. There are as many `frames` as items, or as fill the motion's duration, or else one.
    `over` is a picture to draw on, or likewise a function or a list; `size` is then its size.
    """

    scene: Scene
    camera: Camera
    style: Style
    motion: Motion | None
    size: Size
    fps: float
    frames: int
    over: Frame | Callable[[float], Any] | None
    _inputs: tuple[PathLike, ...] = field(repr=False)

    def __init__(
        self,
        subject: Drawable | Callable[[float], Drawable],
        camera: AnyCamera = None,
        style: Style | None = None,
        *,
        motion: Motion | None = None,
        size: Size | None = None,
        fps: float = 30,
        frames: int | None = None,
        over: Any = None,
    ) -> None:
        style = style_for(style)
        if motion is not None and not isinstance(motion, Motion):
            raise RasterizerError(f"motion must be one such as Turntable(4), not {motion!r}")
        fps = checks.positive("fps", fps)
        subject, over = _listed("subject", subject), _listed("over", over)
        lists = [given for given in (subject, over) if isinstance(given, list | tuple)]
        named = (over, subject, *(item for items in lists for item in items))
        inputs = tuple(item for item in named if isinstance(item, str | os.PathLike))
        if frames is None and lists:
            frames = len(lists[0]) or 1
        elif frames is None:
            if callable(subject) and motion is None:
                raise RasterizerError("a function of time needs frames, or a motion, for a length")
            frames = 1 if motion is None else frames_in(motion.duration, fps)
        frames = checks.whole("frames", frames, 1, limits.FRAMES)
        if isinstance(over, list | tuple) and len(over) < frames:
            raise RasterizerError(f"over has {len(over):,} pictures, for {frames:,} frames")
        changing, over = _of_time(subject, fps), _of_time(over, fps)
        scene = Timeline(changing) if callable(changing) else scene_of(changing)
        checks.settle(self, over=over if over is None or callable(over) else Frame(over), fps=fps)
        if size is None:
            size = backdrop.size if (backdrop := self.backdrop(0)) else DEFAULT_SIZE
        size = limits.check_size(size)
        if camera is None or isinstance(camera, View):
            # Between two moments an object goes smoothly, but a function may do anything.
            sample = spaced(frames, frames if isinstance(scene, Timeline) else _MOST_MOMENTS)
            times, turning = (n / fps for n in sample), isinstance(motion, Turntable)
            camera = (camera or View()).fit(scene, size, turning=turning, times=times)
        checks.settle(self, scene=scene, camera=camera_for(camera, scene, size), motion=motion)
        checks.settle(self, style=style, size=size, frames=frames, _inputs=inputs)

    def __len__(self) -> int:
        return self.frames

    def __iter__(self) -> Iterator[Frame]:
        return map(self.render, range(self.frames))

    def trace(self, n: int, *, threads: int | None = None) -> Drawing:
        """The lines of frame `n`."""
        return trace(*self.moment(n), size=self.size, threads=threads)

    def for_ink(self, n: int, threads: int) -> tuple[Drawing, Sequence[Stream]]:
        """Only what the pixels of frame `n` need."""
        return traced(*self.moment(n), self.size, threads, for_ink=True)

    def moment(self, n: int) -> tuple[Scene, Camera, Style]:
        """What frame `n` shows, from where and how."""
        seconds = checks.whole("frame", n, 0, self.frames - 1) / self.fps
        return posed(self.scene, self.camera, self.style, self.motion, seconds)

    @property
    def backdrop_changes(self) -> bool:
        """Whether frames may be drawn over different pictures."""
        return callable(self.over)

    def backdrop(self, n: int) -> Frame | None:
        """The picture that frame `n` is drawn over."""
        return picture_at(self.over, n / self.fps) if callable(self.over) else self.over

    def restyled(self, style: Style) -> "Animation":
        """The same frames in another style."""
        checks.settle(other := copy(self), style=style_for(style))
        return other

    def render(self, n: int, *, threads: int | None = None) -> Frame:
        """The pixels of frame `n`."""
        return render(*self.moment(n), size=self.size, over=self.backdrop(n), threads=threads)

    def save(
        self,
        path: PathLike,
        *,
        frame: int | None = None,
        units_per_mm: float | None = None,
        buffers: bool = False,
        threads: int | None = None,
        resume: bool = False,
        prune: bool = False,
        executor: Executor | None = None,
        scheduler: str | None = None,
        progress: bool = False,
        inputs: Iterable[PathLike] = (),
    ) -> Saved:
        """Write a still, numbered stills, or an animated file, as the name asks.

        The extension picks the format, and `{frame:04}` or `%04d` numbers stills from 0.

        frame: write only this frame, under its own number.
        units_per_mm: as for `Drawing.svg`.
        buffers: write each still's `Buffers` beside it, under its name with .npz.
        resume: keep the numbered frames that an earlier run made from the same input.
        prune: remove the numbered frames that an earlier, longer run left.
        executor: where to draw, in place of `threads` local threads.
        scheduler: the address of a Dask scheduler, whose workers then draw.
        progress: show a bar, if standard error is a terminal.
        inputs: files that must not be replaced.
        """
        workers = Workers(threads, executor, scheduler, progress)
        inputs = (*files.as_paths("inputs", inputs), *self._inputs)
        saving = Saving(self, workers, frame, units_per_mm, resume, prune, inputs, buffers)
        try:
            return saving.to(path)
        finally:
            if isinstance(self.scene, Timeline):  # Its files or variables may change by the next.
                self.scene.forget()

    def digest(self, *extra: object) -> str | None:
        """A hash of all that the frames depend on, and of `extra`; None if that cannot be known."""
        names = (one.name for one in fields(self) if one.name not in ("frames", "_inputs"))
        return digest_of([getattr(self, name) for name in names], extra)


def _listed(name: str, given: Any) -> Any:
    """Other sequences of frames as a tuple. An array of four dimensions is a video."""
    if isinstance(given, Iterator) and not (isinstance(given, Sized) or hasattr(given, "read")):
        raise RasterizerError(
            f"frames are drawn in any order, so {name} cannot be an iterator: "
            "give list(...) of it, or a function of time"
        )
    is_sequence = isinstance(given, deque | ValuesView) or getattr(given, "ndim", 0) == 4
    return tuple(given) if is_sequence else given


def _of_time(given: Any, fps: float) -> Any:
    """A list as a function of time. Its paths are no longer text, so that no digest takes a file's
    name for its content."""
    if not isinstance(given, list | tuple):
        return given
    return Steps(tuple(Path(item) if isinstance(item, str) else item for item in given), fps)
