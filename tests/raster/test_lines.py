"""The quality of drawn lines, against what geometry says they should cover."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from flat import along, circle, flat, ink, shuffled

import rasterizer as rz

ANGLES = [*range(0, 180, 7), 45, 90, 135, 0.3, 44.6, 89.5]
WIDTHS = [0.1, 0.3, 0.5, 1, 1.5, 2, 3.7, 10]

CRISP = {
    (0.5, 2.5, 4.5, 2.5): "..... ..... ##### ..... .....",
    (1.5, 1.5, 1.5, 3.5): "..... .#... .#... .#... .....",
    (0.5, 0.5, 4.5, 4.5): "#.... .#... ..#.. ...#. ....#",
    (0.5, 4.5, 4.5, 0.5): "....# ...#. ..#.. .#... #....",
    (0.5, 1.5, 3.5, 2.5): "..... ##... ..##. ..... .....",
    (1.5, 0.5, 2.5, 3.5): ".#... .#... ..#.. ..#.. .....",
    (-9.5, 4.5, 20.5, 4.5): "..... ..... ..... ..... #####",
    (3.9, 1.1, 3.9, 1.1): "..... ...#. ..... ..... .....",
}


def through(angle, length=60, middle=(50.3, 49.8)):
    way = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    return np.concatenate([middle - way * length / 2, middle + way * length / 2])


def distances(rows, size=(100, 100)):
    """From each pixel's centre to the nearest of the rows."""
    centres = np.stack(np.meshgrid(*(np.arange(side) + 0.5 for side in size)), -1)[:, :, None]
    a, b = np.reshape(rows, (-1, 2, 2)).transpose(1, 0, 2)
    share = ((centres - a) * (b - a)).sum(-1) / np.maximum(((b - a) ** 2).sum(-1), 1e-30)
    return np.linalg.norm(centres - a - share.clip(0, 1)[..., None] * (b - a), axis=-1).min(-1)


@pytest.mark.parametrize("row", CRISP)
def test_crisp_pixels_in_both_directions(row):
    for ends in row, row[2:] + row[:2]:
        pixels = ink(flat([ends], size=(5, 5), antialias=False))
        assert " ".join("".join(".#"[int(p)] for p in line) for line in pixels) == CRISP[row]


@pytest.mark.parametrize(
    ("y", "width", "column"),
    [
        (2.5, 1, [0, 0, 255, 0, 0]),
        (2.0, 1, [0, 128, 128, 0, 0]),
        (2.75, 1, [0, 0, 191, 64, 0]),
        (2.5, 2, [0, 128, 255, 128, 0]),
        (2.5, 0.25, [0, 0, 64, 0, 0]),
        (2.75, 0.25, [0, 0, 48, 16, 0]),
        (0.0, 2, [255, 0, 0, 0, 0]),
    ],
)
def test_smooth_pixels_are_the_area_covered(y, width, column):
    level, upright = (flat([r], size=(5, 5), width=width) for r in [(-3, y, 8, y), (y, 8, y, -3)])
    assert rz.draw(level).pixels[..., 0].T.tolist() == [column] * 5
    assert rz.draw(upright).pixels[..., 0].tolist() == [column] * 5


@pytest.mark.parametrize("width", WIDTHS)
def test_position_and_ink_at_every_angle(width):
    y, x = np.mgrid[:100, :100] + 0.5
    for angle in ANGLES:
        for middle in (50.3, 49.8), (50, 50), (50.5, 50.5):
            pixels = ink(flat([through(angle, middle=middle)], width=width))
            assert pixels.sum() == pytest.approx(60 * width + np.pi * width**2 / 4, rel=0.05)
            sine, cosine = np.sin(np.radians(angle)), np.cos(np.radians(angle))
            aside = (y - middle[1]) * cosine - (x - middle[0]) * sine
            assert abs((aside * pixels).sum() / pixels.sum()) < 0.1, (angle, middle)


@pytest.mark.parametrize("antialias", [True, False])
def test_direction_and_order_do_not_matter(antialias):
    rows = np.random.default_rng(1).uniform(-10, 110, (60, 4))
    rows[:30] = np.round(rows[:30] * 2) / 2
    for width in 0.5, 1, 4:
        first, second = (flat(r, width=width, antialias=antialias) for r in (rows, shuffled(rows)))
        assert np.array_equal(ink(first), ink(second))


@pytest.mark.parametrize("width", [0.3, 1, 2.5])
@pytest.mark.parametrize("count", [7, 100, 5000])
def test_pieces_look_like_the_whole(width, count):
    for angle in ANGLES:
        row = through(angle)
        pieces = along(np.linspace(row[:2], row[2:], count + 1))
        difference = ink(flat(pieces, width=width)) - ink(flat([row], width=width))
        assert np.abs(difference).max() < 0.02, angle


def test_a_crisp_line_has_one_pixel_in_each_column_whole_or_in_pieces():
    for angle in [angle for angle in ANGLES if angle <= 45]:
        row = through(angle)
        for rows in [row], along(np.linspace(row[:2], row[2:], 3001)):
            assert set(ink(flat(rows, antialias=False))[:, 31:70].sum(0)) == {1}, angle


def test_a_crisp_line_halfway_between_pixels_picks_one_at_every_slope():
    for run in range(1, 9):
        for rise in range(-run, run + 1):
            row = np.array([(10.5, 50.0), (10.5 + 5 * run, 50.0 + 5 * rise)])
            for pixels in (
                ink(flat(row, antialias=False)),
                ink(flat(row[:, ::-1], antialias=False)).T,
            ):
                assert set(pixels[:, 11 : 10 + 5 * run].sum(0)) == {1}, (run, rise)


def test_a_long_crisp_line_skips_no_column():
    for start, stop in np.random.default_rng(3).uniform((5, 3000), (50, 3995), (40, 2)):
        drawing = flat([(0, start, 4000, stop)], size=(4000, 4000), antialias=False)
        assert rz.draw(drawing).pixels[..., 0].any(0).all(), (start, stop)


def test_crisp_curves_have_no_gaps_at_their_bends():
    random = np.random.default_rng(4)
    for _ in range(600):
        rows = circle(random.uniform(3, 8), random.choice([9, 30, 150]), 10 + random.random(2))
        paper = ink(flat(rows, size=(21, 21), antialias=False)) == 0
        regions = cv2.connectedComponents(paper.astype(np.uint8), connectivity=4)[1]
        assert 0 != regions[10, 10] != regions[0, 0]


def test_a_curve_of_tiny_pieces_has_even_ink():
    pixels = ink(flat(circle(40, 20_000)))
    y, x = np.mgrid[:100, :100] - 49.5
    sectors = ((np.arctan2(y, x) / np.pi + 1) * 8).astype(int) % 16
    assert np.bincount(sectors.ravel(), pixels.ravel()) == pytest.approx(5 * np.pi, rel=0.06)


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("width", [5, 12, 31])
def test_ends_and_joins_are_round(width, antialias):
    rows = along(np.array([(20, 70), (50, 20.4), (57, 75), (120, 60)]))
    pixels, reach = ink(flat(rows, width=width, antialias=antialias)), distances(rows)
    assert (pixels[reach < width / 2 - 0.6] == 1).all()
    assert (pixels[reach > width / 2 + 0.6] == 0).all()


@pytest.mark.parametrize("width", [1, 2, 3, 8, 40])
def test_a_dot_is_a_disc(width):
    y, x = np.mgrid[:100, :100] + 0.5
    for centre in (50, 50), (50.5, 50.5), (50.2, 49.7):
        pixels = ink(flat([centre * 2], width=width))
        assert pixels.sum() == pytest.approx(np.pi * width**2 / 4, rel=0.5 if width < 3 else 0.1)
        found = [np.average(axis, weights=pixels) for axis in (x, y)]
        assert found == pytest.approx(centre, abs=0.15)


def test_a_transparent_background_leaves_no_dark_fringe():
    pixels = rz.draw(flat(circle(30, 50), color="#f8a132", background="transparent")).pixels
    assert {tuple(pixel) for pixel in pixels[pixels[..., 3] > 0, :3]} == {(0xF8, 0xA1, 0x32)}
    assert np.abs(pixels[..., 3] - ink(flat(circle(30, 50))) * 255).max() <= 1


@pytest.mark.parametrize("background", [(0, 0, 0, 255), (10, 200, 90, 255), (0, 0, 255, 100)])
def test_translucent_lines_blend_once_even_where_they_cross(background):
    rows, color = [(10, 50, 90, 50), (50, 10, 50, 90), (50, 50, 80, 80)], (250, 30, 120, 128)
    pixels = rz.draw(flat(rows, color=color, background=background, width=3)).pixels
    above = ink(flat(rows, width=3))[..., None] * color[3] / 255
    below = background[3] / 255 * (1 - above)
    mixed = (above * color[:3] + below * background[:3]) / (above + below)
    assert np.abs(pixels - np.dstack([mixed, (above + below) * 255])).max() <= 2


@pytest.mark.parametrize("style", [{}, {"width": 7, "hidden": "dashed", "depth_cue": 0.5}])
def test_threads_and_concurrent_callers_give_the_same_pixels(style):
    random = np.random.default_rng(2)
    rows = np.tile(random.uniform(-5, 305, (9000, 2)), 2) + random.normal(0, 3, (9000, 4))
    drawing = flat(rows[:5000], rows[5000:], size=(301, 299), color="#fa08", **style)
    alone = rz.draw(drawing, threads=1).pixels
    with ThreadPoolExecutor(4) as pool:
        frames = pool.map(lambda threads: rz.draw(drawing, threads=threads), [2, 3, 8, 64] * 3)
        assert all(np.array_equal(frame.pixels, alone) for frame in frames)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_small_crisp_dot_is_square(width):
    for x, y in np.random.default_rng(width).integers(80, 96, (30, 2)) / 8:
        dot = ink(flat([(x, y, x, y)], size=(24, 24), width=width, antialias=False)) > 0
        rows, columns = np.nonzero(dot)
        dot = dot[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        assert dot.shape == (width, width)
        assert dot.all()
        assert max(abs(columns.mean() + 0.5 - x), abs(rows.mean() + 0.5 - y)) <= 0.5
