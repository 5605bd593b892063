"""Cameras and lenses against their formulas, the classic set-ups' numbers, and OpenCV."""

import math
import re

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from rasterizer.camera.camera import Camera
from rasterizer.camera.camera2d import Camera2D
from rasterizer.camera.lenses import Oblique, Orthographic, Perspective, Pinhole
from rasterizer.errors import RasterizerError

SIZE = (800, 600)
CENTRE = np.array([400, 300])
POINTS = np.random.default_rng(1).uniform(-1, 1, (50, 3))
CORNERS = np.array([(50, 100, 200), (50, -100, 200), (-50, 100, -200), (-50, -100, -200)])
PLAIN = [(469.621, 218.077), (466.383, 482.263), (353.205, 171.520), (354.691, 353.315)]
KEYSTONE = [(467.964, 220.027), (467.964, 486.603), (353.960, 173.592), (353.960, 354.175)]
K = np.array([[820.0, 0, 310.2], [0, 790.0, 251.7], [0, 0, 1]])
LENSES = [
    Perspective(50),
    Perspective(focal=250),
    Perspective(keystone=True),
    Orthographic(),
    Orthographic(4, width=3),
    Oblique(4, k=1, angle=30),
    Pinhole(700, 650, 380, 320),
]
every_lens = pytest.mark.parametrize("lens", LENSES)


@pytest.mark.parametrize("k", [200, 300])
def test_dividing_by_z(k):
    camera = Camera((0, 0, 0), (0, 0, 1), (0, -1, 0), Perspective(focal=k))
    points = POINTS + np.array([0, 0, 2])
    assert_allclose(camera.project(points, SIZE), CENTRE + k * points[:, :2] / points[:, 2:])
    assert np.isnan(camera.project([(1, 1, 0), (1, 1, -1)], SIZE)).all()


def test_the_field_of_view_is_vertical():
    top = math.tan(math.radians(20))
    camera = Camera((0, 0, 1), lens=Perspective(40))
    assert_allclose(
        camera.project([(0, top, 0), (top, 0, 0)], SIZE), [(400, 0), (700, 300)], atol=1e-9
    )


@pytest.mark.parametrize(("keystone", "pixels"), [(False, PLAIN), (True, KEYSTONE)])
@pytest.mark.parametrize("moved", [(0, 0, 0), (30, -700, 45), (1e12, 2e12, -1e12)])
def test_the_box_under_a_look_at_camera(keystone, pixels, moved):
    lens = Perspective(30, near=700, far=1300, keystone=keystone)
    camera = Camera(np.add((0, 200, 1000), moved), moved, lens=lens)
    assert_allclose(camera.project(CORNERS + moved, SIZE), pixels, atol=5e-4, rtol=0)
    assert (camera.yaw, camera.pitch) == approx((180, 11.31), abs=1e-4)


@pytest.mark.parametrize("up", [(0, 1, 0), (0, 0, 1), (1, 2, 3)])
def test_keystone_keeps_verticals_vertical(up):
    camera = Camera((9, 8, -7), up=up, lens=Perspective(keystone=True))
    feet, heads = camera.project(POINTS, SIZE), camera.project(POINTS + up, SIZE)
    assert_allclose(heads[:, 0], feet[:, 0])
    assert (heads[:, 1] < feet[:, 1]).all()


def test_position_yaw_and_pitch():
    camera = Camera.from_yaw_pitch((0, 200, 1000), 180, math.degrees(math.atan(0.2)))
    assert_allclose(camera.project(CORNERS, SIZE), PLAIN, atol=5e-4, rtol=0)


@pytest.mark.parametrize("pitch", [90, -90])
def test_nothing_jumps_at_the_poles(pitch):
    at, near = (Camera.from_yaw_pitch((1, 2, 3), 40, p) for p in (pitch, pitch * 0.9999))
    assert_allclose(at.axes, near.axes, atol=1e-3)


def test_orthographic():
    camera = Camera((0, 0, 5), lens=Orthographic(height=10))
    assert_allclose(camera.project(POINTS * 9, SIZE), CENTRE + POINTS[:, :2] * 9 * (60, -60))


@pytest.mark.parametrize("k", [1, 0.5])
def test_oblique_shifts_by_depth(k):
    camera = Camera((0, 0, 5), lens=Oblique(10, k=k, angle=30))
    shifted = POINTS[:, :2] + k * -POINTS[:, 2:] * (math.sqrt(3) / 2, 0.5)
    assert_allclose(camera.project(POINTS, SIZE), CENTRE + shifted * (60, -60))


@every_lens
def test_staging_and_viewports_only_move_the_picture(lens):
    def project(size, **options):
        return Camera((3, 4, 5), lens=lens, **options).project(POINTS, size)

    assert_allclose(project(SIZE, stage=(0.5, 0.7)) - project(SIZE), [(0, 120)] * 50, atol=1e-9)
    assert_allclose(project((2000, 900), viewport=(70, 30, *SIZE)) - (70, 30), project(SIZE))


def test_a_viewport_is_clipped_to_the_frame():
    assert Camera((0, 0, 1), viewport=(-9, 500, 99, 300)).projection(SIZE).window == (
        0,
        500,
        90,
        600,
    )


@every_lens
@pytest.mark.parametrize("scale", [1e-80, 1, 1e80])
def test_unproject_goes_back(lens, scale):
    lens = lens.zoomed(1 / scale) if isinstance(lens, Orthographic) else lens
    eye, points = np.array([3, 4, 5]) * scale, POINTS * scale
    camera = Camera(eye, lens=lens, stage=(0.4, 0.7), viewport=(10, 20, 500, 400))
    pixels, depth = camera.project(points, SIZE), (points - eye) @ camera.axes[2]
    assert_allclose(camera.unproject(pixels, SIZE, depth), points, atol=1e-12 * scale)
    level = camera.unproject(pixels, SIZE)
    assert_allclose(camera.project(level, SIZE), pixels)
    assert_allclose(level @ eye / scale / scale, 0, atol=1e-11)


def test_one_point_and_no_points():
    camera = Camera((0, 0, 5))
    assert camera.project((0, 0, 0), SIZE).tolist() == [400, 300]
    assert camera.unproject((400, 300), SIZE) == approx((0, 0, 0))
    assert camera.project(np.empty((0, 3)), SIZE).shape == (0, 2)


@every_lens
def test_points_on_one_pixel_are_in_line_with_the_eye(lens):
    camera = Camera((3, 4, 5), lens=lens)
    near, far = camera.unproject([(100, 50)] * 2, SIZE, [4, 9])
    *eye, w = camera.projection(SIZE).eye
    toward = eye - w * near
    assert toward / np.linalg.norm(toward) == approx((near - far) / np.linalg.norm(near - far))


def reversed_z(camera, points, bounds=None):
    projection = camera.projection(SIZE, bounds)
    matrix = np.array(projection.clip_from_offset)
    clip = np.subtract(points, projection.origin) @ matrix[:, :3].T + matrix[:, 3]
    return clip[:, 2] / clip[:, 3]


@pytest.mark.parametrize("kind", [Perspective, Orthographic, Oblique])
def test_given_clip_planes(kind):
    camera = Camera((0, 0, 1000), lens=kind(near=700, far=1300))
    assert reversed_z(camera, [(5, 9, 300), (-7, 2, -300)]) == approx([1, 0])


@every_lens
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_clip_planes_follow_from_the_scene(lens, scale):
    bounds = np.array([[-1.0] * 3, [1.0] * 3]) * scale
    found = reversed_z(Camera(np.array([3, 4, 5]) * scale, lens=lens), POINTS * scale, bounds)
    assert ((found > 0) & (found < 1)).all()


@every_lens
@pytest.mark.parametrize(
    ("eye", "up", "top"),
    [((0, 5, 0), "y", (0, 0, -1)), ((0, -5, 0), "y", (0, 0, 1)), ((0, 0, 5), "z", (0, 1, 0))],
)
def test_looking_along_the_up_axis(lens, eye, up, top):
    middle, right, above = Camera(eye, up=up, lens=lens).project([(0, 0, 0), (1, 0, 0), top], SIZE)
    assert np.sign(np.round([right - middle, above - middle])).tolist() == [[1, 0], [0, -1]]


@pytest.mark.parametrize("eye", [(3, 4, 5), (0, 5, 0)])
def test_an_orbit_is_the_world_turning_the_other_way(eye):
    camera, turn = Camera(eye), cv2.Rodrigues(np.radians([0, -50.0, 0]))[0]
    assert_allclose(camera.orbited(50).project(POINTS, SIZE), camera.project(POINTS @ turn.T, SIZE))
    assert camera.orbited(360) == camera


@pytest.mark.parametrize("lens", [lens for lens in LENSES if lens != Orthographic()])
def test_zoom_scales_the_picture_about_the_target(lens):
    one, three = (
        Camera((3, 4, 5), lens=each).project([(0, 0, 0), *POINTS], SIZE)
        for each in (lens, lens.zoomed(3))
    )
    assert_allclose(three - one[0], 3 * (one - one[0]), atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_from_opencv_agrees_with_opencv(seed):
    random = np.random.default_rng(seed)
    spin, t = random.normal(size=(3, 1)) * (seed > 0), random.normal((0, 0, 8), size=3)[:, None]
    expected = cv2.projectPoints(POINTS, spin, t, K, None)[0][:, 0] + 0.5
    matrix = cv2.Rodrigues(spin)[0]
    for rotation in (spin, spin.ravel().tolist(), matrix, matrix.astype(np.float32)):
        for size in ((640, 480), (701, 333)):
            camera = Camera.from_opencv(K, rotation, t)
            assert_allclose(camera.project(POINTS, size), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("seed", range(8))
def test_a_rounded_rotation_is_taken_as_the_nearest_true_one(seed):
    random = np.random.default_rng(seed)
    rounded, t = cv2.Rodrigues(random.normal(size=3))[0].round(3), np.array([9.0, -6, 40])
    u, _, v = np.linalg.svd(rounded)
    expected = cv2.projectPoints(POINTS, cv2.Rodrigues(u @ v)[0], t, K, None)[0][:, 0] + 0.5
    assert_allclose(Camera.from_opencv(K, rounded, t).project(POINTS, SIZE), expected, atol=1e-6)


def test_the_2d_camera_by_bounds():
    camera = Camera2D.from_bounds(0, 480, 0, 320)
    pixels = camera.project([(0, 0), (480, 320), (120, 80)], (960, 320))
    assert_allclose(pixels, [(0, 320), (960, 0), (240, 240)], atol=1e-9)


def test_touch_to_world():
    camera, size = Camera2D(center=(7.5, 5), width=15, height=10, zoom=2), (480, 320)
    assert camera.touch((120, 80), size) == approx((0, 10))
    pixels = np.abs(POINTS[:, :2]) * size
    assert_allclose(camera.touch(pixels, size), (7.5, 5) + (pixels / size - 0.5) * (30, -20))
    assert_allclose(camera.project(camera.unproject(pixels, size), size), pixels)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera((1, 2, 3), (1, 2, 3)), "eye and target are both"),
        (lambda: Camera((1, 2, math.nan)), "eye must be a finite number"),
        (lambda: Camera((0, 0, 1), up=(0, 0, 0)), "up must be a direction"),
        (lambda: Camera((0, 0, 1), lens=30), "lens must be a lens"),
        (lambda: Camera((0, 0, 1), viewport=(0, 0, 0, 5)), "viewport must be"),
        (lambda: Camera((0, 0, 1)).project([(1, 2)], SIZE), "points must have shape (n, 3)"),
        (lambda: Camera((0, 0, 1)).unproject([(1, 2)] * 3, SIZE, [1, 2]), "depth must be"),
        (lambda: Camera((0, 0, 1)).unproject([(1, 2)], SIZE, "far"), "depth must be"),
        (lambda: Camera((0, 0, 1)).orbited(math.nan), "degrees must be a finite number"),
        (lambda: Camera((0, 0, 1)).orbited(9, (1, 2)), "about must be 3 numbers"),
        (lambda: Camera((0, 0, 1)).project([(10**400, 0, 0)], SIZE), "points must be numbers"),
        (lambda: Perspective(keystone="no"), "keystone must be True or False"),
        (lambda: Perspective(180), "fov must be between 0 and 180"),
        (lambda: Perspective(30, focal=200), "fov or focal, not both"),
        (lambda: Perspective(near=0), "near must be above 0"),
        (lambda: Perspective(near=2, far=1), "far (1) must be beyond near (2)"),
        (lambda: Orthographic(0), "height must be above 0"),
        (lambda: Camera2D.from_bounds(1, 1, 0, 1), "right - left must be above 0"),
        (lambda: Camera.from_opencv(K.T, np.eye(3), (0, 0, 1)), "is it transposed?"),
        (lambda: Camera.from_opencv(K, -np.eye(3), (0, 0, 1)), "R must be a rotation"),
        (lambda: Camera.from_opencv(K, 2 * np.eye(3), (0, 0, 1)), "R must be a rotation"),
        (lambda: Camera.from_opencv(K, np.eye(3), np.eye(3)), "t must be 3 numbers"),
        (lambda: Camera.from_opencv(np.eye(3, 4), (0, 0, 0), (0, 0, 1)), "3 x 3 camera matrix"),
        (lambda: Camera.from_opencv(K, np.ones((2, 3, 1)), (0, 0, 1)), "not of shape (2, 3, 1)"),
        (lambda: Camera.from_opencv(K, None, (0, 0, 1)), "or a 3 x 3 matrix, not None"),
        (lambda: Camera.from_opencv(K, "a", (0, 0, 1)), "R must be a rotation vector"),
    ],
)
def test_an_impossible_camera_is_refused(make, message):
    with pytest.raises(RasterizerError, match=re.escape(message)):
        make()
