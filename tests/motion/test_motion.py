"""Turntables and keyframed paths."""

import math
import pickle
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer import CameraPath, Keyframe

CAMERA = rz.Camera((0, 3, 10), lens=rz.Perspective(40, near=0.5), stage=(0.5, 0.7))
SQUARE = [Keyframe(t, eye) for t, eye in enumerate([(0, 1, 5), (5, 1, 0), (0, 1, -5), (-5, 1, 0)])]


def at(motion, seconds, camera=CAMERA):
    return motion.pose(None, camera, seconds)[1]


def speed(path, seconds, step):
    return np.subtract(at(path, seconds + step).eye, at(path, seconds).eye) / step


@st.composite
def paths(draw):
    count = draw(st.integers(2, 6))
    times = accumulate(draw(st.floats(0.1, 5)) for _ in range(count))
    eyes = st.tuples(st.integers(-50, 50), st.integers(-50, 50), st.integers(1, 50))
    keys = [Keyframe(time, draw(eyes), fov=draw(st.integers(1, 179))) for time in times]
    return CameraPath(keys, loop=draw(st.booleans()))


def test_a_turntable_looks_like_a_spin_about_the_up_axis():
    point, size = (2.0, 1.0, 0.5), (800, 600)
    for seconds in (0, 0.3, 1, 2.5):
        angle = math.radians(90 * seconds)
        cos, sin = math.cos(angle), math.sin(angle)
        spun = (2 * cos + 0.5 * sin, 1, 0.5 * cos - 2 * sin)
        seen = at(rz.Turntable(4), seconds).project(point, size)
        assert seen == pytest.approx(CAMERA.project(spun, size))


def test_a_turntables_frames_do_not_depend_on_the_frame_rate():
    for n in range(72):
        assert len({at(rz.Turntable(72 / fps), n / fps) for fps in (7, 24, 29.97, 30)}) == 1


@given(paths())
def test_a_path_passes_through_its_keyframes(path):
    for key in path.keyframes:
        camera = at(path, key.time)
        assert (*camera.eye, camera.lens.fov) == pytest.approx((*key.eye, key.fov))


@given(paths())
def test_a_path_never_overshoots_or_turns_back_between_keyframes(path):
    for start, end in pairwise(path.keyframes):
        cameras = [at(path, time) for time in np.linspace(start.time, end.time, 12)]
        values = np.array([(*camera.eye, camera.lens.fov) for camera in cameras])
        change = np.diff(values, axis=0)
        assert np.abs(change).sum(0) == pytest.approx(np.abs(values[-1] - values[0]), abs=1e-9)


@given(paths())
def test_speed_has_no_jump_at_any_keyframe(path):
    for key in path.keyframes:
        assert speed(path, key.time, 1e-7) == pytest.approx(speed(path, key.time, -1e-7), abs=0.05)


def test_even_keyframes_on_a_line_give_an_even_speed_at_any_spacing():
    path = CameraPath([Keyframe(t, (2 * t, 0, 5)) for t in (0, 1, 1.5, 4, 5)])
    for seconds in (1.2, 1.5, 3):
        assert at(path, seconds).eye == pytest.approx((2 * seconds, 0, 5))


def test_an_open_path_eases_and_holds_its_ends():
    path = CameraPath([Keyframe(1, (0, 0, 5)), Keyframe(3, (32, 0, 5))])
    assert (path.duration, path.loops) == (3, False)
    assert [at(path, t).eye[0] for t in (0, 1, 1.5, 2, 3, 9)] == [0, 0, 5, 16, 32, 32]


def test_a_loop_closes_itself_whether_or_not_the_first_keyframe_is_repeated():
    closed = CameraPath([*SQUARE, Keyframe(4, SQUARE[0].eye)], loop=True)
    left_open = CameraPath(SQUARE, loop=True)
    assert closed.duration == left_open.duration == 4
    for seconds in (0, 0.25, 3.5):
        assert at(closed, seconds) == at(left_open, seconds) == at(closed, seconds + 8)
    assert speed(closed, 0, 1e-6) == pytest.approx((5, 0, 0), abs=1e-3)


def test_what_is_left_out_carries_on_from_before():
    path = CameraPath([Keyframe(0), Keyframe(2, target=(4, 0, 0), fov=60), Keyframe(3, (1, 1, 1))])
    assert at(path, 0) == CAMERA
    assert (at(path, 1).eye, at(path, 1).target, at(path, 1).lens.fov) == (
        (0, 3, 10),
        (2, 0, 0),
        50,
    )
    end = at(path, 3)
    assert (end.target, end.lens, end.stage) == (
        (4, 0, 0),
        rz.Perspective(60, near=0.5),
        (0.5, 0.7),
    )


def test_flying_through_the_target_while_turning_over_still_gives_a_camera():
    path = CameraPath([Keyframe(0, (0, 0, 5), up="y"), Keyframe(2, (0, 0, -5), up="-y")])
    assert at(path, 1).axes == at(path, 0).axes


def test_only_a_fov_needs_a_perspective_lens():
    parallel = rz.Camera((0, 0, 1), lens=rz.Orthographic(3))
    assert at(CameraPath(SQUARE), 1, parallel).lens == parallel.lens
    with pytest.raises(rz.RasterizerError, match="fov needs a perspective lens"):
        at(CameraPath([Keyframe(0), Keyframe(1, fov=20)]), 0, parallel)


@pytest.mark.parametrize("motion", [rz.Turntable(3), CameraPath(SQUARE, loop=True)])
def test_motions_travel_to_other_processes(motion):
    assert isinstance(motion, rz.Motion)
    copy = pickle.loads(pickle.dumps(motion))
    assert (repr(copy), at(copy, 1.3)) == (repr(motion), at(motion, 1.3))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rz.Turntable(0), "seconds must be above 0"),
        (lambda: Keyframe(-1), "time must be from 0"),
        (lambda: Keyframe(0, (1, 2)), "eye must be 3 numbers"),
        (lambda: Keyframe(0, (1, 2, 3), (1, 2, 3)), "looks nowhere"),
        (lambda: Keyframe(0, fov=180), "fov must be between"),
        (lambda: CameraPath(SQUARE[:1]), "at least two keyframes"),
        (lambda: CameraPath(SQUARE[::-1]), "must rise, but 2 follows 3"),
    ],
)
def test_bad_motions_are_refused(make, cause):
    with pytest.raises(rz.RasterizerError, match=cause):
        make()
