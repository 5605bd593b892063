"""Sharing one job among cores. Kernels release the GIL, so plain threads are enough."""

import os
from collections.abc import Callable, Iterable
from contextvars import copy_context
from functools import cache, partial
from queue import SimpleQueue
from threading import Thread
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


def needed(work: int, per_thread: int, threads: int) -> int:
    """How many of the `threads` to use, if it takes `per_thread` of work to repay waking one."""
    return min(threads, 1 + work // per_thread)


class _Pool:
    """Threads that run what they are sent. A frame shares out its work up to ten times, and the
    standard library's futures would take a tenth of a small one."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self.size = 0

    def send(self, job: Callable[[], None], copies: int) -> None:
        for _ in range(copies):
            self.jobs.put(partial(copy_context().run, job))
        while self.size < _cores():
            self.size += 1
            Thread(target=self._serve, name="rasterizer", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self.jobs.get()()


_pool = _Pool()
if hasattr(os, "register_at_fork"):  # Threads do not survive a fork.
    os.register_at_fork(after_in_child=lambda: _Pool.__init__(_pool))


def spread(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """`[work(item) for item in items]`, on up to `threads` threads.

    The caller takes items too, and never waits for a helper that has not started, so nested
    and concurrent calls cannot deadlock on the shared pool. Helpers see its context variables.
    """
    todo = list(items)
    if threads == 1 or len(todo) < 2:
        return list(map(work, todo))
    queue, done = enumerate(todo), dict[int, R]()
    tickets = [True] * (helpers := min(threads, len(todo)) - 1)
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def drain() -> None:
        try:
            for index, item in queue:
                done[index] = work(item)
        finally:
            todo.clear()  # After an error or Ctrl-C, nobody starts another item.

    def assist() -> None:
        if _taken(tickets):
            try:
                drain()
            except BaseException as error:
                outcomes.put(error)
            else:
                outcomes.put(None)

    _pool.send(assist, helpers)
    try:
        drain()
    finally:  # No helper is left in a kernel, where the interpreter's exit could pull its memory.
        while _taken(tickets):
            helpers -= 1
        errors = [error for _ in range(helpers) if (error := outcomes.get()) is not None]
    if errors:
        raise errors[0]
    return [done[index] for index in range(len(done))]


def _taken(tickets: list[bool]) -> bool:
    try:
        return tickets.pop()
    except IndexError:
        return False


def shares(total: int, parts: int) -> list[tuple[int, int]]:
    """Cut range(total) into `parts` nearly equal (start, stop) pieces."""
    return [(total * part // parts, total * (part + 1) // parts) for part in range(parts)]


def in_shares(work: Callable[[int, int], R], total: int, per_thread: int, threads: int) -> list[R]:
    """`work(start, stop)` on an equal piece of range(total) for each thread that is `needed`."""
    parts = needed(total, per_thread, threads)
    if parts == 1:
        return [work(0, total)]
    return spread(lambda share: work(*share), shares(total, parts), threads)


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
