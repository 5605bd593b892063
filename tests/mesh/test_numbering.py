"""Moving a mesh, the numbers that were first given, grids, and meshes of nothing."""

import pickle
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_files import FACES, TRIANGLES, VERTICES, edges_of, faces_of, load, segments

import rasterizer as rz
from rasterizer.mesh.strays import strays_of


@given(st.data())
def test_a_moved_mesh_draws_what_a_new_one_would(data):
    count = data.draw(st.integers(1, 12))
    place = st.tuples(st.integers(0, 2), st.integers(0, 1), st.just(0))
    places, index = st.lists(place, min_size=count, max_size=count), st.integers(0, count - 1)
    faces = data.draw(st.lists(st.lists(index, min_size=3, max_size=4), min_size=1, max_size=4))
    lines = data.draw(st.lists(st.tuples(index, index), max_size=3))
    mesh = rz.Mesh(data.draw(places), faces, lines)
    used = sorted({i for row in faces + lines for i in row})
    for _ in range(3):
        vertices = np.array(data.draw(places), float)
        mesh, before = mesh.with_vertices(vertices), mesh
        assert segments(mesh.vertices, mesh.edges) == segments(vertices, faces + lines)
        assert segments(mesh.vertices, mesh.lines) == segments(vertices, lines)
        assert [mesh.vertices[f].tolist() for f in mesh.faces] == [
            vertices[f].tolist() for f in faces
        ]
        assert np.flatnonzero(mesh.vertex_from_given >= 0).tolist() == used
        assert (mesh.vertices == vertices[mesh.given_from_vertex]).all()
        assert mesh.bounds.tolist() == [
            vertices[used].min(0).tolist(),
            vertices[used].max(0).tolist(),
        ]
        old, new = before.vertex_from_given, mesh.vertex_from_given
        assert len(mesh.vertices) == len({(old[i], *vertices[i]) for i in used}) == new.max() + 1


def test_moving_shares_the_topology_and_copies_the_positions():
    soup = np.array(VERTICES)[np.ravel(TRIANGLES)]
    mesh = rz.Mesh(soup, np.arange(18).reshape(6, 3), unit="mm", patches=[0, 0, 1, 2, 3, 4])
    moved = mesh.with_vertices(soup).with_vertices(lifted := soup + 1)
    lifted[:] = 0
    assert moved.rest is mesh.rest is mesh
    assert all(
        getattr(moved, name) is getattr(mesh, name) for name in ("edges", "corners", "patches")
    )
    copy = pickle.loads(pickle.dumps(moved))
    assert (copy.bounds.tolist(), copy.unit) == ((mesh.bounds + 1).tolist(), "mm")
    assert copy.rest.edges is copy.edges
    with pytest.raises(rz.RasterizerError, match=r"18 first given, not 5: .*vertex_from_given"):
        mesh.with_vertices(mesh.vertices)
    soup[-1, 1] = nan
    with pytest.raises(rz.RasterizerError, match="y of vertex 17 must be a finite number"):
        mesh.with_vertices(soup)


def test_lines_that_start_as_one_point_come_apart_once():
    mesh = rz.Mesh.from_segments(np.zeros((3, 6)))
    rays = np.stack([np.zeros((3, 3)), np.identity(3)], axis=1)
    first, second = mesh.with_vertices(rays), mesh.with_vertices(2 * rays)
    assert (second.edges.tolist(), len(second.points)) == ([[0, 1], [0, 2], [0, 3]], 0)
    assert first.rest is second.rest


def test_a_cloud_may_miss_other_points_in_each_frame(caplog):
    mesh = rz.Mesh([(nan, 0, 0), (1, 1, 1)])
    assert "left out 1 of 2 points" in caplog.text
    assert mesh.with_vertices([(2, 2, 2), (0, nan, 0)]).vertices.tolist() == [[2, 2, 2]]


@pytest.mark.parametrize("unused", [0, 99])
def test_a_part_keeps_the_numbers_of_its_file(tmp_path, unused):
    vertices = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 1, 0), *[(9, 9, 9)] * unused]
    text = (
        "".join(f"v {x} {y} {z}\n" for x, y, z in vertices) + "o a\nf 1 2 3\no b\nf 1 2\nf 2 4 5\n"
    )
    part = load(tmp_path, "a.obj", text).select("b")
    assert part.vertex_from_given[:5].tolist() == [0, 1, -1, 2, 3]
    assert part.face_from_given.tolist() == [-1, -1, 0]
    assert edges_of(part.with_vertices(moved := np.multiply(vertices, 2))) == segments(
        moved, [(0, 1), (1, 3, 4)]
    )


def test_faces():
    assert rz.Mesh(VERTICES, TRIANGLES).faces.tolist() == [list(face) for face in TRIANGLES]
    mixed = rz.Mesh(VERTICES, FACES)
    assert faces_of(rz.Mesh(mixed.vertices, mixed.faces)) == [list(face) for face in FACES]
    assert not mixed.faces[0].flags.writeable


def test_a_grid_with_a_hole():
    z = np.arange(20.0).reshape(4, 5)
    z[0, 0] = nan
    mesh = rz.Mesh.from_grid(z)
    assert (mesh.up, len(mesh.edges), mesh.given_from_face.tolist()) == ("z", 29, [*range(1, 12)])
    assert mesh.vertices[mesh.faces[0]].tolist() == [[1, 0, 1], [2, 0, 2], [2, 1, 7], [1, 1, 6]]
    x, y = np.arange(5) * 2, np.arange(4) * 3
    for axes in (x, y), np.meshgrid(x, y), np.meshgrid(x, y, sparse=True):
        other = rz.Mesh.from_grid(*axes, np.ma.masked_equal(np.nan_to_num(z), 0))
        assert (other.vertices == mesh.vertices * (2, 3, 1)).all()
    assert mesh.with_vertices(np.dstack([*np.meshgrid(x, y), z])).bounds[1].tolist() == [8, 9, 19]


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        (([1, 2, 3],), "at least 2 rows and 2 columns"),
        (([1, 2], np.ones((2, 2))), "z alone or x, y, z"),
        (([1, 2], [1, 2], np.ones((2, 3))), r"x must have shape \(2, 3\) like z, or \(3,\)"),
        (("z",), "arrays of numbers"),
    ],
)
def test_bad_grids(axes, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.Mesh.from_grid(*axes)


@pytest.mark.parametrize(
    "make",
    [
        lambda: rz.Mesh([]),
        lambda: rz.Mesh([]).with_vertices([]),
        lambda: rz.Mesh.from_segments([]),
        lambda: rz.Mesh(VERTICES, edges=[]),
        lambda: rz.Mesh.from_grid(np.full((2, 2), nan)),
    ],
)
def test_empty_meshes(make):
    mesh = make()
    assert (mesh.vertices.shape, mesh.edges.shape, mesh.faces.shape) == ((0, 3), (0, 2), (0, 3))
    assert (len(mesh.points), mesh.bounds.tolist()) == (0, [[0, 0, 0]] * 2)


@pytest.mark.parametrize("count", [50, 50_000])
def test_strays(count):
    cloud = np.random.default_rng(1).normal(size=(count, 3))
    assert strays_of(rz.Mesh(cloud)) is None
    assert strays_of(rz.Mesh(np.concatenate([cloud, cloud + 1000]))) is None
    found = strays_of(rz.Mesh(np.insert(cloud, 7, (0, 900, 0), axis=0)))
    assert (found.total, found.farthest) == (1, (0, 900, 0))
    assert found.rest.tolist() == [cloud.min(0).tolist(), cloud.max(0).tolist()]


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_masked_numbers_are_nan(dtype):
    rows = np.ma.masked_equal(np.array([[1, 2, 3], [4, -9999, 6], [7, 8, 9]], dtype), -9999)
    for cloud in rz.Mesh(rows), rz.Mesh(np.eye(3)).with_vertices(rows):
        assert cloud.vertices.tolist() == [[1, 2, 3], [7, 8, 9]]
    with pytest.raises(rz.RasterizerError, match="y of vertex 1 must be a finite number"):
        rz.Mesh(rows, [[0, 1, 2]])
    with pytest.raises(rz.RasterizerError, match="faces must hold whole numbers"):
        rz.Mesh(np.eye(3), np.ma.masked_equal(np.array([[1, 2, 0]], dtype), 0))
    assert rz.Mesh(np.eye(3), colors=rows.astype("i2")).colors[1].tolist() == [4, 0, 6]
