"""Scene files: what each key means, how settings override them, and how bad ones are refused."""

import re
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plates import written

import rasterizer as rz
from rasterizer import limits
from rasterizer.config import keys, schema

STORED = Path(__file__).parents[1] / "data" / "scenes-v1"
CUBE = 'version = 1\n[[objects]]\nmodel = "cube"\n'


@pytest.fixture
def load(tmp_path):
    """Load a scene file with this text or these bytes."""

    def load(text, **flags):
        path = tmp_path / "scene.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return rz.load_scene(path, **flags)

    return load


def stored(name, **flags):
    return rz.load_scene(STORED / f"{name}.toml", **flags)


def test_version_1_objects():
    ship, part, box, grid, axes, segments, mesh = stored("objects").scene.objects
    moves = {"velocity": (0, 0, 1.5), "spin": (0, 90, 0)}
    placed = {"position": (1, 2, 3), "rotation": (10, 20, 30), "scale": (1, 2, 1)}
    assert ship == rz.Object(ship.mesh, name="leader", color="teal", width=2, **placed, **moves)
    assert len(ship.mesh.edges) == 36
    assert (part.name, part.mesh.bounds.tolist()) == ("right", [[1, 0, 0], [5, 1, 4]])
    assert (box.mesh.bounds[1].tolist(), box.scale) == ([0.5, 1, 1.5], (2, 2, 2))
    assert box.color == (255, 0, 0, 128)
    assert (grid.mesh.bounds.tolist(), len(grid.mesh.edges)) == ([[-2, -1, -1], [2, 1, -1]], 14)
    assert axes.mesh.bounds.tolist() == [[0, 0, 0], [3, 3, 3]]
    assert segments.mesh.vertices[segments.mesh.edges].reshape(-1, 6).tolist() == [
        [0, 0, 0, 1, 1, 1],
        [1, 1, 1, 2, 0, 0],
    ]
    assert (mesh.mesh.face_count, len(mesh.mesh.edges)) == (1, 4)


def test_version_1_style_and_picture():
    setup = stored("objects")
    lines = {"color": "#123", "width": 1.5, "antialias": False, "dots": 2, "depth_cue": 0.25}
    edges = {"edges": "silhouette,crease", "crease_angle": 45, "outline_width": 3}
    hidden = {"hidden": "dashed", "hidden_color": "gray", "hidden_width": 0.5, "dash": (6, 3)}
    assert setup.style == rz.Style(background="transparent", **lines, **edges, **hidden)
    assert setup.size == (120, 100)
    more = {"contours": 3, "contour_axis": (1, 0, 0), "depth_range": (1, 9)}
    more |= {"fill": "part", "shading": True}
    assert stored("technical").style == rz.Style.theme("technical", tangent_width=0.5, **more)
    assert (stored("sheet").views, stored("sheet").units_per_mm) == (("front", "side"), 0.1)
    assert stored("opencv").render().pixels.tolist() == [[[255, 0, 0, 255], [0, 0, 255, 255]]]


def test_version_1_cameras():
    lens = rz.Perspective(40, keystone=True, near=0.1, far=500)
    aim = {"azimuth": 30, "elevation": 20, "zoom": 1.5, "target": (0, 1, 0), "up": "y"}
    matrix = [[500, 0, 2], [0, 510, 1], [0, 0, 1]]
    expected = {
        "objects": rz.View("iso", **aim, lens=lens, stage=(0.5, 0.7), viewport=(10, 10, 100, 80)),
        "steps": rz.View(eye=(0, 1, 9), target=(0, 1, 5), up="y", lens=rz.Perspective(focal=250)),
        "oblique": rz.View("front", lens=rz.Oblique(4, width=5, k=1, angle=30)),
        "flat": rz.Camera2D((7.5, 5), 15, 10, 2),
        "bounds": rz.Camera2D((240, 160), 480, 320),
        "opencv": rz.Camera.from_opencv(matrix, (0.1, 0.2, 0.3), (0, 1, 9)),
    }
    assert {name: stored(name).camera for name in expected} == expected


def test_version_1_motions():
    turning, path, steps = stored("objects"), stored("keyframes"), stored("steps")
    assert (turning.motion, turning.fps, turning.frames) == (rz.Turntable(2), 24, 12)
    assert (turning.time, steps.time) == (0.25, 0.5)
    last = rz.Keyframe(1.5, (9, 0, 0), (0, 1, 0), up=(0, 1, 1), fov=50)
    assert (path.motion, len(path)) == (rz.CameraPath([rz.Keyframe(0), last], loop=True), 60)
    shots = {"shot_speed": 7, "shot_size": 0.5, "shot_color": "gold"}
    held = {"walk": True, "height": 1, "ground": (-9, 9, -8, 8)}
    controller = rz.FirstPerson(speed=3, sensitivity=(0.5, 0.25), **held, **shots)
    script = [(1, rz.Input("w d", mouse=(10, 20), fire=True)), (2, rz.Input("s"))]
    assert (steps.motion, steps.controller) == (rz.ScriptedFlight(script, controller), controller)
    assert stored("flight").motion == rz.load_flight(STORED.parent / "flight-v1.json")


def test_every_key_is_in_a_stored_file_and_in_the_manual():
    samples = "".join(path.read_text() for path in STORED.parent.glob("scenes-v*/*.toml"))
    manual = (STORED.parents[2] / "docs" / "scene-files.md").read_text()
    for table in schema.STRUCTS.values():
        for key in table.__struct_fields__:
            assert re.search(rf"\b{key}( =|\])", samples), key
            assert re.search(rf"[`\[]{key}[`\]]", manual), key


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: f"# caf\N{LATIN SMALL LETTER E WITH ACUTE}\n{text}".encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, saved):
    assert load(saved(CUBE + "[camera]\nfov = 40\n")).camera.lens == rz.Perspective(40)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (f"{CUBE}width =\xa02", "toml:4: .*one is not a plain space"),
        (f"{CUBE}\u3000width = 2", "toml:4: .*one is not a plain space"),
    ],
)
def test_a_fault_that_an_editor_does_not_show_is_named(load, saved, message):
    with pytest.raises(rz.RasterizerError, match=message):
        load(saved)


def test_a_value_that_is_not_utf8_still_opens_and_is_named(load, caplog):
    assert len(load(f"# für\n{CUBE}".encode("cp1252")).scene.objects) == 1
    assert not caplog.messages
    assert len(load(f'# für\n{CUBE}name = "Tür"'.encode("cp1252")).scene.objects) == 1
    (message,) = caplog.messages
    assert "toml:5: it is not UTF-8, so some letters are lost" in message


def test_paths_are_relative_to_the_file_and_a_model_is_read_once(tmp_path, monkeypatch):
    (tmp_path / "scenes").mkdir()
    for decoy in ("parts.obj", "scenes/cube.obj", "ship"):
        shutil.copy(STORED / "parts.obj", tmp_path / decoy)
    names = ["../parts.obj", r"..\parts.obj", tmp_path / "parts.obj", "ship", "cube.obj"]
    tables = "".join(f"[[objects]]\nmodel = '{name}'\n" for name in names)
    (tmp_path / "scenes" / "A.TOML").write_text(f"version = 1\n{tables}")
    monkeypatch.chdir(tmp_path)
    meshes = [item.mesh for item in rz.load_scene("scenes/A.TOML", "parts.obj").scene.objects]
    assert [len(mesh.edges) for mesh in meshes] == [6, 6, 6, 36, 6, 6]
    assert meshes[0] is meshes[1] is meshes[2] is meshes[5]


def test_coloured_parts_stay_together_when_the_model_is_turned_and_scaled(load):
    text = f"version = 1\n[[objects]]\nmodel = '{STORED / 'parts.obj'}'\nposition = [1, 2, 3]\n"
    text += "rotation = [20, 50, 80]\nscale = [1, 2, -3]\n[camera]\neye = [9, 9, 30]\n"
    whole, parts = load(text), load(text, color_by="part")
    assert len({item.color for item in parts.scene.objects}) == 2
    ends = [np.sort(setup.trace().visible.reshape(-1, 2), axis=0) for setup in (whole, parts)]
    assert ends[0] == pytest.approx(ends[1])


PLACED = {"eye": (0, 0, 9), "target": (0, 0, 0)}


@pytest.mark.parametrize(
    ("table", "flags", "camera"),
    [
        ("focal = 200\nnear = 1", {"fov": 50}, rz.View(lens=rz.Perspective(50, near=1))),
        ("fov = 50\nkeystone = true", {"ortho": True}, rz.View(lens=rz.Orthographic())),
        ("oblique = 1\northo_height = 3", {"ortho": True}, rz.View(lens=rz.Orthographic(3))),
        ("ortho_height = 3", {"focal": 9}, rz.View(lens=rz.Perspective(focal=9))),
        ("keystone = true", {"keystone": False}, rz.View()),
        ("eye = [0, 0, 9]\nfar = 10", {"view": "top"}, rz.View("top")),
        ("azimuth = 9\nzoom = 2", {"view": "top"}, rz.View("top", zoom=2)),
        ("view = 'top'", {"azimuth": 9}, rz.View("top", azimuth=9)),
        ("view = 'top'\ntarget = [0, 0, 0]", {"eye": (0, 0, 9)}, rz.View(**PLACED)),
        ("eye = [0, 0, 9]\nyaw = 5", {"target": (0, 0, 0)}, rz.View(**PLACED)),
        ("eye = [0, 0, 9]\ntarget = [1, 1, 1]", {"pitch": 0}, rz.View(**PLACED, up="y")),
        ("bounds = [0, 1, 0, 1]", {"view": "top"}, rz.View("top")),
        ("fov = 50\nview = 'top'", {"bounds": (0, 2, 0, 4)}, rz.Camera2D((1, 2), 2, 4)),
    ],
)
def test_a_setting_replaces_the_choice_that_it_conflicts_with(load, table, flags, camera):
    if isinstance(camera, rz.View) and camera.lens is None:
        camera = rz.View(**vars(camera) | {"lens": rz.Perspective()})
    assert load(f"{CUBE}[camera]\n{table}", **flags).camera == camera


def test_a_theme_replaces_the_files_colours_but_not_its_lines(load):
    style = load(CUBE + "[style]\ncolor = 'red'\nwidth = 3", theme="paper").style
    assert style == rz.Style.theme("paper", width=3)


def test_settings_override_a_motion():
    assert stored("keyframes", view="top").motion is None
    assert stored("keyframes", still=True).motion is None
    turning = stored("keyframes", turntable=15)
    assert (turning.motion, len(turning)) == (rz.Turntable(0.5), 15)
    fixed = stored("keyframes", ortho=True, target=(1, 1, 1)).motion.keyframes[1]
    assert fixed == rz.Keyframe(1.5, (9, 0, 0), up=(0, 1, 1))
    assert len(stored("objects", duration=2)) == 48
    assert stored("sheet", view="top").views == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": the file is empty"),
        ("[[objects]]", ": version is missing"),
        ("version = 2\nnews = 1", ": version is 2, but this release reads version 1: upgrade"),
        ("version = '1'", ": version: expected a whole number, got text in quotes"),
        ("version = 1", ": objects is missing"),
        ("version = 1\nobjects = []", ": objects is empty"),
        ("version = 1\n[objects]", ": objects must be a list of tables"),
        ("version = 1\nfov = 3", ": fov is an unknown key: it belongs under [camera]"),
        ("version = 1\n[[object]]", ": object is an unknown key: did you mean objects?"),
        ("version = 1\n\nx = red\n", ":3: not valid TOML: invalid value in 'x = red'"),
        ("version = 1\nx = [1,\n", ":2: not valid TOML"),
        ("version = 1\nx = 1,5\n", ":2: not valid TOML"),
        (b"\x89PNG\r\n\x1a\n\0\0", ":1: not valid TOML"),
        ("x = " + "9" * 5000, ": a number has too many digits"),
        ("x = " + "[" * 100_000, ": it is nested far deeper"),
        ("\n" + "a.'b'." * 100_000 + "c = 1", ":2: it is nested far deeper"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_document_is_refused(load, tmp_path, text, message):
    with pytest.raises(rz.RasterizerError) as error:
        load(text)
    assert str(error.value).startswith(f"{tmp_path / 'scene.toml'}{message}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colour = 'red'", "objects[0].colour is an unknown key: did you mean color?"),
        ("color = 'rde'", "objects[0].color must be a CSS colour"),
        ("position = [1, 2]", "objects[0].position: expected a list of length 3"),
        ("position = [1, nan, 2]", "objects[0]: each part of position must be a finite number"),
        ("width = 1e-320", "objects[0].width must be from 1e-100"),
        ("scale = 0", "objects[0].scale must not be 0"),
        ("shape = 'box'", "objects[0]: give one of model, shape, segments or vertices, not model"),
        ("step = 2", "objects[0].step goes with grid, not with model"),
        ("parts = []", "part must be one of cube, but the list is empty"),
        ("[picture]\nviews = []", "iso, side, but the list is empty"),
        ("parts = ['lid']", "part must be one of cube, not 'lid'"),
        ("[[objects]]\nshape = 'ball'", "objects[1].shape must be one of box, grid, axes"),
        ("[[objects]]\nshape = 'grid'\nstep = 1e-9", "objects[1]: a step of 1e-09 takes this grid"),
        ("[[objects]]\nmodel = 'gone.obj'", "gone.obj: no such file"),
        ("[[objects]]\nmodel = 'scene.toml'", "scene.toml: not a model"),
        ('[[objects]]\nmodel = "a\\tb.obj"', "write paths with /"),
        ("[[objects]]\nvertices = [[0, 0, 0]]\nedges = [[0, 1]]", "objects[1]"),
        (
            "[[objects]]\nsegments = [[0, 0, 0]]",
            "objects[1].segments[0]: expected a list of length",
        ),
        ("edges = [[0, 0, 0, 1, 1, 1]]", "rows of coordinates go in segments"),
        ("[camera]\nfvo = 3", "camera.fvo is an unknown key: did you mean fov?"),
        ("[camera]\nposition = [1, 2, 3]", "camera.position is an unknown key: did you mean eye?"),
        ("[camera]\nfov = '30'", "camera.fov: expected a number, got text in quotes"),
        ("[camera]\nfov = 200", "camera.fov must be between 0 and 180"),
        ("[camera]\nfov = 20\nfocal = 9", "camera.fov and focal cannot be used together"),
        ("[camera]\nview = 'up'", "camera.view must be one of front, back"),
        ("[camera]\nyaw = 9", "camera.yaw needs eye too"),
        ("[camera]\neye = [1, 1, 1]\ntarget = [1, 1, 1]", "camera.eye and target are both"),
        ("[camera]\northo_height = 0", "camera.ortho_height must be above 0"),
        ("[camera]\nbounds = [1, 0, 0, 1]", "camera.bounds must be left, right, bottom, top"),
        ("[camera]\ncamera_matrix = [1, 2]", "camera.camera_matrix must be 4 or 9 numbers"),
        ("[camera]\ncamera_matrix = [1, 0, 0, 0, 1, 0, 5, 5, 1]", "camera.camera_matrix must end"),
        ("[style]\nhidden = true", "style.hidden: expected text in quotes, got true or false"),
        ("[style]\ntheme = 'pink'", "style.theme must be one of dark, paper"),
        ("[controller]\nspeed = -1", "controller.speed must be above 0"),
        ("[motion]\nturntable = 0", "motion.turntable must be a whole number from 1"),
        ("[motion]\nduration = 1e9", "motion.duration 1e+09 at 30 fps is past the limit"),
        ("[motion]\nturntable = 4\nframe = 4", "motion.frame must be from 0 to 3"),
        ("[motion]\nkeyframes = [{ fov = 9 }]", "motion.keyframes[0].time is missing"),
        ("[motion]\nkeyframes = [{ time = 0, fov = 0 }]", "motion.keyframes[0].fov must be"),
        ("[motion]\nkeyframes = [{ time = 0 }]", "motion.keyframes: a camera path needs"),
        ("[motion]\nsteps = [{ seconds = 1, keys = 'q' }]", "motion.steps[0]: each of keys must"),
        ("[motion]\nflight = 'gone.json'", "motion.flight: "),
        ("[picture]\nover = 'gone.png'", "picture.over: "),
        ("[picture]\nsize = [99999, 1]", "picture.size 99999x1 is past the limit"),
        ("[picture]\nviews = ['up']", "picture: each of views must be one of"),
    ],
)
def test_a_bad_key_or_value_is_named_with_its_file(load, tmp_path, text, message):
    with pytest.raises(rz.RasterizerError, match=re.escape(message)) as error:
        load(CUBE + text)
    assert error.value.path == tmp_path / "scene.toml"


def test_limits_are_checked_before_the_work(load, monkeypatch):
    monkeypatch.setattr(limits, "VERTICES", 20)
    with pytest.raises(rz.RasterizerError, match=r"objects\[2\]: 24 vertices is past the limit"):
        load(CUBE + "[[objects]]\nmodel = 'cube'\n" * 2)
    with pytest.raises(rz.RasterizerError, match="past the limit of 16,777,216 for a scene file"):
        load(b" " * (limits.SCENE_FILE_BYTES + 1))


def test_a_picture_in_memory_can_be_drawn_over():
    assert rz.load_scene("cube", over=np.zeros((7, 9), np.uint8)).render().size == (9, 7)


def test_an_unknown_setting_or_an_input_that_is_no_path_is_refused():
    with pytest.raises(rz.RasterizerError, match="must be a str or a Path, not list"):
        rz.load_scene(["cube"])
    with pytest.raises(rz.RasterizerError, match="colour is not a setting: did you mean color"):
        rz.load_scene("cube", colour="red")


_NUMBERS = st.sampled_from(
    ["0", "1", "-1", "2.5", "90", "1e-320", "1e99", "1e308", "nan", "9" * 30]
)
_LISTS = st.lists(_NUMBERS, max_size=4).map(lambda items: f"[{', '.join(items)}]")
_VALUES = _NUMBERS | _LISTS | st.sampled_from(["''", "'z'", "true", "false", "{}", "[[]]", "[{}]"])


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    return shutil.copytree(STORED.parent, tmp_path_factory.mktemp("stored") / "data") / STORED.name


@settings(max_examples=200)
@given(st.sampled_from(sorted(STORED.glob("*.toml"))), st.data())
def test_any_value_for_any_key_loads_or_gets_a_message(copies, sample, data):
    text = sample.read_text()
    places = list(re.finditer(r'(?<== )(\[\[.*\]\]|\[[^][{\n]*\]|"[^"]*"|[\w.-]+)', text))
    start, end = data.draw(st.sampled_from([place.span() for place in places]))
    text = text[:start] + data.draw(_VALUES) + text[end:]
    assert tomllib.loads(text)
    (path := copies / sample.name).write_text(text)
    with suppress(rz.RasterizerError):
        assert len(rz.load_scene(path)) >= 1


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("color = #ff0000", 'write values as in 0.5, "red", true'),
        ("width = .5", "write values as in 0.5"),
        (r'name = "models\ship.obj"', "write paths with /"),
        (r'name = "C:\Users\ship.obj"', "write paths with /"),
        ("[motion]\nframes = 2.0", "expected a whole number, got a number with a decimal point"),
        ("[camera]\noblique = 'cabin'", "camera.oblique must be one of cavalier, cabinet"),
    ],
)
def test_a_common_slip_gets_advice(load, line, advice):
    with pytest.raises(rz.RasterizerError, match=advice):
        load(CUBE + line)


def test_an_oblique_lens_goes_by_the_names_that_its_flag_takes(load):
    assert load(CUBE + "[camera]\noblique = 'cavalier'").camera.lens == rz.Oblique(k=1)


@pytest.mark.parametrize("name", keys.KEYWORDS)
def test_a_keyword_of_the_wrong_type_gets_a_message(name):
    for value in object(), [object()], {"a": 1j}, [{"a": 1}], b"x":
        with pytest.raises(rz.RasterizerError):
            rz.load_scene("cube", **{name: value})


def test_version_1_page():
    setup = rz.load_scene(STORED / "page.toml")
    assert setup.scene.bounds.tolist() == [[-30, -10, -40], [20, 10, 40]]
    (block,) = setup.scene.objects
    assert (block.edges, block.hidden, block.dots, block.fill) == ("feature", "dim", 2, "white")
    drawing = setup.trace()
    assert drawing.size == (1654, 1169)
    assert set(written(drawing)) >= {"Block", "2020-02-02", "1:1", "FIRST ANGLE", "80", "50", "20"}


def test_version_1_figure():
    animation = rz.load_scene(STORED / "figure.toml").animation
    scenes = [animation.moment(n)[0] for n in range(len(animation))]
    assert scenes[0].bounds == pytest.approx(np.array([[-1, -0.5, -0.5], [1, 0.5, 0.25]]))
    widths = [np.ptp(scene.bounds[:, 0]) for scene in scenes]
    assert widths == pytest.approx(2 + (widths[-1] - 2) * np.minimum(np.arange(8) / 4, 1))
    colors = {item.name: item.color for item in scenes[0].objects}
    assert widths[-1] > 2 and colors["left"] != colors["right"]


def test_version_1_values():
    setup = rz.load_scene(STORED / "values.toml")
    pixels = setup.render().pixels[..., :3]
    assert pixels[[50, 50, 80], [33, 66, 50]].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
    assert setup.trace().visible[..., 1].max() == pytest.approx(50 + 40 * (1 + 0.5 * 0.4**2))
