"""Telling the organic regions of a mesh from those whose edges were put there on purpose."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.graphs import Mask
from rasterizer.curves.smooth.vectors import crosses, dots, lengths, units
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import components, faces_of, shells_of, twins_of
from rasterizer.mesh.triangulation import triangulated

# Bends are chords between unit normals: about the angle in radians.
_FLAT, _BENT, _PLEAT, _STEEP = 2e-4, 0.05, 0.25, 0.52
_LONG_PLEAT = 0.05  # Of the region's scale.
_SLIVER = 5  # A triangle's length over its height.
_STRIP = 0.1  # Of the square root of the area. Half a flat quad that is longer is on a CAD face.
# Triangles: in a pleated region, in any other, in all of them, and in one that is too fine to be a
# low-polygon model however steep its edges.
_FEWEST_PLEATED, _FEWEST, _FEWEST_IN_ALL, _MANY = 200, 500, 1200, 4000
_FEWEST_IN_A_PLANE = 6
# Shares of a region's triangles.
_PLEATED_SHARE, _STEEP_SHARE, _CHANCE_SHARE = 0.06, 0.25, 0.1
# Shares of a shell's area. Fillets add up to much of a CAD part, and a scan may stand on a plinth.
_MAIN_SHARE, _SCANNED_SHARE, _ISLAND_SHARE = 0.66, 0.25, 0.01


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
    scales: F64  # For each triangle, the square root of the area of its region.


class _Shapes(NamedTuple):
    """What each triangle is like."""

    areas: F64
    lengths: F64  # The square of its longest side.
    bent: Mask  # For each side.
    curved: Mask  # On no plane, cylinder or cone of a CAD model.
    halves: Mask  # Half of a flat quad.
    steep: F64  # The share of its sides that bend much.
    pleated: Mask  # A sliver between a convex fold and a concave one.


@derived
def regions_of(mesh: Mesh) -> Regions | None:
    if mesh.patches is not None or len(triangles := triangulated(mesh)) < _FEWEST_PLEATED:
        return None
    centre, size = (mesh.bounds[0] + mesh.bounds[1]) / 2, float(np.ptp(mesh.bounds, axis=0).max())
    points = (mesh.vertices - centre) / (size or 1.0)
    twins, (tails, _) = twins_of(mesh), sides_of(triangles)
    opposed = (tails == tails[twins]) & (twins >= 0)
    shapes = _shapes(points, triangles, twins, opposed)
    if shapes.curved.sum() < _FEWEST_PLEATED:
        return None
    sides = np.flatnonzero(twins > np.arange(len(twins)))
    a, b, shells = sides // 3, twins[sides] // 3, shells_of(mesh).of_triangles
    if not (organic := _organic(shapes, shells, a, b)).any():
        return None

    chosen, flipped = np.flatnonzero(organic), _flipped(len(triangles), a, b, opposed[sides])
    scales = np.sqrt(np.bincount(shells, shapes.areas * organic))[shells[chosen]]
    # Swapping a triangle's last two corners swaps its first and last sides.
    old = (3 * chosen[:, None] + np.where(flipped[chosen, None], (2, 1, 0), (0, 1, 2))).ravel()
    new = np.full(len(twins) + 1, -1, np.int32)
    new[old] = np.arange(len(old))
    own = np.where(flipped[chosen, None], triangles[chosen][:, (0, 2, 1)], triangles[chosen])
    own_twins = new[twins[old]]
    hems = (own_twins < 0) & (twins[old] >= 0)
    own = np.ascontiguousarray(own)
    normals = area_normals(points, own)
    bent = np.flatnonzero(hems & shapes.bent[old])
    rims = np.sort(np.column_stack([ends[bent] for ends in sides_of(own)]), axis=1)
    pleated = shapes.pleated[chosen] & (
        shapes.lengths[chosen] > _LONG_PLEAT * _LONG_PLEAT * scales * scales
    )
    net = own, faces_of(mesh, chosen), own_twins, hems, rims, normals, pleated, scales
    return Regions(points, centre, size, *net)


def area_normals(points: F64x2, triangles: I32x2) -> F64x2:
    a, b, c = (points.take(corners, axis=0) for corners in triangles.T)
    return crosses(b - a, c - a)


def _flipped(count: int, a: I64, b: I32, opposed: Mask) -> Mask:
    """The triangles to turn over, so that a[k] and b[k] are wound alike if they were `opposed`."""
    if not opposed.any():
        return np.zeros(count, np.bool_)
    alike = 2 * b + opposed  # Node 2t is triangle t as it is wound, and 2t + 1 is its back.
    sheets = components(2 * count, np.r_[2 * a, 2 * a + 1], np.r_[alike, alike ^ 1])
    return sheets[::2] > sheets[1::2]


def _shapes(points: F64x2, triangles: I32x2, twins: I32, opposed: Mask) -> _Shapes:
    tails, heads = sides_of(triangles)
    ways = points.take(heads, axis=0) - points.take(tails, axis=0)
    normals = crosses(ways[::3], ways[1::3])
    areas, normals = lengths(normals) / 2, units(normals)
    own, other = normals.repeat(3, axis=0), normals.take(twins // 3, axis=0)
    other[opposed] *= -1
    bends = np.copysign(lengths(own - other), dots(crosses(own, other), ways)) * (twins >= 0)
    squares = dots(ways, ways)
    f, g, h = squares[::3], squares[1::3], squares[2::3]
    longest, shortest = np.maximum(f, np.maximum(g, h)), np.minimum(f, np.minimum(g, h))
    flat = (abs(bends) < _FLAT) & (twins >= 0)
    flats = _per_triangle(flat)
    halves = (flats == 1) & (_per_triangle(flat & (flats == 1)[twins // 3]) == 1)
    curved = (flats == 0) | halves & (longest < _STRIP * _STRIP * np.cumsum(areas)[-1])
    # The bends at its two longer sides.
    one = np.where(f == shortest, bends[2::3], bends[::3])
    two = np.where((g == shortest) & (f != shortest), bends[2::3], bends[1::3])
    pleated = (one * two < 0) & (np.minimum(abs(one), abs(two)) > _PLEAT) & (flats == 0)
    pleated &= longest > 2 * _SLIVER * areas
    return _Shapes(
        areas,
        longest,
        abs(bends) > _BENT,
        curved,
        halves,
        _per_triangle(abs(bends) > _STEEP) / 3,
        pleated,
    )


def _per_triangle(sides: Mask) -> I64:
    return sides[::3].astype(np.int64) + sides[1::3] + sides[2::3]


def _organic(shapes: _Shapes, shells: I64, a: I64, b: I32) -> Mask:
    """Triangle a[k] is beside b[k], and `shells` labels the connected components."""
    areas, _, _, curved, halves, steep, pleated = shapes

    def patches(among: Mask) -> I64:
        inside = among[a] & among[b]
        return components(len(areas), a[inside], b[inside])

    def total(labels: I64, values: F64 | Mask) -> F64:
        return np.asarray(np.bincount(labels, values)[labels], np.float64)

    regions = patches(curved)
    counts = total(regions, curved)
    scanned = (counts >= 2 * _MANY) & (total(regions, halves) < _CHANCE_SHARE * counts)
    share = np.where(scanned, _SCANNED_SHARE, _MAIN_SHARE)
    main = (counts >= _FEWEST) & (total(regions, areas) > share * total(shells, areas))
    main &= (counts >= _MANY) | (total(regions, steep) < _STEEP_SHARE * counts)
    core = main & (main.sum() >= _FEWEST_IN_ALL)
    core |= (counts >= _FEWEST_PLEATED) & (total(regions, pleated) > _PLEATED_SHARE * counts)
    # Some triangles of any scan are coplanar by chance.
    rest = patches(~core)
    islands = total(rest, areas) < _ISLAND_SHARE * total(shells, areas * core)
    # But a small plane with a steep rim is meant, like the face of an engraved letter.
    counts = total(rest, ~core)
    islands &= (counts < _FEWEST_IN_A_PLANE) | (total(rest, steep) < _STEEP_SHARE * counts)
    return np.asarray(core | islands)
