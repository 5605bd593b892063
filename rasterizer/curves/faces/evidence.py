"""Which edges between facets and primitives look like the boundary of a true face.

Not all are. Each strip of a free-form face is a facet, and pieces of one fit primitives. What
marks a boundary is a side that is known to go on as it is, and a neighbour that leaves it abruptly.

A strip of a curved face has a chord error of about width · turn / 8, which an exporter holds under
its *deflection*. A side that is far wider than that allows is really straight.
"""

import numpy as np

from rasterizer.curves.faces.primitives import PLACES, SAG
from rasterizer.curves.faces.sides import DEPARTURE, KINK, LENGTH, RULED, TURN, WIDTH, measure_sides
from rasterizer.curves.faces.surfaces import AREA, INNER, RIM, SIZE, Surfaces
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, U8, F64Out, F64x2, F64x2Out, I32Out, U8Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.mesh.graphs import root_of, unite

# The bits that mark an edge: it looks like a boundary; it does so beyond doubt; both sides are on
# one primitive's surface; a broad plane ends there at a far narrower strip; it is taken for a
# boundary.
APART, CERTAIN, ALIKE, WALL, CUT = 1, 2, 4, 8, 16

COARSEST = 0.005  # The greatest deflection of an export, in units of the mesh's size.
_OVER_DEFLECTION = 3  # A side is straight if its chord error would be this many deflections,
_WIDER, _NEAR_DEFLECTION = 6, 0.5  # or if it is this much wider than the other, with this many.
_FAR_OVER_DEFLECTION = 30  # With this many, there is no doubt.
_OVER_TOLERANCE = 4  # A neighbour leaves a surface if it departs by this many tolerances,
_OVER_SAG = 0.7  # and this many sags, which is a jump in curvature of about a quarter.
_PLAINLY = 6  # With this many, it does so plainly.
_FIRM = 8  # A fit to fewer rulings or circles strays twice as far beyond them.
_THICK = 2  # Rows of triangles.
_TANGENT = 0.1  # Of the triangles' angle: fits that agree this well confirm each other.
_KINK = 0.1  # The sine of an angle between two fits that is beyond doubt.
_LARGE, _BENT, _MOSTLY = 100, 0.05, 0.7  # Triangles, a sine and a share, for a clear rim.
_RARE = 0.07  # A share of edges that chance can account for.
_MANY = 8  # More facets in a row than this are a curved face,
_FEW = 4  # or than this, if they are even or fine and no primitive tells the deflection.


def weigh(mesh: Tessellation, surfaces: Surfaces) -> tuple[U8, int]:
    """The marks of the mesh's edges, and how many are APART: none, if the mesh is no solid."""
    sides, count = measure_sides(mesh, surfaces, surfaces.borders), len(surfaces.tallies)
    runs, lengths = np.arange(count, dtype=np.int32), np.zeros(count, np.int32)
    chords, marks = np.empty(len(surfaces.borders)), np.zeros(len(mesh.edges), np.uint8)
    chords = chords[: _find_runs(surfaces, sides, runs, lengths, chords)]
    sags = surfaces.primitives.rows[:, SAG]
    lasting = sags[surfaces.tallies[: len(sags), SIZE] > 0]  # A chance fit loses its triangles.
    deflection = max(_near_top(lasting), _near_top(chords), _usual_sag(sags, surfaces))
    return marks, _judge(surfaces, sides, runs, lengths, deflection, np.zeros(count), marks)


def _near_top(values: F64) -> float:
    if not len(values):
        return 0.0
    values.partition(place := len(values) * 9 // 10)
    return values.item(place)


def _usual_sag(sags: F64, surfaces: Surfaces) -> float:
    """The median by area, as hundreds of tiny fillets may outnumber the faces that were cut at the
    deflection. It counts only so far, since one large primitive may be a chance fit."""
    if not len(sags):
        return 0.0
    areas = surfaces.tallies[order := sags.argsort(kind="stable"), AREA].cumsum()
    median = sags.item(order[areas.searchsorted(areas[-1] / 2)])
    return min(median, COARSEST / 10 * surfaces.diameter)


@helper
def _is_proven(surfaces: Surfaces, region: int) -> bool:
    """Whether it is a primitive, on more rulings or circles than symmetry could put on one."""
    return region < len(surfaces.primitives.rows) and surfaces.primitives.rows[region, PLACES] > 4


@routine
def _is_thick(surfaces: Surfaces, region: int) -> bool:
    """For each edge round it, a long band has one triangle, two bands have two, and so on."""
    size, inner = surfaces.tallies[region, SIZE], surfaces.tallies[region, INNER]
    return _is_proven(surfaces, region) and size > _THICK * max(3 * size - inner, 1.0)


@routine
def _is_band(surfaces: Surfaces, sides: F64x2, edge: int) -> bool:
    """Cones and cylinders that are one band long could be rows of a turned spline, if many."""
    a, b = surfaces.sides[edge, 0], surfaces.sides[edge, 1]
    across = max(a, b) < len(surfaces.primitives.rows) and not sides[2 * edge, RULED]
    return across and not (_is_thick(surfaces, a) or _is_thick(surfaces, b))


@helper
def _chord(sides: F64x2, i: int) -> float:
    return float(sides[i, WIDTH] * sides[i, TURN] / 8)


@helper
def _are_even(p: float, q: float) -> bool:
    return max(p, q) < 1.35 * min(p, q)


@kernel
def _find_runs(
    surfaces: Surfaces, sides: F64x2Out, runs: I32Out, lengths: I32Out, chords: F64Out
) -> int:
    """Join facets into runs, and bands likewise. A run is known by its lowest region, and its
    length is in regions. List the chord errors that tell the exporter's deflection, and count them.
    """
    pairs, tallies, curved = surfaces.sides, surfaces.tallies, len(surfaces.primitives.rows)
    for i in range(len(sides)):
        region = pairs[i >> 1, i & 1]
        # A flat ring, such as the top row of a torus, is only as wide as its area allows.
        if region >= curved and tallies[region, SIZE] > 16:
            sides[i, WIDTH] = min(sides[i, WIDTH], 4 * tallies[region, AREA] / tallies[region, RIM])
    for edge in range(len(pairs)):
        if min(pairs[edge, 0], pairs[edge, 1]) >= curved or _is_band(surfaces, sides, edge):
            unite(runs, pairs[edge, 0], pairs[edge, 1])
    for region in range(len(runs)):
        runs[region] = root_of(runs, region)
        lengths[runs[region]] += 1
    # A few facets in a row may as well be planes that meet at shallow angles.
    most, count = _MANY if curved else _FEW, 0
    for _ in range(2):
        count = strips = 0
        for edge in range(len(pairs)):
            a, b = pairs[edge, 0], pairs[edge, 1]
            if min(a, b) >= curved and lengths[runs[a]] > most:
                p, q = _chord(sides, 2 * edge), _chord(sides, 2 * edge + 1)
                chords[count], count = min(p, q), count + 1
                strips += _are_even(p, q) | (min(p, q) < COARSEST / 3 * surfaces.diameter)
        if curved or 2 * strips >= count:
            break
        most = _MANY
    return count


@kernel
def _judge(
    surfaces: Surfaces,
    sides: F64x2,
    runs: I32,
    lengths: I32,
    deflection: float,
    rims: F64Out,
    marks: U8Out,
) -> int:
    """Mark the border edges. In `rims`, a region sums how far it is from having a clear rim."""
    rows, tolerance = surfaces.primitives.rows, surfaces.tolerance
    noise, edges, aparts, plains, sure = _OVER_TOLERANCE * tolerance, 0, 0, 0, False
    for edge in range(len(surfaces.sides)):
        a, b = surfaces.sides[edge, 0], surfaces.sides[edge, 1]
        both, thick, other_thick = (
            max(a, b) < len(rows),
            _is_thick(surfaces, a),
            _is_thick(surfaces, b),
        )
        band, p, q = _is_band(surfaces, sides, edge), 2 * edge, 2 * edge + 1
        stepped = band & (lengths[runs[a]] <= _FEW)
        # A fillet round a polygon is many like cylinders, which are strips however wide they are.
        mitred = band & (lengths[runs[a]] > _MANY) & _are_even(sides[p, WIDTH], sides[q, WIDTH])
        # Two firm fits that are no rows of a turned spline are faces, such as a pipe and its bend.
        firm = both and min(rows[a, PLACES], rows[b, PLACES]) >= _FIRM
        firm &= (max(lengths[runs[a]], lengths[runs[b]]) <= _FEW) & (sides[p, DEPARTURE] > noise)
        alike, mark, was_broad = both, 0, False
        for i in range(2 * edge, 2 * edge + 2):
            region, departure = surfaces.sides[edge, i & 1], sides[i, DEPARTURE]
            width, other_width, chord = sides[i, WIDTH], sides[i ^ 1, WIDTH], _chord(sides, i)
            size, proven = surfaces.tallies[region, SIZE], _is_proven(surfaces, region)
            sag = rows[region, SAG] if region < len(rows) else 0.0
            broad = (chord > _OVER_DEFLECTION * deflection) & (not mitred)
            wider = width > _WIDER * other_width
            straight = broad | wider & (chord > _NEAR_DEFLECTION * deflection)
            # Along its long sides, one triangle of a curved face says nothing by its width.
            straight &= (size > 1) | (lengths[runs[region]] <= _MANY) | (width > sides[i, LENGTH])

            # A fit says how a surface goes on only in directions in which it has several rows.
            known = thick | proven & (sides[i, RULED] > 0)
            known |= both & (sides[i, KINK] < _TANGENT * sides[i, TURN])
            known |= stepped & (chord > deflection) & (deflection < COARSEST * surfaces.diameter)
            # Departures grow as squares, so a narrow neighbour of a trusted fit need show less.
            nearer = min(max(other_width / (width + 1e-300), 1 - 0.5 * thick), 1.0)
            loose = region < len(rows) and rows[region, PLACES] < _FIRM
            leaves = departure > max(noise * (1 + loose), _OVER_SAG * sag * nearer * nearer)
            folded = (thick | straight & proven) & other_thick & (sides[i, KINK] > _KINK)
            apart, broad = leaves & (known | straight) | folded, broad & leaves & (size > 1)
            certain = folded | broad & (was_broad | (chord > _FAR_OVER_DEFLECTION * deflection))
            mark, alike = mark | APART * apart | CERTAIN * certain, alike & (departure < tolerance)
            mark |= WALL * (broad & wider & (region >= len(rows)))

            usual = (sag if region < len(rows) else deflection) + noise
            plains += folded | apart & (wider | (departure > _PLAINLY * usual))
            aparts, sure = (
                aparts + apart,
                sure | certain | apart & (width > 2 * _WIDER * other_width),
            )
            bent = (departure > usual) & (sides[i, TURN] > _BENT)
            rims[region] += (thick & (size > _LARGE) & (apart & bent | firm)) - _MOSTLY
            thick, other_thick, was_broad = other_thick, thick, broad
        marks[surfaces.borders[edge]], edges = mark | ALIKE * alike, edges + (mark & APART)

    # The pieces of a smooth shape part seldom, and by little. A solid has faces that plainly end.
    solid = (sure | (aparts >= _RARE * len(sides) / 2)) & (plains >= _RARE * aparts)
    # In a mesh of even triangles, as for finite elements, no face stands out by its width. But some
    # large primitive is left, at an angle or for another, along most of its rim.
    for region in range(len(rows)):
        solid |= rims[region] > 0
    return edges if solid else 0
