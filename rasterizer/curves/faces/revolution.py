"""Least-squares fits of cylinders, cones and tori, spheres among them.

All are surfaces of revolution whose profile is a circle or a line. With r the distance from the
axis less that of a point on the profile, and z the height above that point, the surface is

    f = k/2 · (r² + z²) - (normal_r · r + normal_z · z) = 0

where k is the profile's curvature. Near the surface f is the distance from it, and the form stays
sound as k passes through zero.
"""

import math

from rasterizer.jit.arrays import F64Out, F64x2, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, load, pack, store
from rasterizer.jit.vectors import Vector, add, cross, dot, row, step, unit

# A shape is its number of unknowns: four for the axis, then the profile's offset, slope and bend.
CYLINDER, CONE, TORUS = 5, 6, 7
SCRATCH = 72  # Normal equations as 8 rows of 8, the last column on the right; then one more row.
_HOPELESS = 15  # In tolerances.

# A point on the axis, its direction, and the profile's radius there, normal_r, normal_z and k.
Surface = tuple[Vector, Vector, float, float, float, float]
NOWHERE: Surface = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), -1.0, 0.0, 0.0, 0.0


@helper
def cylindrical(surface: Surface, point: Vector) -> tuple[float, float, Vector]:
    """A point's distance from the axis, its height, and its offset from the axis."""
    offset = add(point, surface[0], -1.0)
    z = dot(offset, surface[1])
    away = add(offset, surface[1], -z)
    return math.sqrt(dot(away, away)) + 1e-300, z, away


@helper
def probe(surface: Surface, point: Vector) -> tuple[float, Vector]:
    """A point's signed distance from the surface, and the surface's normal near it."""
    _, axis, radius, normal_r, normal_z, k = surface
    out, z, away = cylindrical(surface, point)
    r = out - radius
    normal = add(add((0.0, 0.0, 0.0), away, (k * r - normal_r) / out), axis, k * z - normal_z)
    return 0.5 * k * (r * r + z * z) - normal_r * r - normal_z * z, normal


@helper
def _accumulate(system: F64Out, terms: Simd, first: bool) -> None:
    """Add one equation to the normal equations, or start them with it."""
    store(system, 64, terms)
    for i in range(8):
        products = terms * system[64 + i]
        store(system, 8 * i, products if first else load(system, 8 * i, 8) + products)


@routine
def _eliminate(system: F64Out, start: int, stop: int) -> None:
    """Gauss-Jordan elimination of some unknowns.

    A little damping leaves alone what the data do not fix, such as the axis of a sphere.
    """
    for i in range(stop):
        system[9 * i] += 1e-12 * system[9 * i] + 1e-14 * system[63] + 1e-300
    for i in range(start, stop):
        pivot = load(system, 8 * i, 8) * (1.0 / system[9 * i])
        for other in range(start, 8):
            store(system, 8 * other, load(system, 8 * other, 8) - pivot * system[8 * other + i])
        store(system, 8 * i, pivot)


@helper
def _three(system: F64Out, i: int) -> Vector:
    """Columns 3 to 5 of a row."""
    return system[8 * i + 3], system[8 * i + 4], system[8 * i + 5]


@helper
def _is_blob(shape: int, spread: float, area: float, volume: float, total: float) -> bool:
    """Whether normals cover a patch of the Gauss map, and not an arc as a developable's do."""
    if shape == CYLINDER:
        return volume * spread > 0.06 * area * area
    return area > 0.05 * spread * spread and spread < 0.1 * total


@routine
def guess(
    points: F64x2, triangles: I32x2, chosen: I32Out, count: int, shape: int, system: F64Out
) -> Surface:
    """A surface with about the right axis for the first `count` of the `chosen` triangles.

    Every normal of a surface of revolution meets its axis, which in Plücker coordinates is linear:
    direction · moment of normal + moment · normal = 0. So does, exactly, the normal through the
    circumcentre of a triangle with two corners on one circle of latitude. Those of a single band
    all meet in a point, so cones and cylinders first take their direction from the Gauss map, in
    which their normals lie in a plane. If they plainly do not, the result is NOWHERE.
    """
    origin = triangles[chosen[0], 0]
    first = axis = (0.0, 0.0, 0.0)
    for stage in range(0 if shape < TORUS else 1, 2):
        for i in range(count):
            a, t = triangles[chosen[i], 0], chosen[i]
            u, v = step(points, a, triangles[t, 1]), step(points, a, triangles[t, 2])
            n = cross(u, v)
            first = n if i == 0 else first
            size = math.sqrt(dot(n, n))
            m = cross(step(points, origin, a), n)
            m = add(add(m, v, -0.5 * dot(u, u)), u, 0.5 * dot(v, v))
            if stage == 0:
                m, n = n, (0.0, 0.0, size if dot(n, first) > 0 else -size)
            _accumulate(system, pack(n[0], n[1], n[2], m[0], m[1], m[2], 0.0, 100 * size), i == 0)
        total = system[63] / 1e4
        _eliminate(system, 0, 0 if stage == 0 and shape == CYLINDER else 3)
        if stage == 0 or shape == TORUS:  # Inverse iteration, by the adjugate of what is left.
            x, y, z = _three(system, 3), _three(system, 4), _three(system, 5)
            spread, volume = x[0] + y[1] + z[2], dot(x, cross(y, z))
            x, y, z, axis = cross(y, z), cross(z, x), cross(x, y), (0.57, 0.31, 0.76)
            # These are about the largest eigenvalue, the product of all, and of the larger two.
            area = x[0] + y[1] + z[2]
            if stage == 0 and _is_blob(shape, spread, area, volume, total):
                return NOWHERE
            for _ in range(3):
                axis = unit((dot(x, axis), dot(y, axis), dot(z, axis)))
    moment = (
        dot(_three(system, 0), axis),
        dot(_three(system, 1), axis),
        dot(_three(system, 2), axis),
    )
    arm = cross(moment, axis)
    normal_z = dot(unit(first), axis) if shape > CYLINDER else 0.0
    normal_r = math.sqrt(abs(1 - normal_z * normal_z)) * (-1.0 if dot(first, arm) > 0 else 1.0)
    centre = add(row(points, origin), arm, 1.0)
    return centre, axis, math.sqrt(dot(arm, arm)), normal_r, normal_z, 0.0


@routine
def refine(
    surface: Surface,
    points: F64x2,
    chosen: I32Out,
    count: int,
    shape: int,
    tolerance: float,
    fresh: bool,
    system: F64Out,
) -> tuple[Surface, float]:
    """Gauss-Newton steps toward the first `count` of the `chosen` points, and the worst distance.

    The first step from a `fresh` guess moves only the profile, in which f is linear.
    """
    best, least, before = surface, math.inf, math.inf
    for turn in range(12):
        centre, axis, radius, normal_r, normal_z, k = surface
        u = unit(cross(axis, (1.0, 0.0, 0.0) if abs(axis[0]) < 0.7 else (0.0, 1.0, 0.0)))
        v, worst = cross(axis, u), 0.0
        for i in range(count):
            out, z, away = cylindrical(surface, row(points, chosen[i]))
            r, du, dv = out - radius, dot(away, u) / out, dot(away, v) / out
            bow, shift = 0.5 * (r * r + z * z), normal_r - k * r
            tilt, slope = (k * z - normal_z) * out + shift * z, normal_z * r - normal_r * z
            error = normal_r * r + normal_z * z - k * bow
            worst = worst if abs(error) <= worst else abs(error)
            terms = pack(shift * du, shift * dv, tilt * du, tilt * dv, 1.0, slope, bow, error)
            _accumulate(system, terms, i == 0)
        if worst < least or (turn == 1 and worst < tolerance):
            best, least = surface, worst
        if turn > 0 and worst < 0.5 * tolerance:
            break
        if turn > (2 if fresh else 1) and not worst < 0.6 * before:
            break
        before, start = worst, 4 if fresh and turn == 0 else 0
        # Where only rounding asks for a tilt, as on a sphere, it stays small.
        for i in range(2, 4):
            system[9 * i] += 100 * count * tolerance * tolerance
        _eliminate(system, start, shape)
        # What even a linear fit would leave. Most seeds are on no primitive, and end here.
        if fresh and turn and system[63] > _HOPELESS * _HOPELESS * count * tolerance * tolerance:
            break
        for i in range(7):
            system[64 + i] = system[8 * i + 7] if start <= i < shape else 0.0
        centre = add(add(centre, u, system[64]), v, system[65])
        axis = unit(add(add(axis, u, system[66]), v, system[67]))
        # f is now k/2 · (r² + z²) - normal · (r, z) + offset. Move along the normal to its zero.
        offset, slope, k = system[68], system[69], k + system[70]
        size = math.sqrt(1 + slope * slope)
        root = math.sqrt(abs(size * size - 2 * k * offset)) + 1e-300
        move = 2 * offset / (size + root)
        new_r, new_z = (normal_r - slope * normal_z) / size, (normal_z + slope * normal_r) / size
        surface = (
            add(centre, axis, move * new_z),
            axis,
            radius + move * new_r,
            new_r,
            new_z,
            k / root,
        )
    return best, least
