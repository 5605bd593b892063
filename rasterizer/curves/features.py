"""Borders, creases and silhouettes.

An edge is *packed* here: its two vertices, lower first, are the halves of one 64-bit integer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import transform as tf
from rasterizer.curves import dihedrals
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32Out, I32x2, frozen
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import link_sides
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.shells import is_among, rings_of
from rasterizer.mesh.t_junctions import repair_t_junctions
from rasterizer.mesh.triangulation import per_triangle, triangulated
from rasterizer.mesh.vectors import dots

# In precisions. Rounding can turn a triangle that is lower than this by the angle of a crease.
_NOISY_HEIGHT = 6
_FEW_EDGES = 200_000  # Sorting fewer by their normals would take dozens of views to pay.
_FOLDED_BACK = 0.999  # The cosine of the angle between a triangle and one that it lies on.
_COPLANAR = 1 - 1e-8  # A cosine.
NO_EDGES = frozen(np.empty(0, np.int64))

_Measured = tuple[int, list[NDArray[Any]]]  # The edges that can be silhouettes, and six arrays.


class Dihedrals(NamedTuple):
    """The edges where a surface ends or bends. See `dihedrals` for gaps and oriented faces."""

    centre: F64
    scale: float
    rounding: float  # The size, after scaling, of details that may be only rounding.
    points: F64x2  # The vertices, moved to the centre and scaled.
    triangles: I32x2
    planes: F64x2
    areas: F64
    widths: F64  # A triangle's height over its longest side.
    borders: I64  # Sorted.
    edges: I64  # First those that can be silhouettes, if many with like normals together.
    gaps: F64
    adjacent: I32x2
    shallow_edges: I32x2  # These include the flat ones.
    shallow_pairs: I32x2  # Their triangles.


def packed(pairs: NDArray[Any]) -> I64:
    return np.ascontiguousarray(pairs, np.int32).reshape(-1).view(np.int64)


def unpacked(edges: I64) -> I32x2:
    return edges.view(np.int32).reshape(-1, 2)


def absent(edges: I64, others: I64) -> NDArray[np.bool_]:
    """Which of the sorted `edges` are not among a few others."""
    kept = np.empty(len(edges), np.bool_)
    kept.fill(True)
    if len(edges):
        places = edges.searchsorted(others)
        kept[places[edges.take(places, mode="clip") == others]] = False
    return kept


def without(edges: I64, others: I64) -> I64:
    return edges[~is_among(edges, others)]


def creases(mesh: Mesh, angle: float) -> I64:
    """The edges that are sharper than an angle. Inside a patch, only those past 90° count."""
    found = dihedrals_of(mesh)
    sharp = found.gaps > dihedrals.gap_of(angle)
    if mesh.patches is not None and angle >= dihedrals.SHALLOW_ANGLE:
        sides = per_triangle(mesh, mesh.patches)[found.adjacent >> 1]
        sharp[: len(sides)] &= (sides[:, 0] != sides[:, 1]) | (found.gaps[: len(sides)] > 2)
    return found.edges[sharp]


@derived
def dihedrals_of(mesh: Mesh, *, threads: int = 1) -> Dihedrals:
    triangles, (low, high) = triangulated(mesh), mesh.bounds.tolist()
    centre = np.array(tf.scaled(tf.add(low, high), 0.5))
    scale = math.ldexp(1.0, min(-math.frexp(max(tf.subtract(high, low)))[1], 972))
    rounding = max(_NOISY_HEIGHT * precision_of(mesh) * scale, dihedrals.LEAST_ROUNDING)
    total = len(triangles)
    points, planes = np.empty_like(mesh.vertices), np.zeros((total, 4))
    areas, widths = np.empty(total), np.empty(total)
    normals = np.zeros((total * (total > mesh.face_count), 3))
    sides = np.empty((3, 3 * total), np.int32)
    given = mesh.vertices, triangles, mesh.face_starts, centre, scale, rounding
    count = dihedrals.face_planes(*given, points, planes, areas, widths, normals, sides)

    def measure(tails: I32, heads: I32, faces: I32, ring: I32) -> _Measured:
        room, inputs = len(ring), (normals if len(normals) else planes, tails, heads, faces, ring)
        outputs: list[NDArray[Any]] = [np.empty((room, 2), np.int32) for _ in range(2)]
        outputs += [np.empty(room), np.empty(room, np.int16)]
        shallow = [np.empty((room // 2, 2), np.int32) for _ in range(2)]
        n, bent, m = dihedrals.measure_dihedrals(planes, *inputs, *outputs, *shallow)
        return bent, [array[:n] for array in outputs] + [array[:m] for array in shallow]

    tails, heads, faces = sides[:, :count]
    ring = rings_of(mesh) if count == 3 * total else link_sides(tails, heads, len(points))
    if mesh.patches is not None:
        _unfold(faces, ring, planes, per_triangle(mesh, mesh.patches))
    bent, found = measure(tails, heads, faces, ring)
    if bent < len(found[0]) and np.count_nonzero(found[2] == dihedrals.BORDER):
        # Wide enough to close what dropping a triangle without area has opened.
        reach = 4 * dihedrals.LEAST_ROUNDING + rounding, 4 * dihedrals.slenderness(rounding)
        opened = _without_twists(ring, tails, faces, planes)
        loose = (bent, found) if opened is ring else measure(tails, heads, faces, opened)
        gaping = loose[1][2] == dihedrals.BORDER
        cracks = loose[1][0].compress(gaping, axis=0)
        if pieces := repair_t_junctions(points, cracks, *reach, threads):
            bent, found = loose
            tails, heads, source = pieces
            faces = found[1][gaping, 0][source] ^ (tails > heads)
            more, mended = measure(tails, heads, faces, link_sides(tails, heads, len(points)))
            found[:4] = [array.compress(~gaping, axis=0) for array in found[:4]]
            bent, found = bent + more, [*map(np.concatenate, zip(found, mended, strict=True))]
    pairs, adjacent, gaps, buckets, *shallow = found
    edges, borders = packed(pairs), NO_EDGES
    if len(edges) > min(bent, _FEW_EDGES):
        unsorted, places = (edges, packed(adjacent), gaps), np.zeros(1 << 16, np.int32)
        edges, outer, gaps = map(np.empty_like, unsorted)
        dihedrals.sort_by_bucket(buckets, *unsorted, places, edges, outer, gaps)
        adjacent = unpacked(outer[:bent])
        borders = frozen(np.sort(edges[bent:][gaps[bent:] == dihedrals.BORDER]))
    geometry = centre, scale, rounding, points, triangles, planes, areas, widths
    return Dihedrals(*geometry, borders, edges, gaps, adjacent, *shallow)


def _without_twists(ring: I32, tails: I32, faces: I32, planes: F64x2) -> I32:
    """The links of sides, less those of two in one plane that run the same way. Where voxels touch
    only along an edge, such a pair is of two solids, and the other two faces there may be at a
    T-junction. If none is, closing the cracks links the pair again."""
    sides = np.flatnonzero(tails.take(ring) == tails).astype(np.int32)
    sides = sides[(ring[sides] != sides) & (ring[ring[sides]] == sides)]
    own, other = (planes.take(faces[some] >> 1, axis=0)[:, :3] for some in (sides, ring[sides]))
    if not len(sides := sides[dots(own, other) < -_COPLANAR]):
        return ring
    ring = ring.copy()
    ring[sides] = sides
    return ring


def _unfold(faces: I32Out, ring: I32, planes: F64x2, patches: I32) -> None:
    """Turn over the oriented faces of each lone triangle that is folded back inside its patch.

    A mesher leaves such a sliver where the surface's parameters are singular, as at an apex.
    """

    def folded(sides: NDArray[Any]) -> NDArray[np.bool_]:
        r, s = faces[sides], faces[ring[sides]]
        cosines = dots(planes[r >> 1, :3], planes[s >> 1, :3]) * (1 - 2 * ((r ^ s) & 1))
        return np.asarray(
            (cosines > _FOLDED_BACK) & (r != s) & (patches[r >> 1] == patches[s >> 1])
        )

    firsts = np.arange(0, len(faces), 3)
    for k in range(3):
        firsts = firsts[folded(firsts + k)]
    firsts = firsts[~is_among(ring[firsts].astype(np.int64) // 3 * 3, firsts)]  # Or it is doubled.
    faces[firsts[:, None] + np.arange(3)] ^= 1
