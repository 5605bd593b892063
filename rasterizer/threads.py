"""Sharing one job among cores. Kernels release the GIL, so plain threads are enough."""

from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import TypeVar

from rasterizer import checks, limits
from rasterizer.pool import POOL, cores

T = TypeVar("T")
R = TypeVar("R")


def count(threads: int | None) -> int:
    """How many threads to use: the number asked for, or one for each core."""
    return cores() if threads is None else checks.whole("threads", threads, 1, limits.THREADS)


def needed(work: int, per_thread: int, threads: int) -> int:
    """How many of the `threads` to use, if it takes `per_thread` of work to repay waking one."""
    return min(threads, 1 + work // per_thread)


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

    POOL.send(assist, helpers)
    try:
        drain()
    finally:  # No helper is left in a kernel, where the interpreter's exit could pull its memory.
        while _taken(tickets):
            helpers -= 1
        errors = [error for _ in range(helpers) if (error := POOL.outcome(outcomes)) is not None]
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
