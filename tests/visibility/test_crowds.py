"""Crowded scenes are sampled, within the stated bounds, and ordinary ones are not."""

import numpy as np
import pytest
import solids
from raycast import SIZE, disagreements

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import crowds

CROWDS = {
    "fur": lambda: shapes.fur(60_000),
    "lawn": lambda: ((lawn := shapes.lawn(30_000)).vertices * (0.2, 1, 0.2), lawn.faces),
    "sticks": lambda: shapes.sticks(6_000),
    "gratings": lambda: shapes.gratings(6_000),
    "layers": lambda: shapes.layers(60_000),
    "bolts": lambda: shapes.bolts(30_000),
}


@pytest.fixture
def sampled(monkeypatch):
    """The number of edges in each batch that is sampled."""
    counts, sampled_cuts = [], crowds.sampled_cuts

    def counting(geometry, flags, batch):
        counts.append(batch.waiting.sum())
        return sampled_cuts(geometry, flags, batch)

    monkeypatch.setattr(crowds, "sampled_cuts", counting)
    return counts


@pytest.mark.parametrize("name", CROWDS)
def test_a_crowd_is_sampled_and_agrees_with_a_ray_caster(name, sampled):
    mesh = rz.Mesh(*CROWDS[name]())
    wrong, count = disagreements(mesh, rz.View().fit(mesh, SIZE), samples=300)
    assert sum(sampled) > 1000
    assert wrong <= count / 100


def test_from_down_in_the_grass(sampled):
    mesh = rz.Mesh(*CROWDS["lawn"]())
    camera = rz.Camera((0.15, 0.015, 0.1), (0, 0.015, 0), lens=rz.Perspective(70))
    wrong, count = disagreements(mesh, camera, samples=400)
    assert sum(sampled) > 1000
    assert wrong <= count / 100


@pytest.mark.parametrize("name", ["fur", "gratings", "bolts"])
def test_a_crowd_does_not_depend_on_threads(name):
    mesh = rz.Mesh(*CROWDS[name]())
    one, three = (rz.trace(mesh, size=SIZE, threads=count) for count in (1, 3))
    assert np.array_equal(one.visible, three.visible)
    assert np.array_equal(one.hidden, three.hidden)


@pytest.mark.parametrize("name", ["dense torus", "crossed tori", "hub fans", "rim fans", "cones"])
def test_an_ordinary_model_is_not_sampled(name, sampled):
    mesh = rz.Mesh(*solids.SCENES[name](None))
    for view in rz.View(), rz.View(elevation=1), rz.View("top", lens=rz.Orthographic()):
        rz.trace(mesh, view)
    assert not sampled


def test_a_pinhole_through_a_deep_stack_stays_open(sampled):
    """1,500 plates, each of four strips round a hole one pixel wide, in front of a line."""
    rng, parts = np.random.default_rng(0), []
    for depth in range(1500):
        outer = solids.circle(4)[:, [0, 2, 1]] * rng.uniform(20, 30, (4, 1))
        ring = np.stack([solids.circle(4)[:, [0, 2, 1]] * 0.5, outer]) - (0, 0, depth)
        parts.append(solids.sheet(ring, closed=(False, True)))
    scene = rz.Scene(
        [
            rz.Mesh(*solids.together(*parts)),
            rz.Mesh.from_segments([(-9, 0.1, -2000, 9, 0.1, -2000)]),
        ]
    )
    camera = rz.Camera((0, 0, 50), (0, 0, 0), lens=rz.Orthographic(900))
    drawing = rz.trace(scene, camera, size=SIZE)
    (span,) = drawing.visible[drawing.sources.object == 1]
    assert sampled
    np.testing.assert_allclose(span, [(599.6, 449.9), (600.4, 449.9)], atol=0.03)


def test_a_crowd_beside_an_ordinary_model_leaves_it_exact(sampled):
    """The poll finds too few crowded edges to sample the whole picture."""
    fur, tube = shapes.fur(60_000), shapes.tube_of(120_000)
    both = rz.Mesh(*solids.together((fur.vertices - (7, 0, 0), fur.faces), tuple(tube)))
    camera = rz.View("front").fit(both, SIZE)
    assert disagreements(both, camera, samples=100)[0] <= 1
    assert 1000 < sum(sampled) < len(both.edges) / 2


def test_rows_of_pins_are_no_heap(sampled):
    vertices, faces = shapes.fans(256)
    pins = [(vertices * (1, 6, 1) + (x, 0, z), faces) for x in range(0, 30, 5) for z in (0, 9)]
    mesh = rz.Mesh(*solids.together(*pins))
    for view in rz.View(), rz.View("top", lens=rz.Orthographic()), rz.View("front"):
        rz.trace(mesh, view)
    assert not sampled
