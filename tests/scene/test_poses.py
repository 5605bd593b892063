"""Matrices, rotations, pivots, groups and looks, against plain matrix arithmetic."""

import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.scene.packing import Packing

SIZE = (320, 240)
SHIP = rz.load("ship")
CAMERA = rz.Camera((30, 20, 60), lens=rz.Perspective(60))
seeds = st.integers(0, 2**32)


def turn(degrees):
    x, y, z = (cv2.Rodrigues(np.radians(axis))[0] for axis in np.diag(np.array(degrees, float)))
    return z @ y @ x


def by(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def random_matrix(random):
    matrix = np.identity(4)
    matrix[:3] += random.uniform(-0.3, 0.3, (3, 4))
    return matrix @ np.diag([random.choice([-1, 1]), 1, 1, 1])


def drawn(subject, edges="all"):
    """The middles of the visible spans, in no order that depends on the objects'."""
    spans = rz.trace(subject, CAMERA, rz.Style(edges=edges), size=SIZE).visible
    return np.sort(spans.mean(axis=1), axis=0)


def ship_at(points):
    return rz.Mesh(points, SHIP.faces)


@settings(max_examples=25)
@given(seeds, st.sampled_from(["all", "silhouette"]))
def test_a_matrix_is_applied_as_it_is(seed, edges):
    matrix = random_matrix(np.random.default_rng(seed))
    expected = drawn(ship_at(by(matrix, SHIP.vertices)), edges)
    np.testing.assert_allclose(drawn(rz.Object(SHIP, matrix=matrix), edges), expected, atol=1e-6)


@settings(max_examples=25)
@given(seeds, st.floats(0, 2))
def test_nested_objects_compose(seed, seconds):
    random, subject, points = np.random.default_rng(seed), SHIP, SHIP.vertices
    for level in range(3):
        matrix, scale = random_matrix(random), random.uniform(0.7, 1.3, 3)
        pivot, position, velocity = random.normal(size=(3, 3))
        angles, spin = random.uniform(-180, 180, (2, 3))
        rotation = turn(angles) if level == 1 else angles
        subject = rz.Object(
            rz.Scene([subject]) if level == 2 else subject,
            **{"matrix": matrix, "pivot": pivot, "scale": scale, "rotation": rotation},
            **{"position": position, "velocity": velocity, "spin": spin},
        )
        now = turn(spin * seconds) @ rotation if level == 1 else turn(angles + spin * seconds)
        points = (
            (by(matrix, points) - pivot) * scale @ now.T + pivot + position + velocity * seconds
        )
    scene = rz.Scene([subject]).at(seconds)
    for same in (
        scene,
        subject.at(seconds),
        rz.Scene(scene.objects),
        pickle.loads(pickle.dumps(scene)),
    ):
        np.testing.assert_allclose(drawn(same), drawn(ship_at(points)), atol=1e-6)


def test_a_quaternion_is_x_y_z_w_and_need_not_be_a_unit():
    axis = np.array([1, -2, 2]) / 3
    quaternion = np.append(axis * np.sin(0.35), np.cos(0.35)) * 5
    rows = rz.Object(SHIP, rotation=quaternion).rotation
    np.testing.assert_allclose(rows, cv2.Rodrigues(axis * 0.7)[0], atol=1e-12)


def test_an_opencv_pose_lands_where_opencv_puts_it():
    K, rvec, t = (
        np.array([[300.0, 0, 160], [0, 300, 120], [0, 0, 1]]),
        (0.3, -0.5, 0.2),
        (1, 0, 20.0),
    )
    R, cloud = cv2.Rodrigues(np.array(rvec))[0], rz.Mesh.from_segments([(1, 2, 3, 4, 3, 2)])
    expected = cv2.projectPoints(cloud.vertices.copy(), rvec, t, K, None)[0][:, 0] + 0.5
    camera = rz.Camera.from_opencv(K, np.identity(3), (0, 0, 0))
    for pose in (
        {"matrix": np.column_stack([R, t])},
        {"rotation": R, "position": t, "pivot": (0, 0, 0)},
    ):
        found = rz.trace(rz.Object(cloud, **pose), camera, size=SIZE).visible[0]
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_coloured_model_turns_as_one():
    lander = rz.load("lander")
    whole, colored = (rz.Object(each, spin=(20, 50, 0)) for each in (lander, rz.colored(lander)))
    later = rz.Scene([colored]).at(1)
    np.testing.assert_allclose(drawn(later), drawn(whole.at(1)), atol=1e-6)
    assert [part.name for part in later.objects] == list(lander.parts)
    np.testing.assert_allclose(rz.Scene(later.objects).bounds, later.bounds, atol=1e-9)


def test_a_group_lends_its_look_to_members_that_have_none():
    inner = rz.Scene([rz.Object(SHIP, name="a", color="red"), rz.Object(SHIP, dots=3)])
    a, b = rz.Scene([rz.Object(inner, name="pair", color="blue", width=2)]).objects
    assert (a.name, a.color, a.width, a.dots) == ("pair/a", (255, 0, 0, 255), 2, None)
    assert (b.name, b.color, b.width, b.dots) == ("pair", (0, 0, 255, 255), 2, 3)


@pytest.mark.parametrize(
    "look", [{"edges": "feature"}, {"hidden": "show"}, {"hidden": "dashed"}, {"dots": 5}]
)
def test_an_object_s_own_look_is_the_style_for_it_alone(look):
    lander, camera = rz.load("lander"), rz.Camera((0, 9, 40), lens=rz.Orthographic(30))
    left, right = ({"position": (x, 0, 0), "rotation": (0, 20, 0)} for x in (-10, 10))
    mixed = rz.Scene([rz.Object(lander, **left, **look), rz.Object(lander, **right)])
    pixels = rz.render(mixed, camera, size=SIZE).pixels
    plain = rz.Scene([rz.Object(lander, **left), rz.Object(lander, **right)])
    styled, usual = (
        rz.render(plain, camera, s, size=SIZE).pixels for s in (rz.Style(**look), None)
    )
    assert np.array_equal(pixels[:, :160], styled[:, :160])
    assert np.array_equal(pixels[:, 160:], usual[:, 160:])
    assert not np.array_equal(styled, usual)


@pytest.mark.parametrize("style", [None, rz.Style(edges="feature", hidden="dashed", depth_cue=1)])
@pytest.mark.parametrize(
    "nothing", [rz.Scene([]), rz.Mesh.from_segments([]), rz.Object(rz.Scene([]), spin=(1, 0, 0))]
)
def test_nothing_draws_the_background(nothing, style):
    for camera in None, CAMERA, rz.View(lens=rz.Orthographic()):
        drawing = rz.trace(nothing, camera, style, size=SIZE)
        assert (rz.draw(drawing).pixels == (0, 0, 0, 255)).all()
        assert "<path" not in drawing.svg()
        assert drawing.visible.shape == (0, 2, 2) and len(drawing.sources.kind) == 0
    beside = rz.Scene([nothing, far := rz.Object(SHIP, position=(99, 0, 0))])
    assert np.array_equal(rz.render(beside, size=SIZE), rz.render(far, size=SIZE))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"matrix": np.identity(3)}, r"4 x 4 numbers, not of shape \(3, 3\)"),
        ({"matrix": "abc"}, "4 x 4 numbers"),
        ({"matrix": np.diag([1, 0, 1, 1])}, "singular"),
        ({"matrix": [[1, 2, 3, 0], [2, 4, 6, 0], [0, 1, 1, 0]]}, "singular"),
        ({"matrix": np.identity(4) + np.eye(4, k=-3)}, "transposed"),
        ({"matrix": np.full((4, 4), np.nan)}, "finite"),
        ({"rotation": np.diag([1, -1, 1])}, "not a reflection"),
        ({"rotation": (0, 0, 0, 0)}, "quaternion"),
        ({"rotation": (1, 2)}, "3 numbers"),
        ({"pivot": (1, 2)}, "pivot must be 3 numbers"),
        ({"hidden": "no"}, "hidden must be one of"),
        ({"edges": ["all"]}, "edges must be"),
        ({"color": "reddish"}, "color must be"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(rz.RasterizerError, match=message):
        rz.Object(SHIP, **options)


def test_nesting_has_a_limit():
    subject = SHIP
    for _ in range(5000):
        subject = rz.Object(subject)
    with pytest.raises(rz.RasterizerError, match="100 deep"):
        rz.render(subject)


def test_a_lone_mesh_is_packed_as_its_one_object_is():
    quick, usual = Packing.alone(SHIP), Packing([rz.Object(SHIP)])
    assert set(vars(usual)) - set(vars(quick)) == {"graph", "_nodes"}
    for name in set(vars(quick)) - {"layout"}:
        np.testing.assert_equal(getattr(quick, name), getattr(usual, name), err_msg=name)
