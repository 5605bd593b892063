"""A poll of scattered tiles, which tells a crowd before much exact work has been wasted on it.

Threads share the polled tiles first, and then go on to the others. None waits for the verdict:
the last to finish a round of the poll gives it.
"""

from collections.abc import Callable
from functools import partial
from itertools import count, pairwise
from typing import Protocol

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.sharing import Queue
from rasterizer.visibility.grids import Batch, Pruned

_SLOW = 28  # Tests for each edge, at which sampling is quicker.
_LEAST, _MOST = 8, 40  # Tiles.
_EARLY, _PER_THREAD = 20_000, 8_000  # Edges.
_GOLDEN = np.arange(1, _MOST + 1) * 40503 & 0xFFFF

# Given the share of the region's edges that each polled edge stands for, and the costly tiles of
# a poll, whether to stop.
Judge = Callable[[float, Batch], bool]


class Work(Protocol):
    """What `tiling` does with one grid."""

    def prune(self, tiles: Pruned, queue: Queue) -> None: ...
    def test(self, tiles: Batch) -> Batch: ...
    def stop(self) -> None: ...
    def deal(self, start: int, stop: int, threads: int) -> list[Queue]: ...


def scattered_first(batch: Batch) -> tuple[Batch, int]:
    """The tiles with those to poll first, and how many those are.

    Steps of the golden ratio fall in with no rows or columns.
    """
    if (tiles := len(batch.tiles)) <= _LEAST:
        return batch, 0
    chosen, turns = min(max(tiles // 8, _LEAST), _MOST), np.full(tiles, 2, np.uint8)
    polled = _GOLDEN[:chosen] * tiles >> 16
    turns[polled], turns[polled[:_LEAST]] = 1, 0
    return batch.taken(turns.argsort(kind="stable")), chosen


def poll_tasks(
    work: Work,
    batch: Batch,
    polled: int,
    pruned: Pruned | None,
    judge: Judge,
    share: float,
    threads: int,
) -> list[Callable[[], object]]:
    """Tasks that do the first tiles, and stop the work if the verdict on the costly ones says so.

    The batch holds a `share` of the region's edges. Where the first tiles hold many, a few of
    those are judged early, and their evidence counts for half.
    """
    before, costly = batch.taken(np.arange(polled)), np.zeros(polled, np.bool_)
    edges = int(before.waiting.sum())
    ends = (0, _LEAST, polled) if polled > _LEAST and edges > _EARLY else (0, polled)
    threads = threading.needed(edges, _PER_THREAD, threads) if pruned else 1
    rounds = [work.deal(*tiles, threads) for tiles in pairwise(ends)]
    # A round waits for its queues, and for the round before it.
    awaited = [count(len(own) - (k == 0), -1) for k, own in enumerate(rounds)]

    def take_part(turn: int, queue: Queue) -> None:
        if pruned:
            work.prune(pruned, queue)
        while turn < len(rounds) and not next(awaited[turn]):
            start, end = ends[turn : turn + 2]
            if pruned:  # A tile that is settled, but slowly, is costly too.
                costly[:end] |= pruned.work[:end] > _SLOW * before.waiting[:end]
            left = work.test(batch.taken(start + batch.waiting[start:end].nonzero()[0]))
            costly[(before.tiles[:, None] == left.tiles).any(1)] = True
            weight = (1 if end == polled else 0.5) * share / int(before.waiting[:end].sum())
            if costly.any() and judge(weight, before.taken(costly)):
                return work.stop()
            turn += 1

    return [partial(take_part, turn, queue) for turn, own in enumerate(rounds) for queue in own]
