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


def layers(triangles: int) -> Shape:
    """Open sheets of 200 triangles each, stacked in a cube."""
    count = triangles // 200
    y, x, z = np.meshgrid(*(np.linspace(0, 1, n) for n in (count, 11, 11)), indexing="ij")
    faces = [_triangles(sheet) for sheet in np.arange(x.size).reshape(x.shape)]
    return Shape(np.stack([x, y, z], -1).reshape(-1, 3), np.vstack(faces))


def polygon(corners: int) -> Shape:
    """One concave face, with a wavy rim."""
    radius = 1 + 0.3 * np.sin(np.linspace(0, 24 * np.pi, corners, endpoint=False))
    return Shape(_circle(corners) * radius[:, None], np.arange(corners)[None])


def chords(count: int) -> NDArray[np.float64]:
    """(count, 2, 3) segments between random points of a sphere."""
    return _unit(np.random.default_rng(0).normal(size=(count, 2, 3)))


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
