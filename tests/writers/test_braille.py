"""Pictures as text."""

import unicodedata

import numpy as np
import pytest
from flat import flat
from hypothesis import given
from hypothesis import strategies as st

import rasterizer as rz

# A Braille cell numbers its dots down the left, down the right, then along the bottom.
PLACES = dict(
    zip("12345678", [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (3, 0), (3, 1)], strict=True)
)


def raised(data):
    """The (row, column) of each dot, from the characters' Unicode names."""
    return {
        (4 * y + PLACES[dot][0], 2 * x + PLACES[dot][1])
        for y, line in enumerate(data.decode().splitlines())
        for x, character in enumerate(line)
        for dot in unicodedata.name(character).partition("DOTS-")[2]
    }


@given(st.sets(st.tuples(st.integers(1, 9), st.integers(1, 7))))
def test_each_pixel_of_ink_is_a_dot(inked):
    pixels = np.zeros((11, 9), np.uint8)
    for place in inked:
        pixels[place] = 255
    data = rz.Frame(pixels).encode("txt")
    assert raised(data) == inked
    assert [len(line) for line in data.decode().splitlines()] == [5] * 3


@pytest.mark.parametrize("background", ["black", "white", "transparent"])
@pytest.mark.parametrize("color", ["teal", "#8888"])
def test_a_smooth_line_has_no_gap_and_stays_thin(tmp_path, color, background):
    drawing = flat([(2, 3.2, 58, 30.9)], size=(60, 40), color=color, background=background)
    dots = raised(drawing.save(tmp_path / "line.txt").read_bytes())
    assert {x for _, x in dots} >= set(range(2, 58))
    assert len(dots) < 2 * 56
