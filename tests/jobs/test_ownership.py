"""Names that we choose replace only our own files, and nothing is deleted unasked."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import rasterizer as rz
from rasterizer import temporaries
from rasterizer.cli import group
from rasterizer.writers.table import ALL

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 {}\nf 1 2 3\n"
RELEASED = b'<svg xmlns=""/>\n<!-- rasterizer 55555555555555555555555555555555 95513508 -->\n'


@pytest.fixture(autouse=True)
def _models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for depth, folder in enumerate("ab"):
        Path(folder).mkdir()
        Path(folder, "crate.obj").write_text(TRIANGLE.format(depth))


def run(line):
    return CliRunner().invoke(group, [*line.split(), "--size=32x24"], catch_exceptions=False)


def contents(folder="output"):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


@pytest.mark.parametrize("extension", ALL)
def test_a_texture_stays_and_a_second_run_replaces_only_the_first(extension, caplog):
    if extension == "mp4":
        pytest.importorskip("imageio_ffmpeg")
    Path(f"a/crate.{extension}").write_text("texture")
    line = f"render a/crate.obj -o a --format {extension}" + " --turntable 2" * bool(
        ALL[extension].movie
    )
    assert f"crate.obj.{extension}" in run(line).stdout and "so it stays" in caplog.text
    first = contents("a")
    run(f"{line} --view top")
    second = contents("a")
    assert [name for name in second if second[name] != first[name]] == [f"crate.obj.{extension}"]
    assert second[f"crate.{extension}"] == b"texture"


@pytest.mark.parametrize("extension", ["gif", "apng", "webp", "mp4"])
def test_a_stamp_leaves_a_movie_as_it_plays(extension):
    for output in f"typed.{extension}", "output/":
        run(f"render ship --turntable 3 --format {extension} -o {output}")
    names = f"typed.{extension}", f"output/ship.{extension}"
    if extension == "mp4":
        ffmpeg = pytest.importorskip("imageio_ffmpeg")
        typed, stamped = (list(ffmpeg.read_frames(name))[1:] for name in names)
        assert typed == stamped and len(typed) == 3
    else:
        assert CliRunner().invoke(group, ["compare", *names]).exit_code == 0


def test_a_picture_that_was_edited_is_the_users_but_a_typed_name_is_overwritten():
    run("render ship")
    rz.Frame(255 - rz.Frame("output/ship.png").pixels).save("output/ship.png")
    edited = contents()["ship.png"]
    run("render ship"), run("render ship")
    assert list(contents()) == ["ship.png", "ship~2.png"] and contents()["ship.png"] == edited
    run("render ship -o output/ship.png")
    assert contents()["ship.png"] != edited


def test_another_model_of_the_same_name_gets_frames_of_its_own():
    run("render a/crate.obj --turntable 4")
    first = contents()
    run("render b/crate.obj --turntable 2 --prune")
    assert sorted(contents().keys() - first) == ["crate.obj_0000.png", "crate.obj_0001.png"]
    assert first.items() <= contents().items()


def test_a_project_that_has_moved_is_still_ours(monkeypatch):
    run("render a/crate.obj -o a/out/")
    Path("a").rename("moved")
    monkeypatch.chdir("moved")
    run("render crate.obj -o out/ --view top")
    assert list(contents("out")) == ["crate.png"]


def test_stale_frames_stay_until_they_are_pruned(caplog):
    run("render ship --turntable 6")
    whole = contents()
    assert "2 kept" in run("render ship --turntable 6 --frames 2 --resume").stdout
    assert contents() == whole
    (said,) = caplog.messages
    assert "(4 files): stale" in said and "--prune" in said
    run("render ship --turntable 6 --frames 2 --resume --prune")
    assert list(contents()) == list(whole)[:2]


@pytest.mark.parametrize("format", ["png", "jpg", "svg"])
@pytest.mark.parametrize("line", ["render ship --turntable 3", "batch ship cube"])
@pytest.mark.parametrize("length", [0, 30, -1])
def test_our_own_picture_that_was_cut_short_is_finished(line, format, length):
    run(line := f"{line} --format {format}")
    name, data = next(iter((whole := contents()).items()))
    Path("output", name).write_bytes(data[:length])
    run(f"{line} --resume")
    assert contents() == whole


def test_a_batch_spares_pictures_in_any_folder_and_a_typo_removes_nothing(caplog):
    Path("b/crate.png").write_text("texture")
    run("batch a -o b")
    drawn = contents("b")
    assert list(drawn) == ["crate.obj", "crate.obj.png", "crate.png"]
    assert run("batch a -o b --resume --parts typo").exit_code == 1
    assert contents("b") == drawn and "--prune" in caplog.messages[-1]
    run("batch a -o b --prune --parts typo")
    assert list(contents("b")) == ["crate.obj", "crate.png"]


def test_diffs_replace_only_diffs():
    for folder, view in ("a", "top"), ("b", "front"):
        run(f"render ship --view {view} -o {folder}/ship.png")
    Path("output").mkdir()
    for name in "ship.png", "crate-diff.png":
        Path("output", name).write_text("mine")
    for _ in range(2):
        CliRunner().invoke(group, ["compare", "a", "b", "--diff", "output"])
        run("compare a/crate.obj b/crate.obj")
    assert {name: data == b"mine" for name, data in contents().items()} == {
        "crate-diff.png": True,
        "crate-diff~2.png": False,
        "ship.png": True,
        "ship~2.png": False,
    }


def test_only_a_dead_processs_temporary_file_is_removed(tmp_path):
    code = "from rasterizer.temporaries import *; beside(Path('b/a.gif')).touch()"
    subprocess.run([sys.executable, "-c", code], check=True)
    (live := temporaries.beside(tmp_path / "b" / "a.gif")).touch()
    (elsewhere := Path(f"b/.rasterizer-{'0' * 8}-{'7' * 8}-{'0' * 16}-a.gif.tmp")).touch()
    assert len(contents("b")) == 4
    temporaries.discard_abandoned(Path("b"), "a.gif".__eq__)
    assert contents("b").keys() == {live.name, elsewhere.name, "crate.obj"}


def test_a_stamp_that_an_earlier_release_wrote_is_still_ours():
    Path("output").mkdir()
    Path("output/ship_0000.svg").write_bytes(RELEASED)
    run("render ship --turntable 2 --format svg")
    assert list(contents()) == ["ship_0000.svg", "ship_0001.svg"]
    assert contents()["ship_0000.svg"] != RELEASED


def test_frames_go_round_files_that_the_disk_lists_in_another_case(monkeypatch):
    Path("a/crate_0001.png").write_text("texture")
    listdir = os.listdir
    with monkeypatch.context() as patch:  # As on Windows, where either spelling opens the file.
        patch.setattr(os, "listdir", lambda folder: [name.upper() for name in listdir(folder)])
        assert "crate.obj_%04d.png" in run("render a/crate.obj --turntable 2 -o a").stdout
    assert Path("a/crate_0001.png").read_text() == "texture"


@pytest.mark.parametrize("line", ["batch a", "render a/crate.obj", "render ship --turntable 2"])
def test_buffers_that_no_longer_match_their_pictures_stay_with_a_warning(line, caplog):
    run(f"{line} --buffers")
    first = contents()
    run(line)
    assert ".npz" not in caplog.text
    run(f"{line} --view top")
    assert caplog.text.count("buffers of earlier pictures") == 1
    assert all((data == first[name]) == name.endswith(".npz") for name, data in contents().items())


def test_pruned_frames_take_their_buffers_but_not_a_users():
    run("render a/crate.obj --turntable 3 --buffers")
    Path("output/crate_0002.npz").write_text("mine")
    run("render a/crate.obj --turntable 3 --frames 1 --prune -o output/crate_%04d.png")
    assert list(contents()) == ["crate_0000.npz", "crate_0000.png", "crate_0002.npz"]


@pytest.mark.parametrize(("series", "stem"), [("step_%d.obj", "step"), ("%d.obj", "frame")])
def test_frames_of_numbered_models_are_named_after_them(series, stem):
    for n in range(2):
        Path(series % n).write_text(TRIANGLE.format(n))
    run(f"render {series}")
    assert list(contents()) == [f"{stem}_0000.png", f"{stem}_0001.png"]


@pytest.mark.parametrize("first", ["batch a", "render a/crate.obj"])
def test_a_batch_spares_the_picture_of_another_model_of_the_same_name(first, caplog):
    run(f"{first} --buffers")
    theirs = contents()
    run("batch b --buffers")
    ours = contents()
    assert "other models" in caplog.text
    Path("b/crate.obj").write_text(TRIANGLE.format(5))
    run("batch b --buffers")
    edited = {name for name, data in contents().items() if data != ours[name]}
    assert edited == ours.keys() - theirs == {"crate.obj.png", "crate.obj.npz"}
    run("batch b --prune --parts typo")
    assert contents() == theirs


@pytest.mark.parametrize("format", ["png", "webp", "svg"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_batch_follows_a_model_that_has_moved(format, resume):
    options = f"--format {format} --buffers" + " --resume" * resume
    run(f"batch a {options}")
    Path("a").rename("moved")
    assert ("kept 1" in run(f"batch moved {options}").stdout) == resume
    Path("moved/crate.obj").write_text(TRIANGLE.format(5))
    assert run(f"batch moved {options}").exit_code == 0
    assert list(contents()) == ["crate.npz", f"crate.{format}"]


@pytest.mark.parametrize("line", ["batch b", "render b/crate.obj"])
def test_buffers_of_another_model_are_not_replaced(line):
    run("batch a --buffers")
    theirs = contents()
    with suppress(rz.RasterizerError):
        run(f"{line} --buffers --format jpg")
    assert contents() == theirs
