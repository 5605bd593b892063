"""Finding the round holes and bosses that lie along a direction, from a model's own walls."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.surface import feature_edges
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.shells import edge_keys, is_among, rings_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import dots
from rasterizer.pages.circle_fits import ROUND, SAG, fitted, medians, refitted
from rasterizer.pages.crowns import crowns_of

# A prism with sides this far apart, or nearer, stands for a cylinder: nine sides or more.
_STEP_DEGREES, _STEP_COSINE, _STEP_CHORD = 41.0, 0.75, 0.7
# The sines of how far a wall's triangles may lean: as in strips, and round a crossing hole.
_UPRIGHT, _LEANING = 0.005, 0.1
_FLAT = 1 - 1e-6  # The cosine between two triangles of one facet is above this.
_COVERED = 0.7  # The share of a circle that must be there. A slot's end has half.
_FEWEST_TRIANGLES = 6
_CROWN = 0.02  # The share of its radius by which facets may fall short of a crown.


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    hole: bool


class _Arc(NamedTuple):
    circle: Circle
    points: F64x2  # Those of its vertices that lie on it,
    weights: F64  # and how much each counts in its fit, if at all.


class Rounds(NamedTuple):
    """Whole circles; and the least and greatest x and y of the model, were its facets round."""

    circles: list[Circle]
    bounds: F64x2


def rounds_of(mesh: Mesh, points: F64x2, stretch: float, mirrored: bool) -> Rounds:
    """The cylinders along the third axis of `points`: the mesh's vertices as a view has them.

    `stretch` is how many times as large they are there, and `mirrored` whether they are inside out.
    """
    slack = 3 * precision_of(mesh) * stretch
    arcs = _refitted(_united(_arcs(mesh, points, slack, mirrored)), slack)
    faceted = [[float(end(points[:, axis])) for axis in (0, 1)] for end in (np.min, np.max)]
    bounds = np.array(faceted)
    for arc in (arc for arc in arcs if not arc.circle.hole):
        for (side, sign), axis in product(enumerate((-1, 1)), (0, 1)):
            past = sign * (arc.circle[axis] - faceted[side][axis]) + arc.circle.radius
            if 0 < past < SAG * arc.circle.radius and (_is_covered(arc) or _is_exact(arc, slack)):
                bounds[side, axis] = sign * max(sign * bounds[side, axis], _reach(arc, axis, sign))
    return Rounds([arc.circle for arc in arcs if _is_covered(arc)], bounds)


def _arcs(mesh: Mesh, points: F64x2, slack: float, mirrored: bool) -> list[_Arc]:
    triangles = triangulated(mesh)
    a, b, c = (points.take(triangles[:, k], axis=0) for k in range(3))
    normals = np.cross(b - a, c - a) * (-1.0 if mirrored else 1.0)
    areas = np.sqrt(dots(normals, normals))
    leans = np.divide(abs(normals[:, 2]), areas, out=np.ones(len(areas)), where=areas > 0)
    if len(near := np.flatnonzero(leans < _LEANING)) < _FEWEST_TRIANGLES:
        return []
    triangles, normals, areas = triangles[near], normals[near] / areas[near, None], areas[near]
    tails, heads = sides_of(triangles)
    pairs = np.stack([np.arange(len(tails)), link_sides(tails, heads, len(points))], 1) // 3
    cosines = abs(dots(normals[pairs[:, 0]], normals[pairs[:, 1]]))
    smooth = cosines > _STEP_COSINE
    upright = (abs(normals[:, 2]) < _UPRIGHT)[pairs].all(axis=1)
    # A plain bore is a ring of upright strips. One that runs into a flat or a fillet is found
    # between the boundaries of its face.
    # Where that boundary was not found, a flat still shows by being far wider than the strips.
    x, y = (points[tails, :2] - points[heads, :2]).T
    facets, squares = components(len(triangles), *pairs[cosines > _FLAT].T), np.zeros(len(areas))
    np.maximum.at(squares, facets.repeat(3), x * x + y * y)
    squares = squares[facets[pairs]]
    alike = (squares[:, 0] < 9 * squares[:, 1]) & (squares[:, 1] < 9 * squares[:, 0])
    inner = _inner_sides(mesh)[near].ravel()
    ways = upright, inner, upright & alike
    joins = [pairs[smooth & way] + k * len(triangles) for k, way in enumerate(ways)]
    walls = components(len(ways) * len(triangles), *np.concatenate(joins).T)
    chosen = np.flatnonzero(np.bincount(walls)[walls] >= _FEWEST_TRIANGLES)
    if not len(chosen):
        return []
    walls, chosen = np.unique(walls[chosen], return_inverse=True)[1], chosen % len(triangles)
    some = triangles[chosen], normals[chosen], areas[chosen], facets[chosen]
    # A cylinder's face ends where its triangles stop being upright. A crown's goes on.
    onward = inner & (leans[rings_of(mesh).reshape(-1, 3)[near].ravel() // 3] > _UPRIGHT)
    curved = np.bincount(walls, onward.reshape(-1, 3)[chosen].any(axis=1)) > np.bincount(walls) / 2
    arcs = _fitted(points, *some, walls, slack)
    if suspects := [wall for wall in arcs if curved[wall]]:
        members = (walls << 32 | near[chosen])[is_among(walls, np.array(suspects))]
        for wall, circle in crowns_of(mesh, points, _inner_sides(mesh), members, slack):
            arcs[wall] = _moved(arcs[wall], *circle)
    return [*arcs.values()]


def _moved(arc: _Arc, x: float, y: float, radius: float) -> _Arc:
    """With its points on a crown, if that is near. A bore's rims can be on a ball too."""
    if math.dist(arc.circle[:3], (x, y, radius)) > _CROWN * radius:
        return arc
    across, down = (out := arc.points - (x, y)).T
    points = out * (radius / np.sqrt(across * across + down * down))[:, None] + (x, y)
    return _Arc(Circle(x, y, radius, arc.circle.hole), points, arc.weights)


@derived
def _inner_sides(mesh: Mesh) -> NDArray[np.bool_]:
    """For each triangle, which of its three sides are on no boundary of a face."""
    kinds = frozenset(["crease", "tangent"])
    found = feature_edges(mesh, np.ones((1, 4)), np.zeros(1), kinds, _STEP_DEGREES).pairs
    sides = np.stack(sides_of(triangulated(mesh)), axis=1)
    return ~is_among(edge_keys(sides), edge_keys(found)).reshape(-1, 3)


def _fitted(
    points: F64x2,
    triangles: I32x2,
    normals: F64x2,
    areas: F64,
    facets: I64,
    walls: I64,
    slack: float,
) -> dict[int, _Arc]:
    """The arcs of those walls that are round. `walls` numbers that of each triangle."""
    keys, corners = np.unique((walls[:, None] << 32 | triangles).ravel(), return_inverse=True)
    sets, places = keys >> 32, points[keys & 0xFFFFFFFF, :2]
    weights = np.asarray(np.bincount(corners, areas.repeat(3)), np.float64)
    # A vertex between two facets is on the circle. One in a single facet may be where a rib or a
    # slit has cut a chord.
    facets, first = facets.repeat(3), np.full(len(keys), facets.max())
    np.minimum.at(first, corners, facets)
    folded = np.bincount(corners, facets != first[corners]) > 0
    circles, on, used = fitted(places[:, 0], places[:, 1], weights, sets, folded, slack)
    x, y = points[triangles[:, 0], :2].T - circles[:2, walls]
    holes = np.bincount(walls, np.where(x * normals[:, 0] + y * normals[:, 1] < 0, 1, -1)) > 0
    # A taper, or the first row of a fillet, leans one way all round. Round a crossing hole a
    # cylinder's triangles lean both ways.
    on &= (abs(medians(normals[:, 2], areas, walls)) < _UPRIGHT)[sets]
    found, starts = np.unique(sets[on], return_index=True)
    each = zip(*circles[:, found].tolist(), holes[found].tolist(), strict=True)
    columns = (np.split(column[on], starts[1:]) for column in (places, weights * used))
    return dict(zip(found.tolist(), map(_Arc, map(Circle._make, each), *columns), strict=True))


def _same_circle(a: Circle, b: Circle) -> bool:
    off = max(abs(a.x - b.x), abs(a.y - b.y), abs(a.radius - b.radius))
    return a.hole == b.hole and off < 2 * ROUND * a.radius


def _united(arcs: list[_Arc]) -> list[_Arc]:
    """Arcs of one circle as one, with the fit that had the most points."""
    united: list[_Arc] = []
    for arc in sorted(arcs, key=lambda arc: arc.circle):
        for back in range(len(united) - 1, -1, -1):
            if _same_circle(arc.circle, (other := united[back]).circle):
                best = max(other, arc, key=lambda one: len(one.points)).circle
                united[back] = _Arc(
                    best, *map(np.concatenate, zip(other[1:], arc[1:], strict=True))
                )
                break
            if arc.circle.x - other.circle.x > arc.circle.radius:
                united.append(arc)
                break
        else:
            united.append(arc)
    return united


def _refitted(arcs: list[_Arc], slack: float) -> list[_Arc]:
    """One short arc, as between two ribs, tells a radius far less well than all of them do.

    Each arc was refined alone, so that a fillet did not unite it with a wall of a close size. Those
    that are too close to be kept apart are refined here to one of their sizes, not to the mean.
    """
    if not arcs:
        return []
    x, y = np.concatenate([arc.points for arc in arcs]).T
    weights = np.concatenate([arc.weights for arc in arcs])
    sets, used = np.arange(len(arcs)).repeat([len(arc.points) for arc in arcs]), weights > 0
    fits = refitted(x[used], y[used], weights[used], sets[used], slack).T.tolist()
    return [
        arc._replace(circle=Circle(x, y, radius, arc.circle.hole))
        for arc, (x, y, radius) in zip(arcs, fits, strict=True)
    ]


def _chords(arc: _Arc) -> tuple[F64x2, F64]:
    """Its points in order on the unit circle, and the distance from each to the next."""
    units = (arc.points - arc.circle[:2]) / arc.circle.radius
    x, y = units.T
    units = units[np.argsort(np.where(y < 0, x - 1, 1 - x), kind="stable")]  # By their angles.
    across, down = (np.concatenate([units[1:], units[:1]]) - units).T
    return units, np.sqrt(across * across + down * down)


def _is_covered(arc: _Arc) -> bool:
    """Whether enough of the circle lies between near vertices."""
    chords = _chords(arc)[1]
    return math.fsum(chords[chords < _STEP_CHORD].tolist()) >= _COVERED * math.tau


def _is_exact(arc: _Arc, slack: float) -> bool:
    """A flat between two fillets may pass for a short arc, but not to within rounding."""
    x, y = (arc.points - arc.circle[:2]).T
    return bool(abs(np.sqrt(x * x + y * y) - arc.circle.radius).max() <= 2 * slack)


def _reach(arc: _Arc, axis: int, sign: int) -> float:
    """How far an arc goes one way along an axis. If a facet like the rest lies across that way, and
    not a flat, a keyway or the arc's end, it goes as far as its circle does."""
    units, chords = _chords(arc)
    distinct = chords > 1e-3  # A wall's top and its bottom have vertices at the same angles.
    units, chords = units[distinct], chords[distinct]
    along, aside = sign * units[:, axis], units[:, 1 - axis]
    nearest, near = int(along.argmax()), chords * (chords < _STEP_CHORD)
    # The chord that leaves the nearest vertex, or else the one that comes to it.
    onward = sign * aside[nearest] * (-1, 1)[axis] > 0
    chord, rise = chords[nearest - (not onward)], 0.0
    if (
        4 * chord < math.fsum(near.tolist())
        and chord < 1.2 * medians(near, near, np.zeros(len(near), np.int64))[0]
    ):
        rise = 1 - math.sqrt(max(1 - aside[nearest] * aside[nearest], 0.0))
    return float(sign * arc.circle[axis] + (along[nearest] + rise) * arc.circle.radius)
