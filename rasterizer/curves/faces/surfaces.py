"""A mesh divided into regions, each of which is one primitive or one facet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rasterizer.curves.faces.facets import Facets, find_facets
from rasterizer.curves.faces.primitives import Primitives, find_primitives
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, I64, F64x2Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.vectors import Mask

_LARGE = 50_000  # Triangles. A larger mesh is searched only if it looks like a part.
_LEAST_PRECISION = 1e-7  # Exporters work to about this, whatever the file holds.
_LEAST_TOLERANCE = 1e-6  # Of fits.
_EXACT_SHARE = 0.25  # Of area.


@dataclass(eq=False)
class Surfaces:
    """Regions number the primitives and then the facets. Some have no triangles left."""

    facets: Facets
    primitives: Primitives
    tolerance: float
    regions: I32  # Each triangle's.
    borders: I64  # The edges between regions,
    sides: I32x2  # and those regions.
    sizes: F64  # Each region's triangles,
    areas: F64
    inner: F64  # and its half-edges that are not on a border.

    @cached_property
    def stretches(self) -> I32:
        """For each region, the lowest that it reaches without crossing a crease."""
        return lowest_connected(len(self.sizes), self.sides)

    def is_modelled(self, stretches: I32) -> Mask:
        """Which regions are in a stretch of which a fair part is planes and primitives."""
        several = self.facets.largest != self.facets.remotest
        exact = np.concatenate([np.ones(len(self.primitives.rows)), several])
        return (np.bincount(stretches, self.areas * (exact - _EXACT_SHARE)) > 0).take(stretches)


def fit_surfaces(mesh: Tessellation, precision: float, polygons: I32 | None) -> Surfaces | None:
    """The planes and primitives of a mesh, or None if it is too large to search in vain.

    `polygons` gives the first triangle of each triangle's polygon, which is never divided.
    """
    precision = max(precision, _LEAST_PRECISION)
    facets = find_facets(mesh, precision)
    if len(mesh.areas) > _LARGE and _is_even(mesh, facets):
        return None
    tolerance = max(2 * precision, _LEAST_TOLERANCE)
    primitives = find_primitives(mesh, facets, tolerance)
    regions, curved = primitives.of_triangle, len(primitives.rows)
    regions = np.where(regions < 0, np.int32(curved) + facets.of_triangle, regions)
    if polygons is not None:
        regions = regions.take(polygons)
    tallies, (borders, sides) = np.zeros((3, curved + len(facets.largest))), mesh.between(regions)
    _tally(mesh, regions, sides, tallies)
    return Surfaces(facets, primitives, tolerance, regions, borders, sides, *tallies)


def _is_even(mesh: Tessellation, facets: Facets) -> bool:
    """Whether no facet is far larger than the rest, as on a scan. A part's planes stand out."""
    areas = np.bincount(facets.of_triangle, mesh.areas)
    return bool(areas.max() * len(areas) < 50 * np.cumsum(areas)[-1])


@kernel
def _tally(mesh: Tessellation, regions: I32, sides: I32x2, tallies: F64x2Out) -> None:
    for t in range(len(regions)):
        halves, half = 0, mesh.first[t]
        while half >= 0:
            halves, half = halves + 1, mesh.following[half]
        tallies[0, regions[t]] += 1
        tallies[1, regions[t]] += mesh.areas[t]
        tallies[2, regions[t]] += halves
    for i in range(2 * len(sides)):
        tallies[2, sides[i >> 1, i & 1]] -= 1
