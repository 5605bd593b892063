"""Pages and scales, measured in the files that are written."""

import io
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, run_briefly
from flat import polylines
from PIL import Image
from plates import POINTS, pdf_page, pdf_strokes, plate, ring, written

import rasterizer as rz
from rasterizer import paper

PLATE = plate(holes=[ring(-20, 0, 5), ring(20, 0, 5)])
TOP = rz.View("top")


def extent(strokes):
    return np.ptp(np.concatenate(list(strokes)), axis=0)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("A4", (297, 210)),
        ("a3 portrait", (297, 420)),
        ("Letter-portrait", (215.9, 279.4)),
        ("ANSI D", (863.6, 558.8)),
        ("200x300", (200, 300)),
        ("200 x 300mm landscape", (300, 200)),
        ("11x8.5in", (279.4, 215.9)),
        ("30cmx200mm", (300, 200)),
    ],
)
def test_sizes(text, size):
    assert paper.page_size(text) == pytest.approx(size)


@pytest.mark.parametrize(
    ("page", "unit", "size"),
    [
        (rz.Page(scale="1:1"), None, (80, 50)),
        (rz.Page(scale="2:1", dpi=300), None, (160, 100)),
        (rz.Page("letter", scale="1/20"), "inch", (101.6, 63.5)),
        (rz.Page(scale=0.1, unit="cm"), "inch", (80, 50)),
        (rz.Page(None), None, (80, 50)),
    ],
)
def test_a_scale_holds_in_every_format(page, unit, size):
    drawing = rz.on_page(plate(unit=unit), TOP, page=page)
    assert extent(polylines(drawing.svg())) == pytest.approx(size, abs=0.002)
    strokes = pdf_strokes(drawing.encode("pdf"))
    assert extent(points for points, _ in strokes) == pytest.approx(size, abs=0.002)
    picture = Image.open(io.BytesIO(drawing.encode("png")))
    rows, columns = np.nonzero(np.asarray(picture)[..., 0] < 128)
    inked = np.array([np.ptp(columns), np.ptp(rows)]) * 25.4 / picture.info["dpi"][0]
    assert inked == pytest.approx(np.add(size, 0.5), abs=0.25)  # With the width of the pen.


def test_a_page_is_its_paper_s_size():
    drawing = rz.sheet(PLATE, page=rz.Page("letter-portrait", dpi=150))
    page = pdf_page(drawing.encode("pdf"))
    assert (page.width, page.height) == pytest.approx((612, 792), abs=1e-3)
    assert 'width="215.9mm" height="279.4mm"' in drawing.svg()
    assert drawing.size == (1275, 1650)


@pytest.mark.parametrize("length", [0.3, 7, 80, 130, 4000])
def test_a_sheet_takes_the_largest_standard_scale_that_fits(length):
    part = plate(length, length / 2, length / 4)
    (ratio,) = (text for text in written(rz.sheet(part, page="A4")) if ":" in text)
    assert re.fullmatch("[125]0*:1|1:[125]0*", ratio)
    taken = paper.scale_of(ratio)
    larger = min(s for s in paper.standard_scales(10 * taken) if s > taken)
    with pytest.raises(rz.RasterizerError, match=f"297 x 210: it fits at {ratio}$"):
        rz.sheet(part, page=rz.Page(scale=larger))
    visible = rz.sheet(part, page="A4").visible / 10
    assert (visible > 10).all() and (visible < (287, 188)).all()


@pytest.mark.parametrize(("projection", "side"), [("third", 1), ("first", -1)])
def test_views_line_up_on_the_side_that_the_projection_says(projection, side):
    drawing = rz.sheet(
        plate(80, 50, 20), ["front", "top", "side"], page="A3", projection=projection
    )
    ends = np.cumsum([0, *(origin.spans for origin in drawing.origins)])
    front, top, right = (drawing.visible[a:b].reshape(-1, 2) for a, b in pairwise(ends))
    assert np.sign(front[:, 1].mean() - top[:, 1].mean()) == side
    assert np.sign(right[:, 0].mean() - front[:, 0].mean()) == side
    assert (top[:, 0].min(), right[:, 1].min()) == pytest.approx(front.min(axis=0))
    assert f"{projection.upper()} ANGLE" in written(drawing)


def test_hidden_lines_are_dashed_in_plain_views_alone():
    assert polylines(rz.sheet(PLATE, ["front"], page="A4").svg(), "hidden")
    assert not polylines(rz.sheet(PLATE, ["iso"], page="A4").svg(), "hidden")


def test_pens_are_standard_ones_or_as_given():
    def widths(style):
        strokes = pdf_strokes(rz.on_page(PLATE, None, style).encode("pdf"))
        return {round(width, 3) for _, width in strokes}

    assert widths(None) == {0.35, 0.5}
    assert widths(rz.Style(width="0.3mm")) == {0.3}
    dashed = rz.Style.theme("technical", hidden="dashed", dash=("2mm", "1mm"))
    drawing = rz.on_page(
        plate(height=30, holes=[ring(0, 0, 5)]), rz.View("front"), dashed, page=rz.Page(scale=1)
    )
    assert max(
        extent([dash]).max() for dash in polylines(drawing.svg(), "hidden")
    ) == pytest.approx(2)
    assert rz.trace(PLATE, None, rz.Style(width="1in")).seen.pens[0].width == pytest.approx(96)


def test_a_single_view_has_only_its_lines_and_a_sheet_no_date():
    assert rz.on_page(PLATE).notes == ()
    assert "DATE" not in written(rz.sheet(PLATE, page="A4"))
    assert "1 May" in written(rz.sheet(PLATE, page=rz.Page(date="1 May")))


@pytest.mark.parametrize("page", ["A6", "A4-portrait", "A0"])
def test_a_long_title_stays_within_the_border(page):
    drawing = rz.sheet(PLATE, page=rz.Page(page, title="W" * 200, date="2020-02-02"))
    points = np.concatenate([note.spans.points[:, :2] for note in drawing.notes])
    sheet = drawing.paper
    assert (
        abs(points / sheet.pixels_per_mm - np.divide(sheet[:2], 2)) < np.divide(sheet[:2], 2) - 9.99
    ).all()


def obj_of(mesh):
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in mesh.vertices.tolist())
    return corners + "".join(f"f {' '.join(map(str, face + 1))}\n" for face in mesh.faces)


def test_the_command_needs_no_more_flags(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts").mkdir()
    Path("parts/plate.obj").write_text(obj_of(PLATE))
    run_briefly("rasterizer render parts/plate.obj --up z --dimensions -o one.pdf")
    run_briefly("rasterizer batch parts --up z --sheet --dimensions --format pdf -o all")
    for name in "one.pdf", "all/plate.pdf":
        page = pdf_page(Path(name).read_bytes())
        assert page.width / POINTS == pytest.approx(297)
        assert {"plate", "1:1", "80", "Ø10"} <= set(page.extract_text().split())
        assert {round(width, 2) for _, width in pdf_strokes(Path(name).read_bytes())} >= {0.5, 0.25}


@pytest.mark.parametrize("settings", [{}, {"dimensions": True}])
def test_one_view_in_a_pdf_is_on_a4(settings, tmp_path):
    rz.load_scene(ROOT / "examples/flange.stl", view="top", **settings).save(tmp_path / "a.pdf")
    page = pdf_page((tmp_path / "a.pdf").read_bytes())
    assert (page.width / POINTS, page.height / POINTS) == pytest.approx((297, 210))


@pytest.mark.parametrize(
    ("line", "extent", "caption"),
    [
        ("render --view top --page A4", (160, 100), "SCALE 2:1 (mm)"),
        ("render --view top", (160, 100), "SCALE 2:1 (mm)"),
        ("render --view top --azimuth 90 --page A4-portrait", (100, 160), "SCALE 2:1 (mm)"),
        ("render --view front --ortho --page A6", (80, 6), "SCALE 1:1 (mm)"),
        ("batch --view front --page A4 --unit cm", (160, 12), "SCALE 1:5 (mm)"),
        ("batch --views top", (160, 100), "SCALE 2:1 (mm)"),
        ("render --view top --page A4 --scale 1:1", (80, 50), ""),
    ],
)
def test_a_named_view_on_a_page_is_at_a_known_scale(tmp_path, monkeypatch, line, extent, caption):
    monkeypatch.chdir(tmp_path)
    Path("plate.obj").write_text(obj_of(PLATE))
    run_briefly(f"rasterizer {line} plate.obj --up z --format pdf")
    (data,) = (path.read_bytes() for path in Path("output").glob("*.pdf"))
    outline = np.concatenate([points for points, width in pdf_strokes(data) if width > 0.3])
    assert np.ptp(outline, axis=0) == pytest.approx(extent, abs=0.01)
    assert pdf_page(data).extract_text() == caption


@pytest.mark.parametrize(
    ("settings", "camera"),
    [
        ({"view": "top"}, rz.View("top", lens=rz.Orthographic())),
        ({"view": "iso"}, rz.View("iso", lens=rz.Orthographic())),
        ({"view": "top", "fov": 30}, rz.View("top", lens=rz.Perspective())),
        ({"view": "top", "zoom": 2}, rz.View("top", zoom=2, lens=rz.Perspective())),
        ({}, rz.View(lens=rz.Perspective())),
    ],
)
def test_a_page_keeps_perspective_for_a_lens_a_framing_or_no_name(settings, camera):
    expected = rz.on_page(rz.load("ship"), camera).visible
    assert np.array_equal(rz.load_scene("ship", page="A4", **settings).trace().visible, expected)


@pytest.mark.parametrize("settings", [{}, {"theme": "blueprint", "page": "A4"}])
def test_dimensions_go_with_feature_lines_in_any_theme(settings):
    def kinds(**more):
        setup = rz.load_scene(ROOT / "examples/flange.stl", dimensions=True, **settings, **more)
        return set(setup.trace().sources.kind) - {"label"}

    assert kinds() == kinds(edges="feature") >= {"silhouette", "crease"}
    assert kinds(edges="all") == {"edge"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rz.Page("A9"), "page must be A0"),
        (lambda: rz.Page("1x1"), "side of the page"),
        (lambda: rz.Page(scale="1:0"), "ratio such as"),
        (lambda: rz.Page(unit="cubit"), "unit must be one of"),
        (lambda: rz.Style(width="1furlong"), "width must be"),
        (lambda: rz.sheet(PLATE, page="A4", size=(9, 9)), "not both"),
        (lambda: rz.sheet(PLATE, page="30x30"), "too small"),
        (lambda: rz.sheet(PLATE, ["iso"], dimensions=True), "along an axis"),
        (lambda: rz.on_page(PLATE, TOP, page=rz.Page(scale=5)), "it fits at 2:1"),
        (lambda: rz.on_page(PLATE).svg(units_per_mm=1), "its own scale"),
        (lambda: rz.load_scene("cube", page="A4", turntable=9), "cannot be used together"),
        (lambda: rz.load_scene("cube", view="top", dimensions=True, size=(99, 99)), "of size"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rz.RasterizerError, match=message):
        call()


@pytest.mark.parametrize(
    ("views", "plane"), [("front,top", "y=0"), ("iso", "y"), ("top", "z"), ("front", "1,1,1=0")]
)
def test_a_section_is_a_labelled_view_with_its_line_on_another(views, plane):
    drawing = rz.sheet(PLATE, views, page="A3", section=plane)
    assert written(drawing).count("A") == 2 and "SECTION A-A" in written(drawing)
    assert any("hatch" in (item.name or "") for item in drawing.origins[-1].scene.objects)
    # The chain line lies in the plane, as the view that carries it shows that.
    chain = [note.spans for note in drawing.notes if note.layer == "section"][-1].points[:, :2]
    normal, offset = {"y=0": ((0, 1, 0), 0), "y": ((0, 1, 0), 0), "z": ((0, 0, 1), 3)}.get(
        plane, ((1, 1, 1), 0)
    )
    point = np.multiply(normal, offset)
    inside = point + np.cross(normal, np.identity(3) * 9)
    (x, y), (run, rise) = chain[0], (chain[-1] - chain[0]) / np.hypot(*(chain[-1] - chain[0]))
    offs = [
        abs((o.projection.project(inside) - (x, y)) @ (rise, -run)).max()
        for o in drawing.origins[:-1]
    ]
    assert min(offs) < 0.01


@pytest.mark.parametrize("scale", ["1:1", "1:5"])
def test_a_hatch_is_spaced_on_the_paper(scale):
    drawing = rz.sheet(rz.box(40), "top", page=rz.Page("A4", scale=scale), section="z")
    x, y = drawing.visible[drawing.sources.kind == "hatch", 0].T
    steps = np.diff(np.sort(x + y)) / np.sqrt(2) / drawing.paper.pixels_per_mm
    assert steps == pytest.approx(1.5, abs=1e-3)


@pytest.mark.parametrize(
    ("title", "is_lost"),
    [("Größe ⌀5 µm?", False), ("Корпус", False), ("\u0301", False), ("外壳", True)],
)
def test_a_title_that_cannot_be_lettered_is_reported(caplog, title, is_lost):
    rz.sheet(PLATE, ["top"], page=rz.Page(title=title))
    assert ("give a --title" in caplog.text) == is_lost
