"""A stamp vouches for every byte of its file."""

import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

import rasterizer as rz
from rasterizer.cli import group
from rasterizer.jobs import data_sets
from rasterizer.jobs.stamps import Stamp
from rasterizer.writers.table import ALL, FORMATS


def unnoticed(stamp, path, places):
    """The places at which a file can be edited and still be taken for ours."""
    whole, found = path.read_bytes(), []
    assert stamp.may_replace(path)
    with path.open("r+b", buffering=0) as file:
        for place in places:
            for byte in whole[place] ^ 1, whole[place]:  # Most hex digits stay hex digits.
                file.seek(place)
                file.write(bytes([byte]))
                found += [place] * (byte != whole[place] and stamp.may_replace(path))
    return found


@pytest.mark.parametrize("extension", [format.extensions[0] for format in FORMATS] + ["npz"])
def test_no_byte_can_be_changed_unnoticed(extension, tmp_path):
    if extension == "mp4":
        pytest.importorskip("imageio_ffmpeg")
    if extension == "npz":
        stamp, flags = data_sets.stamp_of(""), "--buffers"
    else:
        stamp = Stamp(ALL[extension])
        flags = f"--format {extension}" + " --turntable 2" * bool(stamp.format.movie)
    line = ["render", "cube", "--size=16x16", "-o", str(tmp_path), *flags.split()]
    CliRunner().invoke(group, line, catch_exceptions=False)
    size = (path := tmp_path / f"cube.{extension}").stat().st_size
    places = [place for place in range(size) if min(place, size - place) < 200]
    assert unnoticed(stamp, path, places) == []


def test_a_picture_whose_first_character_was_edited_is_kept(tmp_path):
    line = ["render", "cube", "--format", "txt", "-o", str(tmp_path)]
    CliRunner().invoke(group, line)
    path = tmp_path / "cube.txt"
    path.write_bytes(edited := b"Hi " + path.read_bytes()[3:])
    assert CliRunner().invoke(group, line).exit_code == 0
    assert path.read_bytes() == edited


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "svg"])
def test_a_stamp_of_the_first_release_holds_unless_the_start_was_edited(extension, tmp_path):
    format, path = ALL[extension], Path(tmp_path, f"a.{extension}")
    (rz.trace if format.vector else rz.render)(rz.box(), size=(16, 16)).save(path)
    body = path.read_bytes().removesuffix(format.end)
    check = zlib.crc32(body[8:], zlib.crc32(path.name.encode()))
    data = body + format.commented(b"rasterizer %s %08x" % (b"5" * 32, check)) + format.end
    if extension == "webp":
        data = b"RIFF" + (len(data) - 8).to_bytes(4, "little") + data[8:]
    path.write_bytes(data)
    assert unnoticed(Stamp(format), path, range(16)) == []
