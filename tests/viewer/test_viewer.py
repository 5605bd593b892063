"""The viewer's loop, with a scripted window in place of a real one."""

import shlex

import numpy as np
import pytest
from pytest import approx

import rasterizer as rz
from rasterizer.cli import group
from rasterizer.motion.flight_file import Source
from rasterizer.viewer.bindings import ACTIONS
from rasterizer.viewer.loop import Loop
from rasterizer.viewer.state import State, controller_for, scalable
from rasterizer.viewer.window import Events

SIZE = (160, 120)


@pytest.fixture(autouse=True)
def _posix_quoting(monkeypatch):
    """These tests read printed commands with shlex, on Windows too."""
    monkeypatch.setattr("rasterizer.viewer.commands.current_shell", lambda: "posix")


class Script:
    size = SIZE

    def __init__(self):
        self.events, self.shown = [], []

    def poll(self):
        return self.events.pop(0)

    def grab(self, grabbed):
        pass

    def fill_screen(self, full):
        pass

    def show(self, frame, status, table):
        self.shown.append(frame)


class Viewer(Loop):
    def __init__(self, folder, subject=None, camera=None, source=None, **fields):
        scene = rz.Scene.of(subject or rz.load("ship"))
        camera = scalable(camera or rz.View().fit(scene, SIZE), SIZE)
        fields |= {"camera": camera, "home": camera, "controller": controller_for(scene)}
        self.window = Script()
        state = State(scene=scene, size=SIZE, style=rz.Style(), **fields)
        super().__init__(self.window, state, source or Source(), folder, 1)

    def feed(self, typed="", seconds=0.125, **events):
        self.window.events.append(Events(typed.split(), **events))
        self.tick(seconds)
        return self.window.shown[-1].pixels


def test_nothing_is_drawn_while_nothing_changes(tmp_path):
    viewer = Viewer(tmp_path)
    for _ in range(5):
        viewer.feed()
    assert len(viewer.window.shown) == 1
    viewer.feed(exposed=True)
    viewer.feed("f1")
    assert viewer.window.shown == viewer.window.shown[:1] * 3


def test_a_motion_plays_until_the_user_moves_the_camera(tmp_path):
    viewer = Viewer(tmp_path, camera=rz.Camera((0, 0, 9)), motion=rz.Turntable(4))
    viewer.feed(seconds=2)
    assert viewer.state.camera.eye == approx((0, 0, -9))
    viewer.feed(wheel=1)
    viewer.feed(seconds=1)
    assert viewer.state.camera.eye == approx((0, 0, -9 * 0.875))


def test_a_recording_replays_every_frame_that_was_seen(tmp_path):
    scene = rz.Scene([rz.Object(rz.load("ship"), spin=(0, 30, 0))])
    viewer = Viewer(tmp_path, scene)
    viewer.feed("e", seconds=3)
    seen = [viewer.feed("r"), viewer.feed(), viewer.feed(), viewer.feed(dragged=(30, 9))]
    seen += [viewer.feed("h"), viewer.feed("f"), viewer.feed(clicked=True), viewer.feed("-")]
    seen += [viewer.feed(held={"s"}, moved=(9, 4)), viewer.feed("t"), viewer.feed()]
    seen += [viewer.feed(), viewer.feed("t"), viewer.feed("5"), viewer.feed()]
    viewer.feed("r")
    flight = rz.load_flight(tmp_path / "flight-001.json")
    assert len(flight.moments) < len(seen)
    replay = rz.Animation(scene, motion=flight, size=SIZE, fps=8)
    assert [np.array_equal(a.pixels, b) for a, b in zip(replay, seen, strict=True)] == [True] * 15


def test_closing_the_window_or_a_fault_keeps_the_recording(tmp_path):
    viewer = Viewer(tmp_path)
    viewer.window.events = [Events(["r"]), Events(wheel=1), Events(closed=True)]
    viewer.run()
    viewer = Viewer(tmp_path)
    viewer.window.events = [Events(["r"]), Events(wheel=1)]
    with pytest.raises(IndexError):
        viewer.run()
    for name in ("flight-001.json", "flight-002.json"):
        assert rz.load_flight(tmp_path / name).moments[-1].camera == viewer.state.camera


def test_a_folder_that_cannot_be_written_is_reported_at_once(tmp_path, capsys):
    (tmp_path / "taken").touch()
    Viewer(tmp_path / "taken").feed("p r")
    assert capsys.readouterr().err.count("taken: cannot write") == 2


@pytest.mark.parametrize(
    "lens", [rz.Perspective(focal=200), rz.Pinhole(150, 150, 70, 90), rz.Oblique(3)]
)
def test_a_lens_in_pixels_keeps_its_picture_and_then_scales(lens):
    camera, points = rz.Camera((3, 4, 5), lens=lens), np.eye(3)
    wanted = camera.project(points, SIZE)
    assert scalable(camera, SIZE).project(points, (320, 240)) == approx(2 * wanted)


def test_the_other_lens_keeps_the_size_of_things_at_the_target(tmp_path):
    viewer = Viewer(tmp_path, camera=rz.Camera((0, 0, 9)))
    for _ in range(2):
        wanted = viewer.state.camera.project([(1, 1, 0)], SIZE)
        viewer.feed("o")
        assert viewer.state.camera.project([(1, 1, 0)], SIZE) == approx(wanted)
        viewer.feed("+", wheel=2)


CAMERAS = [
    "zoom = 2\nkeystone = true\nstage = [0.5, 0.7]",
    "eye = [0, 2, 9]\nyaw = 180\npitch = 9\nfocal = 200\nnear = 1\nfar = 12",
    "oblique = 1\northo_height = 6\northo_width = 5\nviewport = [9, 9, 120, 90]",
    "center = [0, 0]\nextent = [9, 5]\nzoom = 2",
    "camera_matrix = [150, 150, 70, 50]\nrvec = [0.1, 0.2, 0.3]\ntvec = [0, 0, 9]",
    "view = 'top'\nup = 'z'\northo = true",
]


@pytest.mark.parametrize("table", CAMERAS)
def test_the_printed_command_is_exact_after_any_input(table, tmp_path, capsys):
    path, again = tmp_path / "scene.toml", tmp_path / "again.png"
    path.write_text(
        "version = 1\n[[objects]]\nmodel = 'ship'\nspin = [9, 0, 0]\n"
        f"[camera]\n{table}\n[motion]\nturntable = 9"
    )
    job = rz.load_scene(path)
    camera = rz.Animation(job.scene, job.camera, size=SIZE).camera
    viewer = Viewer(tmp_path, job.scene, camera, Source((str(path),)))
    keys = [key for key, action in ACTIONS.items() if callable(action)]
    random = np.random.default_rng(len(table))
    for key in ["", "o", "o", *random.choice(keys, 9)]:
        x, y, wheel = random.integers(-3, 4, 3).tolist()
        viewer.feed(key, dragged=(9 * x, 9 * y), slid=(y, x), moved=(x, y), wheel=wheel)
        seen = viewer.feed("c")
        words = shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]
        group.main([*words, "-o", str(again)], standalone_mode=False)
        assert np.array_equal(rz.Frame(again).pixels, seen), words


@pytest.mark.parametrize(
    ("line", "left_out"), [("over = 'photo.png'", "photograph"), ("sheet = true", "sheet")]
)
def test_the_command_says_what_the_window_leaves_out(tmp_path, monkeypatch, capsys, line, left_out):
    rz.render(rz.box(), size=SIZE).save(tmp_path / "photo.png")
    path = tmp_path / "scene.toml"
    path.write_text(f"version = 1\nobjects = [{{ shape = 'box' }}]\n[picture]\n{line}")
    monkeypatch.setattr(rz, "view", lambda *arguments, **options: None)
    group.main(["view", str(path)], standalone_mode=False)
    assert f"leaves out the scene's {left_out}" in capsys.readouterr().err


def test_the_number_keys_are_the_seven_views_of_the_manual(tmp_path):
    viewer = Viewer(tmp_path)
    for key, name in enumerate(["front", "back", "left", "right", "top", "bottom", "iso"], 1):
        viewer.feed(str(key))
        assert viewer.state.camera == rz.View(name).fit(viewer.state.scene, SIZE), name
    assert "8" not in ACTIONS
