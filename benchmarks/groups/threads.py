"""Frames on two threads, against one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import pictures
from benchmarks.harness import POSES, Missing, Row, Step, timed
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
    helped: list[float] = []
    send, shares = POOL.send, []

    def send_timed(job: Callable[[], None], copies: int) -> None:
        send(lambda: helped.append(timed(job).value), copies)

    step(0)
    with patch.object(POOL, "send", send_timed):
        for number in range(frames):
            helped.clear()
            whole = timed(partial(step, number)).value
            shares.append(max(whole - sum(helped), 0.0) / (whole + sum(helped)))
    return median(shares)
