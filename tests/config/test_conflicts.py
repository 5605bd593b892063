"""A setting that another would leave with nothing to do is refused."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import rasterizer as rz
from rasterizer.cli import group

LANDER = 'version = 1\n[[objects]]\nmodel = "lander"\n'
SHEET, PAGE = "the sheet that dimensions make with no view", "a page at true scale"


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(2):
        Path(f"step{n}.obj").write_text(f"v 0 0 0\nv 1 {n} 1\nl 1 2\n")
    Path("zoomed.toml").write_text(f"{LANDER}[camera]\nzoom = 2\nstage = [0.4, 0.4]\n")


def refusal(line):
    result = CliRunner().invoke(group, line.split())
    assert result.exit_code and not list(Path().glob("output/*"))
    return result.output + str(result.exception)


@pytest.mark.parametrize("command", ["render", "batch"])
@pytest.mark.parametrize(
    ("flags", "pair"),
    [
        ("--views top,iso --azimuth 30", "--views and --azimuth"),
        ("--views top,iso --elevation 30", "--views and --elevation"),
        ("--views top,iso --view left", "--views and --view"),
        ("--views top,iso --eye 1,2,3", "--views and --eye"),
        ("--color-by part --highlight cabin", "--color-by and --highlight"),
        ("--dimensions --oblique 0.5", f"{SHEET} and oblique"),
        ("--dimensions --far 9", f"{SHEET} and far"),
        ("--dimensions --view top --stage 0.4,0.4", f"{PAGE} and stage"),
        ("--scale 1:1 --target 1,0,0", f"{PAGE} and target"),
        ("--page A6 --ortho --zoom 2", f"{PAGE} and zoom"),
        ("--format pdf --ortho --zoom 2", f"{PAGE} and zoom"),
        ("--format dxf --view top --zoom 2", f"{PAGE} and zoom"),
        ("--format dxf --page A4 --view top --stage 0.4,0.4", f"{PAGE} and stage"),
        ("--format dxf --ortho-height 9", f"{PAGE} and ortho_height"),
    ],
)
def test_flags_that_would_be_ignored_are_refused(command, flags, pair):
    assert f"{pair} cannot be used together" in refusal(f"{command} lander {flags}")


@pytest.mark.parametrize(
    ("line", "pair"),
    [
        ("render lander --sheet --explode 1 --explode-time 2", "--sheet and --explode-time"),
        ("render step%d.obj --sheet", "a numbered name with no frame and sheet"),
        ("compare cube ship --views top --fov 50", "views and fov"),
    ],
)
def test_so_are_those_of_one_command(line, pair):
    assert f"{pair} cannot be used together" in refusal(line)


def test_so_are_the_keys_of_a_file():
    Path("a.toml").write_text(f"{LANDER}[camera]\ntarget = [1, 0, 0]\n[picture]\nscale = '1:1'\n")
    with pytest.raises(rz.RasterizerError, match=f"a.toml: {PAGE} and target cannot"):
        rz.load_scene("a.toml")


@pytest.mark.parametrize("key", ["cmap = 'magma'", "value_range = [0, 1]"])
def test_a_colour_map_needs_values(key):
    Path("a.toml").write_text(LANDER + key)
    with pytest.raises(rz.RasterizerError, match=rf"objects\[0\]\.{key.split()[0]} needs values"):
        rz.load_scene("a.toml")


@pytest.mark.parametrize(
    "line",
    [
        "batch lander --views top,iso --zoom 2 --fov 50 --target 1,0,0 --size 64",
        "render lander --scale 1:1 --eye 5,5,5 --target 1,0,0 --format svg",
        "render lander --page A6 --zoom 2 --format svg",
        "render lander --page A6 --ortho-height 9 --stage 0.4,0.4 --format svg",
        "render step%d.obj --sheet --frame 1 --format svg",
        "render zoomed.toml --format dxf",
        "render zoomed.toml --dimensions --format svg",
    ],
)
def test_what_has_an_effect_or_is_overridden_is_drawn(line):
    assert "Wrote" in CliRunner().invoke(group, line.split(), catch_exceptions=False).output


def test_a_scale_replaces_all_of_a_files_calibration():
    Path("a.toml").write_text(f"{LANDER}[camera]\ncamera_matrix = [9, 9, 4, 4]\ntvec = [0, 0, 9]\n")
    assert rz.load_scene("a.toml", scale="1:1").camera == rz.load_scene("lander").camera


def test_a_scene_file_may_keep_the_views_of_a_sheet_that_is_off(tmp_path):
    text = 'version = 1\n[[objects]]\nmodel = "cube"\n[camera]\nview = "top"\n'
    (tmp_path / "plain.toml").write_text(text)
    (tmp_path / "off.toml").write_text(text + '[picture]\nsheet = false\nviews = ["front"]\n')
    plain, off = (rz.load_scene(tmp_path / f"{name}.toml") for name in ("plain", "off"))
    assert off.camera == plain.camera and not off.layout.views


@pytest.mark.parametrize("motion", ["turntable", "frames", "duration"])
def test_a_page_refuses_a_motion_because_it_is_one_still(motion):
    with pytest.raises(rz.RasterizerError, match="a sheet or a page is one still"):
        rz.load_scene("cube", page="A4", **{motion: 8})
