"""Which edges between facets and primitives look like the boundary of a true face.

Not all are. Each strip of a free-form face is a facet, and pieces of one fit primitives. What
marks a boundary is a side that is known to go on as it is, and a neighbour that leaves it abruptly.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.facets import Facets
from rasterizer.curves.faces.multicut import components
from rasterizer.curves.faces.primitives import PLACES, SAG, SHAPE, Primitives, surface_of
from rasterizer.curves.faces.revolution import TORUS, probe
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, I64, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import add, cross, dot, row, step, unit

_OVER_DEFLECTION = 3  # A side is straight if its chord error would be this many deflections,
_WIDER = 6  # or if it is this many times as wide as its neighbour,
_NEAR_DEFLECTION = 0.5  # and its chord error this many.
_FAR_OVER_DEFLECTION = 30
_PLAINLY = 6
_NEARER = 0.5
_RARE = 0.07
_THICK = 2  # Rows of triangles.
_TANGENT = 0.1  # Of the triangles' angle: fits that agree this well confirm each other.
_KINK = 0.1  # The sine of an angle between two fits that is beyond doubt.
_OVER_TOLERANCE = 4  # A neighbour leaves a surface if it departs by this many tolerances,
_OVER_SAG = 0.7  # and this many sags.
_MANY = 8  # More facets in a row than this are a curved face,
_FEW = 4  # or than this, if no primitive tells the deflection.


class Evidence(NamedTuple):
    apart: NDArray[np.bool_]  # The edge looks like a boundary.
    certain: NDArray[np.bool_]  # It does so beyond doubt.
    alike: NDArray[np.bool_]  # Both sides are on one primitive's surface.


def weigh(
    mesh: Tessellation,
    facets: Facets,
    primitives: Primitives,
    regions: I32,
    borders: I64,
    tolerance: float,
) -> Evidence:
    """Judge the edges between regions, which are the primitives and then the facets."""
    rows, sides = primitives.rows, regions[mesh.pairs.take(borders, axis=0)]
    measures = np.zeros((6, 2 * len(borders)))
    _measure(mesh, facets, primitives.of_triangle, rows, borders, measures)
    width, departure, sag, ruled, turn, kink = measures
    twin = np.arange(len(width)) ^ 1
    curved = (sides < len(rows)).ravel()
    both = curved & curved[twin]

    # A strip of a curved face has a chord error of about width · turn / 8, which the exporter holds
    # under its deflection. A side that is far wider than that allows is really straight.
    chord = width * turn / 8
    deflection = _deflection(rows, sides, np.minimum(chord[::2], chord[1::2]))
    straight = (chord > _OVER_DEFLECTION * deflection) | (width > _WIDER * width[twin]) & (
        chord > deflection * _NEAR_DEFLECTION
    )
    # A fit says how a surface goes on only in directions in which it has several rows of vertices.
    sizes, thickness = (values[sides.ravel()] for values in _thickness(mesh, regions))
    proven = np.append(rows[:, PLACES] > 4, False).take(sides.ravel(), mode="clip")
    thick = proven & (thickness > _THICK)
    known = thick | proven & (ruled > 0) | both & (kink < _TANGENT * turn)
    nearer = np.clip(width[twin] / (width + 1e-300), _NEARER, 1.0)  # Departures grow as squares.
    leaves = (departure > _OVER_TOLERANCE * tolerance) & (
        departure > _OVER_SAG * sag * nearer * nearer
    )
    folded = (thick | straight & proven) & thick[twin] & (kink > _KINK)
    apart = leaves & (known | straight) | folded
    broad = leaves & (sizes > 1) & (chord > _OVER_DEFLECTION * deflection)
    certain = folded | broad & (broad[twin] | (chord > _FAR_OVER_DEFLECTION * deflection))
    # Pieces of a smooth shape part by a little. A solid has somewhere a face that plainly ends.
    scale = np.where(curved, sag, deflection) + _OVER_TOLERANCE * tolerance
    plain = folded | apart & ((departure > _PLAINLY * scale) | (width > _WIDER * width[twin]))
    rare = np.count_nonzero(apart) < _RARE * len(borders)
    rare = rare and not (certain | apart & (width > 2 * _WIDER * width[twin])).any()
    if rare or np.count_nonzero(plain) < _RARE * np.count_nonzero(apart):
        apart[:] = False
    alike = both & (departure < tolerance)
    return Evidence(
        apart[::2] | apart[1::2], certain[::2] | certain[1::2], alike[::2] & alike[1::2]
    )


def _thickness(mesh: Tessellation, regions: I32) -> tuple[I64, F64]:
    """Each region's triangles, and those for each edge round it: 1 for a long band, 2 for two."""
    sizes, (a, b) = np.bincount(regions), regions[mesh.pairs].T
    return sizes, sizes / np.maximum(
        3 * sizes - 2 * np.bincount(a[a == b], minlength=len(sizes)), 1
    )


def _deflection(rows: F64x2, sides: I32x2, chords: F64) -> float:
    """The exporter's chord tolerance, from primitives and from long runs of facets."""
    flat = np.minimum(sides[:, 0], sides[:, 1]) >= len(rows)
    runs = components(int(sides.max()) + 1, sides[flat])
    # A few facets in a row may as well be planes that meet at shallow angles.
    many = flat & (np.bincount(runs)[runs[sides[:, 0]]] > (_MANY if len(rows) else _FEW))
    return max(_near_top(rows[:, SAG]), _near_top(chords[many]))


def _near_top(values: F64) -> float:
    place = len(values) * 9 // 10
    return float(np.partition(values, place)[place]) if len(values) else 0.0


@kernel
def _measure(
    mesh: Tessellation, facets: Facets, labels: I32, rows: F64x2, borders: I64, out: F64x2Out
) -> None:
    """Fill in a column for each side of each border edge.

    It holds the side's width across the edge, how far the other side departs from its surface, its
    sag, whether the edge is a ruling of a cylinder or a cone, and the sine of the angle
    between the two triangles, and between the two surfaces.
    """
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

        width = departure = 0.0
        for j in range(3 if whole and facets.largest[facet] != facets.remotest[facet] else 1):
            t = other if j == 0 else facets.largest[facet] if j == 1 else facets.remotest[facet]
            middle = 0.0, 0.0, 0.0
            for k in range(4 if labels[t] == labels[other] else 0):
                point = row(points, mesh.triangles[t, k]) if k < 3 else middle
                middle, across = add(middle, point, 1 / 3), cross(add(point, start, -1.0), along)
                width = dot(across, across) if dot(across, across) > width else width
                # A flat with all its corners on the surface still departs in its middle.
                off = (
                    probe(surface, point)[0] - (4 * sag if k == 3 else 0.0) if region >= 0 else 0.0
                )
                departure = off if off > departure else departure

        mine = facets.largest[facets.of_triangle[own]]
        normal = row(mesh.planes, mine if labels[own] < 0 and labels[mine] < 0 else own)
        twist = cross(normal, row(mesh.planes, facets.largest[facet] if whole else other))
        turn, width = math.sqrt(dot(twist, twist)), math.sqrt(width)
        out[0, i ^ 1], out[2, i], out[4, i] = width, sag, turn
        out[1, i] = departure if region >= 0 else width * turn
        if region >= 0:
            normal = probe(surface, start)[1]
            ruled = rows[region, SHAPE] < TORUS
            out[3, i] = ruled and abs(dot(along, unit(cross(normal, surface[1])))) < 0.3
            if labels[other] >= 0:
                twist = cross(normal, probe(surface_of(rows, labels[other]), start)[1])
                out[5, i] = math.sqrt(dot(twist, twist))
