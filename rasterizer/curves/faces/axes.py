"""A first guess at a surface of revolution, from the normals of some of its triangles.

Every normal of a surface of revolution meets its axis, which in Plücker coordinates is linear:
direction · moment of normal + moment · normal = 0. So does, exactly, the normal through the
circumcentre of a triangle with two corners on one circle of latitude. Those of a single band all
meet in a point, so cones and cylinders take their direction from the Gauss map instead, in which
their normals lie in a plane.
"""

import math

from rasterizer.curves.faces.least_squares import TERMS, accumulate, eliminate
from rasterizer.curves.faces.revolution import CONE, CYLINDER, NOWHERE, Surface
from rasterizer.jit.arrays import F64Out, F64x2, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import pack, store
from rasterizer.jit.vectors import add, cross, dot, row, step, unit

# The rows of a survey. Three are a symmetric matrix whose least eigenvector is the direction of
# each shape's axis. Three more take that to its moment. Then come a point and the normal there.
_MOMENT, _POINT, _NORMAL, SURVEY = 9, 12, 13, 14


@routine
def survey(
    points: F64x2, triangles: I32x2, chosen: I32Out, count: int, system: F64Out, rows: F64x2Out
) -> float:
    """Fill in the rows for the first `count` of the `chosen` triangles.

    Returns the sum of their normals' squared lengths.
    """
    origin, first = triangles[chosen[0], 0], (0.0, 0.0, 0.0)
    for i in range(count):
        a, t = triangles[chosen[i], 0], chosen[i]
        u, v = step(points, a, triangles[t, 1]), step(points, a, triangles[t, 2])
        n = cross(u, v)
        first = n if i == 0 else first
        size, at = math.sqrt(dot(n, n)), TERMS + 8 * i
        m = add(add(cross(step(points, origin, a), n), v, -0.5 * dot(u, u)), u, 0.5 * dot(v, v))
        signed, damping = size if dot(n, first) > 0 else -size, 100 * size
        store(system, at, pack(n[0], n[1], n[2], m[0], m[1], m[2], signed, damping))
    accumulate(system, count)
    total = system[54]
    for i in range(3):  # A cone's normals lie in a plane through their mean.
        for k in range(3):
            rows[i, k] = system[8 * i + k]
            rows[3 + i, k] = rows[i, k] - system[48 + i] * system[48 + k] / (total * (1 + 1e-10))
    eliminate(system, 0, 3)
    for k in range(3):
        rows[_POINT, k], rows[_NORMAL, k] = points[origin, k], first[k]
        for i in range(3):
            rows[6 + i, k], rows[_MOMENT + i, k] = system[27 + 8 * i + k], system[3 + 8 * i + k]
    return float(total)


@helper
def _is_blob(shape: int, spread: float, area: float, volume: float, total: float) -> bool:
    """Whether normals cover a patch of the Gauss map, and not an arc as a developable's do."""
    if shape == CYLINDER:
        return volume * spread > 0.06 * area * area
    return shape == CONE and area > 0.05 * spread * spread and spread < 0.1 * total


@routine
def guess(rows: F64x2Out, total: float, shape: int) -> Surface:
    """A surface with about the right axis, or NOWHERE if the survey is plainly of no such shape."""
    at = 3 * (shape - CYLINDER)
    x, y, z = row(rows, at), row(rows, at + 1), row(rows, at + 2)
    spread, volume = x[0] + y[1] + z[2], dot(x, cross(y, z))
    x, y, z, axis = cross(y, z), cross(z, x), cross(x, y), (0.57, 0.31, 0.76)
    # These are about the largest eigenvalue, the product of the larger two, and that of all.
    if _is_blob(shape, spread, x[0] + y[1] + z[2], volume, total):
        return NOWHERE
    for _ in range(3):  # Inverse iteration, by the adjugate.
        axis = unit((dot(x, axis), dot(y, axis), dot(z, axis)))
    x, y, z = row(rows, _MOMENT), row(rows, _MOMENT + 1), row(rows, _MOMENT + 2)
    arm, first = cross((dot(x, axis), dot(y, axis), dot(z, axis)), axis), row(rows, _NORMAL)
    normal_z = dot(unit(first), axis) if shape > CYLINDER else 0.0
    normal_r = math.sqrt(abs(1 - normal_z * normal_z)) * (-1.0 if dot(first, arm) > 0 else 1.0)
    return add(row(rows, _POINT), arm, 1.0), axis, math.sqrt(dot(arm, arm)), normal_r, normal_z, 0.0
