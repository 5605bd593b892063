"""Chains and long paths, on graphs whose answers can be seen."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rasterizer.curves.smooth.graphs import chains_of
from rasterizer.curves.smooth.paths import Links, long_paths


def paths(links, worths, held=()):
    tails, heads, scores = np.array(links, float).reshape(-1, 3).T
    ends = np.isin(np.arange(2 * len(worths)), held).reshape(-1, 2)
    graph = Links(tails.astype(np.int64), heads.astype(np.int64), scores.copy())
    chains = chains_of(long_paths(graph, np.array(worths, float), ends))
    assert not (chains.entries & 1).any()
    return sorted(part.tolist() for part in np.split(chains.entries >> 1, chains.starts[1:-1]))


def test_of_two_ways_that_meet_again_the_preferred_is_taken():
    assert paths([(0, 1, 0), (0, 2, 1), (1, 3, 1), (2, 3, 0)], [1, 0.1, 0.1, 1]) == [[0, 2, 3], [1]]


def test_a_dead_end_is_not_taken_unless_it_is_held():
    links, worths = [(0, 1, 1), (0, 2, 0)], [1, 0.1, 1]
    assert paths(links, worths) == [[0, 2], [1]]
    assert paths(links, worths, held=[3]) == [[0, 1], [2]]


def test_a_way_into_a_loop_does_not_break_it():
    assert paths([(0, 1, 9), (1, 2, 0), (2, 3, 0), (3, 1, 0)], [5, 1, 1, 1]) == [[0], [1, 2, 3]]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(-2, 2)), max_size=20))
def test_paths_follow_links_and_hold_each_node_once(links):
    found = paths(links, np.linspace(0, 0.7, 8))
    assert sorted(node for path in found for node in path) == list(range(8))
    steps = {step for path in found for step in pairwise(path)}
    assert steps <= {link[:2] for link in links}
