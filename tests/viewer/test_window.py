"""The real window on a virtual screen, worked by real key and mouse events."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab
from pytest import approx

import rasterizer as rz

SIZE = (640, 480)
STATUS_ROWS = 40
SCENE = """
version = 1
[[objects]]
model = "ship"
spin = [0, 40, 0]
[camera]
zoom = 0.8
[motion]
turntable = 120
"""
FIRST_PERSON = """
version = 1
[[objects]]
shape = "grid"
[camera]
eye = [0, 1, 20]
target = [0, 1, 0]
[controller]
height = 5
ground = [-30, 30, 15, 30]
"""


def until(condition):
    """The first true value of `condition`, however slow the machine is."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return value


@pytest.fixture(scope="module")
def display():
    pytest.importorskip("pygame")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    options = "-displayfd 1 -nolisten tcp -noreset -screen 0 1000x800x24"
    with subprocess.Popen(["Xvfb", *options.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Viewer:
    """`rasterizer view` in a process of its own."""

    def __init__(self, display, folder, arguments):
        self.display, self.log = display, folder / "log.txt"
        self.environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        command = [sys.executable, "-m", "rasterizer", "view", "--size=640x480", *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=self.environment, stdout=log, stderr=log
            )

    def start(self):
        def found():
            assert self.process.poll() is None, self.log.read_text()
            return self.do("search --onlyvisible --class rasterizer", check=False)

        self.window = until(found).split()[0]
        # With no window manager, nothing else places the window or gives it the keyboard.
        self.do(f"windowmove {self.window} 0 0 windowfocus {self.window} mousemove 320 240")
        until(lambda: self.screen().any())

    def do(self, commands, check=True):
        words = ["xdotool", *commands.split()]
        done = subprocess.run(words, env=self.environment, capture_output=True, check=check)
        return done.stdout.decode()

    def screen(self, size=SIZE):
        """The window's pixels above its status line."""
        box = 0, 0, size[0], size[1] - STATUS_ROWS
        return np.array(ImageGrab.grab(box, xdisplay=self.display))

    def shows(self, frame):
        wanted = frame.pixels[:-STATUS_ROWS, :, :3]
        assert wanted.any()
        return until(lambda: np.array_equal(self.screen(frame.size), wanted))

    def answer(self, key, start):
        """The rest of the line that a key makes the viewer print."""

        def lines():
            whole = self.log.read_text().split("\n")[:-1]
            return [line.removeprefix(start) for line in whole if line.startswith(start)]

        before = len(lines())
        self.do(f"key {key}")
        return until(lambda: lines()[before:])[0]

    def command(self):
        return shlex.split(self.answer("c", "rasterizer "))

    def camera(self):
        flags = dict(word[2:].split("=") for word in self.command() if "=" in word)
        eye, target, up = (list(map(float, flags[n].split(","))) for n in ("eye", "target", "up"))
        return rz.Camera(eye, target, up, rz.Perspective(float(flags["fov"])))


@pytest.fixture
def view(display, tmp_path):
    viewers = []

    def start(*arguments):
        viewers.append(viewer := Viewer(display, tmp_path, arguments))
        viewer.start()
        return viewer

    yield start
    for viewer in viewers:
        viewer.do("keyup w keyup space keyup shift mouseup 1 mouseup 3")
        viewer.process.kill()
        viewer.process.wait()


def test_orbit_pan_zoom_keys_help_and_resizing(view, tmp_path):
    ship, viewer = rz.load("ship"), view("ship", "--view=front")
    first = rz.View("front").fit(ship, SIZE)
    viewer.shows(rz.render(ship, first, size=SIZE))

    viewer.do("mousedown 1 mousemove 420 290 mouseup 1")
    turned = viewer.camera()
    assert (turned.yaw, turned.pitch, turned.distance) == approx((140, 20, first.distance))
    viewer.do("mousedown 3 mousemove 390 300 mouseup 3")
    assert viewer.camera().project([first.target], SIZE)[0] == approx((290, 250))
    viewer.do("click 4 key minus h h e")
    camera = viewer.camera()
    assert (camera.distance, camera.lens.fov) == approx((first.distance * 0.875, 35))
    style = rz.Style(hidden="dashed", edges="feature")
    viewer.shows(frame := rz.render(ship, camera, style, size=SIZE))

    viewer.do("key F1")
    until(lambda: viewer.screen()[:300, :200].any(axis=2).all())
    (tmp_path / "output").mkdir()
    (earlier := tmp_path / "output" / "view-001.png").write_text("mine")
    saved = tmp_path / viewer.answer("p", "Saved ")
    assert (saved.name, earlier.read_text()) == ("view-002.png", "mine")
    assert np.array_equal(rz.Frame(saved).pixels, frame.pixels)

    viewer.do(f"key Escape windowsize {viewer.window} 801 503")
    viewer.shows(rz.render(ship, camera, style, size=(801, 503)))
    viewer.do("key Escape")
    assert viewer.process.wait(60) == 0


def test_a_scene_plays_and_the_printed_command_draws_the_same_pixels(view, python, tmp_path):
    (tmp_path / "my scene.toml").write_text(SCENE)
    viewer = view("my scene.toml", "--theme=blueprint", "--width=2", "--ortho")
    before = viewer.screen()
    until(lambda: not np.array_equal(viewer.screen(), before))
    viewer.do("key t o h mousedown 1 mousemove 300 270 mouseup 1")
    done = python("-m", "rasterizer", *viewer.command(), "-o", "again.png")
    assert done.returncode == 0, done.stderr
    viewer.shows(rz.Frame(tmp_path / "again.png"))


def test_a_flight_is_recorded_through_ctrl_c_and_rendered_with_no_screen(view, python, tmp_path):
    (tmp_path / "walk.toml").write_text(FIRST_PERSON)
    viewer = view("walk.toml", "--color=lime")
    viewer.do("key 0")  # Placing the pointer may have turned the view.
    assert viewer.camera().eye == (0, 5, 20)
    viewer.do("key r keydown w")
    until(lambda: viewer.camera().eye == approx((0, 5, 15)))  # The border stops it.
    viewer.do("keyup w")
    viewer.camera()  # Its answer shows that the release was seen before the turn.
    viewer.do("mousemove_relative 80 40")
    until(lambda: viewer.camera().pitch)
    assert (viewer.camera().yaw, viewer.camera().pitch) == approx((160, 5))
    viewer.do("key t click 1 key t")
    until(lambda: (viewer.screen()[..., 2] > 100).any())
    viewer.do("key h t")
    last = tmp_path / viewer.answer("p", "Saved ")
    viewer.command()
    viewer.process.send_signal(signal.SIGINT)
    assert viewer.process.wait(60) == 130

    flight = rz.load_flight(tmp_path / "output" / "flight-001.json")
    assert [shot.origin for shot in flight.shots] == [approx((0, 5, 15))]
    assert [(switch.name, switch.value) for switch in flight.switches] == [("hidden", "show")]
    render = "-m", "rasterizer", "render", "output/flight-001.json"
    done = python(*render, f"--time={flight.duration}", "-o", "end.png", DISPLAY="")
    assert done.returncode == 0, done.stderr
    assert np.array_equal(rz.Frame(tmp_path / "end.png").pixels, rz.Frame(last).pixels)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("driver", ["", "offscreen", "dummy", "x11"])
def test_with_no_display_the_message_says_what_to_do(python, driver):
    pytest.importorskip("pygame")
    blind = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": driver}
    done = python("-m", "rasterizer", "view", "ship", **blind)
    assert done.returncode == 2
    (message,) = (line for line in done.stderr.splitlines() if not line.startswith("Compiling"))
    assert message.startswith("there is no display") and "rasterizer render" in message


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    monkeypatch.delitem(sys.modules, "rasterizer.viewer.pygame_window", raising=False)
    with pytest.raises(rz.RasterizerError, match=r"pip install .*\[view\]"):
        rz.view(rz.load("ship"))


def test_the_screen_is_filled_by_a_flag_or_a_key_and_flags_set_the_controller(view):
    viewer, ship = view("ship", "--fullscreen", "--height=3", "--eye=0,9,20"), rz.load("ship")
    viewer.do("key 0")
    assert viewer.camera().eye == (0, 3, 20)
    assert not any("height" in word for word in viewer.command())
    for size in (1000, 800), SIZE, (1000, 800):
        until(lambda size=size: "--size={}x{}".format(*size) in viewer.command())
        viewer.do(f"windowmove {viewer.window} 0 0")
        viewer.shows(rz.render(ship, viewer.camera(), size=size))
        viewer.do("key F11")
