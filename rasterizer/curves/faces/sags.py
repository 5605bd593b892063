"""Whether a triangle whose corners are on a curved surface is a piece of it.

The corners of a flat that was cut on the surface are on it too. A triangle's *sag* is how far its
middle is from the surface, and those of one face have sags of about one size.
"""

import math

from rasterizer.curves.faces.facets import Facets
from rasterizer.curves.faces.revolution import Surface, cylindrical, probe
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.vectors import Vector, add, cross, dot, row, step, unit

UPRIGHT = 0.005  # The sine by which a cylinder's strip, or a cap's normal, may lean from the axis.
_BROAD = 4  # Triangles. A smaller facet may be a quad of a curved face, with a sliver beside it.
_ROW, _DEEPEST = 1.5, 3.0  # In sags: the most for a flat row of a torus, and for any broad facet.


@routine
def sag_of(
    mesh: Tessellation, facets: Facets, t: int, surface: Surface, tolerance: float, usual: float
) -> float:
    """A triangle's sag, or infinity if it is no part of a surface that has this `usual` sag.

    One that is square to the axis is a cap, unless it joins two circles as the top row of a torus
    does. With a `usual` sag of infinity, only its own shape counts against it.
    """
    points, triangles, a = mesh.points, mesh.triangles, mesh.triangles[t, 0]
    u, v = step(points, a, triangles[t, 1]), step(points, a, triangles[t, 2])
    sag = abs(probe(surface, add(add(row(points, a), u, 1 / 3), v, 1 / 3))[0])
    own, normal = cross(u, v), probe(surface, row(points, a))[1]
    facing = dot(own, normal)
    askew = facing * facing < 0.8 * dot(own, own) * dot(normal, normal) and sag > 4 * tolerance
    cap = _is_level(mesh, facets, t, surface[1], tolerance)
    if cap and sag < _ROW * usual:
        out, across = cylindrical(surface, row(points, a))[0], 0.0
        for k in range(1, 3):
            across += abs(cylindrical(surface, row(points, triangles[t, k]))[0] - out)
        cap = across < usual
    flat = _is_flat(mesh, facets, t, surface, tolerance, usual)
    return math.inf if askew or cap or flat else sag


@helper
def _is_level(mesh: Tessellation, facets: Facets, t: int, axis: Vector, tolerance: float) -> bool:
    """Whether a triangle is square to an axis.

    An axis that was fitted to a few rounded points leans a little, which across a wide cap comes to
    more than the tolerance. So a broad facet is judged by its angle too.
    """
    facet, a = facets.of_triangle[t], mesh.triangles[t, 0]
    if facets.sizes[facet] >= _BROAD:
        lean = cross(row(mesh.planes, facets.largest[facet]), axis)
        if dot(lean, lean) < UPRIGHT * UPRIGHT:
            return True
    u, v = step(mesh.points, a, mesh.triangles[t, 1]), step(mesh.points, a, mesh.triangles[t, 2])
    return bool(abs(dot(u, axis)) + abs(dot(v, axis)) < 2 * tolerance)


@routine
def _is_flat(
    mesh: Tessellation, facets: Facets, t: int, surface: Surface, tolerance: float, usual: float
) -> bool:
    """Whether a triangle is in a broad facet that cuts deeper than a strip of the surface would.

    The slivers round a flat hardly sag, but they lean. Where the surface has the curvature k, a
    plane that leaves it at a small angle a reaches a depth of a² / 2k.
    """
    facet, depth = facets.of_triangle[t], 0.0
    for k in range(3 if facets.sizes[facet] >= _BROAD else 0):
        own, corner = (
            row(mesh.planes, facets.largest[facet]),
            row(mesh.points, mesh.triangles[t, k]),
        )
        (out, _, away), normal = cylindrical(surface, corner), probe(surface, corner)[1]
        around = unit(cross(surface[1], away))
        # The principal curvatures are those along the profile and round the axis.
        along = max(abs(dot(own, cross(normal, around))) - UPRIGHT, 0.0)
        aside, bend = max(abs(dot(own, around)) - UPRIGHT, 0.0), dot(normal, away) / (out * out)
        both = along * along / (abs(surface[5]) + 1e-300) + aside * aside / (abs(bend) + 1e-300)
        depth = max(depth, both / 2)
    return depth > _DEEPEST * usual + 8 * tolerance


@helper
def even_sag(
    mesh: Tessellation, facets: Facets, queue: I32Out, size: int, surface: Surface, tolerance: float
) -> float:
    """The greatest sag in a seed; infinite if it is out of scale with the rest, as a flat's is."""
    most = total = 0.0
    for i in range(size):
        sag = sag_of(mesh, facets, queue[i], surface, tolerance, math.inf)
        most, total = most if sag <= most else sag, total + sag
    even = most < 0.35 * total
    for i in range(size):
        even = even and not _is_flat(mesh, facets, queue[i], surface, tolerance, most)
    return most if even else math.inf
