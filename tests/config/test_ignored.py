"""A setting is said to do nothing in a format just when the file is the same without it."""

from pathlib import Path

import pytest
from commands import run_briefly

import rasterizer as rz

CUBE = 'version = 1\n[[objects]]\nmodel = "cube"\n'
# Each setting, and the others that it needs.
TRIALS = [
    ({"color": "#202020"}, {}),
    ({"background": "white"}, {}),
    ({"width": 4}, {}),
    ({"antialias": False}, {}),
    ({"outline_width": 5}, {}),
    ({"hidden": "dim"}, {}),
    ({"hidden_color": "red"}, {"hidden": "dashed"}),
    ({"hidden_width": 4}, {"hidden": "dashed"}),
    ({"dash": (9, 9)}, {"hidden": "dashed"}),
    ({"dots": 5}, {}),
    ({"contours": 5}, {}),
    ({"depth_cue": 0.7}, {}),
    ({"depth_range": (1, 30)}, {"depth_cue": 0.7}),
    ({"fill": "gray"}, {}),
    ({"color": "#111"}, {"fill": "white", "color": "gray"}),
    ({"shading": True}, {"fill": "gray"}),
    ({"color_by": "part"}, {}),
    ({"highlight": [rz.load("fighter").parts[0]]}, {}),
    ({"size": (300, 100)}, {}),
    ({"size": (300, 100)}, {"fov": 40}),
]


@pytest.mark.parametrize("format", ["png", "gif", "svg", "pdf", "dxf", "txt"])
@pytest.mark.parametrize(("setting", "others"), TRIALS, ids=str)
def test_the_warning_comes_when_the_bytes_are_the_same(tmp_path, caplog, format, setting, others):
    def written(**settings):
        caplog.clear()
        rz.load_scene("fighter", **{"size": (200, 150)} | settings).save(path)
        return path.read_bytes()

    path, (name,) = tmp_path / f"a.{format}", setting
    same = written(**others) == written(**others | setting)
    subjects = [said.split()[0].removeprefix("--").removeprefix("no-") for said in caplog.messages]
    assert subjects.count(name.replace("_", "-")) == same


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ("render cube --theme phosphor", []),
        ("render cube --fill none --depth-cue 0 --background transparent --antialias", []),
        ("render cube --color red --turntable 3", ["--color"]),
        ("render cube --shading --depth-range 1,9", ["--shading", "--depth-range"]),
        ("render cube --color white --background white", ["--color", "--background"]),
        ("render styled.toml", ["--background", "--depth-cue"]),
        ("render styled.toml --theme technical --fill none", []),
        ("render painted.toml --fill red", ["--color", "the key values"]),
        ("batch cube ship --color red --no-antialias", ["--color", "--no-antialias"]),
        ("batch cube --color red --contact-sheet all.png", []),
    ],
)
def test_only_what_was_asked_of_a_dxf_is_warned_of(tmp_path, monkeypatch, caplog, line, warned):
    monkeypatch.chdir(tmp_path)
    style = '[style]\nfill = "red"\nbackground = "navy"\ndepth_cue = 0.5\n'
    Path("styled.toml").write_text(CUBE + style)
    box = f'[[objects]]\nshape = "box"\nsize = 3\nvalues = {[*range(8)]}\n'
    Path("painted.toml").write_text(f'{CUBE}color = "red"\nfill = "blue"\n{box}')
    assert "Wrote" in run_briefly(f"rasterizer {line} --format dxf")
    assert [said.partition(" does nothing in DXF")[0] for said in caplog.messages] == warned
