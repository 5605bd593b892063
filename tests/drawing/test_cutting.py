"""Spans cut to a window, against shapely."""

import numpy as np
import pytest
import shapely

from rasterizer.drawing.cutting import lines_within, within
from rasterizer.drawing.spans import Spans
from rasterizer.scene.style import NO_INK, Pen

WINDOW = 10, 20, 90, 60


@pytest.mark.parametrize("reach", [15, 30, 80])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_in_a_window_is_what_shapely_finds(seed, reach):
    random = np.random.default_rng(seed)
    points = random.uniform(-reach, reach, (30, 4)) + np.array([50, 40, 0, 0])
    pairs = random.integers(0, 30, (12, 2)).astype(np.int32)
    spans = Spans(points, pairs, np.array([0, 12], np.int64), (Pen(NO_INK, 1.0),))
    parts = shapely.intersection(shapely.linestrings(points[pairs, :2]), shapely.box(*WINDOW))
    lengths = shapely.length(parts)

    ends, numbers = lines_within(spans, WINDOW, 2)
    assert numbers.tolist() == np.flatnonzero(lengths).tolist()
    assert ends.reshape(-1, 2) == pytest.approx(shapely.get_coordinates(parts[numbers]))
    assert np.array_equal(lines_within(spans, WINDOW, 4)[0][..., :2], ends)
    cut = within(spans, WINDOW)
    left = shapely.length(shapely.linestrings(cut.points[cut.pairs, :2]))
    assert left.sum() == pytest.approx(lengths.sum())
