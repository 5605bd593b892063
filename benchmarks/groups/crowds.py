"""Models whose lines each pass behind many small or thin occluders."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import rasterizer as rz
from benchmarks import pictures, shapes
from benchmarks.harness import Row
from benchmarks.shapes import Shape
from benchmarks.shots import Shot
from benchmarks.workloads import Workloads

# How each is made, and its triangles.
_CROWDS: dict[str, tuple[Callable[[int], Shape], int]] = {
    "fur": (shapes.fur, 150_000),
    "thin-fur": (shapes.fur, 30_000),
    "lawn": (shapes.lawn, 150_000),
    "layers": (shapes.layers, 100_000),
    "foliage": (shapes.foliage, 150_000),
    "lattice": (shapes.lattice, 150_000),
    "sticks": (shapes.sticks, 30_000),
    "gratings": (shapes.gratings, 30_000),
    "bolts": (shapes.bolts, 150_000),
    "pins": (shapes.pins, 90_000),
    "tubes": (shapes.tubes, 65_000),
    "gear": (shapes.gear, 48_000),
    "knots": (shapes.knots, 200_000),
    "plates": (shapes.plates, 12_000),
    "needles": (shapes.needles, 200_000),
    "few-bolts": (shapes.bolts, 2_000),
    "few-sticks": (shapes.sticks, 1_000),
    "fine-gratings": (shapes.gratings, 100_000),
    "finest-gratings": (shapes.gratings, 300_000),
    "fans": (shapes.fans, 60_000),
    "large-lawn": (shapes.lawn, 1_000_000),
}
_FROM_ABOVE: dict[str, tuple[Callable[[int], Shape], int]] = {
    "tubes": _CROWDS["tubes"],
    "fine-pins": (partial(shapes.pins, sides=400), 40_000),
}
_DASHED = "fur", "lawn", "foliage", "lattice", "sticks", "bolts", "knots", "needles"
_THUMBNAILS = (
    *("fur", "lawn", "sticks", "gratings", "plates", "needles", "fans"),
    *("few-bolts", "few-sticks", "fine-gratings", "finest-gratings"),
)
_SMALL = 256, 256


def rows(_: Workloads) -> Iterator[Row]:
    for name, (make, size) in _CROWDS.items():
        shot = Shot(partial(_mesh, make, size))
        yield Row(f"crowds/{name}", shot.ours, shot.peers)
    for name, (make, size) in _FROM_ABOVE.items():
        shot = Shot(partial(_mesh, make, size), view=rz.View(elevation=89))
        yield Row(f"crowds/from-above/{name}", shot.ours, shot.peers)
    for name in _THUMBNAILS:
        shot = Shot(partial(_mesh, *_CROWDS[name]), size=_SMALL)
        yield Row(f"crowds/thumbnail/{name}", shot.ours, shot.peers)
    for name in _DASHED:  # llvmpipe draws plain hidden lines, so its picture differs.
        shot = Shot(partial(_mesh, *_CROWDS[name]), rz.Style(edges="feature", hidden="dashed"))
        yield Row(f"crowds/dashed/{name}", shot.ours, shot.peers, check=pictures.shown)
        if name in _THUMBNAILS:
            shot = replace(shot, size=_SMALL)
            yield Row(
                f"crowds/dashed/thumbnail/{name}", shot.ours, shot.peers, check=pictures.shown
            )


def _mesh(make: Callable[[int], Shape], size: int) -> rz.Mesh:
    return rz.Mesh(*make(size))
