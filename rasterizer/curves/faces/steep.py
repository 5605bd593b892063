"""Edges that are as sharp as creases, but lie inside a curved face that was coarsely cut.

Exporters bound how far a triangle gets from the surface, and not always how far it turns. So on a
small fillet, two triangles can meet at well over the crease angle. On a thin torus, slivers that
run round the axis can stand at any angle at all.
"""

import numpy as np

from rasterizer.curves.dihedrals import SHALLOW, gap_of
from rasterizer.curves.faces.multicut import merged
from rasterizer.curves.faces.primitives import SHAPE, surface_of
from rasterizer.curves.faces.revolution import TORUS, probe
from rasterizer.curves.faces.sides import DEPARTURE, measure_sides
from rasterizer.curves.faces.surfaces import SIZE, SURPLUS, Surfaces
from rasterizer.curves.faces.tessellation import Tessellation, tessellation
from rasterizer.curves.features import Dihedrals, unpacked
from rasterizer.jit.arrays import F64, I32, I64, F64x2Out, I32Out, I32x2, I32x2Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import row
from rasterizer.mesh.graphs import root_of, unite

_STEEPEST = gap_of(61.0)  # That of an edge inside a face.
_MANY = 200  # Triangles. A face with more is curved, though no primitive fits it.
_SWEEPS = 12  # Slivers lie no more than a few triangles from what was fitted.


def steep_strips(
    found: Dihedrals, mesh: Tessellation, surfaces: Surfaces, faces: I32
) -> tuple[I32, I64]:
    """The faces, now joined across such edges, and those edges, packed."""
    ends, count = unpacked(found.edges), len(surfaces.tallies)
    edges, pairs = np.empty_like(found.adjacent), np.empty_like(found.adjacent)
    labels = surfaces.primitives.of_triangle
    steep, some = _list_steep(found.gaps, found.adjacent, ends, labels, faces, edges, pairs)
    if not steep:
        return faces, found.edges[:0]
    if some:
        faces = _joined(mesh, tessellation(found, edges[:some], pairs[:some]), surfaces, faces)
    tori, faces = np.empty_like(labels), faces.copy()
    _claim_for_tori(mesh, found.adjacent, surfaces, tori, faces)
    inside, sizes = np.empty(len(edges), np.int64), np.zeros(count + len(faces), np.int32)
    chains = np.arange(len(mesh.points) + 1, dtype=np.int32)
    scratch = inside, surfaces.stretches.copy(), np.zeros((count, 2)), sizes, chains
    count = _list_inside(found.gaps, found.adjacent, ends, surfaces, faces, tori, *scratch)
    return faces, found.edges[inside[:count]]


@kernel
def _list_steep(
    gaps: F64,
    adjacent: I32x2,
    ends: I32x2,
    primitives: I32,
    faces: I32,
    edges: I32x2Out,
    pairs: I32x2Out,
) -> tuple[int, int]:
    """Count the steep edges. List and count those that part a primitive from another face."""
    steep = count = 0
    for edge in range(len(adjacent)):
        if (gaps[edge] > SHALLOW) & (gaps[edge] < _STEEPEST):
            a, b = adjacent[edge, 0] >> 1, adjacent[edge, 1] >> 1
            edges[count, 0], edges[count, 1] = ends[edge, 0], ends[edge, 1]
            pairs[count, 0], pairs[count, 1], steep = a, b, steep + 1
            count += (max(primitives[a], primitives[b]) >= 0) & (faces[a] != faces[b])
    return steep, count


@kernel
def _claim_for_tori(
    mesh: Tessellation, adjacent: I32x2, surfaces: Surfaces, tori: I32Out, faces: I32Out
) -> None:
    """Note each triangle's torus, or -1. A torus and its face gain the triangles beside them that
    are on no plane or primitive, and have all their corners on it."""
    labels, rows = surfaces.primitives
    some = False
    for t in range(len(labels)):
        tori[t] = labels[t] if labels[t] >= 0 and rows[labels[t], SHAPE] == TORUS else -1
        some |= tori[t] >= 0
    for _ in range(_SWEEPS):
        if not some:
            break
        some = False
        for i in range(2 * len(adjacent)):
            own, t = adjacent[i >> 1, i & 1] >> 1, adjacent[i >> 1, 1 - (i & 1)] >> 1
            if (tori[own] >= 0) & (tori[t] < 0) & (labels[t] < 0):
                on = surfaces.tallies[surfaces.regions[t], SIZE] == 1
                torus = surface_of(rows, tori[own])
                for k in range(3):
                    off, _ = probe(torus, row(mesh.points, mesh.triangles[t, k]))
                    on &= abs(off) <= surfaces.tolerance
                if on:
                    tori[t], faces[t], some = tori[own], faces[own], True


@kernel
def _list_inside(
    gaps: F64,
    adjacent: I32x2,
    ends: I32x2,
    surfaces: Surfaces,
    faces: I32,
    tori: I32,
    inside: I64Out,
    stretches: I32Out,
    sums: F64x2Out,
    sizes: I32Out,
    chains: I32Out,
) -> int:
    """List and count the steep edges inside curved faces.

    A low-polygon model has no curved faces: each stretch `sums` its surplus, and its triangles on
    primitives. A crease that fades out is sharper somewhere: its chain is joined to a last vertex.
    """
    regions, tallies, count, kept = surfaces.regions, surfaces.tallies, 0, 0
    for edge in range(len(adjacent)):
        a, b = adjacent[edge, 0] >> 1, adjacent[edge, 1] >> 1
        if (gaps[edge] > SHALLOW) & (faces[a] == faces[b]):
            inside[count], count = edge, count + 1
            unite(stretches, regions[a], regions[b])
    if not count:
        return 0
    for region in range(len(tallies)):
        stretches[region] = stretches[stretches[region]]
        sums[stretches[region], 0] += tallies[region, SURPLUS]
        sums[stretches[region], 1] += tallies[region, SIZE] * (
            region < len(surfaces.primitives.rows)
        )
    for t in range(len(faces)):
        sizes[faces[t]] += 1
    for i in range(count):
        edge, t = inside[i], adjacent[inside[i], 0] >> 1
        own = stretches[regions[t]]
        if (sums[own, 0] > 0) & ((sums[own, 1] > 0) | (sizes[faces[t]] > _MANY)):
            inside[kept], kept = edge, kept + 1
            unite(chains, ends[edge, 0], ends[edge, 1])
            if gaps[edge] >= _STEEPEST:
                unite(chains, ends[edge, 0], len(chains) - 1)
    fading, count = root_of(chains, len(chains) - 1), 0
    for i in range(kept):
        edge = inside[count] = inside[i]
        a, b = tori[adjacent[edge, 0] >> 1], tori[adjacent[edge, 1] >> 1]
        count += (a == b >= 0) or root_of(chains, ends[edge, 0]) != fading
    return count


def _joined(mesh: Tessellation, across: Tessellation, surfaces: Surfaces, faces: I32) -> I32:
    """Join the faces that lie on one primitive's surface, with the edges of `across` between."""
    every = np.arange(len(across.edges))
    departures = measure_sides(across, surfaces, every)[:, DEPARTURE]
    on = (surfaces.primitives.of_triangle[across.owners] >= 0) & (departures < surfaces.tolerance)
    if not np.count_nonzero(on):
        return faces
    shallow, sides = mesh.between(faces)
    weights = across.lengths * np.where(on[::2] | on[1::2], 1, -1), -mesh.lengths[shallow]
    sides = np.concatenate([faces[across.pairs], sides])
    return merged(faces, sides, np.concatenate(weights), len(surfaces.tallies) + len(faces))
