"""Comparing pictures, files, folders and models, from Python and the command line."""

import os
import shutil
import subprocess
import sys
import zlib
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

import rasterizer as rz
from rasterizer.cli.compare import command
from rasterizer.readers.images import profile_of
from rasterizer.testing import Golden, compare, compare_files, compare_meshes

SQUARE = "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nl 1 2 3 4 1\n"
FRONT = rz.View("front", lens=rz.Orthographic())


def rows(*inked, ink=(255, 255, 255, 255), paper=(0, 0, 0, 255), size=(12, 8)):
    picture = np.full((size[1], size[0], 4), paper, np.uint8)
    picture[list(inked), 2:-2] = ink
    return picture


def marks(diff):
    """A diff as text: red is -, green is +, yellow is ~, grey is # and black is a dot."""
    names = {(1, 0, 0): "-", (0, 1, 0): "+", (1, 1, 0): "~", (1, 1, 1): "#", (0, 0, 0): "."}
    return ["".join(names[tuple(pixel[:3] > 0)] for pixel in row) for row in diff.pixels]


def column(diff, x=5):
    return "".join(row[x] for row in marks(diff))


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


@given(st.integers(0, 999), st.integers(0, 255))
def test_counts_agree_with_a_plain_loop(seed, tolerance):
    random = np.random.default_rng(seed)
    a, noise = random.integers(0, 256, (2, 5, 7, 4), np.uint8)
    b = np.where(random.random(a.shape) < 0.03, noise, a)
    changes = {(x, y): max(abs(a[y, x].astype(int) - b[y, x])) for y, x in np.ndindex(5, 7)}
    past = [place for place, change in changes.items() if change > tolerance]
    found = compare(a, b, tolerance=tolerance)
    assert (found.count, bool(found)) == (len(past), not past)
    if past:
        assert found.box == (*np.min(past, 0), *np.max(past, 0) + 1)
        assert found.largest == max(changes.values())


def test_one_level_in_one_pixel_of_a_large_frame_is_found_and_shown():
    a = rows(size=(1920, 1080))
    b = a.copy()
    b[700, 1500, 2] = 1
    found = compare(a, b)
    assert str(found) == "1 pixel differs by up to 1 of 255, from (1500, 700) to (1500, 700)"
    assert found.diff().pixels[700, 1500].tolist() == [0, 160, 0, 255]
    assert [bool(compare(a, b, **o)) for o in ({}, {"tolerance": 1}, {"max_pixels": 1})] == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize(
    "colors",
    [
        {},
        {"ink": (20, 20, 20, 255), "paper": (250, 250, 240, 255)},
        {"ink": (255, 0, 0, 255), "paper": (0, 0, 255, 255)},
        {"ink": (0, 0, 0, 255), "paper": (0, 0, 0, 0)},
    ],
)
def test_removed_is_red_and_added_is_green_on_any_background(colors):
    assert column(compare(rows(1, 3, **colors), rows(3, 6, **colors)).diff()) == ".-.#..+."


def test_lines_over_a_photograph():
    y, x = np.mgrid[:60, :60]
    photo = np.dstack([x * 4, y * 4, x + y]).astype(np.uint8)
    old, new = photo.copy(), photo.copy()
    old[20], new[40] = (0, 0, 0), (0, 0, 0)
    diff = marks(compare(old, new).diff())
    assert (diff[20][10:50], diff[40][10:50]) == ("-" * 40, "+" * 40)


def test_a_recoloured_line_is_yellow():
    assert column(compare(rows(2), rows(2, ink=(255, 0, 0, 255))).diff()) == "..~....."


def test_another_size_never_matches():
    found = compare(rows(1), rows(1, 9, size=(12, 11)), tolerance=255, max_pixels=999)
    assert (bool(found), str(found)) == (False, "the size differs: expected 12x8, got 12x11")
    assert column(found.diff()) == ".#.......+."


def test_two_files_are_compared_by_their_pixels(here):
    rz.Frame(rows(1)).save("a.png")
    Image.open("a.png").convert("P").save("same.GIF")
    rz.Frame(rows(2)).save("b.webp")
    assert run("a.png", "same.GIF") == (0, ["no pixels differ"])
    said = "16 pixels differ by up to 255 of 255, from (2, 1) to (9, 2)"
    assert run("a.png", "b.webp", "--diff", "d.png") == (1, [said])
    assert column(rz.Frame("d.png")) == ".-+....."
    assert run("a.png", "b.webp", "--max-pixels", "16") == (0, [said])


@pytest.mark.parametrize(
    ("frames", "said"),
    [
        ((1, 2, 3), "no pixels differ"),
        ((1, 2, 4), "frame 2: 16 pixels differ"),
        ((1, 2), "frame 2 is missing"),
        ((1, 2, 3, 4), "frame 3 is extra"),
    ],
)
def test_every_frame_of_an_animation_counts(here, frames, said):
    for name, inked in (("a.gif", (1, 2, 3)), ("b.png", frames)):
        first, *rest = (Image.fromarray(rows(row)) for row in inked)
        first.save(name, save_all=True, append_images=rest)
    status, (line,) = run("a.gif", "b.png")
    assert (status, line[: len(said)]) == (frames != (1, 2, 3), said)
    found = compare("a.gif", "b.png")
    assert (not found, str(found)) == (status, line)


def test_folders(here):
    for name in ("a/0.png", "b/0.png", "a/sub/1.png", "a/2.png", "b/3.png", "b/.hidden.png"):
        rz.Frame(rows(1)).save(name)
    rz.Frame(rows(2)).save("b/sub/1.png")
    (here / "a/4.svg").write_bytes(b"<svg>\r\n<g/>\r\n</svg>")
    (here / "b/4.svg").write_bytes(b"<svg>\n</svg>")
    (here / "b/notes.txt").touch()
    assert run("a", "b", "--diff", "d") == (
        1,
        [
            "2.png: missing from b",
            "3.png: extra in b",
            "4.svg: the text differs from line 2",
            "sub/1.png: 16 pixels differ by up to 255 of 255, from (2, 1) to (9, 2)",
            "files that differ: 4 of 5",
        ],
    )
    assert list(here.glob("d/**/*.*")) == [here / "d/sub/1.png"]
    assert run("a", "a", "--diff", "d") == (0, ["files that differ: 0 of 4"])
    assert column(rz.Frame("d/sub/1.png")) == ".#......"


@pytest.mark.parametrize("side", ["a", "b"])
@pytest.mark.parametrize("kept", [0, 20, 60])
def test_folders_go_on_past_a_file_that_cannot_be_read(here, side, kept):
    for name in ("a/0.png", "b/0.png", "a/1.png", "b/1.png", "a/2.png"):
        rz.Frame(rows(1)).save(name)
    rz.Frame(rows(2)).save("b/2.png")
    cut = here / side / "1.png"
    cut.write_bytes(cut.read_bytes()[:kept])
    status, (error, *rest) = run("a", "b", "--diff", "d")
    assert status == 2 and error.startswith(f"{cut.relative_to(here)}: ")
    assert rest == [
        "2.png: 16 pixels differ by up to 255 of 255, from (2, 1) to (9, 2)",
        "files that differ: 1 of 3; 1 could not be read",
    ]
    assert list(here.glob("d/*")) == [here / "d/2.png"]
    assert [matches for _, matches, _ in compare_files("a", "b")] == [True, False, False]
    with pytest.raises(rz.RasterizerError, match="tolerance"):
        list(compare_files("a", "b", tolerance=-1))


@pytest.mark.parametrize(
    ("expected", "actual", "diff", "message"),
    [
        ("a/x.png", "gone.png", None, "gone.png: no such file"),
        ("a/x.png", "a", None, "a file with a folder"),
        ("text.png", "text.png", None, "text.png: not an image"),
        ("empty", "empty", None, "no images"),
        ("a/x.png", "a/a/x.png", "empty/../a/x.png", "must not replace"),
        ("a", "a/a", "a/diffs", "lie inside"),
        ("a/a", "b", "a", "lie inside"),
    ],
)
def test_errors_lose_nothing(here, expected, actual, diff, message):
    for name, row in (("a/x.png", 1), ("a/a/x.png", 2), ("a/a/a/x.png", 3), ("b/a/x.png", 4)):
        rz.Frame(rows(row)).save(name)
    (here / "text.png").write_text("hello")
    (here / "empty").mkdir()
    before = {path: path.read_bytes() for path in here.rglob("*.png")}
    with pytest.raises(rz.RasterizerError, match=message):
        list(compare_files(expected, actual, diff=diff))
    assert {path: path.read_bytes() for path in here.rglob("*.png")} == before


def test_exit_statuses_and_no_numba(here, python):
    rz.Frame(rows(1)).save("a.png")
    rz.Frame(rows(2)).save("b.png")
    for other, status in (("a.png", 0), ("b.png", 1), ("c.png", 2)):
        done = python("-X", "importtime", "-m", "rasterizer", "compare", "a.png", other)
        assert done.returncode == status
        assert "numba" not in done.stderr and "Traceback" not in done.stderr


def test_meshes_share_a_camera_that_holds_both():
    def bars(*heights):
        return rz.Mesh.from_segments([(0, y, 0, 4, y, 0) for y in heights])

    found = compare_meshes(bars(0, 1), bars(-3, 0), FRONT, size=(40, 40))
    assert list(dict.fromkeys(column(found.diff(), 20).replace(".", ""))) == ["-", "#", "+"]


def test_the_order_of_a_mesh_does_not_count_but_an_unseen_change_does():
    ends = np.random.default_rng(2).normal(size=(30, 2, 3))
    mesh, turned, deeper = map(rz.Mesh.from_segments, (ends, ends[::-1, ::-1], ends * (1, 1, 0.5)))
    assert compare_meshes(mesh, turned, size=(64, 64))
    found = compare_meshes(mesh, deeper, FRONT, size=(64, 64))
    assert (bool(found), found.count, found.unseen) == (False, 0, True)


def colors_in(path):
    red, green = (rz.Frame(path).pixels[..., channel] for channel in (0, 1))
    return {name for name, mask in (("red", red > green), ("green", green > red)) if mask.any()}


def test_models_on_the_command_line(here):
    (here / "a.obj").write_text(SQUARE + "l 1 3\n")
    (here / "b.OBJ").write_text(SQUARE + "l 2 4\n")
    assert run("a.obj", "b.OBJ")[0] == 1
    assert colors_in("output/b-diff.png") == {"red", "green"}
    assert run("ship", "ship", "--diff", "d.png") == (0, ["no pixels differ", "Wrote d.png"])
    assert run("a.obj", os.devnull, "--diff", "d.png")[0] == 1
    assert colors_in("d.png") == {"red"}


def test_camera_and_style_flags_are_for_models(here):
    flags = ["--size", "90x60", "--view", "iso", "--ortho", "--hidden", "hide", "--width", "2"]
    assert run("ship", "cube", "--diff", "d.png", *flags)[0] == 1
    view, style = rz.View("iso", lens=rz.Orthographic()), rz.Style(width=2)
    found = compare_meshes(rz.load("ship"), rz.load("cube"), view, style, size=(90, 60))
    assert compare(found.diff(), "d.png")
    status, said = run("d.png", "d.png", "--fov", "40")
    assert (status, said[-1]) == (2, "Error: --fov is only for comparing models")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_as_a_git_difftool(here):
    def git(*arguments):
        alone = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        alone |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
        subprocess.run(["git", *arguments], check=True, capture_output=True, env=alone)

    tool = (
        f'"{sys.executable}" -m rasterizer compare "$LOCAL" "$REMOTE" --diff "output/$MERGED.png"'
    )
    git("init")
    git("config", "difftool.rasterizer.cmd", tool)
    (here / "my part.obj").write_text(SQUARE)
    git("add", ".")
    (here / "my part.obj").write_text(SQUARE + "l 1 3\n")
    git("difftool", "-y", "-t", "rasterizer")
    assert colors_in("output/my part.obj.png") == {"green"}


def test_a_linked_subfolder_is_compared(here, symlinks):
    for name, row in ("a/0.png", 1), ("b/0.png", 1), ("old/1.png", 1), ("new/1.png", 2):
        rz.Frame(rows(row)).save(name)
    (here / "a/shot").symlink_to("../old")
    (here / "b/shot").symlink_to("../new")
    status, lines = run("a", "b")
    assert (status, lines[-1]) == (1, "files that differ: 1 of 2")


def test_a_gif_cut_anywhere_is_an_error_or_a_difference(here):
    first, *rest = (Image.fromarray(rows(row)).convert("RGB") for row in range(3))
    first.save("a.gif", save_all=True, append_images=rest)
    data = (here / "a.gif").read_bytes()
    for length in range(len(data) - 4):
        (here / "b.gif").write_bytes(data[:length])
        with suppress(rz.RasterizerError):
            assert not next(compare_files("a.gif", "b.gif")).matches


def test_the_command_reads_images_past_the_limit_of_pillow(here, monkeypatch):
    rz.Frame(rows(1)).save("a.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert run("a.png", "a.png") == (0, ["no pixels differ"])


def test_colour_under_alpha_0_is_not_seen(tmp_path):
    clear, tinted = rows(2, paper=(0, 0, 0, 0)), rows(2, paper=(9, 200, 70, 0))
    assert compare(clear, tinted)
    Golden(tmp_path, "a", tmp_path, update=True)(clear)
    Golden(tmp_path, "a", tmp_path)(tinted)
    tinted[5, 5, 3] = 3
    assert (compare(clear, tinted).count, compare(clear, tinted).largest) == (1, 3)
    assert column(compare(clear, tinted).diff()) == "..#..+.."


def test_a_jpeg_with_more_pictures_inside_is_its_first(here):
    photo, depth = (Image.fromarray(rows(row)).convert("RGB") for row in (1, 5))
    photo.save("phone.jpg", "MPO", save_all=True, append_images=[depth.resize((6, 4))])
    photo.save("plain.jpg")
    assert run("plain.jpg", "phone.jpg") == (0, ["no pixels differ"])


@pytest.mark.parametrize("extension", ["gif", "apng", "webp"])
def test_timing_counts_but_not_how_a_format_rounds_it(here, extension):
    for name, fps in ("exact.apng", 30), (f"same.{extension}", 30), (f"slow.{extension}", 25):
        turn = rz.Turntable(6 / fps)
        rz.Animation(rz.box(), motion=turn, size=(24, 24), fps=fps).save(name)
    assert run("exact.apng", f"same.{extension}")[0] == 0
    status, (said,) = run(f"same.{extension}", f"slow.{extension}")
    assert status == 1 and said.startswith("the timing differs: frame 0 lasts 40 ms, not 3")
    first, second = (Image.fromarray(rows(row)) for row in (1, 2))
    for loop in 0, 2:
        first.save(f"{loop}.{extension}", save_all=True, append_images=[second], loop=loop)
    assert "number of times" in run(f"0.{extension}", f"2.{extension}")[1][0]


def test_only_a_profile_for_rgb_is_handed_on(here):
    for space in "sRGB", "LAB":
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile(space)).tobytes()
        Image.new("RGB", (4, 4)).save("a.jpg", icc_profile=profile)
        with Image.open("a.jpg") as image:
            found = {profile_of(one) for one in ("a.jpg", image, SimpleNamespace(profile=profile))}
        assert found == {profile if space == "sRGB" else None}
    assert profile_of(rows(1)) is None


def test_a_diff_of_sheets_follows_the_theme():
    paper, views = rz.Style.theme("paper", hidden="show"), ["front", "top"]
    found = compare_meshes(rz.box((2, 1, 1)), rz.box((2, 1, 1.5)), None, paper, views=views)
    pixels = found.diff().pixels
    assert pixels[0, 0].tolist() == [0xFD, 0xFC, 0xF8, 255]
    assert found.box[3] < 700  # The front view, at the bottom, is in the same place in both.
    red, green = ((pixels[..., k] > 150) & (pixels[..., 1 - k] == 0) for k in (0, 1))
    assert red.any() and green.any()


def test_a_pdf_is_compared_whatever_compressed_it(here, monkeypatch):
    rz.trace("ship").save("a.pdf")
    monkeypatch.setattr("zlib_ng.zlib_ng.compress", lambda data, _: zlib.compress(data, 0))
    rz.trace("ship").save("b.pdf")
    rz.trace("ship", rz.View("top")).save("c.pdf")
    stored = (here / "b.pdf").read_bytes()
    assert len(stored) > (here / "a.pdf").stat().st_size
    (here / "d.pdf").write_bytes(stored + b"5 0 obj\n(a later note)\nendobj\n")
    (here / "e.pdf").write_bytes(stored.replace(b"stream\nx", b"stream\n?"))
    assert [run("a.pdf", f"{name}.pdf")[0] for name in "bcde"] == [0, 1, 1, 1]
