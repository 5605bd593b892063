"""Groups of collinear spans, against lines that were laid out on purpose."""

import numpy as np
import pytest

from rasterizer.drawing.chains import chained
from rasterizer.drawing.rails import END_ON, NEAR, SHARED, rails_of
from rasterizer.drawing.spans import flat_spans
from rasterizer.scene.style import NO_INK, Pen

PEN = Pen(NO_INK, 1.0)


def on_lines(random, lines, count, jitter=0.0):
    """Spans on lines of which no two are alike, and the number of each one's line."""
    angles = (np.arange(lines) % 200 + 0.5) * np.pi / 200
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    middles = 1000 + ways[:, ::-1] * (1, -1) * (np.arange(lines) // 200 * 3.1 + 7)[:, None]
    own = random.integers(0, lines, count)
    along = random.uniform(-400, 400, (count, 1)) + random.uniform(1, 90, (count, 1)) * (0, 1)
    aside = random.uniform(-jitter, jitter, (count, 1, 2))
    return flat_spans(middles[own, None] + ways[own, None] * along[..., None] + aside, PEN), own


@pytest.mark.parametrize("jitter", [0, NEAR / 5])
@pytest.mark.parametrize(("lines", "count"), [(5, 40), (900, 1500), (30_000, 50_000)])
def test_spans_share_a_rail_just_if_they_are_on_one_line(lines, count, jitter):
    spans, own = on_lines(np.random.default_rng(count), lines, count, jitter)
    rails, lies = rails_of(spans.points, spans.pairs, 1)
    assert np.array_equal(own[rails], own)
    assert len(np.unique(rails)) == len(np.unique(own))
    assert np.array_equal(lies >= SHARED, np.bincount(own)[own] > 1)
    assert all(map(np.array_equal, rails_of(spans.points, spans.pairs, 3), (rails, lies)))


def test_a_long_span_names_the_rail_of_shorter_ones_that_come_first():
    spans = flat_spans(np.array([(5, 5), (6, 6), (9, 9), (29, 29), (0, 0), (99, 99)], float), PEN)
    assert rails_of(spans.points, spans.pairs, 1)[0].tolist() == [2, 2, 2]


def test_only_a_span_that_is_seen_end_on_is_reported_among_lone_ones():
    ends = np.array([(0, 0), (9, 1), (0, 5), (9, 7), (3, 3), (3, 3)], float)
    assert rails_of(*flat_spans(ends[:4], PEN)[:2], 1) is None
    assert rails_of(*flat_spans(ends[:0], PEN)[:2], 1) is None
    assert (rails_of(*flat_spans(ends, PEN)[:2], 1)[1] == END_ON).tolist() == [False, False, True]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_shuffled_grid_is_chained_into_its_straight_lines_by_any_threads(threads):
    x, y = np.mgrid[0:161, 1:161].reshape(2, -1) * 3.0
    rows = np.stack([x, y, x + 3, y], 1).reshape(-1, 2, 2)
    ends = np.random.default_rng(0).permutation(np.concatenate([rows, rows[..., ::-1]]))
    points, pairs, firsts, _ = chained(flat_spans(ends, PEN), threads)
    assert np.diff(firsts).tolist() == [161] * 320
    reach = points[pairs[firsts[1:] - 1, 1], :2] - points[pairs[firsts[:-1], 0], :2]
    assert np.sort(abs(reach)).tolist() == [[0, 483]] * 320
