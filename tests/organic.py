"""Scans and twisted extrusions, as vertices and triangles, and measures of their drawings."""

import numpy as np
from PIL import Image, ImageDraw

from rasterizer.drawing.chains import chained

OCTAHEDRON = [
    [0, 1, 2],
    [1, 3, 2],
    [3, 4, 2],
    [4, 0, 2],
    [1, 0, 5],
    [3, 1, 5],
    [4, 3, 5],
    [0, 4, 5],
]


def ball(levels, noise=0.0, seed=0, radius=lambda points: 1.0):
    """A subdivided octahedron. The noise is a share of an edge's length."""
    points, faces = np.vstack([np.eye(3), -np.eye(3)]), np.array(OCTAHEDRON)
    for _ in range(levels):
        sides = np.sort(np.stack([faces, np.roll(faces, -1, 1)], 2).reshape(-1, 2), axis=1)
        edges, middles = np.unique(sides, axis=0, return_inverse=True)
        (a, b, c), (x, y, z) = faces.T, middles.reshape(-1, 3).T + len(points)
        points = np.vstack([points, points[edges].sum(1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        faces = np.hstack([[a, x, z], [b, y, x], [c, z, y], [x, y, z]]).T
    bumps = np.random.default_rng(seed).normal(0, noise * 1.6 / 2**levels, len(points))
    return points * (radius(points) + bumps)[:, None], faces


def peanut(levels=5, noise=0.03, seed=0):
    """A ball with a groove round its equator, y = 0."""
    return ball(levels, noise, seed, lambda p: 1 - 0.15 * np.exp(-((p[:, 1] / 0.12) ** 2)))


def twisted(profile, height, turns, slices):
    """A polygon in x and z, extruded along y as it turns, with a fan at each end."""
    n, t = len(profile), np.linspace(0, 1, slices + 1)[:, None]
    turned = (profile[:, 0] + 1j * profile[:, 1]) * np.exp(2j * np.pi * turns * t)
    points = np.stack([turned.real, height * t + 0 * turned.real, turned.imag], 2).reshape(-1, 3)
    index = np.pad(np.arange(len(points)).reshape(-1, n), ((0, 0), (0, 1)), "wrap")
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    fan = np.array([(0, k, k + 1) for k in range(1, n - 1)])
    walls = np.stack([a, d, b, b, d, c], -1).reshape(-1, 3)
    return points, np.vstack([walls, fan, fan[:, ::-1] + n * slices])


def ring(sides, radius, offset=0.0):
    angles = np.arange(sides) * (2 * np.pi / sides)
    return np.column_stack([offset + radius * np.cos(angles), radius * np.sin(angles)])


def stroke_lengths(spans):
    points, pairs, firsts, _ = chained(spans)
    steps = np.linalg.norm(points[pairs[:, 1], :2] - points[pairs[:, 0], :2], axis=1)
    return np.add.reduceat(steps, firsts[:-1])


def total_length(spans):
    return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()


def skyline(mesh, camera, size):
    """The pixels of the model that are beside the background, from filling its triangles."""
    body = Image.new("1", size)
    pen = ImageDraw.Draw(body)
    for corners in camera.project(mesh.vertices, size)[mesh.faces].reshape(-1, 6).tolist():
        pen.polygon(corners, fill=1, outline=1)
    inside = np.array(body)
    core = inside[1:-1, :-2] & inside[1:-1, 2:] & inside[:-2, 1:-1] & inside[2:, 1:-1]
    return np.argwhere(inside[1:-1, 1:-1] & ~core)[:, ::-1] + 1.5
