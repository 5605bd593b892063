"""Meshes for the tests of visibility, as (vertices, faces)."""

import numpy as np

CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def cube(size=1.0, at=(0, 0, 0)):
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    return corners * np.multiply(size, 0.5) + at, list(CUBE_FACES)


def together(*parts):
    vertices, faces, count = [], [], 0
    for own, polygons in parts:
        vertices.append(own)
        faces += [[corner + count for corner in polygon] for polygon in polygons]
        count += len(own)
    return np.concatenate(vertices), faces


def sheet(points, *, closed=(False, False)):
    """Triangles over an (n, m, 3) net of points."""
    n, m, _ = points.shape
    i, j = np.mgrid[: n - (not closed[0]), : m - (not closed[1])]
    a, b, c, d = (((i + di) % n * m + (j + dj) % m) for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return points.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).tolist()


def torus(n, m, thickness=0.4, at=(0, 0, 0)):
    u, v = np.mgrid[:n, :m] * (2 * np.pi / np.array([n, m]))[:, None, None]
    ring = 1 + thickness * np.cos(v)
    points = np.stack([ring * np.cos(u), thickness * np.sin(v), ring * np.sin(u)], -1)
    return sheet(points + at, closed=(True, True))


def terrain(n, height, y=0.0):
    x, z = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j]
    return sheet(np.stack([x, y + height * np.sin(5 * x) * np.cos(4 * z), z], -1))


def layers(count, n=3):
    return together(*(terrain(n, 0.0, y) for y in np.linspace(-1, 1, count)))


def circle(n, y=0.0):
    angles = np.arange(n) * (2 * np.pi / n)
    return np.stack([np.cos(angles), np.full(n, y), np.sin(angles)], -1)


def drum(n, caps="hub", peak=0.0):
    """A cylinder as CAD writes it. Its caps are fans from the hub or the rim, or polygons."""
    vertices, faces = sheet(np.stack([circle(n, -0.5), circle(n, 0.5)]), closed=(False, True))
    for side, first in enumerate((0, n)):
        if caps == "hub":
            faces += [[2 * n + side, first + i, first + (i + 1) % n] for i in range(n)]
        elif caps == "rim":
            faces += [[first, first + i, first + i + 1] for i in range(1, n - 1)]
        else:
            faces.append(list(range(first, first + n)))
    return np.concatenate([vertices, [(0, -0.5 - peak, 0), (0, 0.5 + peak, 0)]]), faces


def soup(rng, count, size):
    vertices = rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))
    return vertices.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3).tolist()


def voxels(rng, side=4):
    """Cubes that touch and share faces: non-manifold, and full of exact ties."""
    return together(*(cube(at=at) for at in np.argwhere(rng.random((side,) * 3) < 0.45)))


def spoiled(rng, vertices, faces):
    """With holes, flipped, doubled and degenerate faces."""
    faces = [f[::-1] if rng.random() < 0.4 else f for f in faces if rng.random() > 0.03]
    some = [faces[i] for i in rng.integers(len(faces), size=len(faces) // 20)]
    middles = [(vertices[f[0]] + vertices[f[1]]) / 2 for f in some]
    flat = [[f[0], len(vertices) + i, f[1]] for i, f in enumerate(some)]
    return np.concatenate([vertices, middles]), faces + some + flat


GROUND = (
    np.array([(-40, -0.5, -40), (40, -0.5, -40), (40, -0.5, 40), (-40, -0.5, 40)]),
    [[0, 1, 2, 3]],
)
SCENES = {
    "soup": lambda rng: soup(rng, 60, 0.5),
    "fine soup": lambda rng: soup(rng, 2500, 0.08),
    "torus": lambda rng: torus(16, 8),
    "dense torus": lambda rng: torus(120, 50),
    "crossed tori": lambda rng: together(torus(90, 40), torus(70, 30, at=(0.7, 0.13, 0.2))),
    "spoiled torus": lambda rng: spoiled(rng, *torus(90, 40)),
    "terrain": lambda rng: terrain(70, 0.3),
    "voxels": voxels,
    "layers": lambda rng: layers(200),
    "ground": lambda rng: together(torus(80, 40), GROUND),
    "hub fans": lambda rng: drum(1500),
    "rim fans": lambda rng: drum(1500, "rim"),
    "cones": lambda rng: drum(1500, peak=0.4),
    "polygons": lambda rng: drum(2000, "polygon"),
}
