"""Finding the round holes and bosses that lie along a direction, from a model's own walls."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import is_among
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask
from rasterizer.pages.arcs import Arc, Circle, CircleMap
from rasterizer.pages.circle_fits import SAG, fitted, medians, refitted
from rasterizer.pages.countersinks import countersinks_of
from rasterizer.pages.crowns import contour_arcs, crowns_of
from rasterizer.pages.facing import normals_of
from rasterizer.pages.patches import neighbours, vertices_of
from rasterizer.pages.slots import slots_of
from rasterizer.pages.walls import UPRIGHT, Walls, shared, walls_of

_EXACT = 2e-4  # The share of a radius by which an exporter's splines may leave a cylinder,
_MOST = 0.7  # and the share of a cylinder that is as exact, beside the first rows of its fillets.


class Rounds(NamedTuple):
    """Whole circles and slots; and the model's least and greatest x and y, were its walls round."""

    circles: list[Circle]
    bounds: F64x2


def rounds_of(mesh: Mesh, points: F64x2, slack: float, mirrored: bool) -> Rounds:
    """The cylinders and crowns round the third axis of `points`, the mesh's vertices in a view.

    `slack` is how far rounding may have moved them, and `mirrored` whether they are inside out.
    """
    arcs, slots = _arcs_and_slots(mesh, points, slack, mirrored)
    arcs = _united(arcs, slack)
    bounds = [[float(end(points[:, axis])) for axis in (0, 1)] for end in (np.min, np.max)]
    for arc in (arc for arc in arcs if not (arc.circle.hole or arc.circle.ball)):
        for (side, sign), axis in product(enumerate((-1, 1)), (0, 1)):
            end = arc.circle[:2][axis] + sign * arc.circle.radius
            if (
                0 < sign * (end - bounds[side][axis]) < SAG * arc.circle.radius
                # A flat between two fillets may pass for a short arc, but not to within rounding.
                and (arc.is_within(2 * slack) or arc.is_covered())
                and arc.is_round_toward(axis, sign)
            ):
                bounds[side][axis] = end
    return Rounds([arc.circle for arc in arcs if arc.is_covered()] + slots, np.array(bounds))


def _arcs_and_slots(
    mesh: Mesh, points: F64x2, slack: float, mirrored: bool
) -> tuple[list[Arc], list[Circle]]:
    if not mesh.face_count:
        return [], []
    normals, areas = normals_of(mesh, points, mirrored)
    contours = [*contour_arcs(mesh, points, normals, slack)]
    if (walls := walls_of(mesh, points, normals, areas)) is None:
        return contours, []
    numbers, chosen, _ = walls
    arcs = _fitted(mesh, points, normals.T.take(chosen, axis=1), areas[chosen], walls, slack)
    # A cylinder's face ends where its triangles stop being upright. Facets across a crown make a
    # wall too, but their face goes on. Most are strips across fillets, and make no whole circle.
    a, b, c = abs(normals[:, 2].take(neighbours(mesh, chosen).T)) > UPRIGHT
    curved = 2 * np.bincount(numbers, a | b | c) >= np.bincount(numbers)
    suspects = [wall for wall in arcs if curved[wall]]
    circles = map(_joined, _grouped([arcs[wall] for wall in suspects]))
    if suspects and (contours or any(arc.is_covered() for arc in circles)):
        some = walls.taken(is_among(numbers, np.array(suspects)))
        crowns = dict(crowns_of(mesh, points, some.triangles, some.numbers, slack))
        cylinders = _are_cylinders(mesh, points, areas, some, arcs, slack)
        for wall in suspects:
            circle, crown = arcs[wall].circle, crowns.get(wall)
            if crown and math.dist(circle[:3], crown[:3]) <= SAG * crown.radius:
                arcs[wall] = arcs[wall].moved_to(crown._replace(hole=circle.hole))
            elif not cylinders[wall]:  # Its fit is no size of the part's.
                del arcs[wall]
    holes = [arc.circle for arc in arcs.values() if arc.circle.hole]
    found = [*arcs.values(), *contours, *countersinks_of(mesh, points, normals, holes, slack)]
    return found, [*slots_of(mesh, points, normals, areas, walls, arcs, slack)]


def _are_cylinders(
    mesh: Mesh, points: F64x2, areas: F64, walls: Walls, arcs: dict[int, Arc], slack: float
) -> Mask:
    """Whether most of each wall's corners, by the areas of their triangles, are on its circle."""
    numbers, chosen, _ = walls
    circles = np.zeros((max(arcs) + 1, 3))
    circles[[*arcs]] = [arc.circle[:3] for arc in arcs.values()]
    own = circles[numbers, None]
    x, y = (points[triangulated(mesh)[chosen], k] - own[..., k] for k in (0, 1))
    on = abs(np.sqrt(x * x + y * y) - own[..., 2]) <= 2 * slack + _EXACT * own[..., 2]
    return np.bincount(numbers, areas[chosen] * (on.mean(axis=1) - _MOST)) > 0


def _fitted(
    mesh: Mesh, points: F64x2, normals: F64x2, areas: F64, walls: Walls, slack: float
) -> dict[int, Arc]:
    """The arcs of those walls that are round. `normals` has rows of x, y and z."""
    numbers = walls.numbers
    vertices, sets, corners = vertices_of(mesh, walls.triangles, numbers)
    x, y = points.T[:2].take(vertices, axis=1)
    weights = np.asarray(np.bincount(corners, areas.repeat(3)), np.float64)
    # A vertex between two facets is on the circle. One in a single facet may be where a rib or a
    # slit has cut a chord.
    folded = shared(walls.facets.repeat(3), corners)[1]
    circles, on, used = fitted(x, y, weights, sets, folded, slack)
    across, down = x[corners[::3]] - circles[0, numbers], y[corners[::3]] - circles[1, numbers]
    holes = np.bincount(numbers, np.where(across * normals[0] + down * normals[1] < 0, 1, -1)) > 0
    # A taper, or the first row of a fillet, leans one way all round. Round a crossing hole a
    # cylinder's triangles lean both ways, and between staggered rims each leans against the next.
    ahead, back = (np.bincount(numbers, areas * (way * normals[2] >= UPRIGHT)) for way in (1, -1))
    total = np.bincount(numbers, areas)
    on &= ((2 * np.maximum(ahead, back) < total) | (3 * np.minimum(ahead, back) > total))[sets]
    bosses = ((np.bincount(sets, on) > 0) & ~holes)[numbers]  # Only they add to a length.
    steps = _steps(x, y, corners.reshape(-1, 3)[bosses], areas[bosses], numbers[bosses])
    places, weights = np.column_stack([x[on], y[on]]), (weights * used)[on]
    starts = np.searchsorted(sets[on], range(len(holes) + 1)).tolist()
    each = map(Circle, *circles.tolist(), holes.tolist())
    return {
        wall: Arc(circle, places[start:stop], weights[start:stop], steps.get(wall, 0.0))
        for wall, (circle, (start, stop)) in enumerate(zip(each, pairwise(starts), strict=True))
        if start < stop
    }


def _steps(x: F64, y: F64, corners: I64, areas: F64, numbers: I64) -> dict[int, float]:
    """The usual width of the triangles in each numbered wall."""
    if not len(numbers):
        return {}
    runs, rises = (own - np.roll(own, 1, axis=1) for own in (x[corners], y[corners]))
    walls, ranks = np.unique(numbers, return_inverse=True)
    widths = np.sqrt(medians((runs * runs + rises * rises).max(axis=1), areas, ranks))
    return dict(zip(walls.tolist(), widths.tolist(), strict=True))


def _united(arcs: list[Arc], slack: float) -> list[Arc]:
    """Arcs of one circle as one."""
    groups = _grouped(arcs)
    refits = iter(_refitted([_joined(group) for group in groups if group[1:]], slack))
    return [next(refits) if group[1:] else group[0] for group in groups]


def _grouped(arcs: list[Arc]) -> list[list[Arc]]:
    """By their circles. Each group starts with the arc that has the most points."""
    groups, found = list[list[Arc]](), CircleMap[list[Arc]]()
    for arc in sorted(arcs, key=lambda arc: arc.circle):
        for group in found.near(arc.circle):
            if arc.circle.is_same(group[0].circle):
                group.insert(0 if len(arc.points) > len(group[0].points) else len(group), arc)
                break
        else:
            groups.append([arc])
            found.add(arc.circle, groups[-1])
    return groups


def _joined(group: list[Arc]) -> Arc:
    circles, points, weights, steps = zip(*group, strict=True)
    return Arc(circles[0], np.concatenate(points), np.concatenate(weights), steps[0])


def _refitted(arcs: list[Arc], slack: float) -> list[Arc]:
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
        arc._replace(circle=Circle(x, y, radius, *arc.circle[3:]))
        for arc, (x, y, radius) in zip(arcs, fits, strict=True)
    ]
