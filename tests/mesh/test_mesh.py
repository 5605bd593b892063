"""Meshes from arrays: welding, unique edges and the messages for bad input."""

import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_files import FACES, VERTICES, edges_of, faces_of, segments

import rasterizer as rz
from rasterizer import limits

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_polygons_stay_whole():
    mesh = rz.Mesh(VERTICES, FACES)
    assert mesh.vertices.tolist() == [list(vertex) for vertex in VERTICES]
    assert faces_of(mesh) == [list(face) for face in FACES]
    assert len(mesh.edges) == 8
    assert mesh.bounds.tolist() == [[0, 0, -3.25], [2, 1.5, 0]]


@given(st.data())
def test_edges_match_a_set_of_position_pairs(data):
    value = st.sampled_from([0.0, -0.0, 1.0, 5e-324, -1e100])
    vertices = data.draw(st.lists(st.tuples(value, value, value), min_size=1, max_size=30))
    index = st.integers(0, len(vertices) - 1)
    faces = data.draw(st.lists(st.lists(index, min_size=3, max_size=6), min_size=1))
    lines = data.draw(st.lists(st.tuples(index, index)))
    mesh = rz.Mesh(vertices, faces, lines)
    used = sorted({i for polygon in faces + lines for i in polygon})
    assert list(map(tuple, mesh.vertices)) == list(dict.fromkeys(vertices[i] for i in used))
    assert edges_of(mesh) == segments(vertices, faces + lines)
    assert segments(mesh.vertices, faces_of(mesh)) == segments(vertices, faces)
    assert segments(mesh.vertices, mesh.lines) == segments(vertices, lines)


@pytest.mark.parametrize("seam", [False, True])
def test_a_large_grid_has_the_edges_that_counting_gives(seam):
    n = 300
    x, y = np.divmod(np.arange(n * n), n)
    corner = np.arange(n * n).reshape(n, n)[:-1, :-1].reshape(-1, 1)
    y = y % (n - 1) if seam else y  # The last column lies on the first, as on a tube.
    mesh = rz.Mesh(np.stack([x, y, -x], axis=1), corner + np.array([0, 1, n + 1, n]))
    assert len(mesh.vertices) == n * (n - seam)
    assert len(mesh.edges) == 2 * n * (n - 1) - seam * (n - 1)
    assert mesh.bounds.tolist() == [[0, 0, 1 - n], [n - 1, n - 1 - seam, 0]]


def test_vertices_alone_are_dots():
    mesh = rz.Mesh(TRIANGLE + TRIANGLE)
    assert (mesh.points.tolist(), mesh.edges.shape) == ([0, 1, 2], (0, 2))


def test_a_model_that_has_shrunk_to_nothing_is_a_dot():
    assert rz.Mesh.from_segments([(1, 2, 3, 1, 2, 3)]).points.tolist() == [0]


@pytest.mark.parametrize("shape", [(2, 6), (2, 2, 3)])
def test_segments_share_their_ends(shape):
    mesh = rz.Mesh.from_segments(np.reshape([0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0], shape))
    assert mesh.edges.tolist() == mesh.lines.tolist() == [[0, 1], [1, 2]]


def test_a_mesh_is_immutable_and_leaves_its_input_alone():
    vertices, faces = np.array([(9.0, 9, 9), *TRIANGLE]), np.array([[1, 2, 3]], np.int32)
    mesh = rz.Mesh(vertices, faces, up="z")
    assert faces.tolist() == [[1, 2, 3]]
    vertices[:] = faces[:] = 0
    for each in mesh, pickle.loads(pickle.dumps(mesh)):
        assert (each.vertices.tolist(), each.up) == ([list(v) for v in TRIANGLE], "z")
        arrays = [value for value in vars(each).values() if isinstance(value, np.ndarray)]
        assert all(array.flags.c_contiguous and not array.flags.writeable for array in arrays)
        assert weakref.ref(each)() in {each}
    with pytest.raises(AttributeError):
        mesh.up = "y"


@pytest.mark.parametrize("dtype", ["u1", ">i8", "u8", "f4"])
def test_any_numeric_type_and_layout(dtype):
    vertices, faces = np.asfortranarray(TRIANGLE, dtype), np.array([[0, 1, 2]], dtype)
    assert edges_of(rz.Mesh(vertices, faces[:, ::-1])) == segments(TRIANGLE, [(0, 1, 2)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 0, 0, 1)],), r"vertices must have shape \(n, 3\) or \(n, 2\), not \(1, 4\)"),
        (([(0, 0, 0), (1, 1)],), "vertices must be numbers"),
        (("ship.obj",), "vertices must be numbers"),
        ((None,), "vertices must be numbers"),
        (([(0, 0, 0), (0, np.nan, 0)], None, [(0, 1)]), "y of vertex 1 must be a finite number"),
        (([(0, 0, 1e200)],), "z of vertex 0 must be from"),
        ((TRIANGLE, [0, 1, 2]), "list of polygons"),
        ((TRIANGLE, [(0, 1)]), "at least 3 corners"),
        ((TRIANGLE, [(1, 2, 3)]), "index 3 in faces is out of range"),
        ((TRIANGLE, [(0, 1, -1)]), "index -1 in faces"),
        ((TRIANGLE, [(0, 1, 2**32)]), "out of range"),
        ((TRIANGLE, [(0, 1, 2**70)]), "out of range"),
        ((TRIANGLE, [(0, 1, 1.5)]), "whole numbers"),
        ((TRIANGLE, None, [(0, 1, 2)]), r"edges must have shape \(n, 2\)"),
        ((TRIANGLE, None, [(0, np.inf)]), "out of range"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.Mesh(*arguments)


def test_too_many_vertices(monkeypatch):
    monkeypatch.setattr(limits, "VERTICES", 2)
    with pytest.raises(rz.RasterizerError, match="3 vertices is past the limit of 2"):
        rz.Mesh(TRIANGLE)


def test_vertices_with_no_z_lie_at_zero():
    assert rz.Mesh([(1, 1), (3, 1), (3, 4)], [(0, 1, 2)]).bounds.tolist() == [[1, 1, 0], [3, 4, 0]]


def test_a_mesh_is_dots_only_if_every_face_has_shrunk_to_one():
    vertices = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    assert rz.Mesh(vertices, [(0, 0, 0), (1, 1, 1)]).points.tolist() == [0, 1]
    mesh = rz.Mesh(vertices, [(0, 0, 0), (1, 1, 1, 2)])
    assert (mesh.points.tolist(), mesh.edges.tolist()) == ([], [[1, 2]])


def test_the_frames_of_a_deforming_mesh_share_edges_that_were_not_found_yet():
    mesh = rz.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    edges = mesh.with_vertices(2 * mesh.vertices).edges
    assert edges is mesh.edges
    assert not edges.flags.writeable
