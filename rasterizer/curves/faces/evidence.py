"""Which edges between facets and primitives look like the boundary of a true face.

Not all are. Each strip of a free-form face is a facet, and pieces of one fit primitives. What
marks a boundary is a side that is known to go on as it is, and a neighbour that leaves it abruptly.

A strip of a curved face has a chord error of about width · turn / 8, which an exporter holds under
its *deflection*. A side that is far wider than that allows is really straight.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.sides import Sides
from rasterizer.curves.features import packed, unpacked
from rasterizer.jit.arrays import F64
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.vectors import Mask

COARSEST = 0.005  # The greatest deflection of an export, in units of the mesh's size.
_OVER_DEFLECTION = 3  # A side is straight if its chord error would be this many deflections,
_WIDER, _NEAR_DEFLECTION = 6, 0.5  # or if it is this much wider than the other, with this many.
_FAR_OVER_DEFLECTION = 30  # With this many, there is no doubt.
_OVER_TOLERANCE = 4  # A neighbour leaves a surface if it departs by this many tolerances,
_OVER_SAG = 0.7  # and this many sags, which is a jump in curvature of about a quarter.
_PLAINLY = 6  # With this many, it does so plainly.
_THICK = 2  # Rows of triangles.
_TANGENT = 0.1  # Of the triangles' angle: fits that agree this well confirm each other.
_KINK = 0.1  # The sine of an angle between two fits that is beyond doubt.
_LARGE, _BENT, _MOSTLY = 100, 0.05, 0.7  # Triangles, a sine and a share, for a clear rim.
_RARE = 0.07  # A share of edges that chance can account for.
_MANY = 8  # More facets in a row than this are a curved face,
_FEW = 4  # or than this, if they are even or fine and no primitive tells the deflection.


class Evidence(NamedTuple):
    apart: Mask  # The edge looks like a boundary.
    certain: Mask  # It does so beyond doubt.
    alike: Mask  # Both sides are on one primitive's surface.


def weigh(sides: Sides, sags: F64, tolerance: float) -> Evidence | None:
    """Judge each border edge, or find that the mesh is no solid. `sags` are the primitives'."""
    width, departure, twin = sides.width, sides.departure, np.arange(len(sides.width)) ^ 1
    chord, other_width = width * sides.turn / 8, width[twin]
    deflection, noise = _deflection(sides, chord, sags), _OVER_TOLERANCE * tolerance
    broad, wider = chord > _OVER_DEFLECTION * deflection, width > _WIDER * other_width
    straight = broad | wider & (chord > _NEAR_DEFLECTION * deflection)

    # A fit says how a surface goes on only in directions in which it has several rows of vertices.
    both, thick = sides.curved & sides.curved[twin], sides.proven & (sides.thickness > _THICK)
    other_thick = thick[twin]
    known = thick | sides.proven & (sides.ruled > 0) | both & (sides.kink < _TANGENT * sides.turn)
    # Departures grow as squares, so a narrow neighbour of a trusted fit need show less.
    nearer = np.minimum(np.maximum(other_width / (width + 1e-300), 1 - 0.5 * thick), 1.0)
    leaves = departure > np.maximum(noise, _OVER_SAG * sides.sag * nearer * nearer)
    folded = (thick | straight & sides.proven) & other_thick & (sides.kink > _KINK)
    # Cones and cylinders that are one band long could be rows of a turned spline, if many.
    bands = (both & (sides.ruled == 0) & ~(thick | other_thick))[::2]
    stepped = (bands & ~_in_long_runs(sides, bands, _FEW)).repeat(2) & (chord > deflection)
    apart = leaves & (known | straight | stepped & (deflection < COARSEST)) | folded
    broad &= leaves & (sides.size > 1)
    certain = folded | broad & (broad[twin] | (chord > _FAR_OVER_DEFLECTION * deflection))

    # The pieces of a smooth shape part seldom, and by little. A solid has faces that plainly end.
    usual = np.where(sides.curved, sides.sag, deflection) + noise
    plain = folded | apart & (wider | (departure > _PLAINLY * usual))
    seldom = np.count_nonzero(apart) < _RARE * len(apart) / 2
    doubtful = seldom and not (certain | apart & (width > 2 * _WIDER * other_width)).any()
    doubtful |= np.count_nonzero(plain) < _RARE * np.count_nonzero(apart)
    if doubtful and not _has_clear_rim(sides, thick & apart & (departure > usual)):
        return None
    alike = both & (departure < tolerance)
    # As 16 bits, an edge's two marks are read at once.
    return Evidence(apart.view("u2") > 0, certain.view("u2") > 0, alike.view("u2") == 0x0101)


def _has_clear_rim(sides: Sides, left: Mask) -> bool:
    """Whether some large primitive is `left`, at an angle, along most of its rim.

    In a mesh of even triangles, as for finite elements, no face stands out by its width.
    """
    left = left & (sides.size > _LARGE) & (sides.turn > _BENT)
    return bool((np.bincount(sides.region, left - _MOSTLY) > 0).any())


def _deflection(sides: Sides, chord: F64, sags: F64) -> float:
    """The exporter's deflection, from primitives and from long runs of facets."""
    flat = ~(sides.curved[::2] | sides.curved[1::2])
    # A few facets in a row may as well be planes that meet at shallow angles.
    many, least = _in_long_runs(sides, flat, _MANY), np.minimum(chord[::2], chord[1::2])
    if not len(sags):
        few = _in_long_runs(sides, flat, _FEW)
        strips = (np.maximum(chord[::2], chord[1::2]) < 1.35 * least) | (least < COARSEST / 3)
        many = few if 2 * np.count_nonzero(few & strips) >= np.count_nonzero(few) else many
    return max(_near_top(sags), _near_top(least[many]))


def _in_long_runs(sides: Sides, among: Mask, most: int) -> Mask:
    """Those of some edges that together join more than `most` regions."""
    if np.count_nonzero(among) < most:
        return among & False
    runs = lowest_connected(int(sides.region.max()) + 1, unpacked(packed(sides.region)[among]))
    return among & (np.bincount(runs) > most).take(runs.take(sides.region[::2]))


def _near_top(values: F64) -> float:
    place = len(values) * 9 // 10
    return float(np.partition(values, place)[place]) if len(values) else 0.0
