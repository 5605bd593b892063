"""Drawing over a picture."""

import cv2
import numpy as np
import pytest
from flat import circle, flat, ink
from PIL import Image, ImageCms

import rasterizer as rz

PHOTO = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
RING = flat(circle(25, 40, (40, 30)), size=(80, 60), width=2)


@pytest.mark.parametrize("form", ["path", "name", "image", "rgb", "rgba", "frame", "flipped"])
def test_lines_blend_into_a_copy_of_the_picture(tmp_path, form):
    Image.fromarray(PHOTO).save(path := tmp_path / "photo.png")
    rgba = np.insert(PHOTO, 3, 255, axis=2)
    over = {
        "path": path,
        "name": str(path),
        "image": Image.fromarray(PHOTO),
        "rgb": PHOTO.copy(),
        "rgba": rgba,
        "frame": rz.Frame(rgba),
        "flipped": PHOTO[..., ::-1].copy()[..., ::-1],
    }[form]
    pixels, cover = rz.draw(RING, over=over).pixels, ink(RING)[..., None]
    assert np.abs(pixels - (rgba * (1 - cover) + 255 * cover)).max() <= 1.5
    assert np.array_equal(pixels[cover[..., 0] == 0], rgba[cover[..., 0] == 0])
    assert np.array_equal(rz.Frame(over).pixels[..., :3], PHOTO)


def test_a_grey_picture_takes_coloured_lines_and_sets_the_size():
    style = rz.Style(color="red", width=3)
    frame = rz.render(rz.box(), None, style, over=np.full((60, 80), 90, np.uint8))
    assert frame.size == (80, 60)
    assert frame.pixels[0, 0].tolist() == [90, 90, 90, 255]
    assert (frame.pixels == (255, 0, 0, 255)).all(-1).any()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_as_opencv_turns_it(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    smooth = Image.fromarray(PHOTO[:3, :4]).resize((80, 60))
    smooth.save(path := tmp_path / "photo.jpg", exif=exif, subsampling=0)
    pixels = rz.render(rz.box(), None, rz.Style(edges="none"), over=path).pixels
    assert np.abs(pixels[..., 2::-1] - cv2.imread(str(path)).astype(int)).max() <= 3


def test_another_size_is_refused():
    with pytest.raises(rz.RasterizerError, match="is 60x80, but the drawing is 80x60"):
        rz.draw(RING, over=PHOTO.transpose(1, 0, 2))
    with pytest.raises(rz.RasterizerError, match="is 80x60, but the drawing is 64x64"):
        rz.render(rz.box(), size=(64, 64), over=PHOTO)


def test_only_a_drawing_can_be_drawn():
    with pytest.raises(rz.RasterizerError, match="Drawing that trace gives, not Mesh"):
        rz.draw(rz.box())


@pytest.mark.parametrize("extension", ["png", "jpg", "webp"])
def test_the_colour_profile_is_kept(tmp_path, extension):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (40, 30), "teal").save(photo := tmp_path / "photo.jpg", icc_profile=profile)
    path = tmp_path / f"drawn.{extension}"
    for save in rz.render(rz.box(), over=photo).save, rz.Animation(rz.box(), over=photo).save:
        save(path)
        with Image.open(path) as drawn:
            assert drawn.info["icc_profile"] == profile
