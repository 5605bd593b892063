"""Machine parts: recovering their faces, reading STEP, and dimensioned sheets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import rasterizer as rz
from benchmarks import pictures
from benchmarks.accuracy import part
from benchmarks.groups.commands import still
from benchmarks.harness import Figure, Row, Step, timed
from benchmarks.processes import rendering
from benchmarks.vector_files import of_pdf
from benchmarks.workloads import Workloads, step_file
from rasterizer.mesh.triangulation import triangles_of

Source = Callable[[], Path]  # Gives a part's STL file, and makes it if need be.

_SAME_PART = 0.85  # Of sharp edges and of our lines. The table of accuracy has the figures.
_TECHNICAL = rz.Style.theme("technical", color="white", background="black", hidden="dashed")
_DIMENSIONED = "--sheet --dimensions --page A4 --color white --background black"


def rows(workloads: Workloads) -> Iterator[Row]:
    made = {name: partial(workloads.part, name) for name in ("link", "flange", "manifold")}
    real = {f"real/{path.stem}": partial(Path, path) for path in workloads.real_parts}
    for name, stl in (made | real).items():
        peer, check = {"OpenCascade": partial(_exact, stl)}, partial(_same_part, stl)
        yield Row(f"recovery/{name}", partial(_recovered, stl), peer, target=10, check=check)

    some = {name: made[name] for name in ("flange", "manifold")}
    if real:
        largest = max(real, key=lambda name: real[name]().stat().st_size)
        some[largest] = real[largest]
    for name, stl in some.items():
        floor = {"OpenCascade alone": partial(_tessellated, stl)}
        yield Row(f"read/step/{name}", partial(_loaded, stl), floor, target=0.5, check=_as_many)
        step = partial(_step_of, stl)
        yield still(workloads, f"command/read/step/{name}", step, check=pictures.framed_alike)

        twice = partial(Row, target=0.5, check=pictures.shown)
        plain = {"no dimensions": partial(_sheet, stl, dimensions=False)}
        yield twice(f"dimensions/{name}", partial(_sheet, stl, dimensions=True), plain)
        plain = {"a plain sheet": partial(rendering, workloads, stl, "a.png", "--sheet")}
        for format in "pdf", "svg":
            sheet = partial(rendering, workloads, stl, f"a.{format}", _DIMENSIONED)
            yield twice(f"command/dimensions/{format}/{name}", sheet, plain)
        plain = {"PNG": partial(rendering, workloads, stl, "a.png", "--view top --edges feature")}
        cut = partial(rendering, workloads, stl, "a.dxf", "--view top")
        yield twice(f"command/write/dxf/{name}", cut, plain, once=True)


def _recovered(stl: Source) -> Step:
    return part(stl()).ours


def _exact(stl: Source) -> Step:
    drawn = part(stl())
    drawn.solid  # noqa: B018  It is read here, before the clock starts.
    return drawn.theirs


def _same_part(stl: Source, ours: Any, theirs: Any) -> None:
    if theirs is not ours:
        sharp, _, true = part(stl()).score(ours, theirs)
        if not all(share.part > _SAME_PART * share.whole for share in (sharp, true)):
            raise pictures.Wrong(f"we drew {sharp} of its edges, and it drew {true} of ours")


def _step_of(stl: Source) -> Path:
    return step_file(stl())


def _loaded(stl: Source) -> Step:
    import OCP  # noqa: F401  Without it the row is missing, not failed.

    path = _step_of(stl)
    return lambda _: len(triangles_of(rz.load(path)))


def _tessellated(stl: Source) -> Step:
    from benchmarks.peers import opencascade

    path, chord_error = _step_of(stl), 2e-4 * part(stl()).diagonal  # As fine as ours.
    return lambda _: opencascade.triangle_count(opencascade.read(path), chord_error)


def _as_many(ours: int, theirs: int) -> None:
    if not ours or not np.isclose(theirs, ours, rtol=0.1):
        raise pictures.Wrong(f"there are {theirs} triangles, and {ours} of ours")


def _sheet(stl: Source, *, dimensions: bool) -> Step:
    """Of a mesh just read, since a mesh keeps what was measured of it."""
    path = stl()

    def step(_: int) -> Figure:
        sheet = partial(rz.sheet, rz.load(path), style=_TECHNICAL, page="A4")
        seconds, pdf = timed(lambda: sheet(dimensions=dimensions).encode("pdf"))
        return Figure(seconds, of_pdf(pdf))

    return step
