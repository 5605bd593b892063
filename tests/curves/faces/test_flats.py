"""Flats that are cut on a curved face at a shallow angle, so that all their corners lie on it."""

import numpy as np
import pytest
from profiles import lathe, lengths, ring
from solids import sheet

import rasterizer as rz
from rasterizer.transform import rotation_matrices

# Each gives the radius and the height along its profile, and is widest at 0.
PROFILES = {
    "ball": lambda v: (12 * np.cos(v), 12 * np.sin(v)),
    "ring": lambda v: (18 + 7 * np.cos(2 * v), 7 * np.sin(2 * v)),
    "cone": lambda v: (12 - 4 * v, 25 * v),
}


def with_flat(name, depth):
    """The surface round a flat of this depth, the flat as a fan, and the length of their border."""

    def surface(angle, v):
        radius, height = PROFILES[name](v)
        return np.stack([radius * np.cos(angle), radius * np.sin(angle), height], -1)

    closed = name != "cone"
    turn = np.linspace(0, (1 + closed) * np.pi, 48, endpoint=not closed)
    ways, level = np.array([np.cos(turn), np.sin(turn)]), PROFILES[name](0)[0] - depth
    low, high = np.zeros(48), np.full(48, 0.7)
    for _ in range(55):
        outside = surface(*ways * (middle := (low + high) / 2))[:, 0] < level
        low, high = np.where(outside, low, middle), np.where(outside, middle, high)
    rows = np.array([surface(*ways * (low + 0.04 * row)) for row in range(8)])
    points, faces = sheet(rows, closed=(False, closed))
    faces += [[0, k, k + 1] for k in range(1, 47)]
    rim = np.vstack([rows[0], rows[0, :1]]) if closed else rows[0]
    return points, faces, np.linalg.norm(np.diff(rim, axis=0), axis=1).sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", PROFILES)
def test_a_flat_is_no_part_of_the_face_that_it_is_cut_on(name, seed):
    random = np.random.default_rng(seed)
    points, faces, border = with_flat(name, random.uniform(0.3, 0.6))
    points = points @ rotation_matrices(random.uniform(0, 360, (1, 3)))[0]
    mesh = rz.Mesh(np.float32(points), random.permutation(faces) if seed % 2 else faces)
    assert lengths(mesh) == pytest.approx([border, 0], rel=1e-3)


def test_a_shaft_has_a_line_where_a_slight_taper_begins():
    profile = [(8, 0), *((8 - 0.1 * row, 10 + 5 * row) for row in range(6))]
    points, faces = lathe(profile, 28)
    assert sum(lengths(rz.Mesh(points, faces))) == pytest.approx(56 * 8 * np.sin(np.pi / 28))


@pytest.mark.parametrize("sides", [42, 63, 90])
def test_a_pipe_has_a_line_at_a_slight_mitre(sides):
    tilt, start = np.radians(3.3), ring(8, -30, sides)
    joint = start * (1, 1, 0) - start[:, :1] * (0, 0, np.tan(tilt))
    normal = np.array([np.sin(tilt), 0, np.cos(tilt)])
    end = start - 2 * (start @ normal)[:, None] * normal
    points, faces = sheet(np.array([start, joint, end]), closed=(False, True))
    length = np.linalg.norm(joint - np.roll(joint, 1, axis=0), axis=1).sum()
    assert sum(lengths(rz.Mesh(np.float32(points), faces))) == pytest.approx(length)
