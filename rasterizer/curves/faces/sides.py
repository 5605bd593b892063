"""Measuring the two sides of each edge at which a facet or a primitive ends."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.facets import Facets
from rasterizer.curves.faces.primitives import PLACES, SAG, SHAPE, surface_of
from rasterizer.curves.faces.revolution import TORUS, distances, probe
from rasterizer.curves.faces.surfaces import Surfaces
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, I64, F64x2, F64x2Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, pack, select, vabs, vmax
from rasterizer.jit.vectors import cross, dot, row, step, subtract, unit

_CHORD = 1.15  # In sags. A strip's middle is 9/8 as far from its cylinder as a triangle's.


class Sides(NamedTuple):
    """Items 2i and 2i + 1 are the sides of border edge i."""

    width: F64  # Across the edge.
    departure: F64  # How far the other side gets from this side's surface.
    sag: F64
    ruled: F64  # 1 if the edge is a ruling of this side's cylinder or cone.
    turn: F64  # The sine of the angle between the two triangles,
    kink: F64  # and between the two surfaces, if both are primitives.
    region: I32
    size: F64  # The region's triangles,
    thickness: F64  # and those for each edge round it: 1 for a long band, 2 for two, and so on.
    curved: NDArray[np.bool_]  # It is a primitive,
    proven: NDArray[np.bool_]  # on more rulings or circles than symmetry could put on one.


DEPARTURE = Sides._fields.index("departure")


def measure_sides(mesh: Tessellation, surfaces: Surfaces) -> Sides:
    rows, borders, pairs = surfaces.primitives.rows, surfaces.borders, surfaces.sides.ravel()
    out, sizes, curved = measured(mesh, surfaces, borders), surfaces.sizes, len(rows)
    region, proven = pairs.astype(np.intp), np.zeros(len(sizes), np.bool_)
    size, thickness = sizes[region], (sizes / np.maximum(3 * sizes - surfaces.inner, 1))[region]
    # A flat ring, such as the top row of a torus, is only as wide as its area allows.
    rims = np.bincount(region, mesh.lengths[borders].repeat(2))
    wide = ((region >= curved) & (size > 16)).nonzero()[0]
    out[0, wide] = np.minimum(out[0, wide], 4 * surfaces.areas[region[wide]] / rims[region[wide]])
    proven[:curved] = rows[:, PLACES] > 4
    return Sides._make([*out, pairs, size, thickness, region < curved, proven[region]])


def measured(mesh: Tessellation, surfaces: Surfaces, edges: I64) -> F64x2:
    """The first six fields of `Sides`, as rows."""
    out = np.zeros((6, 2 * len(edges)))
    _measure(mesh, surfaces.facets, *surfaces.primitives, edges, out)
    return out


@helper
def _with_middle(points: F64x2, a: int, b: int, c: int, axis: int) -> Simd:
    """One coordinate of a triangle's corners, and of its middle."""
    p, q, r = points[a, axis], points[b, axis], points[c, axis]
    return pack(p, q, r, (p + q + r) * (1 / 3))


@kernel
def _measure(
    mesh: Tessellation, facets: Facets, labels: I32, rows: F64x2, borders: I64, out: F64x2Out
) -> None:
    points = mesh.points
    for i in range(2 * len(borders)):
        edge = borders[i >> 1]
        own, other = mesh.owners[2 * edge + (i & 1)], mesh.owners[2 * edge + 1 - (i & 1)]
        start = row(points, mesh.edges[edge, 0])
        along = unit(step(points, mesh.edges[edge, 0], mesh.edges[edge, 1]))
        facet, region = facets.of_triangle[other], labels[own]
        whole = labels[other] < 0 and labels[facets.largest[facet]] < 0
        surface = surface_of(rows, region) if region >= 0 else (start, along, 0.0, 0.0, 0.0, 0.0)
        sag = rows[region, SAG] if region >= 0 else 0.0
        outward = probe(surface, start)[1] if region >= 0 else along
        ruled = region >= 0 and rows[region, SHAPE] < TORUS
        ruled = ruled and abs(dot(along, unit(cross(outward, surface[1])))) < 0.3
        # A program that cuts meshes, not solids, leaves vertices on a strip, inside its surface.
        several = whole and facets.largest[facet] != facets.remotest[facet]
        torus = region >= 0 and rows[region, SHAPE] == TORUS
        inside = _CHORD * sag if labels[other] < 0 and (ruled or (torus and several)) else 0.0
        concave = -surface[5] if torus else surface[3]

        # Three triangles stand for the other side if it is a facet, and else the one at the edge.
        widths = departures = pack(0.0, 0.0, 0.0, 0.0)
        for j in range(3 if several else 1):
            t = other if j == 0 else facets.largest[facet] if j == 1 else facets.remotest[facet]
            if labels[t] == labels[other]:
                a, b, c = mesh.triangles[t, 0], mesh.triangles[t, 1], mesh.triangles[t, 2]
                x, y = _with_middle(points, a, b, c, 0), _with_middle(points, a, b, c, 1)
                own_points = x, y, _with_middle(points, a, b, c, 2)
                across = cross(subtract(own_points, start), along)
                widths, off = vmax(dot(across, across), widths), distances(surface, own_points)
                # A flat with its corners on the surface departs in its middle.
                slack = select(off * concave > 0, pack(inside, inside, inside, 0.0), 0.0)
                departures = vmax(vabs(off) - slack - pack(0.0, 0.0, 0.0, 4 * sag), departures)
        width = max(widths[0], widths[1], widths[2])
        departure = max(departures[0], departures[1], departures[2], departures[3])

        mine = facets.largest[facets.of_triangle[own]]
        normal = row(mesh.planes, mine if labels[own] < 0 and labels[mine] < 0 else own)
        twist = cross(normal, row(mesh.planes, facets.largest[facet] if whole else other))
        turn, width = math.sqrt(dot(twist, twist)), math.sqrt(width)
        out[0, i ^ 1], out[2, i], out[4, i] = width, sag, turn
        out[1, i] = departure if region >= 0 else width * turn
        out[3, i] = ruled
        if region >= 0 and labels[other] >= 0:
            twist = cross(outward, probe(surface_of(rows, labels[other]), start)[1])
            out[5, i] = math.sqrt(dot(twist, twist))
