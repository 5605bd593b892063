"""Lines that all but coincide."""

import numpy as np
import pytest

from rasterizer.drawing.overlaps import clear_of
from rasterizer.drawing.spans import Spans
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
