"""The README and the manual: code runs, links lead somewhere, and no name is left out."""

import inspect
import re
import shlex
import shutil
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, run_briefly

import rasterizer as rz
from rasterizer import testing
from rasterizer.cli import group

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
# These wait for a window to be closed, or for a cluster. Only their flags are checked here.
NOT_RUN = re.compile(r"^rasterizer view |--scheduler ")
CRAFT = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no wing\nusemtl red\nf 1 2 3\no tail\nf 1 2 4\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n"


@pytest.fixture
def readers_files(checkout):
    """The files that the pages suppose their reader to have."""
    shutil.copytree(ROOT / "models", "models")
    for name in "craft.obj", "other.obj", "box.obj":
        Path(name).write_text(CRAFT)
    for folder in "golden", "output":
        Path(folder).mkdir()
    for name in "old.png", "new.png", "golden/ship.png", "output/ship.png", "photo.jpg":
        rz.render(rz.box(), size=(1280, 720)).save(name)
    for name in "old.stl", "new.stl":
        Path(name).write_text(f"solid part\n{FACET}endfacet\nendsolid part\n")
    Path("parts").mkdir()
    for name in "bracket.stl", "plate.stl", "parts/flange.stl":
        shutil.copy("examples/flange.stl", name)
    moments = [rz.Moment(time, time, rz.Camera((time, 2, 20))) for time in (0, 1)]
    rz.save_flight(rz.Flight(moments), "output/flight-001.json", rz.load_scene("ship").source)


def run_command(line):
    if NOT_RUN.search(line):
        name, *words = shlex.split(line, comments=True)[1:]
        group.get_command(None, name).make_context(name, words)
    else:
        run_briefly(line)


@pytest.mark.parametrize("page", PAGES)
def test_the_code_runs(page, readers_files, pytester, tmp_path, monkeypatch):
    """A page's blocks run in order and share their names. Of the shell, only our command is run."""
    monkeypatch.chdir(tmp_path)  # pytester has moved to a folder of its own.
    names = {}
    for language, text in FENCE.findall((ROOT / page).read_text()):
        if language == "toml":
            start = "" if "version" in text else "version = 1\nobjects = [{ model = 'ship' }]\n"
            Path("scene.toml").write_text(start + text)
            assert len(rz.load_scene("scene.toml")) > 1
        elif language == "python" and "def test_" in text:
            options = pytester.makepyfile(text), "-p", "rasterizer.testing.plugin"
            pytester.runpytest(*options, "--golden-update").assert_outcomes(passed=1)
        elif language == "python":
            exec(text, names)
        else:
            for line in re.findall(r"^rasterizer .*", text.replace("\\\n", ""), re.M):
                run_command(line)


def test_the_matrices_of_a_data_set_are_those_of_its_depths(tmp_path):
    blocks = FENCE.findall((ROOT / "docs/solids.md").read_text())
    exec(next(text for _, text in blocks if "K = " in text), names := {"rz": rz, "np": np})
    setup = rz.load_scene("ship", turntable=8, size=(640, 480), frame=3)
    setup.save(tmp_path / "a.png", buffers=True)
    with np.load(tmp_path / "a.npz") as found:
        y, x = np.nonzero(found["mask"])
        depths, faces, ship = found["depth"][y, x], found["face"][y, x], rz.load("ship")
    rays = np.column_stack([x, y, np.ones(len(x))]) @ np.linalg.inv(names["K"]).T
    points = (rays * depths[:, None] - names["t"]) @ names["R"]
    corners = np.array([ship.vertices[face[:3]] for face in ship.faces])
    a, b, c = corners[ship.face_from_given[faces]].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    off = abs(((points - a) * normals).sum(axis=1)) / np.linalg.norm(normals, axis=1)
    assert off.max() < 1e-5  # Half a pixel would be a hundredth.


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!\w+:)(.*?)\)", FENCE.sub("", (ROOT / page).read_text())):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / (path or Path(page).name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", FENCE.sub("", target.read_text()), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\((docs/[\w-]+\.md)\)", (ROOT / "README.md").read_text())) == {
        *PAGES[1:]
    }


def test_the_reference_has_every_public_name_and_its_true_arguments():
    homes = {name: module for module in (rz, testing) for name in module.__all__}
    text = FENCE.sub("", (ROOT / "docs" / "api.md").read_text())
    entries = re.findall(r"`(\w+)([.\w]*)(?:\((.*?)\))?`", text)
    assert {name for name, member, _ in entries if not member} >= set(homes)
    examples = {"Mesh": rz.box(), "Frame": rz.render(rz.box(), size=(8, 8))}
    for name, member, arguments in entries:
        if name == "rasterizer" or not (member or arguments):
            continue
        owner = getattr(homes[name], name)
        found = attrgetter(member[1:])(examples.get(name, owner)) if member else owner
        if arguments:
            parameters = dict(inspect.signature(found).parameters)
            parameters.pop("self", None)
            placed = [key for key, p in parameters.items() if p.kind == p.POSITIONAL_OR_KEYWORD]
            before, _, after = (re.findall(r"\w+", part) for part in arguments.partition("*"))
            assert (before, set(after) - set(parameters)) == (placed, set()), name + member
