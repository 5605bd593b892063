"""Open edges are cut at the vertices that lie on them, and nowhere else."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterizer.mesh.t_junctions import repair_t_junctions


@given(st.integers(0, 1000), st.integers(1, 150))
@settings(max_examples=10)
def test_each_edge_is_cut_at_the_one_vertex_that_was_put_on_it(seed, count):
    rng = np.random.default_rng(seed)
    a = rng.uniform(-0.4, 0.4, (count, 3))
    b, tip = a + rng.uniform(0.01, 0.05, (2, count, 3)) * np.array([[[1, 1, 1]], [[1, -1, 1]]])
    on = a + (b - a) * rng.uniform(0.1, 0.9, (count, 1))
    points, first = np.stack([a, b, on, tip], axis=1).reshape(-1, 3), 4 * np.arange(count)
    pairs = np.arange(4 * count, dtype=np.int32).reshape(-1, 2)
    pieces = np.column_stack(repair_t_junctions(points, pairs, 1e-6, 1e-3)).reshape(-1, 9)
    wanted = first[:, None] + (0, 2, 0, 2, 1, 0, 2, 3, 0)
    wanted[:, 2::3] = first[:, None] // 2 + (0, 0, 1)
    assert pieces.tolist() == wanted.tolist()
    assert repair_t_junctions(points, pairs[::2].copy(), 1e-6, 1e-3) is None
