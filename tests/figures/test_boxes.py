"""Finding the boxes round another, and the cavities that depend on it."""

import numpy as np
import pytest
import solids

import rasterizer as rz
from rasterizer.figures.boxes import Boxes
from rasterizer.figures.solids import solids_of


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(("count", "spread"), [(1, 9), (5000, 1), (128 * 128, 40), (20_000, 40)])
def test_the_same_boxes_are_found_before_and_after_the_tree_is_made(axes, count, spread):
    random = np.random.default_rng(count)
    lows = random.integers(0, spread, (count, axes)) - 7.0
    highs = lows + random.integers(0, spread, (count, axes)) // 4
    boxes = Boxes(lows, highs)
    for k in random.integers(0, count, 80):
        low, high = lows[k], highs[k] if k % 2 else lows[k]
        expected = np.flatnonzero(((lows <= low) & (high <= highs)).all(axis=1))
        assert np.array_equal(boxes.around(low, high), expected)
    assert not len(boxes.around(lows[0] + 99, lows[0] + 99))


def test_each_of_hundreds_of_hollow_solids_keeps_its_cavity():
    places = [(3 * x, 3 * y, 3 * z) for x, y, z in np.ndindex(9, 9, 3)]
    insides = [solids.cube(1, place) for place in places]
    cavities = [(vertices, [face[::-1] for face in faces]) for vertices, faces in insides]
    mesh = rz.Mesh(*solids.together(*(solids.cube(2, place) for place in places), *cavities))
    outer, inner = solids_of(mesh).labels.faces.reshape(2, -1)
    assert len(set(outer)) == len(places)
    assert np.array_equal(outer, inner)
