"""Open edges are cut at the vertices that lie on them, and nowhere else."""

import numpy as np
import pytest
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


@given(st.integers(0, 1000))
@settings(max_examples=20)
def test_near_vertices_are_merged_even_across_the_borders_of_the_order(seed):
    """Each edge has a twin that is off by rounding, on planes at which the Z-order curve jumps."""
    rng = np.random.default_rng(seed)
    corners = np.unique(rng.integers(-7, 8, (200, 3)), axis=0)[:120] / 16
    corners[60:] += rng.uniform(0.01, 0.02, (60, 3))
    points = np.vstack([corners, corners]) + rng.uniform(-4e-7, 4e-7, (240, 3))
    pairs = np.arange(120, dtype=np.int32).reshape(2, 60).T
    tails, heads, _ = repair_t_junctions(points, np.vstack([pairs, pairs + 120]), 1e-6, 1e-3)
    assert len({*tails.tolist(), *heads.tolist()}) == 120


@pytest.mark.parametrize("threads", [1, 7])
def test_one_edge_may_have_all_the_cuts(monkeypatch, threads):
    monkeypatch.setattr("rasterizer.mesh.t_junctions._SHARE", 1)
    points = np.linspace(-0.4, 0.4, 51)[:, None] * (1, 0.5, 0.25)
    pairs = np.array([(0, 50), *((k + 1, k) for k in range(50))], np.int32)
    tails, heads, sources = repair_t_junctions(points, pairs, 1e-6, 1e-3, threads)
    assert (tails[:50].tolist(), heads[:50].tolist()) == ([*range(50)], [*range(1, 51)])
    assert sources.tolist() == [0] * 50 + [*range(1, 51)]
