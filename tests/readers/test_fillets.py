"""Small fillets round large radii come out smooth, true and watertight."""

import math

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.curves.features import dihedrals_of

pytest.importorskip("OCP")

from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
)
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.GC import GC_MakeArcOfCircle
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt

from examples.make_flange import filleted, turned


@pytest.mark.parametrize("seed", range(6))
def test_the_triangles_of_a_fillet_lie_flat_on_it(seed):
    rng = np.random.default_rng(seed)
    radius, fillet = rng.uniform(15, 60), rng.uniform(0.3, 1.5)
    mesh = rz.load(filleted(turned([(radius, -2), (radius, 2)]), fillet, lambda x, y, z: z != 0))
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    middles, normals = (a + b + c) / 3, np.cross(b - a, c - a)
    # The solid is all that is within the fillet's radius of a smaller disc.
    inward = np.minimum((radius - fillet) / np.hypot(*middles.T[:2]), 1)[:, None]
    out = middles - np.column_stack(
        [middles[:, :2] * inward, middles[:, 2].clip(fillet - 2, 2 - fillet)]
    )
    distances = np.linalg.norm(out, axis=1)
    assert abs(distances - fillet).max() < 4e-4 * math.dist(*mesh.bounds)
    cosines = (out * normals).sum(1) / distances / np.linalg.norm(normals, axis=1)
    assert cosines.min() > math.cos(0.2)
    assert not len(dihedrals_of(mesh).borders)


@pytest.mark.parametrize("depth", range(10, 70, 5))
def test_fillets_of_two_sizes_that_meet_leave_no_crack(depth):
    def at(x, z):
        return gp_Pnt(16 + x, 0, z)

    half, wire = math.sqrt(0.5), BRepBuilderAPI_MakeWire()
    arcs = (
        [(0.5, -0.5), (half / 2, half / 2 - 0.5), (0, 0)],
        [(0, 0), (-2 * half, 2 * half - 2), (-2, -2)],
    )
    for arc in arcs:
        curve = GC_MakeArcOfCircle(*(at(*point) for point in arc)).Value()
        wire.Add(BRepBuilderAPI_MakeEdge(curve).Edge())
    for a, b in ((-2, -2), (0.5, -depth)), ((0.5, -depth), (0.5, -0.5)):
        wire.Add(BRepBuilderAPI_MakeEdge(at(*a), at(*b)).Edge())
    profile = BRepBuilderAPI_MakeFace(wire.Wire()).Face()
    mesh = rz.load(BRepPrimAPI_MakeRevol(profile, gp_Ax1(gp_Pnt(), gp_Dir(0, 0, 1))).Shape())
    assert not len(dihedrals_of(mesh).borders)
