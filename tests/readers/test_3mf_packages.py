"""3MF files that were edited, zipped again or written by a careless program."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from model_files import VERTICES, edges_of, expected_edges, load, threemf

from rasterizer import RasterizerError, limits

MODEL = ZipFile(BytesIO(threemf())).read("3D/3dmodel.model").decode().replace("><", ">\n<")


def zipped(members):
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def index(target):
    return f'<Relationships><Relationship Type="x/3dmodel" Target="{target}"/></Relationships>'


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("/3D/main.model", "3d/MAIN.Model"),
        ("./3D/main.model", "3D/main.model"),
        ("/3D/main.model", "./3D/main.model"),
        ("/3D/main.xml", "3D/main.xml"),
        ("/3D/W%C3%BCrfel.model", "3D/Wu\u0308rfel.model"),
    ],
)
def test_the_main_part_is_found_however_it_is_spelled(tmp_path, target, name):
    mesh = load(tmp_path, "a.3mf", zipped({"_rels/.rels": index(target), name: MODEL}))
    assert edges_of(mesh) == expected_edges("a.3mf")


@pytest.mark.parametrize(
    ("folder", "name", "message"),
    [
        ("part/", "3D/a.model", "its files are in a folder"),
        ("", "3D/b.model", "its main part, '/3D/a.model', is missing"),
    ],
)
def test_a_main_part_that_is_not_in_its_place(tmp_path, folder, name, message):
    members = {f"{folder}_rels/.rels": index("/3D/a.model"), folder + name: MODEL}
    with pytest.raises(RasterizerError, match=message):
        load(tmp_path, "a.3mf", zipped(members))


@pytest.mark.parametrize("quote", "\"'")
def test_the_decimal_point_may_be_a_comma(tmp_path, quote):
    build = '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 0.5 0 0"/>'
    content = threemf(build=build, edit=lambda xml: xml.replace(".", ",").replace('"', quote))
    moved = {(x + 0.5, y, z) for x, y, z in VERTICES}
    assert set(map(tuple, load(tmp_path, "a.3mf", content).vertices)) == moved


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pyramid", "R&D", ":3: not valid XML: not well-formed"),
        ("</build>", "</built>", f":{MODEL.count(chr(10))}: not valid XML: mismatched tag"),
        ("<model ", '<?xml version="1.0" encoding="utf-16"?><model ', ":1: .*encoding"),
        ('z="-3.25"', 'z="-3 250"', ": .*'-3 250'"),
        ('x="2"', 'x="2 000 000"', ": .*'2 000 000'"),
        ('x="2"', 'x="2mm"', ": .*'2mm'"),
        (' z="0"', "", ": a tag lacks its attribute 'z'"),
        ("<item ", '<item transform="1 0 0" ', ": a transform must be 12 numbers, not 3"),
    ],
)
def test_a_fault_is_told_with_its_part(tmp_path, old, new, message):
    with pytest.raises(RasterizerError, match=f"a.3mf: 3D/3dmodel.model{message}"):
        load(tmp_path, "a.3mf", zipped({"3D/3dmodel.model": MODEL.replace(old, new)}))


def test_a_required_extension_is_noticed_in_utf16(tmp_path):
    xml = MODEL.replace("<model ", '<model xmlns:d="urn:displacement" requiredextensions="d" ')
    with pytest.raises(RasterizerError, match="'urn:displacement', which is not supported"):
        load(tmp_path, "a.3mf", zipped({"3D/3dmodel.model": xml.encode("utf-16")}))


def test_the_limit_is_on_all_the_parts_together(tmp_path, monkeypatch):
    sizes = []
    monkeypatch.setattr(limits, "check_file_size", sizes.append)
    load(tmp_path, "a.3mf", zipped({"3D/3dmodel.model": MODEL, "3D/b.model": MODEL}))
    assert sizes[-1] == 2 * len(MODEL)
