"""SVG: what a plotter would draw from it, and what an outside library makes of it."""

from xml.etree import ElementTree

import numpy as np
import pytest
from flat import SVG, along, by_resvg, circle, flat, length, polylines, shuffled

import rasterizer as rz

INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
BOX = rz.box((40, 20, 10))
FRONT = rz.View("front", lens=rz.Orthographic())


def steps(lines):
    """Every step between neighbouring whole-numbered points that the lines take."""
    taken = []
    for a, b in np.concatenate([along(line) for line in lines]).reshape(-1, 2, 2):
        points = np.linspace(a, b, round(np.abs(b - a).max()) + 1).round().astype(int).tolist()
        taken += [tuple(sorted(map(tuple, points[i : i + 2]))) for i in range(len(points) - 1)]
    return sorted(taken)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"width": 4, "color": "teal", "background": "ivory"},
        {"width": 2, "hidden": "dashed"},
        {"width": 3, "hidden": "dim", "hidden_color": "red", "dots": 9},
        {"width": 3, "hidden": "show", "color": "#ff08"},
        {"width": 3, "hidden": "show", "depth_cue": 0.9},
        {"width": 2, "hidden": "dashed", "depth_cue": 0.7, "background": "transparent"},
        {"edges": "feature", "width": 2, "outline_width": 5},
    ],
    ids=str,
)
@pytest.mark.parametrize("zoom", [1, 3])
def test_resvg_draws_what_we_draw(style, zoom):
    drawing = rz.trace(rz.load("ship"), rz.View(zoom=zoom), rz.Style(**style), size=(320, 240))
    ours, theirs = (
        pixels[..., :3] * (pixels[..., 3:] / 255)
        for pixels in (rz.draw(drawing).pixels, by_resvg(drawing.svg()))
    )
    paper = np.median(ours, (0, 1))
    assert np.abs(theirs - paper).sum() == pytest.approx(np.abs(ours - paper).sum(), rel=0.12)
    wrong = (np.abs(ours - theirs).max(-1) > 80).sum()
    assert wrong < 0.02 * (ours != paper).any(-1).sum()


def test_layers_and_a_background_that_no_pen_draws():
    svg = flat([(1, 2, 30, 4)], [(5, 50, 90, 50)], hidden="dashed").svg()
    layers = list(ElementTree.fromstring(svg))
    labels = [layer.get(INKSCAPE + "label") for layer in layers]
    assert labels == ["% background", "2 hidden", "1 visible"]
    assert {layer.get(INKSCAPE + "groupmode") for layer in layers} == {"layer"}
    assert layers[0].find(SVG + "rect").get("stroke") == "none"
    assert "dasharray" not in svg
    bare = flat([(1, 2, 30, 4)], [(5, 50, 90, 50)], background="transparent").svg()
    assert [layer.get("id") for layer in ElementTree.fromstring(bare)] == ["visible"]


def test_numbers_are_written_plainly():
    svg = flat([(0, 0.05, 10.204, 99.999), (10.204, 99.999, 70.5, 3.01)]).svg()
    assert ' d="M0 0.05L10.2 100 70.5 3.01"' in svg


def test_an_empty_drawing():
    assert polylines(flat(hidden="dashed", depth_cue=0.5).svg()) == []


def test_a_shuffled_curve_is_one_stroke():
    (line,) = polylines(flat(shuffled(circle(40, 300))).svg())
    assert (line[0] == line[-1]).all()
    assert length(line) == pytest.approx(80 * np.pi, rel=1e-3)


def test_strokes_go_straight_through_junctions():
    rows = [(x, y, x + 10, y) for x in range(0, 100, 10) for y in range(10, 100, 10)]
    lines = polylines(flat(shuffled(rows + [(b, a, d, c) for a, b, c, d in rows])).svg())
    assert [(len(line), length(line)) for line in lines] == [(2, 100)] * 18


def test_a_crowded_junction_loses_nothing():
    rows = np.insert(circle(40, 101)[:, :2], [0, 0], 50, axis=1)
    lines = polylines(flat(rows).svg())
    assert (len(lines), length(*lines)) == (51, pytest.approx(4040, rel=1e-4))


@pytest.mark.parametrize("seed", range(20))
def test_no_stretch_is_drawn_twice_or_lost(seed):
    random = np.random.default_rng(seed)
    ways = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])[random.integers(4, size=300)]
    starts = random.integers(30, 42, (300, 2))
    exact = shuffled(np.hstack([starts, starts + ways * random.integers(1, 25, (300, 1))]), seed)
    rows = exact + random.normal(0, 2e-5 * (seed % 2), exact.shape)  # As from single precision.
    svg = flat(rows[:120], rows[120:], hidden="dim").svg()
    visible, hidden = (set(steps(part.reshape(-1, 2, 2))) for part in (exact[:120], exact[120:]))
    assert steps(polylines(svg)) == sorted(visible)
    assert steps(polylines(svg, "hidden")) == sorted(hidden - visible)


def test_feature_curves_with_different_corners_are_drawn_once():
    rows = shuffled(np.vstack([circle(40, 71), circle(40, 200)]))
    (line,) = polylines(flat(rows, edges="feature").svg())
    assert length(line) == pytest.approx(80 * np.pi, rel=1e-3)


def test_close_parallel_lines_both_stay():
    assert length(*polylines(flat([(10, 20, 90, 20), (10, 20.05, 90, 20.05)]).svg())) == 160


@pytest.mark.parametrize("hidden", ["show", "hide", "dashed", "dim"])
def test_a_box_from_the_front_is_one_rectangle(hidden):
    style = rz.Style(hidden=hidden, outline_width=3)
    svg = rz.trace(BOX, FRONT, style).svg(units_per_mm=1)
    assert [length(line) for line in polylines(svg)] == [pytest.approx(120, abs=0.005)]
    assert polylines(svg, "hidden") == []


def test_each_dot_is_drawn_once():
    dots = [(10, 10) * 2, (10, 10) * 2, (20, 10) * 2]
    svg = flat(dots, [(20, 10) * 2, (30, 10) * 2], hidden="dashed", width=6).svg()
    assert [line.tolist() for line in polylines(svg)] == [[[10, 10]] * 2, [[20, 10]] * 2]
    assert [line.tolist() for line in polylines(svg, "hidden")] == [[[30, 10]] * 2]
    assert by_resvg(svg)[10, 5:36:5, 0].tolist() == [0, 255, 0, 255, 0, 153, 0]


def test_a_lone_line_seen_end_on_is_a_dot():
    mesh = rz.Mesh.from_segments([(0, 0, 0, 0, 0, 1)])
    (dot,) = polylines(rz.trace(mesh, FRONT, size=(40, 20)).svg())
    assert dot.tolist() == [[20, 10]] * 2


def test_paths_are_cut_to_the_window():
    rows = [(-20, 30, 120, 30), (50, 90, 70, 110), (-5, 0, -5, 90), (-1, -1, -1, -1)]
    found = sorted(sorted(line.tolist()) for line in polylines(flat(rows).svg()))
    assert found == [[[0, 30], [100, 30]], [[50, 90], [60, 100]]]
    view = rz.View(zoom=3, viewport=(20, 10, 50, 40))
    points = np.concatenate(polylines(rz.trace(rz.load("ship"), view, size=(100, 100)).svg()))
    assert (points >= (20, 10)).all() and (points <= (70, 50)).all()


def test_the_pen_always_goes_to_the_nearest_end():
    random = np.random.default_rng(3)
    rows = np.tile(random.uniform(5, 95, (333, 2)), 2) + random.uniform(-4, 4, (333, 4))
    tips = np.array([line[[0, -1]] for line in polylines(flat(rows.round(2)).svg())])
    assert len(tips) == 333
    for index, at in enumerate([(0, 0), *tips[:-1, 1]]):
        moves = np.linalg.norm(tips[index:] - at, axis=-1)
        assert moves[0, 0] == pytest.approx(moves.min())


def test_a_huge_stroke_is_split_for_xml_parsers():
    x = np.arange(220_001) / 10
    rows = along(np.column_stack([x, 3 + np.arange(len(x)) % 2]))
    svg = flat(rows, size=(22_000, 8)).svg()
    assert max(map(len, svg.splitlines())) < 2_000_000
    assert length(*polylines(svg)) == pytest.approx(220_000 * np.hypot(0.1, 1))


@pytest.mark.parametrize("units", [1, 2, 1 / 25.4, 1000])
@pytest.mark.parametrize("lens", [rz.Orthographic(), rz.Orthographic(30, width=90)])
def test_true_scale(units, lens):
    svg = rz.trace(BOX, rz.View("front", lens=lens)).svg(units_per_mm=units)
    root = ElementTree.fromstring(svg)
    assert [root.get("width"), root.get("height")] == [
        side + "mm" for side in root.get("viewBox").split()[2:]
    ]
    extent = np.ptp(np.concatenate(polylines(svg)), axis=0)
    assert extent == pytest.approx(np.array([40, 20]) / units, rel=1e-4)


def test_true_scale_of_an_oblique_view_is_that_of_its_front():
    drawing = rz.trace(BOX, rz.View("front", lens=rz.Oblique(k=1, angle=30)))
    extent = np.ptp(np.concatenate(polylines(drawing.svg(units_per_mm=1))), axis=0)
    assert extent == pytest.approx([40 + 10 * 3**0.5 / 2, 25], abs=0.002)


@pytest.mark.parametrize(
    ("view", "name", "units", "message"),
    [
        (None, "a.svg", 1, "needs an orthographic lens"),
        (FRONT, "a.svg", 0, "units_per_mm must be above 0"),
        (FRONT, "a.svg", 1e-30, "a pixel would be"),
        (FRONT, "a.png", 1, "only for SVG"),
        (FRONT, "a.doc", None, r"must end in one of \.png, .*\.svg"),
    ],
)
def test_refusals_write_nothing(tmp_path, view, name, units, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.trace(BOX, view).save(tmp_path / name, units_per_mm=units)
    assert list(tmp_path.iterdir()) == []


def test_the_extension_picks_the_format(tmp_path):
    drawing = rz.trace(BOX, size=(64, 48))
    assert drawing.save(tmp_path / "a.SVG").read_bytes() == drawing.svg().encode()
    assert np.array_equal(
        rz.Frame(drawing.save(tmp_path / "a.png")).pixels, rz.draw(drawing).pixels
    )


def test_a_dim_feature_curve_under_a_visible_one_is_not_drawn():
    drawing = flat(circle(40, 200), circle(40, 317), edges="feature", hidden="dim")
    assert polylines(drawing.svg(), "hidden") == []


def test_of_two_feature_curves_with_different_pens_only_the_wider_is_drawn():
    rings = [np.insert(circle(40, n).reshape(-1, 2, 2), 2, 0, axis=2) for n in (200, 317)]
    meshes = map(rz.Mesh.from_segments, rings)
    scene = rz.Scene(rz.Object(mesh, width=w) for mesh, w in zip(meshes, (3, 1), strict=True))
    camera = rz.Camera2D.from_bounds(0, 100, 0, 100)
    svg = rz.trace(scene, camera, rz.Style(edges="feature"), size=(100, 100)).svg()
    assert length(*polylines(svg)) == pytest.approx(2 * np.pi * 40, rel=0.002)
    assert 'stroke-width="1"' not in svg
