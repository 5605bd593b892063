"""Hiding lines must not break an outline where faces are nearly edge-on."""

import numpy as np
import pytest
from raycast import distances
from solids import circle, drum, sheet

import rasterizer as rz


def with_something_far_off(mesh, distance, scale=1):
    """A large scene, and with it a large tolerance for hidden lines."""
    dot = rz.Object(rz.Mesh([(0, 0, 0)]), position=(0, distance * scale, 0))
    return rz.Scene([rz.Object(mesh, scale=scale), dot])


@pytest.mark.parametrize("distance", [0, 1e2, 1e6])
@pytest.mark.parametrize("scale", [1, 1e-3])
def test_a_facet_within_rounding_of_edge_on_does_not_lose_a_cylinder_s_outline(distance, scale):
    vertices, faces = drum(64)
    scene = with_something_far_off(rz.Mesh(vertices.round(6), faces), distance, scale)
    lens = rz.Orthographic(height=3 * scale)
    for angle in np.pi / 64 + np.linspace(-9e-4, 9e-4, 61):
        camera = rz.Camera(eye=(9 * np.sin(angle), 0, 9 * np.cos(angle)), lens=lens)
        spans = rz.trace(scene, camera, rz.Style(edges="feature"), size=(600, 600)).visible
        upright = spans[np.ptp(spans[..., 1], axis=1) > 199]
        assert set(upright[..., 0].round().ravel()) == {100, 500}


@pytest.mark.parametrize("distance", [0, 1e4])
@pytest.mark.parametrize("rise", [0.003, 0.01, 0.03])
def test_a_shallow_dome_keeps_its_skyline(distance, rise):
    """Its quads are flat, and often only one half of a quad is thinner than the tolerance."""
    radii = np.linspace(0.1, 1, 7)
    mesh = rz.Mesh(
        *sheet(
            np.stack([circle(40) * r - (0, rise * r * r, 0) for r in radii]), closed=(False, True)
        )
    )
    scene, style = with_something_far_off(mesh, distance), rz.Style(edges="silhouette,border")
    x = np.linspace(-0.98, 0.98, 200)
    height = np.interp(abs(x), radii, -rise * radii * radii)
    for azimuth in np.linspace(0, 9, 13):
        camera = rz.View(azimuth=azimuth, elevation=0, lens=rz.Orthographic(2)).fit(mesh)
        skyline = camera.project(
            np.outer(x, camera.axes[0]) + np.outer(height, (0, 1, 0)), (1920, 1080)
        )
        assert distances(skyline, rz.trace(scene, camera, style).visible).max() < 0.3


def oval_plate(crown=1.0, taper=1.0):
    """A plate whose wall is cut at other places along the oval in each of its three rows."""
    angles = (np.arange(40) + np.array([[0.0], [0.5], [0.2]])) * np.pi / 20
    scales = np.array([[taper], [crown * (1 + taper) / 2], [1.0]])
    heights = np.broadcast_to([[0.0], [1.0], [2.0]], angles.shape)
    net = np.stack([10 * scales * np.cos(angles), 7 * scales * np.sin(angles), heights], -1)
    points, faces = sheet(net, closed=(False, True))
    return rz.Mesh(points, [*faces, list(range(40)), list(range(80, 120))])


def seen_from_above(mesh, side=1, edges="feature"):
    camera = rz.Camera(eye=(0, 0, 50 * side), target=(0, 0, 0), lens=rz.Orthographic(height=25))
    return camera, rz.trace(mesh, camera, rz.Style(edges=edges), size=(1000, 1000)).visible


@pytest.mark.parametrize("edges", ["feature", "silhouette"])
@pytest.mark.parametrize(("side", "first"), [(1, 80), (-1, 0)])
def test_a_flat_part_seen_square_on_is_its_nearest_rim_alone(edges, side, first):
    mesh = oval_plate()
    camera, spans = seen_from_above(mesh, side, edges)
    rim = camera.project(mesh.vertices[first : first + 40], (1000, 1000))
    assert len(spans) == 40
    assert distances(rim, spans).max() < 1e-6


@pytest.mark.parametrize("shape", [{"crown": 1.02}, {"taper": 1.02}])
def test_a_wall_that_really_bulges_keeps_its_outline(shape):
    _, spans = seen_from_above(oval_plate(**shape))
    assert spans[..., 0].max() > 500 + 40 * 10.15
