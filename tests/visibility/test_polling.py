"""The poll gives the same verdicts in whatever order threads get to its tasks."""

import numpy as np
import pytest

from rasterizer.jit.sharing import next_item, queues
from rasterizer.visibility.grids import Batch, Pruned
from rasterizer.visibility.polling import poll_tasks


class EveryThirdTileIsCostly:
    stopped = False
    deal = staticmethod(queues)

    def prune(self, tiles, queue):
        while (item := next_item(queue)) >= 0:
            tiles.batch.waiting[item] *= item % 3 == 0

    def test(self, tiles):
        return tiles

    def stop(self):
        self.stopped = True


@pytest.mark.parametrize("crowded_from", [3, 7, 8])
@pytest.mark.parametrize("seed", range(6))
def test_each_round_is_judged_once_and_whole(seed, crowded_from):
    batch, work = Batch(None, np.arange(50), np.full(50, 2000, np.int32)), EveryThirdTileIsCostly()
    asked = []

    def judge(weight, costly):
        asked.append((weight, costly.tiles.tolist()))
        return len(costly.tiles) >= crowded_from

    tasks = poll_tasks(work, batch, 20, Pruned.blank(batch), judge, 1.0, threads=1 + seed)
    assert len(tasks) == 2 * (1 + seed)
    for task in np.random.default_rng(seed).permutation(tasks):
        task()
    early, late = (0.5 / 16_000, [0, 3, 6]), (1 / 40_000, [*range(0, 20, 3)])
    assert asked == ([early] if crowded_from == 3 else [early, late])
    assert work.stopped == (crowded_from < 8)
