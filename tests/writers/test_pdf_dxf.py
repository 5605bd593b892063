"""PDF and DXF, read back by other libraries and measured."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from commands import run_briefly
from ezdxf import read, recover
from flat import flat
from plates import pdf_page, pdf_strokes, plate, ring

import rasterizer as rz

PLATE = plate(holes=[ring(-20, 0, 5), ring(20, 5, 5)])
TITLE = "a) Tj (<b>&%%c ^J \\U+0041 Öl 図"


def dxf_of(drawing):
    document, auditor = recover.read(io.BytesIO(drawing.encode("dxf")))
    assert not auditor.has_errors and not auditor.has_fixes
    return document


def tags(data):
    """A DXF's pairs of code and value, read with no library."""
    lines = data.decode().splitlines()
    return list(zip(map(int, lines[::2]), lines[1::2], strict=True))


def test_a_pdf_has_the_strokes_colours_and_opacity_of_the_drawing():
    rows = [(0, 0, 96, 0), (96, 0, 96, 48), (10, 20, 30, 40)]
    data = flat(rows, size=(192, 96), color="rgb(255 0 0 / 50%)", width=3).encode("pdf")
    assert (pdf_page(data).width, pdf_page(data).height) == pytest.approx((144, 72))
    (corner, width), (line, _) = sorted(pdf_strokes(data), key=lambda stroke: -len(stroke[0]))
    assert corner == pytest.approx(np.array([(0, 0), (25.4, 0), (25.4, 12.7)]), abs=1e-3)
    assert sorted(line[:, 0] * 96 / 25.4) == pytest.approx([10, 30], abs=0.01)
    assert width * 96 / 25.4 == pytest.approx(3, abs=1e-3)
    page = pypdf.PdfReader(io.BytesIO(data), strict=True).pages[0]
    assert page["/Resources"]["/ExtGState"]["/opacity128"]["/CA"] == pytest.approx(0.502, abs=1e-3)
    assert not page.images and pdf_page(data).lines[0]["stroking_color"] == (1, 0, 0)


def test_a_flat_part_is_closed_loops_at_life_size(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in PLATE.vertices.tolist())
    Path("plate.obj").write_text(
        corners + "".join(f"f {' '.join(map(str, f + 1))}\n" for f in PLATE.faces)
    )
    run_briefly("rasterizer render plate.obj --up z --view top -o plate.dxf")
    run_briefly("rasterizer batch plate.obj --up z --view top --format dxf -o all")
    run_briefly("rasterizer render plate.obj --up z --view top --page A4 -o a4.dxf")
    run_briefly("rasterizer render plate.obj --up z --view top --ortho --page A2 -o a2.dxf")
    run_briefly("rasterizer batch plate.obj --up z --view top --page 600x400mm --format dxf -o bed")
    for name in "plate.dxf", "all/plate.dxf", "a4.dxf", "a2.dxf", "bed/plate.dxf":
        data = Path(name).read_bytes()
        pairs = tags(data)
        assert pairs[pairs.index((9, "$INSUNITS")) + 1] == (70, "4") and pairs[-1] == (0, "EOF")
        loops = list(read(io.StringIO(data.decode())).modelspace())
        assert [(e.dxftype(), e.closed, e.dxf.layer) for e in loops] == [
            ("LWPOLYLINE", True, "outline")
        ] * 3
        left, right, rim = sorted(
            (np.array(e.get_points("xy")) for e in loops), key=lambda p: p[:, 0].max()
        )
        assert np.ptp(rim, axis=0) == pytest.approx((80, 50), abs=1e-4)
        assert right.mean(0) - left.mean(0) == pytest.approx((40, 5), abs=1e-4)
        assert np.hypot(*(left - left.mean(0)).T) == pytest.approx(5, abs=1e-4)


def test_a_part_is_not_shrunk_unasked_to_fit_a_cutter_s_bed(tmp_path):
    settings = {"view": "top", "page": "100x100mm", "unit": "cm"}
    with pytest.raises(rz.RasterizerError, match="at 1:1 the drawing needs"):
        rz.load_scene("cube", **settings | {"unit": "m"}).save(tmp_path / "a.dxf")
    rz.load_scene("cube", scale="2:1", **settings).save(tmp_path / "a.dxf")
    (rim,) = read(io.StringIO((tmp_path / "a.dxf").read_text())).modelspace()
    assert np.ptp(rim.get_points("xy"), axis=0) == pytest.approx((40, 40))


def test_a_dxf_in_perspective_says_that_it_has_no_size(tmp_path, caplog):
    top, path = rz.View("top"), tmp_path / "a.dxf"
    rz.on_page(PLATE, top, page=rz.Page(None)).save(path)
    rz.trace(PLATE, rz.View("top", lens=rz.Orthographic())).save(path)
    rz.sheet(PLATE, page="A4").save(path)
    rz.sheet(PLATE).save(path)
    rz.trace(PLATE, top).save(tmp_path / "a.svg")
    assert not caplog.messages
    rz.trace(PLATE, top).save(path)
    rz.on_page(PLATE).save(path)
    assert caplog.text.count("no true size") == 2


def test_a_sheet_has_layers_and_real_dimensions():
    drawing = rz.sheet(PLATE, page=rz.Page("A4", scale="1:2"), dimensions=True)
    space = dxf_of(drawing).modelspace()
    assert {e.dxf.layer for e in space} >= {"outline", "crease", "hidden", "centres", "border"}
    found = []
    for entity in space.query("DIMENSION"):
        factor = entity.override()["dimlfac"]
        shown = next(e for e in entity.virtual_entities() if e.dxftype() == "MTEXT").text
        found.append((round(entity.get_measurement() * factor, 6), round(factor, 9), shown))
    expected = [(6, "6"), (10, "2 \N{MULTIPLICATION SIGN} %%c10"), (50, "50"), (80, "80")]
    assert sorted(found) == [(value, 2, text) for value, text in expected]
    assert drawing.encode("dxf") == drawing.encode("dxf")


def test_a_diameter_s_leader_runs_from_its_circle_to_its_figure():
    space = dxf_of(rz.on_page(PLATE, rz.View("top"), page=rz.Page(None), dimensions=True))
    (entity,) = (e for e in space.modelspace().query("DIMENSION") if e.dimtype == e.DIAMETER)
    block, centre = entity.get_geometry_block(), entity.dxf.defpoint.lerp(entity.dxf.defpoint4)
    ends = [end for line in block.query("LINE") for end in (line.dxf.start, line.dxf.end)]
    assert min(map(centre.distance, ends)) == pytest.approx(5)
    assert min(map(block.query("MTEXT")[0].dxf.insert.distance, ends)) < 12


def test_a_title_stays_text():
    drawing = rz.sheet(PLATE, page=rz.Page(title=f"{TITLE}\n0\nEOF"))
    title = f"{TITLE} 0 EOF"
    assert pypdf.PdfReader(io.BytesIO(drawing.encode("pdf")), strict=True).metadata.title == title
    assert ElementTree.fromstring(drawing.svg())[0].text == title
    assert tags(drawing.encode("dxf")).count((0, "EOF")) == 1
    texts = [e.dxf.text for e in dxf_of(drawing).modelspace().query("TEXT")]
    assert any(
        text.startswith("a) Tj (<b>&%%%%%%c ^ J") and text.endswith("Öl 図 0 EOF") for text in texts
    )


@pytest.mark.parametrize("format", ["pdf", "dxf"])
@pytest.mark.parametrize(
    "subject", [rz.Scene([]), rz.Mesh([(0, 0, 0), (1, 1, 1)]), rz.colored(rz.load("lander"))]
)
def test_any_drawing_can_be_written(subject, format):
    drawing = rz.trace(subject, None, rz.Style(hidden="dashed", depth_cue=0.5), size=(200, 100))
    if format == "pdf":
        count = len(pdf_strokes(drawing.encode("pdf")))
    else:
        count = len(dxf_of(drawing).modelspace())
    assert (count > 0) == (len(drawing.seen.pairs) > 0)


def test_a_fill_is_one_path_with_holes_in_a_pdf():
    style, page = rz.Style.theme("technical", fill="red"), rz.Page(scale=1)
    data = rz.on_page(PLATE, rz.View("top"), style, page=page).encode("pdf")
    operators = [
        op for _, op in pypdf.PdfReader(io.BytesIO(data)).pages[0].get_contents().operations
    ]
    assert operators.count(b"f*") == 1 and operators[: operators.index(b"f*")].count(b"m") == 3
    picture = np.asarray(pdf_page(data).to_image(resolution=25.4).original)[..., :3]
    assert (picture[..., 0] / 255 - picture[..., 1] / 255).sum() == pytest.approx(
        80 * 50 - 50 * np.pi, rel=0.08
    )


def test_every_line_and_dot_is_in_a_dxf_once_and_handles_are_distinct():
    ends = np.random.default_rng(0).uniform(1, 99, (300, 2, 2))
    ends[1::3, 0] = ends[::3, 1]
    points = np.vstack([ends.reshape(-1, 2), (50, 0.5)])
    mesh = rz.Mesh(
        np.pad(points, ((0, 0), (0, 1))), edges=np.arange(600).reshape(-1, 2), points=[600]
    )
    drawing = rz.trace(mesh, rz.Camera2D.from_bounds(0, 100, 0, 100), size=(1000, 1000))
    text = drawing.encode("dxf").decode()
    document = read(io.StringIO(text))
    space, handles = document.modelspace(), [int(h, 16) for h in document.entitydb]
    chains = [np.array(line.get_points("xy")) for line in space.query("LWPOLYLINE")]
    found = [sorted(chain[k : k + 2].tolist()) for chain in chains for k in range(len(chain) - 1)]
    np.testing.assert_allclose(sorted(found), sorted(map(sorted, ends.tolist())), atol=1e-4)
    assert [tuple(dot.dxf.location) for dot in space.query("POINT")] == [(50, 0.5, 0)]
    seed = text.split("$HANDSEED")[1].split()[1]
    assert len({entity.dxf.handle for entity in space}) == len(chains) + 1
    assert max(handles) < int(seed, 16) and not document.audit().has_errors


def test_a_dxf_states_its_extents():
    header = dxf_of(rz.on_page(PLATE, rz.View("top"), page="300x200mm")).header
    assert [*header["$EXTMIN"], *header["$EXTMAX"]] == [0, 0, 0, 300, 200, 0]


def test_vector_files_do_not_depend_on_the_order_of_sets(python):
    program = (
        "import hashlib, rasterizer as rz\n"
        "sheet = rz.sheet(rz.load('lander'), page='A4', dimensions=True, section='x')\n"
        "print([hashlib.sha256(sheet.encode(f)).hexdigest() for f in ('dxf', 'pdf', 'svg')])"
    )
    runs = [python("-c", program, PYTHONHASHSEED=seed) for seed in range(1, 6)]
    assert [run.stderr for run in runs] == [""] * 5
    assert len({run.stdout for run in runs}) == 1


def test_a_pen_that_is_too_wide_for_a_page_is_named_as_it_was_given():
    with pytest.raises(rz.RasterizerError, match="width of 120mm is 1,200 pixels"):
        rz.on_page(rz.box(), style=rz.Style(width="120mm"))
