"""Objects of other libraries, and the cells of volume meshes."""

from itertools import combinations, pairwise, permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import FACES, TRIANGLES, VERTICES, edges_of, segments

import rasterizer as rz

CUBE = [(x, y, z) for z in (0, 1) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]]
LATTICE = list(product(range(4), repeat=3))


def volume(mesh):
    fans = [(face[0], b, c) for face in mesh.faces for b, c in pairwise(face[1:])]
    return np.linalg.det(mesh.vertices[np.array(fans)]).sum() / 6


def cells(points, **blocks):
    return rz.load(pytest.importorskip("meshio").Mesh(np.array(points, float), blocks))


def test_trimesh_meshes_clouds_and_paths():
    trimesh = pytest.importorskip("trimesh")
    solid = trimesh.Trimesh(VERTICES, TRIANGLES, vertex_colors=[(9, 8, 7, 255)] * 5, process=False)
    solid.units = "inches"
    mesh = rz.load(solid)
    assert (edges_of(mesh), mesh.unit) == (segments(VERTICES, TRIANGLES), "inch")
    assert mesh.colors.tolist() == [[9, 8, 7]] * 5
    assert len(rz.load(trimesh.PointCloud(VERTICES)).points) == 5
    assert len(rz.load(trimesh.Trimesh()).vertices) == 0
    from trimesh.path import Path2D, entities

    pieces = [entities.Line([0, 2]), entities.Arc([0, 1, 2])]
    mesh = rz.load(Path2D(pieces, [(1, 0), (0, 1), (-1, 0)], process=False))
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 1)
    assert len(mesh.lines) > 10


def test_a_trimesh_scene():
    trimesh = pytest.importorskip("trimesh")
    scene = trimesh.Scene()
    for name, x in ("a", 0), ("b", 5):
        place = trimesh.transformations.translation_matrix((x, 0, 0))
        scene.add_geometry(trimesh.Trimesh(VERTICES, TRIANGLES), node_name=name, transform=place)
    assert rz.load(scene).select("b").bounds[:, 0].tolist() == [5, 7]


@pytest.mark.parametrize(
    ("kind", "nodes", "edges", "faces", "size"),
    [
        ("tetra", [0, 1, 3, 4], 6, 4, 1 / 6),
        ("tetra10", [1, 0, 3, 4, *[6] * 6], 6, 4, 1 / 6),
        ("pyramid", [0, 1, 2, 3, 4], 8, 5, 1 / 3),
        ("wedge", [0, 1, 3, 4, 5, 7], 9, 5, 1 / 2),
        ("wedge", [0, 3, 1, 4, 7, 5], 9, 5, 1 / 2),
        ("hexahedron20", [*range(8), *[0] * 12], 12, 6, 1),
    ],
)
def test_each_solid_cell(kind, nodes, edges, faces, size):
    mesh = cells(CUBE, **{kind: [nodes]})
    assert (len(mesh.edges), mesh.face_count, len(mesh.lines)) == (edges, faces, 0)
    assert volume(mesh) == pytest.approx(size)


@settings(max_examples=20)
@given(st.sets(st.tuples(*[st.integers(0, 2)] * 3), min_size=1))
def test_blocks_of_hexahedra_and_of_tetrahedra(blocks):
    def node(block, step):
        return LATTICE.index(tuple(np.add(block, step)))

    ways = [sign * axis for axis in np.identity(3, int) for sign in (1, -1)]
    open_sides = sum(tuple(block + way) not in blocks for block in blocks for way in ways)
    mesh = cells(LATTICE, hexahedron=[[node(b, step) for step in CUBE] for b in blocks])
    assert (mesh.face_count, volume(mesh)) == (open_sides, pytest.approx(len(blocks)))
    # Each order of the three axes is a path through a cube, and the six paths fill it.
    paths = [np.cumsum([(0, 0, 0), *order], axis=0) for order in permutations(ways[::2])]
    tetra = [[node(block, step) for step in path] for block in blocks for path in paths]
    mesh = cells(LATTICE, tetra=tetra)
    assert (mesh.face_count, volume(mesh)) == (2 * open_sides, pytest.approx(len(blocks)))
    assert edges_of(mesh) == segments(LATTICE, [e for t in tetra for e in combinations(t, 2)])


def test_a_boundary_that_is_listed_too_is_drawn_once():
    assert cells(CUBE, triangle=[(3, 1, 0)], tetra=[(0, 1, 3, 4)]).face_count == 4


def test_a_plane_mesh_of_quadratic_cells():
    mesh = cells([xyz[:2] for xyz in CUBE[:4]], triangle6=[(0, 1, 2, 3, 3, 3)], line3=[(2, 3, 0)])
    assert edges_of(mesh) == segments(CUBE, [(0, 1, 2), (2, 3)])


def vtk(points, *cells):
    grid = SimpleNamespace(
        points=np.array(points),
        n_cells=len(cells),
        celltypes=np.array([kind for kind, _ in cells]),
        cell_connectivity=np.array([node for _, nodes in cells for node in nodes]),
        offset=np.cumsum([0, *(len(nodes) for _, nodes in cells)]),
    )
    return SimpleNamespace(cast_to_unstructured_grid=lambda: grid)


def test_objects_like_those_of_pyvista():
    mesh = rz.load(vtk(VERTICES, (4, (0, 2, 4)), *((7, face) for face in FACES), (1, [3])))
    assert edges_of(mesh) == segments(VERTICES, [*FACES, (0, 2)])
    assert (mesh.face_count, mesh.points.tolist()) == (5, [3])
    assert volume(rz.load(vtk(CUBE, (11, (0, 1, 3, 2, 4, 5, 7, 6))))) == pytest.approx(1)
    assert rz.load(vtk(CUBE, (6, (0, 1, 3, 2)))).face_count == 2
    assert len(rz.load(vtk(CUBE)).points) == 8


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (vtk(CUBE, (42, range(8))), "polyhedron are not supported"),
        (vtk(CUBE, (10, (0, 1, 2, 8))), "index 8 is out of range"),
        (vtk(CUBE, (10, (0, 1, 2))), "cannot read this SimpleNamespace"),
        (np.identity(3), "CadQuery, not ndarray"),
    ],
)
def test_messages(source, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.load(source)
