"""3MF as slicers write it."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from model_files import load, threemf

from rasterizer import RasterizerError


def notes(**values):
    return "".join(f'<metadata key="{key}" value="{value}"/>' for key, value in values.items())


def group(*ids):
    copies = (
        f'<component objectid="{of}" transform="1 0 0 0 1 0 0 0 1 {10 * n} 0 0"/>'
        for n, of in enumerate(ids)
    )
    return f'<object id="9"><components>{"".join(copies)}</components></object>'


@pytest.mark.parametrize("helper", ["modifier_part", "support_blocker"])
def test_bambu_studio(tmp_path, helper):
    kinds = {"left": "normal_part", "zone": helper, "right": "normal_part"}
    parts = "".join(f'<part id="1" subtype="{k}">{notes(name=n)}</part>' for n, k in kinds.items())
    project = f'<config><object id="9">{notes(name="Pair")}{parts}</object></config>'
    files = [("Metadata/model_settings.config", project)]
    mesh = load(tmp_path, "a.3mf", threemf(group(1, 1, 1), '<item objectid="9"/>', files=files))
    assert (mesh.parts, mesh.face_count) == (("Pair", "left", "right"), 12)
    assert mesh.select("right").bounds[:, 0].tolist() == [20, 22]


@pytest.mark.parametrize("helper", [{"volume_type": "SupportEnforcer"}, {"modifier": "1"}])
def test_prusa_slicer(tmp_path, helper):
    volumes = [
        (0, 1, {"name": "base"}),
        (2, 4, helper | {"name": "zone"}),
        (5, 5, {"name": "side"}),
    ]
    tags = "".join(
        f'<volume firstid="{a}" lastid="{b}">{notes(**v)}</volume>' for a, b, v in volumes
    )
    project = f'<config><object id="1">{notes(name="Tent")}{tags}</object></config>'
    mesh = load(tmp_path, "a.3mf", threemf(files=[("Metadata/Slic3r_PE_model.config", project)]))
    assert (mesh.parts, mesh.given_from_face.tolist()) == (("Tent", "base", "side"), [0, 1, 5])
    assert mesh.select("base").bounds.tolist() == [[0, 0, 0], [2, 1.5, 0]]


@pytest.mark.parametrize(
    ("file", "volume"),
    [
        ("model_settings", '<part id="1" subtype="negative_part"/>'),
        ("Slic3r_PE_model", f"<volume>{notes(volume_type='NegativeVolume')}</volume>"),
    ],
)
def test_an_object_is_not_drawn_without_its_holes(tmp_path, file, volume):
    project = f'<config><object id="1">{notes(name="Tent")}{volume}</object></config>'
    with pytest.raises(RasterizerError, match=r"'Tent' has a negative volume.*as STL"):
        load(tmp_path, "a.3mf", threemf(files=[(f"Metadata/{file}.config", project)]))


def test_cura(tmp_path):
    blocker = (
        '<object id="2"><metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata>'
        '</metadatagroup><components><component objectid="1"/></components></object>'
    )
    mesh = load(tmp_path, "a.3mf", threemf(blocker + group(1, 2), '<item objectid="9"/>'))
    assert mesh.bounds[1, 0] == 2


@pytest.mark.parametrize(("written", "unit"), [("", "mm"), ("inch", "inch"), ("micron", "um")])
def test_units(tmp_path, written, unit):
    start = f'<model unit="{written}" ' if written else "<model "
    mesh = load(tmp_path, "a.3mf", threemf(edit=lambda xml: xml.replace("<model ", start)))
    assert (mesh.unit, mesh.select("pyramid").unit, mesh.bounds[1, 0]) == (unit, unit, 2)


def test_an_unknown_required_extension_is_refused_by_name(tmp_path):
    start = '<model xmlns:d="urn:displacement" requiredextensions="d" '
    with pytest.raises(RasterizerError, match="'urn:displacement', which is not supported"):
        load(tmp_path, "a.3mf", threemf(edit=lambda xml: xml.replace("<model ", start)))


@pytest.mark.parametrize("name", ["R&D <1>", "R&amp;D &lt;1&#62;"])
def test_embossed_text_and_names_that_are_not_escaped(tmp_path, name):
    text = f'<volume firstid="0" lastid="1">{notes(name="A")}<slic3rpe:text text="A"/></volume>'
    zone = f'<volume firstid="2" lastid="5">{notes(modifier=1)}</volume>'
    project = f'<config><object id="1">{notes(name=name)}{text}{zone}</object></config>'
    mesh = load(tmp_path, "a.3mf", threemf(files=[("Metadata/Slic3r_PE_model.config", project)]))
    assert (mesh.parts, mesh.face_count) == (("R&D <1>",), 2)


def test_the_model_outlives_damaged_settings_and_the_notes_of_macos(tmp_path, caplog):
    files = [("Metadata/model_settings.config", "<config><ob"), ("__MACOSX/3D/._a.model", "\0\5")]
    assert load(tmp_path, "a.3mf", threemf(files=files)).face_count == 6
    assert "modifiers may show" in caplog.text


def test_a_part_is_found_by_its_address(tmp_path):
    with ZipFile(BytesIO(threemf())) as plain, ZipFile(data := BytesIO(), "w") as renamed:
        renamed.writestr("3D/my part.model", plain.read("3D/3dmodel.model"))
        link = '<Relationship Type="x/3dmodel" Target="/3D/my%20part.model"/>'
        renamed.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
    assert load(tmp_path, "a.3mf", data.getvalue()).face_count == 6
