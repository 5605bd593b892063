"""Every example runs, and the classic camera set-ups give the numbers that define them."""

import math
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, run_briefly
from PIL import Image
from pytest import approx

import rasterizer as rz

EXAMPLES = ROOT / "examples"
SCENES = sorted(path.stem for path in EXAMPLES.glob("*.toml"))
SIZE = (800, 600)


def example(name, **settings):
    return rz.load_scene(EXAMPLES / f"{name}.toml", **settings)


def camera_of(name, seconds=0, **settings):
    return example(name, time=seconds, **settings).animation.camera


@pytest.mark.parametrize("name", SCENES)
def test_the_commands_at_the_head_of_a_scene_run(checkout, name):
    lines = re.findall(
        r"^# +(rasterizer render .*)", Path(f"examples/{name}.toml").read_text(), re.M
    )
    assert lines
    for line in lines:
        pixels = rz.Frame(run_briefly(line).split()[1]).pixels
        assert (pixels != pixels[5, 5]).any(), line


@pytest.mark.parametrize("name", SCENES)
def test_scene(golden, name):
    # A focal length is in pixels, so it shrinks with the picture.
    focal = {"ship_viewer": 120, "inside_cube": 80}.get(name)
    size = (240, 160) if name == "camera_2d" else (320, 240)
    golden(example(name, time=1.5, size=size, focal=focal).render())


def test_touch(checkout, capsys, golden):
    runpy.run_path("examples/touch.py", run_name="__main__")
    assert capsys.readouterr().out == "pixel (120, 80) is (0, 10) in the world\n"
    golden(rz.Frame("output/touch.png"))


def test_the_gallery_makes_the_pictures_of_its_page(checkout, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gallery.py"])
    runpy.run_path("examples/gallery.py", run_name="__main__")
    shown = set(re.findall(r"\(images/(.*?)\)", (ROOT / "docs" / "gallery.md").read_text()))
    assert {path.name for path in Path("docs/images").iterdir()} == shown
    assert all((ROOT / "docs" / "images" / name).is_file() for name in shown)


def test_the_game_loop_plays_through_an_empty_sector(checkout):
    runpy.run_path("examples/game_loop.py")
    with Image.open("output/game_loop.gif") as movie:
        assert (movie.size, movie.n_frames) == ((480, 270), 96)


def test_the_pose_overlay_lies_where_opencv_puts_it(checkout):
    names = runpy.run_path("examples/pose_overlay.py")
    pose, ship = names["pose"], rz.load("ship")
    x, y, z = pose[:3, :3] @ ship.vertices.T + pose[:3, 3:]
    x, y, (k1, k2, p1, p2, _) = x / z, y / z, names["distortion"]
    r2 = x * x + y * y
    radial = 1 + k1 * r2 + k2 * r2 * r2
    u = 320 + 520 * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x))
    v = 240 + 520 * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y)
    pixels = rz.Frame("output/pose_overlay.png").pixels.astype(int)
    rows, columns = np.nonzero(pixels[..., 1] > pixels[..., 0] + 30)
    found = columns.min(), columns.max(), rows.min(), rows.max()
    assert found == approx((u.min(), u.max(), v.min(), v.max()), abs=2)
    assert np.load("output/pose_overlay.npz")["mask"].any()


def test_the_ripples_loop(checkout):
    ripples = runpy.run_path("examples/ripples.py")["ripples"]
    assert ripples(1).mesh.vertices == approx(ripples(0).mesh.vertices)
    with Image.open("output/ripples.gif") as movie:
        assert movie.n_frames == 25


def test_no_script_is_left_untested():
    tested = {"game_loop", "gallery", "make_flange", "pose_overlay", "ripples", "touch"}
    assert {path.stem for path in EXAMPLES.glob("*.py")} == tested


@pytest.mark.parametrize("k", [200, 300])
def test_the_ship_viewer_divides_by_z(k):
    setup = example("ship_viewer", focal=k, stage=(0.5, 0.5))
    x, y, z = 1.5, -2, 8
    assert setup.animation.camera.project((x, y, z), SIZE) == approx(
        (400 + k * x / z, 300 + k * y / z)
    )
    assert len(setup.scene.objects[0].mesh.edges) == 36


def test_the_ship_is_staged_low_and_turns_about_its_centre_on_each_axis():
    setup = example("ship_viewer", dots=0)
    ship = setup.scene.objects[0]
    centre = ship.mesh.bounds.mean(0)
    points = ship.mesh.vertices - centre
    for axis, degrees in enumerate(np.add(ship.rotation, np.multiply(ship.spin, 0.5))):
        a, b, angle = (axis + 1) % 3, (axis + 2) % 3, math.radians(degrees)
        turned = (points[:, a] + 1j * points[:, b]) * complex(math.cos(angle), math.sin(angle))
        points[:, a], points[:, b] = turned.real, turned.imag
    points += centre + ship.position
    expected = (400, 0.7 * 600) + 300 * points[:, :2] / points[:, 2:]
    assert all(ship.spin)
    assert setup.trace(15).visible == approx(expected[ship.mesh.edges], abs=1e-3)


def test_inside_the_cube_four_corners_show_and_four_edges_run_out():
    spans = example("inside_cube").trace().visible
    corners = [(400 + x, 300 + y) for x in (-200, 200) for y in (-200, 200)]
    exits = [(400 + x, 300 + y) for x in (-300, 300) for y in (-300, 300)]
    assert len(spans) == 8
    assert sorted(map(tuple, spans.reshape(-1, 2).round(3).tolist())) == sorted(3 * corners + exits)


def test_dots_show_without_edges():
    pixels = example("inside_cube", edges="none").render().pixels
    assert (pixels[100, 200, 0], pixels[100, 400, 0]) == (255, 0)


@pytest.mark.parametrize("k", [0.5, 1])
def test_the_oblique_lens_shifts_by_depth(k):
    near, far = camera_of("oblique", oblique=k).project([(1, 1, 1), (1, 1, -1)], SIZE)
    assert (far - near) / (600 / 4) == approx((k * 2 * math.sqrt(3) / 2, -k * 2 * 0.5))


@pytest.mark.parametrize(
    ("corner", "plain", "keystone"),
    [
        ((50, 100, 200), (469.621, 218.077), (467.964, 220.027)),
        ((50, -100, 200), (466.383, 482.263), (467.964, 486.603)),
        ((-50, 100, -200), (353.205, 171.520), (353.960, 173.592)),
        ((-50, -100, -200), (354.691, 353.315), (353.960, 354.175)),
    ],
)
def test_the_look_at_box_is_drawn_at_its_corners(corner, plain, keystone):
    for settings, pixel in (
        ({"keystone": False}, plain),
        ({}, keystone),
        ({"yaw": 180, "pitch": math.degrees(math.atan(0.2))}, keystone),
    ):
        setup = example("look_at", hidden="show", **settings)
        assert setup.animation.camera.project(corner, SIZE) == approx(pixel, abs=1e-3)
        assert (np.abs(setup.trace().visible - pixel).max(-1) < 2e-3).sum() == 3


def test_the_look_at_box_turns_a_degree_a_frame():
    setup, camera = example("look_at"), camera_of("look_at")
    assert len(setup) == 360
    assert setup.scene.at(47 / setup.fps).objects[0].rotation == approx((0, 47, 0))
    assert (camera.yaw, camera.pitch) == approx((180, 11.31), abs=0.005)
    assert (camera.lens.near, camera.lens.far) == (700, 1300)


def test_the_y_up_world():
    setup = example("first_person")
    ground, axes = setup.scene.objects
    assert ground.mesh.bounds.tolist() == [[-32, -0.2, -32], [32, -0.2, 32]]
    assert (len(ground.mesh.edges), axes.mesh.bounds[1].tolist()) == (10, [32, 32, 32])
    assert (ground.color, axes.color, setup.style.width) == ("green", "red", 3)


def test_the_y_up_walker_keeps_its_speed_height_and_ground():
    assert camera_of("first_person").axes[2] == approx((0, 0, -1))
    assert camera_of("first_person", 0.7).eye == approx((6, 5, 23))
    assert camera_of("first_person", 3).eye == approx((16, 5, 20))
    # Two seconds backward at 40° would end at z = 35.3, which is off the ground.
    assert camera_of("first_person", 6).eye == approx((16 + 20 * math.sin(math.radians(40)), 5, 32))
    slow, fast = (example("first_person", fps=fps, size=(80, 60)) for fps in (4, 60))
    assert np.array_equal(slow.render(18).pixels, fast.render(270).pixels)


def test_a_click_fires_a_blue_square_along_the_view():
    shot = example("first_person", time=1.5).animation.scene.objects[-1]
    assert shot.mesh.bounds == approx(np.array([(5, 4, 10), (7, 6, 10)]))
    assert shot.color == (0, 0, 255, 255)


def test_the_z_up_walker_rises_walks_level_and_sinks():
    ground = example("first_person_z_up").scene.objects[0]
    assert ground.mesh.bounds.tolist() == [[-10, -10, -1.1], [10, 10, -1.1]]
    risen, walked, turned, sunk = (camera_of("first_person_z_up", t) for t in (1, 2, 3, 3.8))
    assert (*risen.eye, risen.pitch) == approx((0, -14, 6, 200 / 8))
    assert walked.eye == approx((0, -9, 6))
    assert turned.yaw % 360 == approx(180 + 120 / 4)
    assert sunk.eye == approx((*turned.eye[:2], 2))


def test_the_2d_camera_maps_world_to_pixels():
    corners, size = [(0, 0), (15, 10)], (480, 320)
    for settings, pixels in (
        ({}, [(0, 320), (480, 0)]),
        ({"zoom": 2}, [(120, 240), (360, 80)]),
        ({"bounds": (0, 480, 0, 320)}, [(0, 320), (15, 310)]),
        ({"viewport": (240, 0, 240, 160)}, [(240, 160), (480, 0)]),
    ):
        camera = example("camera_2d", **settings).camera
        assert camera.project(corners, size) == approx(np.array(pixels))
        assert camera.touch(pixels, size) == approx(np.array(corners))


def test_a_viewport_clips():
    pixels = example("camera_2d", zoom=0.5, viewport=(240, 0, 240, 160)).render().pixels
    rows, columns = np.nonzero((pixels != pixels[-1, 0]).any(-1))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (0, 159, 240, 479)
