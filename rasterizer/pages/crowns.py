"""The circle that a view sees round a ball, a bead or a round groove: its crown.

Vertices fall short of the crown. But those near it lie on a torus or a sphere, which reaches it.
"""

from collections.abc import Iterator

import numpy as np

from rasterizer.jit.arrays import I64, F64x2
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import group_bounds
from rasterizer.mesh.triangulation import triangulated
from rasterizer.pages.arcs import Arc, Circle
from rasterizer.pages.circle_fits import SAG, exactly_fitted
from rasterizer.pages.patches import (
    face_numbers,
    grown,
    neighbours,
    patches_of,
    rows_of,
    spheres_of,
    tori_of,
)

_STEPS = 5  # From triangle to triangle: enough for two more rows on each side.
_FEWEST_SIDES = 9
_BULGING = 0.2  # The sine of how far a face must lean each way. A fillet on a draft does not.
# Round 70% of a circle, the mean normal is shorter than this, as is that at twice each angle.
_LOPSIDED = 0.5


def crowns_of(
    mesh: Mesh, points: F64x2, triangles: I64, numbers: I64, slack: float
) -> Iterator[tuple[int, Circle]]:
    """The number of each set of triangles that is on a crown round the third axis, and that."""
    numbers, ranks = np.unique(numbers, return_inverse=True)
    patches = patches_of(mesh, *grown(mesh, triangles, ranks, _STEPS))
    own, sets = points[patches.vertices], patches.of_vertices
    rows, owners = rows_of(own[:, 2], sets)
    counts = np.bincount(owners)
    fullest = rows == np.lexsort((np.bincount(rows), owners))[counts.cumsum() - 1][sets]
    tori = tori_of(own, patches, fullest, counts, slack)
    (x, y, short), _, (middles, _, minor), on_torus = tori
    centres, radii, on_ball = spheres_of(own, patches, slack)
    x, y, radii = np.where(
        on_ball, [*centres.T[:2], radii], [x, y, middles + np.copysign(minor, short - middles)]
    ).tolist()
    for k in np.flatnonzero(on_torus | on_ball).tolist():
        yield int(numbers[k]), Circle(x[k], y[k], radii[k], ball=bool(on_ball[k]))
    if (others := ~(on_torus | on_ball)[ranks]).any():
        yield from _turning_rings(mesh, points, triangles[others], numbers[ranks[others]], slack)


def _turning_rings(
    mesh: Mesh, points: F64x2, triangles: I64, numbers: I64, slack: float
) -> Iterator[tuple[int, Circle]]:
    """The same for any turned profile, such as a vase's. There the crown is known no better than by
    the ring of vertices at which the profile turns back."""
    numbers, ranks = np.unique(numbers, return_inverse=True)
    corners = points[triangulated(mesh)[triangles].ravel()]
    lows, highs = group_bounds(corners, ranks.repeat(3), len(numbers))[..., 2].T
    patches = patches_of(mesh, *grown(mesh, triangles, ranks, 2))
    rows, owners = rows_of(points[patches.vertices, 2], patches.of_vertices)
    order = rows.argsort(kind="stable")
    x, y, z = points[patches.vertices[order]].T
    rings, exact = exactly_fitted(x, y, rows[order], slack)
    levels = z[np.bincount(rows).cumsum() - 1]
    starts = owners.searchsorted(range(len(numbers) + 1))
    for k in np.flatnonzero(np.bincount(owners, ~exact) == 0).tolist():
        first, end = starts[k : k + 2]
        turns = [
            row
            for row in (first + rings[2, first:end].argmin(), first + rings[2, first:end].argmax())
            if first < row < end - 1 and lows[k] - slack <= levels[row] <= highs[k] + slack
        ]
        if len(turns) == 1:
            yield int(numbers[k]), Circle(*rings[:, turns[0]].tolist())


def contour_arcs(mesh: Mesh, points: F64x2, normals: F64x2, slack: float) -> Iterator[Arc]:
    """The crowns at which a face turns away from the view."""
    faces, leans = face_numbers(mesh), normals[:, 2]
    bulging = np.bincount(faces, leans > _BULGING) * np.bincount(faces, leans < -_BULGING) > 0
    front = np.flatnonzero((leans < 0) & (leans > -0.7) & bulging[faces])
    if not len(sides := np.flatnonzero(leans.take(neighbours(mesh, front)) >= 0)):
        return
    triangles = front[sides // 3]
    ends = ends_of(triangulated(mesh), 3 * triangles + sides % 3)
    loops = np.unique(components(len(points), *ends.T)[ends[:, 0]], return_inverse=True)[1]
    x, y = normals[triangles, :2].T
    round_enough = np.bincount(loops) >= _FEWEST_SIDES
    for a, b in (x, y), (x * x - y * y, 2 * x * y):
        a, b = (np.bincount(loops, each) / np.bincount(loops) for each in (a, b))
        round_enough &= a * a + b * b < _LOPSIDED * _LOPSIDED
    if not (kept := round_enough[loops]).any():
        return
    order, starts = loops.argsort(kind="stable"), np.append(0, np.bincount(loops).cumsum())
    for loop, circle in crowns_of(mesh, points, triangles[kept], loops[kept], slack):
        own = order[starts[loop] : starts[loop + 1]]
        arc = Arc(circle, points[ends[own, 0], :2], np.ones(len(own)))
        across, down = (arc.points - circle[:2]).T
        hole = 2 * np.count_nonzero(across * x[own] + down * y[own] < 0) > len(own)
        if arc.is_within(SAG * circle.radius):
            yield arc.moved_to(circle._replace(hole=bool(hole)))
