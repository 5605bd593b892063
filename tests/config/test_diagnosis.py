"""Word of a picture that is right, but hardly what was meant."""

import pytest
from digests import knot

import rasterizer as rz


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"size": (200, 150)}, 1),
        ({"size": (3000, 2000)}, 0),
        ({"size": (200, 150), "edges": "feature"}, 0),
    ],
)
def test_a_wireframe_that_is_all_ink_suggests_feature_edges(tmp_path, caplog, settings, said):
    tube = knot(300, 20)
    lines = [f"v {x} {y} {z}" for x, y, z in tube.vertices.tolist()]
    lines += [f"f {a} {b} {c} {d}" for a, b, c, d in (tube.faces + 1).tolist()]
    (path := tmp_path / "tube.obj").write_text("\n".join(lines) + "\n")
    rz.load_scene(path, **settings).save(tmp_path / "tube.png")
    assert caplog.text.count("--edges feature") == len(caplog.records) == said


@pytest.mark.parametrize(
    ("size", "said"), [((160, 120), 0), ((120, 160), 1), ((80, 60), 1), ((320, 240), 1)]
)
def test_a_photograph_that_is_not_the_calibration_s_size_is_pointed_out(
    tmp_path, caplog, size, said
):
    photo = rz.render(rz.box(), size=size).save(tmp_path / "photo.png")
    pose = {"camera_matrix": (150, 150, 84, 57), "tvec": (0, 0, 8)}
    rz.load_scene("cube", over=photo, **pose).save(tmp_path / "pose.png")
    assert caplog.text.count("centre at 84,57") == len(caplog.records) == said


def test_a_pose_that_shows_nothing_names_the_units_of_tvec(tmp_path, caplog):
    pose = {"camera_matrix": (150, 150, 80, 60), "tvec": (900, 0, 8)}
    rz.load_scene("cube", size=(160, 120), **pose).save(tmp_path / "pose.png")
    assert "tvec must be in the model's units" in caplog.text
