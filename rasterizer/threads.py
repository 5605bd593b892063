"""Sharing one job among cores. Kernels release the GIL, so plain threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from rasterizer import checks, limits

T = TypeVar("T")
R = TypeVar("R")


@cache
def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count(threads: int | None) -> int:
    """How many threads to use: the number asked for, or one for each core."""
    return _cores() if threads is None else checks.whole("threads", threads, 1, limits.THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), thread_name_prefix="rasterizer")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # Threads do not survive a fork.


def spread(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """`[work(item) for item in items]`, on up to `threads` threads.

    The caller takes items too, and never waits for a helper that has not started, so nested
    and concurrent calls cannot deadlock on the shared pool.
    """
    todo = list(enumerate(items))
    if threads == 1 or len(todo) < 2:
        return [work(item) for _, item in todo]
    queue = iter(todo)
    done: dict[int, R] = {}

    def drain() -> None:
        try:
            for index, item in queue:
                done[index] = work(item)
        finally:
            todo.clear()  # After an error or Ctrl-C, nobody starts another item.

    helpers = [_pool().submit(drain) for _ in range(min(threads, len(todo)) - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [done[index] for index in range(len(done))]


def shares(total: int, parts: int) -> list[tuple[int, int]]:
    """Cut range(total) into `parts` nearly equal (start, stop) pieces."""
    return [(total * part // parts, total * (part + 1) // parts) for part in range(parts)]


def tapered(total: int, threads: int) -> list[tuple[int, int]]:
    """Cut range(total) into ever smaller pieces, as in guided self-scheduling. There are few to
    hand out, and threads that take them in turn still finish together."""
    pieces, start, least = [], 0, max(total // (48 * threads), min(total // (4 * threads), 8), 1)
    while start < total:
        stop = min(start + max((total - start) // (3 * threads), least), total)
        pieces.append((start, stop))
        start = stop
    return pieces


def spaced(total: int, most: int) -> list[int]:
    """Up to `most` numbers spread evenly through range(total), from its first to its last."""
    count = min(total, most)
    return [(total - 1) * step // max(count - 1, 1) for step in range(count)]
