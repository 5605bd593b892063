"""The rims of countersinks: cones that widen a hole well beyond what a chamfer would."""

from collections.abc import Iterator

import numpy as np

from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.pages.arcs import Arc, Circle, CircleMap
from rasterizer.pages.circle_fits import FEWEST, exactly_fitted
from rasterizer.pages.patches import face_numbers, patches_of, rows_of

_STEEPEST, _SHALLOWEST = 0.4, 0.92  # Sines of half their angles, which are from 60 to 120 degrees.
_WIDENING = 1.6  # The head of a countersunk screw is 1.7 to 2.2 times as wide as its hole.


def countersinks_of(
    mesh: Mesh, points: F64x2, normals: F64x2, holes: list[Circle], slack: float
) -> Iterator[Arc]:
    """Those round the third axis that lead into one of the `holes`."""
    if not holes:
        return
    faces, leans = face_numbers(mesh), abs(normals[:, 2])
    others = np.bincount(faces, (leans < _STEEPEST) | (leans > _SHALLOWEST))
    conical = (others == 0) & (np.bincount(faces) >= FEWEST)
    if not len(triangles := np.flatnonzero(conical[faces])):
        return
    numbers = (conical.cumsum() - 1)[faces[triangles]]
    patches = patches_of(mesh, triangles, numbers)
    (x, y, z), sets = points[patches.vertices].T, patches.of_vertices
    # A countersink is widest at the end that it faces, and a nozzle narrowest.
    ahead = np.sign(np.bincount(numbers, normals[triangles, 2]))
    rows, owners = rows_of(z * ahead[sets], sets)
    counts = np.bincount(owners)
    narrow, wide = (rows == (counts.cumsum() - back)[sets] for back in (counts, 1))
    throats, _ = exactly_fitted(x[narrow], y[narrow], sets[narrow], slack)
    rims, exact = exactly_fitted(x[wide], y[wide], sets[wide], slack)
    bores, starts = CircleMap[Circle](), sets[wide].searchsorted(range(len(exact) + 1)).tolist()
    for hole in holes:
        bores.add(hole, hole)
    places = np.column_stack([x[wide], y[wide]])
    for k in np.flatnonzero(exact & (rims[2] > _WIDENING * throats[2])).tolist():
        throat = Circle(*throats[:, k].tolist())._replace(hole=True)
        if any(throat.is_same(hole) for hole in bores.near(throat)):
            own = places[starts[k] : starts[k + 1]]
            rim = Circle(*rims[:, k].tolist())._replace(hole=True)
            yield Arc(rim, own, np.ones(len(own)))
