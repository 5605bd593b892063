"""Titles as people type them."""

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.drawing.lettering import lettered, spelled


@pytest.mark.parametrize("letter", [*map(chr, range(33, 127)), *"ßµΩø"])
def test_each_sign_has_strokes_of_its_own(letter):
    strokes = lettered(letter, capitals=False)
    assert (strokes[:, 0] != strokes[:, 1]).any(axis=1).all()  # A vector format drops a dot.
    assert np.array_equal(strokes, lettered("?")) == (letter == "?")


def test_what_has_no_glyph_takes_its_likeness():
    assert spelled("1½\N{DOUBLE PRIME} \N{EN DASH} Œil “é”") == "1 1/2'' - OEil \"e\""


def test_a_title_that_is_spelled_longer_stays_in_its_cell():
    drawing = rz.sheet(rz.box(), page=rz.Page("A4", title="½ … ¾ ™"))
    (note,) = (n for n in drawing.notes if n.layer == "title" and "½" in n.meaning.text)
    across = note.spans.points[:, 0] - note.meaning.start[0]
    assert 0 < across.min() < across.max() < note.meaning.length
