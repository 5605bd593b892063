"""Solids that are turned or extruded from profiles, and the face boundaries found on them."""

import numpy as np
from solids import sheet, together

import rasterizer as rz
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import unpacked


def arc(centre, radius, start, stop, steps):
    angles = np.radians(np.linspace(start, stop, steps + 1))
    return list(centre + radius * np.stack([np.cos(angles), np.sin(angles)], 1))


def ring(radius, height, sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, height)], 1)


def lathe(profile, sides):
    """A profile of (radius, height), turned about Z."""
    return sheet(np.stack([ring(*point, sides) for point in profile]), closed=(False, True))


def extruded(profile, length=15):
    return sheet(np.array([[(x, y, z) for z in (0, length)] for x, y in profile], float))


def bent_rod(radius, sides, straight, bends):
    """Bends of (radius, degrees, steps) in the XY plane, each with a straight piece either side."""
    place, heading = np.zeros(2), 0.0
    stations = [(np.array([-straight, 0]), heading), (place, heading)]

    def left(angle):
        return np.array([-np.sin(angle), np.cos(angle)])

    for bend, degrees, steps in bends:
        bend = np.copysign(bend, degrees)
        centre, angles = (
            place + bend * left(heading),
            np.linspace(0, np.radians(degrees), steps + 1),
        )
        stations += [(centre - bend * left(angle), angle) for angle in heading + angles[1:]]
        place, heading = stations[-1]
        stations.append((place := place + straight * left(heading - np.pi / 2), heading))
    aside, up, _ = ring(radius, 0, sides).T
    rings = [np.column_stack([at + aside[:, None] * left(angle), up]) for at, angle in stations]
    return sheet(np.array(rings), closed=(False, True))


def rounded_box(half, radius, steps):
    """Six planes, twelve cylinders and eight pieces of sphere."""
    around = [
        (sx, sy, angle)
        for quarter, (sx, sy) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        for angle in np.linspace(quarter, quarter + 1, steps + 1) * np.pi / 2
    ]
    up = [
        (sz, (a + (sz - 1) / 2) * np.pi / 2) for sz in (-1, 1) for a in np.linspace(0, 1, steps + 1)
    ]
    net = [
        [
            np.multiply((sx, sy, sz), half)
            + radius * np.array([np.cos(b) * np.cos(a), np.cos(b) * np.sin(a), np.sin(b)])
            for sx, sy, a in around
        ]
        for sz, b in up
    ]
    points, faces = sheet(np.round(net, 12), closed=(False, True))
    for first in 0, len(points) - len(around):
        a, b, c, d = first + np.arange(4) * (steps + 1)
        faces += [[a, b, c], [a, c, d]]
    return points, faces


def lengths(mesh):
    """The whole length of the recovered creases, and of the tangent edges."""
    ends = (mesh.vertices[unpacked(edges)] for edges in boundaries_of(mesh)[:2])
    return [np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1).sum() for pairs in ends]


def beside_bores(*parts):
    """With enough faces that were written in one go for the file to seem to be written by face."""
    bores = [lathe([(2, 30 + 2 * k), (2, 31 + 2 * k)], 32) for k in range(12)]
    return rz.Mesh(*together(*parts, *bores))
