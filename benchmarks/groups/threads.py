"""Frames on two threads, against one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks import pictures
from benchmarks.harness import Missing, Row, Step
from benchmarks.shots import HIDDEN, SEE_THROUGH, Shot, shot
from benchmarks.workloads import Workloads
from rasterizer import threads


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
