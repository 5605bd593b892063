"""Edges that are as sharp as creases, but lie inside a curved face that was coarsely cut.

Exporters bound how far a triangle gets from the surface, and not always how far it turns. So on a
small fillet, two triangles can meet at well over the crease angle.
"""

import numpy as np

from rasterizer.curves.dihedrals import SHALLOW, gap_of
from rasterizer.curves.faces.multicut import merged
from rasterizer.curves.faces.sides import DEPARTURE, measure_sides
from rasterizer.curves.faces.surfaces import SIZE, SURPLUS, Surfaces
from rasterizer.curves.faces.tessellation import Tessellation, tessellation
from rasterizer.curves.features import Dihedrals, unpacked
from rasterizer.jit.arrays import I32, I64
from rasterizer.mesh.graphs import lowest_connected

_STEEPEST = gap_of(61.0)  # That of an edge inside a face.
_MANY = 200  # Triangles. A face with more is curved, though no primitive fits it.


def steep_strips(
    found: Dihedrals, mesh: Tessellation, surfaces: Surfaces, faces: I32
) -> tuple[I32, I64]:
    """The faces, now joined across such edges, and those edges, packed."""
    sharp = (found.gaps[: len(found.adjacent)] > SHALLOW).nonzero()[0]
    if not np.count_nonzero(steep := found.gaps[sharp] < _STEEPEST):
        return faces, found.edges[:0]
    pairs, edges = found.adjacent.take(sharp, axis=0) >> 1, found.edges[sharp]
    curved, (a, b) = surfaces.primitives.of_triangle >= 0, pairs.T.astype(np.intp)
    if len(some := np.flatnonzero(steep & (curved[a] | curved[b]) & (faces[a] != faces[b]))):
        across = tessellation(found, unpacked(edges[some]), pairs.take(some, axis=0))
        faces = _joined(mesh, across, surfaces, faces)
    if not (steep & (inside := faces[a] == faces[b])).any():
        return faces, edges[:0]

    # A low-polygon model has no curved faces, and a crease that fades out is sharper somewhere.
    stretches, regions = surfaces.stretches, surfaces.regions.take(pairs)
    stretches = lowest_connected(len(stretches), stretches.take(regions[inside])).take(stretches)
    count, own = len(surfaces.primitives.rows), regions[:, 0]
    primitive = np.bincount(stretches[:count], surfaces.tallies[:count, SIZE], len(stretches)) > 0
    inside &= np.bincount(stretches, surfaces.tallies[:, SURPLUS])[stretches.take(own)] > 0
    inside &= primitive[stretches.take(own)] | (np.bincount(faces)[faces[a]] > _MANY)
    ends = unpacked(edges[inside])
    chains = lowest_connected(len(mesh.points), ends)[ends[:, 0]]
    return faces, edges[inside][np.bincount(chains, ~steep[inside])[chains] == 0]


def _joined(mesh: Tessellation, across: Tessellation, surfaces: Surfaces, faces: I32) -> I32:
    """Join the faces that lie on one primitive's surface, with the edges of `across` between."""
    every = np.arange(len(across.edges))
    departures = measure_sides(across, surfaces, every)[:, DEPARTURE]
    on = (surfaces.primitives.of_triangle[across.owners] >= 0) & (departures < surfaces.tolerance)
    if not on.any():
        return faces
    shallow, sides = mesh.between(faces)
    weights = across.lengths * np.where(on[::2] | on[1::2], 1, -1), -mesh.lengths[shallow]
    sides = np.concatenate([faces[across.pairs], sides])
    return merged(faces, sides, np.concatenate(weights), int(faces.max()) + 1)
