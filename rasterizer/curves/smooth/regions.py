"""Telling the organic regions of a mesh from those whose edges were put there on purpose."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.boundaries import boundaries_of, has_free_form
from rasterizer.curves.faces.free_form import FEWEST_ORGANIC
from rasterizer.curves.features import unpacked
from rasterizer.curves.smooth.facets import BENT, OPPOSED, Facets, facets_of
from rasterizer.jit.arrays import F64, I32, I64, U8, F64x2, F64x2Out, I32Out, I32x2, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import load, pack, store
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import unite
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, faces_of, is_among, shells_of, to_turn_over, twins_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask

# Triangles: in a pleated region, in any other, in all of them, and in one that is too fine to be a
# low-polygon model however steep its edges.
_FEWEST_PLEATED, _FEWEST, _FEWEST_IN_ALL, _MANY = FEWEST_ORGANIC, 500, 1200, 4000
_FEWEST_IN_A_PLANE = 6
# If no region has this many, few ridges will be found, and only this share of edges may be lost.
_FEWEST_RIDGED, _FEW_STEEP = 2000, 0.05
# Shares of a region's triangles.
_PLEATED_SHARE, _THREAD_SHARE, _STEEP_SHARE, _CHANCE_SHARE = 0.06, 0.17, 0.25, 0.1
_CRISP_SHARE = 0.5
_LATTICE = 0.45  # Vertices for each triangle. By Euler's formula, a handle to every 40 triangles.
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
    normals: F64x2
    areas: F64
    pleated: Mask  # The triangles that zigzag, and are long enough for each to be seen.
    scales: F64  # For each triangle, the square root of the organic area of its shell.


@derived
def regions_of(mesh: Mesh) -> Regions | None:
    """None if no part of the mesh is organic."""
    if mesh.patches is not None or len(triangles := triangulated(mesh)) < _FEWEST_PLEATED:
        return None
    if not has_free_form(mesh):
        return None
    centre, size = (mesh.bounds[0] + mesh.bounds[1]) / 2, float(np.ptp(mesh.bounds, axis=0).max())
    points, twins = (mesh.vertices - centre) / (size or 1.0), twins_of(mesh)
    facets = facets_of(points, triangles, twins, shells := shells_of(mesh).of_triangles)
    if not _may_be_organic(mesh, facets):
        return None
    if not (organic := _organic(facets, shells, _blended(mesh, facets), triangles, twins)).any():
        return None

    chosen = np.flatnonzero(organic)
    normals, areas, opposed = facets.normals, facets.areas, (facets.bends & OPPOSED) > 0
    hems, rims, wholes = np.zeros(len(twins), np.bool_), np.empty((0, 2), np.int32), facets.wholes
    if len(chosen) < len(triangles) or opposed.any():
        triangles, normals = triangles.take(chosen, axis=0), normals.take(chosen, axis=0)
        old, areas, shells = np.flatnonzero(organic.repeat(3)), areas[chosen], shells[chosen]
        wholes = np.asarray(np.bincount(shells, areas), np.float64)
        if opposed.any():  # Swapping a triangle's last two corners swaps its first and last sides.
            flipped = to_turn_over(twins, opposed)[chosen]
            triangles[flipped], normals[flipped] = (
                triangles[flipped][:, (0, 2, 1)],
                -normals[flipped],
            )
            old.reshape(-1, 3)[flipped] = old.reshape(-1, 3)[flipped, ::-1]
        new = np.full(len(twins) + 1, -1, np.int32)
        new[old] = np.arange(len(old), dtype=np.int32)
        twins = new.take(beyond := twins[old])
        bent = np.flatnonzero(hems := (twins < 0) & (beyond >= 0))
        rims = np.sort(ends_of(triangles, bent[(facets.bends[old[bent]] & BENT) > 0]), axis=1)
    scales, pleated = np.sqrt(wholes)[shells], facets.pleated[chosen]
    pleated[pleated] = np.sqrt(facets.longest[chosen[pleated]]) > _LONG_PLEAT * scales[pleated]
    net = triangles, faces_of(mesh, chosen), twins, hems, rims, normals, areas, pleated, scales
    return Regions(points, centre, size, *net)


def _blended(mesh: Mesh, facets: Facets) -> Mask:
    """The triangles on a tangent edge, or where two recovered curved faces meet."""
    blended, (creases, tangents, _) = np.zeros(len(facets.areas), np.bool_), boundaries_of(mesh)
    if len(creases) or len(tangents):
        triangles, twins = triangulated(mesh), twins_of(mesh)
        touched = np.zeros(len(mesh.vertices), np.bool_)
        touched[unpacked(creases)] = touched[unpacked(tangents)] = True
        sides = np.flatnonzero(touched.take(triangles))
        sides = sides[twins[sides] > sides]
        a, b, edges = sides // 3, twins[sides] // 3, edge_keys(ends_of(triangles, sides))
        found = is_among(edges, edge_keys(unpacked(tangents)))
        found |= is_among(edges, edge_keys(unpacked(creases))) & facets.curved[a] & facets.curved[b]
        blended[a[found]] = blended[b[found]] = True
    return blended


def _may_be_organic(mesh: Mesh, facets: Facets) -> bool:
    """A quick test that most CAD parts and low-polygon models fail."""
    modelled = len(boundaries_of(mesh).tangents) and len(facets.wholes) == 1
    pleats = (_THREAD_SHARE if modelled else _PLEATED_SHARE) * _FEWEST_PLEATED
    curved = 2 * _MANY if modelled else _FEWEST_IN_ALL
    return bool(
        np.count_nonzero(facets.pleated) > pleats or np.count_nonzero(facets.curved) >= curved
    )


def _organic(facets: Facets, shells: I64, blended: Mask, triangles: I32x2, twins: I32) -> Mask:
    """`shells` labels the connected components.

    `blended` triangles show their shell to be a CAD model's, even if it is all tori, and only a
    scan that is set on it or a thread that is cut in it is organic.
    """

    def patches(among: Mask) -> tuple[I64, I64, F64, F64, F64]:
        """Connected patches, and the shell, triangles, area and steep triangles of each.

        Patch 0 is the triangles that are not among these, and counts as having none.
        """
        labels, roots = np.empty(len(among), np.int64), np.arange(len(among), dtype=np.int32)
        totals, known = np.zeros((len(among) + 1, 4)), (shells, facets.areas, facets.steep)
        count = _label(twins, among.view(np.uint8), *known, roots, labels, totals)
        counts, areas, steep, homes = totals[:count].T
        return labels, homes.astype(np.int64), counts, areas, steep / 3

    labels, homes, counts, areas, steep = patches(facets.curved)
    halves, crisp, pleated, blends = (
        np.bincount(labels[some], None, len(counts))
        for some in (facets.halves, facets.crisp, facets.pleated, blended)
    )
    wholes = facets.wholes
    modelled = np.bincount(shells[blended], None, len(wholes))[homes] > 0
    scanned = (counts >= 2 * _MANY) & (halves < _CHANCE_SHARE * counts)
    scanned &= (blends == 0) & (pleated < _PLEATED_SHARE * counts)
    main = areas > np.where(scanned, _SCANNED_SHARE, _MAIN_SHARE) * wholes[homes]
    main &= (counts >= _MANY) | (counts >= _FEWEST) & (steep < _STEEP_SHARE * counts)
    main &= crisp < _CRISP_SHARE * counts  # Else it is a knurl or a folded sheet.
    main &= scanned | ~modelled
    main &= (steep < _FEW_STEEP * counts) | (counts[main] >= _FEWEST_RIDGED).any()
    main &= counts[main].sum() >= _FEWEST_IN_ALL
    twisted = pleated > np.where(modelled, _THREAD_SHARE, _PLEATED_SHARE) * counts
    main |= twisted & (counts >= _FEWEST_PLEATED)
    if (rough := main & (steep > _STEEP_SHARE * counts)).any():
        main &= ~(rough & _lattices(triangles, shells)[homes])
    if not (core := main[labels]).any() or core.all():
        return np.asarray(core)

    # Some triangles of any scan are coplanar by chance. But a small plane with a steep rim is
    # meant, like the face of an engraved letter.
    cores = np.bincount(homes, areas * main, len(wholes))
    labels, homes, counts, areas, steep = patches(~core)
    islands = areas < _ISLAND_SHARE * cores[homes]
    islands &= (counts < _FEWEST_IN_A_PLANE) | (steep < _STEEP_SHARE * counts)
    return np.asarray(core | islands[labels])


def _lattices(triangles: I32x2, shells: I64) -> Mask:
    """The shells with so many handles that they can only be made of struts."""
    sizes, homes = np.bincount(shells), np.zeros(int(triangles.max()) + 1, np.int64)
    np.maximum.at(homes, triangles.ravel(), shells.repeat(3) + 1)
    return np.asarray(np.bincount(homes, None, len(sizes) + 1)[1:] < _LATTICE * sizes)


@kernel
def _label(
    twins: I32,
    among: U8,
    shells: I64,
    areas: F64,
    steep: U8,
    roots: I32Out,
    labels: I64Out,
    totals: F64x2Out,
) -> int:
    """Number the patches from 1, and give the first unused number.

    A patch's `totals` are of its triangles, their areas and their steep sides. Last is its shell.
    """
    for side in range(len(twins)):
        if among[side // 3] and twins[side] > side and among[twins[side] // 3]:
            unite(roots, side // 3, twins[side] // 3)
    count = 1
    for triangle in range(len(among)):
        labels[triangle] = 0
        if among[triangle]:
            label = labels[roots[triangle]] if roots[triangle] < triangle else count
            labels[triangle], count = label, max(count, label + 1)
            sums = load(totals, 4 * label, 3) + pack(1.0, areas[triangle], float(steep[triangle]))
            store(totals, 4 * label, pack(sums[0], sums[1], sums[2], float(shells[triangle])))
    return count
