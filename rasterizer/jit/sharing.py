"""Dealing out the items of a loop to threads that each call a kernel once.

Handing out shares from Python takes the GIL for each, which would keep many cores waiting.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import fetch_add

_MOST = 128  # Items at a time, so that no thread is left with many costly ones.


class Queue(NamedTuple):
    """One thread's end of a queue of the numbers below `total`."""

    total: int
    threads: int
    dealt: I64Out  # One number, shared by all.
    own: I64Out  # The range that this thread holds, and 1 once the queue is closed.


def queues(start: int, total: int, threads: int) -> list[Queue]:
    threads, dealt = max(min(threads, total - start), 1), np.array([start], np.int64)
    # Room to spare, so that two threads' own numbers never share a line of the cache.
    return [Queue(total, threads, dealt, np.zeros(16, np.int64)) for _ in range(threads)]


def close(ends: list[Queue]) -> None:
    """Deal no more. Each thread still finishes the item that it is on."""
    for queue in ends:
        queue.own[2] = 1


@helper
def next_item(queue: Queue) -> int:
    """An item that no other thread gets, or -1. Ranges are ever smaller, as in guided
    self-scheduling: neighbours mostly stay together, and threads still finish together."""
    total, threads, dealt, own = queue
    if fetch_add(own, 2, 0):
        return -1
    if own[0] == own[1]:
        count = max((total - fetch_add(dealt, 0, 0)) // (3 * threads), 1)
        count = min(count, _MOST)
        own[0] = fetch_add(dealt, 0, count)
        own[1] = own[0] + count
    own[0] += 1
    return int(own[0]) - 1 if own[0] <= total else -1


@helper
def put_back(queue: Queue) -> None:
    """Let the last item be this thread's next."""
    queue.own[0] -= 1
