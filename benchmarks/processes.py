"""Contestants that are whole processes, timed from start to exit."""

import compileall
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import rasterizer as rz
from benchmarks.harness import Figure, Missing, Step
from benchmarks.shots import mesa
from benchmarks.workloads import Workloads

_ROOT = Path(__file__).parent.parent
# A child's peak starts from its parent's size, so a small process stands between.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)"""


def python(*arguments: object, status: int = 0, **environment: str) -> str:
    """Run Python to its end, and return what it printed."""
    _compile_bytecode()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=_ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode != status:
        raise RuntimeError(f"exit status {done.returncode}: {done.stderr[-300:]}")
    return done.stdout + done.stderr * bool(status)


def command(*arguments: object, status: int = 0, **environment: str) -> str:
    return python("-m", "rasterizer", *arguments, status=status, **environment)


def peak_megabytes(*arguments: object) -> float:
    """The most memory that a command of ours had resident."""
    return int(python("-c", _PEAK, sys.executable, "-m", "rasterizer", *arguments)) / 1e6


def writing(workloads: Workloads, job: Callable[[Path], object], files: int = 1) -> Step:
    """A step that has a job write so many files into an empty folder, and gives one of them.

    A job that measures itself returns a float.
    """

    def step(_: int) -> Path | Figure:
        figure = job(folder := workloads.empty_folder())
        picture = sample(folder, files)
        return Figure(figure, picture) if isinstance(figure, float) else picture

    return step


def rendering(
    workloads: Workloads,
    model: Callable[[], Path],
    output: str,
    flags: str = "",
    *others: Path,
    files: int = 1,
) -> Step:
    """`rasterizer render`, with the kernels that it needs already compiled."""
    arguments = "render", model(), *others, *flags.split(), "-o"
    step = writing(workloads, lambda out: command(*arguments, out / output), files)
    step(0)
    return step


def sample(folder: Path, files: int) -> Path:
    """The one that is checked, of a folder that must hold so many files."""
    if len(found := sorted(folder.glob("[!.]*"))) != files:
        raise RuntimeError(f"there are {len(found)} files, not {files}")
    return found[files // 3]


def peer(name: str, *libraries: str) -> Callable[..., str]:
    """Runs a script of `peers` with the arguments that it is given."""
    if absent := [library for library in libraries if find_spec(library) is None]:
        raise Missing(f"No module named {absent[0]!r}")
    mesa((1, 1))
    return lambda *arguments: python("-m", f"benchmarks.peers.{name}", *arguments)


@cache
def bpy_version(python: Path) -> str:
    """Empty if that Python has no bpy."""
    ask = "from importlib.metadata import version; print(version('bpy'))"
    return subprocess.run([python, "-I", "-c", ask], capture_output=True, text=True).stdout.strip()


def placing(camera: rz.Camera) -> str:
    """A camera as the peers' scripts take it, which spares them the framing."""
    return ",".join(map(str, camera.eye + camera.target))


@cache
def _compile_bytecode() -> None:
    """As pip does on installing. Without it every import takes two to three times as long."""
    for folder in Path(rz.__file__).parent, Path(__file__).parent:
        compileall.compile_dir(folder, quiet=2)
