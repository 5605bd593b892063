import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterizer import Mesh
from rasterizer.mesh.precision import precision_of

CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def printed(points, form):
    return np.array([[float(form % value) for value in row] for row in points])


ROUNDINGS = {
    "float32": lambda points: points.astype(np.float32),
    "six digits": lambda points: printed(points, "%.6g"),
    "seven digits": lambda points: printed(points, "%e"),
    "three decimals": lambda points: printed(points, "%.3f"),
    "float32 with six decimals": lambda points: printed(points.astype(np.float32), "%f"),
    "six digits in float32 with six decimals": lambda points: printed(
        printed(points, "%.6g").astype(np.float32), "%f"
    ),
    "six digits in float32": lambda points: printed(points, "%.6g").astype(np.float32),
}


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(ROUNDINGS)), st.sampled_from([0, 30, 500]), st.integers(0, 99))
def test_the_precision_bounds_the_real_error_closely(rounding, offset, seed):
    true = np.random.default_rng(seed).uniform(-9, 9, (300, 3)) + offset
    rounded = ROUNDINGS[rounding](true)
    error = abs(rounded - true).max()
    assert error <= precision_of(Mesh(rounded, np.arange(300).reshape(-1, 3))) <= 3 * error


def test_doubles_are_precise():
    points = np.random.default_rng(0).uniform(-9, 9, (300, 3))
    assert precision_of(Mesh(points, np.arange(300).reshape(-1, 3))) < 1e-14


@pytest.mark.parametrize("size", [(1, 2, 3), (2000, 1000, 0.1), (2, 1.2, 0.0001), (12.7, 3.3, 8.1)])
@pytest.mark.parametrize("offset", [0, 100_000])
def test_typed_sizes_are_exact(size, offset):
    assert precision_of(Mesh(printed(CORNERS * size + offset, "%.4f"), SIDES)) < 1e-9


def test_a_thin_wall_in_float32_is_far_thicker_than_the_precision():
    assert precision_of(Mesh((CORNERS * (2000, 1000, 0.1)).astype(np.float32), SIDES)) < 2e-4


def test_a_slanted_shape_on_a_designers_grid_is_exact():
    points = np.random.default_rng(0).integers(0, 200, (300, 3)) / 10
    assert precision_of(Mesh(points, np.arange(300).reshape(-1, 3))) < 1e-12


def test_a_turned_wall_in_millimetres_is_rounded():
    along = np.array([0, 20, 0.7, 1.8, 3.2, 4.3])
    points = [(s * 3**0.5 / 2, y, -s / 2) for s in along for y in (0, 2.5)]
    faces = np.array([0, 2, 3, 1]) + np.array([[0], [4], [8]])
    assert precision_of(Mesh(np.round(points, 3), faces)) == pytest.approx(0.0005)


def test_dots_and_the_origin_have_a_precision():
    assert precision_of(Mesh([(0, 0, 0)])) == 0
    assert precision_of(Mesh([(1, 2, 3)])) < 1e-14


def test_whole_numbers_far_from_the_origin_are_exact_though_they_fit_float32():
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1 + 1e7
    assert precision_of(Mesh(corners, [[0, 1, 3, 2], [4, 5, 7, 6], [0, 3, 5, 5]])) < 1e-8
