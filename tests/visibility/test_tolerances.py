"""Lines on rounded faces show, and thin precise walls hide, whatever else is in the scene."""

import numpy as np
import pytest
import solids
from raycast import SIZE

import rasterizer as rz
from rasterizer.transform import rotation_matrices

ROUNDINGS = {
    "millimetres": lambda v: np.round(v, 3),
    "centimetres": lambda v: np.round(v, 2),
    "six digits, off the origin": lambda v: np.char.mod("%.6g", v + 300).astype(float),
    "float32, far off": lambda v: (v + np.array([4e4, -2e4, 9e3])).astype(np.float32),
}


def length(spans):
    return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()


def facade(seed, cells=2):
    """A turned wall of 20 x 10, and 40 windows in its plane, as two (vertices, faces)."""
    rng = np.random.default_rng(seed)
    turn = rotation_matrices(rng.uniform(10, 80, (1, 3)))[0]
    x, y = np.mgrid[0 : 20 : cells * 1j, 0 : 10 : cells * 1j]
    wall, faces = solids.sheet(np.stack([x, y, 0 * x], -1))
    pane = np.array([(0, 0, 0), (1.1, 0, 0), (1.1, 1.4, 0), (0, 1.4, 0)])
    panes = [pane + np.array([0.7 + 1.9 * i, 0.8 + 2.3 * j, 0]) for i, j in np.ndindex(10, 4)]
    windows = np.concatenate(panes) @ turn.T, np.arange(160).reshape(-1, 4).tolist()
    return (wall @ turn.T, faces), windows


def views(seed):
    rng = np.random.default_rng(seed)
    for zoom in 1, 1, 8, 60:
        for lens in rz.Orthographic(), rz.Perspective(rng.uniform(20, 90)):
            angles = {"azimuth": rng.uniform(0, 360), "elevation": rng.uniform(-80, 80)}
            yield rz.View(**angles, lens=lens, zoom=zoom)


@pytest.mark.parametrize("cells", [2, 25])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_flush_windows_show_however_a_file_rounds_them(rounding, cells):
    for seed in range(3):
        vertices, faces = solids.together(*facade(seed, cells))
        mesh = rz.Mesh(ROUNDINGS[rounding](vertices), faces)
        for view in views(seed):
            assert not len(rz.trace(mesh, view, size=SIZE).hidden)


@pytest.mark.parametrize("rounded", [0, 1], ids=["wall", "windows"])
@pytest.mark.parametrize("scale", [1, 1000])
def test_the_coarser_of_a_face_and_a_line_decides(rounded, scale):
    parts = [
        rz.Mesh(np.round(vertices, 3) if part == rounded else vertices, faces)
        for part, (vertices, faces) in enumerate(facade(5))
    ]
    scene = rz.Scene([rz.Object(rz.Scene(parts), scale=scale, rotation=(5, 50, 20))])
    for view in views(1):
        assert not len(rz.trace(scene, view, size=SIZE).hidden)


def test_the_windows_of_a_real_file_show(corpus):
    mesh = rz.load(corpus / "faults" / "flush_windows.obj")
    for view in None, *views(0):
        assert not len(rz.trace(mesh, view).hidden)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("company", ["alone", "a rounded mesh", "a huge mesh"])
def test_a_thin_wall_in_a_precise_file_hides_what_is_behind_it(precision, company):
    """A square lies 0.1 mm behind a plate of 2 m."""
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    turn = rotation_matrices(np.array([(12.0, 17, 23)]))[0]
    vertices = np.concatenate([1000 * square, 700 * square - (0, 0, 0.1)]) @ turn.T
    parts = [rz.Mesh(vertices.astype(precision), [[0, 1, 2, 3], [4, 5, 6, 7]])]
    if company != "alone":
        other, faces = solids.together(*facade(0))
        other = rz.Mesh(np.round(other, 2) if company == "a rounded mesh" else other * 100, faces)
        parts.append(rz.Object(other, scale=100, position=(0, 0, 1e6)))
    for azimuth in -20, 0, 40:
        camera = rz.View(azimuth=azimuth, elevation=10).fit(parts[0], SIZE)
        drawing = rz.trace(rz.Scene(parts), camera, size=SIZE)
        assert (len(drawing.visible), len(drawing.hidden)) == (4, 4)


def test_a_rounded_solid_still_hides_its_far_side_in_a_close_up():
    vertices, faces = solids.torus(90, 40)
    precise, rounded = rz.Mesh(vertices, faces), rz.Mesh(np.round(vertices, 3), faces)
    for view in list(views(2))[:6]:
        camera = view.fit(precise, SIZE)
        expected, found = (
            length(rz.trace(m, camera, size=SIZE).visible) for m in (precise, rounded)
        )
        assert found == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("edges", ["all", "silhouette"])
@pytest.mark.parametrize("zoom", [1, 0.05])
def test_a_model_keeps_its_lines_in_a_scene_a_thousand_times_its_size(edges, zoom):
    model, style = rz.Mesh(*solids.torus(300, 120)), rz.Style(edges=edges)
    scene = rz.Scene([model, rz.Object(rz.box(3000), position=(0, -5000, 0))])
    camera = rz.View(elevation=-25, lens=rz.Perspective(30), zoom=zoom).fit(model, SIZE)
    alone, among = (rz.trace(s, camera, style, size=SIZE).visible for s in (model, scene))
    assert length(among) == pytest.approx(length(alone), rel=2e-3)
