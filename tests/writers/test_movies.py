"""GIF, APNG, WebP and MP4, read back by decoders that are not ours."""

import os
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageSequence

import rasterizer as rz
from rasterizer import files
from rasterizer.jobs import movies
from rasterizer.testing import compare
from rasterizer.writers import palette
from rasterizer.writers.gif import Gif

ODD = (81, 61)


def turning(style=None, subject=None, size=ODD, fps=30, **options):
    options = {"motion": rz.Turntable(12 / fps)} | options
    return rz.Animation(subject or rz.load("ship"), None, style, size=size, fps=fps, **options)


def read(path):
    """A file's frames as RGBA, and its duration in milliseconds."""
    frames, duration = [], 0
    with Image.open(path) as image:
        assert image.info["loop"] == 0
        for frame in ImageSequence.Iterator(image):
            frames.append(np.asarray(frame.convert("RGBA"), int))
            duration += frame.info["duration"]
    return np.array(frames), duration


def drawn(animation):
    return np.array([frame.pixels for frame in animation], int)


@pytest.mark.parametrize("fps", [30, 24, 7.5])
@pytest.mark.parametrize("extension", ["gif", "apng", "webp"])
def test_size_count_duration_and_pixels_are_as_asked(tmp_path, extension, fps):
    (animation := turning(fps=fps)).save(path := tmp_path / f"a.{extension}")
    frames, duration = read(path)
    assert np.array_equal(frames, drawn(animation)) and len(frames) == 12
    assert duration == pytest.approx(12_000 / fps)


@pytest.mark.parametrize("extension", ["gif", "apng", "webp"])
def test_equal_frames_are_not_merged(tmp_path, extension):
    turning(motion=None, frames=5, fps=10).save(path := tmp_path / f"a.{extension}")
    frames, duration = read(path)
    assert (len(frames), duration) == (5, 500)


@pytest.mark.parametrize("extension", ["apng", "webp"])
def test_transparent_frames_keep_their_alpha_and_leave_no_trail(tmp_path, extension):
    animation = turning(rz.Style(color="teal", background="transparent"))
    animation.save(path := tmp_path / f"a.{extension}")
    assert np.array_equal(read(path)[0], drawn(animation))


def test_a_transparent_gif_has_crisp_lines_and_dim_ones_stay(tmp_path):
    look = {"color": "black", "background": "transparent", "hidden": "dim"}
    turning(rz.Style(**look)).save(tmp_path / "a.gif")
    frames, alpha = read(tmp_path / "a.gif")[0], drawn(turning(rz.Style(**look, antialias=False)))
    alpha = alpha[..., 3]
    assert np.array_equal(frames[..., 3], 255 * (alpha > 0))
    assert not frames[alpha == 255][:, :3].any()
    assert frames[(alpha > 0) & (alpha < 128)][:, :3].min() > 60


@pytest.mark.parametrize("photo", [False, True])
def test_a_colour_is_the_same_in_every_frame_of_a_gif(tmp_path, photo):
    colors = [(255, 0, 0), (0, 170, 60), (30, 80, 255), (250, 200, 0)]
    ship, (y, x) = rz.load("ship"), np.mgrid[: ODD[1], : ODD[0]]
    scene = rz.Scene(rz.Object(ship, color=c, position=(3 * n, 0, 0)) for n, c in enumerate(colors))
    over = np.dstack([3 * x, 4 * y, x + y]).astype(np.uint8) if photo else None
    animation = turning(rz.Style(background="#fdfcf8", width=2), scene, over=over)
    animation.save(tmp_path / "a.gif")
    shown, true = (
        frames.reshape(-1, 4) for frames in (read(tmp_path / "a.gif")[0], drawn(animation))
    )
    keys = [frames @ [1, 1 << 8, 1 << 16, 0] for frames in (true, shown)]
    assert len(np.unique(keys[0] << 24 | keys[1])) == len(np.unique(keys[0]))
    for color in colors:
        exact = (true[:, :3] == color).all(1)
        assert exact.any() and (shown[exact, :3] == color).all()
    assert np.abs(shown - true).mean() < (3 if photo else 0.3)


@pytest.mark.parametrize("changing", ["subject", "over"])
def test_a_gif_has_the_colour_of_a_single_frame(tmp_path, changing):
    ship, colors = rz.load("ship"), [(255, 255, 255)] * 40
    colors[20] = 0, 255, 0
    lists = {
        "subject": [rz.Object(ship, color=color) for color in colors],
        "over": [np.full((*ODD[::-1], 3), color, np.uint8) for color in colors],
    }
    animation = rz.Animation(**{"subject": ship, changing: lists[changing]}, size=ODD)
    animation.save(tmp_path / "a.gif")
    assert np.abs(read(tmp_path / "a.gif")[0] - drawn(animation))[20].max() <= 8


def test_a_short_gif_has_the_shades_of_the_far_side(tmp_path):
    cube = rz.load("cube")
    behind = rz.Object(cube, scale=0.6, position=(0, 0, -4), color="red")
    scene = rz.Scene([rz.Object(cube, scale=3, color="white"), behind])
    style, motion = rz.Style(fill="part", shading=True), rz.Turntable(12 / 30)
    animation = rz.Animation(scene, rz.View("front"), style, motion=motion, size=ODD)
    animation.save(tmp_path / "a.gif")
    assert np.abs(read(tmp_path / "a.gif")[0] - drawn(animation)).mean() < 0.3


def test_each_pixel_gets_its_nearest_colour():
    random = np.random.default_rng(1)
    colors, pixels = random.integers(0, 256, (200, 3)), random.integers(0, 256, (9, 50, 4))
    pixels[..., 3] = 255
    expected = ((pixels[:, :, None, :3] - colors) ** 2).sum(-1).argmin(-1)
    numbers = palette.indexed(pixels.astype(np.uint8), colors.astype(np.uint8).tobytes())
    assert np.array_equal(numbers, expected)


@given(st.floats(0.01, 50), st.integers(1, 300))
def test_gif_delays_add_up_and_none_is_one_that_browsers_stretch(fps, count):
    delays = [Gif(ODD, fps, count, True).ticks(n, 100) for n in range(count)]
    assert min(delays) >= 2 and abs(sum(delays) - 100 * count / fps) <= 0.5001


@pytest.mark.parametrize("size, fps", [((96, 56), 30), (ODD, 12.5)])
def test_an_mp4_has_the_size_rate_and_colours_asked_for(tmp_path, size, fps):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    animation = turning(rz.Style(background=(20, 120, 200), width=2), size=size, fps=fps)
    animation.save(path := tmp_path / ("-a b 'c'.mp4" if os.name == "nt" else "-a:b 'c'.mp4"))
    about, *data = ffmpeg.read_frames(path)
    width, height = even = tuple(side + side % 2 for side in size)
    frames = np.array([np.frombuffer(d, np.uint8).reshape(height, width, 3) for d in data])
    assert about["pix_fmt"].startswith("yuv420p")
    assert (about["size"], about["fps"], len(frames)) == (even, fps, 12)
    assert about["duration"] == pytest.approx(12 / fps)
    assert np.abs(frames[:, : size[1], : size[0]] - drawn(animation)[..., :3]).mean() < 4
    assert frames[0, -1, -1].tolist() == pytest.approx((20, 120, 200), abs=4)


@pytest.mark.parametrize(
    "name, options, cause",
    [
        ("a.gif", {"fps": 60}, "to 50 frames a second"),
        ("a.webp", {"fps": 120}, "to 90 frames a second"),
        ("a.gif", {"style": rz.Style(background="#0008")}, "solid or clear"),
        ("a.mp4", {"style": rz.Style(background="transparent")}, "cannot be transparent"),
        ("a.mp4", {}, '"video" extra'),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, monkeypatch, name, options, cause):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(rz.RasterizerError, match=f"{name}: .*{cause}"):
        turning(**options).save(tmp_path / name)
    assert not any(tmp_path.iterdir())


@dataclass(frozen=True)
class Failing(rz.Turntable):
    def pose(self, scene, camera, seconds):
        if 0.2 < seconds < 0.3:
            raise rz.RasterizerError("half-way")
        return scene, camera


@pytest.mark.parametrize("extension", ["gif", "apng", "webp", "mp4"])
def test_a_failed_run_leaves_the_earlier_file(tmp_path, extension):
    (path := tmp_path / f"a.{extension}").write_bytes(b"earlier")
    with pytest.raises(rz.RasterizerError, match="half-way"):
        turning(motion=Failing(0.4)).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]
    assert not files.cleanups


@pytest.mark.parametrize("extension", ["gif", "mp4"])
def test_two_runs_aimed_at_one_file_both_finish(tmp_path, python, extension):
    class Interrupted(rz.Turntable):
        def pose(self, scene, camera, seconds):
            if not others and any(tmp_path.iterdir()):
                line = f"-m rasterizer render cube --turntable 2 --size 16 -o a.{extension}"
                others.append(python(*line.split()))
            elif seconds > 0.3 and not others:  # ffmpeg has yet to make its file.
                time.sleep(0.01)
            return scene, camera

    others = []
    animation = turning(motion=Interrupted(0.4), frames=400 if extension == "mp4" else 24)
    animation.save(tmp_path / f"a.{extension}", threads=1)
    assert [other.returncode for other in others] == [0]
    assert [path.name for path in tmp_path.iterdir()] == [f"a.{extension}"]


@pytest.mark.parametrize("extension", ["apng", "webp"])
def test_a_photographs_profile_is_kept(tmp_path, extension):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", ODD, "navy").save(tmp_path / "photo.png", icc_profile=profile)
    (animation := turning(over=tmp_path / "photo.png")).save(path := tmp_path / f"a.{extension}")
    with Image.open(path) as image:
        assert image.info["icc_profile"] == profile
    assert np.array_equal(read(path)[0], drawn(animation))


def test_the_frames_that_a_gifs_palette_studies_are_not_drawn_again(tmp_path, monkeypatch):
    animation, draws = rz.Animation(rz.box(), motion=rz.Turntable(1), size=(64, 48)), []
    draw = movies.painted
    monkeypatch.setattr(movies, "painted", lambda *a, **k: draws.append(1) or draw(*a, **k))
    animation.save(tmp_path / "kept.gif")
    assert len(draws) == len(animation) == 30
    monkeypatch.setattr(movies, "_KEPT_PIXELS", 0)
    animation.save(tmp_path / "again.gif")
    assert len(draws) > 60
    assert compare(tmp_path / "kept.gif", tmp_path / "again.gif")


def test_an_ffmpeg_that_cannot_run_is_not_blamed_on_a_missing_extra(tmp_path, monkeypatch):
    def broken():
        raise RuntimeError

    monkeypatch.setattr("imageio_ffmpeg.get_ffmpeg_exe", broken)
    with pytest.raises(rz.RasterizerError, match="no ffmpeg that runs"):
        turning().save(tmp_path / "a.mp4")
