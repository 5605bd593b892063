"""Helpers spin only while that is likely to pay, and miss no job."""

import threading
import weakref
from functools import partial
from queue import SimpleQueue

import pytest

import rasterizer as rz
from rasterizer import pool, threads


class Clock:
    """Time passes only when a test says so."""

    now = 100.0

    def perf_counter(self):
        return self.now

    def work(self, seconds):
        self.now += seconds


@pytest.fixture
def lone(monkeypatch):
    """A pool of one helper, its clock, and what the helper does: each spin's pauses, or "sleep"."""
    own, clock, events, sleep = pool.Pool(), Clock(), SimpleQueue(), pool._sleep_for

    def sleep_for(queue):
        if queue is own._wake_ups and queue.empty():
            events.put("sleep")
        return sleep(queue)

    own.spin_while = lambda held, signal, seen, pauses: events.put(pauses) or 0
    monkeypatch.setattr(pool, "perf_counter", clock.perf_counter)
    monkeypatch.setattr(pool, "cores", lambda: 1)
    monkeypatch.setattr(pool, "_sleep_for", sleep_for)
    own.send(print, 0)
    assert events.get(timeout=60) == "sleep"

    def spins_after(job):
        own.send(job, 1)
        return [*iter(partial(events.get, timeout=60), "sleep")]

    return own, clock, spins_after


def test_a_helper_spins_in_step_with_its_work_up_to_a_limit(lone):
    _, clock, spins_after = lone
    assert spins_after(partial(clock.work, 0)) == []
    assert spins_after(partial(clock.work, 2.0**-15)) == [int(2.0**-15 * pool._EARNED)]
    assert spins_after(partial(clock.work, 60)) == [pool._LONGEST_SPIN]
    later = [pauses for _ in range(20) for pauses in spins_after(partial(clock.work, 0))]
    assert sum(later) == pool._MOST_SAVED - pool._LONGEST_SPIN


def test_nobody_spins_for_a_while_after_a_late_start(lone):
    own, clock, spins_after = lone

    def keep_another_waiting():
        own.send(partial(clock.work, 0), 1)
        clock.work(2 * pool._LATE)

    assert spins_after(keep_another_waiting) == []
    assert spins_after(partial(clock.work, pool._BACK_OFF / 2)) == []
    assert spins_after(partial(clock.work, pool._BACK_OFF)) == [pool._LONGEST_SPIN]


def test_a_clock_that_is_put_back_earns_no_spinning(lone):
    _, clock, spins_after = lone
    assert spins_after(partial(clock.work, -1)) == []


def test_a_finished_job_is_not_held(lone):
    _, clock, spins_after = lone
    kept = weakref.ref(job := partial(clock.work, 1))
    spins_after(job)
    del job
    assert kept() is None


def test_no_job_is_missed_between_spinning_and_sleeping():
    rz.render(rz.box(), size=(8, 8))  # Kernels bring the code that spins.
    done = SimpleQueue()

    def send_many(own):
        for turn in range(1500):
            pool.POOL.send(partial(own.put, turn), 1)
            if pool.POOL.outcome(own) != turn:
                return
            sum(range(turn % 50 * 600))  # Gaps both shorter and longer than a spin.
        done.put(True)

    for _ in range(2):
        threading.Thread(target=send_many, args=[SimpleQueue()], daemon=True).start()
    assert [done.get(timeout=120) for _ in range(2)] == [True, True]


def test_a_program_may_end_while_a_helper_spins(python):
    code = """
import atexit
atexit.register(lambda: print(POOL._spinning))  # The last to run.
import time, rasterizer as rz
from rasterizer import pool
from rasterizer.pool import POOL
rz.render(rz.box(), size=(8, 8))
pool._LONGEST_SPIN = pool._MOST_SAVED = 10_000_000
pool._LATE, POOL._back_off_ends = 1000, 0
POOL.send(lambda: time.sleep(0.2), 1)
time.sleep(0.22)
"""
    result = python("-c", code)
    assert (result.returncode, result.stdout, result.stderr) == (0, "[]\n", "")


def test_a_mock_of_the_clock_does_not_reach_the_helpers(python):
    code = """
import threading
from unittest.mock import patch
from rasterizer.threads import spread
both = threading.Barrier(2, timeout=60)
with patch("time.perf_counter", side_effect=[]):
    for _ in range(3):
        print(len(spread(lambda _: both.wait(), "ab", 2)))
"""
    result = python("-c", code)
    assert (result.stdout.split(), result.stderr) == (["2"] * 3, "")


def test_the_caller_does_it_all_where_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(threads, "POOL", own := pool.Pool())
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert threads.spread(str.upper, "abc", 2) == ["A", "B", "C"]
    assert not own._jobs
