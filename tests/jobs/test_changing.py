"""Animations of things that change, and of a program's own pictures."""

import weakref
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from commands import run_briefly
from PIL import Image, ImageSequence

import rasterizer as rz

SIZE = (96, 64)
BOX = rz.box()


def growing(seconds):
    return BOX.with_vertices(BOX.vertices * (1 + 3 * seconds) + (4 * seconds, 0, 0))


def frames_of(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]


def test_a_function_or_a_list_is_framed_whole_and_holds_still():
    meshes = [growing(n / 5) for n in range(6)]
    camera = rz.View().fit(rz.Scene(meshes), SIZE)
    for animation in (
        rz.Animation(growing, frames=6, fps=5, size=SIZE),
        rz.Animation(meshes, size=SIZE),
    ):
        assert len(animation) == 6
        assert animation.camera.eye == pytest.approx(camera.eye)
        for frame, mesh in zip(animation, meshes, strict=True):
            assert np.array_equal(frame, rz.render(mesh, animation.camera, size=SIZE))


def test_each_frame_can_have_its_own_picture():
    pictures = [np.full((64, 96, 3), 40 * n, np.uint8) for n in range(4)]
    for over, frames in (pictures, None), (lambda seconds: pictures[round(seconds * 30)], 4):
        assert [f.pixels[0, 0, 0] for f in rz.Animation(BOX, over=over, frames=frames)] == [
            0,
            40,
            80,
            120,
        ]


def test_resuming_keeps_just_the_frames_that_a_function_still_gives(tmp_path):
    def save(last, shade=0):
        def subject(seconds):
            return growing(seconds if seconds < 0.5 else last)

        over = [np.full((64, 96), shade * (n == 0), np.uint8) for n in range(4)]
        animation = rz.Animation(subject, rz.Camera((9, 9, 30)), fps=4, over=over)
        return animation.save(tmp_path / "%d.png", resume=True)

    assert [save(1), save(1), save(2), save(2, shade=9)] == [(4, 0), (0, 4), (2, 2), (1, 3)]


def test_a_lambda_can_be_drawn_in_another_process(tmp_path):
    box = BOX
    animation = rz.Animation(lambda seconds: rz.Object(box, scale=1 + seconds), frames=3, size=SIZE)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        animation.save(tmp_path / "a.apng", executor=pool)
    assert np.array_equal(frames_of(tmp_path / "a.apng"), list(animation))


def test_numbered_files_are_a_simulation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in 2, 10, 1:
        Path(f"step{n}.obj").write_text(f"v 0 0 0\nv {n} 1 0\nv 0 1 1\nf 1 2 3\n")
    expected = rz.Animation([f"step{n}.obj" for n in (1, 2, 10)], size=SIZE)
    for inputs in "step%d.obj", "step1.obj step10.obj step2.obj --sequence":
        run_briefly(f"rasterizer render {inputs} --size 96x64 -o a.apng")
        assert np.array_equal(frames_of("a.apng"), list(expected))
    setup = {"size": SIZE, "eye": (0, 0, 40), "target": (0, 0, 0)}
    assert rz.load_scene("step%d.obj", **setup).save("f%d.png", resume=True) == (3, 0)
    Path("step2.obj").write_text("v 0 0 0\nv 1 1 1\nl 1 2\n")
    assert rz.load_scene("step%d.obj", **setup).save("f%d.png", resume=True) == (1, 2)
    assert len(rz.load_scene("cube", over="f%d.png")) == 3
    with pytest.raises(rz.RasterizerError, match="no files are numbered"):
        rz.load_scene("other%d.obj")


@pytest.mark.parametrize("extension", ["gif", "apng", "webp"])
def test_a_program_s_pictures_are_streamed(tmp_path, extension):
    alive, expected = [], []

    def pictures():
        for n in range(9):
            assert sum(one() is not None for one in alive) <= 2
            pixels = np.zeros((20, 30, 4), np.uint8)
            pixels[..., 3], pixels[:, n] = 255, (200, 25 * n, 0, 255)
            expected.append(pixels.copy())
            alive.append(weakref.ref(pixels))
            yield [pixels, rz.Frame(pixels), Image.fromarray(pixels[..., :3])][n % 3]

    path = tmp_path / f"a.{extension}"
    assert rz.save_frames(pictures(), path, fps=10).drawn == 9
    difference = abs(np.array(frames_of(path), int) - expected)
    assert difference.max() == 0
    with Image.open(path) as image:
        image.load()
        assert image.info["duration"] == 100


def test_what_may_be_drawn(tmp_path):
    ship = rz.load("ship")
    assert np.array_equal(rz.render("ship", size=SIZE), rz.render(ship, size=SIZE))
    both = rz.render(rz.Scene([ship, BOX]), size=SIZE)
    assert np.array_equal(rz.render([Path("ship"), BOX], size=SIZE), both)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: rz.Animation(growing), "needs frames"),
        (lambda _: rz.Animation([]), "must not be empty"),
        (lambda _: rz.Animation(lambda seconds: None, frames=2), "gave None"),
        (lambda _: rz.Animation(BOX, frames=3, over=[np.zeros((4, 4), "u1")]), "1 pictures, for 3"),
        (lambda to: rz.save_frames([], to / "a.gif"), "no pictures"),
        (lambda to: rz.save_frames([np.zeros((4, 4), "u1")], to / "a.png"), "must end in"),
        (
            lambda to: rz.save_frames([np.zeros((n, 4), "u1") for n in (3, 4)], to / "a.gif"),
            "frame 1 is 4x4",
        ),
    ],
)
def test_bad_input_is_named(tmp_path, call, message):
    with pytest.raises(rz.RasterizerError, match=message):
        call(tmp_path)
    assert not list(tmp_path.iterdir())


def test_buffers_go_beside_each_picture_and_replace_only_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        run_briefly("rasterizer render ship --turntable 4 --size 96x64 --buffers --resume -o out/")
        run_briefly("rasterizer batch ship --size 96x64 --buffers --resume -o all")
    turning = rz.load_scene("ship", turntable=4, size=SIZE).animation
    for name, (scene, camera, *_) in (
        ("out/ship_0001.npz", turning.moment(1)),
        ("all/ship.npz", ("ship", None)),
    ):
        expected = rz.buffers(scene, camera, size=SIZE)
        with np.load(name) as found:
            assert found["mask"].any()
            assert all(np.array_equal(found[key], array) for key, array in vars(expected).items())
    np.savez("mine.npz", a=[1])
    with pytest.raises(rz.RasterizerError, match="not ours"):
        rz.Animation(BOX).save("mine.png", buffers=True)
    assert list(np.load("mine.npz")) == ["a"]
