"""Measuring the two sides of each edge at which a facet or a primitive ends."""

import math

import numpy as np

from rasterizer.curves.faces.facets import Facets
from rasterizer.curves.faces.primitives import SAG, SHAPE, surface_of
from rasterizer.curves.faces.revolution import TORUS, distances, probe
from rasterizer.curves.faces.surfaces import Surfaces
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, F64x2, F64x2Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, pack, select, vabs, vmax
from rasterizer.jit.vectors import cross, dot, row, step, subtract, unit

_CHORD = 1.15  # In sags. A strip's middle is 9/8 as far from its cylinder as a triangle's.

# The columns of a side. Rows 2i and 2i + 1 are the sides of edge i.
# LENGTH: of the edge; WIDTH: across it.
# DEPARTURE: how far the other side gets from this side's surface.
# RULED: 1 if the edge is a ruling of this side's cylinder or cone.
# TURN: the sine of the angle between the two triangles,
# KINK: and between the two surfaces, if both are primitives.
LENGTH, WIDTH, DEPARTURE, RULED, TURN, KINK = range(6)


def measure_sides(mesh: Tessellation, surfaces: Surfaces, edges: I64) -> F64x2:
    sides = np.zeros((2 * len(edges), KINK + 1))
    _measure(mesh, surfaces.facets, *surfaces.primitives, edges, sides)
    return sides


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
        divided = facets.sizes[facet] > 1
        several, torus = whole and divided, region >= 0 and rows[region, SHAPE] == TORUS
        inside = _CHORD * sag if labels[other] < 0 and (ruled or (torus and divided)) else 0.0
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
        out[i ^ 1, WIDTH], out[i, RULED], out[i, TURN] = width, ruled, turn
        out[i, LENGTH] = mesh.lengths[edge]
        out[i, DEPARTURE] = departure if region >= 0 else width * turn
        if region >= 0 and labels[other] >= 0:
            twist = cross(outward, probe(surface_of(rows, labels[other]), start)[1])
            out[i, KINK] = math.sqrt(dot(twist, twist))
