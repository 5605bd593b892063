"""Finding the round holes and bosses that lie along a direction, from a model's own walls."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.shells import is_among, rings_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.pages.circle_fits import ROUND, SAG, fitted, medians, refitted
from rasterizer.pages.crowns import crowns_of
from rasterizer.pages.walls import UPRIGHT, Walls, inner_sides, normals_of, walls_of

_STEP_CHORD = 0.7  # On a unit circle, the side of a prism that has nine is shorter than this.
_COVERED = 0.7  # The share of a circle that must be there. A slot's end has half.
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
    normals, areas = normals_of(mesh, points, mirrored)
    if (walls := walls_of(mesh, points, normals)) is None:
        return []
    numbers, chosen, _ = walls
    arcs = _fitted(mesh, points, normals.T.take(chosen, axis=1), areas[chosen], walls, slack)
    # A cylinder's face ends where its triangles stop being upright. A crown's goes on.
    beside = rings_of(mesh).reshape(-1, 3).take(chosen, axis=0) // 3
    onward = inner_sides(mesh).take(chosen, axis=0) & (abs(normals[:, 2].take(beside)) > UPRIGHT)
    curved = 2 * np.bincount(numbers, onward[:, 0] | onward[:, 1] | onward[:, 2]) > np.bincount(
        numbers
    )
    if suspects := [wall for wall in arcs if curved[wall]]:
        members = (numbers << 32 | chosen)[is_among(numbers, np.array(suspects))]
        for wall, circle in crowns_of(mesh, points, inner_sides(mesh), members, slack):
            arcs[wall] = _moved(arcs[wall], *circle)
    return [*arcs.values()]


def _moved(arc: _Arc, x: float, y: float, radius: float) -> _Arc:
    """With its points on a crown, if that is near. A bore's rims can be on a ball too."""
    if math.dist(arc.circle[:3], (x, y, radius)) > _CROWN * radius:
        return arc
    across, down = (out := arc.points - (x, y)).T
    points = out * (radius / np.sqrt(across * across + down * down))[:, None] + (x, y)
    return _Arc(Circle(x, y, radius, arc.circle.hole), points, arc.weights)


def _fitted(
    mesh: Mesh, points: F64x2, normals: F64x2, areas: F64, walls: Walls, slack: float
) -> dict[int, _Arc]:
    """The arcs of those walls that are round. `normals` has rows of x, y and z."""
    numbers, triangles = walls.numbers, triangulated(mesh).take(walls.triangles, axis=0)
    keys, corners = np.unique((numbers[:, None] << 32 | triangles).ravel(), return_inverse=True)
    sets, (x, y) = keys >> 32, points.T[:2].take(keys & 0xFFFFFFFF, axis=1)
    weights = np.asarray(np.bincount(corners, areas.repeat(3)), np.float64)
    # A vertex between two facets is on the circle. One in a single facet may be where a rib or a
    # slit has cut a chord.
    facets, any_one = walls.facets.repeat(3), np.empty(len(keys), np.int64)
    any_one[corners] = facets
    folded = np.bincount(corners, facets != any_one[corners]) > 0
    circles, on, used = fitted(x, y, weights, sets, folded, slack)
    across, down = (z[corners[::3]] - circles[k, numbers] for k, z in enumerate((x, y)))
    holes = np.bincount(numbers, np.where(across * normals[0] + down * normals[1] < 0, 1, -1)) > 0
    # A taper, or the first row of a fillet, leans one way all round. Round a crossing hole a
    # cylinder's triangles lean both ways.
    up, down = (np.bincount(numbers, areas * (way * normals[2] >= UPRIGHT)) for way in (1, -1))
    on &= (2 * np.maximum(up, down) < np.bincount(numbers, areas))[sets]
    places, weights = np.column_stack([x[on], y[on]]), (weights * used)[on]
    starts = np.searchsorted(sets[on], range(len(holes) + 1)).tolist()
    each = map(Circle, *circles.tolist(), holes.tolist())
    return {
        wall: _Arc(circle, places[start:stop], weights[start:stop])
        for wall, (circle, (start, stop)) in enumerate(zip(each, pairwise(starts), strict=True))
        if start < stop
    }


def _same_circle(a: Circle, b: Circle) -> bool:
    off = max(abs(a.x - b.x), abs(a.y - b.y), abs(a.radius - b.radius))
    return a.hole == b.hole and off < 2 * ROUND * a.radius


def _united(arcs: list[_Arc]) -> list[_Arc]:
    """Arcs of one circle as one."""
    groups: list[list[_Arc]] = []  # Each starts with the arc that has the most points.
    for arc in sorted(arcs, key=lambda arc: arc.circle):
        x, _, radius, *_ = circle = arc.circle
        for group in reversed(groups):
            if x - (other := group[0].circle).x > SAG * radius:
                groups.append([arc])
                break
            if _same_circle(circle, other):
                group.insert(len(group) * (len(arc.points) <= len(group[0].points)), arc)
                break
        else:
            groups.append([arc])
    return [
        _Arc(circles[0], np.concatenate(points), np.concatenate(weights))
        for circles, points, weights in (zip(*group, strict=True) for group in groups)
    ]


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
