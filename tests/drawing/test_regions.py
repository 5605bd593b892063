import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from digests import shards
from flat import SVG, by_resvg
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pixel_rays import CAMERAS, crossing_boxes

import rasterizer as rz
from rasterizer.drawing import arrangement, strands
from rasterizer.drawing.regions import regions_of
from rasterizer.pipeline.merging import merged

SIZE = (117, 83)
CRISP = rz.Style(edges="none", antialias=False, fill="object", background="transparent")


@pytest.fixture(params=["exact", "scanned"])
def either_way(request):
    """A crowd's way is given an odd number of lines to a pixel, so one is through the centres."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "scanned":
            patch.setattr(arrangement, "_MOST_CORNERS", 0)
            patch.setattr(strands, "_PER_SIDE", 5 * SIZE[0])
        yield


def painted(drawing):
    """The regions' colours at pixels' centres, by counting the crossings to the left of each."""
    y, x = np.indices(drawing.size[::-1])[..., None] + 0.5
    pixels = np.zeros((*drawing.size[::-1], 4), int)
    for color, points, firsts in regions_of(drawing):
        rings = np.split(points, firsts[1:-1])
        a, b = np.concatenate(rings), np.concatenate([np.roll(ring, 1, 0) for ring in rings])
        with np.errstate(all="ignore"):
            across = a[:, 0] + (y - a[:, 1]) * (b[:, 0] - a[:, 0]) / (b[:, 1] - a[:, 1])
        pixels[(((a[:, 1] < y) != (b[:, 1] < y)) & (across < x)).sum(-1) % 2 == 1] += color
    return pixels


def differences(drawing):
    return (painted(drawing) != rz.draw(drawing).pixels).any(-1).sum()


@pytest.mark.parametrize("fill", ["object", "white"])
@pytest.mark.parametrize("name", CAMERAS)
def test_regions_are_where_the_pixels_have_their_colours(name, fill, either_way):
    drawing = rz.trace(crossing_boxes(), CAMERAS[name], replace(CRISP, fill=fill), size=SIZE)
    assert len(regions_of(drawing)) >= (3 if fill == "object" else 1) and differences(drawing) <= 3


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 2**32), st.sampled_from(["front", "top", None]))
def test_blocks_that_share_planes_and_are_seen_edge_on(either_way, seed, view):
    random = np.random.default_rng(seed)
    blocks = [
        rz.Object(rz.box(random.integers(1, 4, 3) * 2), position=random.integers(-2, 3, 3))
        for _ in range(6)
    ]
    camera = rz.View(view, lens=rz.Orthographic(), stage=(0.493, 0.511))
    assert differences(rz.trace(rz.Scene(blocks), camera, CRISP, size=SIZE)) <= 6


def test_open_faces_that_cut_through_each_other(either_way):
    a, b, c = (rz.Mesh(pile.vertices, pile.faces) for pile in map(shards, (5, 6, 7)))
    scene = rz.Scene([rz.Object(a, fill="none"), b, c])
    assert differences(rz.trace(scene, None, CRISP, size=SIZE)) <= 5


def test_a_plate_with_a_hole_is_one_path_of_two_rings():
    heights = np.zeros((9, 9))
    heights[4, 4] = np.nan
    camera, style = rz.Camera2D.from_bounds(-1, 9, -1, 9), rz.Style(fill="#ff000080")
    drawing = rz.trace(rz.Mesh.from_grid(heights), camera, style, size=(100, 100))
    (layer,) = ElementTree.fromstring(drawing.svg()).iterfind(f"{SVG}g[@id='fills']")
    (path,) = layer
    assert layer.get("fill-rule") == "evenodd" and path.get("fill") == "#ff0000"
    assert path.get("d") == "M10 10L10 90 90 90 90 10 10 10ZM40 40L60 40 60 60 40 60 40 40Z"


def test_an_svg_of_two_views_looks_like_its_pixels():
    style = rz.Style.theme("paper", fill="object", width=2)
    views = (rz.View(name, viewport=(x, 0, 200, 200)) for name, x in (("iso", 0), ("top", 200)))
    drawing = merged([rz.trace(crossing_boxes(), view, style, size=(400, 200)) for view in views])
    pixels = rz.draw(drawing).pixels
    assert len(regions_of(drawing)) == 4 and (pixels[140, 270] != pixels[0, 0]).any()
    assert abs(by_resvg(drawing.svg()).astype(int) - pixels).mean() < 1


def test_a_vector_format_says_once_that_it_is_not_shaded(caplog):
    plain, shaded = rz.Style(fill="red"), rz.Style(fill="red", shading=True)
    flat, *lit = (rz.trace(rz.box(), None, style) for style in (plain, shaded, shaded))
    assert flat.svg() == lit[0].svg() == lit[1].svg()
    assert caplog.text.count("shading is for pixels only") == 1


def straws(count, seed):
    random = np.random.default_rng(seed)
    feet, tips = random.uniform(-1, 1, (2, count, 3))
    corners = np.stack([feet, feet + random.normal(0, 0.02, (count, 3)), tips], 1)
    return rz.Mesh(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))


def area(regions, color):
    """By the even-odd rule, along lines that lie between the scan lines."""
    total, y = 0.0, np.arange(0.0371, SIZE[1], 0.4931)[:, None]
    for points, pairs, *_ in (each.polylines for each in regions if each.color == color):
        (x0, y0), (x1, y1) = points[pairs].transpose(1, 2, 0)
        with np.errstate(all="ignore"):
            x = np.where((y0 < y) != (y1 < y), x0 + (y - y0) * (x1 - x0) / (y1 - y0), 0)
        x = np.sort(x)[:, len(x0) % 2 :]
        total += (x[:, 1::2] - x[:, ::2]).sum()
    return total * 0.4931


@pytest.mark.parametrize("fill", ["object", "white"])
def test_scanning_gives_the_exact_regions_with_few_more_corners(fill, monkeypatch):
    scene, style = rz.Scene([straws(40, 1), straws(40, 2)]), replace(CRISP, fill=fill)
    exact = regions_of(rz.trace(scene, None, style, size=SIZE))
    monkeypatch.setattr(arrangement, "_MOST_CORNERS", 0)
    scanned = regions_of(rz.trace(scene, None, style, size=SIZE))
    for color, points, _ in exact:
        assert area(scanned, color) == pytest.approx(area(exact, color), rel=2e-3)
        assert sum(len(each.points) for each in scanned if each.color == color) < 1.5 * len(points)


def test_a_crowd_is_scanned_and_cut_into_paths_that_look_like_the_exact_ones(monkeypatch):
    scene, style = rz.Scene([straws(100, 1), straws(100, 2)]), rz.Style(edges="none", fill="object")
    exact, scanned = (rz.trace(scene, None, style, size=(800, 600)) for _ in range(2))
    assert len(regions_of(exact)) == 2
    monkeypatch.setattr(arrangement, "_MOST_CORNERS", 2000)  # Of which 600 are sides.
    monkeypatch.setattr(strands, "_MOST_STRANDS", 3000)
    assert len(regions_of(scanned)) > 2
    assert abs(by_resvg(exact.svg()).astype(int) - by_resvg(scanned.svg())).mean() < 0.1


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_ring_of_slivers_is_filled_whole(either_way, shuffled):
    angles = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    inner, following = np.arange(3000), np.roll(np.arange(3000), -1)
    faces = np.column_stack([inner, inner + 3000, following + 3000, following])
    if shuffled:
        np.random.default_rng(0).shuffle(faces)
    view = rz.View("front", lens=rz.Orthographic(height=2.5))
    ring = rz.Mesh(np.vstack([0.4 * rim, rim]), faces)
    regions = regions_of(rz.trace(ring, view, replace(CRISP, fill="white"), size=SIZE))
    expected = np.pi * (1 - 0.4**2) * (SIZE[1] / 2.5) ** 2
    assert area(regions, (255, 255, 255, 255)) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("colors", [("red",), ("red", "blue")])
def test_slivers_at_a_hub_are_filled_in_whatever_order_their_depths_give(colors, monkeypatch):
    """The colours take turns round a disc of radius 1, whose rim is ragged in depth."""
    monkeypatch.setattr(arrangement, "_MOST_CORNERS", 0)
    monkeypatch.setattr(strands, "_PER_SIDE", 5 * SIZE[0])
    count, view = 6000, rz.View("front", lens=rz.Orthographic(height=2.5))
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    depths = np.random.default_rng(0).uniform(-1, 1, count)
    points = np.vstack([np.column_stack([np.cos(angles), np.sin(angles), depths]), (0, 0, 0)])
    rim = np.arange(count)
    faces = np.column_stack([rim, np.roll(rim, -1), 0 * rim + count])
    scene = rz.Scene(
        rz.Object(rz.Mesh(points, faces[rim // 750 % len(colors) == k]), fill=color)
        for k, color in enumerate(colors)
    )
    regions = regions_of(rz.trace(scene, view, CRISP, size=SIZE))
    assert len(regions) == len(colors)
    for region in regions:
        expected = np.pi * (SIZE[1] / 2.5) ** 2 / len(colors)
        assert area(regions, region.color) == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize("joined", [False, True])
def test_a_colour_that_comes_again_in_one_plane_lies_on_top_again(either_way, joined):
    """A white plate, a red square on it, and a white bar on that. Or the bar is the plate's own
    right half, and shares a side with its left half."""

    def patch(left, right, half):
        return [(left, -half, 0), (right, -half, 0), (right, half, 0), (left, half, 0)]

    plate, last = (
        (patch(-4, 0, 4), patch(0, 4, 4)) if joined else (patch(-4, 4, 4), patch(-2, 2, 1))
    )
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in [*plate, *patch(-3, 3, 3), *last])
    text += "o white\nf 1 2 3 4\no red\nf 5 6 7 8\no white\nf 9 10 11 12\n"
    sign, view = (
        rz.load(io.StringIO(text), format="obj"),
        rz.View("front", lens=rz.Orthographic(8.3)),
    )
    drawing = rz.trace(sign, view, replace(CRISP, fill="part"), size=SIZE)  # Ten pixels to a unit.
    white, red = regions_of(drawing)
    expected = 1800 if joined else 3600 - 800
    assert area([red], red.color) == pytest.approx(expected, rel=0.02)
    assert area([white], white.color) == pytest.approx(6400 - expected, rel=0.02)
    assert np.count_nonzero((rz.draw(drawing).pixels == red.color).all(-1)) == expected
