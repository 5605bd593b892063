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


def test_a_function_may_use_one_buffer_for_every_picture():
    buffer = np.full((SIZE[1], SIZE[0], 4), 255, np.uint8)

    def over(seconds):
        buffer[..., 0] = round(seconds * 30)
        return buffer

    animation = rz.Animation(BOX, over=over, frames=3)
    pictures = [animation.backdrop(n) for n in range(3)]
    assert [picture.pixels[0, 0, 0] for picture in pictures] == [0, 1, 2]


def test_a_function_may_seek_in_one_video_while_threads_draw(tmp_path):
    first, *rest = (Image.new("RGB", (640, 480), (10 * n, 0, 0)) for n in range(16))
    first.save(tmp_path / "video.tiff", save_all=True, append_images=rest)
    with Image.open(tmp_path / "video.tiff") as video:
        animation = rz.Animation(BOX, over=lambda t: video.seek(round(t * 30)) or video, frames=16)
        animation.save(tmp_path / "%d.png", threads=4)
    reds = [rz.Frame(tmp_path / f"{n}.png").pixels[0, 0, 0] for n in range(16)]
    assert reds == list(range(0, 160, 10))


def test_other_sequences_are_frames_and_an_iterator_is_told_why_not():
    video = np.arange(3, dtype=np.uint8).reshape(3, 1, 1, 1) * np.ones((8, 12, 3), np.uint8)
    assert [frame.pixels[0, 0, 0] for frame in rz.Animation(BOX, over=video)] == [0, 1, 2]
    assert len(rz.Animation({"a": BOX, "b": BOX}.values(), size=SIZE)) == 2
    with pytest.raises(rz.RasterizerError, match=r"give list\(...\) of it"):
        rz.Animation(map(growing, range(3)))


def test_one_animation_saved_twice_sees_what_changed_in_between(tmp_path):
    meshes, camera = [BOX, BOX], rz.Camera((2, 3, 9))
    animation = rz.Animation(lambda t: meshes[round(t * 30)], camera, frames=2, size=SIZE)
    animation.save(tmp_path / "%d.png")
    meshes[1] = growing(0.2)
    assert animation.save(tmp_path / "%d.png", resume=True) == (1, 1)
    assert np.array_equal(rz.Frame(tmp_path / "1.png"), rz.render(meshes[1], camera, size=SIZE))


def test_a_picture_that_changes_while_its_frame_is_drawn_is_not_kept(tmp_path, monkeypatch):
    photo, encode = tmp_path / "photo.png", rz.Frame.encode
    Image.new("L", SIZE, 10).save(photo)

    def encode_then_change(*args, **options):
        data = encode(*args, **options)
        Image.new("L", SIZE, 200).save(photo)
        return data

    monkeypatch.setattr(rz.Frame, "encode", encode_then_change)
    for _ in range(2):
        assert rz.Animation(BOX, over=[photo]).save(tmp_path / "%d.png", resume=True) == (1, 0)
    assert rz.Frame(tmp_path / "0.png").pixels[0, 0, 0] == 200


def test_frames_that_other_processes_drew_are_kept(tmp_path):
    animation = rz.Animation(rz.Object(BOX, values=range(8)), motion=rz.Turntable(0.1), size=SIZE)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        animation.save(tmp_path / "%d.png", executor=pool)
    assert animation.save(tmp_path / "%d.png", resume=True) == (0, 3)


@pytest.mark.parametrize("given", [np.zeros((8, 12, 3), np.uint8), "frame.png", []])
@pytest.mark.parametrize("name", ["a.gif", "%d.png"])
def test_one_picture_or_none_is_no_animation(tmp_path, given, name):
    with pytest.raises(rz.RasterizerError, match=r"not one picture|no pictures"):
        rz.save_frames(given, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_drawings_are_numbered_as_lines_and_leftovers_are_named(tmp_path, caplog):
    drawings = [rz.trace(growing(n), size=SIZE) for n in range(3)]
    rz.save_frames(drawings, tmp_path / "%d.svg")
    assert rz.save_frames(drawings[:2], tmp_path / "%d.svg") == (2, 0)
    assert [(tmp_path / f"{n}.svg").read_text() for n in range(3)] == [d.svg() for d in drawings]
    assert "2.svg: not frames of this run" in caplog.text


def test_transparency_that_starts_late_is_not_dropped(tmp_path):
    video = np.full((3, 8, 12, 4), 255, np.uint8)
    video[2, 0, 0, 3] = 0
    animation = rz.Animation(BOX, over=video)
    with pytest.raises(rz.RasterizerError, match="under frame 2 is partly transparent"):
        animation.save(tmp_path / "a.apng")
    rz.save_frames(animation, tmp_path / "a.apng")
    with Image.open(tmp_path / "a.apng") as movie:
        movie.seek(2)
        assert movie.getpixel((0, 0))[3] == 0


def test_bundled_models_make_a_sequence():
    found = rz.load_scene("ship", "cube", sequence=True, size=SIZE).animation
    assert np.array_equal(list(found), list(rz.Animation(["ship", "cube"], size=SIZE)))


def test_a_sequence_takes_its_time_to_explode():
    steps = rz.load_scene(*["lander"] * 4, sequence=True, fps=1, explode=0.5, explode_time=2)
    for seconds, amount in enumerate([0, 0.25, 0.5, 0.5]):
        expected = rz.exploded(rz.load("lander"), amount)
        assert steps.scene.at(seconds).bounds == pytest.approx(expected.bounds)
