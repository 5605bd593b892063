"""Timing contestants against one another in interleaved rounds."""

import gc
import time
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from statistics import median
from typing import Any, NamedTuple

from benchmarks import pictures

# A step does the job for the nth time. A contestant prepares, untimed, and returns its step.
Step = Callable[[int], Any]
Contestant = Callable[[], Step]

POSES = 12  # Step n sees the model from pose n % POSES of a turn.
# Other programs that do the job. Any other contestant is ourselves, or a floor: a library that
# we are built on, or a part of the job.
PEERS = {
    *("Skia", "llvmpipe", "llvmpipe, 4 samples", "OpenCascade", "Line Art", "F3D", "script"),
    *("rapidobj", "trimesh", "OpenCV", "Pillow", "ffmpeg"),
}
_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS = 3, 15, 1.0


class Missing(Exception):
    """A peer cannot run here."""


class Figure(NamedTuple):
    """What a step returns when it has measured itself."""

    value: float
    result: Any


@dataclass(frozen=True)
class Row:
    """One job. The best peer's figure over ours should reach `target`, or ours be within `limit`.

    check: raises `pictures.Wrong` unless our result and a peer's (or ours again) are right.
    once: the job is too long to repeat, so its contestants warm themselves up as they prepare.
    """

    name: str
    ours: Contestant
    peers: Mapping[str, Contestant] = field(default_factory=dict)
    _: KW_ONLY
    target: float = 1.0
    limit: float | None = None
    unit: str = "s"
    check: Callable[[Any, Any], None] = pictures.agree
    once: bool = False

    @property
    def has_peer(self) -> bool:
        return not PEERS.isdisjoint(self.peers)


@dataclass(frozen=True)
class Outcome:
    row: Row
    ours: float | None = None
    peers: Mapping[str, float] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)  # The reason, by name.
    failure: str | None = None

    @property
    def ratio(self) -> float | None:
        return min(self.peers.values()) / self.ours if self.ours and self.peers else None

    @property
    def verdict(self) -> str:
        """Beating some peers is no win while another is missing. Losing to any is a loss."""
        if self.failure:
            return "FAILED"
        if self.ours is None:
            return "missing"
        slower = self.ratio is not None and self.ratio < self.row.target
        if slower or (self.row.limit is not None and self.ours > self.row.limit):
            return "NO"
        return "missing" if self.missing else "yes"


def timed(job: Callable[[], object]) -> Figure:
    start, result = time.perf_counter(), job()
    return Figure(time.perf_counter() - start, result)


def run(row: Row, *, quick: bool = False) -> Outcome:
    """Measure a row. Whatever goes wrong spoils this row alone."""
    steps: dict[str, Step] = {}
    missing: dict[str, str] = {}
    try:
        for name, prepare in {"rasterizer": row.ours, **row.peers}.items():
            try:
                steps[name] = prepare()
            except (ImportError, Missing) as error:
                missing[name] = str(error)
                if not steps:
                    return Outcome(row, missing=missing)
        ours, *theirs = _race(row, steps, quick)
    except Exception as error:
        return Outcome(row, failure=f"{type(error).__name__}: {error}")
    return Outcome(row, ours, dict(zip(list(steps)[1:], theirs, strict=True)), missing)


def _race(row: Row, steps: dict[str, Step], quick: bool) -> list[float]:
    """Each contestant's median over the rounds."""

    # As in an animation's loop, a result lives until the next replaces it. Dropped between turns,
    # its memory would go back to the system, and each turn would start by faulting it in again.
    latest: dict[str, Any] = {}

    def turn(name: str, numbers: range) -> float:
        start = time.perf_counter()
        for number in numbers:
            latest[name] = steps[name](number)
        seconds = (time.perf_counter() - start) / len(numbers)
        if isinstance(latest[name], Figure):
            seconds, latest[name] = latest[name]
        return seconds

    gc.collect()  # Or an earlier row's garbage may be collected on this one's clock.
    warm_up = [turn(name, range(1)) for name in steps]
    for name in steps:
        try:
            row.check(latest["rasterizer"], latest[name])
        except pictures.Wrong as error:
            raise pictures.Wrong(f"{name}: {error}") from None
    if row.once:
        return warm_up
    gc.collect()

    # Short jobs run several times in a turn, as in an animation, so that each finds warm caches.
    rounds: list[list[float]] = []
    numbers, start = range(1, 2), time.perf_counter()
    fewest, most = (1, 3) if quick else (_FEWEST_ROUNDS, _MOST_ROUNDS)
    while len(rounds) < fewest or (len(rounds) < most and time.perf_counter() - start < _SECONDS):
        before = time.perf_counter()
        rounds.append([turn(name, numbers) for name in steps])
        each = (time.perf_counter() - before) / len(numbers)
        count = min(max(int(_SECONDS / 5 / each), 1), POSES)
        numbers = range(numbers.stop, numbers.stop + count)
    return [median(column) for column in zip(*rounds, strict=True)]
