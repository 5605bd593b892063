"""The rules of OBJ, its numbers, and its messages."""

import math
import random
import re
from decimal import Decimal, localcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_files import edges_of, faces_of, load, segments

import rasterizer as rz
from rasterizer.readers import text

POINTS = [(0, 0, 0), (2, 0, 0), (2, 3, 0), (0, 3, 1)]
V = "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 1\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("obj")
    return lambda content: load(folder, "a.obj", content)


@pytest.mark.parametrize(
    "content",
    [
        V + "f 1 2 3 4",
        V + "f 1/9 2//9 3/9/9 4/\n",
        V + "f -4 -3 -2 -1\nv 7 7 7\n",
        "f 1 2 3 4\n" + V,
        V + "\tf\t+1  2 3 04 # 5 6 7\n",
        V + "f 1 2 3 4#5\n",
        V + "f 1 2\\\n3 \\  \r\n\\\n 4\n",
        V + "f 1 2 3 4 \\",
        V + "# not continued \\\nf 1 2 3 4\n",
        V + "vt 0 \\\nv 1\nmtllib c:\\f 1\nf 1 2 3 4\n",
        V + "vt nan x\nvn 1.#IND\nvp 1\nvw 0 0 1\ns off\nlod 3\nfoo 1\nf 1 2 3 4\n",
        V.replace("\n", " 0.5\n") + "f 1 2 3 4\n",
        V.replace("\n", " nan 255 x\n") + "f 1 2 3 4\n",
        V.upper() + "F 1 2 3 4\n",
        V.replace("v ", "v") + "f1 2 3 4\n",
        V.replace("\nv ", "\n\ufeffv\xa0") + "f 1 2 3 4\n",
        b"# \xff\xfe\0\x85 f 9\n" + V.encode() + b"f 1 2 3 4\0",
    ],
)
def test_ways_to_write_a_quad(read, content):
    mesh = read(content)
    assert mesh.vertices.tolist() == [list(point) for point in POINTS]
    assert faces_of(mesh) == [[0, 1, 2, 3]]


def test_polylines_are_open(read):
    mesh = read(V + "l 1/1 2/2 3/3 4/4\n")
    assert mesh.edges.tolist() == mesh.lines.tolist() == [[0, 1], [1, 2], [2, 3]]


def test_short_faces_are_lines_and_points(read):
    mesh = read(V + "f\nf 1 2\nf 3\np 4 4\n")
    assert (mesh.face_count, mesh.lines.tolist(), mesh.points.tolist()) == (0, [[0, 1]], [2, 3])


def test_vertices_alone_are_dots(read):
    assert read("o cloud\n" + V).points.tolist() == [0, 1, 2, 3]


def assert_read_like_float(read, words):
    mesh = read("".join(f"v {i} {word} 0\n" for i, word in enumerate(words)))
    assert mesh.vertices[:, 1].tolist() == [float(word.replace(",", ".")) for word in words]


NUMBER = r"[-+]?([0-9]{1,25}[.,]?[0-9]{0,25}|[.,][0-9]{1,25})([eE](-[0-9]{1,3}|\+?0?[0-4]?[0-9]))?"


@given(st.lists(st.from_regex(NUMBER, fullmatch=True), min_size=1, max_size=5))
def test_numbers_equal_pythons(read, words):
    assert_read_like_float(read, words)


def test_numbers_at_and_beside_ties(read):
    generator = random.Random(1)
    words = [
        "9007199254740993",
        "1e23",
        "5e-324",
        "1e100",
        "1e-" + "9" * 30,
        "0." + "0" * 5000 + "1",
    ]
    with localcontext(prec=800):
        for _ in range(3000):
            x = math.ldexp(generator.random(), generator.randint(-700, 300))
            x = generator.choice([x, generator.random(), float(generator.getrandbits(56))])
            tie = (Decimal(x) + Decimal(math.nextafter(x, math.inf))) / 2
            words += [repr(x), f"{x:.18e}", str(tie), f"{tie:.{generator.randint(14, 22)}e}"]
    assert_read_like_float(read, words)


@given(st.randoms(use_true_random=False), st.integers(1, 60))
def test_pieces_can_be_cut_anywhere(read, generator, piece_bytes):
    end = generator.choice(["\n", "\r\n", "\r"])
    vertices, polygons, statements = [], [], []
    for _ in range(12):
        vertices.append([generator.randint(-2, 2) / 2 for _ in range(3)])
        polygons.append([generator.randrange(len(vertices)) for _ in range(4)])
        indices = [generator.choice([i + 1, i - len(vertices)]) for i in polygons[-1]]
        for words in ["v", *vertices[-1]], ["f", *indices]:
            gap = generator.choice([" ", "\t ", f" \\{end}", f"\\ {end} "])
            statements.append(gap.join(map(str, words)) + generator.choice(["", " #é\\", end]))
    content = end.join(statements) + end
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "PIECE_BYTES", piece_bytes)
        encoding = generator.choice(["utf-8", "utf-8-sig", "utf-16"])
        assert edges_of(read(content.encode(encoding))) == segments(vertices, polygons)
        with pytest.raises(rz.RasterizerError) as raised:
            read((content + "f 1 2 13").encode(encoding))
    assert raised.value.line == content.count(end) + 1


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("f 0 1 2", "index 0 is out of range: OBJ counts vertices from 1"),
        ("f 1 2 5", "index 5 is out of range: the file has 4 vertices"),
        ("l 1 -5", "counts back past the first vertex"),
        ("p 4294967297", "index 4294967297 is out of range"),
        ("f 1 2 -18446744073709551617", "is out of range"),
        ("f 1 2 " + "9" * 5000, "is out of range"),
        ("f 1 2 3.5", "'3.5' is not a vertex index"),
        ("f 1,2,3", "'1,2,3' is not a vertex index"),
        ("f 1 2 /3", "'/3' is not a vertex index"),
        ("v 1 2", "a vertex needs three coordinates"),
        ("v 1 2 1e101", "past the limit"),
        *(
            (f"v 1 {word} 3", f"'{word}' is not a finite number")
            for word in ["nano", "-inf", "1e999", "1e", "-", ".", "1_0", "0x1", "1,234.5", "1mm"]
        ),
        ("v 1.#INF 2 3", "'1.#INF' is not a finite number"),
        ("v 1 2 -1.#IND00\nf 1 2 5", "a coordinate is not a finite number"),
        ("v 1 nan 3\nl 1 5", "a coordinate is not a finite number"),
    ],
)
def test_the_message_names_the_line_and_the_cause(read, statement, cause):
    with pytest.raises(rz.RasterizerError, match=rf"a\.obj:5: .*{re.escape(cause)}"):
        read(f"{V}{statement}\nf 1 2 3\n")


@pytest.mark.parametrize(
    "content", ["404: Not Found\n", "# only\n", b"\x64\x86\0\0\nf x", V.encode("utf-16-le")]
)
def test_other_files_are_not_models(read, content):
    with pytest.raises(rz.RasterizerError, match="not an OBJ model"):
        read(content)


@pytest.mark.parametrize("statement", ["curv 0 1 1 2 3 4", "surf 0 1 0 1 1 2 3 4", "curv2 1 2"])
def test_free_form_geometry_is_named(read, statement, caplog):
    with pytest.raises(rz.RasterizerError, match=r"a\.obj:5: free-form .* not supported"):
        read(V + statement)
    assert len(read(f"{V}{statement}\nl 1 2").edges) == 1
    assert "a.obj:5: free-form" in caplog.text


def test_a_block_of_zeros_is_damage_unless_it_only_pads_the_end(read):
    assert len(read(V + "f 1 2 3\n" + "\0" * 4096 + "\n").edges) == 3
    with pytest.raises(rz.RasterizerError, match="damaged"):
        read(V + "\0" * 4096 + V + "f 1 2 5\n")
