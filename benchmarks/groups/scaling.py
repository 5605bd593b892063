"""Ten times the job should cost about ten times as much, and many objects as much as one."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import rasterizer as rz
from benchmarks import pictures, shapes
from benchmarks.harness import POSES, Figure, Row, Step, timed
from benchmarks.shapes import Shape
from benchmarks.shots import HIDDEN, SEE_THROUGH, Shot
from benchmarks.workloads import Workloads, mesh

_ABOUT = 0.8
# How each shape is made, and its triangles or corners at full size.
_SHAPES: dict[str, tuple[Callable[[int], Shape], int]] = {
    "tube": (shapes.tube_of, 700_000),
    "ground": (shapes.grounded, 700_000),
    "fans": (shapes.fans, 100_000),
    "layers": (shapes.layers, 100_000),
    "fur": (shapes.fur, 1_000_000),
    "lawn": (shapes.lawn, 1_000_000),
    "polygon": (shapes.polygon, 100_000),
}


def rows(workloads: Workloads) -> Iterator[Row]:
    huge = {"huge": (shapes.tube_of, 20_000_000)} if workloads.huge else {}
    for name, (make, size) in (_SHAPES | huge).items():
        for what, unit, cost in ("time", "s", timed), ("memory", "MB", _megabytes):
            yield Row(
                f"scaling/{name}/{what}",
                partial(_first_frame, cost, make, size, 1),
                {"10 times a tenth": partial(_first_frame, cost, make, size // 10, 10)},
                target=_ABOUT,
                unit=unit,
                check=pictures.shown,
                once=what == "memory" or name == "huge",
            )
    for name, style in ("see-through", SEE_THROUGH), ("hidden", HIDDEN):
        one = Shot(lambda: merged(fleet()), style)
        peers = {"one mesh": one.ours}
        yield Row(f"ships/{name}", partial(_ships, one, moving=False), peers, target=_ABOUT)
        yield Row(f"ships/{name}/moving", partial(_ships, one, moving=True), peers, target=_ABOUT)


def fleet() -> rz.Scene:
    """1,000 ships that share a mesh, in a cube."""
    ship = mesh("ship")
    gap = 1.2 * np.ptp(ship.bounds, axis=0).max()
    places = gap * np.array(list(product(range(10), repeat=3)))
    return rz.Scene([rz.Object(ship, position=place, spin=(0, 30, 0)) for place in places.tolist()])


def merged(scene: rz.Scene) -> rz.Mesh:
    """The fleet as one mesh."""
    ship = scene.objects[0].mesh
    polygons = np.split(ship.corners, ship.face_starts[1:-1])
    firsts = len(ship.vertices) * np.arange(len(scene.objects))
    vertices = np.vstack([ship.vertices + np.array(item.position) for item in scene.objects])
    return rz.Mesh(vertices, [(first + face).tolist() for first in firsts for face in polygons])


def _ships(shot: Shot, *, moving: bool) -> Step:
    scene = fleet()
    cameras = shot.cameras(scene)
    return lambda n: (
        rz.render(scene.at(n / 30) if moving else scene, cameras[n % POSES], shot.style).pixels
    )


def _first_frame(
    cost: Callable[[Callable[[], object]], Figure],
    make: Callable[[int], Shape],
    size: int,
    times: int,
) -> Step:
    """From arrays to a hidden-line frame, since a mesh keeps what its first frame works out."""
    rz.render(rz.Mesh(*make(2000)))
    shape = make(size)

    def step(n: int) -> Figure:
        view = rz.View(azimuth=35 + n)
        value, pixels = cost(lambda: rz.render(rz.Mesh(*shape), view).pixels)
        return Figure(times * value, pixels)

    return step


def _megabytes(job: Callable[[], object]) -> Figure:
    """Kernels allocate nothing, so Python's tracing sees every array."""
    tracemalloc.start()
    try:
        result = job()
        return Figure(tracemalloc.get_traced_memory()[1] / 1e6, result)
    finally:
        tracemalloc.stop()
