"""Names in OBJ, MTL and glTF files that are not UTF-8."""

from urllib.parse import quote

import numpy as np
import pytest
from model_files import gltf, load

import rasterizer as rz

CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
PAINTED = f"mtllib a.mtl\n{CORNERS}usemtl grün\nf 1 2 3\nusemtl grän\nf 1 2 4\n"
PAINTS = "# für\r\n\r\nnewmtl grün\r\nKd 0 1 0\r\nnewmtl grän\r\nKd 1 0 0\r\n"


def places(caplog):
    return [said.partition(" is not UTF-8")[0].rpartition("a.")[2] for said in caplog.messages]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("keyword", "og")
def test_parts_stay_distinct_and_can_be_selected(tmp_path, caplog, seed, keyword):
    letters = np.random.default_rng(seed).choice([*"äöüßéñ€œ…"], 2, replace=False)
    first, second = (f"T{letter}r" for letter in letters)
    text = f"{CORNERS}{keyword} {first}\nf 1 2 3\n{keyword} {second}\nf 1 2 4\n"
    mesh = load(tmp_path, "a.obj", text.encode("cp1252"))
    names = tuple(quote(name, encoding="cp1252") for name in (first, second))
    assert (mesh.parts, mesh.select(names[1]).face_count) == (names, 1)
    assert places(caplog) == [f"obj:5: the name {names[0]!r}"]


def test_a_comment_is_no_name(tmp_path, caplog):
    mesh = load(tmp_path, "a.obj", f"# é\n{CORNERS}o lid # für\nf 1 2 3\n".encode("latin-1"))
    assert (mesh.parts, caplog.messages) == (("lid",), [])


@pytest.mark.parametrize(
    ("model", "library", "colors", "warned"),
    [
        ("utf-8", "utf-8", [(0, 255, 0), (255, 0, 0)], []),
        ("latin-1", "latin-1", [(0, 255, 0), (255, 0, 0)], ["obj:6: the name 'gr%FCn'"]),
        ("latin-1", "utf-8", [None, None], ["obj:6: the name 'gr%FCn'"]),
        ("utf-8", "latin-1", [None, None], ["mtl:3: the name 'gr%FCn'"]),
    ],
)
def test_materials_match_or_one_warning_says_why_not(
    tmp_path, caplog, model, library, colors, warned
):
    (tmp_path / "a.mtl").write_bytes(PAINTS.encode(library))
    mesh = load(tmp_path, "a.obj", PAINTED.encode(model))
    assert [section.color for section in mesh.sections] == colors
    assert places(caplog) == warned


def test_the_name_of_a_library_gets_the_warning(tmp_path, caplog):
    text = f"mtllib Tür.mtl\n{CORNERS}usemtl red\nf 1 2 3\n"
    assert load(tmp_path, "a.obj", text.encode("latin-1")).face_count == 1
    assert places(caplog) == ["obj:1: the name 'T%FCr.mtl'"]


def test_utf_16_may_end_in_an_odd_byte_but_not_hold_half_a_letter(tmp_path):
    content = f"\ufeff{CORNERS}f 1 2 3\n".encode("utf-16-le")
    assert load(tmp_path, "a.obj", content + b"\x1a").face_count == 1
    with pytest.raises(rz.RasterizerError, match="not sound UTF-16"):
        load(tmp_path, "a.obj", content + b"\0\xd8a\0\n\0")


def test_the_parts_of_a_gltf_stay_distinct(tmp_path, caplog):
    nodes = [{"mesh": 0, "name": "T1r"}, {"mesh": 0, "name": "T2r", "translation": [9, 0, 0]}]
    text = "\n" + gltf(nodes=nodes, scenes=[{"nodes": [0, 1]}])
    content = text.replace("T1r", "Tür").replace("T2r", "Tör").encode("cp1252")
    assert load(tmp_path, "a.gltf", content).parts == ("T%FCr", "T%F6r")
    assert places(caplog) == ["gltf:2: the name 'T%FCr'"]
