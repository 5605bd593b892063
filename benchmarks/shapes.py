"""The meshes that are timed, as vertices and equal-sided faces."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Rings, and vertices to a ring. A tube has two triangles and three edges for each vertex.
TUBES = {"small": (40, 6), "medium": (700, 50), "large": (4000, 250), "huge": (12500, 800)}


class Shape(NamedTuple):
    vertices: NDArray[np.float64]
    faces: NDArray[Any]


def tube(rings: int, sides: int) -> Shape:
    """A closed tube of triangles round a trefoil knot, wound outward."""
    t = np.linspace(0, 2 * np.pi, rings, endpoint=False)
    knot = np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)])
    along = _unit((np.roll(knot, -1, 1) - np.roll(knot, 1, 1)).T)
    across = _unit(np.cross(along, (0, 0, 1)))
    x, y, _ = _circle(sides).T[:, :, None]
    rim = across[:, None] * x + np.cross(along, across)[:, None] * y
    index = np.arange(rings * sides, dtype=np.int32).reshape(rings, sides)
    faces = _triangles(np.pad(index, (0, 1), "wrap"))
    return Shape((knot.T[:, None] + 0.45 * rim).reshape(-1, 3), faces)


def tube_of(triangles: int) -> Shape:
    sides = round((triangles / 32) ** 0.5)
    return tube(triangles // (2 * sides), sides)


def grounded(triangles: int) -> Shape:
    """A dense tube above two triangles that fill the picture."""
    vertices, faces = tube_of(triangles)
    ground = [(x, -3.6, z) for x in (-5, 5) for z in (-5, 5)]
    quad = _triangles(np.arange(4).reshape(2, 2)) + len(vertices)
    return Shape(np.vstack([vertices, ground]), np.vstack([faces, quad]))


def fans(triangles: int) -> Shape:
    """A cylinder as CAD tools write it: slivers down the side, and a fan at each end."""
    sides = triangles // 4
    rim, lift = _circle(sides)[:, [0, 2, 1]], np.array([0, 0.5, 0])
    index = np.pad(np.arange(2 * sides).reshape(2, sides), ((0, 0), (0, 1)), "wrap")
    top = np.column_stack([np.full(sides, 2 * sides), index[0, 1:], index[0, :-1]])
    bottom = np.column_stack([np.full(sides, 2 * sides + 1), index[1, :-1], index[1, 1:]])
    vertices = np.vstack([rim + lift, rim - lift, lift, -lift])
    return Shape(vertices, np.vstack([_triangles(index), top, bottom]))


def gear(triangles: int) -> Shape:
    """An extruded outline, with a sliver from each of its points to the bore, on both faces."""
    count = triangles // 8
    rim = _circle(count)[:, [0, 2, 1]]
    teeth = 1 + 0.05 * np.clip(2 * np.sin(np.arange(count) * np.pi / 10), -1, 1)[:, None]
    section = (teeth, 0), (teeth, 0.3), (0.3, 0.3), (0.3, 0)
    vertices = np.vstack([rim * radius + (0, height, 0) for radius, height in section])
    return Shape(vertices, _triangles(np.pad(np.arange(4 * count).reshape(4, -1), (0, 1), "wrap")))


def layers(triangles: int) -> Shape:
    """Open sheets of 200 triangles each, stacked in a cube."""
    count = triangles // 200
    y, x, z = np.meshgrid(*(np.linspace(0, 1, n) for n in (count, 11, 11)), indexing="ij")
    faces = [_triangles(sheet) for sheet in np.arange(x.size).reshape(x.shape)]
    return Shape(np.stack([x, y, z], -1).reshape(-1, 3), np.vstack(faces))


def plates(triangles: int) -> Shape:
    """Closed plates of two triangles to a side, stacked in a cube."""
    count, (vertices, faces) = triangles // 12, _bars(np.zeros((1, 3)), np.eye(3)[1:2], 0.5)
    heights = np.arange(count)[:, None, None] * (0, 1 / count, 0)
    return _copies(vertices * (1, 0.3 / count, 1) + heights, faces)


def fur(triangles: int) -> Shape:
    """Thin ribbons of 16 triangles that stand out from a ball and sag."""
    random, count = np.random.default_rng(1), triangles // 16
    roots, along = _unit(random.normal(size=(count, 1, 3))), np.linspace(0, 1, 9)[:, None]
    spines = roots + along * (0.9 * roots + random.normal(0, 0.12, (count, 1, 3)))
    spines -= along * along * np.array([0, 1.4, 0])
    sideways = 0.002 * _unit(np.cross(roots, random.normal(size=(count, 1, 3))))
    ribbon = _triangles(np.arange(18).reshape(9, 2))
    return _copies(np.stack([spines - sideways, spines + sideways], 2), ribbon)


def lawn(triangles: int) -> Shape:
    """A disc of upright blades, each one triangle, far narrower than a pixel."""
    random = np.random.default_rng(2)
    feet = _circle(triangles)[:, [0, 2, 1]] * np.sqrt(random.random((triangles, 1)))
    sideways = 4e-4 * _unit(random.normal(size=(triangles, 3)) * (1, 0, 1))
    tips = feet + random.normal((0, 0.035, 0), 0.005, (triangles, 3))
    return _copies(np.stack([feet - sideways, feet + sideways, tips], 1), np.array([(0, 1, 2)]))


def needles(triangles: int) -> Shape:
    """A pine's crown: twigs that each bristle with 200 thin triangles."""
    random, count = np.random.default_rng(6), triangles // 200
    twigs = _unit(random.normal(size=(count, 1, 3))) * np.sqrt(random.random((count, 1, 1)))
    along, out = (_unit(random.normal(size=(count, n, 3))) for n in (1, 200))
    feet = twigs + 0.15 * along * random.random((count, 200, 1))
    sideways = 5e-4 * np.cross(out, along)
    corners = np.stack([feet - sideways, feet + sideways, feet + 0.03 * out], 2)
    return _copies(corners.reshape(-1, 3, 3), np.array([(0, 1, 2)]))


def foliage(triangles: int) -> Shape:
    """A ball full of square leaves, turned every way."""
    random, count = np.random.default_rng(3), triangles // 2
    stems = _unit(random.normal(size=(count, 3))) * np.cbrt(random.random((count, 1)))
    u = _unit(random.normal(size=(count, 3)))
    u, v = 0.02 * u, 0.02 * _unit(np.cross(u, random.normal(size=(count, 3))))
    leaves = np.stack([stems - u, stems - v, stems + v, stems + u], 1)
    return _copies(leaves, _triangles(np.arange(4).reshape(2, 2)))


def lattice(triangles: int) -> Shape:
    """A cubic lattice of short struts."""
    side = round((triangles / 36) ** (1 / 3))
    nodes = np.indices((side,) * 3).reshape(3, -1).T.astype(float)
    return _bars(np.tile(nodes, (3, 1)), np.vstack([nodes + way for way in np.eye(3)]), 0.04)


def sticks(triangles: int) -> Shape:
    """Long thin bars that cross a ball every way."""
    ends = chords(triangles // 12)
    return _bars(ends[:, 0], ends[:, 1], 0.001)


def gratings(triangles: int) -> Shape:
    """Ten decks of long parallel bars, each across the last."""
    count = triangles // 120
    starts = np.array([(x, y, 0) for y in range(10) for x in range(count)]) / (count, 20, 1)
    ends = starts + np.array([0, 0, 1])
    for points in starts, ends:
        decks = points.reshape(10, count, 3)
        decks[1::2] = decks[1::2, :, ::-1].copy()
    return _bars(starts, ends, 0.1 / count)


def bolts(triangles: int) -> Shape:
    """An assembly: a heap of CAD cylinders, each with its slivers and fans."""
    random, (vertices, faces), count = np.random.default_rng(4), fans(256), triangles // 256
    axes = np.linalg.qr(random.normal(size=(count, 3, 3)))[0]
    places = random.random((count, 1, 3)) * 5 * np.cbrt(count)
    return _copies(vertices * (1, 9, 1) @ axes + places, faces)


def pins(triangles: int, sides: int = 24) -> Shape:
    """A heat sink's square array of round pins."""
    count, (vertices, faces) = round((triangles / (4 * sides)) ** 0.5), fans(4 * sides)
    places = 4.0 * np.indices((count, 1, count)).reshape(3, -1).T
    return _copies(vertices * (1, 25, 1) + places[:, None], faces)


def tubes(triangles: int) -> Shape:
    """A heat exchanger's square bundle of long tubes, each of 128 sides."""
    count, rim = round((triangles / 1024) ** 0.5), _circle(128)[:, [0, 2, 1]]
    section = (1, -20), (1, 20), (0.85, 20), (0.85, -20)
    wall = np.vstack([rim * radius + (0, height, 0) for radius, height in section])
    faces = _triangles(np.pad(np.arange(512).reshape(4, 128), (0, 1), "wrap"))
    return _copies(wall + 2.6 * np.indices((count, 1, count)).reshape(3, -1).T[:, None], faces)


def knots(triangles: int) -> Shape:
    """A tangle of cables: many layers of ordinary triangles."""
    random, (vertices, faces), count = np.random.default_rng(5), tube(120, 8), triangles // 1920
    axes = np.linalg.qr(random.normal(size=(count, 3, 3)))[0]
    return _copies(vertices @ axes + random.normal(0, 2, (count, 1, 3)), faces)


def polygon(corners: int) -> Shape:
    """One concave face, with a wavy rim."""
    radius = 1 + 0.3 * np.sin(np.linspace(0, 24 * np.pi, corners, endpoint=False))
    return Shape(_circle(corners) * radius[:, None], np.arange(corners)[None])


def chords(count: int) -> NDArray[np.float64]:
    """(count, 2, 3) segments between random points of a sphere."""
    return _unit(np.random.default_rng(0).normal(size=(count, 2, 3)))


def _bars(starts: NDArray[np.float64], ends: NDArray[np.float64], half: float) -> Shape:
    """Closed boxes of square section."""
    u = half * _unit(np.cross(ends - starts, (0.31, 0.83, 0.47)))
    v = half * _unit(np.cross(ends - starts, u))
    ring = np.stack([u + v, u - v, -u - v, v - u], 1)
    sides = _triangles(np.array([(0, 1, 2, 3, 0), (4, 5, 6, 7, 4)]))
    faces = np.vstack([sides, [(0, 2, 1), (0, 3, 2), (4, 5, 6), (4, 6, 7)]])
    return _copies(np.hstack([starts[:, None] + ring, ends[:, None] + ring]), faces)


def _copies(vertices: NDArray[np.float64], faces: NDArray[Any]) -> Shape:
    """The same faces on each row of vertices."""
    firsts = np.arange(len(vertices))[:, None, None] * (vertices[0].size // 3)
    return Shape(vertices.reshape(-1, 3), (faces + firsts).reshape(-1, 3))


def _triangles(index: NDArray[Any]) -> NDArray[Any]:
    """Two triangles for each cell of a grid of vertex numbers."""
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def _circle(count: int) -> NDArray[np.float64]:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths: NDArray[np.float64] = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths
