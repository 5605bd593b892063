from dataclasses import replace

import cv2
import numpy as np
import pytest
from flat import by_resvg
from hypothesis import given, settings
from hypothesis import strategies as st
from pixel_rays import cast, crossing_boxes
from raycast import distances

import rasterizer as rz

SIZE = (640, 480)
K = np.array([[520.0, 0, 331.2], [0, 505, 228.7], [0, 0, 1]])
R, T = np.array([-2.6, 0.3, -0.5]), np.array([0.1, 0.2, 3.6])
RATIONAL = (0.4, -0.05, 0.001, -0.002, 0.01, 0.7, 0.02, 0.003)
LENSES = {
    "four": (-0.28, 0.09, 0.002, -0.001),
    "barrel": (-0.3, 0.12, 0.001, -0.002, -0.02),
    "pincushion": (0.25, 0.05, -0.004, 0.003, 0.0),
    "rational": RATIONAL,
    "prism": (*RATIONAL, 0.004, -0.001, 0.003, 0.002),
    "tilted": (*RATIONAL, 0.004, -0.001, 0.003, 0.002, 0.05, -0.08),
}
FOLDING = (-0.5, 0, 0, 0)  # r - r³/2 turns back at r² = 2/3, short of the picture's corners.


def by_opencv(points, dist, pose=(R, T), matrix=K):
    return cv2.projectPoints(points.reshape(-1, 3), *pose, matrix, np.array(dist))[0][:, 0] + 0.5


def straight_on(dist):
    return rz.Camera.from_opencv(K, np.eye(3), (0, 0, 0), dist)


@pytest.mark.parametrize("name", LENSES)
def test_points_land_where_opencv_puts_them_and_come_back(name):
    camera = rz.Camera.from_opencv(K.ravel(), R, T, np.array([LENSES[name]]))
    points = np.random.default_rng(1).uniform(-1, 1, (300, 3))
    pixels = camera.project(points, SIZE)
    np.testing.assert_allclose(pixels, by_opencv(points, LENSES[name]), atol=1e-8, rtol=0)
    back = camera.unproject(pixels, SIZE, (points - camera.eye) @ camera.axes[2])
    np.testing.assert_allclose(back, points, atol=1e-9, rtol=0)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(list(LENSES)), st.integers(0, 2**32))
def test_a_line_follows_its_curve_to_the_very_corners(name, seed):
    random, camera = np.random.default_rng(seed), rz.Camera.from_opencv(K, R, T, LENSES[name])
    corners = np.array([(0.2, 0.2), (639.8, 0.2), (639.8, 479.8), (0.2, 479.8), (331.7, 229.2)])
    pixels = np.vstack([corners, random.uniform(0, SIZE, (3, 2))])[random.permutation(8)[:2]]
    a, b = camera.unproject(pixels, SIZE, random.uniform(1, 3, 2))
    drawing = rz.trace(rz.Mesh.from_segments([(a, b)]), camera, size=SIZE)
    points = a + (b - a) * np.linspace(0, 1, 400)[:, None]
    curve = by_opencv(points, LENSES[name])
    assert distances(curve[((curve > 0) & (curve < SIZE)).all(1)], drawing.visible).max() < 0.05
    assert distances(drawing.visible.mean(1), np.stack([curve[:-1], curve[1:]], 1)).max() < 0.05
    found = camera.unproject(drawing.visible, SIZE, drawing.sources.depth) - a
    assert np.linalg.norm(np.cross(found, b - a), axis=-1).max() < 1e-3


def test_nothing_beyond_the_fold_comes_back_into_the_picture():
    outside = rz.Mesh([(1, -1, 1), (1.6, -1, 1), (1.6, 1, 1), (1, 1, 1), (1.2, 0, 1)], [range(4)])
    assert 0 < by_opencv(np.array([1.0, 0, 1]), FOLDING, (np.zeros(3),) * 2)[0, 0] < SIZE[0]
    style = rz.Style(fill="red", dots=5)
    assert not rz.render(outside, straight_on(FOLDING), style, size=SIZE).pixels[..., :3].any()
    assert not rz.buffers(outside, straight_on(FOLDING), size=SIZE).mask.any()
    assert np.isnan(straight_on(FOLDING).unproject([(0, 0)], SIZE)).all()


def test_what_crosses_the_fold_ends_at_it():
    wall = rz.Mesh([(-9, -9, 1), (9, -9, 1), (9, 9, 1), (-9, 9, 1)], [range(4)])
    y, x = np.indices(SIZE[::-1])
    radii = np.hypot((x - K[0, 2]) / K[0, 0], (y - K[1, 2]) / K[1, 1]) - (2 / 3) ** 1.5
    mask = rz.buffers(wall, straight_on(FOLDING), size=SIZE).mask
    assert mask[radii < -3e-4].all() and not mask[radii > 0].any()
    line = rz.trace(rz.Mesh.from_segments([(-9, 0, 1, 9, 0, 1)]), straight_on(FOLDING), size=SIZE)
    length = np.linalg.norm(np.diff(line.visible, axis=1), axis=-1).sum()
    assert length == pytest.approx(2 * K[0, 0] * (2 / 3) ** 1.5, abs=0.1)


@pytest.mark.parametrize("name", LENSES)
def test_buffers_and_fills_agree_with_rays_that_opencv_bends_back(name):
    size, matrix, scene = (160, 120), K * [[0.25], [0.25], [1]], crossing_boxes()
    camera = rz.Camera.from_opencv(matrix, R, T, LENSES[name])
    pixels = np.moveaxis(np.indices(size[::-1])[::-1], 0, -1) + 0.5
    ends = camera.unproject(pixels, size)
    assert abs(by_opencv(ends, LENSES[name], matrix=matrix) - pixels.reshape(-1, 2)).max() < 1e-6
    found, (depth, objects, faces) = rz.buffers(scene, camera, size=size), cast(scene, camera, size)
    same = (found.object == objects) & (found.face == faces)
    assert (~same).sum() < 25 and found.mask.mean() > 0.5
    np.testing.assert_allclose(found.depth[same], depth[same], rtol=1e-5)
    style = rz.Style(fill="white", edges="none", antialias=False)
    assert ((rz.render(scene, camera, style, size=size).pixels[..., 0] > 0) == found.mask).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(list(LENSES)), st.tuples(*[st.integers(0, 90)] * 3))
def test_from_inside_a_room_every_pixel_is_covered(name, angles):
    camera = replace(straight_on(LENSES[name]), viewport=(20, 10, 600, 450))
    mask = rz.buffers(rz.Object(rz.box(5), rotation=angles), camera, size=SIZE).mask
    assert mask[10:460, 20:620].all() and mask.sum() == 600 * 450


def test_an_svg_bends_as_the_pixels_do():
    style = rz.Style(fill="object", hidden="dim", width=2)
    camera = rz.Camera.from_opencv(K, R, T, LENSES["barrel"])
    drawing = rz.trace(crossing_boxes(), camera, style, size=SIZE)
    assert abs(by_resvg(drawing.svg()).astype(int) - rz.draw(drawing).pixels).mean() < 0.7


def test_a_flight_keeps_the_coefficients(tmp_path):
    cameras = straight_on(LENSES["tilted"]), straight_on(None)
    flight = rz.Flight([rz.Moment(n, n, camera) for n, camera in enumerate(cameras)])
    stored = rz.load_flight(rz.save_flight(flight, tmp_path / "a.json"))
    assert tuple(moment.camera for moment in stored.moments) == cameras


def test_zeros_are_no_distortion_and_a_wrong_count_is_refused():
    assert straight_on(np.zeros((5, 1))) == straight_on([]) == straight_on(None)
    with pytest.raises(rz.RasterizerError, match="4, 5, 8, 12 or 14 coefficients, not 3"):
        straight_on((1, 2, 3))
    with pytest.raises(rz.RasterizerError, match="finite"):
        straight_on((np.nan, 0, 0, 0))
