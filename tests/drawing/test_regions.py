from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from digests import shards
from flat import SVG, by_resvg
from hypothesis import given, settings
from hypothesis import strategies as st
from pixel_rays import CAMERAS, crossing_boxes

import rasterizer as rz
from rasterizer.drawing.regions import regions_of
from rasterizer.pipeline.merging import merged

SIZE = (117, 83)
CRISP = rz.Style(edges="none", antialias=False, fill="object", background="transparent")


def painted(drawing):
    """The regions' colours at pixels' centres, by counting the crossings to the left of each."""
    y, x = np.indices(drawing.size[::-1])[..., None] + 0.5
    pixels = np.zeros((*drawing.size[::-1], 4), int)
    for color, rings in regions_of(drawing):
        a, b = np.concatenate(rings), np.concatenate([np.roll(ring, 1, 0) for ring in rings])
        with np.errstate(all="ignore"):
            across = a[:, 0] + (y - a[:, 1]) * (b[:, 0] - a[:, 0]) / (b[:, 1] - a[:, 1])
        pixels[(((a[:, 1] < y) != (b[:, 1] < y)) & (across < x)).sum(-1) % 2 == 1] += color
    return pixels


def differences(drawing):
    return (painted(drawing) != rz.draw(drawing).pixels).any(-1).sum()


@pytest.mark.parametrize("fill", ["object", "white"])
@pytest.mark.parametrize("name", CAMERAS)
def test_regions_are_where_the_pixels_have_their_colours(name, fill):
    drawing = rz.trace(crossing_boxes(), CAMERAS[name], replace(CRISP, fill=fill), size=SIZE)
    assert len(regions_of(drawing)) >= (3 if fill == "object" else 1) and differences(drawing) <= 3


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["front", "top", None]))
def test_blocks_that_share_planes_and_are_seen_edge_on(seed, view):
    random = np.random.default_rng(seed)
    blocks = [
        rz.Object(rz.box(random.integers(1, 4, 3) * 2), position=random.integers(-2, 3, 3))
        for _ in range(6)
    ]
    camera = rz.View(view, lens=rz.Orthographic(), stage=(0.493, 0.511))
    assert differences(rz.trace(rz.Scene(blocks), camera, CRISP, size=SIZE)) <= 6


def test_open_faces_that_cut_through_each_other():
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
