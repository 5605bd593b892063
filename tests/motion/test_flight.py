"""Recorded flights: playing them, and their file."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import rasterizer as rz
from rasterizer.motion.flight_file import Source, read, save_flight

# Written by the first release. It must never be edited: every later one has to read it.
SAMPLE = Path(__file__).parents[1] / "data" / "flight-v1.json"
ANY_CAMERA = rz.Camera((9, 9, 9))


@pytest.fixture
def world():
    return rz.Scene([rz.Object(rz.load("cube"), velocity=(1, 0, 0))])


def posed(flight, world, seconds):
    return flight.pose(world.at(seconds), ANY_CAMERA, seconds)


def test_version_1_plays_as_it_was_recorded(world):
    flight, source = read(SAMPLE)
    assert source == (("cube",), {"color": "yellow", "size": [320, 200]})
    assert flight.duration == 3
    scene, camera = posed(flight, world, 0.25)
    assert camera == rz.Camera((0.5, 0, 9.5), lens=rz.Perspective(90))
    assert [item.position for item in scene.objects] == [(5.25, 0, 0)]
    assert [posed(flight, world, time)[1].lens for time in (1.99, 2, 2.5, 2.75, 3, 99)] == [
        rz.Perspective(90),
        rz.Orthographic(4),
        rz.Oblique(4, width=8, k=0.5, angle=30),
        rz.Perspective(focal=200, keystone=True, near=1, far=50),
        *[rz.Pinhole(300, 310, 160, 100)] * 2,
    ]


@pytest.mark.parametrize(("seconds", "x", "z"), [(0.75, 5.75, 4), (1.2, 6, -1), (1.9, 6, -1)])
def test_objects_and_shots_follow_the_recorded_clock_through_a_pause(world, seconds, x, z):
    cube, shot = posed(rz.load_flight(SAMPLE), world, seconds)[0].objects
    assert cube.position == approx((x, 0, 0))
    assert shot.mesh.bounds == approx(np.array([(0, -1, z), (2, 1, z)]))


def test_frames_agree_at_any_rate_and_size_and_follow_the_switches(world):
    flight = pickle.loads(pickle.dumps(rz.load_flight(SAMPLE)))
    slow = rz.Animation(world, motion=flight, size=(160, 100), fps=4)
    fast = rz.Animation(world, motion=flight, size=(320, 200), fps=60)
    assert (len(slow), len(fast)) == (12, 180)
    assert len(slow.trace(3).visible) >= 4
    assert fast.trace(45).visible == approx(2 * slow.trace(3).visible, abs=0.01)
    styles = [slow.trace(n).style for n in (3, 4, 8)]
    assert [(style.hidden, style.edges) for style in styles] == [
        ("hide", "all"),
        ("dashed", "all"),
        ("dashed", "feature"),
    ]


def test_a_cut_to_the_far_side_does_not_pass_through_the_target(world):
    front, back = rz.Camera((0, 0, 5)), rz.Camera((0, 0, -5))
    flight = rz.Flight([rz.Moment(0, 0, front), rz.Moment(1, 1, back)])
    assert [posed(flight, world, time)[1] for time in (0.5, 1)] == [front, back]


def test_saving_keeps_every_bit_and_finds_the_model_from_the_new_folder(tmp_path):
    flight, source = read(SAMPLE)
    assert rz.save_flight(flight, tmp_path / "a.json", source).read_text() == SAMPLE.read_text()
    numbers = np.random.default_rng(1).normal(size=(20, 3, 3))
    flight = rz.Flight([rz.Moment(n / 7, n / 3, rz.Camera(*v)) for n, v in enumerate(numbers)])
    (model := tmp_path / "a b.obj").touch()
    path = rz.save_flight(flight, tmp_path / "out" / "b.json", Source((str(model),)))
    assert read(path) == (flight, (("../a b.obj",), {}))


@pytest.mark.parametrize("fps", [10, 60])
def test_a_replay_of_numbered_models_has_the_windows_pace_and_the_flights_length(tmp_path, fps):
    for n in range(90):
        (tmp_path / f"step_{n}.obj").write_text(f"v 0 0 0\nv {n + 1} 1 1\nl 1 2\n")
    flight = rz.Flight([rz.Moment(time, time, ANY_CAMERA) for time in (0, 2)])
    source = rz.load_scene(tmp_path / "step_%d.obj").source
    replay = rz.load_scene(save_flight(flight, tmp_path / "a.json", source), fps=fps).animation
    assert len(replay) == 2 * fps
    assert replay.moment(fps)[0].bounds[1, 0] == 31


def test_meshes_that_change_go_by_the_recorded_clock():
    clocks = [(0, 5), (2, 7), (4, 7)]  # It began late, and time was then stopped.
    flight = rz.Flight([rz.Moment(time, clock, ANY_CAMERA) for time, clock in clocks])
    growing = rz.Animation(
        lambda t: rz.Mesh.from_segments([[(0, 0, 0), (t, 1, 1)]]), motion=flight, fps=1
    )
    assert [growing.moment(n)[0].bounds[1, 0] for n in range(4)] == [5, 6, 7, 7]


@pytest.mark.parametrize("name", ["step_%d.obj", "ship"])
def test_a_flight_finds_numbered_models_and_bundled_ones_again(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("ship").mkdir()  # A folder does not hide the bundled model.
    for n in 1, 2:
        Path(f"step_{n}.obj").write_text(f"v 0 0 0\nv {n} 1 1\nl 1 2\n")
    setup = rz.load_scene(name)
    replay = rz.load_scene(save_flight(rz.load_flight(SAMPLE), "out/a.json", setup.source))
    for seconds in 0, 1:
        assert np.array_equal(replay.scene.at(seconds).bounds, setup.scene.at(seconds).bounds)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(tmp_path, encoding):
    text = json.dumps(json.loads(SAMPLE.read_text()), indent=2, sort_keys=True)
    (path := tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert rz.load_flight(path) == rz.load_flight(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2, "new": 1', "version 1, not 2"),
        ('"format": "rasterizer-flight",', "", "not a recorded flight.*format"),
        ("\n]\n}", "", "truncated"),
        ('"eye":[2.0', '"eyes":[2.0', r"eyes.*moments\[1\]"),
        ("[2.0,0.0,8.0]", "[0,0,0]", r"moments\[1\]: eye and target"),
        ("[2.0,0.0,8.0]", "[1e999,0,0]", r"range.*moments\[1\]"),
        ('"eye":[0.0,0.0,10.0],', "", "first moment needs an eye"),
        ('"time":2.5', '"time":1.5', "times must rise"),
        ('"fov":90.0', '"fov":190', r"moments\[0\]: fov"),
        ('"dashed"', '"dotted"', r"switches\[0\]: hidden must be one of"),
        ('"hidden"', '"hiden"', r"switches\[0\]: a switch's name .* edges, not 'hiden'"),
        ("[0,0,255,255]", "[0,0,256,255]", "color"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, old, new, message):
    (path := tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(rz.RasterizerError, match=rf"bad\.json: .*{message}"):
        rz.load_flight(path)


def test_a_slip_of_syntax_is_refused_by_its_line(tmp_path):
    lines = SAMPLE.read_text().replace("yellow", "\N{YELLOW HEART}" * 99).splitlines()
    lines[-4] = lines[-4].replace(":", "=", 1)
    (path := tmp_path / "bad.json").write_text("\n".join(lines), "utf-8")
    with pytest.raises(rz.RasterizerError, match=rf"bad\.json:{len(lines) - 3}: .*expected ':'$"):
        rz.load_flight(path)


def test_a_recording_brings_its_scene_and_settings_and_flags_override_them():
    setup = rz.load_scene(SAMPLE, time=1.5)
    assert [item.name for item in setup.scene.objects] == ["cube"]
    assert (setup.size, setup.style.color) == ((320, 200), "yellow")
    assert setup.animation.trace(0).style.hidden == "dashed"
    setup = rz.load_scene("ship", SAMPLE, size=(64, 48), hidden="dim")
    assert [item.name for item in setup.scene.objects] == ["ship"]
    last = setup.animation.trace(89)
    assert (last.size, last.style.hidden, last.style.edges) == ((64, 48), "dim", "feature")


@pytest.mark.parametrize(
    "figure", [{"explode": 0.5}, {"highlight": ["cabin"]}, {"section": "z=0", "view": "back"}]
)
def test_a_recording_shows_the_figure_that_the_window_did(tmp_path, figure):
    shown, flight = rz.load_scene("lander", size=(96, 64), **figure), rz.load_flight(SAMPLE)
    replay = rz.load_scene(save_flight(flight, tmp_path / "a.json", shown.source))
    expected = rz.Animation(shown.scene, motion=flight, size=(96, 64))
    assert replay.render().pixels.tolist() == expected.render(0).pixels.tolist()


def test_a_flight_replaces_a_scene_files_motion_and_length(tmp_path):
    text = "version = 1\n[[objects]]\nmodel = 'cube'\n[motion]\nturntable = 9\nframes = 5"
    (path := tmp_path / "scene.toml").write_text(text)
    setup = rz.load_scene(path, flight=SAMPLE, fps=10)
    assert (setup.motion, len(setup)) == (rz.load_flight(SAMPLE), 30)
    with pytest.raises(rz.RasterizerError, match="fov cannot be used with a flight"):
        rz.load_scene(path, flight=SAMPLE, fov=50)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"cube"', "", "names no models"),
        ('"cube"', '"gone.obj"', "gone.obj"),
        ("[320,200]", '"big"', r"bad\.json: settings.*size"),
    ],
)
def test_a_recording_with_a_bad_source_says_so(tmp_path, old, new, message):
    (path := tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(rz.RasterizerError, match=message):
        rz.load_scene(path)


@pytest.mark.parametrize("step", [rz.Input("w"), (1, "w"), (rz.Input("w"), 1), (1,)])
def test_a_step_of_the_wrong_form_is_shown_the_right_one(step):
    with pytest.raises(rz.RasterizerError, match=r"must be \(seconds, Input\)"):
        rz.ScriptedFlight([step])
