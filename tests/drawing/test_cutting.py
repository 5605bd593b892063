"""Spans cut to a window, against shapely, and pieces put in the place of spans."""

import numpy as np
import pytest
import shapely

from rasterizer.drawing.cutting import lines_within, replaced, within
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


@pytest.mark.parametrize("seed", range(12))
def test_pieces_take_the_place_of_their_spans_in_each_run(seed):
    random = np.random.default_rng(seed)
    points, pairs = random.random((30, 4)), random.integers(0, 30, (20, 2)).astype(np.int32)
    starts = np.array([0, *np.sort(random.integers(0, 21, 3)), 20], np.int64)
    kept = random.random(20) < seed / 11
    sources = random.permutation(np.repeat(np.arange(20), random.integers(0, 3, 20) * ~kept))
    ends = random.random((len(sources), 2, 4))
    new = replaced(Spans(points, pairs, starts, (Pen(NO_INK, 1.0),) * 4), kept, sources, ends)
    each = [points[pairs[[k]]] if kept[k] else ends[sources == k] for k in range(20)]
    assert np.array_equal(new.points[new.pairs], np.concatenate(each))
    assert new.starts.tolist() == [sum(map(len, each[:start])) for start in starts]
