"""Each span knows its object, edge, kind and depth, and colouring a mesh changes no line."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz

SIZE = (400, 300)
LENSES = [rz.Perspective(50), rz.Perspective(keystone=True), rz.Orthographic(), rz.Oblique()]
# Two flat halves of one square, and a flap that is hinged on the second.
HALVES = "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 0\nv 2 1 0\nv 2 0 1\n"
HALVES += "o a\nf 1 2 5 4\no b\nf 2 3 6 5\no c\nf 3 7 6\n"


@pytest.fixture
def halves(tmp_path):
    (tmp_path / "halves.obj").write_text(HALVES)
    return rz.load(tmp_path / "halves.obj")


@settings(max_examples=40)
@given(
    st.sampled_from(LENSES),
    st.sampled_from(["all", "feature"]),
    st.sampled_from(["hide", "show"]),
    st.floats(0, 360),
    st.sampled_from([1, 3]),
)
def test_a_span_lies_on_the_edge_that_it_names(lens, edges, hidden, azimuth, zoom):
    ship, box = rz.load("ship"), rz.box(2)
    shifts = np.array([(0, 0, 0), (0, 4, 0), (9, 0, 1), (0, -4, 0)])
    meshes, colors = [ship, box, ship, box], ["red", None, None, "blue"]
    scene = rz.Scene(
        rz.Object(m, position=p, color=c) for m, p, c in zip(meshes, shifts, colors, strict=True)
    )
    camera = rz.View(azimuth=azimuth, lens=lens, zoom=zoom).fit(scene, SIZE)
    drawing = rz.trace(scene, camera, rz.Style(edges=edges, hidden=hidden), size=SIZE)
    sources = drawing.sources
    assert len(sources.object) == len(drawing.visible) > 0
    for span, (item, edge, _, depths) in zip(
        drawing.visible, zip(*sources, strict=True), strict=True
    ):
        if edge >= 0:
            a, b = meshes[item].vertices[meshes[item].edges[edge]] + shifts[item]
            off = np.cross(camera.unproject(span, SIZE, depths) - a, b - a)
            assert np.abs(off).max() < 1e-6
    assert (sources.edge >= 0).mean() > 0.8


def test_kinds(halves):
    wire = rz.Mesh.from_segments([(0, 3, 0, 1, 3, 0)])
    scene, view = rz.Scene([halves, wire]), rz.View(azimuth=-30)
    kinds = rz.trace(scene, view, rz.Style(edges="feature")).sources.kind.tolist()
    assert sorted(kinds) == ["border"] * 7 + ["crease", "loose"]
    assert set(rz.trace(scene, view).sources.kind) == {"edge", "loose"}


@pytest.mark.parametrize("edges", ["all", "feature"])
def test_colouring_changes_no_line(halves, edges):
    view, style = rz.View(azimuth=-30), rz.Style(edges=edges)
    plain, colored = (rz.trace(each, view, style) for each in (halves, rz.colored(halves)))
    assert sorted(plain.visible.round(6).tolist()) == sorted(colored.visible.round(6).tolist())
    names = [part.name for part in rz.colored(halves).objects]
    middles = halves.vertices[halves.edges[colored.sources.edge]].mean(axis=1)
    for (x, _, _), item in zip(middles, colored.sources.object, strict=True):
        assert names[item] == "abc"[int(x)]  # A shared edge goes to the later part.


def test_the_labels_of_a_sheet_belong_to_no_object():
    drawing = pickle.loads(pickle.dumps(rz.sheet(rz.box(), ["front", "iso"], size=SIZE)))
    labels = drawing.sources.kind == "label"
    assert 0 < labels.sum() < len(labels) == len(drawing.visible)
    assert set(drawing.sources.object[labels]) == {-1}
    assert set(drawing.sources.object[~labels]) == {0}
    assert np.isfinite(drawing.sources.depth).all(axis=1).tolist() == (~labels).tolist()
