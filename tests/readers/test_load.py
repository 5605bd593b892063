"""What holds for every format: finding the file, clean and untidy copies, and the limits."""

import os
import re
from pathlib import Path

import pytest
from model_files import OBJ, SAMPLES, TEXT, edges_of, expected_edges, load

import rasterizer as rz
from rasterizer import limits
from rasterizer.readers import text

UNTIDY = {
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "utf-8 mark": lambda t: t.encode("utf-8-sig"),
    "utf-16 le": lambda t: ("\ufeff" + t.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16 be": lambda t: ("\ufeff" + t).encode("utf-16-be"),
    "decimal commas": lambda t: t.replace(".", ","),
    "blank lines and tabs": lambda t: "\n" + t.replace(" ", " \t").replace("\n", " \n\n  "),
    "no last line end": str.rstrip,
    "closing NUL": lambda t: t + "\0",
    "capitals": str.upper,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format(tmp_path, name):
    mesh = load(tmp_path, f"É {name.upper()}", SAMPLES[name])
    assert edges_of(mesh) == expected_edges(name)
    assert mesh.up == {"stl": "z", "3mf": "z", "ltf": "y", "glb": "y"}.get(name[-3:])


@pytest.mark.parametrize("piece_bytes", [7, text.PIECE_BYTES])
@pytest.mark.parametrize("change", UNTIDY)
@pytest.mark.parametrize("name", TEXT)
def test_untidy_text_reads_like_clean(tmp_path, monkeypatch, name, change, piece_bytes):
    monkeypatch.setattr(text, "PIECE_BYTES", piece_bytes)
    assert edges_of(load(tmp_path, name, UNTIDY[change](TEXT[name]))) == expected_edges(name)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "a.obj"])
def test_every_truncation_is_refused(tmp_path, name):
    content = SAMPLES[name].removesuffix(b" pyramid\n").rstrip(b"\n")
    whole = (
        range(84 + 50, len(content), 50) if name == "binary.stl" else ()
    )  # These give a warning.
    for size in set(range(len(content))).difference(whole):
        with pytest.raises(rz.RasterizerError, match=re.escape(name)):
            load(tmp_path, name, content[:size])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_web_page_is_not_a_model(tmp_path, name):
    with pytest.raises(rz.RasterizerError, match="not a model: it is a web page"):
        load(tmp_path, name, "<!DOCTYPE html>\n<p>Not found</p>\n" * 9)


def test_bundled_names_give_way_to_files_but_not_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ship").mkdir()
    assert (len(rz.load("ship").edges), len(rz.load(Path("cube")).edges)) == (36, 12)
    Path("cube").write_text(OBJ)
    with pytest.raises(rz.RasterizerError, match=r"cube: not a model: .* \.obj, \.stl"):
        rz.load("cube")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("gone.obj", "gone.obj: no such file$"),
        ("shipp", "bundled models are .*ship"),
        ("nul\0.obj", "no such file"),
        ("x" * 5000 + ".obj", "cannot read|no such file"),
        (".", "a folder"),
        ("empty.stl", "empty.stl: the file is empty"),
        (os.devnull, "not a model file"),
        (None, "must be a str or a Path"),
    ],
)
def test_paths_that_hold_no_model(tmp_path, monkeypatch, path, message):
    monkeypatch.chdir(tmp_path)
    Path("empty.stl").touch()
    with pytest.raises(rz.RasterizerError, match=message):
        rz.load(path)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "VERTICES", "CORNERS"])
@pytest.mark.parametrize("name", SAMPLES)
def test_limits(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(rz.RasterizerError, match="past the limit of 4"):
        load(tmp_path, name, SAMPLES[name])


def test_an_endless_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    with pytest.raises(rz.RasterizerError, match="a line is past the limit"):
        load(tmp_path, "a.obj", "f" + " 1" * 100)
