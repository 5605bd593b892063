"""STEP, IGES and shapes in memory: CAD faces, units, names and damage."""

import gzip
import io
import math
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from model_files import TRIANGLES, VERTICES, load, step

import rasterizer as rz

pytest.importorskip("OCP")

from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakeTorus
from OCP.gp import gp_Pnt, gp_Trsf, gp_Vec
from OCP.IGESCAFControl import IGESCAFControl_Writer
from OCP.IGESControl import IGESControl_Writer
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_DocumentTool

from rasterizer.readers import brep
from rasterizer.readers.brep_shapes import compound, faces_of


def cylinder():
    return BRepPrimAPI_MakeCylinder(25.4, 50.8).Shape()


def shift(x):
    (move := gp_Trsf()).SetTranslation(gp_Vec(x, 0, 0))
    return TopLoc_Location(move)


def volume(mesh):
    """It holds only if each side is met once in each direction."""
    sides = Counter((t[i - 1], t[i]) for t in mesh.faces.tolist() for i in range(3))
    assert all(count == sides[b, a] == 1 for (a, b), count in sides.items())
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


def iges(tmp_path, unit="MM", shape=None):
    with brep.silence():
        writer = IGESControl_Writer(unit, 0)
        writer.AddShape(shape or cylinder())
        writer.Write(str(tmp_path / "written.igs"))
    return (tmp_path / "written.igs").read_bytes()


@pytest.mark.parametrize(
    ("written", "unit"),
    [("SI_UNIT(.MILLI.,.METRE.)", "mm"), ("SI_UNIT($,.METRE.)", "m"), ("INCH", "inch")],
)
def test_step_keeps_its_unit_and_name(tmp_path, capfd, written, unit):
    mesh = load(tmp_path, "é.STP", step(unit=written))
    assert (mesh.unit, mesh.up, mesh.parts) == (unit, "z", ("pyramid",))
    np.testing.assert_allclose(sorted(mesh.vertices.tolist()), sorted(VERTICES), atol=1e-12)
    assert volume(mesh) == pytest.approx(2 * 1.5 * 3.25 / 3)
    assert capfd.readouterr() == ("", "")


def test_faces_on_one_surface_are_one_patch(tmp_path):
    mesh = load(tmp_path, "a.step", step(TRIANGLES))
    on_base = (mesh.vertices[mesh.faces][..., 2] == 0).all(axis=1)
    assert (len(set(mesh.patches)), len(set(mesh.patches[on_base])), on_base.sum()) == (5, 1, 2)
    assert (mesh.patches.dtype, mesh.patches.flags.writeable) == (np.int32, False)
    assert mesh.select("pyramid").patches.tolist() == mesh.patches.tolist()


def test_step_is_known_by_its_content():
    assert rz.load(io.BytesIO(gzip.compress(step().encode("utf-8-sig")))).face_count == 6


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html>", "web page"),
        (step()[:900], "truncated"),
        (step().replace("#2=", "#2"), r":\d+: it is damaged.*syntax"),
        (step().replace("#2=", "#999="), ":16: .*POLY_LOOP #9 refers to #2, which is not in"),
        (step()[: step().index("#1=")] + "ENDSEC;\nEND-ISO-10303-21;", "no geometry|damaged"),
    ],
    ids=["page", "cut", "syntax", "reference", "empty"],
)
def test_damaged_step(tmp_path, capfd, content, message):
    with pytest.raises(rz.RasterizerError, match=message):
        load(tmp_path, "a.step", content)
    assert capfd.readouterr() == ("", "")


def test_step_opens_no_other_file(tmp_path):
    (tmp_path / "b.step").write_text(step())
    definition = step().split("=PRODUCT_DEFINITION(")[0].rpartition("\n")[2]
    link = (
        "#900=DOCUMENT_TYPE('');\n#901=DOCUMENT_FILE('b.step','','',#900,'',$);\n"
        f"#902=APPLIED_DOCUMENT_REFERENCE(#901,'',({definition}));\n"
    )
    with pytest.raises(rz.RasterizerError, match="parts in other files"):
        load(tmp_path, "a.step", step().replace("ENDSEC;\nEND", f"{link}ENDSEC;\nEND"))


@pytest.mark.parametrize(("written", "unit", "radius"), [("MM", "mm", 25.4), ("IN", "inch", 1)])
def test_the_loose_faces_of_iges_are_sewn(tmp_path, capfd, written, unit, radius):
    content = iges(tmp_path, written)
    capfd.readouterr()
    mesh = rz.load(io.BytesIO(content))
    assert (mesh.unit, len(set(mesh.patches))) == (unit, 3)
    assert volume(mesh) == pytest.approx(2 * math.pi * radius**3, rel=2e-3)
    assert capfd.readouterr() == ("", "")


def test_iges_that_lost_any_line_of_data_is_refused(tmp_path):
    lines = iges(tmp_path).splitlines(keepends=True)
    for lost in [-1, *[n for n, line in enumerate(lines[:-2]) if line[72] in b"DP"][1::3]]:
        with pytest.raises(rz.RasterizerError, match=r"damaged|truncated"):
            load(tmp_path, "a.iges", b"".join(x for x in lines if x is not lines[lost]))


def test_a_shape_is_tessellated_finely_and_left_as_it_was():
    mesh = rz.load(shape := cylinder())
    x, y, _ = mesh.vertices[mesh.faces[np.ptp(mesh.vertices[mesh.faces][..., 2], 1) > 0]].mean(1).T
    assert 25.4 - np.hypot(x, y).min() < 2e-4 * math.dist(*mesh.bounds)
    assert not BRep_Tool.Triangulation_s(faces_of(shape)[0], TopLoc_Location())


def test_objects_like_those_of_build123d_and_cadquery():
    def solid(label, x=0, children=()):
        wrapped = cylinder().Moved(shift(x))
        return SimpleNamespace(wrapped=wrapped, faces=None, label=label, children=children)

    mesh = rz.load(solid("both", 1000, [solid("a"), solid("b", 100)]))
    assert (mesh.parts, mesh.unit, mesh.up) == (("a", "b"), "mm", "z")
    assert mesh.select("b").bounds[1, 0] == pytest.approx(1125.4)
    assert len(set(mesh.patches)) == 6
    wire = BRepBuilderAPI_MakeEdge(gp_Pnt(0, 0, 60), gp_Pnt(0, 0, 70)).Edge()
    stack = [
        solid(""),
        SimpleNamespace(wrapped=wire, faces=None),
        SimpleNamespace(wrapped=gp_Vec()),
    ]
    mesh = rz.load(SimpleNamespace(vals=lambda: stack, plane=None))
    assert mesh.vertices[mesh.lines].tolist() == [[[0, 0, 60], [0, 0, 70]]]
    assert len(mesh.patches) == mesh.face_count


def test_iges_whose_parameters_name_no_entity_is_refused(tmp_path):
    content = iges(tmp_path).replace(b"0000001P0000001", b"0100001P0000001")
    with pytest.raises(rz.RasterizerError, match="belongs to no entity"):
        load(tmp_path, "a.iges", content)


def test_a_lone_face_of_iges_is_sewn_to_itself(tmp_path):
    mesh = load(tmp_path, "a.igs", iges(tmp_path, shape=BRepPrimAPI_MakeTorus(10, 3).Shape()))
    assert volume(mesh) == pytest.approx(2 * math.pi**2 * 10 * 3**2, rel=3e-3)


@pytest.mark.parametrize("nested", [False, True])
def test_touching_bodies_of_iges_keep_their_own_faces(tmp_path, nested):
    boxes = [BRepPrimAPI_MakeBox(gp_Pnt(x, y, 0), 1, 1, 1).Shape() for x in (0, 1) for y in (0, 1)]
    groups = [compound(boxes[:3]), boxes[3]] if nested else boxes
    mesh = load(tmp_path, "a.igs", iges(tmp_path, shape=compound(groups)))
    assert np.bincount(mesh.patches).tolist() == [2] * 24
    assert np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 == pytest.approx(4)


def test_open_groups_of_iges_are_sewn_to_each_other(tmp_path):
    side, *ends = faces_of(cylinder())
    shape = compound([compound(ends), side])
    mesh = load(tmp_path, "a.igs", iges(tmp_path, shape=shape))
    assert volume(mesh) == pytest.approx(2 * math.pi * 25.4**3, rel=2e-3)


def tessellated(items, more=""):
    """The pyramid's file with these items instead. #901 holds its vertices, #902 those 5 aside."""
    for number, x in (901, 0), (902, 5):
        rows = ",".join(str(tuple(row)) for row in np.add(VERTICES, (x, 0.0, 0.0)).tolist())
        more += f"#{number}=COORDINATES_LIST('',5,({rows}));\n"
    shape = f"TESSELLATED_SHAPE_REPRESENTATION('',({items})"
    text = re.sub(r"FACETED_BREP_SHAPE_REPRESENTATION\('',\(#\d+\)", shape, step())
    return io.StringIO(text.replace("ENDSEC;\nEND", f"{more}ENDSEC;\nEND"))


def triangles(number, kind, points=901, rows=TRIANGLES):
    corners = ",".join(str(tuple(row)) for row in np.add(rows, 1).tolist())
    link = "$," * (kind == "FACE")
    return f"#{number}=TRIANGULATED_{kind}('',#{points},5,(),{link}(),({corners}));\n"


def test_tessellated_bodies_are_all_read_and_claim_no_patches():
    sets = triangles(903, "SURFACE_SET") + triangles(904, "SURFACE_SET", 902)
    mesh = rz.load(tessellated("#903,#904", sets))
    assert (mesh.face_count, mesh.patches) == (12, None)
    assert volume(mesh) == pytest.approx(2 * 3.25)


@pytest.mark.parametrize("kind", ["SHELL", "SOLID"])
def test_tessellated_faces_are_patches_unless_one_is_the_whole_body(kind):
    def body(*groups):
        faces = "".join(triangles(910 + n, "FACE", rows=rows) for n, rows in enumerate(groups))
        listed = ",".join(f"#{910 + n}" for n in range(len(groups)))
        return rz.load(tessellated("#903", f"{faces}#903=TESSELLATED_{kind}('',({listed}),$);\n"))

    assert body(TRIANGLES[:2], TRIANGLES[2:]).patches.tolist() == [0, 0, 1, 1, 1, 1]
    assert (body(TRIANGLES).face_count, body(TRIANGLES).patches) == (6, None)


@pytest.mark.parametrize(
    ("product", "copies", "parts"),
    [
        ("6204", ("1", "2"), ("6204",)),
        ("6204", ("6204:1", "6204:2"), ("6204:1", "6204:2")),
        ("bolt", ("bolt:1", "7"), ("bolt",)),
        ("bolt", ("left", "NAUO2"), ("left", "bolt")),
        ("SOLID", ("1", "2"), ("top",)),
    ],
)
def test_the_names_of_placed_parts(tmp_path, product, copies, parts):
    def named(label, name):
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name))
        return label

    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    top, part = named(shapes.NewShape(), "top"), named(shapes.AddShape(cylinder(), False), product)
    for number, copy in enumerate(copies):
        named(shapes.AddComponent(top, part, shift(100 * number)), copy)
    shapes.UpdateAssemblies()
    with brep.silence():
        STEPCAFControl_Writer().Perform(document, str(tmp_path / "a.step"))
    assert rz.load(tmp_path / "a.step").parts == parts


def test_iges_whose_columns_count_letters_keeps_its_shape(tmp_path):
    lines = iges(tmp_path).decode().splitlines(keepends=True)
    for number, line in enumerate(lines):
        if line[72] == "D" and int(line[73:]) % 2 == 0:  # The line that holds an entity's label.
            lines[number] = f"{line[:56]}{'Größe':>8}{'':8}{line[72:]}"
    mesh = rz.load(io.StringIO("".join(lines)), format="iges")
    assert volume(mesh) == pytest.approx(2 * math.pi * 25.4**3, rel=2e-3)
    assert mesh.parts == ("Größe",)


def two_boxes(tmp_path, writer, names):
    """The bytes of a file of two named boxes."""
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    for x, name in enumerate(names):
        label = shapes.AddShape(BRepPrimAPI_MakeBox(gp_Pnt(3 * x, 0, 0), 1, 1, 1).Shape(), False)
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name))
    with brep.silence():
        writer().Perform(document, str(tmp_path / "written"))
    return (tmp_path / "written").read_bytes()


@pytest.mark.parametrize(
    ("name", "encoding", "letters", "parts", "warned"),
    [
        ("a.step", "utf-8", "öü", ("Größe", "Grüße"), False),
        ("a.step", "cp1252", "öü", ("Gr%F6%DFe", "Gr%FC%DFe"), True),
        ("a.igs", "cp1252", "öü", ("Gr%F6%DFe", "Gr%FC%DFe"), True),
        ("a.igs", "cp1252", "Ää", ("Gr%C4%DFe", "Gr%E4%DFe"), True),
        ("a.igs", "utf-8", "öü", ("Größe", "Grüße"), False),
        ("a.igs", "utf-16", "öü", ("Größe", "Grüße"), False),
        ("a.igs", "utf-8", "жф", ("Grжße", "Grфße"), False),
    ],
)
def test_names_stay_distinct_in_any_encoding(
    tmp_path, caplog, name, encoding, letters, parts, warned
):
    writer = IGESCAFControl_Writer if name == "a.igs" else STEPCAFControl_Writer
    text = two_boxes(tmp_path, writer, ["GrXZe", "GrYZe"]).decode()
    lines = [n for n, line in enumerate(text.splitlines(), 1) if "GrXZe" in line]
    text = text.replace("GrXZ", f"Gr{letters[0]}ß").replace("GrYZ", f"Gr{letters[1]}ß")
    mesh = load(tmp_path, name, text.encode(encoding))
    assert (mesh.parts, volume(mesh)) == (parts, pytest.approx(2))
    start = f"{tmp_path / name}:{lines[0]}: the name {parts[0]!r} is not UTF-8"
    assert [said[: len(start)] for said in caplog.messages] == [start] * warned


def test_iges_in_utf_8_whose_columns_count_bytes(tmp_path, caplog):
    content = two_boxes(tmp_path, IGESCAFControl_Writer, ["XZ1", "YZ1"])
    content = content.replace(b"XZ", "°".encode()).replace(b"YZ1", "軸".encode())
    assert (load(tmp_path, "a.igs", content).parts, caplog.messages) == (("°1", "軸"), [])


def test_iges_with_more_letters_than_spare_bytes_keeps_its_parts(tmp_path, caplog):
    text = two_boxes(tmp_path, IGESCAFControl_Writer, ["X" * 40, "Y" * 40]).decode()
    for letter, first in ("X", 0x4E00), ("Y", 0x4F00):
        text = text.replace(letter * 40, "".join(map(chr, range(first, first + 40))))
    assert (len(load(tmp_path, "a.igs", text.encode()).parts), len(caplog.messages)) == (2, 1)


def test_latin_1_outside_the_names_of_step_is_passed_over(tmp_path, caplog):
    content = step().replace("DATA;", "DATA; /* Müller */").encode("latin-1")
    assert (load(tmp_path, "a.step", content).parts, caplog.messages) == (("pyramid",), [])


@pytest.mark.parametrize("seed", range(4))
def test_touching_bodies_in_a_flat_list_of_faces_stay_apart(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = random.permutation([(x, y, 0.0) for x in (0, 1) for y in (0, 1)]).tolist()
    heights = random.integers(1, 3, 4).tolist()  # A short edge may end half way along a tall one.
    with brep.silence():
        writer = IGESControl_Writer("MM", 0)
        for cell, height in zip(cells, heights, strict=True):
            for face in faces_of(BRepPrimAPI_MakeBox(gp_Pnt(*cell), 1, 1, height).Shape()):
                writer.AddShape(face)
        writer.Write(str(tmp_path / "a.igs"))
    mesh = rz.load(tmp_path / "a.igs")
    assert np.bincount(mesh.patches).tolist() == [2] * 24
    assert np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 == pytest.approx(sum(heights))
    assert len(rz.exploded(mesh, 0.5).objects) == 4
