"""From a mesh's triangles to the faces of the solid that they were made from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces import file_order
from rasterizer.curves.faces.evidence import weigh
from rasterizer.curves.faces.facets import Facets, find_facets
from rasterizer.curves.faces.multicut import contract
from rasterizer.curves.faces.primitives import SAG, Primitives, find_primitives
from rasterizer.curves.faces.sides import measure_sides
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, I64
from rasterizer.mesh.graphs import lowest_connected

_LARGE = 50_000  # Triangles. A larger mesh is searched only if it looks like a part.
_LEAST_PRECISION = 1e-7  # Exporters work to about this, whatever the file holds.
_LEAST_TOLERANCE = 1e-6  # Of fits.
_REPULSION = 0.7  # Against an attraction of 1: a false line is worse than a missing one.
_EXACT_SHARE = 0.25  # Of area.
_CORNER = 0.9  # The attraction that each corner of a boundary adds to its edges,
_JAG = 0.08  # along no more than this length: a long straight edge is no part of a zigzag.
_UNSEEN = 0.5  # The repulsion of a boundary's edges that do not look like one.

Mask = NDArray[np.bool_]


class Surfaces(NamedTuple):
    facets: Facets
    primitives: Primitives
    tolerance: float
    exact: Mask  # The triangles of primitives, and of facets that have more than one.


def fit_surfaces(mesh: Tessellation, precision: float) -> Surfaces | None:
    """The planes and primitives of a mesh, or None if it is too large to search in vain."""
    precision = max(precision, _LEAST_PRECISION)
    facets = find_facets(mesh, precision)
    if len(mesh.areas) > _LARGE and _is_even(mesh, facets):
        return None
    tolerance = max(2 * precision, _LEAST_TOLERANCE)
    primitives = find_primitives(mesh, facets, tolerance)
    flat = (facets.largest != facets.remotest).take(facets.of_triangle)
    return Surfaces(facets, primitives, tolerance, flat | (primitives.of_triangle >= 0))


def recover_faces(mesh: Tessellation, surfaces: Surfaces, polygons: I32 | None) -> I32 | None:
    """A number for each triangle's face, or None if the mesh shows no faces.

    `polygons` gives the first triangle of each triangle's polygon, which is never divided.
    """
    facets, primitives, tolerance, _ = surfaces
    regions = primitives.of_triangle
    regions = np.where(regions < 0, np.int32(len(primitives.rows)) + facets.of_triangle, regions)
    if polygons is not None:
        regions = regions[polygons]
    sides = regions.take(mesh.pairs)
    between = sides[:, 0] != sides[:, 1]
    borders = between.nonzero()[0]
    if not len(borders):
        return None

    measures = measure_sides(mesh, facets, primitives, regions, borders)
    if (evidence := weigh(measures, primitives.rows[:, SAG], tolerance)) is None:
        return None
    apart, certain, alike = evidence
    if apart.all():
        return regions
    stretches = lowest_connected(len(regions), mesh.pairs)
    apart &= is_modelled(mesh, surfaces, stretches)[mesh.pairs[borders, 0]]
    if not apart.any():
        return None
    weights = mesh.lengths[borders] * np.where(apart, -_REPULSION, 1.0)
    faces = contract(int(regions.max()) + 1, sides.take(borders, axis=0), weights).take(regions)

    cut, (firm, seen) = mesh.differ(faces), np.zeros((2, len(between)), np.bool_)
    firm[borders], seen[borders] = certain, apart
    firm &= cut
    if file_order.is_by_face(faces):
        pieces, written_apart = file_order.written_together(faces, mesh.pairs, firm)
        between[borders[alike]] = False
        cut |= written_apart & between
        faces = pieces if polygons is None else pieces[polygons]
        boundary = mesh.differ(faces).nonzero()[0]
        faces = _merged(mesh, faces, boundary, np.where(cut[boundary], -1.0, 1.0))

    # Last, join faces whose boundary is jagged, as no true one is.
    boundary = mesh.differ(faces).nonzero()[0]
    loose = ~firm[boundary] * np.minimum(_JAG / mesh.lengths[boundary], 1.0)
    weights = np.where(cut[boundary], np.where(seen[boundary], -1.0, -_UNSEEN), 1.0)
    return _merged(mesh, faces, boundary, weights + _CORNER * loose * _corners(mesh, boundary))


def is_modelled(mesh: Tessellation, surfaces: Surfaces, stretches: I32) -> Mask:
    """Which triangles are in a stretch of which a fair part is planes and primitives."""
    excess = np.bincount(stretches, mesh.areas * (surfaces.exact - _EXACT_SHARE))
    return np.asarray(excess.take(stretches) > 0)


def _is_even(mesh: Tessellation, facets: Facets) -> bool:
    """Whether no facet is far larger than the rest, as on a scan. A part's planes stand out."""
    areas = np.bincount(facets.of_triangle, mesh.areas)
    return bool(areas.max() * len(areas) < 50 * np.cumsum(areas)[-1])


def _merged(mesh: Tessellation, faces: I32, boundary: I64, weights: F64) -> I32:
    """Join faces whose boundary attracts, by these weights for each unit of its edges' lengths."""
    sides = faces.take(mesh.pairs.take(boundary, axis=0))
    return contract(int(faces.max()) + 1, sides, weights * mesh.lengths[boundary]).take(faces)


def _corners(mesh: Tessellation, boundary: I64) -> F64:
    """At how many of each edge's ends the boundary goes on, but turns by more than 45°."""
    ends = mesh.edges.take(boundary, axis=0)
    along = (mesh.points[ends[:, 1]] - mesh.points[ends[:, 0]]).T / mesh.lengths[boundary]
    x, y, z = (np.bincount(ends.ravel(), np.outer(part, (1, -1)).ravel()) for part in along)
    corner = (np.bincount(ends.ravel()) == 2) & (x * x + y * y + z * z > 0.6)  # 2 - 2 cos 45°.
    count = len(corner)  # At a crease, a vertex has fewer shallow edges than triangles.
    corner &= np.bincount(mesh.edges.ravel())[:count] == np.bincount(mesh.triangles.ravel())[:count]
    return np.asarray(corner.take(ends).sum(axis=1), np.float64)
