"""One turning picture, as each contestant draws it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import rasterizer as rz
from benchmarks.harness import POSES, Contestant, Missing, Step
from benchmarks.workloads import mesh
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.triangulation import triangles_of

if TYPE_CHECKING:
    from benchmarks.peers.llvmpipe import Llvmpipe

HIDDEN, SEE_THROUGH = rz.Style(), rz.Style(hidden="show")
_USUAL = rz.View()


@dataclass(frozen=True)
class Shot:
    """Its methods are contestants, whose steps end with the pixels in memory."""

    make: Callable[[], rz.Mesh]
    style: rz.Style = HIDDEN
    size: Size = DEFAULT_SIZE
    zoom: float = 1.0
    threads: int | None = None
    view: rz.View = _USUAL

    def cameras(self, subject: rz.Mesh | rz.Scene) -> list[rz.Camera]:
        camera = replace(self.view, zoom=self.zoom).fit(subject, self.size, turning=True)
        return [camera.orbited(360 * pose / POSES) for pose in range(POSES)]

    def ours(self) -> Step:
        model = self.make()
        cameras = self.cameras(model)
        render = partial(rz.render, style=self.style, size=self.size, threads=self.threads)
        return lambda n: render(model, cameras[n % POSES]).pixels

    def skia(self) -> Step:
        from benchmarks.peers.skia import Skia

        model, skia = self.make(), Skia(self.size, self.style.width)
        points = (camera.project(model.vertices, self.size) for camera in self.cameras(model))
        poses = [skia.record(xy.astype(np.float32)[model.edges]) for xy in points]
        return lambda n: skia.draw(poses[n % POSES])

    def llvmpipe(self) -> Step:
        model = self.make()
        middle = model.bounds.mean(0)
        triangles = None if self.style.hidden == "show" else triangles_of(model)
        gl = mesa(self.size, self.style.width)
        gl.upload(model.vertices - middle, model.edges, triangles)
        matrices = self.matrices(gl, model)
        return lambda n: gl.draw(matrices[n % POSES])

    def matrices(self, gl: "Llvmpipe", model: rz.Mesh) -> list[bytes]:
        """The cameras as llvmpipe takes them, with the model's middle at the origin."""
        middle = model.bounds.mean(0)
        radius = float(np.linalg.norm(model.bounds[1] - middle))
        return [
            gl.matrix(camera.eye - middle, camera.target - middle, radius, self.zoom)
            for camera in self.cameras(model)
        ]

    @property
    def peers(self) -> dict[str, Contestant]:
        """Skia cannot hide lines."""
        flat = {"Skia": self.skia} if self.style.hidden == "show" else {}
        return flat | {"llvmpipe": self.llvmpipe}


def shot(
    model: str | Path, style: rz.Style = HIDDEN, size: Size = DEFAULT_SIZE, zoom: float = 1
) -> Shot:
    return Shot(partial(mesh, model), style, size, zoom)


def mesa(size: Size, width: float = 1.0) -> "Llvmpipe":
    from benchmarks.peers.llvmpipe import Llvmpipe

    try:
        return Llvmpipe(size, width)
    except Exception as error:  # moderngl raises nothing narrower.
        raise Missing(f"no EGL context on llvmpipe ({error})") from None
