"""Clipped polygons, against areas from the shoelace formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.figures.clipping import clipped


def shoelace(x, y):
    return (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=20), st.integers(0, 21))
def test_what_is_left_of_a_saw_is_its_teeth(heights, first):
    """Its back is at y = 4, so each run of corners below y = 0 is a tooth of its own."""
    count = len(heights)
    x, y = np.array([[*range(count), count - 1, 0], [*heights, 4, 4]], float)
    saw = rz.Mesh(np.column_stack([x, y]), [np.roll(np.arange(count + 2), first)])
    body, _ = clipped(saw, saw.vertices[:, 1].copy(), np.array([0.0, 1.0, 0.0]))

    areas = [shoelace(*body.vertices[face, :2].T) for face in body.faces]
    along = (np.arange(600 * (count - 1)) + 0.5) / 600
    depths = -np.interp(along, x[:count], y[:count]).clip(max=0)
    assert sum(areas) == pytest.approx(depths.sum() / 600, abs=1e-3)
    assert min(areas, default=1) > 0
    if 0 not in heights:
        assert len(areas) == np.count_nonzero((y < 0) & (np.roll(y, 1) > 0))
