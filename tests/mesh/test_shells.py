"""A deforming mesh's frames share their topology, but only while their triangles are the same."""

import numpy as np

import rasterizer as rz
from rasterizer.mesh.shells import twins_of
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
