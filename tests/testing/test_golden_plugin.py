"""The `golden` fixture, run as users run it: in a pytest session of its own."""

import base64
import tomllib
from html.parser import HTMLParser
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rasterizer as rz

PLUGIN = "rasterizer.testing.plugin"
PRELUDE = """
import os, numpy as np, pytest
def line(row):
    picture = np.zeros((24, 32, 3), np.uint8)
    picture[(row + int(os.environ.get("SHIFT", 0))) % 24, 4:28] = 255
    return picture
"""
ODD_NAMES = """
NAMES = ["a", "A", "a/b", "a_b", "a-b", "a b", "../../../out", "..", "é", "x" * 400, "x" * 401,
         "a].2", "a]@b", "<script>alert(1)</script>", "\\"'&amp;", "con:*?", "a", "\\0"]
@pytest.mark.parametrize("row", range(len(NAMES)), ids=NAMES)
def test_odd(golden, row):
    golden(line(row))
"""


@pytest.fixture(scope="module", autouse=True)
def _imported():
    """pytester forgets the modules that a test imports, and numba cannot be imported twice."""
    import_module("rasterizer.testing.golden")
    rz.Frame(np.zeros((1, 1), np.uint8)).encode()
    Image.init()


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def session(*arguments, shift=0):
        monkeypatch.setenv("SHIFT", str(shift))
        start = pytester.runpytest_subprocess if "-n2" in arguments else pytester.runpytest
        return start("-p", PLUGIN, *arguments)

    return session


def goldens(pytester):
    return sorted(path.name for path in pytester.path.glob("golden/*/*"))


class Page(HTMLParser):
    def __init__(self, pytester):
        super().__init__()
        self.tags, self.text, self.sources = [], [], []
        self.feed((pytester.path / "golden-failures/golden-report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


def test_missing_fails_then_update_writes_then_it_passes(pytester, run):
    pytester.makepyfile(test_a=PRELUDE + "def test_one(golden): golden(line(3))")
    missing = run()
    missing.assert_outcomes(failed=1)
    missing.stdout.fnmatch_lines(["*there is no golden image*", "*--golden-update*"])
    assert goldens(pytester) == []
    run("--golden-update").stdout.fnmatch_lines(["wrote *golden?test_a?test_one.png"])
    written = np.asarray(Image.open(pytester.path / "golden/test_a/test_one.png"))
    assert np.argwhere(written[..., 0]).tolist() == [[3, x] for x in range(4, 28)]
    run().assert_outcomes(passed=1)
    assert list((pytester.path / "golden-failures").iterdir()) == []


def test_update_rewrites_only_what_changed_or_is_damaged(pytester, run):
    pytester.makepyfile(test_a=PRELUDE + "def test_b(golden): [golden(line(n)) for n in range(3)]")
    run("--golden-update")
    same, changed, damaged = (
        pytester.path / f"golden/test_a/test_b{number}.png" for number in ("", ".2", ".3")
    )
    Image.open(same).convert("P").save(same)
    recoded = same.read_bytes()
    changed.write_bytes(recoded)
    damaged.write_text("version https://git-lfs.github.com/spec/v1")
    run().assert_outcomes(failed=1)
    assert run("--golden-update").stdout.str().count("wrote ") == 2
    assert same.read_bytes() == recoded
    run().assert_outcomes(passed=1)


def test_a_failure_leaves_three_pictures_and_a_page_that_holds_them(pytester, run):
    pytester.makepyfile(test_a=PRELUDE + "def test_one(golden): golden(line(3))")
    run("--golden-update")
    folder = pytester.mkdir("golden-failures")
    (folder / "mine.diff.png").write_text("not the plugin's")
    run(shift=2).stdout.fnmatch_lines(["*48 pixels differ*(4, 3) to (27, 5)", "report: file:*"])
    left = [next(folder.glob(f"test_one-*.{role}.png")) for role in ("expected", "actual", "diff")]
    diff = np.asarray(Image.open(left[2]))
    assert diff[3:6, 10].tolist() == [[255, 0, 0], [0, 0, 0], [0, 255, 0]]
    held = [
        base64.b64decode(s.removeprefix("data:image/png;base64,")) for s in Page(pytester).sources
    ]
    assert held == [path.read_bytes() for path in left]
    run().assert_outcomes(passed=1)
    assert [path.name for path in folder.iterdir()] == ["mine.diff.png"]


def test_odd_names_get_a_file_each_and_stay_text_under_xdist(pytester, run):
    pytest.importorskip("xdist")
    pytester.makepyfile(test_a=PRELUDE + ODD_NAMES)
    run("--golden-update").assert_outcomes(passed=18)
    names = goldens(pytester)
    assert len({name.lower() for name in names}) == len(list(pytester.path.rglob("*.png"))) == 18
    assert all(len(name) < 150 and not set(name) & set('<>:"/\\|?* ') for name in names)
    run("-k", "script").assert_outcomes(passed=1)
    run("-p", "xdist.plugin", "-n2", shift=1).assert_outcomes(failed=18)
    page = Page(pytester)
    assert (page.tags.count("section"), page.tags.count("img")) == (18, 54)
    assert "script" not in page.tags
    assert "test_a.py::test_odd[<script>alert(1)</script>]" in page.text
    assert "test_a.py::test_odd[\"'&amp;]" in page.text


def test_one_name_in_two_classes_and_two_files(pytester, run):
    body = "class TestA:\n def test_x(self, golden): golden(line({}))\n"
    body += "class TestB:\n def test_x(self, golden): golden(line({}))\n"
    pytester.makepyfile(test_a=PRELUDE + body.format(1, 2), test_b=PRELUDE + body.format(3, 4))
    run("--golden-update")
    run().assert_outcomes(passed=4)
    run("--golden-failures=elsewhere", shift=1).assert_outcomes(failed=4)
    assert len(list(pytester.path.glob("elsewhere/*.png"))) == 12


def test_named_pictures_of_every_kind_and_tolerance(pytester, run):
    source = """
from PIL import Image
from rasterizer import Frame
def test_kinds(golden):
    golden(Frame(line(1)), "frame", max_pixels=48)
    golden(Image.fromarray(line(2)), "../image", tolerance=255)
    golden(line(3)[..., 0] * 0)
    with pytest.raises(ValueError, match="already checked a picture named 'frame'"):
        golden(line(1), "frame")
"""
    pytester.makepyfile(test_a=PRELUDE + source)
    run("--golden-update").assert_outcomes(passed=1)
    plain, named, odd = goldens(pytester)
    assert (plain, named, odd[:17]) == (
        "test_kinds.png",
        "test_kinds@frame.png",
        "test_kinds@image~",
    )
    run(shift=1).assert_outcomes(passed=1)


def test_loading_the_plugin_imports_nothing_heavy(python):
    code = "import sys, pytest; old = {*sys.modules}; "
    code += f"import {PLUGIN}; print(*{{*sys.modules}} - old)"
    assert set(python("-c", code).stdout.split()) == {"rasterizer", "rasterizer.testing", PLUGIN}


def test_the_plugin_is_registered_on_install():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert project["project"]["entry-points"]["pytest11"] == {PLUGIN: PLUGIN}


def test_a_drawing_is_checked_by_its_pixels(tmp_path):
    from rasterizer.testing import compare
    from rasterizer.testing.golden import Golden

    drawing, frame = (make("ship", size=(48, 32)) for make in (rz.trace, rz.render))
    Golden(tmp_path, "test_a", tmp_path, update=True)(drawing)
    assert np.array_equal(rz.Frame(tmp_path / "test_a.png"), frame)
    assert compare(drawing, frame)
    with pytest.raises(AssertionError, match="pixels differ"):
        Golden(tmp_path, "test_a", tmp_path)(rz.trace("cube", size=(48, 32)))
