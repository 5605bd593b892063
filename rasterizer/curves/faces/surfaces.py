"""A mesh divided into regions, each of which is one primitive or one facet."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.facets import Facets, find_facets
from rasterizer.curves.faces.primitives import Primitives, find_primitives
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, F64x2, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import add, row, square
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.vectors import Mask

_LARGE = 50_000  # Triangles. A larger mesh is searched only if it looks like a part.
_LEAST_PRECISION = 1.5e-7  # In diameters. Exporters work to about this, whatever the file holds.
_LEAST_TOLERANCE = 1e-6  # Of fits, in diameters.
_EXACT_SHARE = 0.25  # Of area.

# A region's tallies: its triangles, their area, their half-edges that are not on a border, and the
# length of those that are. Its surplus is its area on planes and primitives, less the fair share.
# A stretch is *modelled* if its regions' surpluses have a positive sum, which its lowest holds.
SIZE, AREA, INNER, RIM, SURPLUS, MODELLED = range(6)


class Surfaces(NamedTuple):
    """Regions number the primitives and then the facets. Some have no triangles left."""

    facets: Facets
    primitives: Primitives
    tolerance: float
    diameter: float  # The mesh's size. Unlike its bounding box, this is the same in every pose.
    regions: I32  # Each triangle's.
    borders: I64  # The edges between regions,
    sides: I32x2  # and those regions.
    tallies: F64x2  # A row for each region.
    stretches: I32  # For each region, the lowest that it reaches without crossing a crease.


def fit_surfaces(mesh: Tessellation, precision: float, polygons: I32 | None) -> Surfaces | None:
    """The planes and primitives of a mesh, or None if it is too large to search in vain.

    `polygons` gives the first triangle of each triangle's polygon, which is never divided.
    """
    diameter = _diameter(mesh.points)
    precision = max(precision, _LEAST_PRECISION * diameter)
    facets = find_facets(mesh, precision)
    if len(mesh.areas) > _LARGE and _is_even(mesh, facets):
        return None
    tolerance = max(2 * precision, _LEAST_TOLERANCE * diameter)
    primitives = find_primitives(mesh, facets, tolerance)
    regions, curved = primitives.of_triangle, len(primitives.rows)
    regions = np.where(regions < 0, np.int32(curved) + facets.of_triangle, regions)
    if polygons is not None:
        regions = regions.take(polygons)
    (borders, sides), count = mesh.between(regions), curved + len(facets.largest)
    tallies, stretches = np.zeros((count, MODELLED + 1)), lowest_connected(count, sides)
    fits = facets, primitives, tolerance, diameter
    surfaces = Surfaces(*fits, regions, borders, sides, tallies, stretches)
    _tally(mesh, surfaces, tallies, np.zeros(count, np.int32))
    return surfaces


def free_regions(surfaces: Surfaces) -> Mask:
    """Those that fit nothing. Any flat quad is a facet, so only larger facets count as planes."""
    free = surfaces.tallies[:, SIZE] < 3
    free[: len(surfaces.primitives.rows)] = False
    return free


def _is_even(mesh: Tessellation, facets: Facets) -> bool:
    """Whether no facet is far larger than the rest, as on a scan. A part's planes stand out."""
    areas = np.bincount(facets.of_triangle, mesh.areas)
    return bool(areas.max() * len(areas) < 50 * np.cumsum(areas)[-1])


@kernel
def _diameter(points: F64x2) -> float:
    """That of the least sphere that is centred on the points' mean, and holds them all."""
    total, farthest = (0.0, 0.0, 0.0), 0.0
    for i in range(len(points)):
        total = add(total, row(points, i), 1.0)
    for i in range(len(points)):
        own = square(add(row(points, i), total, -1 / len(points)))
        farthest = own if own > farthest else farthest
    return 2 * math.sqrt(farthest)


@kernel
def _tally(mesh: Tessellation, surfaces: Surfaces, tallies: F64x2Out, inners: I32Out) -> None:
    facets, primitives, _, _, regions, borders, sides, _, stretches = surfaces
    size = area = 0.0
    for t in range(len(regions)):  # Triangles come in runs, whose sums can stay in registers.
        size, area = size + 1, area + mesh.areas[t]
        if t + 1 == len(regions) or regions[t + 1] != regions[t]:
            tallies[regions[t], SIZE] += size
            tallies[regions[t], AREA] += area
            size = area = 0.0
    for half in range(len(mesh.owners)):
        inners[regions[mesh.owners[half]]] += 1
    for i in range(2 * len(sides)):
        inners[sides[i >> 1, i & 1]] -= 1
        tallies[sides[i >> 1, i & 1], RIM] += mesh.lengths[borders[i >> 1]]
    for region in range(len(tallies)):
        tallies[region, INNER] = inners[region]
        facet = region - len(primitives.rows)
        exact = facet < 0 or facets.sizes[facet] > 1
        tallies[region, SURPLUS] = tallies[region, AREA] * (exact - _EXACT_SHARE)
        tallies[stretches[region], MODELLED] += tallies[region, SURPLUS]
