"""The edges between two faces are judged together."""

import numpy as np
import pytest

from rasterizer.curves.faces.continuity import _pool


@pytest.mark.parametrize("seed", range(20))
def test_each_edge_gets_the_sum_of_all_between_its_two_faces_in_either_order(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 200))
    faces = random.integers(0, 2**27, int(random.integers(2, 40)))
    sides, values = random.choice(faces, (count, 2)).astype(np.int32), random.normal(size=count)
    alike = (np.sort(sides)[:, None] == np.sort(sides)).all(axis=2)
    expected = (alike * values).sum(axis=1)
    _pool(sides, values, np.zeros(2 * count + 1, np.int32), np.empty(count, np.int32))
    assert values == pytest.approx(expected)
