"""Sharing work among threads."""

import os
import threading
from contextvars import ContextVar
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasterizer import threads
from rasterizer.errors import RasterizerError


@pytest.mark.parametrize("count", [1, 2, 64])
def test_results_keep_their_order_even_when_nested(count):
    def row(i):
        return threads.spread(lambda j: i * j, range(i), count)

    assert threads.spread(row, range(30), count) == [[i * j for j in range(i)] for i in range(30)]


def test_two_items_run_at_once():
    both = threading.Barrier(2, timeout=60)
    assert sorted(threads.spread(lambda _: both.wait(), "ab", 2)) == [0, 1]


@pytest.mark.parametrize("caller_fails", [True, False])
def test_an_error_in_any_thread_reaches_the_caller(caller_fails):
    both, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(_):
        both.wait()
        if (threading.current_thread() is caller) == caller_fails:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        threads.spread(work, "ab", 2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_threads_of_its_own(python):
    code = """
import os, threading
from rasterizer.threads import spread
def meet():
    both = threading.Barrier(2, timeout=60)
    return len(spread(lambda _: both.wait(), "ab", 2))
meet()
if not os.fork():
    os._exit(meet())
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python("-c", code).stdout == "2\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_waits_for_a_kernel_that_is_being_loaded(python):
    code = """
import os, threading, time
from rasterizer.jit import compiler, kernels
begun, done = threading.Event(), []
def load(function, code):
    begun.set()
    time.sleep(0.2)
    done.append(function)
    return function
compiler.load, kernels.cache.read = load, lambda function: b""
threading.Thread(target=kernels.obtain, args=[load]).start()
begun.wait()
if not os.fork():
    os._exit(len(done))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python("-c", code).stdout == "1\n"


@given(st.integers(0, 500), st.integers(1, 40))
def test_shares_are_even_and_cover_everything(total, parts):
    pieces = [range(*share) for share in threads.shares(total, parts)]
    assert list(chain(*pieces)) == list(range(total))
    assert max(map(len, pieces)) - min(map(len, pieces)) <= 1


def test_a_thread_is_woken_only_for_enough_work():
    assert [threads.needed(work, 100, 3) for work in (0, 99, 100, 200, 10**9)] == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", 10**6, np.ones(2)])
def test_a_wrong_count_is_refused(count):
    with pytest.raises(RasterizerError, match="threads must be a whole number from 1"):
        threads.count(count)


@given(st.integers(0, 500), st.integers(1, 200), st.integers(1, 9))
def test_work_in_shares_covers_everything_in_order(total, per_thread, count):
    pieces = threads.in_shares(range, total, per_thread, count)
    assert [*chain(*pieces)] == [*range(total)]
    assert len(pieces) == (1 if total < per_thread else min(count, 1 + total // per_thread))


def test_helpers_see_the_callers_context():
    name, both = ContextVar("name", default=None), threading.Barrier(2, timeout=60)
    name.set("ship")
    assert threads.spread(lambda _: (both.wait(), name.get())[1], "ab", 2) == ["ship", "ship"]
