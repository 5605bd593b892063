"""Frames, and still images written and read."""

import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import rasterizer as rz

SHIP = Path(__file__).parents[2] / "models/ship.obj"
RANDOM = np.random.default_rng(3)
NOISE = RANDOM.integers(0, 256, (6, 9, 4), np.uint8)


def decoded(data):
    """As libpng reads it, which shares no code with Pillow and checks every checksum."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGBA)


def photograph(size):
    layers = (Image.fromarray(RANDOM.integers(0, 256, (n, n, 3), np.uint8)) for n in (4, 40))
    return Image.blend(*(layer.resize(size) for layer in layers), 0.2)


@given(st.integers(1, 70), st.integers(1, 9), st.sampled_from([1, 2, 5, 256]), st.booleans())
def test_png_is_lossless_at_every_width(width, height, levels, opaque):
    steps = np.random.default_rng([width, height]).integers(0, levels, (height, width, 4))
    pixels = steps.cumsum(width % 2).astype(np.uint8)
    pixels[..., 3] |= 255 * opaque
    data = rz.Frame(pixels).encode()
    assert data[24:26] == bytes([8, 2 if (pixels[..., 3] == 255).all() else 6])
    assert np.array_equal(decoded(data), pixels)


def test_png_uses_every_filter_across_many_strips():
    pixels = np.array(photograph((1001, 600)))
    pixels[:20], pixels[20:40], pixels[40:60] = 0, pixels[20], pixels[40:60, :1]
    data = rz.Frame(pixels).encode()
    (length,) = struct.unpack(">I", data[33:37])
    assert set(zlib.decompress(data[41 : 41 + length])[:: 1 + 1001 * 3]) == {0, 1, 2, 4}
    assert np.array_equal(decoded(data)[..., :3], pixels)


TANGLE = rz.Mesh.from_segments(RANDOM.normal(size=(1500, 6)))
PICTURES = {
    "sparse": (None, {}, {}),
    "crisp": (None, {}, {"antialias": False}),
    "wide and crisp": (
        None,
        {"zoom": 3},
        {"antialias": False, "width": 3, "depth_cue": 0.7, "background": "transparent"},
    ),
    "coloured": (None, {}, {"color": "gold", "background": "navy", "width": 3}),
    "transparent": (None, {}, {"color": "teal", "background": "transparent"}),
    "nearly empty": (None, {"zoom": 0.03}, {"color": "black", "background": "ivory"}),
    "square on": (None, {"name": "top", "lens": rz.Orthographic()}, {"background": "navy"}),
    "dense": (TANGLE, {}, {"color": "black", "background": "ivory"}),
    "dense and crisp": (TANGLE, {}, {"color": "lime", "antialias": False}),
}


def assert_compact(frame):
    theirs, ours = io.BytesIO(), frame.encode()
    frame.image.convert(Image.open(io.BytesIO(ours)).mode).save(theirs, "png")
    assert len(ours) <= 1.25 * theirs.tell()
    assert np.array_equal(decoded(ours), frame.pixels)


@pytest.mark.parametrize("size", [(128, 128), (1920, 1080)], ids=str)
@pytest.mark.parametrize("kind", PICTURES)
def test_png_is_about_as_small_as_pillow_makes_it(kind, size):
    mesh, view, style = PICTURES[kind]
    assert_compact(rz.render(mesh or rz.load(SHIP), rz.View(**view), rz.Style(**style), size=size))


def test_png_of_lines_over_a_photograph_is_small_too():
    lines = rz.render(rz.load(SHIP), None, rz.Style(background="transparent"), size=(640, 480))
    assert_compact(
        rz.Frame(Image.alpha_composite(photograph(lines.size).convert("RGBA"), lines.image))
    )


def test_a_frame_keeps_its_array_and_shows_in_a_notebook():
    frame = rz.Frame(NOISE)
    assert frame.pixels is NOISE
    assert (frame.size, frame.image.size, frame.image.mode) == ((9, 6), (9, 6), "RGBA")
    assert np.array_equal(decoded(frame._repr_png_()), NOISE)
    assert np.array_equal(decoded(rz.Frame(NOISE[::-1, ::2]).encode()), NOISE[::-1, ::2])


@pytest.mark.parametrize(
    ("name", "kind", "loss"), [("a.PNG", "PNG", 0), ("a.webp", "WEBP", 0), ("a.jpg", "JPEG", 24)]
)
def test_the_extension_picks_the_format(tmp_path, name, kind, loss):
    frame = rz.Frame(NOISE[..., :3] if loss else NOISE)
    assert frame.save(str(tmp_path / "new" / name)) == (path := tmp_path / "new" / name)
    assert Image.open(path).format == kind
    assert np.abs(rz.Frame(path).pixels - frame.pixels.astype(int)).max() <= loss


@pytest.mark.parametrize(
    ("pixels", "name", "message"),
    [
        (NOISE, "a.bmp", "a.bmp: .* one of .png, .jpg, .jpeg, .webp"),
        (NOISE, "a.svg", "rz.trace"),
        (NOISE, "a.jpeg", "JPEG cannot be transparent"),
        (np.zeros((1, 16_384), np.uint8), "a.webp", "WebP holds at most 16,383"),
        (NOISE / 255, "a.png", "must be uint8"),
        (NOISE[..., :2], "a.png", r"not uint8 \(6, 9, 2\)"),
        (NOISE[:0], "a.png", "is empty"),
        ([[0]], "a.png", "not list"),
    ],
)
def test_what_cannot_be_saved_is_refused(tmp_path, pixels, name, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.Frame(pixels).save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def palette_image():
    image = Image.fromarray(np.uint8([[0, 1]]))
    image.putpalette([10, 20, 30, 40, 50, 60])
    return image


DEEP = Image.fromarray(np.uint16([[0x8080, 0xFFFF]]))
GREYS = [[128, 128, 128, 255], [255, 255, 255, 255]]


@pytest.mark.parametrize(
    ("image", "name", "options", "row"),
    [
        (DEEP, "a.png", {}, GREYS),
        (DEEP, "a.pgm", {}, GREYS),
        (DEEP, "a.png", {"transparency": 0xFFFF}, [GREYS[0], [255, 255, 255, 0]]),
        (Image.fromarray(np.uint8([[128, 255]])), "a.bmp", {}, GREYS),
        (Image.fromarray(np.array([[False, True]])), "a.png", {}, [[0, 0, 0, 255], GREYS[1]]),
        (Image.fromarray(np.uint8([[[7, 9]]])), "a.png", {}, [[7, 7, 7, 9]]),
        (palette_image(), "a.png", {"transparency": 0}, [[10, 20, 30, 0], [40, 50, 60, 255]]),
        (
            palette_image().convert("RGB"),
            "a.png",
            {"transparency": (10, 20, 30)},
            [[10, 20, 30, 0], [40, 50, 60, 255]],
        ),
        (Image.new("CMYK", (1, 1), (0, 255, 255, 0)), "a.tif", {}, [[255, 0, 0, 255]]),
    ],
)
def test_every_kind_of_pixel_is_read(tmp_path, image, name, options, row):
    image.save(tmp_path / name, **options)
    assert rz.Frame(tmp_path / name).pixels.tolist() == [row]


def test_a_photograph_is_turned_as_opencv_turns_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photograph((40, 24)).save(path := tmp_path / "a.jpg", exif=exif, subsampling=0)
    assert np.abs(rz.Frame(path).pixels[..., 2::-1] - cv2.imread(path).astype(int)).max() < 4


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp", "gif"])
def test_a_damaged_image_is_named_or_read_but_never_crashes(tmp_path, kind):
    photograph((12, 8)).save(path := tmp_path / "damaged", kind)
    whole, refused = path.read_bytes(), 0
    for place in range(0, len(whole), 7):
        for data in (whole[:place], whole[:place] + b"\x00" + whole[place + 1 :]):
            path.write_bytes(data)
            try:
                rz.Frame(path)
            except rz.RasterizerError as error:
                refused += error.path == path
    assert refused >= len(whole) // 7 - 3
