"""Files are replaced whole or not at all."""

import os
import stat

import pytest

from rasterizer import files
from rasterizer.errors import RasterizerError

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and file modes")


def test_folders_are_made_and_nothing_else_is_left(tmp_path):
    path = tmp_path / "new" / ("n" * (250 - len(str(tmp_path)) * (os.name == "nt")))
    files.write_bytes(path, b"one")
    files.write_bytes(path, b"two")
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"two")]


@pytest.mark.parametrize(
    ("raised", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, RasterizerError)]
)
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, raised, seen):
    (path := tmp_path / "a").write_bytes(b"old")
    with pytest.raises(seen), files.replacing(path) as temporary:
        temporary.write_bytes(b"half")
        raise raised
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_unfinished_files_can_be_discarded(tmp_path):
    with pytest.raises(RasterizerError), files.replacing(tmp_path / "a") as temporary:
        temporary.write_bytes(b"half")
        files.discard_unfinished()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", [".", "file/below", "n" * 300])
def test_an_impossible_place_is_named(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(RasterizerError, match="cannot write") as caught:
        files.write_bytes(tmp_path / name, b"")
    assert caught.value.path == tmp_path / name


@posix
def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    files.write_bytes(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (b"new", 0o600)


@posix
def test_a_pipe_is_written_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        files.write_bytes(pipe, b"through")
        assert (reader.read(), pipe.is_fifo()) == (b"through", True)


def test_a_file_in_the_place_of_a_folder_is_named_as_the_cause(tmp_path):
    (tmp_path / "model.obj").write_text("kept")
    with pytest.raises(RasterizerError, match="Not a directory"):
        files.write_bytes(tmp_path / "model.obj" / "a.png", b"")
    assert (tmp_path / "model.obj").read_text() == "kept"
