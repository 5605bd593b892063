"""Animations, numbered frames and resuming."""

import errno
import io
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import rasterizer as rz
from rasterizer.jobs import digests
from rasterizer.jobs.numbering import Numbering
from rasterizer.jobs.workers import Workers
from rasterizer.testing.sequences import compare_files

SIZE = (64, 48)
STILLS = ["png", "jpg", "webp", "svg"]


def turning(frames=6, model=None, camera=None, style=None, **options):
    options = {"size": SIZE, "motion": rz.Turntable(0.2), "frames": frames} | options
    return rz.Animation(model or rz.load("ship"), camera, style, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_frame_n_is_the_scene_at_n_over_fps():
    camera, cube = rz.Camera((0, 1, 9)), rz.load("cube")
    moving = rz.Animation(rz.Object(cube, velocity=(2, 0, 0)), camera, size=SIZE, fps=4, frames=3)
    expected = rz.render(rz.Object(cube, position=(1, 0, 0)), camera, size=SIZE)
    assert np.array_equal(moving.render(2).pixels, expected.pixels)
    assert np.array_equal(pickle.loads(pickle.dumps(moving)).render(2).pixels, expected.pixels)


def test_a_turn_has_no_doubled_frame_and_stays_in_the_picture():
    frames = [frame.pixels[..., 0] for frame in turning(None, motion=rz.Turntable(2), fps=12)]
    assert len({frame.tobytes() for frame in frames}) == len(frames) == 24
    ink = np.max(frames, axis=0)
    assert not ink[[0, -1]].any() and not ink[:, [0, -1]].any()


def test_a_moving_object_is_framed_over_its_whole_way():
    flying = rz.Animation(rz.Object(rz.load("ship"), velocity=(0, 90, 0)), size=SIZE, frames=9)
    for n in (0, 8):
        ends = flying.trace(n).visible
        assert len(ends) and ends.min() > 0 and (ends.max((0, 1)) < SIZE).all()


@pytest.mark.parametrize(
    "options",
    [{"frames": 0}, {"frames": 2.5}, {"frames": 10**7}, {"fps": 0}, {"motion": 5}, {"style": "x"}],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(rz.RasterizerError, match=f"{next(iter(options))} must be"):
        turning(**options)


@pytest.mark.parametrize(
    "name, seventh",
    [
        ("a_{frame:04}.png", "a_0007.png"),
        ("a_{frame:04d}.png", "a_0007.png"),
        ("{frame}.png", "7.png"),
        ("%03d.png", "007.png"),
        ("a%d.png", "a7.png"),
        ("{x}{} 50% %s {frame:02}.png", "{x}{} 50% %s 07.png"),
        ("100%done_%04d.png", "100%done_0007.png"),
        ("{frame}/%04d/a_%02d.png", "{frame}/%04d/a_07.png"),
        ("100%done.png", None),
        ("my%20design.png", None),
        ("{frame.__class__}.png", None),
    ],
)
def test_only_the_number_in_a_name_is_replaced(name, seventh):
    numbering = Numbering.of(Path(name))
    assert (numbering and numbering.path(7).as_posix()) == seventh


@given(st.text("a10.", max_size=3), st.integers(0, 5), st.integers(0, 10**6))
def test_a_frames_name_gives_back_its_number(text, digits, n):
    numbering = Numbering(Path(), text, digits, f"{text}.png")
    assert numbering.number(numbering.path(n).name) == n
    assert numbering.number(f"x{numbering.path(n).name}") == -1


@pytest.mark.parametrize("extension", ["png", "jpg", "webp"])
def test_numbered_frames_hold_what_render_gives(tmp_path, extension):
    animation = turning()
    assert animation.save(tmp_path / f"new/%02d.{extension.upper()}", threads=3) == (6, 0)
    assert list(contents(tmp_path / "new")) == [f"0{n}.{extension.upper()}" for n in range(6)]
    for frame, data in zip(animation, contents(tmp_path / "new").values(), strict=True):
        expected = Image.open(io.BytesIO(frame.encode(extension)))
        assert np.array_equal(Image.open(io.BytesIO(data)), expected)


def test_svg_frames_are_the_drawings_text_and_a_comment(tmp_path):
    turning().save(tmp_path / "%d.svg")
    text, comment = (tmp_path / "3.svg").read_text().split("<!-- rasterizer ")
    assert text == turning().trace(3).svg() and comment.endswith("-->\n")
    drawn = turning().trace(3).save(tmp_path / "alone.svg")
    assert all(verdict.matches for verdict in compare_files(drawn, tmp_path / "3.svg"))


def test_one_frame_goes_to_a_still_and_over_a_photograph(tmp_path):
    photo, ship = np.full((30, 40, 3), (200, 30, 90), np.uint8), rz.load("ship")
    rz.Animation(ship, over=photo).save(tmp_path / "a.png")
    expected = rz.render(ship, size=(40, 30), over=photo)
    assert (tmp_path / "a.png").read_bytes() == expected.encode()
    assert expected.pixels[0, 0].tolist() == [200, 30, 90, 255]


@pytest.mark.parametrize(
    "name, cause",
    [
        ("a.png", "6 frames cannot go in one still"),
        ("a.svg", "6 frames cannot go in one still"),
        ("a.xyz", "must end in one of"),
        ("%04d.gif", "leave out the number"),
        ("%02d_%02d.png", "more than one place"),
    ],
)
def test_a_wrong_name_is_refused_with_nothing_written(tmp_path, name, cause):
    with pytest.raises(rz.RasterizerError, match=cause):
        turning().save(tmp_path / name)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["2.png", "%d.png", "link.gif"])
def test_no_output_replaces_an_input(tmp_path, symlinks, name):
    photo = rz.render(rz.load("cube"), size=SIZE).save(tmp_path / "2.png")
    (tmp_path / "link.gif").symlink_to(photo)
    before = contents(tmp_path)
    with pytest.raises(rz.RasterizerError, match="would replace the input"):
        turning(3 if "%" in name else 1, over=photo).save(tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("extension", STILLS)
def test_resuming_redraws_just_what_is_missing_cut_or_misplaced(tmp_path, extension):
    turning().save(name := tmp_path / f"%d.{extension}")
    whole = contents(tmp_path)
    one, two, three = (tmp_path / f"{n}.{extension}" for n in (1, 2, 3))
    one.replace(two)
    three.write_bytes(three.read_bytes()[:-1])
    assert turning().save(name, resume=True) == (3, 3)
    assert contents(tmp_path) == whole
    assert turning().save(name) == (6, 0)


def test_resuming_keeps_nothing_made_from_other_input(tmp_path, monkeypatch):
    ship, camera = rz.load("ship"), rz.Camera((5, 5, 20))
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    changes = [
        {},
        {"style": rz.Style(width=2)},
        {"camera": rz.Camera((5, 5, 21))},
        {"size": (64, 50)},
        {"fps": 31},
        {"motion": rz.Turntable(1)},
        {"model": rz.Object(ship, color="red")},
        {"model": rz.Mesh(corners, [(0, 1, 2)])},
        {"model": rz.Mesh(corners, edges=[(0, 1), (1, 2), (2, 0)])},
        {"model": rz.Mesh(np.multiply(corners, 2), edges=[(0, 1), (1, 2), (2, 0)])},
        {"over": np.zeros((48, 64), np.uint8)},
        {"over": np.ones((48, 64), np.uint8)},
    ]
    assert len({turning(**{"camera": camera} | c).digest() for c in changes}) == len(changes)
    turning().save(name := tmp_path / "%d.png")
    assert turning(style=rz.Style(color="red")).save(name, resume=True) == (6, 0)
    monkeypatch.setattr(digests, "__version__", "99")
    assert turning(style=rz.Style(color="red")).save(name, resume=True) == (6, 0)


def test_a_full_disk_leaves_whole_frames_to_resume_from(tmp_path, monkeypatch):
    def write_bytes(path, data):
        full = len(list(tmp_path.iterdir())) == 4
        with path.open("wb") as file:
            file.write(data[: 10 if full else None])
        if full:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(rz.RasterizerError, match="No space"):
        patch.setattr(Path, "write_bytes", write_bytes)
        turning().save(tmp_path / "%d.png")
    assert list(contents(tmp_path)) == ["0.png", "1.png", "2.png", "3.png"]
    assert turning().save(tmp_path / "%d.png", resume=True) == (2, 4)


def test_a_killed_runs_leavings_go_but_not_another_jobs(tmp_path):
    ours, theirs = (tmp_path / f".rasterizer-{'0' * 16}-{name}.tmp" for name in ("99.png", "b.gif"))
    ours.touch(), theirs.touch()
    turning(2).save(tmp_path / "%d.png", resume=True)
    assert list(contents(tmp_path)) == [theirs.name, "0.png", "1.png"]


def test_resuming_a_still_clears_what_a_kill_left(tmp_path):
    (tmp_path / f".rasterizer-{'0' * 16}-a.png.tmp").touch()
    turning(1).save(tmp_path / "a.png", resume=True)
    assert list(contents(tmp_path)) == ["a.png"]


def test_frames_of_a_longer_run_are_pruned_only_if_provably_ours(tmp_path, caplog):
    turning(8).save(name := tmp_path / "%d.png")
    (tmp_path / "7.png").rename(tmp_path / "9.png")
    Image.open(tmp_path / "6.png").save(tmp_path / "6.png")
    turning(3).save(name, prune=True)
    assert list(contents(tmp_path)) == ["0.png", "1.png", "2.png", "6.png", "9.png"]
    assert "3.png to 5.png (3 files): removed" in caplog.text
    assert "6.png to 9.png (2 files): not frames of this run" in caplog.text


@pytest.mark.parametrize("other", ["a1%03d.png", "a%04d.png"])
def test_another_series_with_like_names_is_noticed_and_left(tmp_path, caplog, other):
    turning(2).save(tmp_path / other)
    turning(2).save(tmp_path / "a%d.png")
    assert len(contents(tmp_path)) == 4 and "(2 files): not frames of this run" in caplog.text


def test_one_frame_keeps_its_number_and_removes_nothing(tmp_path):
    settings, name = {"turntable": 6, "size": SIZE}, tmp_path / "%d.png"
    rz.load_scene("ship", **settings).save(name)
    whole = contents(tmp_path)
    (tmp_path / "4.png").unlink()
    assert rz.load_scene("ship", **settings, frame=4).save(name) == (1, 0)
    assert contents(tmp_path) == whole
    turning(1).save(name)
    assert list(contents(tmp_path)) == list(whole)


@pytest.mark.parametrize(
    "name", ["path", "frame", "threads", "resume", "prune", "inputs", "executor"]
)
def test_an_option_of_the_wrong_type_gets_a_message(tmp_path, name):
    for save in turning(1).save, rz.load_scene("cube", size=SIZE).save:
        with pytest.raises(rz.RasterizerError):
            save(**{"path": tmp_path / "a.png", name: 2.5})


def test_work_runs_on_several_threads_and_only_a_little_ahead():
    started, both = [], threading.Barrier(2, timeout=30)

    def work(item, threads):
        started.append(item)
        if item in (1, 2):
            both.wait()
        return item, bytes(1 << 20)

    with Workers(2).results(work, range(10**6), 10**6, "") as results:
        assert [next(results)[0] for _ in range(50)] == list(range(50))
    assert len(started) < 60


def test_an_executor_gives_the_same_files_and_is_left_running(tmp_path):
    turning().save(tmp_path / "a/%d.png")
    with ThreadPoolExecutor(2) as executor:
        turning().save(tmp_path / "b/%d.png", executor=executor)
        assert executor.submit(int, "3").result() == 3
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_on_a_terminal(tmp_path, monkeypatch, terminal):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda self: terminal})()
    monkeypatch.setattr(sys, "stderr", stream)
    turning().save(tmp_path / "%d.png", progress=True)
    assert "6/6" in stream.getvalue() if terminal else stream.getvalue() == ""
