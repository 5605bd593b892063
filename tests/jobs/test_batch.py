"""Batches: finding models, naming pictures, bad files, reports and resuming."""

import errno
import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer import limits
from rasterizer.jobs import recipe
from rasterizer.jobs.finding import Found, name_pictures

SIZE = (48, 40)
OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 3\nf 1 2 3\n"
STL = "solid\nfacet normal 0 0 1\nouter loop\n{}endloop\nendfacet\nendsolid\n".format(
    "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 3\n"
)


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, text=None):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or (STL if path.suffix.lower() == ".stl" else OBJ))


def run(inputs="in", output="out", **options):
    return rz.batch(inputs, output, **{"size": SIZE} | options)


def tree(folder="out"):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


def shows(picture, model, camera=None):
    return np.array_equal(
        rz.Frame(picture).pixels, rz.render(rz.load(model), camera, size=SIZE).pixels
    )


def test_the_tree_is_mirrored_and_each_model_stands_on_its_own_up_axis():
    make("in/a.obj", "in/deep/er/b.STL", "in/notes.txt", "in/._a.obj", "in/.git/c.obj", "in/%d.obj")
    assert run() == (3, 0, {})
    assert tree() == ["%d.png", "a.png", "deep/er/b.png"]
    assert shows("out/a.png", "in/a.obj", rz.View(up="y"))
    assert shows("out/deep/er/b.png", "in/a.obj", rz.View(up="z"))


def test_several_inputs_are_placed_below_the_folder_that_holds_them_all():
    make("in/x/a.obj", "in/y/a.obj")
    run(["in/x", "in/x/a.obj", Path("in/y/a.obj").absolute(), "ship"])
    assert tree() == ["ship.png", "x/a.png", "y/a.png"]


def test_two_inputs_never_share_an_output():
    make("in/a.obj", "in/a.stl", "in/a.stl.obj", "in/c.obj", "in/c.png/d.obj")
    run()
    assert tree() == ["a.obj.png", "a.stl.obj.png", "a.stl.png", "c.obj.png", "c.png/d.png"]
    assert shows("out/a.stl.png", "in/a.stl") and shows("out/a.obj.png", "in/a.obj")


PIECES = ("", "d/", "D/"), ("a", "A", "\xe9", "e\u0301", "a.obj"), (".obj", ".OBJ", ".stl")


@given(st.sets(st.sampled_from(["".join(pieces) for pieces in product(*PIECES)])))
def test_names_differ_even_on_a_disk_that_ignores_case_and_composition(names):
    models = [Found(Path(name), Path(name)) for name in sorted(names)]
    places = name_pictures(models, ["_top.png", "_iso.png"], lambda *_: False)
    folded = {str(place).lower().replace("e\u0301", "\xe9") for some in places for place in some}
    assert len(folded) == 2 * len(names)


def test_links_are_followed_but_never_round_a_loop_or_up_the_tree(symlinks):
    make("in/real/a.obj", "elsewhere/b.obj", "outside.obj")
    for name, target in {
        "alias": "real",
        "real/loop": "..",
        "up": "..",
        "far": "../elsewhere",
    }.items():
        Path("in", name).symlink_to(target)
    Path("in/self.obj").symlink_to("self.obj")
    assert list(run().failed) == [Path("in/self.obj")]
    assert tree() == ["far/b.png", "real/a.png"]


@pytest.mark.parametrize("output", ["in", "in/out"])
def test_the_output_may_lie_in_the_input_and_textures_are_safe(output):
    make("in/a.obj", "in/b.obj", "in/a.png")
    assert run(output=output) == (2, 0, {})
    after = tree("in")
    assert run(output=output, resume=True) == (0, 2, {})
    assert tree("in") == after and Path("in/a.png").read_text() == OBJ


def test_no_report_replaces_a_model_or_a_picture(symlinks):
    make("in/a.obj")
    Path("link.jsonl").symlink_to("in/a.obj")
    with pytest.raises(rz.RasterizerError, match="would replace the input"):
        run(manifest="link.jsonl")
    for name in "in/a.obj", "in/a.mtl", "in/a.BIN", "first of a glob.stl":
        make(name, text=OBJ)
        with pytest.raises(rz.RasterizerError, match="named like a model"):
            run(manifest=name)
        assert Path(name).read_text() == OBJ
    run(contact_sheet="out/a.png")
    assert shows("out/a.obj.png", "in/a.obj")


def test_a_bad_file_is_reported_and_the_rest_go_on(caplog):
    make("in/a.obj", "in/z.obj", "in/blocked.obj", "out/blocked.png/x")
    make("in/bad.obj", text="v 0 0 0\nl 1 2\n")
    drawn, _, failed = run(["in", "missing.obj"], manifest="list.jsonl")
    assert drawn == 2 and [path.stem for path in failed] == ["bad", "blocked", "missing"]
    assert failed[Path("in/bad.obj")].startswith(f"{Path('in/bad.obj')}:2: ")
    assert caplog.messages == list(failed.values())
    lines = [json.loads(line) for line in Path("list.jsonl").read_text().splitlines()]
    assert [line["output"] and Path(line["output"]).as_posix() for line in lines] == [
        "out/a.png",
        None,
        None,
        "out/z.png",
        None,
    ]
    assert {Path(line["input"]): line["error"] for line in lines if line["error"]} == failed


def test_a_fault_in_drawing_one_model_does_not_stop_the_others(monkeypatch):
    make("in/a.obj", "in/b.obj")
    monkeypatch.setattr(recipe, "load", lambda path: rz.load(path) if path.stem == "b" else 1 / 0)
    assert "ZeroDivisionError" in run().failed[Path("in/a.obj")] and tree() == ["b.png"]


def test_each_view_is_a_picture_whose_camera_the_manifest_gives():
    make("in/a.obj")
    run(camera=rz.View(zoom=0.8), views=["front", "top"], manifest="list.jsonl")
    assert tree() == ["a_front.png", "a_top.png"]
    for line in map(json.loads, Path("list.jsonl").read_text().splitlines()):
        lens = getattr(rz, line["camera"]["lens"].pop("type"))(**line["camera"].pop("lens"))
        assert shows(line["output"], line["input"], rz.Camera(**line["camera"], lens=lens))
        assert shows(line["output"], line["input"], rz.View(line["view"], zoom=0.8))


@pytest.mark.parametrize("options", [{"layout": rz.Layout(("front", "top"))}, {"format": "pdf"}])
def test_the_manifest_gives_no_camera_for_a_sheet_or_a_page(options):
    make("in/a.obj")
    assert run(**options, size=None, manifest="list.jsonl").drawn == 1
    line = json.loads(Path("list.jsonl").read_text())
    assert (line["camera"], line["error"]) == (None, None) and Path(line["output"]).is_file()


def test_the_contact_sheet_has_each_picture_and_marks_failures_even_on_resuming():
    make("in/a.obj", "in/c.stl")
    make("in/b.obj", text="nothing")
    options = {"size": (512, 256), "camera": rz.View(lens=rz.Perspective(focal=600))}
    run(**options)
    assert run(**options, resume=True, contact_sheet="all.png").kept == 2
    cells = rz.Frame("all.png").pixels.reshape(2, -1, 2, 256, 4).swapaxes(1, 2)
    for cell, name in (cells[0, 0], "in/a.obj"), (cells[1, 0], "in/c.stl"):
        large = rz.trace(rz.load(name), options["camera"], size=(512, 256)).visible.reshape(-1, 2)
        ink = np.argwhere(cell[:128, :, 0] > 60)[:, ::-1] + 0.5
        assert np.allclose([ink.min(0), ink.max(0)], [large.min(0) / 2, large.max(0) / 2], atol=1.5)
        assert cell[128:, :, :3].max() == 255
    assert cells[0, 1, ..., 0].max() > 200 > cells[0, 1, ..., 1].max()
    assert not cells[1, 1, ..., :3].any()


@pytest.mark.parametrize("format", ["png", "svg"])
def test_resuming_notices_a_changed_model_or_setting(format):
    make("in/a.obj", "in/b.obj", "in/c.obj")
    run(format=format)
    before = Path("in/a.obj").stat()
    make("in/a.obj", text=OBJ.replace("0 1 3", "0 1 4"))
    os.utime("in/a.obj", ns=(before.st_atime_ns, before.st_mtime_ns))
    make("in/c.obj", text="broken")
    make(f"out/.rasterizer-{'0' * 16}-b.{format}.tmp")
    assert run(format=format, resume=True, prune=True)[:2] == (1, 1)
    assert tree() == [f"a.{format}", f"b.{format}"]
    assert run(format=format, resume=True, style=rz.Style(width=2))[:2] == (2, 0)


@pytest.mark.parametrize(
    ("by", "said"),
    [
        ("material", "a.obj to b.obj (2 files): --color-by material does nothing without coloured"),
        ("part", "a.obj: --color-by part does nothing without named parts"),
    ],
)
def test_models_with_nothing_to_colour_by_share_one_warning(caplog, by, said):
    Path("a.obj").write_text(OBJ)
    Path("b.obj").write_text(f"o fin\n{OBJ}")
    Path("c.obj").write_text(f"mtllib c.mtl\no fin\nusemtl red\n{OBJ}")
    Path("c.mtl").write_text("newmtl red\nKd 1 0 0\n")
    assert rz.batch(["a.obj", "b.obj", "c.obj"], "out", size=SIZE, color_by=by).drawn == 3
    assert [message.startswith(said) for message in caplog.messages] == [True]


def test_a_full_disk_stops_the_batch_at_once(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    make("in/a.obj", "in/b.obj")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(rz.RasterizerError, match=r"a\.png: cannot write: No space"):
        run(manifest="out/list.jsonl")
    assert tree() == []


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"inputs": "empty"}, "found no models"),
        ({"output": "in/a.obj"}, "cannot make the folder"),
        *(({name: 2.5}, "must be") for name in ("inputs", "output", "views", "parts", "manifest")),
        ({"format": "gif"}, "format must be one of"),
        ({"views": ["up"]}, "view must be one of"),
        ({"views": ["top"], "camera": rz.Camera((1, 2, 3))}, "no eye"),
        ({"format": "jpg", "style": rz.Style(background="transparent")}, "cannot be transparent"),
        ({"contact_sheet": "empty"}, "it is a folder"),
        ({"contact_sheet": "empty/notes.txt/all.png"}, "all.png: cannot write"),
        ({"contact_sheet": "all.svg"}, "must end in"),
        ({"contact_sheet": "all.png", "views": ["top", "iso"]}, "past the limit"),
    ],
)
def test_what_would_fail_for_every_model_is_refused_once(monkeypatch, options, cause):
    make("in/a.obj", "empty/notes.txt")
    monkeypatch.setattr(limits, "CONTACT_SHEET", 1)
    with pytest.raises(rz.RasterizerError, match=cause):
        run(**options)
    assert tree() == []


def test_the_command_takes_render_options_and_sums_up(python):
    make("in/a.obj")
    make("in/b.obj", text="v 0 0 x")
    flags = "--size 48x40 --views top --ortho --hidden hide --background black --threads 2"
    done = python("-m", "rasterizer", "batch", "in", "-o", "out", *flags.split())
    assert (done.returncode, done.stdout) == (1, "Wrote 1 picture to out; 1 model failed\n")
    assert "b.obj:1: " in done.stderr
    assert shows("out/a_top.png", "in/a.obj", rz.View("top", lens=rz.Orthographic()))


@pytest.mark.parametrize("flag", ["-o", "--manifest"])
def test_a_dash_is_not_taken_for_a_file_name(python, flag):
    done = python("-m", "rasterizer", "batch", "ship", flag, "-")
    assert done.returncode == 2 and "standard output" in done.stderr and tree(".") == []
