"""Frames on two threads, against one."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import pictures
from benchmarks.harness import POSES, Missing, Row, Step
from benchmarks.shots import HIDDEN, SEE_THROUGH, Shot, shot
from benchmarks.workloads import Workloads
from rasterizer import threads
from rasterizer.pool import POOL


def rows(workloads: Workloads) -> Iterator[Row]:
    for mode, style in ("see-through", SEE_THROUGH), ("hidden", HIDDEN):
        for size in "medium", "large":
            tube = shot(size, style)
            one = {"one thread": replace(tube, threads=1).ours}
            yield Row(f"threads/{mode}/{size}", partial(_two, tube), one, target=1.9, check=_same)


def _two(tube: Shot) -> Step:
    if threads.count(None) < 2:
        raise Missing("there is only one core")
    return replace(tube, threads=2).ours()


def _same(two: Any, one: Any) -> None:
    pictures.shown(two)
    if not np.array_equal(two, one):
        raise pictures.Wrong("the pixels differ")


def serial_share(step: Step, frames: int = 2 * POSES) -> float:
    """The share of a step's work that one of its two threads does while the other has none.

    Unlike the gain from a second thread, this hardly depends on how the cores slow each other.
    """
    changes: list[tuple[float, int]] = []  # In the number of threads at work.

    def counted(job: Callable[..., Any], change: int, *arguments: Any) -> Any:
        changes.append((time.perf_counter(), change))
        result = job(*arguments)
        changes.append((time.perf_counter(), -change))
        return result

    step(0)
    send, shares = POOL.send, []
    with (
        patch.object(POOL, "send", lambda job, copies: send(partial(counted, job, 1), copies)),
        patch.object(POOL, "outcome", partial(counted, POOL.outcome, -1)),
    ):
        for number in range(frames):
            counted(step, 1, number)
            time.sleep(0.0001)  # A helper notes the end of its job after handing in the result.
            shares.append(share_alone(changes.copy()))
            changes.clear()
    return median(shares)


def share_alone(changes: list[tuple[float, int]]) -> float:
    times, steps = np.array(sorted(changes)).T
    working, lengths = np.minimum(steps.cumsum()[:-1], 2), np.diff(times)
    return float(lengths[working == 1].sum() / (lengths * working).sum())
