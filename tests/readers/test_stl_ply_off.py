"""What is particular to STL, PLY and OFF."""

import struct
import tracemalloc

import pytest
from model_files import (
    FACES,
    OFF,
    PLY_FACES,
    PLY_FORMATS,
    PLY_VERTICES,
    STL,
    VERTICES,
    binary_stl,
    edges_of,
    expected_edges,
    faces_of,
    load,
    ply,
)

import rasterizer as rz

TEXT_PLY, BINARY_PLY = ply("ascii").decode(), ply("binary_little_endian")
ONE_LINE_STL = STL.replace("\n", " ")
FACET_LINES_STL = ONE_LINE_STL.replace(" facet", "\r\nfacet").replace("endsolid", "\nendsolid")
each_ply = pytest.mark.parametrize("format", PLY_FORMATS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.stl", binary_stl(b"solid but binary")),
        ("a.stl", binary_stl(b"solid but binary") + b"\r\n"),
        ("a.stl", binary_stl() + bytes(300)),
        ("a.stl", STL + "solid vertex 1 2 3\nendsolid\n" + STL),
        ("a.stl", STL.replace("0 0 1", "nan -1.#IND 0").replace("end", "end ")),
        ("a.stl", ONE_LINE_STL),
        ("a.stl", ONE_LINE_STL.upper().replace(" ", "\t") + "\n"),
        ("a.stl", ONE_LINE_STL.replace("pyramid", "end #2 of vertex 1 2 3") * 2),
        ("a.stl", ONE_LINE_STL.replace(" pyramid", "").replace("end", "end ")),
        ("a.stl", FACET_LINES_STL.replace("\r", "\n# vertex 1 2 3\r")),
        ("a.off", OFF.replace("OFF\n", "OFF")),
        ("a.off", OFF.replace("OFF\n5 5 8", "5 5")),
        (
            "a.off",
            "# made by hand\nCOFF\n#\n5 5 0 # counts\n" + OFF[10:].replace("\n", " 1 .5 0\n"),
        ),
        ("a.off", OFF + "0 1\n" * 8),
        ("a.ply", TEXT_PLY.replace("a test", "no end_header yet\nobj_info é")),
        ("a.ply", BINARY_PLY.replace(b"\n", b"\r\n")),
        ("a.ply", BINARY_PLY.replace(b"\n", b"\r")),
        ("a.ply", b"\xef\xbb\xbf" + BINARY_PLY + b"\n"),
    ],
)
def test_dialects(tmp_path, name, content):
    assert edges_of(load(tmp_path, name, content)) == expected_edges(name)


@each_ply
def test_ply_in_any_order_among_other_properties(tmp_path, format):
    nan = float("nan")
    faces = [((0.5, nan), face, 7) for face in FACES]
    vertices = [(z, nan, (1,) * i, y, x) for i, (x, y, z) in enumerate(VERTICES)]
    elements = [
        ("camera", ["double x", "list int short path"], [(9, (1, 2))]),
        ("face", ["list uchar float uv", "list ushort short vertex_index", "uchar red"], faces),
        ("edge", ["int vertex1", "int vertex2"], []),
        ("vertex", ["double z", "float nx", "list uchar int n", "float y", "short x"], vertices),
        ("material", ["uchar red", "uchar green"], [(1, 2)]),
    ]
    mesh = load(tmp_path, "a.ply", ply(format, elements))
    assert mesh.vertices.tolist() == [list(vertex) for vertex in VERTICES]
    assert faces_of(mesh) == [list(face) for face in FACES]


@each_ply
def test_ply_edges_strips_and_clouds(tmp_path, format):
    def read(*elements):
        return load(tmp_path, "a.ply", ply(format, [PLY_VERTICES, *elements]))

    assert read().points.tolist() == [0, 1, 2, 3, 4]
    mesh = read(("edge", ["uchar red", "int vertex1", "int vertex2"], [(9, 2, 0)]), PLY_FACES)
    assert (mesh.lines.tolist(), len(mesh.edges)) == ([[2, 0]], 9)
    assert read(("edge", PLY_FACES[1], [((0, 1),), ((1, 2),)])).lines.tolist() == [[0, 1], [1, 2]]
    strips = [((0, 1, 2, 3, -1, 4, 0, -1, 1, 1, 2, 4),), ((4, 3, 0),)]
    mesh = read(("tristrips", ["list int int vertex_indices"], strips))
    assert faces_of(mesh) == [[0, 1, 2], [2, 1, 3], [2, 1, 4], [4, 3, 0]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.stl", binary_stl()[:80] + struct.pack("<I", 30_000_000) + binary_stl()[85:]),
        ("a.stl", binary_stl(b"solid")[:80] + b"\xff" * 4 + binary_stl()[85:]),
        ("a.off", OFF.replace("5 5", "90000000 5")),
        ("a.ply", TEXT_PLY.replace("face 5", "face 90000000")),
        ("a.ply", BINARY_PLY.replace(b"vertex 5", b"vertex " + b"9" * 18)),
        ("a.ply", BINARY_PLY.replace(b"list uchar", b"list uint64")),
    ],
)
def test_a_header_that_claims_too_much_costs_no_memory(tmp_path, name, content):
    load(tmp_path, "warm.ply", BINARY_PLY)
    tracemalloc.start()
    try:
        with pytest.raises(rz.RasterizerError, match="truncated: its header claims"):
            load(tmp_path, name, content)
        assert tracemalloc.get_traced_memory()[1] < 4e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.stl", binary_stl() + binary_stl()[85:], "more than the 6 triangles"),
        ("a.stl", bytes(84), "nothing to draw"),
        ("a.stl", "solid a\nendsolid a\n", "nothing to draw"),
        ("a.stl", binary_stl()[:-6] + b"\1\0\x80\x7f\0\0", "must be a finite number"),
        ("a.stl", STL.replace("2 0 0", "2 nan 0", 1), ":5: a coordinate is not a finite"),
        ("a.stl", STL.replace("2 0 0", "2 0", 1), ":5: the line has too few"),
        ("a.stl", STL.replace("  vertex 2 0 0\n", "", 1), ":6: a facet needs three"),
        ("a.stl", ONE_LINE_STL.replace("2 0 0", "2 0", 1), ":1: the line has too few"),
        ("a.stl", FACET_LINES_STL.replace("2 0 0", "2 x 0", 1), ":2: a coordinate is not"),
        ("a.stl", ONE_LINE_STL[:-30], "truncated"),
        ("a.off", OFF.replace("3 1 0 4", "3 1 0 5"), ":9: index 5 is out of range"),
        ("a.off", OFF.replace("3 1 0 4", "3 1 0 -1"), ":9: index -1 is out of range"),
        ("a.off", OFF.replace("3 1 0 4", "3 1 0 x"), ":9: an index is not a whole number"),
        ("a.off", OFF.replace("3 1 0 4", "4294967299 1 0 4"), ":9: the line has too few"),
        ("a.off", OFF.replace("3 1 0 4", "-3 1 0 4"), ":9: a count is not"),
        ("a.off", OFF.replace("2 0 0", "2 0 1e300"), ":4: a coordinate is past the limit"),
        ("a.off", OFF.replace("5 5", "5 4"), ":12: it holds more than"),
        ("a.off", "4" + OFF, "4OFF and nOFF are not supported"),
        ("a.ply", TEXT_PLY.replace("face 5", "face 4"), ":20: it holds more than"),
        ("a.ply", TEXT_PLY.replace("float z", "float z (mm)"), ":7: cannot read 'property float z"),
        ("a.ply", TEXT_PLY.replace("float y", "real y"), ":6: cannot read 'property real y'"),
        ("a.ply", TEXT_PLY.replace("float y", "float w"), "lacks one of the properties x, y, z"),
        ("a.ply", TEXT_PLY.replace("format ascii", "comment"), "no 'format' line"),
        ("a.ply", BINARY_PLY[:-4] + struct.pack("<i", 5), "index 5 is out of range"),
    ],
)
def test_messages(tmp_path, name, content, message):
    with pytest.raises(rz.RasterizerError, match=message):
        load(tmp_path, name, content)


def test_text_ply_cut_in_its_last_coordinate_is_refused_if_more_should_follow(tmp_path):
    fields = ["float x", "float y", "float z", "uchar red"]
    content = ply("ascii", [("vertex", fields, [(0, 0, 0, 9), (1, 2, 345, 9)])])
    with pytest.raises(rz.RasterizerError, match="too few numbers"):
        load(tmp_path, "a.ply", content[: content.rindex(b"45")])


@pytest.mark.parametrize(
    ("format", "row"),
    [("ascii", b"1 2 3 4 5\n"), ("binary_little_endian", struct.pack("<5f", 1, 2, 3, 4, 5))],
)
def test_ply_data_may_have_spaces_in_its_name(tmp_path, format, row):
    names = "x", "y", "z", "z velocity", "von Mises stress"
    properties = "".join(f"property float {name}\n" for name in names)
    header = f"ply\nformat {format} 1.0\nelement vertex 1\n{properties}end_header\n"
    assert load(tmp_path, "a.ply", header.encode() + row).vertices.tolist() == [[1, 2, 3]]
