"""Where surfaces pass through each other, against lengths worked out by hand or by brute force."""

import itertools
import logging
import time

import numpy as np
import pytest
import solids
from chosen_lines import chosen, total_length
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer import transform as tf
from rasterizer.curves.choosing import chosen_curves
from rasterizer.curves.intersections import search
from rasterizer.curves.posed import in_world
from rasterizer.curves.segments import Kind
from rasterizer.mesh.graphs import components

SIZE = (800, 600)
ISO = rz.View("iso", up="z", lens=rz.Orthographic())
FEATURE = rz.Style(edges="feature")
SLAB = solids.cube((4, 4, 1), (2, 2, 0.5))
POST = solids.cube((1, 1, 2.5), (2, 2, 1.75))
angles = st.tuples(*[st.integers(-180, 180)] * 3)


def length(subject, edges="intersection"):
    return total_length(chosen(subject, rz.Style(edges=edges))[0])


def visible_length(subject):
    """In the iso view, where an edge along an axis counts at its true length."""
    drawing = rz.trace(subject, ISO, FEATURE, size=SIZE)
    spans = np.reshape(drawing.visible, (-1, 2, 2))
    return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum() * drawing.pixel[0] * 1.5**0.5


def joined(*parts):
    return rz.Mesh(*solids.together(*parts))


def apart(*parts):
    return rz.Scene([rz.Mesh(*part) for part in parts])


def turned(part, degrees, dtype=np.float64):
    vertices, faces = part
    return (vertices @ tf.rotation_matrices(np.array([degrees], float))[0].T).astype(dtype), faces


both_ways = pytest.mark.parametrize("made", [joined, apart])


@both_ways
def test_a_post_through_a_slab_has_a_foot(made):
    assert length(made(SLAB, POST)) == pytest.approx(4)
    boxes = [solids.cube((4, 4, 1), (2, 2, 0.5)), solids.cube((1, 1, 2), (2, 2, 2))]
    assert visible_length(made(SLAB, POST)) == pytest.approx(visible_length(made(*boxes)), 1e-4)


@both_ways
@given(angles)
@settings(max_examples=15)
def test_what_only_touches_gives_nothing_however_it_is_turned_and_rounded(made, degrees):
    standing, beside = solids.cube(1, (1, 1, 1.5)), solids.cube((1, 2, 1), (4.5, 2, 0.5))
    drum, faces = solids.drum(24)
    lying, upright = (np.add(drum, (2.7, 3, 2)), faces), (np.add(drum, (2, -0.5, 0.3)), faces)
    parts = [turned(p, degrees, np.float32) for p in (SLAB, SLAB, standing, beside, lying, upright)]
    assert length(made(*parts)) == 0


@both_ways
@given(angles)
@settings(max_examples=15)
def test_an_edge_that_lies_in_a_face_is_drawn_once(made, degrees):
    rings = np.stack([solids.circle(20, y) for y in (-1, 0, 1)])
    tube, slab = solids.sheet(rings, closed=(False, True)), solids.cube((5, 3, 5), (0, -1.5, 0))
    subject = made(*(turned(part, degrees, np.float32) for part in (tube, slab)))
    assert length(subject) == pytest.approx(40 * np.sin(np.pi / 20), 1e-4)


@both_ways
@given(angles)
@settings(max_examples=10)
def test_flush_solids_have_the_edges_of_their_union(made, degrees):
    def edges(*parts):
        return length(made(*(turned(part, degrees) for part in parts)), "crease,intersection")

    cross = solids.cube((3, 1, 1)), solids.cube((1, 3, 1))
    assert edges(*cross) == pytest.approx(2 * 12 + 12)
    # The long edges are those of both boxes, where they overlap.
    assert edges(solids.cube((3, 1, 1)), solids.cube((3, 1, 1), (1, 0, 0))) == pytest.approx(32)


def test_a_solid_that_stands_in_a_room_keeps_its_foot():
    room, table = solids.cube(10, (0, 0, 5)), solids.cube(1, (0, 0, 0.5))
    assert length(apart(room, table), "crease,intersection") == pytest.approx(132)


@both_ways
@pytest.mark.parametrize("sides", [(63, 63), (24, 31), (12, 12)])
def test_a_shaft_in_its_bore_has_no_lines_down_it(made, sides):
    bore, (shaft, faces) = solids.drum(sides[0]), turned(solids.drum(sides[1]), (0, 2.5, 0))
    ends, _ = chosen(made(bore, (shaft * (1, 3, 1), faces)), rz.Style(edges="intersection"))
    assert len(ends)
    assert abs(ends[..., 1]) == pytest.approx(0.5)


@both_ways
@pytest.mark.parametrize("depth", [1, 0])
@given(st.integers(12, 70), st.integers(12, 70), st.integers(1, 359))
@settings(max_examples=10)
def test_the_rim_round_a_shaft_is_all_of_one_kind(made, depth, sides, others, degrees):
    """A ring with no depth is a sheet, whose rim is a border."""
    profile = [(1, 0), (2, 0), (2, -1), (1, -1)][: 2 + 2 * depth]
    rings = np.stack([solids.circle(sides, y) * (r, 1, r) for r, y in profile])
    ring = solids.sheet(rings, closed=(bool(depth), True))
    shaft, faces = turned(solids.drum(others), (0, degrees + 0.37, 0))
    subject = made(ring, (shaft * (1, 3, 1), faces))
    camera = rz.Camera((0, 4, 9), lens=rz.Orthographic(height=6))
    drawing = rz.trace(subject, camera, FEATURE, size=SIZE)
    spans = np.reshape(drawing.visible, (-1, 2, 2))
    front = camera.project(solids.circle(360)[45:136], SIZE)
    gaps = np.linalg.norm(spans[:, :, None] - front, axis=3).min(axis=2).max(axis=1)
    seen = (gaps < 3) & (np.linalg.norm(spans[:, 0] - spans[:, 1], axis=1) > 0.1)
    assert set(drawing.sources.kind[seen]) == {"silhouette" if depth else "border"}
    assert set(drawing.sources.object[seen]) == {0}


def test_equal_pipes_cross_in_two_whole_ellipses():
    vertices, faces = solids.drum(48)
    pipe = vertices * (1, 4, 1), faces
    assert length(apart(pipe, turned(pipe, (90, 0, 0)))) == pytest.approx(2 * 7.6404, 2e-3)


def test_a_shallow_ramp_meets_the_ground():
    ramp = turned(solids.cube((4, 1, 1)), (0, 2, 0))
    ends, _ = chosen(
        joined(ramp, solids.cube((9, 9, 2), (0, 0, -0.5))), rz.Style(edges="intersection")
    )
    assert np.ptp(ends[abs(ends[..., 0]).max(axis=1) < 0.1][..., 1]) == pytest.approx(1)


def brute_length(corners):
    """Two triangles cross between the two points where a side of one pierces the other."""
    total = 0.0
    for one, two in itertools.combinations(corners, 2):
        points = []
        for (a, b, c), other in (one, two), (two, one):
            for p, q in zip(other, np.roll(other, 1, axis=0), strict=True):
                u, v, t = np.linalg.solve(np.array([b - a, c - a, p - q]).T, p - a)
                if min(u, v, 1 - u - v, t, 1 - t) > 0:
                    points.append(p + t * (q - p))
        total += np.linalg.norm(points[0] - points[1]) if points else 0
    return total


@given(st.integers(0, 1000), angles)
@settings(max_examples=6)
def test_a_soup_matches_brute_force_as_one_mesh_and_as_placed_objects(seed, degrees):
    rng = np.random.default_rng(seed)
    mesh = rz.Mesh(*solids.soup(rng, 20, 0.5))
    scene = rz.Scene(
        [mesh, rz.Object(mesh, rotation=degrees, scale=(2, -0.5, 1), position=(0.1, 0, 0))]
    )
    corners = np.concatenate([in_world(mesh.vertices[mesh.faces], pose) for pose in scene.poses])
    expected = pytest.approx(brute_length(corners), 1e-4)
    assert length(scene) == expected
    assert length(rz.Mesh(corners.reshape(-1, 3), np.arange(120).reshape(-1, 3))) == expected


@pytest.mark.parametrize("caps", ["hub", "rim"])
def test_fans_do_not_cross_themselves(caps):
    assert length(rz.Mesh(*turned(solids.drum(2000, caps), (20, 33, 47), np.float32))) == 0


def test_moving_objects_cross_when_they_meet_and_still_ones_are_searched_once(monkeypatch):
    searches, between = [], search.meetings_between
    monkeypatch.setattr(search, "meetings_between", lambda *a: searches.append(1) or between(*a))
    falling = rz.Object(rz.box(), position=(2, 2, 3), velocity=(0, 0, -1))
    scene = rz.Scene([rz.Mesh(*SLAB), falling])
    assert [length(scene.at(t)) for t in (0, 0, 2, 2)] == pytest.approx([0, 0, 4, 4])
    assert len(searches) == 2


def test_spans_know_their_object_and_kind():
    far = rz.Object(joined(SLAB, POST), position=(9, 0, 0))
    sources = rz.trace(rz.Scene([rz.Mesh(*SLAB), rz.Mesh(*POST), far]), ISO, FEATURE).sources
    crossing = sources.kind == "intersection"
    assert set(sources.object[crossing]) == {1, 2}
    assert set(sources.edge[crossing]) == {-1}


def test_other_choices_of_edges_have_none():
    for edges in "all", "crease,silhouette":
        assert Kind.INTERSECTION not in chosen(joined(SLAB, POST), rz.Style(edges=edges))[1]


def test_past_the_limit_they_are_left_out_with_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(search, "MOST_MEETINGS", 2000)
    with caplog.at_level(logging.WARNING, "rasterizer"):
        assert length(rz.Mesh(*solids.soup(np.random.default_rng(0), 400, 1.0))) == 0
    assert "more than 2,000 times" in caplog.text


def test_real_files(corpus):
    assert visible_length(rz.load(corpus / "faults/post_through_slab.stl")) == pytest.approx(
        37, 1e-4
    )
    assert length(rz.load(corpus / "faults/flush_windows.obj")) == 0
    ends, _ = chosen(rz.load(corpus / "models/teapot.obj"), rz.Style(edges="intersection"))
    points, pairs = np.unique(ends.reshape(-1, 3).round(5), axis=0, return_inverse=True)
    loops = components(len(points), *pairs.reshape(-1, 2).T)
    assert loops.max() + 1 == 3  # Round the spout, and both ends of the handle.


def test_a_second_thread_changes_nothing():
    def lines(threads):
        scene = apart(solids.torus(24, 12), solids.torus(24, 12, at=(1, 0.1, 0)))
        projection = ISO.fit(scene).projection(SIZE, scene.bounding_box)
        return chosen_curves(scene, projection, FEATURE, threads=threads).segments

    assert Kind.INTERSECTION in lines(2).kinds
    assert np.array_equal(lines(2).pairs, lines(1).pairs)


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_size_and_place_do_not_matter(scale, shift):
    parts = [(vertices * scale + shift, faces) for vertices, faces in (SLAB, POST)]
    for made in joined, apart:
        assert length(made(*parts)) == pytest.approx(4 * scale, rel=1e-6, abs=0)


def test_shares_of_the_search_add_up_to_the_whole_in_one_order(monkeypatch):
    def found(threads):
        each = (
            search.meetings_within(mesh, threads),
            search.meetings_between(scene, groups, threads),
        )
        return [np.column_stack([one.rows, one.triangles]).tolist() for one in each]

    mesh = rz.Mesh(*solids.soup(np.random.default_rng(1), 150, 0.3))
    copies = [rz.Object(mesh, rotation=(9 * k, 0, 0)) for k in range(1, 4)]
    scene = rz.Scene([rz.Mesh(*solids.soup(np.random.default_rng(2), 90, 0.3)), *copies])
    groups = list(scene.packing.groups)
    whole = found(1)
    monkeypatch.setattr(search, "_SHARE", 40)
    shared = found(1)
    assert found(3) == shared
    assert [sorted(some) for some in shared] == [sorted(some) for some in whole]
    assert min(map(len, whole)) > 50


@given(st.integers(0, 1000))
@settings(max_examples=3)
def test_long_slivers_that_run_every_way_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    tips = rng.normal(size=(60, 3))
    feet = rng.normal(0, 0.1, (60, 1, 3)) - tips[:, None] + rng.normal(0, 0.1, (60, 2, 3))
    corners = np.concatenate([tips[:, None], feet], axis=1)
    mesh = rz.Mesh(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3))
    assert length(mesh) == pytest.approx(brute_length(corners), 1e-3)


def test_the_views_of_a_sheet_share_one_search_between_objects(monkeypatch):
    searches, between = [], search.meetings_between

    def slow(*arguments):
        searches.append(time.sleep(0.05))
        return between(*arguments)

    monkeypatch.setattr(search, "meetings_between", slow)
    monkeypatch.setattr("rasterizer.pages.sheet._TRACED_ABREAST", 0)
    drawing = rz.sheet(apart(SLAB, POST), style=FEATURE, up="z", threads=4)
    assert "intersection" in drawing.sources.kind
    assert len(searches) == 1
