"""A scene in time: frame n is a pure function of n."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rasterizer import __version__, checks, limits
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import AnyCamera, View, camera_for
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs import saving
from rasterizer.jobs.workers import Workers
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.mesh import Mesh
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
        moment = posed(
            self.scene, self.camera, self.style, self.motion, self._checked(n) / self.fps
        )
        return trace(*moment, size=self.size, threads=threads)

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
        executor: Executor | None = None,
        scheduler: str | None = None,
        progress: bool = False,
        inputs: Iterable[PathLike] = (),
    ) -> saving.Saved:
        """Write a still, numbered stills, or an animated file, as the name asks.

        Stills are .png, .jpg, .webp or .svg, and `{frame:04}` or `%04d` in the file's name numbers
        them from 0. Animated files are .gif, .apng, .webp and .mp4.

        frame: write only this frame, under its own number.
        units_per_mm: as for `Drawing.svg`.
        resume: keep the numbered frames that an earlier run made from the same input.
        executor: where to draw, in place of `threads` local threads.
        scheduler: the address of a Dask scheduler, whose workers then draw.
        progress: show a bar, if standard error is a terminal.
        inputs: files that must not be replaced.
        """
        workers = Workers(threads, executor, scheduler, progress)
        frames = range(self.frames) if frame is None else range(self._checked(frame), frame + 1)
        inputs = (*inputs, *self._inputs)
        return saving.save(
            self,
            frames,
            Path(path),
            workers,
            resume=resume,
            inputs=inputs,
            units_per_mm=units_per_mm,
        )

    def digest(self, *extra: object) -> str:
        """A hash of all that the frames depend on: models, settings, the release and `extra`."""
        numbers: dict[Mesh, int] = {}
        objects = [
            vars(item) | {"name": None, "mesh": numbers.setdefault(item.mesh, len(numbers))}
            for item in self.scene.objects
        ]
        arrays: list[Any] = [] if self.over is None else [self.over.pixels]
        for mesh in numbers:
            arrays += [mesh.vertices, mesh.corners, mesh.face_starts, mesh.lines, mesh.points]
        settings = self.camera, self.style, self.motion, self.size, self.fps, extra
        text = repr((__version__, settings, objects, [array.shape for array in arrays]))
        digest = hashlib.sha256(text.encode())
        for array in arrays:
            digest.update(array)
        return digest.hexdigest()[:32]

    def _checked(self, n: int) -> int:
        return checks.whole("frame", n, 0, self.frames - 1)
