"""The threads that help with a job, and how they wait.

A frame shares out its work up to ten times, with a moment of Python between. Waking a thread that
sleeps takes longer than that moment, so a thread first spins, as in OpenMP. That is a waste where
cores are scarce. So a helper spins for at most twice as long as it has worked, and once one has
been late for a job, the pool backs off: it does without spinning for a while.
"""

import atexit
import os
from array import array
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from time import perf_counter, sleep  # By name, so that no mock of `time` reaches a helper.
from typing import TypeVar

T = TypeVar("T")

# Spinning is counted in the CPU's pause instructions, which take up to about 40 ns each.
_LONGEST_SPIN, _MOST_SAVED = 12_000, 100_000
_EARNED = 50_000_000  # By a second of work.
_LATE, _BACK_OFF = 0.001, 0.03  # Seconds.


class Signal:
    """A number that compiled code can watch, alone on its line of the cache."""

    def __init__(self) -> None:
        self._line = array("q", bytes(256))
        self.address = self._line.buffer_info()[0] + 128

    @property
    def value(self) -> int:
        return self._line[16]

    @value.setter
    def value(self, value: int) -> None:
        self._line[16] = value


# 1 while one of our threads is thought to hold the GIL. It is only a hint: see `jit/spinning.py`.
GIL_HELD = Signal()


@cache
def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """Threads that run what they are sent. The standard library's futures would take a tenth of a
    small frame."""

    # `spin_while` of `jit/spinning.py`. Until a kernel has brought it, threads only sleep.
    spin_while: Callable[[int, int, int, int], int] | None = None

    def __init__(self) -> None:
        self._jobs: deque[tuple[Callable[[], None], float]] = deque()  # With when each was sent.
        self._wake_ups: SimpleQueue[None] = SimpleQueue()  # One for each sleeper that is to wake.
        self._spinning: list[None] = []  # One for each helper that needs no waking.
        self._sent, self._finished, self._size = Signal(), Signal(), 0
        self._starting, self._back_off_ends = Lock(), 0.0

    def send(self, job: Callable[[], None], copies: int) -> None:
        """Have helpers run a job so many times, with the caller's context variables. If no
        thread can be started, as while Python exits, it is not run."""
        if self._size < cores():
            self._start_helpers()
        now, copies = perf_counter(), copies if self._size else 0
        self._jobs.extend([(partial(copy_context().run, job), now) for _ in range(copies)])
        self._sent.value += 1
        for _ in range(min(copies, len(self._jobs) - len(self._spinning))):
            self._wake_ups.put(None)

    def outcome(self, outcomes: SimpleQueue[T]) -> T:
        """Wait for the next of those that jobs put in a queue as they end."""
        self._spin(self._finished, outcomes.qsize, _LONGEST_SPIN)
        return _sleep_for(outcomes) if outcomes.empty() else outcomes.get()

    def stop_spinning(self) -> None:
        """Leave no helper in compiled code, whose memory the interpreter's exit could pull."""
        self.spin_while = None
        while self._spinning:
            sleep(1e-4)

    def _start_helpers(self) -> None:
        with self._starting, suppress(RuntimeError):
            while self._size < cores():
                Thread(target=self._serve, name="rasterizer", daemon=True).start()
                self._size += 1

    def _spin(self, signal: Signal, is_ready: Callable[[], object], pauses: int) -> int:
        """Spin for up to so many pauses, and return how many were made. The signal must change
        once something is ready."""
        if perf_counter() <= self._back_off_ends:
            return 0
        left = pauses
        while True:
            seen, spin_while = signal.value, self.spin_while
            if is_ready() or not (left > 0 and spin_while):
                return pauses - left
            left = spin_while(GIL_HELD.address, signal.address, seen, left)

    def _serve(self) -> None:
        saved = 0  # Pauses that work has earned.
        while True:
            self._spinning.append(None)
            saved -= self._spin(self._sent, self._jobs.__len__, min(saved, _LONGEST_SPIN))
            self._spinning.pop()
            saved = min(saved + int(self._work_or_sleep() * _EARNED), _MOST_SAVED)

    def _work_or_sleep(self) -> float:
        """Run a job if there is one, and return the seconds that it took."""
        try:
            job, sent = self._jobs.popleft()
        except IndexError:
            _sleep_for(self._wake_ups)
            return 0.0
        if (start := perf_counter()) - sent > _LATE:
            self._back_off_ends = start + _BACK_OFF
        job()
        self._finished.value += 1
        return max(perf_counter() - start, 0.0)


def _sleep_for(queue: SimpleQueue[T]) -> T:
    GIL_HELD.value = 0
    return queue.get()


POOL = Pool()
atexit.register(POOL.stop_spinning)
if hasattr(os, "register_at_fork"):  # Threads do not survive a fork.
    os.register_at_fork(after_in_child=lambda: Pool.__init__(POOL))
