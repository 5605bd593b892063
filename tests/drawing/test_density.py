"""Hidden lines in solid ink are drawn the quick way, and all others as usual."""

import tracemalloc
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

import rasterizer as rz
from benchmarks import shapes
from rasterizer import limits
from rasterizer.drawing import density, layers, streams
from rasterizer.drawing.chains import dashed
from rasterizer.drawing.density import in_solid_ink
from rasterizer.drawing.spans import flat_spans
from rasterizer.drawing.streams import unjoined_ink
from rasterizer.scene.style import Pen

PEN = Pen((255, 255, 255, 255), 1.0, dash=(7.0, 5.0))


def test_lines_that_fill_an_area_are_solid_and_copies_of_one_line_are_not():
    hatch = [((0, y), (63, y)) for y in np.arange(0.5, 64, 1.5)]
    copies = [((100, 20), (150, 40))] * 500
    leaving = [((30, 30), (190, 90))]
    spans = flat_spans(np.array(hatch + copies + leaving, float), PEN)
    (solid,) = in_solid_ink([spans], (200, 100), 1)
    assert solid.tolist() == [True] * len(hatch) + [False] * 501


def test_a_narrow_band_of_close_lines_is_solid_and_two_lines_are_not():
    band = [((0, y), (63.9, y)) for y in np.arange(8.5, 12)]
    pair = [((0, y), (63.9, y)) for y in (20.5, 21.5)]
    (solid,) = in_solid_ink([flat_spans(np.array(band + pair, float), PEN)], (64, 64), 1)
    assert solid.tolist() == [True] * 4 + [False] * 2


def test_a_polled_clump_is_solid_in_its_middle_only_and_alike_for_any_threads(monkeypatch):
    monkeypatch.setattr(density, "_POLLED", 3000)
    rng = np.random.default_rng(0)
    ends = rng.normal(200, 30, (20_000, 1, 2)) + rng.normal(0, 0.5, (20_000, 2, 2))
    away, spans = np.linalg.norm(ends[:, 0] - 200, axis=1), flat_spans(ends, PEN)
    (solid,) = in_solid_ink([spans], (400, 400), 1)
    assert solid[away < 30].all()
    assert not solid[away > 90].any()
    for threads in 2, 7:
        assert np.array_equal(in_solid_ink([spans], (400, 400), threads)[0], solid)


@pytest.mark.parametrize("seed", range(3))
def test_unjoined_dashes_keep_the_patterns_share_of_the_length(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 500, (3000, 1, 2))
    ends = starts + rng.normal(0, 3, (3000, 2, 2))

    def length(spans):
        return np.linalg.norm(np.diff(spans.points[spans.pairs, :2], axis=1), axis=2).sum()

    spans = flat_spans(ends, PEN)
    assert length(dashed(spans, unjoined=True)) == pytest.approx(length(spans) * 7 / 12, abs=7)


def quick_and_usual(monkeypatch, drawing):
    quick = rz.draw(drawing).pixels.astype(float)
    with monkeypatch.context() as patch:
        patch.setattr(layers, "_CROWD", 1 << 40)
        patch.setattr(layers, "_WIREFRAME", 1 << 40)
        return quick, rz.draw(drawing).pixels.astype(float)


@pytest.mark.parametrize("hidden", ["dashed", "dim"])
def test_a_crowd_keeps_its_tone_and_a_model_beside_it_its_pixels(monkeypatch, hidden):
    fur, tube = shapes.fur(40_000), shapes.tube(16, 3)
    tube = tube.vertices / abs(tube.vertices).max() * 2 + (5, 0, 0), tube.faces
    style = rz.Style(hidden=hidden, hidden_color="red")
    drawing = rz.trace(
        rz.Scene([rz.Mesh(*fur), rz.Mesh(*tube)]), rz.View("front"), style, size=(1200, 600)
    )
    quick, usual = quick_and_usual(monkeypatch, drawing)
    assert (quick != usual).any()
    assert np.array_equal(quick[:, 620:], usual[:, 620:])
    assert quick[:, 620:, 0].max() > 200
    assert abs((quick - usual).reshape(15, 40, 30, 40, 4).mean((1, 3))).max() < 8
    assert np.array_equal(quick, rz.draw(replace(drawing), threads=1).pixels)


@pytest.mark.parametrize(
    ("make", "edges", "levels"), [(shapes.pins, "feature", 255 / 6), (shapes.tube_of, "all", 8)]
)
def test_dense_lines_keep_their_tone_though_they_are_exact(monkeypatch, make, edges, levels):
    style = rz.Style(edges=edges, hidden="dashed")
    drawing = rz.trace(rz.Mesh(*make(200_000)), rz.View(), style, size=(1200, 900))
    quick, usual = quick_and_usual(monkeypatch, drawing)
    assert not drawing.crowded
    assert (quick != usual).any()
    assert abs((quick - usual).reshape(15, 60, 20, 60, 4).mean((1, 3))).max() < levels


@pytest.mark.parametrize("hidden", ["dashed", "dim"])
def test_hidden_lines_in_solid_ink_keep_the_colours_of_their_values(monkeypatch, hidden):
    """From red on the left to blue on the right, so each column of pixels has a known hue."""
    fur = shapes.fur(40_000)
    x = fur.vertices[:, 0]
    item = rz.Object(rz.Mesh(*fur), values=x, cmap=["#ff0000", "#0000ff"], value_range=(-3, 3))
    camera, size = rz.Camera((0, 0, 9), lens=rz.Orthographic(width=6, height=4.5)), (800, 600)
    drawing = rz.trace(item, camera, rz.Style(hidden=hidden, background="transparent"), size=size)
    quick, usual = quick_and_usual(monkeypatch, drawing)
    assert (quick != usual).any()
    assert abs((quick - usual)[..., 3].reshape(15, 40, 20, 40).mean((1, 3))).max() < 12
    rows, columns = np.nonzero(quick[..., 3] > 60)
    assert abs(quick[rows, columns, 2] - 255 * (columns + 0.5) / 800).max() < 8


def test_a_thumbnail_needs_fewer_spans_and_keeps_its_tone(monkeypatch):
    style = rz.Style(edges="feature", hidden="dashed", hidden_color="red")
    drawing = rz.trace(rz.Mesh(*shapes.foliage(12_000)), rz.View(), style, size=(256, 256))
    quick, usual = quick_and_usual(monkeypatch, drawing)
    assert len(drawing.unseen.pairs) < layers._CROWD and (quick != usual).any()
    assert abs((quick - usual).reshape(8, 32, 8, 32, 4).mean((1, 3))).max() < 8


@pytest.mark.parametrize("cue", [0, 0.01])
def test_a_translucent_pen_lays_one_coat_where_solid_ink_meets_single_lines(cue):
    colors = {"color": "transparent", "background": "transparent", "hidden_color": "#ff000080"}
    style = rz.Style(hidden="dashed", depth_cue=cue, **colors)
    alpha = rz.render(rz.Mesh(*shapes.fur(40_000)), style=style, size=(800, 600)).pixels[..., 3]
    assert alpha.max() <= 128 and np.count_nonzero(alpha > 100) > 20_000


def test_the_limit_on_dashes_holds_for_all_of_a_stream(monkeypatch):
    monkeypatch.setattr(limits, "DASHES", 200_000)
    spans = flat_spans(np.tile([(0.0, 0.0), (120.0, 0.0)], (40_000, 1, 1)), PEN)
    first, *others = unjoined_ink(spans)
    assert len(next(first)[1]) == 10 * streams._SHARE
    with pytest.raises(rz.RasterizerError, match="more than 200,000 dashes"):
        list(chain(*others))


def test_many_pens_in_solid_ink_take_no_more_memory_than_a_few():
    """A plane of the picture for each of 200 pens would be 100 MB and more."""
    blades = shapes.fur(40_000)
    corners, faces = (
        blades.vertices[blades.faces].reshape(200, -1, 3),
        np.arange(600).reshape(-1, 3),
    )
    scene = rz.Scene(rz.Object(rz.Mesh(c, faces), color=(k, 99, 0)) for k, c in enumerate(corners))
    drawing = rz.trace(scene, style=rz.Style(hidden="dashed"), size=(1000, 800))
    rz.draw(replace(drawing))
    tracemalloc.start()
    try:
        frame, (_, peak) = rz.draw(drawing), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(drawing.unseen.pairs) > layers._CROWD and frame.pixels[..., 1].max() == 99
    assert peak < 80e6
