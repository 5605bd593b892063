"""Finding slots, seen end-on. A closed straight one is two flats and two half cylinders."""

from collections.abc import Iterator, Mapping

import numpy as np

from rasterizer.jit.arrays import F64, F64x2, distinct
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangulated
from rasterizer.pages.arcs import Arc, Circle
from rasterizer.pages.circle_fits import FEWEST, ROUND, medians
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
    order = np.lexsort((areas[walls.triangles], walls.numbers))
    numbers, triangles = walls.numbers[order], walls.triangles[order]
    starts = numbers.searchsorted(np.arange(numbers[-1] + 2))
    # A wall's largest triangle is on one of its flats, and about as much must face that.
    ways, (x, y) = normals[triangles[starts[1:] - 1], :2], normals[triangles, :2].T
    cosines = x * ways[numbers, 0] + y * ways[numbers, 1]
    own, facing = (
        np.bincount(numbers, areas[triangles] * (s * cosines > _PARALLEL)) for s in (1, -1)
    )
    closed = set()
    for wall in np.flatnonzero((2 * facing > own) & (own > 0)).tolist():
        if wall in arcs:
            continue
        corners = triangulated(mesh)[triangles[starts[wall] : starts[wall + 1]]]
        origin = points[corners[-1, 0], :2]
        if slot := _slot(points[distinct(corners), :2], origin, ways[wall], slack):
            closed.add(wall)
            yield slot
    yield from open_and_curved_slots(mesh, points, walls, arcs, closed, slack)


def _slot(points: F64x2, origin: F64, way: F64, slack: float) -> Circle | None:
    """If the points lie on one, whose flat goes through `origin` and faces in along `way`."""
    (x, y), (a, b) = (points - origin).T, way.tolist()
    across, along = x * a + y * b, x * b - y * a
    radius = float(across.max()) / 2
    across, tolerance = across - radius, ROUND * radius + slack
    # A point on an end, clear of the flats, tells where that end's centre is.
    clear, ahead = abs(across) < 0.9 * radius, along > (along.min() + along.max()) / 2
    if min(np.count_nonzero(clear & side) for side in (ahead, ~ahead)) < FEWEST // 2:
        return None
    reaches = np.sqrt(radius * radius - across[clear] * across[clear])
    centres = along[clear] + np.where(ahead[clear], -reaches, reaches)
    first, last = medians(centres, np.ones(len(centres)), ahead[clear].astype(np.int64)).tolist()
    # With its flats taken out, a slot is a circle.
    ends = np.column_stack([along - along.clip(first, last), across])
    arc = Arc(Circle(0.0, 0.0, radius), ends, np.ones(len(ends)))
    if last - first < _SHORTEST * radius or not (arc.is_within(tolerance) and arc.is_covered()):
        return None
    if b < 0.01 * a:  # An upright slot must have the same end in every copy.
        first, last = last, first
    centre = np.add(origin, (radius * a + last * b, radius * b - last * a))
    back = (first - last) * b, (last - first) * a
    return Circle(float(centre[0]), float(centre[1]), radius, hole=True, to_other_end=back)
