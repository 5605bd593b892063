import pickle
from dataclasses import replace

import numpy as np
import pytest
from cmap import Colormap
from digests import knot
from flat import by_resvg
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.jobs.digests import digest_of

SIZE = (200, 100)
FLAT = rz.Camera2D.from_bounds(0, 200, 0, 100)
RAMP = ["black", "red"]  # So that a pixel's red is its value.
LINE = rz.Mesh.from_segments([(0, 49.5, 0, 200, 49.5, 0)])
DOTS = rz.Mesh([(x + 0.5, 49.5, 0) for x in (20, 60, 100, 140, 180)])


def both(subject, camera=FLAT, size=SIZE, **style):
    """The pixels that we draw, and those that resvg draws from our SVG."""
    drawing = rz.trace(subject, camera, rz.Style(**{"width": 3} | style), size=size)
    return [
        pixels[..., :3].astype(int) for pixels in (rz.draw(drawing).pixels, by_resvg(drawing.svg()))
    ]


def test_dots_take_their_colours_exactly_and_nan_takes_the_object_s():
    item = rz.Object(DOTS, values=[10, 13, np.nan, 20, np.inf], color="gray")
    expected = np.round(Colormap("viridis")([0, 0.3, 0, 1, 1])[:, :3] * 255)
    expected[2] = 128
    for pixels in both(item):
        assert (pixels[50, 20::40] == expected).all()


@pytest.mark.parametrize(
    "colors",
    [[(255, 0, 0), (0, 0, 255)], np.array([(1.0, 0, 0, 1), (0, 0, 1, 1)]), ["red", "#00f"]],
)
def test_a_line_blends_from_one_colour_to_the_other(colors):
    share = (np.arange(200) + 0.5) / 200
    for pixels in both(rz.Object(LINE, values=colors)):
        assert (
            abs(pixels[50] - np.outer(1 - share, (255, 0, 0)) - np.outer(share, (0, 0, 255))).max()
            < 5
        )


def test_numbers_are_blended_before_they_are_mapped_and_kept_to_the_range():
    item = rz.Object(LINE, values=[-1, 3], value_range=(0, 2), cmap=["red", "lime", "blue"])
    for pixels in both(item):
        assert (pixels[50, :46] == (255, 0, 0)).all() and (pixels[50, 154:] == (0, 0, 255)).all()
        assert abs(pixels[50, 100] - (0, 255, 0)).max() < 16


def test_a_map_may_be_reversed_or_an_object_and_a_shared_name_brings_no_warning(caplog):
    maps = "coolwarm", "coolwarm_r", Colormap("matplotlib:coolwarm")
    rows = [both(rz.Object(DOTS, values=[0, 1, 0, 1, 0], cmap=m))[0][50, 20::40] for m in maps]
    assert (rows[0][:4] == rows[1][1:]).all() and (rows[0] == rows[2]).all() and not caplog.text


@pytest.mark.parametrize("name", ["tab10", "tab10_r", "set1", "contrib:pantanal"])
def test_a_map_of_any_length_spans_the_whole_range(name):
    values, stops = np.array([0, 0.25, 0.52, 0.75, 1]), Colormap(name).color_stops.color_array
    expected = stops[np.minimum(values * len(stops), len(stops) - 1).astype(int), :3] * 255
    for pixels in both(rz.Object(DOTS, values=values, cmap=name)):
        assert abs(pixels[50, 20::40] - expected).max() < 5


def test_values_count_vertices_as_first_given():
    mesh = rz.Mesh([(9, 9, 9), (20.5, 49.5, 0), (20.5, 49.5, 0), (60.5, 49.5, 0)], points=[1, 2, 3])
    other = rz.Object(DOTS, position=(0, 20, 0), color="blue")
    scene = rz.Scene([other, rz.Object(mesh, values=["white", "red", "red", "lime"])])
    for pixels in both(rz.Object(scene)):
        assert pixels[[50, 50, 30], [20, 60, 20]].tolist() == [
            [255, 0, 0],
            [0, 255, 0],
            [0, 0, 255],
        ]


def test_each_edge_has_one_colour_and_plain_values_of_their_number_mean_them():
    mesh = rz.Mesh([(x, 49.5, 0) for x in (0, 50, 120, 200)], edges=[(2, 3), (0, 1), (2, 1)])
    item = rz.Object(mesh, edge_values=mesh.edges[:, 0], cmap=RAMP)
    assert item == rz.Object(mesh, values=mesh.edges[:, 0], cmap=RAMP)
    for pixels in both(item, background="white"):
        assert [set(pixels[50, a:b, 0]) for a, b in ((0, 48), (52, 118), (122, 200))] == [
            {0},
            {128},
            {255},
        ]


def test_a_mesh_s_own_colours_are_used_by_vertex_within_a_group_too():
    colors = np.random.default_rng(0).integers(0, 256, (5, 3))
    mesh = rz.Mesh(DOTS.vertices, colors=colors)
    group = rz.Object(rz.Scene([mesh, rz.Mesh([(5.5, 5.5, 0)])]), color_by="vertex")
    for subject in rz.colored(mesh, by="vertex"), group, rz.Scene(rz.Scene([group]).objects):
        assert all((pixels[50, 20::40] == colors).all() for pixels in both(subject))


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_of_two_dots_shows(order):
    mesh = rz.Mesh([(20.5, 49.5, z) for z in (0, 1)][::order])
    for pixels in both(rz.Object(mesh, values=["red", "lime"][::order])):
        assert pixels[50, 20].tolist() == [0, 255, 0]


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["show", "dim", "dashed"]), st.booleans())
def test_a_line_in_perspective_has_the_value_of_its_point_in_space(seed, hidden, distorted):
    """It starts behind the eye, and passes behind a plate."""
    random = np.random.default_rng(seed)
    a, b = np.array([(-1, 0.1, -1), (2, -0.3, 5)]) + random.uniform(-0.1, 0.1, (2, 3))
    lens = rz.Pinhole(150, 150, 100, 50, distortion=(-0.2, 0.05, 0, 0) * distorted)
    camera, plate = rz.Camera((0, 0, 0), (0, 0, 1), lens=lens), rz.box((0.3, 9, 0))
    line = rz.Object(rz.Mesh.from_segments([(a, b)]), values=[(255, 0, 0), (0, 255, 0)])
    scene = rz.Scene([line, rz.Object(plate, position=(0, 0, 0.5), edges="none")])
    shares = np.linspace(0.28, 0.99, 300)
    places = camera.project(a + (b - a) * shares[:, None], SIZE)
    (x, y), per_pixel = places.astype(int).T, abs(np.gradient(shares, places[:, 0]))
    for pixels in both(scene, camera, hidden=hidden):
        red, green, _ = pixels[y, x].T
        inked = red + green > 60
        assert inked.mean() > 0.8
        assert (abs(green / np.maximum(red + green, 1) - shares) < 0.02 + 2.5 * per_pixel)[
            inked
        ].all()


@pytest.mark.parametrize("style", [{"edges": "feature"}, {"edges": "none", "contours": 9}])
def test_curves_across_faces_take_the_value_there(style):
    tube, camera = knot(120, 12), rz.Camera2D.from_bounds(-4, 4, -2, 2)
    heights = (tube.vertices[:, 0] + 4) / 8
    turned = rz.Object(
        tube, values=heights, value_range=(0, 1), cmap=["#00ff00", "#ffff00"], rotation=(70, 0, 0)
    )
    for pixels in both(turned, camera, **style):
        y, x = np.nonzero(pixels[..., 1] == 255)
        assert len(x) > 500 and abs(pixels[y, x, 0] / 255 - (x + 0.5) / 200).max() < 0.025


@pytest.mark.parametrize(
    "style", [{}, {"hidden": "dashed"}, {"depth_cue": 0.7}, {"antialias": False}]
)
def test_one_colour_everywhere_is_as_if_the_object_had_it(style):
    tube, style = knot(40, 5), rz.Style(**style)
    tinted, plain = (
        rz.render(rz.Object(tube, **look), None, style, size=SIZE).pixels.astype(int)
        for look in ({"values": ["orange"] * 200}, {"color": "orange"})
    )
    assert abs(tinted - plain).mean() < 0.1


def test_threads_change_nothing_and_an_svg_of_many_colours_stays_small():
    random = np.random.default_rng(3)
    cloud = rz.Object(rz.Mesh(random.random((12_000, 3))), values=random.random((12_000, 3)))
    drawing = pickle.loads(pickle.dumps(rz.trace(cloud, size=(900, 700))))
    assert (rz.draw(drawing, threads=1).pixels == rz.draw(drawing, threads=5).pixels).all()
    assert 1000 < drawing.svg().count("<path") <= 8192


def test_a_sheet_has_the_colours_in_each_view():
    item = rz.Object(rz.box(), values=["red"] * 8)
    pixels = rz.draw(rz.sheet(item, ["front", "top"], rz.Style(width=2), size=(300, 400))).pixels
    assert all((half == (255, 0, 0, 255)).all(-1).sum() > 200 for half in np.split(pixels, 2))


def test_objects_with_values_are_values():
    numbers = np.array([0, 1, np.nan, 3, 4])
    item, same = (rz.Object(DOTS, values=v, cmap=RAMP) for v in (numbers, numbers.tolist()))
    numbers[0] = 9
    assert item == same and hash(item) == hash(same) and np.asarray(item.values)[0] == 0
    assert pickle.loads(pickle.dumps(item)).values == item.values
    changes = {}, {"values": numbers}, {"cmap": "magma"}, {"value_range": (0, 9)}
    assert len({digest_of(replace(item, **change)) for change in changes} - {None}) == 4


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"values": [1] * 7}, "7 values for the mesh's 8 vertices as first given, or its 12 edges"),
        ({"edge_values": [1] * 8}, "8 edge_values for the mesh's 12 edges"),
        ({"values": np.ones((8, 2))}, r"numbers or \(n, 3\) colours, not shape \(8, 2\)"),
        ({"values": 3}, "numbers or"),
        ({"values": ["nothing"] * 8}, "each of values must be a CSS colour"),
        ({"values": range(8), "cmap": "nothing"}, "cmap must name a colour map"),
        ({"values": range(8), "cmap": lambda _: np.ones((9, 3))}, "cmap must name a colour map"),
        ({"values": range(8), "value_range": (1, 1)}, "then a larger high"),
        ({"values": range(8), "edge_values": range(12)}, "not both"),
        ({"color_by": "vertex"}, "no colours of vertices"),
    ],
)
def test_mistakes_get_one_message(given, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.Object(rz.box(), **given)


@pytest.mark.parametrize("cue", [0, 0.5])
def test_a_sheet_with_colours_keeps_its_labels(cue):
    style = rz.Style(depth_cue=cue)
    plain, red = (
        rz.draw(
            rz.sheet(rz.Object(rz.box(), values=values), ["front", "top"], style, size=(300, 400))
        )
        for values in (None, ["red"] * 8)
    )
    inked = [frame.pixels[..., 0] > 40 for frame in (plain, red)]
    assert np.count_nonzero(inked[0] != inked[1]) < 20
    assert np.count_nonzero(red.pixels[..., 2] > 100) > 50  # Only the labels are white.


@pytest.mark.parametrize("cut", [False, True])
def test_the_contours_of_several_objects_each_take_their_own_values(cut):
    """The value is the height on the left box, and its opposite on the right. A plain one is
    between them."""
    box, ramp = rz.box(2), {"cmap": ["#000000", "#ff0000"], "value_range": (-1, 1)}
    heights = box.vertices[box.vertex_from_given, 1]
    left = rz.Object(box, values=heights, position=(-3, 0, 0), **ramp)
    right = rz.Object(box, values=-heights, position=(3, 0, 0), **ramp)
    scene = rz.Scene([left, rz.Object(box, color="lime"), right])
    scene = rz.section(scene, "z=0", toward="-z") if cut else scene
    camera = rz.Camera((0, 0, 9), lens=rz.Orthographic(height=4))  # 20 pixels to a unit.
    style = rz.Style(edges="none", contours=4, width=4, background="blue")
    pixels = rz.render(scene, camera, style, size=(200, 80)).pixels.astype(int)
    for height in -0.75, -0.25, 0.25, 0.75:
        row = pixels[round(40 - 20 * height)]
        assert row[40, :3] == pytest.approx((127.5 * (1 + height), 0, 0), abs=2)
        assert row[160, :3] == pytest.approx((127.5 * (1 - height), 0, 0), abs=2)
        assert row[100, :3].tolist() == [0, 255, 0]
