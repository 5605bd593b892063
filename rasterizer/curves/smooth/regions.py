"""Telling the organic regions of a mesh from those whose edges were put there on purpose."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.boundaries import boundaries_of, free_form_count
from rasterizer.curves.features import unpacked
from rasterizer.curves.smooth.facets import Facets, facets_of
from rasterizer.curves.smooth.vectors import Mask
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, faces_of, shell_numbers, twins_of
from rasterizer.mesh.triangulation import triangulated

# Triangles: in a pleated region, in any other, in all of them, and in one that is too fine to be a
# low-polygon model however steep its edges.
_FEWEST_PLEATED, _FEWEST, _FEWEST_IN_ALL, _MANY = 200, 500, 1200, 4000
_FEWEST_IN_A_PLANE = 6
# Shares of a region's triangles.
_PLEATED_SHARE, _THREAD_SHARE, _STEEP_SHARE, _CHANCE_SHARE = 0.06, 0.17, 0.25, 0.1
# Shares of a shell's area. Fillets add up to much of a CAD part, and a scan may stand on a plinth.
_MAIN_SHARE, _SCANNED_SHARE, _ISLAND_SHARE = 0.66, 0.25, 0.01
_LONG_PLEAT = 0.05  # Of the scale.


class Regions(NamedTuple):
    """A mesh's organic triangles, wound alike. Side 3t + k runs from corner k of triangle t."""

    points: F64x2  # The mesh's vertices, less `centre` and over `size`.
    centre: F64
    size: float
    triangles: I32x2
    faces: I32
    twins: I32  # For each side, the other along its edge; -1 if there is none among these.
    hems: Mask  # The sides where a region meets the rest of the mesh.
    rims: I32x2  # The vertices of those at which the surface bends.
    normals: F64x2  # As long as twice the area.
    pleated: Mask  # The triangles that zigzag, and are long enough for each to be seen.
    scales: F64  # For each triangle, the square root of the organic area of its shell.


@derived
def regions_of(mesh: Mesh) -> Regions | None:
    """None if no part of the mesh is organic. Finding that out compiles none of this package."""
    if mesh.patches is not None or len(triangles := triangulated(mesh)) < _FEWEST_PLEATED:
        return None
    if free_form_count(mesh) < _FEWEST_PLEATED:
        return None
    centre, size = (mesh.bounds[0] + mesh.bounds[1]) / 2, float(np.ptp(mesh.bounds, axis=0).max())
    points, twins, tails = (
        (mesh.vertices - centre) / (size or 1.0),
        twins_of(mesh),
        triangles.ravel(),
    )
    opposed = (tails == tails[twins]) & (twins >= 0)
    facets, shells = facets_of(points, triangles, twins, opposed), shell_numbers(mesh)
    if not _may_be_organic(facets, shells):
        return None
    sides = np.flatnonzero(twins > np.arange(len(twins), dtype=np.int32))
    a, b = sides // 3, twins[sides] // 3
    blended = np.zeros(len(triangles), np.bool_)
    creases, tangents, _ = boundaries_of(mesh)
    if len(creases) or len(tangents):
        keys = edge_keys(np.column_stack([ends[sides] for ends in sides_of(triangles)]))
        found = np.isin(keys, edge_keys(unpacked(tangents)))
        found |= np.isin(keys, edge_keys(unpacked(creases))) & facets.curved[a] & facets.curved[b]
        blended[a[found]] = blended[b[found]] = True
    if not (organic := _organic(facets, shells, blended, a, b)).any():
        return None

    chosen = np.flatnonzero(organic)
    own, normals = triangles.take(chosen, axis=0), facets.normals.take(chosen, axis=0)
    old = np.flatnonzero(organic.repeat(3))
    if opposed.any():  # Swapping a triangle's last two corners swaps its first and last sides.
        flipped = _flipped(len(triangles), a, b, opposed[sides])[chosen]
        own[flipped], normals[flipped] = own[flipped][:, (0, 2, 1)], -normals[flipped]
        old.reshape(-1, 3)[flipped] = old.reshape(-1, 3)[flipped, ::-1]
    new = np.full(len(twins) + 1, -1, np.int32)
    new[old] = np.arange(len(old), dtype=np.int32)
    own_twins = new[twins := twins[old]]
    hems = (own_twins < 0) & (twins >= 0)
    bent = np.flatnonzero(hems & facets.bent[old])
    rims = np.sort(np.column_stack([ends[bent] for ends in sides_of(own)]), axis=1)
    scales = np.sqrt(np.bincount(shells, facets.areas * organic))[shells[chosen]]
    pleated = facets.pleated[chosen] & (np.sqrt(facets.longest[chosen]) > _LONG_PLEAT * scales)
    net = own, faces_of(mesh, chosen), own_twins, hems, rims, normals, pleated, scales
    return Regions(points, centre, size, *net)


def _flipped(count: int, a: I64, b: I32, opposed: Mask) -> Mask:
    """The triangles to turn over, so that a[k] and b[k] are wound alike if they were `opposed`."""
    alike = 2 * b + opposed  # Node 2t is triangle t as it is wound, and 2t + 1 is its back.
    sheets = components(2 * count, np.r_[2 * a, 2 * a + 1], np.r_[alike, alike ^ 1])
    return sheets[::2] > sheets[1::2]


def _may_be_organic(facets: Facets, shells: I64) -> bool:
    """A quick test that most CAD parts and low-polygon models fail."""
    if facets.pleated.sum() > _PLEATED_SHARE * _FEWEST_PLEATED:
        return True
    curved, whole = (np.bincount(shells, facets.areas * some) for some in (facets.curved, True))
    return bool(facets.curved.sum() >= _FEWEST_IN_ALL and (curved > _SCANNED_SHARE * whole).any())


def _organic(facets: Facets, shells: I64, blended: Mask, a: I64, b: I32) -> Mask:
    """Triangle a[k] is beside b[k], and `shells` labels the connected components.

    `blended` triangles lie on a tangent edge, or where two recovered curved faces meet. That shows
    their shell to be a CAD model's, even if it is all tori, and only a scan that is set on it or a
    thread that is cut in it is organic.
    """

    def patches(among: Mask) -> tuple[I64, list[F64]]:
        """Connected patches, and the triangles, area, halves, steep and pleated ones of each."""
        inside = among[a] & among[b]
        labels = components(len(among), a[inside], b[inside])
        values = among, facets.areas, facets.halves, facets.steep, facets.pleated
        return labels, [np.asarray(np.bincount(labels, some), np.float64) for some in values]

    def of_shells(labels: I64, values: F64 | Mask) -> F64:
        """For each patch, the sum of these over its shell."""
        totals = np.empty(labels.max() + 1)
        totals[labels] = np.bincount(shells, values)[shells]
        return totals

    labels, (counts, areas, halves, steep, pleated) = patches(facets.curved)
    modelled = of_shells(labels, blended) > 0
    scanned = (counts >= 2 * _MANY) & (halves < _CHANCE_SHARE * counts)
    scanned &= (np.bincount(labels, blended) == 0) & (pleated < _PLEATED_SHARE * counts)
    main = areas > np.where(scanned, _SCANNED_SHARE, _MAIN_SHARE) * of_shells(labels, facets.areas)
    main &= (counts >= _MANY) | (counts >= _FEWEST) & (steep < _STEEP_SHARE * counts)
    main &= scanned | ~modelled
    main &= counts[main].sum() >= _FEWEST_IN_ALL
    twisted = pleated > np.where(modelled, _THREAD_SHARE, _PLEATED_SHARE) * counts
    core = (main | twisted & (counts >= _FEWEST_PLEATED))[labels]
    if not core.any():
        return np.asarray(core)

    # Some triangles of any scan are coplanar by chance. But a small plane with a steep rim is
    # meant, like the face of an engraved letter.
    labels, (counts, areas, _, steep, _) = patches(~core)
    islands = areas < _ISLAND_SHARE * of_shells(labels, facets.areas * core)
    islands &= (counts < _FEWEST_IN_A_PLANE) | (steep < _STEEP_SHARE * counts)
    return np.asarray(core | islands[labels])
