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


def run(
    row: Row, *, quick: bool = False, clock: Callable[[], float] = time.perf_counter
) -> Outcome:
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
        ours, *theirs = _race(row, steps, quick, clock)
    except Exception as error:
        return Outcome(row, failure=f"{type(error).__name__}: {error}")
    return Outcome(row, ours, dict(zip(list(steps)[1:], theirs, strict=True)), missing)


def _race(row: Row, steps: dict[str, Step], quick: bool, clock: Callable[[], float]) -> list[float]:
    """Each contestant's median over the rounds."""

    def turn(step: Step, numbers: range) -> Figure:
        start = clock()
        for number in numbers:
            result = step(number)
        seconds = (clock() - start) / len(numbers)
        return result if isinstance(result, Figure) else Figure(seconds, result)

    warm_up = {name: turn(step, range(1)) for name, step in steps.items()}
    for name, (_, result) in warm_up.items():
        try:
            row.check(warm_up["rasterizer"].result, result)
        except pictures.Wrong as error:
            raise pictures.Wrong(f"{name}: {error}") from None
    if row.once:
        return [figure.value for figure in warm_up.values()]
    del warm_up, result
    gc.collect()

    # Short jobs run several times in a turn, as in an animation, so that each finds warm caches.
    rounds: list[list[float]] = []
    numbers, start = range(1, 2), clock()
    fewest, most = (1, 3) if quick else (_FEWEST_ROUNDS, _MOST_ROUNDS)
    while len(rounds) < fewest or (len(rounds) < most and clock() - start < _SECONDS):
        before = clock()
        rounds.append([turn(step, numbers).value for step in steps.values()])
        each = (clock() - before) / len(numbers)
        count = min(max(int(_SECONDS / 5 / each), 1), POSES)
        numbers = range(numbers.stop, numbers.stop + count)
    return [median(column) for column in zip(*rounds, strict=True)]
