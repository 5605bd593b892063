"""Which triangles count as organic."""

import numpy as np
import pytest
from organic import ball, ring, twisted
from solids import circle, cube, drum, sheet, together, torus

import rasterizer as rz
from rasterizer.curves.smooth.regions import regions_of


def organic_faces(mesh):
    return set() if (regions := regions_of(mesh)) is None else set(regions.faces.tolist())


def knob():
    """A solid of revolution of four arcs that meet tangentially."""
    arcs = (0, 0, 10, -90, 0), (7, 0, 3, 0, 90), (7, 7, 4, 270, 180), (0, 7, 3, 0, 90)
    profile = [
        (x + radius * np.cos(angle), y + radius * np.sin(angle))
        for x, y, radius, start, stop in arcs
        for angle in np.radians(np.linspace(start, stop, 16, endpoint=False))
    ]
    rings = [circle(48) * r + (0, y, 0) for r, y in [*profile, (0, 10)]]
    return sheet(np.round(rings, 6), closed=(False, True))


@pytest.mark.parametrize(
    "shape", [cube(), drum(2000), torus(20, 10), ball(3, 0.1), ball(4, 1.0), knob()]
)
def test_cad_and_low_polygon_models_are_not_organic(shape):
    assert regions_of(rz.Mesh(*shape)) is None


@pytest.mark.parametrize("name", ["ship", "cruiser", "fighter", "lander"])
def test_the_bundled_ships_are_not_organic(name):
    assert regions_of(rz.load(name)) is None


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-60, 0), (1e60, 0), (1, 1e5)])
def test_a_scan_beside_a_cube_is_organic_and_the_cube_is_not(scale, offset):
    points, faces = ball(4, 0.1)
    vertices, polygons = together((points, faces.tolist()), cube(3, at=(4, 0, 0)))
    mesh = rz.Mesh(vertices * scale + offset, polygons)
    assert organic_faces(mesh) == set(range(len(faces)))


def test_a_twisted_extrusion_is_organic_up_to_its_caps():
    points, faces = twisted(ring(6, 1), 3, 1, 80)
    assert organic_faces(rz.Mesh(points, faces)) == set(range(2 * 6 * 80))


def test_triangles_are_wound_alike_however_they_came():
    points, faces = ball(4, 0.05)
    flipped = np.random.default_rng(0).random(len(faces)) < 0.5
    faces[flipped] = faces[flipped, ::-1]
    regions = regions_of(rz.Mesh(points, faces))
    outward = (regions.normals * regions.points[regions.triangles[:, 0]]).sum(1) > 0
    assert len(set(outward)) == 1
    heads = np.roll(regions.triangles, -1, axis=1).ravel()
    assert (regions.triangles.ravel()[regions.twins] == heads).all()


def test_real_models(corpus):
    for name, organic in {"stanford-bunny": True, "teapot": True, "fandisk": False}.items():
        assert (regions_of(rz.load(corpus / "models" / f"{name}.obj")) is not None) == organic
