"""Lines are cut at each border and clip plane before the divide, and never nudged or mirrored."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from raycast import distances
from solids import drum

import rasterizer as rz
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.projection.screen import Screen

SIZE = (100, 100)
SHOW = rz.Style(hidden="show")


def looking_along_z(**planes):
    """A point lands at (50 + 50·x/z, 50 + 50·y/z)."""
    return rz.Camera((0, 0, 0), (0, 0, 1), (0, -1, 0), rz.Perspective(focal=50, **planes))


@pytest.mark.parametrize(
    ("far_end", "cut", "edge"),
    [
        ((-4, 1, 1), (0, 62.5), np.s_[:, 0]),
        ((4, 1, 1), (100, 62.5), np.s_[:, -1]),
        ((1, -4, 1), (62.5, 0), np.s_[0]),
        ((1, 4, 1), (62.5, 100), np.s_[-1]),
    ],
    ids=["left", "right", "top", "bottom"],
)
@pytest.mark.parametrize("times", [1, 1e12])
def test_each_border(far_end, cut, edge, times):
    end = np.multiply(far_end, (times, times, 1))
    drawing = rz.trace(rz.Mesh.from_segments([[(0, 0, 1), end]]), looking_along_z(), size=SIZE)
    np.testing.assert_allclose(drawing.visible, [[(50, 50), cut]], atol=1e-9)
    ink = rz.draw(drawing).pixels[..., 0] / 255
    assert ink[edge].sum() == pytest.approx(np.hypot(1, 0.25), abs=0.02)
    assert ink[::-1, ::-1][edge].sum() == 0  # Nothing wraps round to the other side.


def test_the_near_and_far_planes():
    line = rz.Mesh.from_segments([(1, 0, -3, 1, 0, 20)])
    drawing = rz.trace(line, looking_along_z(near=2, far=10), size=SIZE)
    np.testing.assert_allclose(drawing.visible, [[(75, 50), (55, 50)]])


def test_a_line_behind_the_eye_is_not_mirrored():
    behind = rz.Mesh.from_segments([(-1, 0.5, -2, 1, 0.2, -3)])
    assert not rz.render(behind, looking_along_z(), size=SIZE).pixels[..., :3].any()


def test_a_wide_line_just_outside_still_reaches_in():
    line = rz.Mesh.from_segments([(-1.04, -2, 1, -1.04, 2, 1)])
    pixels = rz.render(line, looking_along_z(), rz.Style(width=10), size=SIZE).pixels
    assert pixels[40, :5, 0].tolist() == [255, 255, 255, 0, 0]


@pytest.mark.parametrize("viewport", [(13, 21, 41, 30), (90, 95, 40, 40), (-7, -9, 20, 20)])
def test_a_viewport_holds_all_the_ink(viewport):
    x, y, width, height = viewport
    lines = rz.Mesh.from_segments(np.random.default_rng(0).uniform(-3, 3, (300, 6)))
    camera = rz.Camera((0, 0, 5), viewport=viewport)
    inked = rz.render(lines, camera, rz.Style(width=30), size=SIZE).pixels[..., 0] > 0
    expected = np.zeros_like(inked)
    expected[max(y, 0) : y + height, max(x, 0) : x + width] = True
    assert np.array_equal(inked, expected)


coordinate = st.floats(-5, 5) | st.sampled_from([0.0, 1.0, -1.0, 1e9, -1e9])


@given(st.tuples(*[coordinate] * 6).filter(lambda row: row[:3] != row[3:]))
def test_exactly_the_part_in_view_is_kept(row):
    camera = looking_along_z(near=0.1)
    drawing = rz.trace(rz.Mesh.from_segments([row]), camera, SHOW, size=SIZE)
    assert ((drawing.visible >= -1e-9) & (drawing.visible <= 100 + 1e-9)).all()
    a, b = np.reshape(row, (2, 3))
    points = a + (b - a) * np.linspace(0, 1, 101)[:, None]
    points = points[(points[:, 2] > 0.11) & (abs(points[:, :2]).max(1) < 0.99 * points[:, 2])]
    assert (distances(50 + 50 * points[:, :2] / points[:, 2:], drawing.visible) < 1e-3).all()
    for pixel in drawing.visible.reshape(-1, 2):  # Each end's ray is in the line's plane.
        normal = np.cross(a, b)
        assert abs(normal @ (*(pixel - 50) / 50, 1)) <= 1e-6 * (abs(normal).max() + 1)
    rz.draw(drawing)


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (17, 5), (33, 67)])
def test_any_size_is_a_crop_of_a_larger_picture(size):
    lines = rz.Mesh.from_segments(np.random.default_rng(1).uniform(-20, 100, (200, 6)))
    small, large = (
        rz.render(lines, rz.Camera2D.from_bounds(0, w, 80 - h, 80), size=(w, h)).pixels.astype(int)
        for w, h in (size, (80, 80))
    )
    assert abs(small - large[: size[1], : size[0]]).max() <= 3


def test_the_corpus_line_from_behind_the_camera(corpus):
    camera = rz.Camera((0, 0, 0), (0, 0, -1), lens=rz.Perspective(90))
    drawing = rz.trace(rz.load(corpus / "cases/behind_camera.obj"), camera, size=(200, 200))
    np.testing.assert_allclose(np.sort(drawing.visible, axis=1), [[(125, 125), (200, 200)]])


def test_clipped_triangles_still_share_their_sides():
    """A closed surface that the near plane cuts is open only along that plane."""
    mesh = rz.Mesh(*drum(3000))
    scene, lens = rz.Scene([mesh]), rz.Perspective(fov=170, near=1.2)
    projection = rz.Camera((1, 0.9, 0.3), lens=lens).projection(SIZE, scene.bounds)
    screen = Screen(scene, (), projection, 1, 1)
    triangles = screen.clipped_triangles(triangles_of(mesh))
    sides = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], 2).reshape(-1, 2))
    sides, counts = np.unique(sides, axis=0, return_counts=True)
    on_the_plane = np.isclose(screen.points[sides, 2], 1).all(axis=1)
    assert on_the_plane.sum() > 1000
    assert (counts[~on_the_plane] == 2).mean() > 0.999
