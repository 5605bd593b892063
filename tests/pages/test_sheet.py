"""Sheets of labelled views."""

import string

import numpy as np
import pytest
from flat import polylines

import rasterizer as rz
from rasterizer.drawing.lettering import lettered

BLOCK = rz.box((40, 20, 10))


def boxes(drawing):
    """The left, top, right and bottom in millimetres of each stroke larger than a letter."""
    lines = polylines(drawing.svg(units_per_mm=1))
    found = [(*line.min(0), *line.max(0)) for line in lines if np.ptp(line, axis=0).max() > 5]
    return np.array(sorted(found, key=lambda box: (round(box[1]), box[0])))


@pytest.mark.parametrize("size", [(1920, 1080), (601, 803)])
def test_views_line_up_at_one_scale(size):
    top, front, side = boxes(rz.sheet(BLOCK, ["front", "top", "side"], size=size))
    extents = np.array([box[2:] - box[:2] for box in (top, front, side)])
    assert extents == pytest.approx(np.array([(40, 10), (40, 20), (10, 20)]), abs=0.002)
    assert (top[0], side[1]) == pytest.approx((front[0], front[1]), abs=0.002)
    assert top[3] < front[1] and side[0] > front[2]


def test_the_iso_view_is_at_the_same_scale_in_the_free_corner():
    drawing = rz.sheet(BLOCK, style=rz.Style(hidden="show"), size=(900, 900))
    front = boxes(drawing)[-2]
    lines = polylines(drawing.svg(units_per_mm=1))
    corner = [line for line in lines if (line[:, 0] > front[2]).all() and line[0, 1] < front[1] - 1]
    assert np.ptp(np.concatenate(corner)[:, 0]) == pytest.approx(50 / 2**0.5, abs=0.002)


def test_the_up_axis_decides_which_face_is_the_front():
    (front,) = boxes(rz.sheet(BLOCK, "front", up="z"))
    assert front[2:] - front[:2] == pytest.approx([40, 10], abs=0.002)


@pytest.mark.parametrize("hidden", ["hide", "dashed"])
@pytest.mark.parametrize(
    "views",
    [
        "front, back, left, right, top, bottom, iso",
        [rz.View(azimuth=angle) for angle in range(0, 360, 30)],
        {"<a> & b" * 20: "front", "": "front"},
    ],
)
def test_everything_is_inside_the_sheet(views, hidden):
    style = rz.Style(hidden=hidden, depth_cue=0.5)
    pixels = rz.draw(rz.sheet(rz.load("ship"), views, style, size=(500, 400))).pixels[..., 0]
    assert pixels.sum() == pixels[1:-1, 1:-1].sum() > 0


def test_a_label_is_drawn_under_its_view_at_full_strength():
    drawing = rz.sheet(BLOCK, {"t": "front"}, rz.Style(depth_cue=1), size=(200, 200))
    pixels = rz.draw(drawing).pixels[..., 0]
    last = np.flatnonzero(pixels.any(1))[-1]
    assert (pixels[last - 6 : last + 1, 97:104] // 255).tolist() == [
        [0, 1, 1, 1, 1, 1, 0],
        *[[0, 0, 0, 1, 0, 0, 0]] * 6,
    ]


def test_every_letter_and_digit_has_its_own_shape():
    signs = string.ascii_uppercase + string.digits + "?"
    assert len({lettered(sign).tobytes() for sign in signs}) == len(signs)
    assert np.array_equal(lettered("é字"), lettered("E? "))


def test_a_subject_with_no_extent():
    assert len(rz.sheet(rz.Mesh([(1, 2, 3)], points=[0]), size=(200, 200)).visible) > 0


@pytest.mark.parametrize(
    ("views", "size", "message"),
    [
        (["frnt"], (99, 99), "view must be one of front, .*side, not 'frnt'"),
        ([], (99, 99), "one or more views"),
        ([rz.View(zoom=2)], (99, 99), "give only a name, angles and up"),
        (["front", "top"], (99, 30), "too small for a sheet of 2 views"),
    ],
)
def test_refusals(views, size, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.sheet(BLOCK, views, size=size)
