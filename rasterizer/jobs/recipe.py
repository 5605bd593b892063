"""What a batch does with each model. This is the part that runs on the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rasterizer import checks
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Perspective, Pinhole
from rasterizer.camera.view import AnyCamera, View
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError
from rasterizer.jobs.animation import Animation
from rasterizer.jobs.data_sets import Sampled
from rasterizer.jobs.frames import Frames, Laid, Stills
from rasterizer.jobs.model_warnings import kept_warnings
from rasterizer.jobs.stamps import Stamp
from rasterizer.limits import Size
from rasterizer.mesh.mesh import Mesh
from rasterizer.pages.layout import Layout
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import render
from rasterizer.readers.load import load, model_stem
from rasterizer.scene.scene import Scene, colored
from rasterizer.scene.style import Style, style_for
from rasterizer.writers.table import STILLS, Format, format_named


class Order(NamedTuple):
    """A model as the user named it, where to read it, and the digests of the pictures at hand."""

    name: Path
    source: Path
    digests: list[str | None]


class Picture(NamedTuple):
    view: str | None
    camera: Camera | None  # A sheet or a page places cameras of its own.
    digest: str | None
    data: bytes | None  # None if the picture at hand is right.
    thumbnail: Frame | None
    buffers: bytes | None
    colored: bool  # Whether `color_by` found a part or a material to colour.


class Outcome(NamedTuple):
    """A model's pictures, or none and the message that says why; and what it was warned of."""

    pictures: list[Picture]
    error: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Recipe:
    cameras: dict[str | None, AnyCamera]  # By the view's name.
    style: Style
    size: Size
    extension: str
    parts: tuple[str, ...]
    color_by: str | None
    layout: Layout
    buffers: bool = False
    thumbnail: Size | None = None

    @staticmethod
    def checked(
        camera: AnyCamera,
        style: Style | None,
        size: Size | None,
        views: Sequence[str],
        format: str,
        parts: Sequence[str],
        color_by: str | None,
        layout: Layout | None,
    ) -> "Recipe":
        """Settings that would fail for every model are refused here, once."""
        row = format_named(format, STILLS)
        cameras: dict[str | None, AnyCamera] = {None: camera}
        if views := checks.names("views", views):
            if not isinstance(base := camera or View(), View) or base.eye is not None:
                raise RasterizerError("several views need a camera that has no eye of its own")
            cameras = {v: replace(base, name=v, azimuth=None, elevation=None) for v in views}
        checks.instance("layout", layout, Layout | None, "a Layout")
        layout = (Layout() if layout is None else layout).suited(row, camera, size is not None)
        if layout.views and views:
            raise RasterizerError("a sheet has its own views, so a batch of sheets takes none")
        if style is None and (layout.has_page or row.on_paper):
            style = Style.theme("technical", hidden="dashed" if layout.views else "hide")
        dot = Mesh([(0, 0, 0)], colors=[(0, 0, 0)])
        trial = Animation(
            colored(dot, by=color_by) if color_by else dot,
            camera,
            style,
            size=row.size if size is None else size,
        )
        check_background(trial.style, row)
        chosen, extension = (
            tuple(checks.names("parts", parts)),
            f".{format.lower().removeprefix('.')}",
        )
        return Recipe(
            cameras, style_for(style, None), trial.size, extension, chosen, color_by, layout
        )

    @property
    def stamp(self) -> Stamp:
        return Stamp(format_named(self.extension))

    @property
    def endings(self) -> list[str]:
        return [f"_{view}" * (view is not None) + self.extension for view in self.cameras]

    def follow(self, order: Order, threads: int) -> Outcome:
        with kept_warnings(order.name, order.source) as warnings:
            return Outcome(*self._attempt(order, threads), warnings)

    def _attempt(self, order: Order, threads: int) -> tuple[list[Picture], str | None]:
        try:
            return self._pictures(order, threads), None
        except RasterizerError as error:
            return [], str(RasterizerError(error.cause, order.name, error.line))
        except MemoryError:
            return [], f"{order.name}: there is not enough memory to draw it"
        except Exception as error:  # Even a fault of ours must not stop the other models.
            return [], f"{order.name}: failed unexpectedly: {error!r}"

    def digests(self, order: Order) -> list[str | None]:
        """Those of a model's pictures, which are not drawn. There are none for a bad model."""
        try:
            with kept_warnings(order.name, order.source):
                return [stills.digest(0) for _, stills in self._shots(order)]
        except Exception:  # `follow` reports it, and the warnings too.
            return []

    def _shots(self, order: Order) -> Iterator[tuple[Animation, Stills]]:
        if order.source.is_dir():
            raise RasterizerError("cannot read the folder")
        mesh = load(order.source)
        mesh = mesh.select(*self.parts) if self.parts else mesh
        subject = colored(mesh, by=self.color_by) if self.color_by else mesh
        for camera in self.cameras.values():
            figure = self.layout.figure(Scene.of(subject), camera, self.style)
            shot = Animation(figure, camera, self.style, size=self.size)
            frames: Frames = shot
            if self.layout:
                layout = self.layout.titled(model_stem(order.source))
                frames = Laid(layout, shot.scene, camera, self.style, self.size)
            yield shot, Stills(frames, self.stamp.format)

    def _pictures(self, order: Order, threads: int) -> list[Picture]:
        pictures, shots = [], self._shots(order)
        for view, (shot, stills), at_hand in zip(self.cameras, shots, order.digests, strict=True):
            digest = stills.digest(0)
            data = None if digest and digest == at_hand else stills.encode(0, threads)
            small = self.thumbnail and _thumbnail(shot, self.thumbnail, threads)
            sampled = (
                Sampled(shot, stills.format).encode(0, threads) if data and self.buffers else None
            )
            camera = None if self.layout else shot.camera
            found = self.color_by is not None and shot.scene.packing.has_colors(self.color_by)
            pictures.append(Picture(view, camera, digest, data, small, sampled, found))
        return pictures


def check_background(style: Style, format: Format) -> None:
    """Refuse, before anything is drawn, a background that the format cannot hold."""
    if not format.vector:
        format.writer.encode(np.array([[rgba(style.background)]], np.uint8))


def _thumbnail(shot: Animation, size: Size, threads: int) -> Frame:
    """The picture drawn again, small. Shrinking its pixels would fade its lines away."""
    scale, camera, lens = size[1] / shot.size[1], shot.camera, shot.camera.lens
    if isinstance(lens, Pinhole):
        lens = replace(lens.zoomed(scale), cx=lens.cx * scale, cy=lens.cy * scale)
    elif isinstance(lens, Perspective) and lens.focal:
        lens = lens.zoomed(scale)
    viewport = camera.viewport and [max(round(v * scale), min(v, 1)) for v in camera.viewport]
    widths: dict[str, Any] = {
        name: max(width * scale, min(width, 1.0))
        for name in ("width", "outline_width", "tangent_width", "hidden_width", "dots")
        if (width := getattr(shot.style, name))
    }
    camera = replace(camera, lens=lens, viewport=viewport)  # type: ignore[arg-type]
    return render(shot.scene, camera, replace(shot.style, **widths), size=size, threads=threads)
