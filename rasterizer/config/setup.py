"""All that a picture or an animation is made from."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasterizer import files
from rasterizer.camera.camera import Camera
from rasterizer.camera.camera2d import Camera2D
from rasterizer.camera.view import View
from rasterizer.config.cameras import for_paper
from rasterizer.config.conflicts import picked_for
from rasterizer.config.diagnosis import why_blank, why_misplaced
from rasterizer.config.ignored import ignored_by, shows_colors
from rasterizer.config.layouts import check_layout, ignored_framing
from rasterizer.config.unused import warn_of_format, warn_of_framing, warn_of_unused
from rasterizer.files import PathLike
from rasterizer.jobs.animation import Animation
from rasterizer.jobs.frames import Frames, Laid
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.saving import Saved, Saving
from rasterizer.jobs.timeline import Steps
from rasterizer.jobs.workers import Workers
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.motion.motion import Motion
from rasterizer.motion.posing import posed
from rasterizer.motion.source import Source
from rasterizer.pages.layout import Layout
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.writers.table import Format, format_named, format_of

if TYPE_CHECKING:
    from rasterizer.motion.first_person import FirstPerson


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What `load_scene` returns: a scene, and how to draw it.

    size: None for the default, or for the size of the photograph `over`.
    time: the one moment to draw, if only one is wanted.
    layout: the sheet or page, if one is wanted.
    paper_style: the style for a page, a PDF or a DXF.
    controller: how to fly in it, if the scene says.
    inputs: the files it was read from, which `save` never replaces.
    source: the inputs and settings that would load it again.
    dependent: the names of those settings that may do nothing without another.
    stated: the names of those settings, or keys of objects, that a format may ignore.
    lens_left: whether no lens was asked for, so that a page chooses one.
    in_seconds: whether a motion or the length is given in seconds, so that `fps` picks the frames.
    """

    scene: Scene
    camera: View | Camera | Camera2D
    style: Style
    size: Size | None
    over: Frame | list[Path] | None
    motion: Motion | None
    fps: float
    frames: int | None
    time: float | None
    layout: Layout
    paper_style: Style
    units_per_mm: float | None
    controller: "FirstPerson | None"
    inputs: tuple[Path, ...]
    source: Source
    dependent: tuple[str, ...] = ()
    stated: tuple[str, ...] = ()
    lens_left: bool = False
    in_seconds: bool = False

    @cached_property
    def animation(self) -> Animation:
        """The frames to draw. A moment is seen through the camera that frames all of them."""
        if self.motion is None and self.frames is None:
            moment = self.scene.at(self.time or 0.0), self.camera, self.style
        elif self.time is None:
            return self._whole
        else:
            moment = posed(self.scene, self._whole.camera, self.style, self.motion, self.time)
        over = self.over
        if isinstance(over, list):
            over = Frame(Steps(over, self.fps)(self.time or 0.0))
        return Animation(*moment, size=self.size, over=over)

    @cached_property
    def _whole(self) -> Animation:
        timing: dict[str, Any] = {"motion": self.motion, "fps": self.fps, "frames": self.frames}
        return Animation(
            self.scene, self.camera, self.style, size=self.size, over=self.over, **timing
        )

    @property
    def views(self) -> tuple[str, ...]:
        """Those of the sheet, if it is one."""
        return self.layout.views

    def __len__(self) -> int:
        return len(self.animation)

    @property
    def _frames(self) -> Frames:
        if not self.layout:
            return self.animation
        camera = for_paper(self.camera, self.lens_left)
        return Laid(self.layout, self.scene.at(self.time or 0.0), camera, self.style, self.size)

    def trace(self, n: int = 0, *, threads: int | None = None) -> Drawing:
        """The lines of frame `n`, or of the sheet or page."""
        return self._frames.trace(n, threads=threads)

    def render(self, n: int = 0, *, threads: int | None = None) -> Frame:
        """The pixels of frame `n`, or of the sheet or page."""
        return self._frames.render(n, threads=threads)

    def save(self, path: PathLike, **options: Any) -> Saved:
        """Write the picture or animation, and log a warning if nothing can be seen in it.

        The path and options are those of `Animation.save`.
        """
        with self._saving(format_of(path), options, path) as saving:
            return saving.to(path)

    def save_into(
        self, folder: PathLike, format: str = "png", *, name: PathLike | None = None, **options: Any
    ) -> tuple[Path, Saved]:
        """Like `save`, but under a name that replaces only what the same input gave before.

        The name is made from that of the first input, or of the input `name`, and is returned.
        """
        with self._saving(format_named(format), options) as saving:
            return saving.into(folder, name or next(iter(self.source.inputs), "picture"), format)

    @contextmanager
    def _saving(
        self, format: Format, options: dict[str, Any], path: PathLike | None = None
    ) -> Iterator[Saving]:
        setup = self._suited(format)
        if setup.layout is not self.layout:  # The format has brought a page or a scale.
            check_layout(self.source.settings, setup.layout, self.camera)
        workers = Workers(**picked_for(Workers, options))
        options = {name: value for name, value in options.items() if name not in vars(workers)}
        options["inputs"] = *self.inputs, *files.as_paths("inputs", options.get("inputs", ()))
        if format.vector:
            options.setdefault("units_per_mm", self.units_per_mm)
        frames, n = setup._frames, round((self.time or 0) * self.fps)
        if not setup.layout and self.time == n / self.fps and n < len(setup._whole):
            frames, options["frame"] = setup._whole, n  # A frame keeps its number.
        yield Saving(frames, workers, **options)
        scene, over = setup.animation.scene, self.over is not None
        timed = self.scene.moves or self.motion is not None or self.frames is not None
        plays = format.movie and not (path and Numbering.of(Path(path)))
        # One frame is most often a trial of a movie, with the movie's flags.
        paced = bool(self.in_seconds or plays or len(setup) == 1)
        drawn = setup.layout, setup.style
        ignored = ignored_by(format, self.stated, *drawn)
        warn_of_format(format, ignored)
        warn_of_unused(self.dependent, *drawn, scene, ignored, over=over, timed=timed, paced=paced)
        if framing := ignored_framing(self.dependent, setup.layout, self.camera):
            warn_of_framing(framing)  # What that framing would have shown is beside the point.
        elif cause := why_misplaced(setup.animation) or why_blank(
            setup.animation, workers.threads, colored=shows_colors(format)
        ):
            logging.getLogger("rasterizer").warning(cause)

    def _suited(self, format: Format) -> "Setup":
        """With what the format takes where nothing was said: its size, its paper and its style."""
        sized = not (self.size is None and self.over is None)
        if format.on_paper:
            layout = self.layout
            if (self.units_per_mm, self.motion, self.frames, self.over) == (None,) * 4:
                layout = layout.suited(format, for_paper(self.camera, self.lens_left), sized)
            return replace(self, layout=layout, style=self.paper_style)
        return self if sized or format.size == DEFAULT_SIZE else replace(self, size=format.size)
