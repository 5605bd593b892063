"""The command line from start to exit, against the script and F3D."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import Row, Step
from benchmarks.processes import command, peer, placing, rendering, sample, writing
from benchmarks.workloads import Workloads, mesh
from rasterizer.limits import DEFAULT_SIZE, Size

_SHORT = 24  # Frames in a run that times one feature.
_BATCH = 250


def rows(workloads: Workloads) -> Iterator[Row]:
    sequence = partial(_sequence, workloads)
    yield replace(sequence("sequence/see-through", "small", 360, "--hidden show"), target=2)
    yield replace(sequence("sequence/hidden", "medium", 90), target=2)
    for size in "small", "medium":
        row = still(workloads, f"still/{size}", partial(workloads.file, size))
        yield replace(row, target=2, once=False)
    yield _batch(workloads)

    for format in "stl", "ply", "glb", "3mf":
        yield still(workloads, f"command/read/{format}", partial(workloads.file, "medium", format))
    feature = partial(sequence, model="medium", frames=_SHORT)
    yield feature("command/wide", flags="--width 4")
    yield feature("command/8k", size=(7680, 4320), frames=4)
    yield feature("command/write/jpg", format="jpg")
    yield feature("command/write/webp", format="webp", frames=4)
    for name, flags in ("dashed", "--hidden dashed"), ("feature-edges", "--edges feature"):
        yield replace(feature(f"command/{name}", flags=flags), check=pictures.shown)

    # The script has none of these, so the floor is twice our own time for plain PNG.
    render = partial(_render, workloads, "small")
    floor = partial(Row, target=0.5, check=pictures.shown, once=True)
    frames = {"PNG frames": partial(render, "%04d.png", _SHORT)}
    for output in "%04d.svg", "a.gif", "a.apng", "a.mp4":
        yield floor(
            f"command/write/{output.split('.')[1]}", partial(render, output, _SHORT), frames
        )
    tube = partial(rendering, workloads, partial(workloads.file, "medium"), "a.png")
    for name, flags in [
        ("sheet", "--sheet"),
        ("contours", "--contours 40"),
        ("section", "--section x"),
        ("fill", "--fill gray --shading"),
    ]:
        yield floor(f"command/{name}", partial(tube, flags), {"a plain still": tube})


def _render(workloads: Workloads, model: str, output: str, frames: int, *flags: str) -> Step:
    """Our turntable of a tube. The kernels are compiled first."""
    arguments = "render", workloads.file(model), *flags, "--turntable"

    def step(count: int) -> Step:
        files = count if "%" in output else 1
        return writing(workloads, lambda out: command(*arguments, count, "-o", out / output), files)

    step(2)(0)
    return step(frames)


def _sequence(
    workloads: Workloads,
    name: str,
    model: str,
    frames: int,
    flags: str = "",
    size: Size = DEFAULT_SIZE,
    format: str = "png",
) -> Row:
    output, shared = f"%04d.{format}", [*flags.split(), "--size", _flag(size)]

    def script() -> Step:
        camera = placing(rz.View().fit(mesh(model), size, turning=True))
        run = peer("script", "rapidobj", "cv2")
        run = partial(run, workloads.file(model), f"--camera={camera}", *shared, "--turntable")
        run(1, "-o", workloads.empty_folder() / output)
        return writing(workloads, lambda out: run(frames, "-o", out / output), frames)

    ours = partial(_render, workloads, model, output, frames, *shared)
    return Row(name, ours, {"script": script}, once=True)


def still(
    workloads: Workloads,
    name: str,
    model: Callable[[], Path],
    check: Callable[[Any, Any], None] = pictures.agree_inverted,
) -> Row:
    """One picture of a file, against F3D."""

    def f3d() -> Step:
        run, path = peer("f3d", "f3d"), model()
        picture = _flag(DEFAULT_SIZE), placing(rz.View(up="y").fit(mesh(path)))
        step = writing(workloads, lambda out: run(path, out, *picture))
        step(0)
        return step

    ours = partial(rendering, workloads, model, "a.png", "--up y")
    return Row(name, ours, {"F3D": f3d}, check=check, once=True)


def _batch(workloads: Workloads) -> Row:
    size = 512, 512

    def ours() -> Step:
        run = partial(command, "batch", "--size", _flag(size), "-o")
        run(workloads.empty_folder(), workloads.small_models(10))
        models = workloads.small_models(_BATCH)
        return writing(workloads, lambda out: run(out, models), _BATCH)

    def f3d() -> Step:
        run, models = peer("f3d", "f3d"), workloads.small_models(_BATCH)
        picture = _flag(size), placing(rz.View().fit(mesh(sample(models, _BATCH)), size))
        run(workloads.small_models(10), workloads.empty_folder(), *picture)
        return writing(workloads, lambda out: run(models, out, *picture), _BATCH)

    check = pictures.agree_inverted
    return Row(f"batch/{_BATCH}", ours, {"F3D": f3d}, target=5, check=check, once=True)


def _flag(size: Size) -> str:
    return "{}x{}".format(*size)
