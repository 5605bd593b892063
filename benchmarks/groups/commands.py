"""The command line from start to exit, against the script and F3D."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import Row, Step
from benchmarks.processes import command, peer, placing, sample, writing
from benchmarks.workloads import Workloads, mesh
from rasterizer.limits import DEFAULT_SIZE, Size

_SHORT = 24  # Frames in a run that times one feature.
_BATCH = 1000


def rows(workloads: Workloads) -> Iterator[Row]:
    sequence = partial(_sequence, workloads)
    yield replace(sequence("sequence/see-through", "small", 360, "--hidden show"), target=2)
    yield replace(sequence("sequence/hidden", "medium", 90), target=2)
    yield replace(_still(workloads, "still/small", "small", "obj"), target=1.3, once=False)
    yield replace(_still(workloads, "still/medium", "medium", "obj"), target=1.3, once=False)
    yield _batch(workloads)

    for format in "stl", "ply", "off", "glb", "3mf":
        yield _still(workloads, f"command/read/{format}", "medium", format)
    feature = partial(sequence, model="medium", frames=_SHORT)
    yield feature("command/wide", flags="--width 4")
    yield feature("command/close-up", flags="--zoom 3")
    yield feature("command/thumbnail", size=(256, 256))
    yield feature("command/8k", size=(7680, 4320), frames=4)
    yield feature("command/write/jpg", format="jpg")
    yield feature("command/write/webp", format="webp", frames=4)
    for name, flags in [
        ("dashed", "--hidden dashed"),
        ("depth-cue", "--depth-cue 0.6"),
        ("feature-edges", "--edges feature"),
    ]:
        yield replace(feature(f"command/{name}", flags=flags), check=pictures.shown)

    # The script has none of these, so the floor is twice our own time for plain PNG.
    render = partial(_render, workloads, "small")
    floor = partial(Row, target=0.5, check=pictures.shown, once=True)
    frames = {"PNG frames": partial(render, "%04d.png", _SHORT)}
    for output in "%04d.svg", "a.gif", "a.apng", "a.mp4":
        yield floor(
            f"command/write/{output.split('.')[1]}", partial(render, output, _SHORT), frames
        )
    sheet, still = partial(render, "a.png", 0, "--sheet"), partial(render, "a.png", 0)
    yield floor("command/sheet", sheet, {"one view": still})


def _render(workloads: Workloads, model: str, output: str, frames: int, *flags: str) -> Step:
    """Our turntable of a tube, or with no frames its still. The kernels are compiled first."""
    arguments = ["render", workloads.file(model), *flags]

    def step(count: int) -> Step:
        whole = [*arguments, "--turntable", count] if frames else arguments
        files = count if "%" in output else 1
        return writing(workloads, lambda out: command(*whole, "-o", out / output), files)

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
    return Row(name, ours, {"script": script}, once=frames <= _SHORT)


def _still(workloads: Workloads, name: str, model: str, format: str) -> Row:
    def ours() -> Step:
        arguments = "render", workloads.file(model, format), "--up", "y", "-o"
        step = writing(workloads, lambda out: command(*arguments, out))
        step(0)
        return step

    def f3d() -> Step:
        run, path = peer("f3d", "f3d"), workloads.file(model, format)
        picture = _flag(DEFAULT_SIZE), placing(rz.View().fit(mesh(model)))
        step = writing(workloads, lambda out: run(path, out, *picture))
        step(0)
        return step

    return Row(name, ours, {"F3D": f3d}, check=pictures.agree_inverted, once=True)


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
