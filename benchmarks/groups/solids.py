"""Buffers, filled frames and distorted frames, against llvmpipe."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import rasterizer as rz
from benchmarks import pictures, shapes
from benchmarks.harness import POSES, Missing, Row, Step
from benchmarks.shots import Shot, shot
from benchmarks.workloads import Workloads
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.transform import tan

_FLAT, _SHADED = rz.Style(fill="gray"), rz.Style(fill="gray", shading=True)
_BARREL = (-0.3, 0.1, 0.001, -0.002, 0.0)


def rows(workloads: Workloads) -> Iterator[Row]:
    for size in "small", "medium", "large":
        plain, flat, shaded = shot(size), shot(size, _FLAT), shot(size, _SHADED)
        peer = {"llvmpipe": partial(_llvmpipe, plain, "buffers")}
        yield Row(f"buffers/{size}", partial(_buffers, plain), peer, target=2, check=_same_depths)
        row = partial(Row, target=3, check=_same_outline)
        yield row(f"filled/{size}", flat.ours, {"llvmpipe": partial(_llvmpipe, flat, "flat")})
        peer = {"llvmpipe": partial(_llvmpipe, shaded, "shaded")}
        yield row(f"shaded/{size}", shaded.ours, peer)
        peer = {"llvmpipe, 4 samples": partial(_llvmpipe, shaded, "shaded", 4)}
        yield row(f"shaded/multisampled/{size}", shaded.ours, peer)
        # llvmpipe draws the pinhole's picture, so it differs.
        bent = partial(_distorted, plain)
        yield Row(f"distorted/{size}", bent, plain.peers, target=2, check=pictures.shown)
    plates = Shot(lambda: rz.Mesh(*shapes.plates(4_000)), _SHADED)
    gratings = Shot(lambda: rz.Mesh(*shapes.gratings(30_000)), _SHADED)
    thumbnail = replace(gratings, size=(256, 256))
    for name, deep in ("plates", plates), ("gratings", gratings), ("thumbnail/gratings", thumbnail):
        peer = {"llvmpipe": partial(_llvmpipe, deep, "shaded")}
        yield Row(f"shaded/{name}", deep.ours, peer, check=_same_outline)


def _buffers(view: Shot) -> Step:
    cameras = view.cameras(model := view.make())
    return lambda n: rz.buffers(model, cameras[n % POSES], size=view.size)


def _distorted(view: Shot) -> Step:
    (width, height), model = view.size, view.make()
    focal = height / 2 / tan(15.0)
    lens = rz.Pinhole(focal, focal, width / 2, height / 2, distortion=_BARREL)
    cameras = [replace(camera, lens=lens) for camera in view.cameras(model)]
    return lambda n: rz.render(model, cameras[n % POSES], size=view.size).pixels


def _llvmpipe(view: Shot, job: str, samples: int = 0) -> Step:
    from benchmarks.peers.llvmpipe import Solids

    try:
        gl = Solids(view.size)
    except Exception as error:  # moderngl raises nothing narrower.
        raise Missing(f"no EGL context on llvmpipe ({error})") from None
    model = view.make()
    vertices = model.vertices - model.bounds.mean(0)
    if job != "buffers":
        gl.upload(vertices, model.edges, None)
    gl.prepare(vertices, triangles_of(model), job, samples)
    middle = model.bounds.mean(0)
    radius = float(np.linalg.norm(model.bounds[1] - middle))
    matrices = [
        gl.matrix(c.eye - middle, c.target - middle, radius, 1) for c in view.cameras(model)
    ]
    draw = gl.buffers if job == "buffers" else gl.filled
    return lambda n: draw(matrices[n % POSES])


def _same_depths(ours: Any, theirs: Any) -> None:
    depth = theirs[0] if isinstance(theirs, list) else theirs.depth
    if not np.isclose(ours.depth[ours.mask], depth[ours.mask], rtol=1e-3).mean() > 0.99:
        raise pictures.Wrong("the depths differ")


def _same_outline(ours: Any, theirs: Any) -> None:
    a, b = ours[..., 0] > 16, theirs[..., 0] > 16
    if not (a & b).sum() > 0.97 * (a | b).sum():
        raise pictures.Wrong("the filled regions differ")
