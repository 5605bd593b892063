"""Lines that all but coincide."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterizer.drawing.overlaps import clear_of
from rasterizer.drawing.spans import Spans, flat_spans
from rasterizer.scene.style import Pen


def level(heights, length):
    points = np.array([(x, y, 1.0, 1.0) for y in heights for x in (0, length)])
    pairs = np.arange(len(points), dtype=np.int32).reshape(-1, 2)
    return Spans(points, pairs, np.array([0, len(pairs)]), (Pen((0, 0, 0, 255), 1),))


@pytest.mark.parametrize("copies", [1, 40])
def test_a_line_is_left_out_however_many_lie_along_it(copies):
    clear = clear_of(level(np.linspace(4, 4.2, copies), 60), level([4.1], 120), 0.5)
    xs = clear.points[clear.pairs, 0]
    assert (xs.min(), np.ptp(xs, axis=1).sum()) == pytest.approx((60, 60), abs=1)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([50, 16_000]))
def test_what_is_left_is_the_line_less_a_band_round_each_that_runs_along_it(seed, far):
    """Among many more that cross it or pass it by, so that cells hold several blocks."""
    rng, pen = np.random.default_rng(seed), Pen((0, 0, 0, 255), 1)
    turns = np.r_[rng.uniform(-0.14, 0.14, 200), rng.uniform(0.16, 2.98, 400)]
    middles = rng.uniform(0, 300, 600) + 1j * rng.uniform(-6, 6, 600)
    ends = middles[:, None] + (rng.uniform(3, 12, 600) * np.exp(1j * turns))[:, None] * (-1, 1)
    placed = np.vstack([ends, (0, 300)]) * np.exp(1j * rng.uniform(0, 7)) + far * (1 + 1j)
    segments = np.stack([placed.real, placed.imag], -1)
    clear = clear_of(flat_spans(segments[:-1], pen), flat_spans(segments[-1], pen), 0.5)
    found = shapely.multilinestrings(clear.points[clear.pairs, :2])
    bands = shapely.buffer(shapely.linestrings(segments[:200]), 0.5, cap_style="flat")
    left = shapely.LineString(segments[-1]) - shapely.union_all(bands)
    borders = shapely.buffer(shapely.points(shapely.get_coordinates(left)), 1.3)
    apart = (shapely.buffer(found, 1e-6) ^ shapely.buffer(left, 1e-6)) - shapely.union_all(borders)
    assert 10 < left.length < 290
    assert apart.area < 1e-7
