"""Comparing equal pictures, against the floor of decoding them."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from PIL import Image

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import Row, Step
from benchmarks.processes import command, python
from benchmarks.workloads import Workloads, mesh
from rasterizer.testing import compare

_FRAMES = 24
_DECODE = """import sys, pathlib, PIL.Image
for folder in sys.argv[1:]:
    for path in pathlib.Path(folder).glob("*.png"):
        PIL.Image.open(path).load()"""


def rows(workloads: Workloads) -> Iterator[Row]:
    row = partial(Row, target=0.8, check=pictures.equal)
    for size in "small", "medium":
        floor = {"decoding": partial(_decode, workloads, size)}
        yield row(f"compare/{size}", partial(_compare, workloads, size), floor)
    floor = {"decoding": partial(_process, workloads, decode=True)}
    yield row("command/compare", partial(_process, workloads, decode=False), floor)


@cache
def _folders(workloads: Workloads, size: str) -> tuple[Path, Path]:
    """Equal frames in different bytes, so that no comparison can skip decoding."""
    old, new = workloads.empty_folder(), workloads.empty_folder()
    for n, frame in enumerate(rz.Animation(mesh(size), motion=rz.Turntable(1), fps=_FRAMES)):
        frame.save(old / f"{n}.png")
        (new / f"{n}.png").write_bytes(frame.encode() + b"\0")
    return old, new


def _compare(workloads: Workloads, size: str) -> Step:
    old, new = (folder / "0.png" for folder in _folders(workloads, size))
    return lambda _: bool(compare(old, new))


def _decode(workloads: Workloads, size: str) -> Step:
    paths = [folder / "0.png" for folder in _folders(workloads, size)]
    return lambda _: all(Image.open(path).load() is not None for path in paths)


def _process(workloads: Workloads, *, decode: bool) -> Step:
    run = partial(python, "-c", _DECODE) if decode else partial(command, "compare")
    folders = _folders(workloads, "small")
    return lambda _: run(*folders) is not None  # Its exit status has been checked.
