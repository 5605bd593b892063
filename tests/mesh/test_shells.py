"""Which triangles hang together, and the twins that a deforming mesh's frames share."""

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.mesh.shells import shells_of, twins_of
from rasterizer.mesh.triangulation import triangulated


def test_a_quad_that_is_cut_the_other_way_gets_its_own_twins():
    corners = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)], float)
    rest = rz.Mesh(corners, [(0, 1, 2, 3)])
    assert twins_of(rest.with_vertices(corners * 2)) is twins_of(rest)
    corners[1] = 0.5, 1.5, 0
    dented = rest.with_vertices(corners)
    tails, twins = triangulated(dented).ravel(), twins_of(dented)
    assert twins is not twins_of(rest)
    assert sorted(tails[twins >= 0]) == [1, 3]


@pytest.mark.parametrize("seed", range(40))
def test_shells_of_any_heap_of_triangles_match_a_flood_across_twins(seed):
    random = np.random.default_rng(seed)
    tetrahedron = np.array([(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)])
    faces = np.vstack([random.integers(0, 12, 4)[tetrahedron] for _ in range(4)])
    flipped = random.random(16) < 0.05
    faces[flipped] = faces[flipped, ::-1]
    mesh = rz.Mesh(random.normal(size=(12, 3)), faces[random.random(16) < 0.9])
    shells, triangles, twins = shells_of(mesh), triangulated(mesh), twins_of(mesh)
    tails, heads = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    assert shells.open_sides().tolist() == np.flatnonzero((twins < 0) & (tails != heads)).tolist()
    left = set(range(len(triangles)))
    for shell, first in enumerate(shells.firsts):
        assert first == min(left)
        own = {first}
        for _ in triangles:
            own |= {twin // 3 for t in own for twin in twins[3 * t : 3 * t + 3] if twin >= 0}
        left -= own
        assert set(np.flatnonzero(shells.of_triangles == shell)) == own
        sides = [3 * t + k for t in own for k in range(3)]
        sealed = all(twins[s] >= 0 or tails[s] == heads[s] for s in sides)
        wound = all(twins[s] < 0 or tails[s] == heads[twins[s]] for s in sides)
        assert (shells.sealed[shell], shells.wound[shell]) == (sealed, wound)
        corners = mesh.vertices[triangles[list(own)]]
        assert np.array_equal(shells.bounds[shell], [corners.min((0, 1)), corners.max((0, 1))])
        if sealed and wound:
            assert shells.volumes[shell] == pytest.approx(np.linalg.det(corners).sum() / 6)
    assert not left
