"""The portable trigonometry and vectors, against the C library and numpy."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from rasterizer import transform as tf

angles = st.floats(-1e4, 1e4)
vectors = st.tuples(*[st.floats(-100, 100)] * 3).filter(lambda v: math.hypot(*v) > 1e-3)


@given(st.floats(-1e12, 1e12))
def test_sine_and_cosine(degrees):
    radians = math.radians(math.remainder(degrees, 360))
    assert tf.sin_cos(degrees) == approx((math.sin(radians), math.cos(radians)), abs=6e-16)


@pytest.mark.parametrize("degrees", [1e17, -3e22, 1e100])
def test_a_huge_angle_is_still_its_remainder(degrees):
    assert tf.sin_cos(degrees) == tf.sin_cos(math.fmod(degrees, 360))


def test_quarter_turns_are_exact():
    for quarter in range(-9, 10):
        assert tf.sin_cos(90.0 * quarter) == [(0, 1), (1, 0), (0, -1), (-1, 0)][quarter % 4]


def test_an_array_gives_the_bits_of_its_numbers():
    degrees = np.random.default_rng(1).uniform(-800, 800, 200)
    assert np.transpose(tf.sin_cos(degrees)).tolist() == [
        list(tf.sin_cos(angle)) for angle in degrees.tolist()
    ]


@given(st.floats(-89, 89))
def test_tangent(degrees):
    assert tf.tan(degrees) == approx(math.tan(math.radians(degrees)), rel=1e-13)


@given(st.floats(-1e100, 1e100), st.floats(-1e100, 1e100))
def test_atan2(y, x):
    assert tf.atan2(y, x) == approx(math.degrees(math.atan2(y + 0.0, x + 0.0)), abs=1e-13)


@given(vectors, st.sampled_from([1e-250, 1e-120, 1.0, 1e120, 1e250]))
def test_length_and_unit_at_any_scale(vector, scale):
    scaled = tf.scaled(vector, scale)
    assert tf.length(scaled) == approx(math.hypot(*scaled), rel=1e-15, abs=0)
    assert tf.unit(scaled) == approx(np.divide(vector, math.hypot(*vector)))


@given(vectors, vectors)
def test_products(a, b):
    assert tf.dot(a, b) == approx(np.dot(a, b), abs=1e-10)
    assert tf.cross(a, b) == approx(np.cross(a, b), abs=1e-10)


def test_turning_is_anticlockwise_from_the_tip_of_the_axis():
    assert tf.turned((1, 0, 5), (0, 0, 1), 90.0) == (0, 1, 5)
    assert tf.turned((1, 0, 0), tf.unit((1, 1, 1)), 120.0) == approx((0, 1, 0))


@given(angles, angles, angles, vectors)
def test_a_rotation_turns_about_x_then_y_then_z(x, y, z, vector):
    matrix = tf.rotation_matrices(np.array([[x, y, z]]))[0]
    point = vector
    for axis, degrees in zip(((1, 0, 0), (0, 1, 0), (0, 0, 1)), (x, y, z), strict=True):
        point = tf.turned(point, axis, degrees)
    assert matrix @ vector == approx(point, abs=1e-11)


def test_ground_axes():
    assert tf.ground_axes((0, 1, 0)) == ((1, 0, 0), (0, 0, 1))
    assert tf.ground_axes((0, 0, 1)) == ((1, 0, 0), (0, -1, 0))


@given(vectors)
def test_yaw_and_pitch_follow_their_formula(toward):
    x, y, z = toward
    assume(abs(x) > 1e-9)
    expected = np.degrees([math.atan2(x, z), -math.atan2(y, math.hypot(x, z))])
    assert tf.yaw_pitch(toward, (0, 1, 0)) == approx(expected)


@given(st.floats(-179, 179), st.floats(-89, 89), vectors)
def test_yaw_and_pitch_come_back_under_any_up_axis(yaw, pitch, up):
    toward = tf.direction(yaw, pitch, tf.unit(up))
    assert tf.length(toward) == approx(1)
    assert tf.yaw_pitch(toward, tf.unit(up)) == approx((yaw, pitch), abs=1e-9)
