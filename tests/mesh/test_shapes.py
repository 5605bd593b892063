"""The built-in shapes and the bundled models."""

from collections import Counter

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.readers.load import bundled_models


def volume(mesh):
    return np.linalg.det(mesh.vertices[triangles_of(mesh)]).sum() / 6


def segments(mesh):
    return {frozenset(map(tuple, ends)) for ends in mesh.vertices[mesh.edges].tolist()}


def test_box():
    box = rz.box((100, 200, 400))
    assert box.bounds.tolist() == [[-50, -100, -200], [50, 100, 200]]
    assert (len(box.edges), box.face_count) == (12, 6)
    assert volume(box) == pytest.approx(100 * 200 * 400)
    assert segments(rz.box(2)) == segments(rz.load("cube"))
    assert len(rz.box((2, 2, 0)).edges) == 4


def test_the_y_up_ground():
    grid = rz.grid(64, 16, level=-0.2)
    marks = -32, -16, 0, 16, 32
    along_x = {frozenset([(-32, -0.2, k), (32, -0.2, k)]) for k in marks}
    along_z = {frozenset([(k, -0.2, -32), (k, -0.2, 32)]) for k in marks}
    assert segments(grid) == along_x | along_z
    assert (grid.up, grid.face_count) == ("y", 0)


def test_the_z_up_ground():
    grid = rz.grid(20, up="z", level=-1.1)
    assert grid.bounds.tolist() == [[-10, -10, -1.1], [10, 10, -1.1]]
    assert (grid.up, len(grid.edges)) == ("z", 42)


def test_a_grid_on_a_slope():
    grid = rz.grid((4, 2), up=(3, 4, 0), level=2)
    assert grid.vertices @ (0.6, 0.8, 0) == pytest.approx(2)
    lengths = np.linalg.norm(np.diff(grid.vertices[grid.edges], axis=1), axis=2).ravel()
    assert sorted(lengths) == pytest.approx([2] * 5 + [4] * 3)


@pytest.mark.parametrize(
    ("size", "step", "marks"),
    [(5, 2, [-2.5, -2, 0, 2, 2.5]), (1, 9, [-0.5, 0, 0.5]), (4.2, 0.3, np.arange(-7, 8) * 0.3)],
)
def test_a_grid_has_a_rim_and_a_line_through_the_origin(size, step, marks):
    assert np.unique(rz.grid(size, step).vertices[:, 0]) == pytest.approx(marks)


def test_axes():
    tips = (32, 0, 0), (0, 32, 0), (0, 0, 32)
    assert segments(rz.axes(32)) == {frozenset([(0, 0, 0), tip]) for tip in tips}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rz.box(0), "size must be above 0"),
        (lambda: rz.box((1, -1, 1)), "size must be from 0"),
        (lambda: rz.box((1, 2)), "size must be 3 numbers"),
        (lambda: rz.box("big"), "size must be a finite number"),
        (lambda: rz.grid(10, 0), "step must be above 0"),
        (lambda: rz.grid(1e50, 1e-50), "past the limit"),
        (lambda: rz.grid(up="w"), "up must be"),
        (lambda: rz.axes(float("nan")), "length must be a finite number"),
    ],
)
def test_bad_shapes(make, message):
    with pytest.raises(rz.RasterizerError, match=message):
        make()


def test_the_ship_has_36_edges():
    assert len(rz.load("ship").edges) == 36


@pytest.mark.parametrize("name", bundled_models())
def test_bundled_models_are_closed_and_wound_outward(name):
    mesh = rz.load(name)
    faces = np.split(mesh.corners, mesh.face_starts[1:-1])
    sides = Counter(side for face in faces for side in zip(face, np.roll(face, -1), strict=True))
    assert all(count == sides[b, a] == 1 for (a, b), count in sides.items())
    assert all(volume(mesh.select(part)) > 0 for part in mesh.parts)
    assert mesh.parts
