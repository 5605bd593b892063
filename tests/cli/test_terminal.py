"""What reaches a terminal, and what the shells of Windows hand to the program."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import rasterizer as rz
from rasterizer.cli import group
from rasterizer.cli.patterns import expanded
from rasterizer.cli.render import command
from rasterizer.terminal import command_line
from rasterizer.viewer.commands import render_command

PARTS = ["bolt, M6", "nut", "red\x1b[31m"]
MODEL = "".join(f"o {name}\nv {n} 0 0\nv {n} 1 {n}\nl -1 -2\n" for n, name in enumerate(PARTS))
AWKWARD = ["a b", "R&D (2)", "100%PATH%", "$x`y", "it's", "--eye=-1.5,2", "#0af", "a b\\", "a^b;c"]


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.obj").write_text(MODEL)


@pytest.mark.parametrize("name", ["render", "batch"])
@pytest.mark.parametrize(
    ("lists", "count"), [(["bolt, M6"], 1), (["nut, bolt, M6"], 2), (["nut", "bolt, M6"], 2)]
)
def test_a_part_whose_name_holds_a_comma_can_be_selected(name, lists, count):
    flags = [f"--parts={text}" for text in lists]
    assert CliRunner().invoke(group, [name, "m.obj", "--size=40", *flags]).exit_code == 0
    expected = rz.render(rz.load("m.obj").select(*PARTS[:count]), size=(40, 40))
    assert np.array_equal(rz.Frame("output/m.png").pixels, expected.pixels)


def test_the_windows_command_names_each_part_apart():
    assert render_command(["m.obj"], {"parts": ["a", "b"]}).endswith(" --parts=a --parts=b")


@pytest.mark.parametrize("words", [["m.obj", "--parts=typo"], ["\x1b[31m.obj"], ["\x1b[31m.png"]])
def test_names_in_errors_are_escaped(python, words):
    done = python("-m", "rasterizer", "render", *words)
    assert done.returncode == 2 and "\\x1b[31m" in done.stderr and "\x1b" not in done.stderr


def test_a_name_outside_the_code_page_is_spelled_out(python):
    line = "-m rasterizer render cube --size 8 -o \u8239.png"
    done = python(*line.split(), PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stdout) == (0, "Wrote \\u8239.png\n")


def test_only_an_input_that_does_not_exist_is_a_pattern(python):
    for name in "p1.obj", "p[1].obj", "shot1.png":
        Path(name).write_text(MODEL if "[" in name else "mine")
    words = ["p[1].obj", "-o", "shot[1].png", "--ortho", "?1.obj", "p[*.obj", "no*"]
    assert list(expanded(command, words)) == [*words[:4], "p1.obj", "p[1].obj", "no*"]
    assert python("-m", "rasterizer", "render", *words[:4], "--size=8").returncode == 0
    assert Path("shot1.png").read_text() == "mine" and Path("shot[1].png").exists()


def test_this_systems_shell_passes_on_the_words_of_a_command():
    Path("echo.py").write_text("import sys; print(sys.argv[1:])")
    shell = "cmd" if os.name == "nt" else "posix"
    line = command_line([sys.executable, "echo.py", *AWKWARD], shell)
    assert subprocess.check_output(line, shell=True, text=True).strip() == repr(AWKWARD)


def test_commands_for_the_shells_of_windows():
    words = ["a\\b.obj", "R&D.obj", "--eye=1,2", "50%", "it's $5"]
    start = 'a\\b.obj "R&D.obj" "--eye=1,2" '
    assert command_line(words, "cmd") == start + '"50"%"" "it\'s $5"'
    assert command_line(words, "powershell") == start + "'50%' 'it''s $5'"


def test_a_terminal_shows_the_picture_in_braille_at_its_own_size():
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (9, 30))
    environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
    line = [sys.executable, "-m", "rasterizer", "render", "cube", "-o", "-"]
    subprocess.run(line, stdout=theirs, env=environment, check=True)
    expected = rz.render(rz.load("cube"), size=(60, 32)).encode("txt").replace(b"\n", b"\r\n")
    with os.fdopen(ours, "rb") as screen:
        assert screen.read(len(expected)) == expected
    os.close(theirs)


@pytest.mark.parametrize("line", ["render cube -o output/cube.txt", "batch cube --format txt"])
def test_elsewhere_braille_fits_the_usual_terminal(line):
    CliRunner().invoke(group, line.split())
    rows = Path("output/cube.txt").read_text("utf-8").splitlines()
    assert [len(row) for row in rows if not row.isascii()] == [80] * 24


def test_a_page_does_not_flood_a_terminal():
    pytest.importorskip("termios")
    ours, theirs = os.openpty()
    line = [sys.executable, "-m", "rasterizer", "render", "cube", "--page=A4", "-o", "-"]
    done = subprocess.run(line, stdout=theirs, stderr=subprocess.PIPE, timeout=120, check=False)
    assert done.returncode == 2 and b"too large for a terminal" in done.stderr
    os.close(ours)
    os.close(theirs)


def test_a_warning_that_every_frame_gives_is_shown_once(python):
    line = "-m rasterizer render cube cube --sequence --explode 1 --size 8 -o a.gif"
    done = python(*line.split())
    assert (done.returncode, done.stderr.count("--explode does nothing")) == (0, 1)
