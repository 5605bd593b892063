"""Files that are odd or cut short, but hold something to draw."""

import re
import struct
from math import nan

import pytest
from model_files import (
    OBJ,
    OFF,
    PLY_FACES,
    PLY_FORMATS,
    VERTICES,
    binary_stl,
    edges_of,
    expected_edges,
    load,
    ply,
)

import rasterizer as rz

XYZ = ["float x", "float y", "float z"]


@pytest.mark.parametrize("count", [0, 2, 7, 2**32 - 1])
def test_the_size_of_an_stl_gives_its_count(tmp_path, caplog, count):
    mesh = load(
        tmp_path, "a.stl", b"solid".ljust(80) + struct.pack("<I", count) + binary_stl()[84:]
    )
    assert edges_of(mesh) == expected_edges("a.stl")
    assert ("but it holds 6" in caplog.text) == (count > 0)


@pytest.mark.parametrize("format", PLY_FORMATS)
def test_ply_with_no_z(tmp_path, format):
    content = ply(format, [("vertex", XYZ[:2], [(1, 2), (3, 4)])])
    assert load(tmp_path, "a.ply", content).vertices.tolist() == [[1, 2, 0], [3, 4, 0]]


def test_off_with_no_z(tmp_path):
    mesh = load(tmp_path, "a.off", "OFF\n3 1 0\n1 2\n3 4\n5 7\n3 0 1 2\n")
    assert mesh.vertices[mesh.faces].tolist() == [[[1, 2, 0], [3, 4, 0], [5, 7, 0]]]


def test_obj_with_no_z(tmp_path, caplog):
    assert load(tmp_path, "a.obj", "v1 2\n" * 99 + "v 3 4").vertices.tolist() == [
        [1, 2, 0],
        [3, 4, 0],
    ]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            ("a.ply", ply(format, [("vertex", XYZ, [(1, 2, 3), (0, nan, 0), (4, 5, 6)])]))
            for format in PLY_FORMATS
        ),
        ("a.obj", "v 1 2 3\nv -nan(ind) NaN 1.#QNAN\nv 4 5 6\n"),
        ("a.obj", "v 1 2 3\nv 1.#QNAN0 -1.#IND00 1.#QNAN0\nv 4 5 6\n"),
        ("a.off", "OFF\n3 0 0\n1 2 3\n1.#QNAN -1.#IND 1.#QNAN\n4 5 6\n"),
        ("a.off", "OFF\n3 0 0\n1 2 3\n-nan 0 0\n4 5 6\n"),
    ],
)
def test_nan_points_are_left_out_with_a_word(tmp_path, caplog, name, content):
    mesh = load(tmp_path, name, content)
    assert mesh.vertices[mesh.points].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert f"{name}: left out 1 of 3 points" in caplog.text


def test_nan_matters_only_where_it_is_used(tmp_path, caplog):
    assert edges_of(load(tmp_path, "a.obj", OBJ + "v nan 0 0\n")) == expected_edges("a.obj")
    assert not caplog.text
    with pytest.raises(rz.RasterizerError, match=r"a\.off:4: a coordinate is not a finite"):
        load(tmp_path, "a.off", OFF.replace("2 0 0", "2 nan 0"))
    with pytest.raises(rz.RasterizerError, match="every point is NaN"):
        load(tmp_path, "a.obj", "v nan nan nan\n")


@pytest.mark.parametrize(
    "end",
    [
        "v",
        "v 1",
        "v 1 2",
        "v 1 2 -",
        "v 1 2 3e-",
        "vn 0 1",
        "f",
        "f 1 2",
        "f 1 2 -",
        "f 1 2 \\",
        "use",
    ],
)
def test_an_obj_that_ends_in_a_statement(tmp_path, caplog, end):
    assert edges_of(load(tmp_path, "a.obj", OBJ + end)) == expected_edges("a.obj")
    assert "a.obj:12: the file ends in the middle of a statement" in caplog.text


@pytest.mark.parametrize(
    ("end", "cut"),
    [
        ("f 1/1/1 2/1/1 3/1", True),
        ("f 1//1 2//1 3//", True),
        ("f 1 2 3", False),
        ("f 1 2\n", False),
        ("f 1 2 \\\n3", False),
        ("l 1 2", False),
        ("v 1 2 3", False),
        ("g", False),
        ("# v 1", False),
    ],
)
def test_a_last_line_end_is_not_needed(tmp_path, caplog, end, cut):
    load(tmp_path, "a.obj", OBJ + end)
    assert bool(caplog.text) == cut


@pytest.mark.parametrize("format", PLY_FORMATS)
@pytest.mark.parametrize(("kind", "step"), [("uchar", 51), ("float", 0.2), ("ushort", 13107)])
def test_ply_colors_follow_the_order_of_the_file(tmp_path, format, kind, step):
    fields = [f"{kind} blue", *XYZ, f"{kind} red", f"{kind} green"]
    rows = [(5 * step, *xyz, n * step, 0) for n, xyz in enumerate([*VERTICES, VERTICES[0]])]
    mesh = load(tmp_path, "a.ply", ply(format, [("vertex", fields, rows), PLY_FACES]))
    assert mesh.colors.tolist() == [[51 * n, 0, 255] for n in range(6)]


def test_faces_that_became_lines_keep_their_numbers(tmp_path):
    mesh = load(tmp_path, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2\nf 1 2\nf 1 2 3\nf 3\n")
    assert (mesh.face_from_given.tolist(), mesh.given_from_face.tolist()) == ([-1, 0, -1], [1])


def test_names_reach_the_terminal_escaped(tmp_path):
    mesh = load(tmp_path, "a.obj", OBJ.replace("pyramid", "a\x1b[2Jb"))
    with pytest.raises(rz.RasterizerError, match=re.escape(r"'a\x1b[2Jb', not '\x07'")):
        mesh.select("\a")
