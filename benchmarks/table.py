"""Outcomes as Markdown."""

import os
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from benchmarks.harness import Outcome

HEAD = "| Job | Ours | Peers or floor | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|"
_LIBRARIES = "numba numpy pillow skia-python moderngl rapidobj opencv-python-headless f3d trimesh"


def line(outcome: Outcome) -> str:
    row, ratio = outcome.row, outcome.ratio
    peers = [f"{name} {_figure(value, row.unit)}" for name, value in outcome.peers.items()]
    cells = (
        row.name,
        "" if outcome.ours is None else _figure(outcome.ours, row.unit),
        "; ".join(peers + [f"{name} missing" for name in outcome.missing]),
        "" if ratio is None else f"{int(100 * ratio) / 100:.2f}x",  # Never rounded up to a target.
        f"{row.target:g}x" if row.limit is None else f"≤ {_figure(row.limit, row.unit)}",
        outcome.verdict,
    )
    return f"| {' | '.join(cells)} |"


def closing(outcomes: list[Outcome]) -> str:
    """The score, why rows have no verdict, and what all this ran on."""
    notes = [f"{o.row.name} failed: {o.failure}" for o in outcomes if o.failure]
    notes += [f"{name} is missing: {why}" for o in outcomes for name, why in o.missing.items()]
    met = sum(outcome.verdict == "yes" for outcome in outcomes)
    score = f"\n{met} of {len(outcomes)} targets met on {', '.join(_machine())}.\n"
    return "\n".join([score, *(f"- {' '.join(note.split())}" for note in dict.fromkeys(notes))])


def _figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _machine() -> Iterable[str]:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    yield f"{cores} cores of {processor}, {platform.system()}, Python {platform.python_version()}"
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            yield f"{name} {metadata.version(name)}"
