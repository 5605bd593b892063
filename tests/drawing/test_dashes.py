"""Dashed and dimmed hidden lines, and the depth cue."""

import numpy as np
import pytest
from flat import along, circle, flat, ink, length, polylines, shuffled

import rasterizer as rz

DASHED = {"hidden": "dashed", "hidden_color": "white", "dash": (6, 4)}
LINE = (10, 50.5, 90, 50.5)


def dashes(rows, **style):
    return polylines(flat(behind=rows, **DASHED | style).svg(), "hidden")


def test_dashes_in_pixels():
    row = ink(flat(behind=[(0.5, 0.5, 23.5, 0.5)], size=(26, 1), **DASHED))[0]
    assert "".join(".#"[int(pixel)] for pixel in row) == "#######...#######...####.."


@pytest.mark.parametrize("count", [1, 9, 1000, 30_000])
def test_dashes_run_evenly_along_a_curve(count):
    angles = np.linspace(0, 1.5, count + 1)
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) * 80 + 5
    lengths = sorted(length(line) for line in dashes(shuffled(along(arc))))
    assert len(lengths) == np.ceil(length(arc) / 10)
    assert lengths[1:] == pytest.approx(
        [6] * (len(lengths) - 1), abs=0.25 if count > 1000 else 0.03
    )


def test_a_loop_has_a_whole_number_of_equal_dashes():
    lines = dashes(shuffled(circle(40, 200)))  # 251.3 round.
    assert [length(line) for line in lines] == pytest.approx([0.6 * 251.3 / 25] * 25, abs=0.03)


def test_dashes_go_straight_through_a_junction():
    level, upright = (
        along(np.linspace(a, b, 77)) for a, b in [((9, 47), (85, 47)), ((47, 9), (47, 85))]
    )
    lines = dashes(shuffled(np.vstack([level, upright])))
    assert [(len(line), length(line)) for line in lines] == [(2, 6)] * 16


def test_coincident_hidden_lines_leave_the_gaps_open():
    rows = [LINE, (87, 50.5, 13, 50.5), (33, 50.5, 58, 50.5), (15, 50.5, 90, 50.5)]
    for seed in range(4):
        row = ink(flat(behind=shuffled(rows, seed), **DASHED))[50]
        assert row.sum() == pytest.approx(8 * 7, abs=0.5)


def test_feature_curves_with_different_corners_leave_the_gaps_open():
    rings = np.vstack([circle(40, 37), circle(40, 61), circle(40.1, 400)])
    apart = dashes(np.vstack([circle(40, 37), circle(39, 61)]), edges="feature")
    assert length(*apart) == pytest.approx(0.6 * 2 * np.pi * 79, rel=0.01)
    for seed in range(4):
        lines = dashes(shuffled(rings, seed), edges="feature")
        assert length(*lines) == pytest.approx(0.6 * 2 * np.pi * 40, rel=0.03)
    under = flat(circle(40, 50), rings, edges="feature", **DASHED)
    assert polylines(under.svg(), "hidden") == []


@pytest.mark.parametrize("flipped", [False, True])
def test_a_short_stroke_is_bridged_to_its_neighbour_and_not_to_itself(flipped):
    short = (21.6, 50, 20.9, 50) if flipped else (20.9, 50, 21.6, 50)  # Shorter than the gap.
    lines = dashes([(10, 50, 20, 50), short], edges="feature", dash=(30, 4))
    assert [length(line) for line in lines] == pytest.approx([11.6], abs=0.03)


def test_feature_lines_that_cross_or_are_dots_lose_nothing():
    rows = [(10, 50, 86, 50), (50, 7, 50, 83), (20, 20, 20, 20)]
    assert sorted(map(length, dashes(rows, edges="feature"))) == [0] + [6] * 16


def test_a_dash_of_no_length_makes_dots():
    lines = dashes([(10, 50, 85, 50)], dash=(0, 10))
    assert [line.tolist() for line in lines] == [[[x, 50]] * 2 for x in range(10, 90, 10)]


def test_too_many_dashes_are_refused(monkeypatch):
    monkeypatch.setattr("rasterizer.limits.DASHES", 5000)
    with pytest.raises(rz.RasterizerError, match="more than 5,000 dashes"):
        dashes([(0, y, 100, y) for y in range(100)], dash=(0.5, 0.5))


@pytest.mark.parametrize("mode", ["dashed", "dim"])
def test_hidden_lines_do_not_show_through_or_paint_over_visible_ones(mode):
    style = {"hidden": mode, "hidden_color": "red", "hidden_width": 5, "width": 3}
    under = [(20, 50.5, 60, 50.5), (80, 50.5, 40, 50.5)]
    covered, alone = (flat([LINE], rows, color="#fff8", **style) for rows in (under, []))
    assert np.array_equal(rz.draw(covered).pixels, rz.draw(alone).pixels)
    crossed = rz.draw(flat([LINE], [(50, 45, 50, 90)], **style)).pixels
    assert (crossed[49:52, 12:88] == 255).all()
    assert crossed[46, 50].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(("mode", "level"), [("hide", 0), ("dim", 0.3), ("dashed", 0.6)])
def test_the_strength_of_hidden_lines(mode, level):
    assert ink(flat([], [LINE], hidden=mode)).max() == pytest.approx(level, abs=0.005)


@pytest.mark.parametrize("lens", [rz.Perspective(focal=150), rz.Orthographic(3)])
@pytest.mark.parametrize("pieces", [1, 500])
def test_a_line_fades_with_its_depth_in_the_world(lens, pieces):
    points = np.linspace((-1, 0, 4), (4, 0, -4), 501)
    mesh = rz.Mesh.from_segments(along(points[:: 500 // pieces]))
    camera, size = rz.Camera((0, 0, 6), lens=lens), (401, 101)
    pixels = rz.render(mesh, camera, rz.Style(depth_cue=0.8, width=1), size=size).pixels
    radius = np.hypot(5, 8) / 2
    expected = 1 - 0.8 * (radius - points[:, 2]) / (2 * radius)
    x = camera.project(points, size)[:, 0]
    columns = np.arange(int(x[0]) + 2, int(x[-1]) - 2)
    found = pixels[50, columns, 0] / 255
    assert found == pytest.approx(np.interp(columns + 0.5, x, expected), abs=0.025)


def test_the_depth_cue_holds_steady_through_a_turntable():
    mesh = rz.Mesh.from_segments([(0, -1, 0, 0, 1, 0), (-3, -1, -1, 3, -1, 1)])
    camera, style = rz.Camera((0, 0, 12)), rz.Style(depth_cue=1, width=3)
    frames = (rz.render(mesh, camera.orbited(a), style, size=(99, 99)) for a in range(0, 360, 25))
    shades = {int(frame.pixels[45, 49, 0]) for frame in frames}
    assert len(shades) == 1 and abs(shades.pop() - 127.5) < 4


@pytest.mark.parametrize("seed", range(6))
def test_dashes_stay_even_where_one_feature_curve_takes_over_from_another(seed):
    random, pieces = np.random.default_rng(seed), []
    for start, stop in (0, 0.5), (0.3, 0.8), (0.7, 1.2), (1, 1.5):
        angles = np.linspace(start, stop, random.integers(8, 30))
        pieces.append(along(np.column_stack([np.cos(angles), np.sin(angles)]) * 80 + 5))
    lengths = sorted(map(length, dashes(shuffled(np.vstack(pieces), seed), edges="feature")))
    assert lengths[-12:] == pytest.approx([6] * 12, abs=0.1)  # The arc is 120 long.
    assert sum(lengths) == pytest.approx(72, abs=0.7)


def test_a_hidden_line_does_not_show_through_a_faded_one():
    lander, size = rz.load("lander"), (400, 300)
    style = {"width": 5, "depth_cue": 1, "hidden_color": "red"}
    covered = rz.render(lander, None, rz.Style(width=5), size=size).pixels[..., 0] == 255
    alone, crossed = (
        rz.render(lander, None, rz.Style(hidden=mode, **style), size=size).pixels
        for mode in ("hide", "dim")
    )
    assert np.array_equal(alone[covered], crossed[covered])
    assert not np.array_equal(alone, crossed)
