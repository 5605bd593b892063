"""The first-person and orbit controllers, against numbers worked out by hand."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import rasterizer as rz
from rasterizer.motion.orbit import Gesture, orbit

FREE = rz.FirstPerson()
FENCED = rz.FirstPerson(height=5, ground=(-32, 32, -16, 16))
Y_UP, Z_UP = rz.Pilot(), rz.Pilot(up="z")
SIZE = (800, 600)


def run(controller, pilot, seconds, fps, keys="", mouse=(0, 0)):
    frames = round(seconds * fps)
    for _ in range(frames):
        pilot = controller.step(pilot, rz.Input(keys, mouse=np.divide(mouse, frames)), 1 / fps)
    return pilot


def test_starts_looking_down_minus_z():
    assert Y_UP.direction == (0, 0, -1)
    assert Y_UP.camera().axes == ((1, 0, 0), (0, 1, 0), (0, 0, -1))
    assert Z_UP.camera().axes == ((1, 0, 0), (0, 0, 1), (0, 1, 0))


@pytest.mark.parametrize("pilot", [Y_UP, Z_UP])
def test_mouse_turns_a_quarter_and_an_eighth_of_a_degree_a_pixel(pilot):
    assert FREE.step(pilot, rz.Input(mouse=(360, 0)), 0.1).direction == (1, 0, 0)
    raised = FREE.step(pilot, rz.Input(mouse=(0, -240)), 0.1)
    assert np.dot(raised.direction, pilot.up) == approx(math.sin(math.radians(30)))


@pytest.mark.parametrize("pilot", [Y_UP, Z_UP])
@pytest.mark.parametrize("sign", [-1, 1])
def test_pitch_stops_at_the_poles_and_keeps_the_heading(pilot, sign):
    pole = FREE.step(pilot, rz.Input(mouse=(360, sign * 5000)), 0.1)
    assert pole.direction == approx(np.multiply(pilot.up, -sign))
    assert pole.camera().axes[0] == approx(np.negative(pilot.direction))
    assert FREE.step(pole, rz.Input(mouse=(0, -sign * 8)), 0.1).pitch == sign * 89


@given(st.floats(-1e4, 1e4), st.floats(-1e3, 1e3), st.sampled_from([Y_UP, Z_UP]))
def test_direction_is_a_unit_vector_and_a_camera_gives_the_pilot_back(across, down, start):
    pilot = FREE.step(start, rz.Input(mouse=(across, down)), 0)
    assert math.hypot(*pilot.direction) == approx(1, abs=1e-14)
    again = rz.Pilot.behind(pilot.camera(), pilot.up)
    assert (*again.direction, *again.right) == approx((*pilot.direction, *pilot.right), abs=1e-8)


@pytest.mark.parametrize("fps", [1, 7, 144])
@pytest.mark.parametrize(
    ("keys", "end"),
    [
        *[(key, (0, 0, -10)) for key in ("w", "up", "W up")],
        *[(key, (0, 0, 10)) for key in ("s", "down")],
        *[(key, (-10, 0, 0)) for key in ("a", "left")],
        *[(key, (10, 0, 0)) for key in ("d", "right")],
        ("w+d", (math.sqrt(50), 0, -math.sqrt(50))),
        ("w, s", (0, 0, 0)),
    ],
)
def test_keys_move_ten_units_a_second(keys, end, fps):
    assert run(FREE, Y_UP, 1, fps, keys).position == approx(end)


@pytest.mark.parametrize("fps", [1, 7, 144])
def test_turning_while_moving_follows_the_circle(fps):
    radius = 10 / (math.pi / 2)
    end = run(FREE, Y_UP, 1, fps, "w", (360, 0))
    assert end.position == approx((radius, 0, -radius), abs=1e-4)


@settings(max_examples=15)
@given(
    st.sets(st.sampled_from(["w", "a", "s", "d", "space", "shift"])),
    st.tuples(st.integers(-900, 900), st.integers(-900, 900)),
    st.sampled_from([FREE, rz.FirstPerson(height=5, ground=(-2, 3, -4, 1))]),
)
def test_frame_rate_changes_nothing_even_at_stops_and_borders(keys, mouse, controller):
    slow, fast = (run(controller, Y_UP, 1, fps, keys, mouse) for fps in (2, 120))
    assert slow.direction == approx(fast.direction)
    assert slow.position == approx(fast.position, abs=0.05)


def test_flying_follows_the_view_and_walking_ignores_the_pitch():
    down = replace(Z_UP, pitch=30)
    assert run(FREE, down, 1, 5, "w").position == approx((0, math.sqrt(75), -5))
    for pitch in (-90, 30, 90):
        walked = run(rz.FirstPerson(walk=True), replace(Z_UP, pitch=pitch), 1, 5, "w")
        assert walked.position == approx((0, 10, 0))


def test_space_rises_and_shift_sinks():
    assert run(FREE, replace(Z_UP, pitch=40), 1, 5, "space").position == approx((0, 0, 10))
    assert run(FREE, replace(Z_UP, pitch=40), 1, 5, "shift").position == approx((0, 0, -10))


def test_held_height_costs_no_speed():
    assert run(FENCED, replace(Y_UP, pitch=-60), 1, 5, "w space").position == approx((0, 5, -10))


def test_the_eye_slides_along_the_border_into_the_corner():
    assert run(FENCED, Y_UP, 3, 5, "w d").position == approx((3 * math.sqrt(50), 5, -16))
    assert run(FENCED, Y_UP, 9, 5, "w d").position == (32, 5, -16)


@pytest.mark.parametrize(
    ("start", "inside", "border"),
    [
        ((40, 3), False, (32, 3)),
        ((-40, 20), False, (-32, 16)),
        ((32, 0), True, (32, 0)),
        ((-30, 3), True, (-32, 3)),
        ((20, -10), True, (20, -16)),
    ],
)
@pytest.mark.parametrize(("up", "axis"), [("y", 1), ("z", 2)])
def test_inside_and_nearest_border(start, inside, border, up, axis):
    pilot = rz.Pilot(np.insert(start, axis, 99), up=up)
    assert FENCED.inside(pilot) is inside
    assert FENCED.to_border(pilot).position == tuple(np.insert(border, axis, 99))


def test_a_click_fires_a_blue_square_from_the_eye_along_the_view():
    steps = [(1, rz.Input(mouse=(360, 0))), (1, rz.Input("s", fire=True))]
    flight = pickle.loads(pickle.dumps(rz.ScriptedFlight(steps, FENCED)))
    world = rz.Scene([rz.Mesh([(0, 0, 0)])])
    start = rz.Camera((0, 0, 0), (0, 0, -1), lens=rz.Perspective(90))
    assert flight.duration == 2
    assert flight.pose(world, start, 0.9)[0] is flight.pose(world, start, 11)[0] is world

    scene, camera = flight.pose(world, start, 1.5)
    square = scene.objects[1]
    assert camera.eye == approx((-5, 5, 0))
    assert camera.lens == start.lens
    assert (square.color, len(square.mesh.edges)) == ((0, 0, 255, 255), 4)
    assert square.mesh.bounds == approx(np.array([(10, 4, -1), (10, 6, 1)]))
    # 15 units off, a unit is 300 / 15 pixels.
    pixels = rz.render(scene, camera, rz.Style(width=3), size=SIZE).pixels
    assert pixels[300, [380, 400, 420], :3].tolist() == [[0, 0, 255], [0, 0, 0], [0, 0, 255]]


def test_a_script_gives_the_same_pilot_as_playing_it_frame_by_frame():
    flight = rz.ScriptedFlight([(1, rz.Input("w")), (2, rz.Input("d", mouse=(400, 80)))])
    played = run(FREE, run(FREE, Y_UP, 1, 30, "w"), 1, 30, "d", (200, 40))
    pilot = flight.pilot_at(Y_UP.camera(), 2)
    assert (*pilot.position, pilot.yaw, pilot.pitch) == approx((*played.position, 130, 5), abs=1e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rz.Input("wd"), "one of w, up, s"),
        (lambda: rz.FirstPerson(speed=0), "speed must be above 0"),
        (lambda: rz.FirstPerson(ground=(5, -5, 0, 1)), "low, high"),
        (lambda: rz.FirstPerson(shot_color="bleu"), "shot_color"),
        (lambda: FREE.step(Y_UP, rz.Input(), -1), "seconds"),
        (lambda: rz.ScriptedFlight([]), "some time"),
        (lambda: rz.ScriptedFlight([(1, "w")]), "Input"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(rz.RasterizerError, match=message):
        make()


def test_orbit_carries_the_eye_round_the_target_and_stops_overhead():
    camera, up = rz.Camera((1, 2, 13), (1, 2, 3)), (0, 1, 0)
    assert orbit(camera, Gesture(), SIZE, up) is camera
    assert orbit(camera, Gesture(turn=(225, 0)), SIZE, up).eye == approx((-9, 2, 3))
    overhead = orbit(camera, Gesture(turn=(225, 999)), SIZE, up)
    assert (*overhead.eye, *overhead.axes[0]) == approx((1, 12, 3, 0, 0, 1))
    assert orbit(overhead, Gesture(turn=(0, -225)), SIZE, up).eye == approx((-9, 2, 3))


@pytest.mark.parametrize("lens", [rz.Perspective(50), rz.Orthographic(), rz.Oblique(4)])
def test_the_target_follows_a_pan_and_a_notch_enlarges_by_a_seventh(lens):
    camera, up = rz.Camera((4, 5, 6), (1, 1, 1), lens=lens), (0, 1, 0)
    panned = orbit(camera, Gesture(pan=(30, -20)), SIZE, up)
    assert panned.project([(1, 1, 1)], SIZE)[0] == approx((430, 280))
    closer = orbit(panned, Gesture(zoom=1), SIZE, up)
    assert closer.project([(1, 1, 1)], SIZE)[0] == approx((400 + 30 * 8 / 7, 300 - 20 * 8 / 7))
    back = orbit(closer, Gesture(zoom=-1), SIZE, up)
    assert back.project([(1, 1, 1)], SIZE)[0] == approx((430, 280))
