"""Contours and sections of a mesh that is new, against trimesh."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import rasterizer as rz
from benchmarks import lines, pictures
from benchmarks.harness import Figure, Row, Step, timed
from benchmarks.shapes import Shape
from benchmarks.workloads import Workloads, mesh, shape_of
from rasterizer.figures.sections import section
from rasterizer.limits import DEFAULT_SIZE

Model = str | Path
Job = Callable[[Any], object]

_LEVELS = 40
_CONTOURS = rz.Style(edges="none", contours=_LEVELS, contour_axis="y")


def rows(workloads: Workloads) -> Iterator[Row]:
    jobs: list[tuple[str, Job, Job, Callable[..., None]]] = [
        ("contours", _contours, _slices, _among_the_slices),
        ("section", _section, _half, _same_half),
    ]
    for name, model in workloads.sized_and_real.items():
        for group, ours, theirs, check in jobs:
            yield Row(
                f"{group}/{name}",
                partial(_afresh, ours, model, _our_mesh),
                {"trimesh": partial(_afresh, theirs, model, _their_mesh)},
                check=partial(check, model),
                once=name == "large",
            )


def _afresh(job: Job, model: Model, make: Callable[[Shape], Any]) -> Step:
    """Meshes keep what is worked out of them, so each step gets another, untimed."""
    job(make(shape_of("medium")))
    shape = shape_of(model)

    def step(_: int) -> Figure:
        return timed(partial(job, make(shape)))

    return step


def _our_mesh(shape: Shape) -> rz.Mesh:
    return rz.Mesh(*shape)


def _their_mesh(shape: Shape) -> Any:
    import trimesh

    return trimesh.Trimesh(*shape, process=False)


def _contours(model: rz.Mesh) -> lines.Lines:
    return rz.trace(model, style=_CONTOURS).visible


def _slices(model: Any) -> Any:
    """It only slices, and hides nothing."""
    from trimesh.intersections import mesh_multiplane

    low, high = model.bounds[:, 1]
    heights = low + (np.arange(_LEVELS) + 0.5) * (high - low) / _LEVELS
    return mesh_multiplane(model, (0, 0, 0), (0, 1, 0), heights)


def _among_the_slices(model: Model, ours: lines.Lines, theirs: Any) -> None:
    if theirs is not ours:
        flat, world_from_flat, _ = theirs
        points = [
            ends.reshape(-1, 2) @ matrix[:3, :2].T + matrix[:3, 3]
            for ends, matrix in zip(flat, world_from_flat, strict=True)
        ]
        camera = rz.View(up="y").fit(mesh(model))
        theirs = camera.project(np.vstack(points), DEFAULT_SIZE).reshape(-1, 2, 2)
    lines.lie_on(ours, theirs, 0.99, "our")


def _section(model: rz.Mesh) -> rz.Scene:
    return section(model, "x", toward="x")


def _half(model: Any) -> Shape:
    """It only cuts, with no cap and no hatching."""
    from trimesh.intersections import slice_faces_plane

    middle = model.bounds.mean(0)
    return Shape(*slice_faces_plane(model.vertices, model.faces, np.array([-1, 0, 0]), middle)[:2])


def _same_half(model: Model, ours: rz.Scene, theirs: Any) -> None:
    """Seen square on from the side that is kept, a cap is hidden."""
    half = rz.Mesh(*theirs) if isinstance(theirs, Shape) else theirs
    camera = rz.View("left", up="y", lens=rz.Orthographic()).fit(mesh(model), (400, 400))
    a, b = (rz.buffers(each, camera, size=(400, 400)).mask for each in (ours, half))
    gap = abs(ours.bounds - half.bounds).max() / np.ptp(mesh(model).bounds, axis=0).max()
    if not ((a & b).sum() > 0.95 * (a | b).sum() and gap < 1e-3):
        raise pictures.Wrong("the halves differ")
