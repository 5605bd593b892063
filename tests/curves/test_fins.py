"""A convex solid has no silhouette but its outline, however a mesher has cut its fillets."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.curves import surface
from rasterizer.curves.fins import fins_of

QUICK = settings(max_examples=15, derandomize=True, deadline=None, database=None)
SIZE, STYLE = (1200, 900), rz.Style(edges="silhouette")
ANGLES = st.integers(0, 359), st.sampled_from([0, 10, 25, 40, 90, -30])
LENSES = st.sampled_from([rz.Perspective(), rz.Orthographic()])


@pytest.fixture(scope="module")
def puck(tmp_path_factory):
    """As FreeCAD and CadQuery export it."""
    pytest.importorskip("OCP")
    from OCP.BRepMesh import BRepMesh_IncrementalMesh
    from OCP.StlAPI import StlAPI_Writer

    from examples.make_flange import filleted, turned

    solid = filleted(turned([(25, 0), (25, 4)]), 1, lambda x, y, z: z != 2)
    BRepMesh_IncrementalMesh(solid, 0.015, False, 0.3)
    StlAPI_Writer().Write(solid, str(path := tmp_path_factory.mktemp("fins") / "puck.stl"))
    return rz.load(path)


def drawn(subject, view, *, ticks=False):
    with pytest.MonkeyPatch.context() as patch:
        if ticks:
            patch.setattr(surface, "without_ticks", lambda mesh, outline, *_: outline)
        return shapely.multilinestrings(rz.trace(subject, view, STYLE, size=SIZE).visible)


def shadow(mesh, view):
    """Its area in the picture, from its triangles alone."""
    points = view.fit(mesh, SIZE).project(mesh.vertices, SIZE)
    return shapely.multipoints(points).convex_hull


def test_a_filleted_disc_has_no_ticks(puck):
    before = after = 0
    for azimuth in range(0, 360, 40):
        view = rz.View(azimuth=azimuth, elevation=25)
        within = shadow(puck, view).buffer(-2)
        before += (drawn(puck, view, ticks=True) & within).length
        after += (drawn(puck, view) & within).length
    assert before > 200 and after < before / 20


@QUICK
@given(*ANGLES, LENSES)
def test_its_outline_has_no_gap(puck, azimuth, elevation, lens):
    view = rz.View(azimuth=azimuth, elevation=elevation, lens=lens)
    assert (shadow(puck, view).exterior - drawn(puck, view).buffer(1)).length == 0


def test_copies_and_many_small_meshes_lose_the_ticks_that_each_would_alone(puck, monkeypatch):
    monkeypatch.setattr("rasterizer.curves.assemblies._MOST_CORNERS", 1 << 30)
    meshes = [puck] * 3 + [rz.Mesh(puck.vertices, puck.corners.reshape(-1, 3)) for _ in range(8)]
    objects = [
        rz.Object(mesh, position=(60 * k, 0, 0), rotation=(0, 0, 50 * k))
        for k, mesh in enumerate(meshes)
    ]
    camera = rz.View("front", elevation=25, up="z").fit(rz.Scene(objects), SIZE)
    together = drawn(rz.Scene(objects), camera).length
    assert together == pytest.approx(sum(drawn(each, camera).length for each in objects), abs=0.5)
    assert together < drawn(rz.Scene(objects), camera, ticks=True).length - 10


def test_a_post_among_fins_keeps_its_sides_against_the_plate_behind():
    turns = np.arange(16) * np.pi / 8
    circle = np.column_stack([np.cos(turns), 0 * turns, np.sin(turns)])
    profile = (9, 0), (1.02, 0), (1.01, 0.01), (1, 0), (1, 0.5)  # A ridge round its foot.
    index = np.pad(np.arange(80).reshape(5, 16), [(0, 0), (0, 1)], "wrap")
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    vertices = np.vstack([circle * radius + (0, height, 0) for radius, height in profile])
    vertices[32:48:2, 1] = 0.002
    post = rz.Mesh(vertices, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))
    view = rz.View(azimuth=5, elevation=40, lens=rz.Orthographic(height=9))
    assert fins_of(post) is not None
    x, y = np.diff(rz.trace(post, view, STYLE, size=SIZE).visible, axis=1)[:, 0].T
    assert abs(y[abs(x) < 1e-6]).sum() == pytest.approx(2 * 50 * np.cos(np.radians(40)), abs=3)
