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
