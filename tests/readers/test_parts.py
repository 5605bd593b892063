"""Objects, groups and materials: listing, selecting and colouring them."""

import json

import pytest
from model_files import edges_of, load, segments

import rasterizer as rz

POINTS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (3, 0, 0), (4, 0, 0), (3, 1, 0)]
CRAFT = """\
mtllib my paints.mtl
v 0 0 0\nv 1 0 0\nv 0 1 0\nv 3 0 0\nv 4 0 0\nv 3 1 0
l 1 1 4
o main hull # a comment
usemtl Paint #1
f 1 2 3
g wing left
usemtl glass
l 3 6
o empty
o tail
usemtl unknown
f 4 5 6
g wing
p 2
"""
PAINTS = "newmtl Paint #1\r\nKd 1 0,5 0\r\nnewmtl glass\r\nKd nan 1 1\r\n  Kd 0.2 # grey\r\n"


@pytest.fixture
def craft(tmp_path):
    (tmp_path / "my paints.mtl").write_text(PAINTS)
    return load(tmp_path, "craft.obj", CRAFT)


def test_names_are_listed(craft):
    assert craft.parts == ("main hull", "wing", "left", "tail")
    assert craft.materials == ("Paint #1", "glass", "unknown")


@pytest.mark.parametrize("in_obj", ["dor\xe9", "dore\u0301"])
@pytest.mark.parametrize("in_mtl", ["dor\xe9", "dore\u0301"])
@pytest.mark.parametrize("on_disk", ["dor\xe9", "dore\u0301"])
def test_a_material_is_found_however_its_accents_are_composed(tmp_path, in_obj, in_mtl, on_disk):
    (tmp_path / f"{on_disk}.mtl").write_bytes(f"newmtl {in_mtl}\nKd 1 0 0\n".encode())
    text = f"mtllib {in_obj}.mtl\nv 0 0 0\nv 1 0 0\nusemtl {in_obj}\nl 1 2\n"
    mesh = load(tmp_path, "a.obj", text.encode())
    assert [(one.material, one.color) for one in mesh.sections] == [(in_obj, (255, 0, 0))]


def test_selecting(craft):
    assert edges_of(craft.select("main hull")) == segments(POINTS, [(0, 1, 2), (2, 5)])
    assert edges_of(craft.select("left", "tail")) == segments(POINTS, [(2, 5), (3, 4, 5)])
    wing = craft.select("wing")
    assert wing.bounds.tolist() == [[0, 0, 0], [3, 1, 0]]
    assert wing.select("tail").vertices.tolist() == [[1, 0, 0]]


def test_selecting_a_small_part_of_many(tmp_path):
    content = "".join(f"o n{i}\nv {i} 0 0\nv {i} 1 0\nl -1 -2\n" for i in range(40))
    assert load(tmp_path, "a.obj", content).select("n7").vertices.tolist() == [[7, 0, 0], [7, 1, 0]]


def test_a_wrong_name_lists_the_right_ones(craft):
    with pytest.raises(rz.RasterizerError, match="one of main hull, wing, left, tail, not 'fin'"):
        craft.select("fin")
    with pytest.raises(rz.RasterizerError, match="no named parts"):
        rz.Mesh(POINTS).select("fin")


def test_colour_by_material(craft):
    assert [(each.name, each.color) for each in rz.colored(craft, by="material").objects] == [
        (None, None),
        ("Paint #1", (255, 128, 0, 255)),
        ("glass", (51, 51, 51, 255)),
        ("unknown", None),
    ]


def test_colour_by_part_keeps_every_edge(craft):
    objects = rz.colored(craft).objects
    names = [None, "main hull", "main hull/wing/left", "tail", "tail/wing"]
    assert [each.name for each in objects] == names
    assert len({each.color for each in objects}) == 5
    assert set().union(*(edges_of(each.mesh) for each in objects)) == edges_of(craft)


@pytest.mark.parametrize("name", ["missing.mtl", "../outside.mtl", "link.mtl", ".", "x" * 5000])
def test_a_library_out_of_reach_is_no_error(tmp_path, name):
    (tmp_path / "outside.mtl").write_text(PAINTS)
    (folder := tmp_path / "model").mkdir()
    (folder / "link.mtl").symlink_to(tmp_path / "outside.mtl")
    mesh = load(folder, "a.obj", CRAFT.replace("my paints.mtl", name))
    assert {each.color for each in rz.colored(mesh, by="material").objects} == {None}


def test_info(craft, python):
    facts = json.loads(python("-m", "rasterizer", "info", "craft.obj", "--json").stdout)
    assert (facts["vertices"], facts["edges"], facts["faces"]) == (6, 8, 2)
    assert (facts["bounds"], facts["parts"]) == ([[0, 0, 0], [4, 1, 0]], list(craft.parts))
    lines = python("-m", "rasterizer", "info", "craft.obj").stdout.splitlines()
    assert {"edges      8", "bounds     (0, 0, 0) to (4, 1, 0)"} <= set(lines)


@pytest.mark.parametrize("in_file", ["dor\xe9", "dore\u0301"])
@pytest.mark.parametrize("typed", ["dor\xe9", "dore\u0301"])
def test_a_part_is_found_however_its_accents_are_composed(tmp_path, in_file, typed):
    text = f"v 0 0 0\nv 1 0 0\nv 0 1 0\no {in_file}\nl 1 2\no other\nl 1 3\n"
    (path := tmp_path / "a.obj").write_bytes(text.encode())
    assert rz.load_scene(path, parts=[typed]).scene.bounds.tolist() == [[0, 0, 0], [1, 0, 0]]
    assert rz.load(path).select(typed).parts == (in_file,)
    objects = rz.load_scene(path, highlight=[typed]).scene.objects
    assert [one.mesh.parts for one in objects if one.color[:3] == (242, 106, 0)] == [(in_file,)]
