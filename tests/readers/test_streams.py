"""Gzipped models and open files."""

import gzip
import io
import sys

import pytest
from model_files import GLTF_DATA, OBJ, SAMPLES, TEXT, edges_of, expected_edges, gltf, load, step

import rasterizer as rz
from rasterizer import limits
from rasterizer.readers.load import is_model, model_stem


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gzipped_and_nameless(tmp_path, name):
    packed = gzip.compress(SAMPLES[name])
    meshes = [
        load(tmp_path, f"{name}.GZ", packed),
        rz.load(io.BytesIO(packed)),
        rz.load(io.BytesIO(SAMPLES[name])),
        rz.load(io.BytesIO(SAMPLES[name]), format=name.rpartition(".")[2]),
    ]
    assert [edges_of(mesh) for mesh in meshes] == [expected_edges(name)] * 4


@pytest.mark.parametrize("name", TEXT)
def test_text_files(name):
    assert edges_of(rz.load(io.StringIO(TEXT[name]))) == expected_edges(name)


def test_names():
    names = ["d/cube.obj.gz", "a.b.STL", "notes.txt.gz", "obj.gz"]
    assert list(map(is_model, names)) == [True, True, False, False]
    assert list(map(model_stem, names[:2])) == ["cube", "a.b"]


def test_the_limit_holds_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    with pytest.raises(rz.RasterizerError, match="past the limit of 5,000"):
        load(tmp_path, "a.obj.gz", gzip.compress(OBJ.encode() + b"\n" * 5000))


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-8] + bytes(8)])
def test_damaged_gzip(tmp_path, damage):
    with pytest.raises(rz.RasterizerError, match=r"a\.obj\.gz: its gzip data is damaged"):
        load(tmp_path, "a.obj.gz", damage(gzip.compress(OBJ.encode())))


def test_only_a_file_on_disk_has_neighbours(tmp_path):
    (tmp_path / "a.bin").write_bytes(GLTF_DATA)
    (path := tmp_path / "a.gltf").write_text(gltf("a.bin"))
    with path.open() as file:
        assert (rz.load(file).face_count, file.closed) == (6, False)
    (upload := io.BytesIO(path.read_bytes())).name = str(path)
    with pytest.raises(rz.RasterizerError, match="must be loaded by its path"):
        rz.load(upload)


def test_messages(monkeypatch):
    (closed := io.BytesIO()).close()
    monkeypatch.setitem(sys.modules, "OCP", None)
    for source, format, message in [
        (io.StringIO("hello"), None, "no known format"),
        (io.StringIO(""), None, "the file is empty"),
        (io.StringIO(OBJ), "fbx", "format must be one of obj, stl"),
        (io.StringIO(OBJ + "f 1 2 9\n"), None, "^line 12: index 9"),
        (io.TextIOWrapper(io.BytesIO(b"\xff" * 9), "utf-8"), None, 'mode "rb"'),
        (io.StringIO(step()), None, 'reading STEP needs the "step" extra'),
        (closed, None, "cannot read"),
    ]:
        with pytest.raises(rz.RasterizerError, match=message):
            rz.load(source, format=format)
