"""Settings that do nothing by themselves get a warning, and the picture is still drawn."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from commands import run_briefly
from PIL import Image

from rasterizer.cli import group

CUBE = 'version = 1\n[[objects]]\nmodel = "cube"\n'
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ("render cube --shading", ["--shading fill"]),
        ("render cube --shading --fill none", ["--shading fill"]),
        ("render cube --shading --fill red", []),
        ("render filled.toml --shading", []),
        ("render cube --dpi 300 --title Cube", ["--dpi page", "--title page"]),
        ("render cube --sheet --date today", ["--date page"]),
        ("render cube --sheet --title Cube --dpi 30 --page A5", []),
        ("render cube --title Cube --format pdf", ["--title sheet"]),
        ("render cube --sheet --title Cube --format pdf --dash 2,2 --crease-angle 9", []),
        ("render cube --projection first", ["--projection sheet"]),
        ("render cube --hidden-color red --hidden show", ["--hidden-color hidden lines"]),
        ("render cube --hidden dim --hidden-width 2 --dash 2,2", ["--dash dashes"]),
        ("render cube --crease-angle 9", ["--crease-angle feature lines"]),
        ("render cube --theme technical --edges all", []),
        ("render cube --contour-axis x", ["--contour-axis contours"]),
        ("render cube --depth-range 1,9", ["--depth-range depth cue"]),
        ("render cube --depth-range 1,9 --theme phosphor", []),
        ("render dashed.toml --dash 2,2", []),
        ("render cube --title Cube --format pdf --size 90x90", ["--title page"]),
        ("render stored.toml", ["--dpi page", "--shading fill"]),
        ("render stored.toml --page A5 --fill red", []),
        ("render cube --over photo.png --background red", ["--background plain background"]),
        ("render lander --over photo.png --background red --color-by part", []),
        ("render cube --over photo.png --theme paper", []),
        ("render cube --background red", []),
        (
            "render box.toml --parts a --color-by part",
            ["--parts model file", "--color-by model file"],
        ),
        ("render box.toml ship --parts hull", []),
        ("render painted.toml --color-by part", []),
        ("render painted.toml --color-by material", []),
        ("render bare.obj painted.obj --color-by material", []),
        ("render bare.obj --color-by material", ["--color-by material coloured materials"]),
        ("render bare.obj --color-by part", ["--color-by part named parts"]),
        ("render cube --explode 0.5", ["--explode two parts or more"]),
        ("render cube --explode 0.5 --section y", ["--explode two parts or more"]),
        ("render lander --explode 0.5", []),
        ("render cube --explode 0", []),
        ("render cube --unit inch", ["--unit page or dimensions"]),
        ("render cube --unit inch --dimensions", []),
        ("render cube --unit inch --format dxf", []),
        (
            "render cube --edges crease --outline-width 3",
            ["--outline-width silhouettes or borders"],
        ),
        ("render cube --outline-width 3", []),
        ("render cube --edges crease --tangent-width 3", ["--tangent-width tangent edges"]),
        ("render cube --edges feature --tangent-width 3", []),
        ("render wire.obj --fill red --hidden dim", ["--hidden faces", "--fill faces"]),
        ("render wire.obj --contours 5", ["--contours faces"]),
        ("render wire.obj cube --contours 5 --fill red --hidden dim", []),
        ("render cube --fps 10 --frame 3", ["--fps motion", "--frame motion"]),
        ("render cube --time 2", ["--time motion"]),
        ("render cube --fps 10 --frame 1 --turntable 8", []),
        ("render drifting.toml --time 2", []),
        ("batch cube --shading --dpi 30", ["--dpi page", "--shading fill"]),
        ("batch cube --sheet --title Cube --format pdf", []),
        ("batch cube --tangent-width 2", ["--tangent-width feature lines"]),
        ("batch cube --shading --fill red", []),
    ],
)
def test_a_setting_that_does_nothing_says_what_it_lacks(
    tmp_path, monkeypatch, caplog, line, warned
):
    monkeypatch.chdir(tmp_path)
    Path("filled.toml").write_text(f'{CUBE}fill = "red"\n')
    Path("box.toml").write_text('version = 1\nobjects = [{ shape = "box" }]\n')
    Path("wire.obj").write_text(TRIANGLE.replace("f", "l"))
    Path("drifting.toml").write_text(f"{CUBE}velocity = [0.1, 0, 0]\n")
    Path("bare.obj").write_text(TRIANGLE)
    Path("painted.obj").write_text(f"mtllib painted.mtl\no fin\nusemtl red\n{TRIANGLE}")
    Path("painted.mtl").write_text("newmtl red\nKd 1 0 0\n")
    Path("painted.toml").write_text(CUBE.replace("cube", "painted.obj"))
    Image.new("RGB", (90, 60), "gray").save("photo.png")
    Path("dashed.toml").write_text(f'{CUBE}hidden = "dashed"\n')
    Path("stored.toml").write_text(f"{CUBE}[style]\nshading = true\n[picture]\ndpi = 30\n")
    assert "Wrote" in run_briefly(f"rasterizer {line}")
    assert [
        re.sub(r"does nothing without (a )?|:.*", "", said) for said in caplog.messages
    ] == warned


@pytest.mark.parametrize(
    ("camera", "flags", "ignored"),
    [
        ("stage = [0.4, 0.4]", "--format dxf", ["stage"]),
        ("stage = [0.4, 0.4]", "--format dxf --page A4", ["stage"]),
        ("stage = [0.4, 0.4]", "--format svg --scale 1:1", ["stage"]),
        ("stage = [0.4, 0.4]", "--format pdf", []),
        ("stage = [0.4, 0.4]", "--format svg", []),
        ('view = "top"\northo = true\nzoom = 9', "--format pdf", ["zoom"]),
        ("target = [1, 0, 0]\northo_height = 9", "--format dxf", ["target", "ortho_height"]),
        ("target = [1, 0, 0]\neye = [5, 5, 5]\northo = true", "--format dxf", []),
    ],
)
def test_a_page_that_centres_the_model_names_the_framing_that_it_leaves_out(
    tmp_path, monkeypatch, caplog, camera, flags, ignored
):
    monkeypatch.chdir(tmp_path)
    Path("framed.toml").write_text(f"{CUBE}[camera]\n{camera}\n")
    assert "Wrote" in run_briefly(f"rasterizer render framed.toml {flags}")
    assert [said.split()[0] for said in caplog.messages] == [f"camera.{name}" for name in ignored]


@pytest.mark.parametrize(
    ("line", "idle"),
    [
        ("cube --turntable 3 -o out/", True),
        ("cube --turntable 3 -o out/%d.webp", True),
        ("cube ship --sequence -o out/%d.svg", True),
        ("lander --explode 0.5 --frames 3 -o out/", True),
        ("cube --turntable 3 -o out/a.webp", False),
        ("cube --turntable 3 --format gif -o out/", False),
        ("cube --turntable 3 --duration 1 -o out/", False),
        ("lander --explode 0.5 --explode-time 1 -o out/", False),
        ("spinning.toml --turntable 3 -o out/", False),
        ("path.toml --frames 3 -o out/", False),
    ],
)
def test_fps_gets_a_warning_just_where_it_changes_nothing(
    tmp_path, monkeypatch, caplog, line, idle
):
    monkeypatch.chdir(tmp_path)
    Path("spinning.toml").write_text(f"{CUBE}spin = [40, 0, 0]\n")
    keys = "{ time = 0, eye = [0, 0, 9] }, { time = 2, eye = [9, 0, 9] }"
    Path("path.toml").write_text(f"{CUBE}[motion]\nkeyframes = [{keys}]\n")

    def written(fps):
        assert CliRunner().invoke(group, f"render {line} --fps {fps} --size 64").exit_code == 0
        files = sorted(Path("out").iterdir())
        # What follows the word is the stamp, which hashes the rate too.
        found = [path.read_bytes().partition(b"rasterizer")[0] for path in files]
        shutil.rmtree("out")
        return found

    assert (written(2) == written(4)) == idle
    warned = {said.partition(" without")[0] for said in caplog.messages}
    assert warned == ({"--fps does nothing"} if idle else set())
