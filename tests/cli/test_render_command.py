"""`rasterizer render`, against the Python calls that it stands for."""

import io
import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import rasterizer as rz
from rasterizer.cli import group
from rasterizer.cli.render import command
from rasterizer.config import schema

SIZE = (96, 72)
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
TWO_PARTS = f"o left\n{TRIANGLE}o right\nv 2 0 0\nv 3 0 0\nv 2 1 1\nf 4 5 6\n"


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Run the command in `tmp_path` and this process. Gives what it printed, or raises."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        size = [] if re.search("--size|--over", line) else ["--size", "96x72"]
        result = CliRunner().invoke(group, ["render", *size, *shlex.split(line)])
        if result.exit_code:
            refused = isinstance(result.exception, SystemExit)
            raise rz.RasterizerError(result.stderr) if refused else result.exception
        return result.stdout_bytes

    return run


def pixels(source):
    return np.asarray(
        Image.open(io.BytesIO(source) if isinstance(source, bytes) else source).convert("RGBA")
    )


def same(source, frame):
    assert len(np.unique(frame.pixels.reshape(-1, 4), axis=0)) > 1, "nothing was drawn"
    return np.array_equal(pixels(source), frame.pixels)


def written():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())


CAMERAS = {
    "": None,
    "--view TOP": rz.View("top"),
    "--azimuth -60 --elevation -20 --zoom 1.5": rz.View(azimuth=-60, elevation=-20, zoom=1.5),
    "--eye -10,8,15 --target -1,0,0": rz.Camera((-10, 8, 15), (-1, 0, 0)),
    "--eye '(-10, 8, 15)' --target '0 0 0' --up -z": rz.Camera((-10, 8, 15), up="-z"),
    "--up 1,1,0 --stage 0.5,0.7": rz.View(up=(1, 1, 0), stage=(0.5, 0.7)),
    "--eye 0,5,20 --yaw 175 --pitch 12 --distance 9": rz.Camera.from_yaw_pitch(
        (0, 5, 20), 175, 12, distance=9
    ),
    "--viewport 10,5,60,40": rz.View(viewport=(10, 5, 60, 40)),
    "--fov 70 --keystone": rz.View(lens=rz.Perspective(70, keystone=True)),
    "--focal 60 --near 3 --far 9": rz.View(lens=rz.Perspective(focal=60, near=3, far=9)),
    "--ortho": rz.View(lens=rz.Orthographic()),
    "--ortho-height 9 --ortho-width 20": rz.View(lens=rz.Orthographic(9, width=20)),
    "--oblique cavalier --oblique-angle 30": rz.View("front", lens=rz.Oblique(k=1, angle=30)),
    "--center -1,0 --extent 8x6 --zoom 2": rz.Camera2D((-1, 0), 8, 6, 2),
    "--bounds -4,4,-2,4": rz.Camera2D.from_bounds(-4, 4, -2, 4),
    "--camera-matrix 90,80,40,30 --rvec -2,0.5,0 --tvec 0,0,12": rz.Camera.from_opencv(
        [[90, 0, 40], [0, 80, 30], [0, 0, 1]], (-2, 0.5, 0), (0, 0, 12)
    ),
}
STYLES = {
    "--theme blueprint --color gold": rz.Style.theme("blueprint", color="gold"),
    "--color 255,200,0,128 --background 0a2f4f": rz.Style(color="#ffc80080", background="#0a2f4f"),
    "--background transparent --width 3": rz.Style(background="transparent", width=3),
    "--no-antialias --dots 4 --depth-cue 0.8": rz.Style(antialias=False, dots=4, depth_cue=0.8),
    "--edges silhouette,crease --crease-angle 70 --outline-width 3": rz.Style(
        edges="silhouette,crease", crease_angle=70, outline_width=3
    ),
    "--hidden dashed --hidden-color red --hidden-width 2 --dash 3,4": rz.Style(
        hidden="dashed", hidden_color="red", hidden_width=2, dash=(3, 4)
    ),
}


@pytest.mark.parametrize("flags", [*CAMERAS, *STYLES])
def test_flags_draw_what_the_python_call_draws(render, flags):
    expected = rz.render(rz.load("ship"), CAMERAS.get(flags), STYLES.get(flags), size=SIZE)
    assert same(render(f"ship {flags} -o -"), expected)


def test_flags_keys_and_fields_share_their_names():
    flags = {param.name for param in command.params}
    style = {field.name for field in fields(rz.Style)}
    assert style | {"theme"} == set(schema.TABLES["style"].__struct_fields__)
    assert {field.name for field in fields(rz.View)} - {"name", "lens"} <= flags
    for name in ("camera", "style", "motion", "picture"):
        assert set(schema.TABLES[name].__struct_fields__) - flags <= {"keyframes", "loop", "steps"}


def test_several_models_make_one_scene(render):
    Path("far.obj").write_text("v 9 0 0\nv 9 5 0\nl 1 2\n")
    scene = rz.Scene([rz.load("ship"), rz.load("far.obj")])
    assert same(render("ship far.obj -o -"), rz.render(scene, size=SIZE))


def test_parts_are_selected_and_coloured(render):
    Path("two.obj").write_text(TWO_PARTS)
    mesh = rz.load("two.obj")
    assert same(render("two.obj --parts right -o -"), rz.render(mesh.select("right"), size=SIZE))
    assert same(render("two.obj --color-by part -o -"), rz.render(rz.colored(mesh), size=SIZE))


def test_a_sheet(render):
    ship, size = rz.load("ship"), (200, 150)
    assert same(render("ship --sheet --size 200x150 -o -"), rz.draw(rz.sheet(ship, size=size)))
    render("ship --views top,side --up z --size 200x150 --units-per-mm 0.1 -o a.svg")
    expected = rz.sheet(ship, ["top", "side"], size=size, up="z").svg(units_per_mm=0.1)
    assert Path("a.svg").read_text() == expected


def test_true_scale_sets_the_page(render):
    page = render("cube --view top --ortho-height 3 --units-per-mm 0.1 --format svg -o -")
    assert b'width="40mm" height="30mm"' in page


def test_a_photograph_sets_the_size_and_shows_through(render):
    Image.new("RGB", (50, 40), "navy").save("photo.png")
    expected = rz.render(rz.load("cube"), size=(50, 40), over="photo.png")
    assert same(render("cube --over photo.png -o -"), expected)


@pytest.mark.parametrize(
    ("line", "said", "files"),
    [
        ("ship", "output/ship.png", ["output/ship.png"]),
        ("ship --format svg -o new/", "new/ship.svg", ["new/ship.svg"]),
        ("ship --sheet -o %02d.png", "%02d.png", ["00.png"]),
        ("ship -o .", "ship.png", ["ship.png"]),
        ("ship -o a/b/C.JPG", "a/b/C.JPG", ["a/b/C.JPG"]),
        ("ship --turntable 2 --format gif", "output/ship.gif (2 frames)", ["output/ship.gif"]),
        (
            "ship cube --turntable 2",
            "output/ship_%04d.png (2 frames)",
            ["output/ship_0000.png", "output/ship_0001.png"],
        ),
        ("ship --turntable 2 -o {frame}.svg", "{frame}.svg (2 frames)", ["0.svg", "1.svg"]),
    ],
)
def test_where_the_output_goes(render, line, said, files):
    assert render(line).decode().replace(os.sep, "/").strip() == f"Wrote {said}"
    assert written() == files


def test_a_models_name_is_not_read_as_a_frame_number(render):
    Path("50%d{frame}.obj").write_text(TRIANGLE)
    render("50%d{frame}.obj")
    assert written()[1:] == ["output/50_d_frame_.png"]


def test_any_frame_can_be_drawn_alone(render):
    render("ship --turntable 8 --fps 4 -o %d.png")
    assert len({pixels(f"{n}.png").tobytes() for n in range(8)}) == 8
    for flags in ("--fps 4 --frame 3", "--fps 4 --time 0.75", "--duration 8 --time 3"):
        assert same(render(f"ship --turntable 8 {flags} -o -"), rz.Frame("3.png"))
    assert b"8 kept from before" in render("ship --turntable 8 --fps 4 -o %d.png --resume")


def test_a_duration_is_the_time_that_a_turntable_takes(render):
    movie = Image.open(io.BytesIO(render("ship --turntable 5 --duration 2 --format gif -o -")))
    assert (movie.n_frames, movie.info["duration"]) == (5, 400)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("victim", "line"),
    [
        ("model.obj", "cube model.obj -o 0.png"),
        ("model.obj", "scene.toml --sheet -o 0.png"),
        ("model.obj", "scene.toml --turntable 2 -o %d.png"),
        ("scene.toml", "scene.toml -o 0.png"),
        ("photo.png", "cube --over photo.png -o 0.png"),
        ("flight.json", "cube --flight flight.json --frame 0 -o 0.png"),
    ],
)
def test_no_output_replaces_an_input(render, request, link, victim, line):
    if link is os.symlink:
        request.getfixturevalue("symlinks")
    Path("model.obj").write_text(TRIANGLE)
    Path("scene.toml").write_text("version = 1\nobjects = [{ model = 'model.obj' }]")
    Path("flight.json").write_bytes(
        (Path(__file__).parents[1] / "data/flight-v1.json").read_bytes()
    )
    Image.new("RGB", SIZE).save("photo.png")
    before = Path(victim).read_bytes()
    link(victim, "0.png")
    with pytest.raises(rz.RasterizerError, match="would replace the input"):
        render(line)
    assert Path(victim).read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--colour red", "--color"),
        ("--hiden dashed", "--hidden"),
        ("--view isometric", "'front', 'back', 'left'"),
        ("--edges sharp", "one of all, feature"),
        ("--oblique cabin", "cavalier, cabinet"),
        ("--color rde", "must be a CSS colour"),
        ("--eye 1,2", "X,Y,Z: 3 finite numbers"),
        ("--eye 1,5,2,0,3,0", "X,Y,Z: 3 finite numbers"),
        ("--fov nan", "a finite number"),
        ("--fov 180", "fov must be between 0 and 180"),
        ("--up 0,0,0", "must be a direction"),
        ("--size big", "as in 1920x1080"),
        ("--size 0x10", "is empty"),
        ("--size 100000x100000", "past the limit"),
        ("--turntable 0", "a whole number from 1"),
        ("--eye 1,2,3 --target 1,2,3", "eye and target are both"),
        ("--fov 30 --ortho", "--fov and --ortho cannot be used together"),
        ("--view top --eye 1,2,3", "--view and --eye cannot be used together"),
        ("--frames 2 --duration 2", "--frames and --duration cannot be used together"),
        ("--sheet --turntable 3", "--sheet and --turntable cannot be used together"),
        ("--yaw 10", "yaw needs eye too"),
        ("--center 0,0", "center needs extent too"),
        ("--turntable 3 -o a.png", "3 frames cannot go in one still"),
        ("--turntable 3 -o -", "pick one with --frame"),
        ("-o a.xyz", "must end in one of .png"),
        ("-o frames", "or in / for a folder"),
        ("-o a.png --format svg", "does not agree"),
        ("--units-per-mm 1", "only for SVG"),
        ("--over gone.png", "gone.png: cannot read"),
        ("cube.PNG", "put -o before it"),
        ("a.toml b.toml", "give one scene file"),
        ("gone.toml", "gone.toml: no such file"),
    ],
)
def test_bad_flags_get_a_message_and_write_nothing(render, flags, message):
    with pytest.raises(rz.RasterizerError, match=re.escape(message)):
        render(f"cube {flags}")
    assert written() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v 0 0 0\nv 1 0 0\nl 0 1\n", "bad.obj:3: "),
        ("v 0 0 0\nv 1 0 0\nl 1 3\n", "bad.obj:3: "),
        ("v 0 0 0\nv 1 0 0\nl 1 18446744073709551618\n", "bad.obj:3: "),
        ("v 0 0 0\nv 1 x 0\n", "bad.obj:2: "),
        ("", "bad.obj: the file is empty"),
        ("<html>Not found</html>\n", "bad.obj"),
    ],
)
def test_a_bad_model_leaves_earlier_output_whole(render, text, message):
    Path("bad.obj").write_text(text)
    Path("a.png").write_bytes(b"earlier")
    with pytest.raises(rz.RasterizerError, match=f"^{message}"):
        render("bad.obj -o a.png")
    assert (written(), Path("a.png").read_bytes()) == (["a.png", "bad.obj"], b"earlier")


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ("--eye 0,0,9 --target 0,0,20", "runs from -1,-1,-1 to 1,1,1, is out of view"),
        ("--far 0.001 --turntable 3", "is out of view; far is 0.001"),
        ("--camera-matrix 90,90,48,36 --tvec 0,0,-5 --format svg", "is out of view"),
        ("--eye 0,0,20 --target 0,0,15 --turntable 4 --frame 1", "is out of view"),
        ("--eye 0,0,20 --target 0,0,15 --turntable 4", None),
        ("--edges border", "no edges of the kind 'border'"),
        ("--edges none --dots 3", None),
        ("--background white", "the colour of the background"),
        ("--color black --fill white", None),
        ("--edges none --fill white", None),
        ("--theme dark --background white --sheet", "the colour of the background"),
        ("--color black --background transparent", None),
        ("--color black --over photo.png", None),
    ],
)
def test_a_picture_that_shows_nothing_says_why(render, caplog, flags, warning):
    Image.new("RGB", SIZE, "white").save("photo.png")
    render(f"cube {flags}")
    assert [warning in line for line in caplog.messages] == ([True] if warning else [])
    assert len(written()) > 1


def test_an_empty_scene_is_not_said_to_be_out_of_view(render, caplog):
    Path("empty.toml").write_text("version = 1\nobjects = [{ segments = [] }]\n")
    render("empty.toml -o a.png")
    assert caplog.messages == ["the picture is blank: the scene is empty"]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("cube -o a.gif", "--turntable"),
        ("spin.toml -o a.apng", "--duration"),
        ("spin.toml --time 1 -o a.gif", None),
        ("cube -o a.webp", None),
    ],
)
def test_a_movie_of_one_frame_says_how_to_get_more(tmp_path, monkeypatch, line, hint):
    monkeypatch.chdir(tmp_path)
    Path("spin.toml").write_text("version = 1\nobjects = [{ model = 'cube', spin = [0, 9, 0] }]")
    done = CliRunner().invoke(group, ["render", "--size", "32", *line.split()])
    assert done.exit_code == 0
    assert hint in done.stderr if hint else not done.stderr


def test_the_process_pipes_a_picture_and_nothing_else(tmp_path):
    line = [sys.executable, "-m", "rasterizer", "render", "ship", "--size", "96,72", "-o", "-"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout == rz.render(rz.load("ship"), size=SIZE).encode()


def test_a_closed_standard_output_is_named(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(click.UsageError, match="standard output is closed"):
        group.main(["render", "ship", "-o", "-"], standalone_mode=False)


def test_a_mistyped_command_lists_the_right_ones():
    done = CliRunner().invoke(group, ["rendr", "ship"])
    assert done.exit_code == 2 and "render, view, batch" in done.stderr


def test_the_process_reports_bad_input_in_one_line(python):
    done = python("-m", "rasterizer", "render", "gone.obj")
    assert (done.returncode, done.stdout, done.stderr) == (2, "", "gone.obj: no such file\n")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--help", 0),
        ("render --help", 0),
        ("render a --fov 9 --ortho", 2),
        ("render a --color x", 2),
    ],
)
def test_help_and_usage_errors_import_nothing_heavy(python, line, status):
    done = python("-X", "importtime", "-m", "rasterizer", *line.split())
    assert done.returncode == status
    assert "rasterizer.cli" in done.stderr
    assert not re.search(r"\| +(numpy|numba|PIL|msgspec)\b", done.stderr)


def test_the_examples_in_the_help_parse():
    examples = re.findall(r"rasterizer render ([^>\n]*)", command.epilog)
    assert len(examples) > 3
    for line in examples:
        assert command.make_context("render", shlex.split(line)).params["inputs"]


def test_a_plain_still_imports_nothing_for_scene_files_flights_or_movies(python, tmp_path):
    unused = ["msgspec", "tomllib", "tinycss2", "shapely", "fractions", "rasterizer.motion.pilot"]
    code = (
        "import sys; from rasterizer.cli import group;"
        f"group.main(['render', 'ship', '-o', {str(tmp_path / 'a.png')!r}], standalone_mode=False);"
        f"print([name for name in {unused} if name in sys.modules])"
    )
    assert python("-c", code).stdout.splitlines()[-1] == "[]"
