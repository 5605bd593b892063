"""Sections of solids with flaws, and of surfaces that are truly open."""

import numpy as np
import pytest
import solids
from caps import cap_area, hatch, inverted, mesh_of, placed
from chosen_lines import chosen, total_length
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer import transform as tf
from rasterizer.figures.loops import loops_of
from rasterizer.figures.sections import section

seeds = given(st.integers(0, 2**32))


def box(size, at=(0, 0, 0)):
    vertices, quads = solids.cube(size, at)
    return vertices, np.array(quads)[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3).tolist()


def without(part, *numbers):
    return part[0], [face for k, face in enumerate(part[1]) if k not in numbers]


def lathed(profile, n=24):
    """The surface of (radius, y) points, turned about y."""
    rings = np.stack([solids.circle(n, y) * (radius, 1, radius) for radius, y in profile])
    return solids.sheet(rings, closed=(False, True))


def polygon_area(n, radius=1.0):
    return n / 2 * np.sin(2 * np.pi / n) * radius**2


@pytest.mark.parametrize("missing", range(12))
def test_a_box_that_lacks_a_triangle_has_the_same_cap_hatch_and_outline(missing):
    clean, cut = (section(mesh_of(part), "z=0.3") for part in (box(2), without(box(2), missing)))
    assert cap_area(cut) == pytest.approx(4)
    assert hatch(cut) == pytest.approx(hatch(clean))
    ends, _ = chosen(rz.Scene([o for o in cut.objects if o.name != "hatch"]), rz.Style())
    assert total_length(ends[(abs(ends[..., 2] - 0.3) < 1e-9).all(axis=1)]) == pytest.approx(8)


@pytest.mark.parametrize("missing", range(12))
def test_the_outline_is_as_wide_across_a_hole_as_elsewhere(missing):
    style, view = rz.Style.theme("technical"), rz.View("front")
    cuts = (section(mesh_of(part), "z=0.3") for part in (box(2), without(box(2), missing)))
    clean, cut = (rz.render(each, view, style, size=(200, 200)).pixels.astype(int) for each in cuts)
    assert abs(clean - cut).max() < 40


@pytest.mark.parametrize("lost", [(0, 96), (0, 97)])
def test_triangles_lost_on_both_sides_of_a_thin_wall_do_not_cut_through_it(lost):
    vertices, faces = lathed([(1, -1), (1, 1), (0.99, 1), (0.99, -1), (1, -1)])
    cut = section(mesh_of(without((vertices, faces), *lost)), "y=0.3")
    assert cap_area(cut) == pytest.approx(polygon_area(24) - polygon_area(24, 0.99))


@pytest.mark.parametrize("missing", range(24))
@pytest.mark.parametrize(("outer", "inner", "area"), [(1, -1, 12), (1, 1, 16), (-1, 1, 12)])
def test_a_hole_changes_no_cavity(missing, outer, inner, area):
    far = (40, 50, 60)  # From the first vertex, about which volumes are summed.
    shells = (box(4, far), outer), (box(2, far), inner)
    parts = solids.together(*(part if way > 0 else inverted(part) for part, way in shells))
    mesh = mesh_of(box(1), without(parts, missing))
    assert cap_area(section(mesh, "z=60.1")) == pytest.approx(area)
    assert len(rz.exploded(mesh, 0.5).objects) == (3 if area == 16 else 2)


def test_a_two_sided_solid_may_have_a_hole():
    part = without(box(2), 0)
    assert cap_area(section(mesh_of(part, inverted(part)), "z=0.3")) == pytest.approx(4)


def test_a_wall_inside_a_solid_is_no_hole():
    left, right = solids.cube(2), without(solids.cube(2, (2, 0, 0)), 0)
    assert cap_area(section(mesh_of(left, right), "z=0.3")) == pytest.approx(8)


def test_a_solid_that_overlaps_itself_is_filled_there_despite_a_hole():
    turns = np.arange(5) * 0.8 * np.pi
    star = np.column_stack([np.cos(turns), np.zeros(5), np.sin(turns)])
    rings = np.stack([star * r + (0, y, 0) for r, y in ((0, -2), (1, -1), (1, 1), (0, 2))])
    mesh = mesh_of(without(solids.sheet(rings, closed=(False, True)), 12))
    notch = np.cos(0.4 * np.pi) / np.cos(0.2 * np.pi)
    assert cap_area(section(mesh, "y=0.2")) == pytest.approx(5 * notch * np.sin(0.2 * np.pi))


@pytest.mark.parametrize(("n", "gap"), [(24, 0), (24, 0.01), (17, 0), (31, 0.003)])
def test_the_halves_of_a_can_need_not_match_at_their_seam(n, gap):
    halves = lathed([(0, -1), (1, -1), (1, 0)]), lathed([(1, gap), (1, 1), (0, 1)], n)
    assert cap_area(section(mesh_of(*halves), "z=0.01")) == pytest.approx(4, 0.01)
    assert len(rz.exploded(mesh_of(*halves), 0.5).objects) == 1


def test_a_seam_may_be_wider_than_the_sides_along_it():
    halves = lathed([(0, -1), (1, -1), (1, 0)], 2000), lathed([(1, 0.004), (1, 1), (0, 1)], 2000)
    assert cap_area(section(mesh_of(*halves), "z=0.01")) == pytest.approx(4, 1e-3)


@settings(max_examples=30, deadline=None, derandomize=True)
@seeds
def test_a_tube_with_random_flaws_keeps_its_ring(seed):
    random = np.random.default_rng(seed)
    heights = np.linspace(-1, 1, 4)
    profile = [*((1, y) for y in heights), *((0.6, y) for y in heights[::-1]), (1, -1)]
    vertices, faces = lathed(profile, n := 32)
    corners = vertices[faces]
    middles = corners[..., 1].mean(axis=1)
    # Those on the plane are lost from different quads, so that each hole is flat.
    crossed = np.flatnonzero(abs(middles) < 0.3)[random.integers(2) :: 4]
    lost = [*random.choice(crossed, 4), *random.choice(np.flatnonzero(abs(middles) > 0.3), 4)]
    corners = np.delete(corners, lost, axis=0)
    flipped = random.random(len(corners)) < random.choice([0, 0.05])
    corners[flipped] = corners[flipped, ::-1]
    blur = random.choice([0, 1e-6, 1e-4, 1e-3])
    corners += random.uniform(-blur, blur, corners.shape)
    turn = tf.rotation_matrices(random.uniform(-180, 180, (1, 3)))[0]
    mesh = rz.Mesh(corners.reshape(-1, 3) @ turn.T, np.arange(3 * len(corners)).reshape(-1, 3))
    cut = section(mesh, (turn[:, 1], turn[:, 1] * random.uniform(-0.3, 0.3)), spacing=0.005)
    ring = polygon_area(n) - polygon_area(n, 0.6)
    assert cap_area(cut) == pytest.approx(ring, abs=1e-6 + 10 * blur)
    assert total_length(hatch(cut)) * 0.005 == pytest.approx(ring, 0.01)


CUP = [(0, -1), (1, -1), (1, 1)]
BOTTLE = [(0, -2), *((1, y) for y in np.linspace(-2, 1, 40)), (0.2, 2), (0.2, 3)]
OPEN = {
    "bottle": lathed(BOTTLE),
    "bottle with a lip": lathed([*BOTTLE, (0.3, 3)]),
    "conical flask": lathed([*BOTTLE[:-2], (0.2, 2.5)]),
    "bottle inside out": inverted(lathed(BOTTLE)),
    "triangle": (np.eye(3), [[0, 1, 2]]),
    "terrain": solids.terrain(30, 0.3),
    "half pipe": solids.sheet(np.stack([solids.circle(24, y)[:13] for y in (-1, 1)])),
    "long pipe": lathed([(1, -60), (1, 60)]),
    "hoop": lathed([(1, -0.005), (1, 0.005)]),
    "cup": lathed(CUP),
    "fine cup": lathed([(0, -1), *((1, y) for y in np.linspace(-1, 4, 60))]),
    "open box": without(box(2), 6, 7),
    "open tall box": without(box((1, 9, 1)), 6, 7),
    "cup on a vast floor": solids.together(
        lathed(CUP), (solids.GROUND[0] * (100, 4, 100), solids.GROUND[1])
    ),
}


@pytest.mark.parametrize("name", OPEN)
@pytest.mark.parametrize("plane", ["x", "y=0.001", "1,2,3"])
def test_an_open_surface_gets_no_cap(name, plane):
    assert len(section(mesh_of(OPEN[name]), plane).objects) == 1


@settings(max_examples=20, deadline=None, derandomize=True)
@seeds
def test_a_bottle_is_open_however_it_lies_and_solid_once_it_is_stoppered(seed):
    random = np.random.default_rng(seed)
    turn = tf.rotation_matrices(random.uniform(-180, 180, (1, 3)))[0]
    n, mouth = int(random.integers(8, 50)), random.uniform(0.15, 0.5)
    profile = [*BOTTLE[:-2], (mouth, 2), (mouth, 3)]
    # A hole in the stopper's flat top is as round as the mouth, but lies along the surface.
    for top, area in ([], 0), ([(0.9 * mouth, 3)], polygon_area(n)):
        vertices, faces = lathed(profile + top, n)
        cut = section(mesh_of((vertices @ turn.T, faces)), (turn[:, 1], turn[:, 1] * 0.01))
        assert (cap_area(cut) if cut.objects[1:] else 0) == pytest.approx(area)


@pytest.mark.parametrize(("missing", "is_solid"), [(3, False), (20, True)])
def test_a_neck_among_many_flaws_is_one_more(missing, is_solid):
    vertices, faces = lathed(BOTTLE)
    faces = [face for k, face in enumerate(faces) if k % 37 or not 100 < k <= 100 + 37 * missing]
    cut = section(mesh_of((vertices, faces)), "y=0.01")
    assert (cap_area(cut) if cut.objects[1:] else 0) == pytest.approx(
        is_solid * polygon_area(24), rel=0.01
    )


def test_a_ragged_hole_at_the_end_of_a_neck_is_a_flaw():
    vertices, faces = lathed(BOTTLE)
    vertices[vertices[:, 1] == 3, 1] += np.resize([0, 0.1], 24)
    assert cap_area(section(mesh_of((vertices, faces)), "y=0.01")) == pytest.approx(
        polygon_area(24)
    )


def test_a_second_section_caps_a_solid_whose_holes_it_misses():
    corner = section(section(mesh_of(without(box(2), 8)), "x=0", toward="x"), "z=0", toward="z")
    assert cap_area(corner) == pytest.approx(4)
    assert len(placed(corner, "cap")) == 2


@settings(max_examples=20, deadline=None, derandomize=True)
@seeds
def test_loops_are_simple_and_take_each_side_once_the_way_it_runs(seed):
    random = np.random.default_rng(seed)
    rings = [random.permutation(12)[: random.integers(3, 9)] for _ in range(5)]
    sides = np.concatenate([np.column_stack([ring, np.roll(ring, -1)]) for ring in rings])
    places, starts = loops_of(sides := random.permutation(sides).astype(np.int32))
    assert sorted(places) == list(range(0, sides.size, 2))
    for loop in np.split(places // 2, starts[1:-1]):
        tails, heads = sides[loop].T
        assert len(set(tails)) == len(loop)
        assert np.array_equal(np.roll(tails, -1), heads)
