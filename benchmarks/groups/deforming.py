"""Hidden lines of a mesh whose vertices move, against llvmpipe uploading them for each frame."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import POSES, Row, Step
from benchmarks.model_files import WRITERS
from benchmarks.processes import command, rendering, writing
from benchmarks.shapes import Shape
from benchmarks.shots import HIDDEN, mesa, shot
from benchmarks.workloads import Workloads, shape_of

_PHASES = 4
_FILES = 24


def rows(workloads: Workloads) -> Iterator[Row]:
    for name, model in workloads.sized_and_real.items():
        peer = {"llvmpipe": partial(_llvmpipe, model)}
        yield Row(f"deforming/{name}", partial(_ours, model), peer, target=4)
    tube = partial(workloads.file, "medium", "ply")
    rigid = partial(rendering, workloads, tube, "%04d.png", f"--turntable {_FILES}", files=_FILES)
    files, floor = partial(_files, workloads), {"one file, turning": rigid}
    yield Row("command/deforming", files, floor, target=0.5, check=pictures.shown, once=True)


def swayed(vertices: NDArray[np.float64], phase: float) -> NDArray[np.float64]:
    """A wave runs up the model. It moves toward the middle, so the model stays within its box."""
    middle, (_, height, _) = (vertices.min(0) + vertices.max(0)) / 2, np.ptp(vertices, axis=0)
    wave = np.sin(2 * np.pi * (2 * vertices[:, 1:2] / (height or 1) + phase))
    moved: NDArray[np.float64] = middle + (vertices - middle) * (0.95 + 0.05 * wave)
    return moved


def _ours(model: str | Path) -> Step:
    shape = shape_of(model)
    cameras = shot(model).cameras(rest := rz.Mesh(*shape))
    phases = [swayed(shape.vertices, n / _PHASES) for n in range(_PHASES)]
    return lambda n: (
        rz.render(rest.with_vertices(phases[n % _PHASES]), cameras[n % POSES], HIDDEN).pixels
    )


def _llvmpipe(model: str | Path) -> Step:
    from benchmarks.peers.deforming import Deforming

    view, rest = shot(model), rz.Mesh(*shape_of(model))
    mesa((1, 1))  # It says if EGL is missing.
    gl, middle = Deforming(view.size), rest.bounds.mean(0)
    gl.upload(rest.vertices, rest.edges, shape_of(rest).faces)
    matrices = view.matrices(gl, rest)
    phases = [swayed(rest.vertices, n / _PHASES) - middle for n in range(_PHASES)]
    singles = [phase.astype(np.float32) for phase in phases]
    return lambda n: gl.draw_moved(singles[n % _PHASES], matrices[n % POSES])


def _files(workloads: Workloads) -> Step:
    """A file for each frame, as a simulation writes them."""
    folder, (vertices, faces) = workloads.empty_folder(), shape_of("medium")
    for n in range(_FILES):
        WRITERS["ply"](folder / f"{n:04}.ply", Shape(swayed(vertices, n / _FILES), faces))
    run = partial(command, "render", folder / "%04d.ply", "-o")
    run(workloads.empty_folder() / "%04d.png", "--frames", 2)
    return writing(workloads, lambda out: run(out / "%04d.png"), _FILES)
