"""Which triangles count as organic."""

import numpy as np
import pytest
from organic import ball, ring, twisted
from solids import circle, cube, drum, sheet, together, torus

import rasterizer as rz
from rasterizer.curves.faces.boundaries import boundaries_of, has_free_form
from rasterizer.curves.smooth.regions import regions_of


def organic_faces(mesh):
    return set() if (regions := regions_of(mesh)) is None else set(regions.faces.tolist())


def dihedral_angles(points, faces):
    normals = np.cross(*(points[faces[:, 1:]] - points[faces[:, :1]]).swapaxes(0, 1))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    sides = np.sort(np.stack([faces, np.roll(faces, -1, 1)], 2).reshape(-1, 2), axis=1)
    order = np.lexsort(sides.T)
    shared = (sides[order[1:]] == sides[order[:-1]]).all(axis=1)
    a, b = order[1:][shared] // 3, order[:-1][shared] // 3
    return np.degrees(np.arccos((normals[a] * normals[b]).sum(1)))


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


def test_a_twisted_star_is_organic_though_its_pleats_meet_only_at_their_short_sides():
    star = ring(10, 1) * np.tile([[1.0], [0.5]], (5, 1))
    assert organic_faces(rz.Mesh(*twisted(star, 3, 4, 100))) >= set(range(2 * 10 * 100))


@pytest.mark.parametrize("seed", range(12))
def test_a_low_polygon_model_keeps_its_creases_though_some_slivers_lie_between_folds(seed):
    points, faces = ball(3)
    points = (points + np.random.default_rng(seed).normal(0, 0.05, points.shape)) * (1, 4, 1)
    angles = dihedral_angles(points, faces)
    style = rz.Style(edges="crease", crease_angle=60, hidden="show")
    drawn = len(rz.trace(rz.Mesh(points, faces), None, style).visible)
    assert 40 < np.count_nonzero(angles > 60.1) <= drawn <= np.count_nonzero(angles > 60)


def creases_drawn(shape):
    style = rz.Style(edges="crease", hidden="show")
    return len(rz.trace(rz.Mesh(*shape), None, style).visible)


@pytest.mark.parametrize("count", [1, 3])
def test_coarse_rough_ground_keeps_its_creases_however_many_pieces_it_has(count):
    i, j = np.mgrid[:27, :27]
    ground = np.stack([i, np.random.default_rng(0).normal(0, 0.15, i.shape), j], -1)
    points, faces = sheet(ground)
    angles = dihedral_angles(points, np.array(faces))
    drawn = creases_drawn(together(*[(points + 30 * k, faces) for k in range(count)]))
    assert 100 < np.count_nonzero(angles > 30.1) <= drawn / count <= np.count_nonzero(angles > 30)


def test_a_finely_folded_sheet_keeps_its_folds():
    i, j = np.mgrid[:49, :49]
    miura = np.stack([i + 0.6 * (j % 2), 0.7 * (i % 2), 0.8 * j], -1)
    assert creases_drawn(sheet(miura)) == 2 * 47 * 48


def test_a_ball_of_pyramids_keeps_their_edges():
    points, faces = ball(4)
    tips = np.arange(len(faces)).repeat(3) + len(points)
    walls = np.column_stack([faces.ravel(), np.roll(faces, -1, 1).ravel(), tips])
    shape = np.vstack([points, 1.06 * points[faces].mean(1)]), walls
    assert creases_drawn(shape) == 3 * len(walls) // 2


def test_an_irregular_lattice_is_not_organic():
    points, faces = ball(3)
    holes = (0.8 * points[faces] + 0.2 * points[faces].mean(1, keepdims=True)).reshape(-1, 3)
    own = np.arange(len(holes)).reshape(-1, 3) + 2 * len(points)
    walls = [
        np.stack([hubs, np.roll(hubs, -1, 1), np.roll(own, -1, 1), own], -1).reshape(-1, 4)[
            :, ::way
        ]
        for hubs, way in ((faces, 1), (faces + len(points), -1))
    ]
    vertices = np.vstack([1.02 * points, 0.98 * points, holes])
    vertices += np.random.default_rng(0).normal(0, 0.004, vertices.shape)
    triangles = np.vstack(walls)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    assert regions_of(rz.Mesh(vertices, triangles)) is None


def test_a_helical_gear_and_a_very_noisy_scan_are_organic_though_many_edges_are_steep():
    teeth = ring(60, 20) * np.tile([[0.9], [1.0]], (30, 1))
    assert organic_faces(rz.Mesh(*twisted(teeth, 30, 1, 120))) >= set(range(2 * 60 * 120))
    assert len(organic_faces(rz.Mesh(*ball(5, 1.0)))) == 8 * 4**5


def stud(shank):
    """One solid: a base with a rounded edge, and then rings whose radii are `shank`."""
    angles = np.radians(np.linspace(-90, 0, 9))
    base = [(0, 0), *zip(2 + np.cos(angles), 1 + np.sin(angles), strict=True), (3, 4), (2, 4)]
    sides, heights = shank.shape[1], np.linspace(4, 8, len(shank))
    rings = [circle(sides) * r + (0, y, 0) for r, y in base]
    rings += [circle(sides) * r[:, None] + (0, y, 0) for r, y in zip(shank, heights, strict=True)]
    return rz.Mesh(*sheet(np.round([*rings, 0 * rings[0] + (0, 8, 0)], 9), closed=(False, True)))


@pytest.mark.parametrize("shank", ["loft", "thread", "scan"])
def test_a_solid_with_fillets_is_examined_only_if_it_has_a_thread_or_a_scan(shank, monkeypatch):
    along, round_ = np.mgrid[:80, :64] * (2 * np.pi / 64)
    radii = {
        "loft": (0.1 * np.cos(2 * round_) * np.sin(2 * along))[:16],
        "thread": 0.3 * np.cos(round_ + 5 * along)[:, ::4],
        "scan": 0.5 + np.random.default_rng(0).normal(0, 0.002, along.shape),
    }[shank] + 1.3
    mesh = stud(radii)
    assert len(boundaries_of(mesh).tangents)
    assert has_free_form(mesh) == bool(organic_faces(mesh)) == (shank != "loft")
    monkeypatch.setattr("rasterizer.curves.smooth.regions.has_free_form", lambda _: True)
    assert organic_faces(stud(radii)) == organic_faces(mesh)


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
