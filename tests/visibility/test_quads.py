"""The sampler joins two triangles only where one convex quadrilateral hides just the same."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.visibility import crowds, hidden_lines, sampling
from rasterizer.visibility.reference import reference_cuts

SIZE = (800, 800)
CAMERA = rz.Camera((0, 0, 9), (0, 0, 0), lens=rz.Orthographic(4))
# The fourth corner, beside a triangle whose common side runs from (0, -1) to (0, 1).
FOURTH = {
    "convex": (1, 0.3, 0),
    "concave": (0.4, 1.8, 0),
    "straight": (0.5, 1.5, 0),
    "folded back": (-0.5, 0.2, 0),
    "warped": (1, 0.3, 0.8),
    "sliver": (0, 0.3, 0),
}


def seen_lengths(scene, camera, method):
    """Of each edge of the last object."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hidden_lines, "find_cuts", method)
        drawing = rz.trace(scene, camera, size=SIZE)
    own, count = drawing.sources.object == 1, len(scene.objects[1].mesh.edges)
    lengths = np.linalg.norm(np.diff(drawing.visible[own], axis=1)[:, 0], axis=1)
    return np.bincount(drawing.sources.edge[own], lengths, count)


def sampled(*given):
    return crowds.crowd_cuts(*given[:4])


def exact(geometry, region, flags, *_):
    return [reference_cuts(geometry, flags)]


@pytest.mark.parametrize("name", FOURTH)
@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    first=st.permutations([0, 1, 2]),
    second=st.permutations([0, 2, 3]),
    seed=st.integers(0, 999),
    thickness=st.sampled_from([1, 0.01]),
)
def test_a_pair_hides_what_the_reference_does(name, first, second, seed, thickness):
    rng = np.random.default_rng(seed)
    corners = np.array([(0, -1, 0), (-1, 0, 0), (0, 1, 0), FOURTH[name]]) * (1, thickness, 1)
    pair = rz.Object(rz.Mesh(corners, [first, second]), rotation=tuple(rng.uniform(-50, 50, 3)))
    scene = rz.Scene([pair, rz.Mesh.from_segments(rng.uniform(-1.5, 1.5, (60, 6)))])
    found, expected = (seen_lengths(scene, CAMERA, method) for method in (sampled, exact))
    np.testing.assert_allclose(found, expected, atol=0.2)


def test_a_line_drawn_on_a_joined_pair_shows():
    corners = np.array([(0, -1, 0), (-1, 0, 0), (0, 1, 0), FOURTH["convex"]])
    meshes = rz.Mesh(corners, [(0, 1, 2), (0, 2, 3)]), rz.Mesh(corners, edges=[(1, 3), (0, 2)])
    scene = rz.Scene([rz.Object(mesh, rotation=(20, 40, 10)) for mesh in meshes])
    camera = rz.Camera((0, 0, 5), (0, 0, 0))
    found, expected = (seen_lengths(scene, camera, method) for method in (sampled, exact))
    assert expected.min() > 100
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("name", FOURTH)
def test_only_a_flat_convex_pair_is_joined(monkeypatch, name):
    made, empty = [], sampling.Occluders.empty
    monkeypatch.setattr(sampling.Occluders, "empty", lambda n: made.append(empty(n)) or made[-1])
    corners = np.array([(0, -1, 0), (-1, 0, 0), (0, 1, 0), FOURTH[name]]) / 200  # In one tile.
    pair = rz.Mesh(corners, [(0, 1, 2), (0, 2, 3)])
    seen_lengths(rz.Scene([pair, rz.Mesh(corners, edges=[(1, 3)])]), CAMERA, sampled)
    assert len(set(made[0].quads[0].tolist())) == (4 if name == "convex" else 3)
