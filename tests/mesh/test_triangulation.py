"""Triangles cover exactly the polygon, by area and by the winding number at sample points."""

import numpy as np
import pytest

from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.transform import rotation_matrices


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def winding(outlines, points):
    """How often each outline (..., corners, 2) goes round each point: (points, ...)."""
    a = outlines - points.reshape(-1, *[1] * (outlines.ndim - 1), 2)
    b = np.roll(a, -1, axis=-2)
    up = (a[..., 1] <= 0) & (b[..., 1] > 0) & (cross(a, b) > 0)
    down = (a[..., 1] > 0) & (b[..., 1] <= 0) & (cross(a, b) < 0)
    return up.sum(axis=-1) - down.sum(axis=-1)


def cover(outline, angles=(0, 0, 0), scale=1.0):
    """The 2D triangles of an outline that is triangulated in a tilted plane."""
    turn = rotation_matrices(np.array([angles], float))[0][:, :2]
    places = (outline[:, None, :] * turn).sum(axis=2) * scale
    mesh = Mesh(places, [list(range(len(outline)))])
    return (mesh.vertices / scale @ turn)[triangles_of(mesh)]


def check(outline, angles=(0, 0, 0), scale=1.0, samples=400):
    outline = np.array(outline, float)
    triangles = cover(outline, angles, scale)
    areas = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    whole = cross(outline, np.roll(outline, -1, axis=0)).sum()
    assert abs(areas).sum() == pytest.approx(abs(whole), rel=1e-5, abs=1e-6)
    assert areas.sum() == pytest.approx(whole, rel=1e-6, abs=1e-6)
    points = np.random.default_rng(0).uniform(outline.min(0), outline.max(0), (samples, 2))
    assert (abs(winding(triangles, points)).sum(axis=1) == abs(winding(outline, points))).all()
    return triangles


def pairs(text):
    return np.array(text.replace(",", " ").split(), float).reshape(-1, 2)


SHAPES = {
    "dart": "0,0 2,1 4,0 2,4",
    "quad with a straight corner": "0,0 1,0 2,0 1,1",
    "u": "0,0 3,0 3,3 2,3 2,1 1,1 1,3 0,3",
    "straight corners": "0,0 1,0 2,0 3,0 3,1 3,2 2,2 1,2 0,2 0,1",
    "keyhole": "0,0 6,0 6,6 0,6 0,0 2,2 2,4 4,4 4,2 2,2",
    "keyhole with a bent bridge": "0,0 9,0 9,9 0,9 0,0 3,1 4,4 4,6 6,6 6,4 4,4 3,1",
    "hole inside a hole's bridge": "0,0 9,0 9,9 0,9 0,0 1,1 1,3 3,3 5,5 5,7 7,7 5,5 3,3 3,1 1,1",
    "islands on a bent causeway": "0,0 4,0 4,4 5,5 6,4 6,0 9,0 6,4 5,5 4,4",
    "diamonds that touch": "0,0 4,-3 8,0 9,0 9,1 14,4 9,9 9,1 8,0 4,3",
    "corner touching a side": "0,0 8,0 8,4 4,0 0,4",
    "whiskers": "0,0 4,0 6,-1 7,2 6,-1 4,0 4,4 2,2 1,2 2,2 4,4 0,4",
    "repeated corners": "0,0 0,0 3,0 3,3 3,3 3,3 1,1 0,3",
    "quad that retraces itself": "1,2 1,3 3,3 1,3",
    "no area": "0,0 1,1 3,3 4,4 2,2",
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("angles", [(0, 0, 0), (90, 0, 0), (0, 90, 180), (33, 47, 11)])
def test_awkward_polygons_from_every_corner_and_in_both_directions(name, angles):
    outline = pairs(SHAPES[name])
    for start in range(len(outline)):
        check(np.roll(outline, start, axis=0), angles)
        check(np.roll(outline, start, axis=0)[::-1], angles)


@pytest.mark.parametrize("scale", [1e-90, 1e90])
@pytest.mark.parametrize("name", ["dart", "keyhole"])
def test_scale_does_not_matter(name, scale):
    check(pairs(SHAPES[name]), (10, 20, 30), scale)


def circle(count, radii=1.0, turns=1.0):
    angles = np.arange(count) * (2 * np.pi * turns / count)
    return np.stack([np.cos(angles) * radii, np.sin(angles) * radii], axis=1)


@pytest.mark.parametrize("count", range(3, 20))
def test_convex_polygons(count):
    assert len(check(circle(count))) == count - 2


def grown_outline(rng, size=6):
    """The walk round a random set of cells and paths, with keyholes, pinches and whiskers."""
    filled = np.pad(rng.random((size, size)) < rng.uniform(0.3, 0.9), 1)
    steps = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    owner = {(x, y): (x, y) for x in range(1, size + 2) for y in range(1, size + 2)}

    def root(point):
        return point if owner[point] == point else root(owner[point])

    edges = [(p, (p[0] + dx, p[1] + dy)) for p in owner for dx, dy in steps[:2]]
    edges = [edges[i] for i in rng.permutation(len(edges)) if edges[i][1] in owner]
    sides = {(p, q): (filled[p], filled[p[0] - q[1] + p[1], p[1] - q[0] + p[0]]) for p, q in edges}
    leaving = {point: [] for point in owner}
    for p, q in sorted(edges, key=lambda edge: sides[edge][0] == sides[edge][1]):
        if sides[p, q][0] != sides[p, q][1]:
            a, b = (p, q) if sides[p, q][0] == (p[1] == q[1]) else (q, p)
            leaving[a].append(b)
        elif root(p) != root(q):
            leaving[p].append(q)
            leaving[q].append(p)
        owner[root(p)] = root(q)

    def heading(a, b):
        return steps.index((b[0] - a[0], b[1] - a[1]))

    walks = []  # Each takes the sharpest right turn, and so never crosses itself.
    while start := next((p for p in leaving if leaving[p]), None):
        walk = [start, leaving[start].pop()]
        while leaving[walk[-1]]:
            back = heading(walk[-1], walk[-2])
            ways = leaving[walk[-1]]
            ways.sort(key=lambda q: (heading(walk[-1], q) - back) % 4)
            walk.append(ways.pop())
        walks.append(walk[:-1])
    return np.array(max(walks, key=len), float)


def test_random_outlines_on_a_grid():
    rng = np.random.default_rng(1)
    for trial in range(150):
        check(grown_outline(rng), rng.uniform(0, 360, 3) * (trial % 2))


def test_random_outlines_whose_corners_touch_sides():
    rng = np.random.default_rng(4)
    for _ in range(200):
        outline = grown_outline(rng)
        steps = np.roll(outline, -1, axis=0) - outline
        check(outline[(steps != np.roll(steps, 1, axis=0)).any(axis=1)], rng.uniform(0, 360, 3))


def test_random_stars():
    rng = np.random.default_rng(2)
    for count in rng.integers(4, 60, 100):
        check(circle(count, rng.uniform(0.1, 1, count)), rng.uniform(0, 360, 3))


def comb(count):
    x = np.arange(count - 2) // 2 / (count // 2)
    teeth = np.stack([x, (np.arange(count - 2) + 1) // 2 % 2], axis=1)
    return np.concatenate([teeth, [(x[-1], -0.1), (0, -0.1)]])


def spiral(count):
    radii = np.linspace(1, 21, count // 2)
    return np.concatenate(
        [circle(count // 2, radii + 0.5, 20), circle(count // 2, radii, 20)[::-1]]
    )


def washer(count):
    rim = circle(count // 2 - 1)
    return np.concatenate([rim, rim[:1], rim[:1] / 2, rim[::-1] / 2])


LARGE = {
    "washer": washer,
    "convex": circle,
    "star": lambda count: circle(count, np.resize([1, 0.5], count)),
    "comb": comb,
    "spiral": spiral,
}


@pytest.mark.parametrize("name", LARGE)
def test_a_polygon_of_100_000_corners(name):
    assert len(check(LARGE[name](100_000), samples=10)) >= 99_996


@pytest.mark.parametrize("name", ["convex", "spiral"])
def test_triangles_are_short(name):
    outline = LARGE[name](10_000)
    perimeter = np.linalg.norm(np.diff(outline, axis=0), axis=1).sum()
    assert np.ptp(cover(outline), axis=1).max(axis=1).sum() < 20 * perimeter


def test_a_polygon_that_crosses_itself_keeps_its_sides():
    mesh = Mesh(np.random.default_rng(3).random((200, 3)), [list(range(200))])
    triangles = triangles_of(mesh)
    assert len(triangles) == 198
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    found, counts = np.unique(sides, axis=0, return_counts=True)
    assert found[counts == 1].tolist() == sorted(mesh.edges.tolist())


def test_a_bent_concave_quad_is_split_inside():
    corners = np.array([(0, 0, 0.3), (2, 1, 0), (4, 0, 0.3), (2, 4, 0)])
    for start in range(4):
        mesh = Mesh(corners, [np.roll(range(4), start).tolist()])
        for triangle in mesh.vertices[triangles_of(mesh)]:
            assert (triangle[:, 0] == 2).sum() == 2


def test_faces_keep_their_order():
    outlines = [circle(3), pairs(SHAPES["u"]), circle(4), pairs(SHAPES["keyhole"]), circle(7)] * 9
    vertices = np.concatenate([np.insert(o, 2, z, axis=1) for z, o in enumerate(outlines)])
    faces = np.split(np.arange(len(vertices)), np.cumsum([len(o) for o in outlines])[:-1])
    mesh = Mesh(vertices, [face.tolist() for face in faces])
    heights = mesh.vertices[triangles_of(mesh), 2]
    assert heights.T.tolist() == [[z for z, o in enumerate(outlines) for _ in o[2:]]] * 3
