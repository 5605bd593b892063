"""Dealing out a loop's items inside kernels, and listing set bits."""

import numpy as np
import pytest

from rasterizer import threads
from rasterizer.jit.arrays import I32Out
from rasterizer.jit.compaction import SET_BITS, add_set_bits
from rasterizer.jit.decorators import kernel
from rasterizer.jit.sharing import Queue, close, next_item, put_back, queues


@kernel
def tally(queue: Queue, counts: I32Out) -> None:
    while True:
        item = next_item(queue)
        if item < 0:
            return
        counts[item] += 1


@pytest.mark.parametrize(("start", "total"), [(0, 0), (0, 1), (3, 7), (5, 5), (0, 200_001)])
@pytest.mark.parametrize("count", [1, 2, 16])
def test_each_item_is_dealt_once(start, total, count):
    counts = np.zeros((len(ends := queues(start, total, count)), total), np.int32)
    threads.spread(lambda k: tally(ends[k], counts[k]), range(len(ends)), count)
    assert counts.sum(0).tolist() == [0] * start + [1] * (total - start)


def test_a_closed_queue_deals_no_more():
    ends = first, second = queues(0, 10_000, 2)
    assert next_item(first) == 0
    close(ends)
    assert next_item(first) == next_item(second) == -1


def test_an_item_that_is_put_back_comes_next():
    (only,) = queues(5, 7, 1)
    assert next_item(only) == 5
    put_back(only)
    assert [next_item(only) for _ in range(3)] == [5, 6, -1]


def test_set_bits_are_listed_in_order():
    for byte in range(256):
        listed = np.zeros(12, np.int32)
        count = add_set_bits(listed, 2, byte, 100, SET_BITS)
        assert listed[2:count].tolist() == [100 + bit for bit in range(8) if byte >> bit & 1]
