"""Culling the back faces of convex solids changes no answer, and nothing else is culled."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import solids
from raycast import SIZE, cameras, disagreements

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import back_faces, costly, hidden_lines


@pytest.fixture
def kept(monkeypatch):
    """Culls and samples every picture, and lists the share of its triangles that each keeps."""
    shares = []

    def find_cuts(geometry, region, flags, threads, culled, gives_up):
        fronts = find(threads) if (find := culled()) else region
        shares.append(len(fronts.triangles) / len(region.triangles))
        return costly.sample_all(geometry, fronts, flags, threads)

    monkeypatch.setattr(hidden_lines, "find_cuts", find_cuts)
    return shares


def heap():
    vertices, faces = shapes.bolts(3_000)
    return vertices / 8, faces


def test_solids_wound_either_way_agree_with_a_ray_caster(kept):
    vertices, faces = heap()
    faces[:1280] = faces[:1280, ::-1].copy()
    mesh = rz.Mesh(vertices, faces)
    for camera in cameras(np.random.default_rng(0), mesh):
        wrong, count = disagreements(mesh, camera, samples=200)
        assert wrong <= 1 + count / 100
    assert 0.3 < kept[0] < 0.7


def test_a_solid_round_the_eye_keeps_its_walls(kept):
    room = shapes.fans(16)
    vertices, faces = heap()
    mesh = rz.Mesh(*solids.together((room.vertices, room.faces), (vertices - (0, 0, 9), faces)))
    camera = rz.Camera((0, 0, 0.1), (0.5, 0.5, -9), lens=rz.Perspective(40))
    assert disagreements(mesh, camera, samples=200)[0] == 0
    assert kept[0] < 0.7


@pytest.mark.parametrize("fault", ["open", "dented", "miswound"])
def test_only_closed_convex_solids_are_culled(fault, kept):
    vertices, faces = heap()
    if fault == "open":
        faces = faces[np.arange(len(faces)) % 256 != 0]
    elif fault == "miswound":
        faces[::256] = faces[::256, ::-1].copy()
    else:  # Each top's hub is pushed out through the bottom.
        vertices[128::130] = 1.5 * vertices[129::130] - 0.5 * vertices[128::130]
    rz.trace(rz.Mesh(vertices, faces), size=SIZE)
    assert kept == [1]


def test_mirrored_copies_show_what_one_mesh_of_them_does(kept):
    vertices, faces = heap()
    vertices -= (vertices.min(0) + vertices.max(0)) / 2  # An object is scaled about its middle.
    mesh = rz.Mesh(vertices, faces)
    both = rz.Mesh(*solids.together((vertices, faces), (vertices * (-1, 1, 1), faces)))
    scene, camera = rz.Scene([mesh, rz.Object(mesh, scale=(-1, 1, 1))]), rz.View().fit(both, SIZE)
    spans = (rz.trace(subject, camera, size=SIZE).visible for subject in (scene, both))
    copies, whole = (np.linalg.norm(own[:, 1] - own[:, 0], axis=1).sum() for own in spans)
    assert max(kept) < 0.7
    assert copies == pytest.approx(whole, rel=1e-4)
    assert disagreements(both, camera, samples=200)[0] <= 2


@pytest.mark.parametrize("count", [1, 2, 7])
def test_any_number_of_threads_drops_the_edges_between_two_back_faces(count, monkeypatch):
    def find_cuts(geometry, region, flags, threads, culled, gives_up):
        fronts = culled()(count)
        backs = np.delete(geometry.triangles, fronts.triangles, axis=0).tolist()
        sides = Counter(side for corners in backs for side in combinations(sorted(corners), 2))
        edges = np.sort(geometry.edges, axis=1).tolist()
        answers.append((fronts.edges.tolist(), [k for k, e in enumerate(edges) if sides[*e] < 2]))
        return []

    answers, mesh = [], rz.Mesh(*heap())
    monkeypatch.setattr(back_faces, "_PER_THREAD", 1)
    monkeypatch.setattr(hidden_lines, "find_cuts", find_cuts)
    for zoom in 1, 8:  # The second clips some faces.
        rz.trace(mesh, rz.View(zoom=zoom), size=SIZE)
    assert [found == right for found, right in answers] == [True, True]
    assert len(answers[0][0]) < 0.7 * len(mesh.edges)
