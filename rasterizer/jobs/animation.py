"""A scene in time: frame n is a pure function of n."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any

from rasterizer import checks, files, limits
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import AnyCamera, View, camera_for
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs.digests import digest_of
from rasterizer.jobs.saving import Saved, Saving
from rasterizer.jobs.workers import Workers
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.motion.motion import Motion, frames_in
from rasterizer.motion.posing import posed
from rasterizer.motion.turntable import Turntable
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import trace
from rasterizer.scene.scene import Scene, Subject
from rasterizer.scene.style import Style, style_for
from rasterizer.threads import spaced

# Moving objects are framed at this many moments at most, the first and last among them.
_MOST_MOMENTS = 1_000


@dataclass(frozen=True, init=False, eq=False)
class Animation:
    """Frames of a scene, with frame n at n / fps seconds. A `View` is fitted once, for all.

    There are as many `frames` as fill the motion's duration, or one if there is no motion.
    `over` is a picture to draw on; `size` is then its size unless given.
    """

    scene: Scene
    camera: Camera
    style: Style
    motion: Motion | None
    size: Size
    fps: float
    frames: int
    over: Frame | None
    _inputs: tuple[PathLike, ...] = field(repr=False)

    def __init__(
        self,
        subject: Subject,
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
        scene, fps = Scene.of(subject), checks.positive("fps", fps)
        inputs = (over,) if isinstance(over, str | os.PathLike) else ()
        over = None if over is None else Frame(over)
        if size is None:
            size = DEFAULT_SIZE if over is None else over.size
        size = limits.check_size(size)
        if frames is None:
            frames = 1 if motion is None else frames_in(motion.duration, fps)
        frames = checks.whole("frames", frames, 1, limits.FRAMES)
        if camera is None or isinstance(camera, View):
            times = (n / fps for n in spaced(frames, _MOST_MOMENTS))
            turning = isinstance(motion, Turntable)
            camera = (camera or View()).fit(scene, size, turning=turning, times=times)
        checks.settle(self, scene=scene, camera=camera_for(camera, scene, size), motion=motion)
        checks.settle(self, style=style, size=size, fps=fps, frames=frames)
        checks.settle(self, over=over, _inputs=inputs)

    def __len__(self) -> int:
        return self.frames

    def __iter__(self) -> Iterator[Frame]:
        return map(self.render, range(self.frames))

    def trace(self, n: int, *, threads: int | None = None) -> Drawing:
        """The lines of frame `n`."""
        return trace(*self.moment(n), size=self.size, threads=threads)

    def moment(self, n: int) -> tuple[Scene, Camera, Style]:
        """What frame `n` shows, from where and how."""
        seconds = checks.whole("frame", n, 0, self.frames - 1) / self.fps
        return posed(self.scene, self.camera, self.style, self.motion, seconds)

    def restyled(self, style: Style) -> "Animation":
        """The same frames in another style."""
        checks.settle(other := copy(self), style=style_for(style))
        return other

    def render(self, n: int, *, threads: int | None = None) -> Frame:
        """The pixels of frame `n`."""
        return draw(self.trace(n, threads=threads), over=self.over, threads=threads)

    def save(
        self,
        path: PathLike,
        *,
        frame: int | None = None,
        units_per_mm: float | None = None,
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
        resume: keep the numbered frames that an earlier run made from the same input.
        prune: remove the numbered frames that an earlier, longer run left.
        executor: where to draw, in place of `threads` local threads.
        scheduler: the address of a Dask scheduler, whose workers then draw.
        progress: show a bar, if standard error is a terminal.
        inputs: files that must not be replaced.
        """
        workers = Workers(threads, executor, scheduler, progress)
        inputs = (*files.as_paths("inputs", inputs), *self._inputs)
        return Saving(self, workers, frame, units_per_mm, resume, prune, inputs).to(path)

    def digest(self, *extra: object) -> str | None:
        """A hash of all that the frames depend on, and of `extra`; None if that cannot be known."""
        names = (one.name for one in fields(self) if one.name not in ("frames", "_inputs"))
        return digest_of([getattr(self, name) for name in names], extra)
