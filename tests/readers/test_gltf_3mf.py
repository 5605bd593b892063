"""glTF and 3MF: transforms, and what a file may not make us do."""

import json
import re

import numpy as np
import pytest
from model_files import GLTF_DATA, VERTICES, edges_of, expected_edges, gltf, load, segments, threemf

import rasterizer as rz
from rasterizer import limits
from rasterizer.readers import threemf_meshes

POSITIONS, INDICES = json.loads(gltf())["accessors"]


def primitives(*modes):
    each = {"attributes": {"POSITION": 0}, "indices": 1}
    return [{"primitives": [each | {"mode": mode} for mode in modes]}]


def assembly(number, of, copies):
    components = f'<component objectid="{of}" transform="1 0 0 0 1 0 0 0 1 0 0 5"/>' * copies
    return f'<object id="{number}"><components>{components}</components></object>'


def test_nodes_scale_then_turn_then_move(tmp_path):
    quarter_about_z = [0, 0, 0.5**0.5, 0.5**0.5]
    nodes = [
        {"children": [1, 2], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]},
        {"name": "a", "mesh": 0, "scale": [2, 1, 1], "rotation": quarter_about_z},
        {"name": "b", "mesh": 0, "translation": [5, 0, 0], "camera": 0},
        {"name": "not in the scene", "mesh": 0},
    ]
    nodes[1]["translation"] = [10, 0, 0]
    mesh = load(tmp_path, "a.gltf", gltf(nodes=nodes))
    assert mesh.parts == ("a", "b")
    turned = [(10 - y, 2 * x, z + 7) for x, y, z in VERTICES]
    np.testing.assert_allclose(mesh.select("a").vertices, turned, atol=1e-12)
    assert mesh.select("b").vertices.tolist() == [[x + 5, y, z + 7] for x, y, z in VERTICES]


@pytest.mark.parametrize(
    ("mode", "faces", "lines"),
    [
        (0, [], []),
        (1, [], [(0, 1), (2, 3)]),
        (2, [], [(0, 1), (1, 2), (2, 3), (3, 0)]),
        (3, [], [(0, 1), (1, 2), (2, 3)]),
        (5, [(0, 1, 2), (2, 1, 3)], []),
        (6, [(0, 1, 2), (0, 2, 3)], []),
    ],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_every_kind_of_primitive(tmp_path, mode, faces, lines, indexed):
    order = [4, 2, 0, 1] if indexed else [0, 1, 2, 3]
    (tmp_path / "a.bin").write_bytes(GLTF_DATA[:60] + np.resize(order, 18).astype("<u2").tobytes())
    primitive = {"attributes": {"POSITION": 0}, "mode": mode} | ({"indices": 1} if indexed else {})
    accessors = [POSITIONS | {"count": 4 + indexed}, INDICES | {"count": 4}]
    content = gltf("a.bin", meshes=[{"primitives": [primitive]}], accessors=accessors)
    mesh, vertices = load(tmp_path, "a.gltf", content), np.array(VERTICES)[order]
    assert edges_of(mesh) == segments([VERTICES[n] for n in order], faces + lines)
    assert mesh.vertices[mesh.corners].tolist() == [vertices[n].tolist() for f in faces for n in f]
    assert len(mesh.points) == 4 * (mode == 0)


def test_primitives_that_share_their_positions_count_only_those_they_use(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VERTICES", 30)
    content = gltf(meshes=primitives(*[4] * 10), accessors=[POSITIONS, INDICES | {"count": 3}])
    assert len(load(tmp_path, "a.gltf", content).edges) == 3


def test_normalized_positions(tmp_path):
    positions = INDICES | {"type": "VEC3", "count": 6, "normalized": True}
    mesh = load(tmp_path, "a.gltf", gltf(accessors=[positions, INDICES]))
    assert mesh.vertices[0].tolist() == [0, 1 / 65535, 2 / 65535]


def test_a_buffer_beside_the_file(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a b.bin").write_bytes(GLTF_DATA)
    content = gltf("data/a%20b.bin", images=[{"uri": "../never read.png"}]).encode("utf-8-sig")
    assert edges_of(load(tmp_path, "a.gltf", content)) == expected_edges("a.gltf")


@pytest.mark.parametrize(
    "uri", ["../b.bin", "%2e%2e/b.bin", "..\\b.bin", "link.bin", "{}/b.bin", "file://{}/b.bin"]
)
def test_a_buffer_outside_the_folder_is_refused(tmp_path, uri, request):
    (tmp_path / "b.bin").write_bytes(GLTF_DATA)
    (folder := tmp_path / "model").mkdir()
    if uri == "link.bin":
        request.getfixturevalue("symlinks")
        (folder / uri).symlink_to(tmp_path / "b.bin")
    with pytest.raises(rz.RasterizerError, match="outside its folder"):
        load(folder, "a.gltf", gltf(uri.format(tmp_path)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"uri": "gone.bin"}, "'gone.bin', which is missing"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "not a tree"),
        ({"nodes": [{}]}, "no geometry"),
        ({"nodes": [{"mesh": 0, "scale": [1e300] * 3}]}, "must be from"),
        ({"meshes": primitives(7)}, "mode must be from 0 to 6"),
        ({"asset": {"version": "1.0"}}, "only version 2"),
        ({"extensionsRequired": ["ACME_twist"]}, "'ACME_twist', which is not supported"),
        ({"accessors": [{"count": 10**11}, INDICES]}, "past the limit"),
        ({"accessors": [POSITIONS | {"count": 10**8}, INDICES]}, "truncated"),
        ({"accessors": [POSITIONS | {"count": 4}, INDICES]}, "index 4 is out of range"),
    ],
)
def test_gltf_messages(tmp_path, changes, message):
    with pytest.raises(rz.RasterizerError, match=message):
        load(tmp_path, "a.gltf", gltf(**changes))


def test_gltf_that_is_not_json_is_told_with_the_line(tmp_path):
    with pytest.raises(rz.RasterizerError, match=r"a\.gltf:2: .*not valid JSON: .*\(column 1\)"):
        load(tmp_path, "a.gltf", gltf().replace("{", "{\n// a note\n", 1))


def test_gltf_integers_may_have_a_point(tmp_path):
    content = json.dumps(json.loads(gltf(), parse_int=float))
    assert edges_of(load(tmp_path, "a.gltf", content)) == expected_edges("a.gltf")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("><", ">\r\n\t<"),
        ('v3="4"', 'v3="4" pid="1" paint="#0C"'),
        ('v3="4"', 'v3="4" note="a/b>c"'),
        ('x="2"', 'x="&#50;"'),
        ('v1="0" v2="1"', 'v2="1" v1="0"'),
        ('x="2" y="0"', "y='0' x='&#50;'"),
        ("<vertices>", '<vertices><!-- <vertex x="9" y="9" z="9"/> -->'),
        ("</vertices>", " # </vertices>"),
        ("</vertices>", " x </vertices>"),
    ],
)
def test_3mf_in_any_spelling_of_xml(tmp_path, old, new):
    content = threemf(edit=lambda xml: xml.replace(old, new))
    assert edges_of(load(tmp_path, "a.3mf", content)) == expected_edges("a.3mf")


@pytest.mark.parametrize("stretch", [1, 700, 1 << 19])
@pytest.mark.parametrize("odd", ["", ' note="a/b"'])
def test_3mf_meshes_that_are_read_together_stay_apart(tmp_path, monkeypatch, stretch, odd):
    """Object n is a fan of n triangles, at height n."""

    def fan(n):
        vertices = "".join(f'<vertex x="{k}" y="{k * k}" z="{n}"/>\n' for k in range(n + 2))
        triangles = "".join(
            f'<triangle v1="0" v2="{k + 1}" v3="{k + 2}"{odd * (n == 5)}/>' for k in range(n)
        )
        lists = f"<vertices>{vertices}</vertices><triangles>{triangles}</triangles>"
        return f'<object id="{n}" name="fan{n}"><mesh>{lists}</mesh></object>'

    monkeypatch.setattr(threemf_meshes, "_STRETCH", stretch)
    numbers = range(2, 12)
    build = "".join(f'<item objectid="{n}"/>' for n in numbers)
    mesh = load(tmp_path, "a.3mf", threemf("".join(map(fan, numbers)), build))
    for n in numbers:
        part = mesh.select(f"fan{n}")
        assert part.face_count == n
        assert sorted(part.vertices.tolist()) == [[k, k * k, n] for k in range(n + 2)]


def test_3mf_components(tmp_path):
    build = '<item objectid="1"/><item objectid="2" transform="0 1 0 -1 0 0 0 0 1 9 0 0"/>'
    mesh = load(
        tmp_path, "a.3mf", threemf(assembly(2, 1, 1), build + '<!-- <item objectid="1"/> -->')
    )
    moved = [(9 - y, x, z + 5) for x, y, z in VERTICES]
    assert set(map(tuple, mesh.vertices)) == {*VERTICES, *moved}


def test_3mf_assemblies_of_assemblies(tmp_path):
    def row(number, of, step):
        tag = '<component objectid="{}" transform="1 0 0 0 1 0 0 0 1 {} {} 0"/>'
        copies = "".join(tag.format(of, n * step[0], n * step[1]) for n in range(12))
        return f'<object id="{number}"><components>{copies}</components></object>'

    build = '<item objectid="3" transform="2 0 0 0 2 0 0 0 2 0 0 0"/>'
    mesh = load(tmp_path, "a.3mf", threemf(row(2, 1, (10, 0)) + row(3, 2, (0, 10)), build))
    steps = range(0, 120, 10)
    assert (mesh.parts, mesh.face_count) == (("pyramid",), 144 * 6)
    assert set(map(tuple, mesh.vertices)) == {
        (2 * (x + i), 2 * (y + j), 2 * z) for x, y, z in VERTICES for i in steps for j in steps
    }


@pytest.mark.parametrize("triangles", [True, False])
def test_3mf_beams_are_lines(tmp_path, triangles):
    def edit(xml):
        lattice = '<b:beamlattice xmlns:b="b"><b:beams><b:beam v1="1" v2="3"/></b:beams>'
        xml = xml if triangles else re.sub("<triangle .*?>", "", xml)
        return xml.replace("</mesh>", f"{lattice}</b:beamlattice></mesh>")

    mesh = load(tmp_path, "a.3mf", threemf(edit=edit))
    assert mesh.vertices[mesh.lines].tolist() == [[list(VERTICES[1]), list(VERTICES[3])]]
    assert mesh.face_count == 6 * triangles


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        (assembly(2, 2, 1), "contains itself"),
        (assembly(2, 3, 1), "object '3' .* is missing"),
        ("".join(assembly(i, i % 20 + 1, 10) for i in range(2, 21)), "past the limit"),
    ],
    ids=["cycle", "missing", "multiplying"],
)
def test_3mf_parts_are_never_dropped_in_silence(tmp_path, objects, message):
    with pytest.raises(rz.RasterizerError, match=message):
        load(tmp_path, "a.3mf", threemf(objects, '<item objectid="2"/>'))
