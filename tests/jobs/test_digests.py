"""Resuming keeps a frame only if it is certain to be the same."""

from copy import copy
from dataclasses import fields

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.jobs.digests import digest_of

TURNS = {"scale": 1}


class Listed:
    """A user's motion, whose repr leaves out most of its array, and which reads a global too."""

    duration, loops = 0.1, False

    def __init__(self, angles):
        self.angles = angles

    def __repr__(self):
        return f"Listed({self.angles!r})"

    def pose(self, scene, camera, seconds):
        return scene, camera.orbited(TURNS["scale"] * self.angles[1000 + round(seconds * 30)])


def test_a_users_motion_is_known_by_what_it_does(tmp_path, monkeypatch):
    def save():
        animation = rz.Animation(rz.box(), motion=Listed(angles.copy()), size=(32, 24))
        return animation.save(tmp_path / "%d.png", resume=True)

    angles = np.ones(5000)
    assert (save(), save()) == ((3, 0), (0, 3))
    angles[1001] = 40
    assert save() == (1, 2)
    monkeypatch.setitem(TURNS, "scale", 2)
    assert save() == (3, 0)


def test_what_cannot_be_digested_is_drawn_again(tmp_path):
    class Mine(rz.Style):
        pass

    animation = rz.Animation(rz.box(), None, Mine(), size=(32, 24), frames=2)
    assert [animation.save(tmp_path / "%d.png", resume=True) for _ in "12"] == [(2, 0)] * 2
    assert [digest_of([value]) for value in (len, tmp_path, np.array([None]))] == [None] * 3


def test_every_field_of_a_mesh_and_a_style_counts():
    for make in rz.box, rz.Style, lambda: rz.Object(rz.box()), lambda: rz.Camera((1, 2, 3)):
        assert digest_of(make()) == digest_of(make()) is not None
        for field in (field for field in fields(make()) if field.name != "name"):
            vars(changed := copy(make()))[field.name] = "changed"
            assert digest_of(changed) != digest_of(make()), field.name


VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.text("a,'()", max_size=3) | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("a"), inner),
    max_leaves=4,
)


@given(VALUES, VALUES)
def test_values_have_one_digest_only_if_they_are_equal(a, b):
    assert (digest_of(a) == digest_of(b)) == (a == b)


def test_an_array_counts_by_shape_type_and_content_but_not_by_layout():
    array = np.arange(6).reshape(2, 3)
    assert digest_of(array) == digest_of(np.asfortranarray(array))
    others = array, array.reshape(3, 2), array.view(float), array[::-1], array[:0], array[0, 0]
    assert len({digest_of(one) for one in others} - {None}) == len(others)


def test_the_command_line_can_resume_what_python_began():
    assert rz.load_scene("ship").animation.digest() == rz.Animation(rz.load("ship")).digest()
