"""Least-squares fits of cylinders, cones and tori, spheres among them.

All are surfaces of revolution whose profile is a circle or a line. With r the distance from the
axis less that of a point on the profile, and z the height above that point, the surface is

    f = k/2 · (r² + z²) - (normal_r · r + normal_z · z) = 0

where k is the profile's curvature. Near the surface f is the distance from it, and the form stays
sound as k passes through zero.
"""

import math

from rasterizer.curves.faces.least_squares import ROOM, TERMS, accumulate, eliminate
from rasterizer.jit.arrays import F64Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, load, pack, store, vabs, vmax, vsqrt
from rasterizer.jit.vectors import Vector, add, cross, dot, length, scaled, subtract, unit

# A shape is its number of unknowns: four for the axis, then the profile's offset, slope and bend.
CYLINDER, CONE, TORUS = 5, 6, 7

# A point on the axis, its direction, and the profile's radius there, normal_r, normal_z and k.
Surface = tuple[Vector, Vector, float, float, float, float]
NOWHERE: Surface = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), -1.0, 0.0, 0.0, 0.0


@helper
def cylindrical(surface: Surface, point: Vector) -> tuple[float, float, Vector]:
    """A point's distance from the axis, its height, and its offset from the axis."""
    offset = add(point, surface[0], -1.0)
    z = dot(offset, surface[1])
    away = add(offset, surface[1], -z)
    return length(away), z, away


@helper
def probe(surface: Surface, point: Vector) -> tuple[float, Vector]:
    """A point's signed distance from the surface, and the surface's normal near it."""
    _, axis, radius, normal_r, normal_z, k = surface
    out, z, away = cylindrical(surface, point)
    r = out - radius
    normal = add(add((0.0, 0.0, 0.0), away, (k * r - normal_r) / out), axis, k * z - normal_z)
    return 0.5 * k * (r * r + z * z) - normal_r * r - normal_z * z, normal


@helper
def distances(surface: Surface, points: tuple[Simd, Simd, Simd]) -> Simd:
    """The first result of `probe`, for a point in each lane."""
    centre, axis, radius, normal_r, normal_z, k = surface
    offset = subtract(points, centre)
    z = dot(offset, axis)
    away = subtract(offset, scaled(axis, z))
    r = vsqrt(dot(away, away)) - radius
    return 0.5 * k * (r * r + z * z) - normal_r * r - normal_z * z


@routine
def refine(
    surface: Surface,
    sample: F64Out,
    count: int,
    shape: int,
    tolerance: float,
    fresh: bool,
    system: F64Out,
) -> tuple[Surface, float]:
    """Gauss-Newton steps toward a sample of points, and the worst distance.

    The sample is rows of x, y and z, in which the last point is repeated to fill the lanes.
    The first step from a `fresh` guess moves only the profile, in which f is linear.
    """
    best, least, before = surface, math.inf, math.inf
    for turn in range(12):
        centre, axis, radius, normal_r, normal_z, k = surface
        u = unit(cross(axis, (1.0, 0.0, 0.0) if abs(axis[0]) < 0.7 else (0.0, 1.0, 0.0)))
        v, errors = cross(axis, u), pack(0.0, 0.0, 0.0, 0.0)
        for i in range(0, count, 4):
            point = load(sample, i, 4), load(sample, ROOM + i, 4), load(sample, 2 * ROOM + i, 4)
            offset = subtract(point, centre)
            z, du, dv = dot(offset, axis), dot(offset, u), dot(offset, v)
            out = vsqrt(du * du + dv * dv) + 1e-300
            r, du, dv = out - radius, du / out, dv / out
            bow, shift = 0.5 * (r * r + z * z), normal_r - k * r
            tilt, slope = (k * z - normal_z) * out + shift * z, normal_z * r - normal_r * z
            error = normal_r * r + normal_z * z - k * bow
            errors = vmax(errors, vabs(error))
            a, b, c, d = shift * du, shift * dv, tilt * du, tilt * dv
            for j in range(4):
                terms = pack(a[j], b[j], c[j], d[j], 1.0, slope[j], bow[j], error[j])
                store(system, TERMS + 8 * (i + j), terms)
        worst = max(errors[0], errors[1], errors[2], errors[3])
        if worst < least or (turn == 1 and worst < tolerance):
            best, least = surface, worst
        if turn > 0 and worst < 0.5 * tolerance:
            break
        if turn > (2 if fresh else 1) and not worst < 0.6 * before:
            break
        before, start = worst, 4 if fresh and turn == 0 else 0
        accumulate(system, count)
        # Where only rounding asks for a tilt, as on a sphere, it stays small.
        for i in range(2, 4):
            system[9 * i] += 100 * count * tolerance * tolerance
        eliminate(system, start, shape)
        for i in range(7):
            system[TERMS + i] = system[8 * i + 7] if start <= i < shape else 0.0
        centre = add(add(centre, u, system[TERMS]), v, system[TERMS + 1])
        axis = unit(add(add(axis, u, system[TERMS + 2]), v, system[TERMS + 3]))
        # f is now k/2 · (r² + z²) - normal · (r, z) + lift. Move along the normal to its zero.
        lift, lean, k = system[TERMS + 4], system[TERMS + 5], k + system[TERMS + 6]
        size = math.sqrt(1 + lean * lean)
        root = math.sqrt(abs(size * size - 2 * k * lift)) + 1e-300
        move = 2 * lift / (size + root)
        new_r, new_z = (normal_r - lean * normal_z) / size, (normal_z + lean * normal_r) / size
        surface = (
            add(centre, axis, move * new_z),
            axis,
            radius + move * new_r,
            new_r,
            new_z,
            k / root,
        )
    return best, least
