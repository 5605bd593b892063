"""Slices through a scene."""

from dataclasses import replace

import numpy as np
import pytest
import solids
from chosen_lines import chosen, total_length
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.curves.contours import contours
from rasterizer.curves.segments import Kind
from rasterizer.mesh import slicing


def slices(subject, count, axis=None):
    return chosen(subject, rz.Style(edges="none", contours=count, contour_axis=axis))[0]


@pytest.mark.parametrize(
    ("up", "axis", "column", "girth"), [(None, None, 1, 8), ("z", None, 2, 6), ("z", "-x", 0, 10)]
)
def test_slices_are_even_along_the_files_up_or_the_given_axis(up, axis, column, girth):
    ends = slices(rz.Mesh(*solids.cube((1, 2, 3)), up=up), 4, axis)
    assert total_length(ends) == pytest.approx(4 * girth)
    levels = np.unique(ends[..., column].round(9)) / (column + 1)
    assert levels == pytest.approx([-3 / 8, -1 / 8, 1 / 8, 3 / 8])


@given(st.integers(1, 12), st.tuples(*[st.integers(-1, 1)] * 3).filter(any), st.integers(0, 99))
@settings(max_examples=40)
def test_closed_surfaces_give_closed_chains_even_through_vertices(count, axis, seed):
    vertices, faces = solids.torus(8, 8)
    coarse = np.round(
        vertices * 8 + np.random.default_rng(seed).integers(2, size=vertices.shape) / 2
    )
    segments = contours(rz.Scene.of(rz.Mesh(coarse, faces)), count, tuple(map(float, axis)))
    assert len(segments.pairs)
    assert (segments.pairs[:, 0] != segments.pairs[:, 1]).all()
    ends = segments.points[0].vertices[segments.pairs - segments.points[0].table[0, 1]]
    loose = np.bincount(segments.pairs.ravel())[segments.pairs] % 2 == 1
    assert (ends[loose] == np.round(ends[loose])).all()  # Only a ridge in the plane may end.


def test_a_plane_through_a_ring_of_vertices_or_a_flat_face_gives_one_outline():
    tube = solids.sheet(np.stack([solids.circle(6, y) for y in (-1, 0, 1)]), closed=(False, True))
    assert total_length(ends := slices(rz.Mesh(*tube), 1)) == pytest.approx(6)
    assert len(ends) == 6
    step = solids.together(solids.cube((4, 1, 4), (0, 0.5, 0)), solids.cube(1, (0, 1.5, 0)))
    assert total_length(slices(rz.Mesh(*step), 1)) == pytest.approx(16)


def test_objects_share_the_planes_and_spans_know_them():
    box = rz.box()
    scene = rz.Scene(
        [box, rz.Object(box, position=(3, 1, 0), scale=(2, 1, 2), rotation=(0, 30, 0))]
    )
    assert total_length(slices(scene, 4)) == pytest.approx(2 * 4 + 2 * 8)
    drawing = rz.trace(scene, style=rz.Style(contours=4))
    assert set(drawing.sources.kind) == {"edge", "contour"}
    assert set(drawing.sources.object[drawing.sources.kind == "contour"]) == {0, 1}


def test_they_are_hidden_like_any_line():
    style, view = rz.Style(edges="none", contours=3), rz.View(lens=rz.Orthographic())
    drawing = rz.trace(rz.box(), view, style)
    seen, unseen = (
        total_length(np.reshape(a, (-1, 2, 2))) for a in (drawing.visible, drawing.hidden)
    )
    assert seen == pytest.approx(unseen, 1e-3)


def test_they_are_kept_while_the_poses_stay():
    scene, up = rz.Scene([rz.Object(rz.box(), spin=(10, 0, 0))]), (0.0, 1.0, 0.0)
    assert contours(scene.at(1), 5, up) is contours(scene.at(1), 5, up)
    assert total_length(slices(scene.at(1), 5)) != pytest.approx(total_length(slices(scene, 5)))


@pytest.mark.parametrize("subject", [rz.box((1, 0, 1)), rz.axes(), rz.Scene([])])
def test_what_has_nothing_to_slice_gives_none(subject):
    assert (
        Kind.CONTOUR.name.lower() not in rz.trace(subject, style=rz.Style(contours=5)).sources.kind
    )


def test_too_many_segments_are_refused(monkeypatch):
    monkeypatch.setattr(slicing, "MOST_SEGMENTS", 100)
    with pytest.raises(rz.RasterizerError, match="50 contours would take 400 segments"):
        slices(rz.box(), 50)


@pytest.mark.parametrize("view", ["iso", "top"])
def test_they_follow_the_cameras_up_all_through_a_turntable(view):
    vertices, faces = solids.drum(12, peak=1.0)
    cone, style = rz.Mesh(vertices[:, (2, 0, 1)], faces), rz.Style(edges="none", contours=6)
    camera = rz.View(view, up="z").fit(cone, turning=True)
    for degrees in 0, 40:
        expected = rz.render(cone, camera.orbited(degrees), replace(style, contour_axis="z"))
        assert np.array_equal(rz.render(cone, camera.orbited(degrees), style), expected)
