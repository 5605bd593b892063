"""The peak resident memory of whole commands."""

from collections.abc import Iterator
from functools import partial

from benchmarks import pictures
from benchmarks.harness import Row, Step
from benchmarks.processes import command, peak_megabytes, writing
from benchmarks.workloads import Workloads

_LIMITS = {"see-through": ("show", 600), "hidden": ("hide", 1000)}


def rows(workloads: Workloads) -> Iterator[Row]:
    row = partial(Row, unit="MB", check=pictures.shown, once=True)
    for name, (hidden, limit) in _LIMITS.items():
        render = partial(_render, workloads, hidden)
        yield row(f"memory/{name}/large", partial(render, "large"), limit=limit)
        if workloads.huge:
            yield row(f"memory/{name}/huge", partial(render, "huge"), limit=10 * limit)
    few, many = (partial(_batch, workloads, count) for count in (100, 1000))
    yield row("memory/batch", many, {"a tenth of the models": few}, target=0.9)
    few, many = (partial(_render, workloads, "hide", "small", count) for count in (36, 360))
    yield row("memory/sequence", many, {"a tenth of the frames": few}, target=0.9)


def _render(workloads: Workloads, hidden: str, size: str, frames: int = 1) -> Step:
    flags = "--hidden", hidden, "-o"
    command("render", workloads.file("medium"), *flags, workloads.empty_folder())
    arguments = "render", workloads.file(size), "--turntable", frames, *flags
    return writing(workloads, lambda out: peak_megabytes(*arguments, out), frames)


def _batch(workloads: Workloads, count: int) -> Step:
    run = partial(peak_megabytes, "batch", "--size", "512x512", "-o")
    run(workloads.empty_folder(), workloads.small_models(10))
    models = workloads.small_models(count)
    return writing(workloads, lambda out: run(out, models), count)
