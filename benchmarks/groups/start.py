"""Start-up: messages that need no kernel, the first picture, and what each feature compiles."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from benchmarks import pictures
from benchmarks.groups import commands
from benchmarks.harness import Row, Step, timed
from benchmarks.processes import command, writing
from benchmarks.workloads import Workloads

# For each feature: the model, its format, the output's name, and flags.
_FEATURES = {
    "dashed": "medium obj a.png --hidden dashed",
    "feature-edges": "medium obj a.png --edges feature",
    "close-up": "medium obj a.png --eye 1,0,0 --target 2,1,0 --near 0.5",
    "fans": "fans obj a.png",
    "contours": "medium obj a.png --contours 40",
    "fill": "medium obj a.png --fill gray",
    "svg": "medium obj a.svg",
    "gif": "medium obj a.gif --turntable 2",
    "stl": "medium text.stl a.png",
}


def rows(workloads: Workloads) -> Iterator[Row]:
    for name, arguments, status in [
        ("help", "--help", 0),
        ("render-help", "render --help", 0),
        ("version", "--version", 0),
        ("usage-error", "render ship --hidden maybe", 2),
    ]:
        message = partial(_message, arguments, status)
        yield Row(f"start/{name}", message, limit=0.15, check=pictures.equal)
    first = partial(_first_run, workloads)
    for name, size in ("first-run", "small"), ("first-run/medium", "medium"):
        still = commands.still(workloads, f"start/{name}", partial(workloads.file, size))
        yield replace(still, ours=partial(first, size, "obj", "--up y"), target=1 / 5, once=True)
    look = "--theme technical --hidden dashed --background black --color white"
    sheet = partial(first, "fans", "stl", f"--sheet {look}")
    still = commands.still(workloads, "start/first-sheet", partial(workloads.file, "small"))
    yield replace(still, ours=sheet, target=1 / 8, check=pictures.shown_inverted, once=True)
    for name, job in _FEATURES.items():
        yield Row(f"compile/{name}", partial(_compile, workloads, *job.split()), limit=5, once=True)


def _message(arguments: str, status: int) -> Step:
    return lambda _: command(*arguments.split(), status=status)


def _first_run(workloads: Workloads, model: str, format: str, flags: str) -> Step:
    command("--help")  # An installed package has its bytecode.
    arguments = workloads.file(model, format), *flags.split(), "-o"
    return writing(workloads, lambda out: _render(workloads.empty_folder(), *arguments, out))


def _compile(workloads: Workloads, model: str, format: str, output: str, *flags: str) -> Step:
    """After only the ship was drawn: the time of a feature's first run less that of its second."""
    kernels = shutil.copytree(_after_ship(workloads), workloads.empty_folder() / "kernels")
    run = partial(_render, kernels, workloads.file(model, format), *flags, "-o")
    return writing(workloads, lambda out: max(run(out / output) - run(out / output), 0.0))


@cache
def _after_ship(workloads: Workloads) -> Path:
    _render(kernels := workloads.empty_folder(), "ship", "-o", workloads.empty_folder())
    return kernels


def _render(kernels: Path, *arguments: object) -> float:
    return timed(lambda: command("render", *arguments, NUMBA_CACHE_DIR=str(kernels))).value
