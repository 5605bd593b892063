"""Sections, against areas that are known or counted in voxels."""

import pickle

import numpy as np
import pytest
import solids
from caps import cap_area, hatch, inverted, mesh_of, placed
from chosen_lines import chosen, total_length
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer import transform as tf
from rasterizer.curves.segments import Kind
from rasterizer.figures.planes import parse_plane
from rasterizer.figures.sections import section

FRONT = rz.View("front", lens=rz.Orthographic())


@pytest.mark.parametrize(
    ("plane", "normal", "offset"),
    [
        ("y", (0, 1, 0), None),
        (" Z = 2.5 ", (0, 0, 1), 2.5),
        ("-y=3", (0, -1, 0), 3),
        ("3,0,4=10", (0.6, 0, 0.8), 2),
        (((0, 0, 2), (5, 6, 7)), (0, 0, 1), 7),
    ],
)
def test_planes(plane, normal, offset):
    assert parse_plane(plane) == (pytest.approx(normal), offset)


@pytest.mark.parametrize(
    "plane", ["", "w", "y=", "y=a", "y=nan", "0,0,0=1", "1,2=3", 5, None, (1, 2, 3)]
)
def test_bad_planes(plane):
    with pytest.raises(rz.RasterizerError, match="plane"):
        parse_plane(plane)


def test_parsing_a_plane_needs_no_numpy(python):
    code = "import sys, rasterizer.figures.planes; print('numpy' in sys.modules)"
    assert python("-c", code).stdout.strip() == "False"


@pytest.mark.parametrize(
    ("toward", "kept"),
    [(None, -1), ("-z", 1), ((0, 0, -9), 1), (rz.View("back"), 1), (FRONT, -1), ("x", -1)],
)
def test_the_side_toward_the_eye_goes(toward, kept):
    for plane in "z", "-z=0":
        assert section(rz.box(2), plane, toward=toward).bounds[:, 2].tolist() == sorted([0, kept])


def test_a_plane_that_misses_says_where_the_model_is():
    with pytest.raises(rz.RasterizerError, match="from -1 to 1"):
        section(rz.box(2), "x=3")
    with pytest.raises(rz.RasterizerError, match="limit"):
        section(rz.box(2), "x", spacing=1e-9)


def test_a_box_has_an_outline_and_a_hatch_and_no_lines_of_the_cap():
    cut = section(rz.Mesh(*solids.cube(2), up="y", unit="mm"), "z", spacing=0.01)
    ends, kinds = chosen(cut, rz.Style())
    assert total_length(ends[kinds != Kind.HATCH]) == pytest.approx(8 + 8 + 4)
    assert total_length(hatch(cut)) == pytest.approx(4 / 0.01, 1e-3)
    assert (cut.up, cut.unit) == ("y", "mm")


def test_the_cap_hides_what_is_behind_it_and_the_hatch_is_never_dashed():
    cut = section(rz.Scene([rz.box(2), rz.Object(rz.box(), position=(0, 0, -3))]), "z=0")
    assert 1 not in rz.trace(cut, FRONT).sources.object
    assert "hatch" in rz.trace(cut, FRONT).sources.kind
    dashed, back = rz.Style(hidden="dashed"), rz.View("back")
    bare = rz.Scene(cut.members[:-1])
    assert np.array_equal(rz.render(cut, back, dashed), rz.render(bare, back.fit(cut), dashed))


@pytest.mark.parametrize(
    ("parts", "area"),
    [
        ([solids.cube(4), inverted(solids.cube(2))], 12),
        ([inverted(solids.cube(4)), solids.cube(2)], 12),
        ([solids.cube(4), inverted(solids.cube(3)), solids.cube(2), inverted(solids.cube(1))], 10),
        ([solids.cube(2), solids.cube(2, (1, 1, 0.5))], 7),
        ([solids.cube(2), inverted(solids.cube(1, (5, 0, 0)))], 5),
        ([solids.cube(2), solids.cube(2, (2, 0, 0))], 8),
        ([solids.cube(4), solids.cube(2)], 16),
    ],
)
def test_cavities_islands_and_overlaps(parts, area):
    cut = section(mesh_of(*parts), "z=0", spacing=0.005)
    assert cap_area(cut) == pytest.approx(area)
    assert total_length(hatch(cut)) * 0.005 == pytest.approx(area, 2e-3)


HOLLOW = solids.together(solids.cube(4), inverted(solids.cube(2)))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("again", [range(12), [0], [0, 2, 5], [1, 3, 6, 8]])
def test_faces_that_are_listed_twice_count_once(again, turned):
    vertices, faces = HOLLOW
    mesh = rz.Mesh(vertices, [*faces, *(faces[k][:: -1 if turned else 1] for k in again)])
    cut = section(mesh, "z=0.1", spacing=0.005)
    assert cap_area(cut) == pytest.approx(12)
    assert total_length(hatch(cut)) * 0.005 == pytest.approx(12, 2e-3)
    assert cap_area(section(cut, "x=0")) == pytest.approx(6 + 4 * 2.1 - 2 * 1.1)
    assert len(rz.exploded(mesh, 0.5).objects) == 1


def test_a_solid_that_fills_a_cavity_is_no_copy_of_it():
    mesh = mesh_of(HOLLOW, solids.cube(2))
    assert cap_area(section(mesh, "z=0")) == pytest.approx(16)
    assert len(rz.exploded(mesh, 0.5).objects) == 2


@pytest.mark.parametrize("missing", range(6))
@pytest.mark.parametrize(("outer", "inner", "area"), [(1, -1, 0), (1, 1, 4), (-1, 1, 4)])
def test_the_cavity_of_an_open_box_is_not_hatched(missing, outer, inner, area):
    (corners, walls), (points, faces) = solids.cube(4), solids.cube(2)
    walls = [wall[::outer] for wall in walls]
    del walls[missing]
    mesh = mesh_of((corners, walls), (points, [face[::inner] for face in faces]))
    assert cap_area(section(mesh, "z=0.1")) == pytest.approx(area)
    assert len(rz.exploded(mesh, 0.5).objects) == (2 if area else 1)


def test_winding_need_not_be_consistent():
    vertices, faces = solids.together(solids.cube(4), solids.cube(2))
    faces[0], faces[8] = faces[0][::-1], faces[8][::-1]
    assert cap_area(section(rz.Mesh(vertices, faces), "y")) == pytest.approx(12)


def test_slanting_overlaps_are_covered_once():
    scene = rz.Scene([rz.box(2), rz.Object(rz.box(2), rotation=(0, 0, 45))])
    assert cap_area(section(scene, "z")) == pytest.approx(8 - 8 * (2**0.5 - 1))


@given(st.integers(0, 999), st.integers(0, 2), st.sampled_from([0.5, 1.0, 1.5]))
@settings(max_examples=25)
def test_voxels_cut_through_their_faces_or_between(seed, axis, level):
    cells = np.argwhere(np.random.default_rng(seed).random((3, 3, 3)) < 0.6)
    mesh = mesh_of(*(solids.cube(at=at) for at in cells))
    cut = section(mesh, f"{'xyz'[axis]}={level}", toward="xyz"[axis])
    assert cap_area(cut) == pytest.approx(np.count_nonzero(cells[:, axis] == int(level)))


@pytest.mark.parametrize(("plane", "area"), [("1,1,0=0", 4 * 2**0.5), ("1,1,1=1", 2 * 3**0.5)])
def test_planes_through_edges_and_vertices(plane, area):
    assert cap_area(section(rz.box(2), plane)) == pytest.approx(area)


@given(st.tuples(*[st.integers(-180, 180)] * 3))
@settings(max_examples=15)
def test_t_junctions_in_a_turned_and_rounded_box(degrees):
    vertices, faces = solids.cube(2)
    vertices = np.vstack([vertices, [(-1, -1, 0.3), (-1, 1, -0.4)]])
    faces = [(0, 8, 9, 2), (8, 1, 3, 9), *faces[1:]]
    turn = tf.rotation_matrices(np.array([degrees], float))[0]
    mesh = rz.Mesh((vertices @ turn.T).astype(np.float32), faces)
    assert cap_area(section(mesh, (turn[:, 2], (0, 0, 0)))) == pytest.approx(4, 1e-5)


def test_a_torus_keeps_its_hole_open():
    ring = 0.5 * 64 * np.sin(2 * np.pi / 64) * (1.4**2 - 0.6**2)
    assert cap_area(section(rz.Mesh(*solids.torus(64, 16)), "y")) == pytest.approx(ring)


def test_an_open_mesh_gets_its_cut_line_alone():
    tube = solids.sheet(np.stack([solids.circle(6, y) for y in (-1, 1)]), closed=(False, True))
    cut = section(rz.Mesh(*tube), "y")
    assert len(cut.objects) == 1
    assert total_length(chosen(cut, rz.Style(edges="border"))[0]) == pytest.approx(12)


@pytest.mark.parametrize(("toward", "faces", "length"), [("y", 1, 12), ("-y", 2, 8)])
def test_a_concave_face_is_cut_into_its_true_pieces(toward, faces, length):
    outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    cut = section(rz.Mesh([(x, y, 0) for x, y in outline], [range(8)]), "y=2", toward=toward)
    assert total_length(chosen(cut, rz.Style())[0]) == pytest.approx(length)
    assert cut.objects[0].mesh.face_count == faces


def test_lines_and_points_are_cut_too():
    mesh = rz.Mesh([(-1, 0, 0), (3, 0, 0), (-1, 1, 0), (2, 1, 0)], edges=[(0, 1)], points=[2, 3])
    left = section(mesh, "x=0").objects[0].mesh
    assert left.vertices[left.lines].tolist() == [[[-1, 0, 0], [0, 0, 0]]]
    assert left.vertices[left.points].tolist() == [[-1, 1, 0]]


def test_each_part_has_its_own_angle():
    parts = [solids.cube(at=(2 * k, 0, 0)) for k in range(13)]
    for subject in mesh_of(*parts), rz.Scene([rz.Mesh(*part) for part in parts]):
        lines = hatch(section(subject, "z"))
        x, y, _ = (lines[:, 1] - lines[:, 0]).T
        angles, owners = np.degrees(np.arctan2(y, x)).round(3) % 180, np.rint(lines[:, 0, 0] / 2)
        assert len(set(angles)) == len(set(zip(angles, owners, strict=True))) == 13


def test_placed_nested_and_moving_objects_are_cut_where_they_are():
    inner = rz.Object(rz.box(), scale=(2, -3, 4), rotation=(0, 90, 0), velocity=(0, 0, 1), name="a")
    scene = rz.Scene([rz.Object(inner, position=(5, 0, 0), scale=2, color="red")])
    cut = section(scene, "z=1")
    assert cap_area(cut) == pytest.approx(8 * 6)
    assert cut.bounds == pytest.approx(np.array([(1, -3, -2), (9, 3, 1)]))
    assert cut.at(1).bounds[:, 2] == pytest.approx([0, 3])
    assert [item.name for item in cut.objects] == ["a", "a/cap", "a/hatch"]


def test_colours_of_vertices_are_interpolated():
    vertices, faces = solids.cube(2)
    left = (
        section(rz.Mesh(vertices, faces, colors=((vertices + 1) * 100).astype(np.uint8)), "x=0.5")
        .objects[0]
        .mesh
    )
    assert (left.colors[left.given_from_vertex] == (left.vertices + 1) * 100).all()


def test_a_section_can_be_sent_to_another_process():
    cut = section(rz.Mesh(*solids.torus(12, 8)), "x")
    assert np.array_equal(rz.render(pickle.loads(pickle.dumps(cut))), rz.render(cut))


def test_values_keep_their_colours():
    mesh = rz.box(2)
    body, *covers = section(rz.Object(mesh, values=mesh.vertices[:, 0]), "x=0.5").objects
    assert (np.asarray(body.values)[body.mesh.given_from_vertex] == body.mesh.vertices[:, 0]).all()
    assert body.value_range == (-1, 1)
    assert [cover.values for cover in covers] == [None, None]

    heights = mesh.vertices[mesh.edges].mean(axis=1)[:, 1]
    body = section(rz.Object(mesh, edge_values=heights), "x=0.5").objects[0]
    middles = body.mesh.vertices[body.mesh.edges].mean(axis=1)
    old = middles[:, 0] < 0.5
    assert (np.asarray(body.edge_values)[old] == middles[old, 1]).all()


def test_a_second_section_caps_what_the_first_left():
    hollow = mesh_of(solids.cube((6, 6, 6)), inverted(solids.cube((2, 2, 2))))
    corner = section(section(hollow, "x=0", toward="x"), "z=0", toward="z")
    assert cap_area(corner) == pytest.approx(2 * (3 * 6 - 1 * 2))
    ((vertices, folds),) = placed(corner, "fold")
    assert sorted(vertices[folds.lines][..., 1].tolist()) == [[-3, -1], [1, 3]]
    assert vertices[:, ::2] == pytest.approx(0)


def test_two_parallel_sections_leave_a_capped_slab():
    slab = section(section(rz.box((6, 6, 6)), "x=1", toward="x"), "x=-1", toward="-x")
    assert cap_area(slab) == pytest.approx(72)
    assert not placed(slab, "fold")


@pytest.mark.parametrize("corners", [(0, 1, 2, 3), (1, 2, 3, 0), ((0, 1, 2), (0, 2, 3))])
@pytest.mark.parametrize("count", [4, 6, 12])
def test_a_globe_whose_faces_repeat_its_poles_is_one_solid(count, corners):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * count + 1), np.linspace(0, np.pi, count + 1))
    grid = rz.Mesh.from_grid(
        *np.round([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)], 9)
    )
    globe = rz.Mesh(grid.vertices, grid.faces[:, corners].reshape(-1, np.shape(corners)[-1]))
    assert len(rz.exploded(globe, 1).objects) == 1
    # A plane through the poles and two meridians cuts a regular polygon from it.
    assert cap_area(section(globe, "y=0")) == pytest.approx(count * np.sin(np.pi / count))
