"""Feature lines with intersections, against Blender's Line Art."""

import json
import subprocess
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

import rasterizer as rz
from benchmarks import lines, pictures
from benchmarks.harness import POSES, Figure, Missing, Row, Step
from benchmarks.model_files import WRITERS
from benchmarks.processes import rendering
from benchmarks.shapes import TUBES, Shape, tube
from benchmarks.shots import Shot
from benchmarks.vector_files import stroked
from benchmarks.workloads import Workloads, shape_of
from rasterizer.limits import DEFAULT_SIZE

_SCRIPT = Path(__file__).parent.parent / "peers" / "line_art.py"
_FEATURES = rz.Style(edges="feature")
# How much of each drawing must be in the other. On scans we tidy creases and add ridges.
_SHARED, _SHARED_ON_SCANS = 0.97, 0.5
_KNOTS = {"small": TUBES["small"], "medium": TUBES["medium"], "large": (2000, 125)}


@dataclass(frozen=True)
class _Job:
    """Shapes seen from a new side each time. If `moving`, the last one slides along x too."""

    workloads: Workloads
    make: Callable[[], list[Shape]]
    moving: bool = False

    @cached_property
    def shapes(self) -> list[Shape]:
        return self.make()

    @cached_property
    def scene(self) -> rz.Scene:
        return rz.Scene([rz.Object(rz.Mesh(*shape)) for shape in self.shapes])

    @cached_property
    def cameras(self) -> list[rz.Camera]:
        return Shot(lambda: self.scene.objects[0].mesh).cameras(self.scene)

    def shift(self, n: int) -> float:
        return 0.002 * n * self.moving

    def ours(self) -> Step:
        *others, last = self.scene.objects

        def step(n: int) -> lines.Lines:
            scene = self.scene
            if self.moving:
                scene = rz.Scene([*others, replace(last, position=(self.shift(n), 0, 0))])
            return rz.trace(scene, self.cameras[n % POSES], _FEATURES).visible

        return step

    def line_art(self) -> Step:
        """One Blender lasts as long as the step, and waits while we take our turn."""
        command, found = self._command()
        errors = found.with_name("errors.txt")
        with errors.open("w") as log:
            pipe = subprocess.PIPE
            blender = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True)

        def step(n: int) -> Figure:
            print(self._request(n), file=blender.stdin, flush=True)
            for line in blender.stdout or ():
                if line.startswith("seconds "):
                    return Figure(float(line.split()[1]), self._projected(found, n))
            raise RuntimeError(f"Blender stopped: {errors.read_text()[-300:]}")

        weakref.finalize(step, blender.communicate)
        return step

    def our_command(self) -> Step:
        folder, camera = self.workloads.empty_folder(), self.cameras[0]
        paths = [folder / f"{n}.ply" for n in range(len(self.shapes))]
        for path, shape in zip(paths, self.shapes, strict=True):
            WRITERS["ply"](path, shape)
        flags = "--edges feature --up y --eye {},{},{} --target {},{},{}"
        flags = flags.format(*camera.eye, *camera.target)
        return rendering(self.workloads, lambda: paths[0], "a.svg", flags, *paths[1:])

    def their_command(self) -> Step:
        command, found = self._command()

        def step(_: int) -> Path:
            found.unlink(missing_ok=True)
            request = self._request(0).encode()
            subprocess.run(command, input=request, capture_output=True, check=True)
            return found

        return step

    def same_files(self, ours: Path, theirs: Path) -> None:
        drawn = ours if theirs is ours else stroked(self._projected(theirs, 0), DEFAULT_SIZE)
        pictures.agree(ours, drawn, ink_ratio=2)

    def _command(self) -> tuple[list[str | Path], Path]:
        """What starts Blender on the shapes, and the file in which it puts its lines."""
        if self.workloads.blender is None:
            raise Missing("name a Python that has bpy with --blender")
        folder, middle = self.workloads.empty_folder(), self.cameras[0].target
        # Blender keeps single precision, so it gets the shapes about the origin.
        np.savez(folder / "meshes.npz", *(a for v, f in self.shapes for a in (v - middle, f)))
        found = folder / "lines.npy"
        return [self.workloads.blender, "-I", _SCRIPT, folder / "meshes.npz", found], found

    def _request(self, n: int) -> str:
        right, up, ahead = (camera := self.cameras[n % POSES]).axes
        eye = np.subtract(camera.eye, self.cameras[0].target)
        columns = [(*right, 0), (*up, 0), (*np.negative(ahead), 0), (*eye, 1)]
        return json.dumps({"camera": columns, "shift": self.shift(n)})

    def _projected(self, found: Path, n: int) -> lines.Lines:
        points = np.load(found).reshape(-1, 3) + self.cameras[0].target
        return self.cameras[n % POSES].project(points, DEFAULT_SIZE).reshape(-1, 2, 2)


def rows(workloads: Workloads) -> Iterator[Row]:
    jobs = {size: _Job(workloads, partial(knots, *_KNOTS[size])) for size in _KNOTS}
    jobs["moving/medium"] = replace(jobs["medium"], moving=True)
    for path in workloads.largest_models:
        jobs[f"real/{path.stem}"] = _Job(workloads, partial(_alone, path))
    for name, job in jobs.items():
        peer = {"Line Art": job.line_art}
        check = partial(_same_lines, _SHARED_ON_SCANS if name.startswith("real/") else _SHARED)
        yield Row(f"intersections/{name}", job.ours, peer, target=10, check=check)
    job = jobs["medium"]
    peer = {"Line Art": job.their_command}
    yield Row("command/intersections", job.our_command, peer, check=job.same_files)


def knots(rings: int, sides: int) -> list[Shape]:
    """Two tubes that pass through each other. One is turned, and set off centre."""
    vertices, faces = tube(rings, sides)
    return [Shape(vertices, faces), Shape(vertices[:, [1, 2, 0]] + (0.31, 0.17, 0.23), faces)]


def _alone(path: Path) -> list[Shape]:
    return [shape_of(path)]


def _same_lines(least: float, ours: Any, theirs: Any) -> None:
    lines.lie_on(theirs, ours, least, "its")
    lines.lie_on(ours, theirs, least, "our")
