"""What a download or a clone leaves in place of a model is called what it is."""

import io
import json
import zipfile

import pytest

import rasterizer as rz
from rasterizer.readers.formats import EXTENSIONS, named

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 900\n"


def archive():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("part.stl", "solid\n" * 100)
    return data.getvalue()


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (POINTER, "git lfs pull"),
        (b"\n\n<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
        (b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "web page"),
        (b"\0\5\x16\7\0\2\0\0Mac OS X".ljust(4096, b"\0"), "macOS"),
        (archive(), "unpack it"),
    ],
    ids=["pointer", "page", "refusal", "fork", "archive"],
)
def test_the_message_says_what_the_file_is(tmp_path, extension, content, cause):
    if named(extension).extra:
        pytest.importorskip("OCP")
    (path := tmp_path / f"part{extension}").write_bytes(content)
    with pytest.raises(rz.RasterizerError, match=cause):
        rz.load(path)


def test_so_it_does_of_a_picture_and_of_a_models_buffer(tmp_path):
    for name in "a.png", "a.bin":
        (tmp_path / name).write_bytes(POINTER)
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "a.bin", "byteLength": 900}],
        "bufferViews": [{"buffer": 0, "byteLength": 900}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 75, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(tree))
    with pytest.raises(rz.RasterizerError, match=r"'a\.bin', but it is only a Git LFS pointer"):
        rz.load(tmp_path / "a.gltf")
    with pytest.raises(rz.RasterizerError, match="git lfs pull"):
        rz.Frame(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["IMG_0001.HEIC", "renamed.jpg"])
def test_a_phone_s_heic_is_called_a_picture(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic".ljust(600, b"\0"))
    with pytest.raises(rz.RasterizerError, match="HEIC or AVIF picture: export it as JPEG"):
        rz.Frame(tmp_path / name)


def test_an_archive_is_no_open_file():
    with pytest.raises(rz.RasterizerError, match="cannot read"):
        rz.load(zipfile.ZipFile(io.BytesIO(archive())))
