"""Finding slots, seen end-on. A closed straight one is two flats and two half cylinders."""

from collections.abc import Iterator, Mapping

import numpy as np

from rasterizer.jit.arrays import F64, F64x2, distinct
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import is_among
from rasterizer.mesh.triangulation import triangulated
from rasterizer.pages.arcs import Arc, Circle
from rasterizer.pages.circle_fits import FEWEST, ROUND, SAG, refitted
from rasterizer.pages.slot_ends import open_and_curved_slots
from rasterizer.pages.walls import Walls

_PARALLEL = 1 - 1e-6  # A cosine.
_SHORTEST = 0.1  # The distance between the ends' centres, as a share of their radius.


def slots_of(
    mesh: Mesh,
    points: F64x2,
    normals: F64x2,
    areas: F64,
    walls: Walls,
    arcs: Mapping[int, Arc],
    slack: float,
) -> Iterator[Circle]:
    """Each as one end: the right one, if it is closed and straight. `normals` and `areas` are those
    of all the mesh's triangles, and `arcs` has the walls that are known to be cylinders."""
    others = walls.taken(~is_among(walls.numbers, np.array([*arcs], np.int64)))
    closed = dict(_closed_slots(mesh, points, normals, areas, others, slack))
    yield from closed.values()
    yield from open_and_curved_slots(mesh, points, walls, arcs, closed, slack)


def _closed_slots(
    mesh: Mesh, points: F64x2, normals: F64x2, areas: F64, walls: Walls, slack: float
) -> Iterator[tuple[int, Circle]]:
    """Each with its wall."""
    numbers, triangles, _ = walls
    order = np.lexsort((areas[triangles], numbers))
    named, starts, sizes = np.unique(numbers[order], return_index=True, return_counts=True)
    triangles = triangles[order]
    ranks, (x, y) = np.arange(len(named)).repeat(sizes), normals[triangles, :2].T
    pending = np.ones(len(named), np.bool_)
    # A wall's largest triangle is on one of its flats, and about as much must face that. In a slot
    # whose flats are shorter than its facets, it is the smallest.
    for tried in triangles[starts + sizes - 1], triangles[starts]:
        cosines = x * normals[tried, 0][ranks] + y * normals[tried, 1][ranks]
        own, facing = (
            np.bincount(ranks, areas[triangles] * (s * cosines > _PARALLEL)) for s in (1, -1)
        )
        for k in np.flatnonzero(pending & (2 * facing > own) & (own > 0)).tolist():
            corners = triangulated(mesh)[triangles[starts[k] : starts[k] + sizes[k]]]
            origin, way = points[triangulated(mesh)[tried[k], 0], :2], normals[tried[k], :2]
            if slot := _slot(points[distinct(corners), :2], origin, way, slack):
                pending[k] = False
                yield int(named[k]), slot


def _slot(points: F64x2, origin: F64, way: F64, slack: float) -> Circle | None:
    """If the points lie on one, whose flat goes through `origin` and faces in along `way`."""
    (x, y), (a, b) = (points - origin).T, way.tolist()
    across, along = x * a + y * b, x * b - y * a
    if (ends := _end_circles(along, across, slack)) is None:
        return None
    (first, last), middles, radii = ends.tolist()
    middle, radius = sum(middles) / 2, sum(radii) / 2
    # With its flats taken out, a slot is a circle. Where the ends are halves of polygons, as from
    # OpenSCAD, a flat may run along a chord of it.
    along, across = along - along.clip(first, last), across - middle
    chords = (along == 0) & (abs(across) < radius) & (abs(across) > (1 - SAG) * radius)
    places = np.column_stack([along, np.where(chords, np.copysign(radius, across), across)])
    arc = Arc(Circle(0.0, 0.0, radius), places, np.ones(len(places)))
    if last - first < _SHORTEST * radius or not (
        arc.is_within(ROUND * radius + slack) and arc.is_covered()
    ):
        return None
    if b < 0.01 * a:  # An upright slot must have the same end in every copy.
        first, last = last, first
    centre = np.add(origin, (middle * a + last * b, middle * b - last * a))
    back = (first - last) * b, (last - first) * a
    return Circle(float(centre[0]), float(centre[1]), radius, hole=True, to_other_end=back)


def _end_circles(along: F64, across: F64, slack: float) -> F64x2 | None:
    """Rows of along, across and radius for the two ends of a wall with a flat where `across` is 0,
    if each has a few points clear of the flats."""
    half, ahead = across.max() / 2, along > (along.min() + along.max()) / 2
    clear, tolerance = abs(across - half) < 0.9 * half, ROUND * half + slack
    if across.min() < -tolerance or np.bincount(ahead[clear], minlength=2).min() < FEWEST // 2:
        return None
    round_ = np.ones(len(along), np.bool_)
    for flat in across < tolerance, across > 2 * half - tolerance:  # Only their ends are round.
        round_ &= ~flat | (along == along[flat].min()) | (along == along[flat].max())
    chosen = np.append(np.flatnonzero(round_ & ~ahead), np.flatnonzero(round_ & ahead))
    sets = ahead[chosen].astype(np.int64)
    return refitted(along[chosen], across[chosen], np.ones(len(sets)), sets, slack)
