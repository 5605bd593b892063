"""Outcomes as Markdown."""

import os
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from benchmarks.harness import Outcome
from benchmarks.processes import bpy_version

_LIBRARIES = """numba numpy pillow skia-python moderngl rapidobj opencv-python-headless f3d trimesh
cadquery-ocp-novtk"""


def head(rivals: str) -> str:
    return f"| Job | Ours | {rivals} | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|"


def cells(*values: object) -> str:
    return f"| {' | '.join(map(str, values))} |"


def times(ratio: float) -> str:
    return f"{int(100 * ratio) / 100:.2f}x"  # Never rounded up to a target.


def line(outcome: Outcome) -> str:
    row, ratio = outcome.row, outcome.ratio
    peers = [f"{name} {_figure(value, row.unit)}" for name, value in outcome.peers.items()]
    return cells(
        row.name,
        "" if outcome.ours is None else _figure(outcome.ours, row.unit),
        "; ".join(peers + [f"{name} missing" for name in outcome.missing]),
        "" if ratio is None else times(ratio),
        f"{row.target:g}x" if row.limit is None else f"≤ {_figure(row.limit, row.unit)}",
        outcome.verdict,
    )


def closing(outcomes: list[Outcome]) -> str:
    """The score of one table, and why rows have no verdict."""
    notes = [f"{o.row.name} failed: {o.failure}" for o in outcomes if o.failure]
    notes += [f"{name} is missing: {why}" for o in outcomes for name, why in o.missing.items()]
    met = sum(outcome.verdict == "yes" for outcome in outcomes)
    score = f"\n{met} of {len(outcomes)} targets met."
    if raced := [o.ratio for o in outcomes if o.row.has_peer and o.ratio and not o.missing]:
        ahead = sum(ratio >= 1 for ratio in raced)
        score += f" We are level or ahead in {ahead} of the {len(raced)} where every peer ran."
    return f"{score}\n{bullets(notes)}"


def bullets(notes: list[str]) -> str:
    return "".join(f"\n- {' '.join(note.split())}" for note in dict.fromkeys(notes)) + "\n" * bool(
        notes
    )


def machine(blender: Path | None) -> str:
    return f"Measured on {', '.join(_machine(blender))}."


def _figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _machine(blender: Path | None) -> Iterable[str]:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    yield f"{cores} cores of {processor}, {platform.system()}, Python {platform.python_version()}"
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            yield f"{name} {metadata.version(name)}"
    if blender:
        yield f"bpy {bpy_version(blender)}"
