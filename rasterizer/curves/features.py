"""Borders, creases and silhouettes.

An edge is *packed* here: its two vertices, lower first, are the halves of one 64-bit integer.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves import dihedrals
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.box_tree import GRID_BITS, grid_scale
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.t_junctions import repair_t_junctions
from rasterizer.mesh.triangulation import triangulated

# In precisions. Rounding can turn a triangle that is lower than this by the angle of a crease.
_NOISY_HEIGHT = 6


class Dihedrals(NamedTuple):
    """The edges where a surface ends or bends. See `dihedrals` for gaps and oriented faces."""

    centre: F64
    scale: float
    rounding: float  # The size, after scaling, of details that may be only rounding.
    points: F64x2  # The vertices, moved to the centre and scaled.
    triangles: I32x2
    planes: F64x2
    borders: I64
    edges: I64  # First those that can be silhouettes, with like normals together.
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


def creases(mesh: Mesh, angle: float) -> I64:
    """The edges that are sharper than an angle. Inside a patch, only those past 90° count."""
    found = dihedrals_of(mesh)
    sharp = found.gaps > dihedrals.gap_of(angle)
    if mesh.patches is not None and angle >= dihedrals.SHALLOW_ANGLE:
        sides = mesh.patches.repeat(np.diff(mesh.face_starts) - 2)[found.adjacent >> 1]
        sharp[: len(sides)] &= (sides[:, 0] != sides[:, 1]) | (found.gaps[: len(sides)] > 2)
    return found.edges[sharp]


@derived
def dihedrals_of(mesh: Mesh) -> Dihedrals:
    triangles, (low, high) = triangulated(mesh), mesh.bounds
    centre, scale = (low + high) / 2, float(grid_scale((high - low).max())) / 2**GRID_BITS
    rounding = max(_NOISY_HEIGHT * precision_of(mesh) * scale, dihedrals.LEAST_ROUNDING)
    points, planes = (mesh.vertices - centre) * scale, np.zeros((len(triangles), 4))
    edges, adjacent, gaps, *shallow = _measure(
        points, triangles, mesh.face_starts, rounding, planes
    )
    order = np.argsort(_normal_buckets(planes, adjacent, gaps), kind="stable")
    adjacent = unpacked(packed(adjacent)[order[: np.count_nonzero(adjacent[:, 1] >= 0)]])
    edges, gaps = edges[order], gaps[order]
    borders = edges[gaps == dihedrals.BORDER]
    geometry = centre, scale, rounding, points, triangles, planes
    return Dihedrals(*geometry, borders, edges, gaps, adjacent, *shallow)


def _measure(
    points: F64x2, triangles: I32x2, starts: I32, rounding: float, planes: F64x2
) -> list[NDArray[Any]]:
    """Fill in `planes`, and give the five arrays of `dihedrals.measure_dihedrals`."""
    normals = np.zeros((len(triangles), 3))
    dihedrals.face_planes(points, triangles, starts, rounding, planes, normals)

    def measure(tails: I32, heads: I32, adjacent: I32) -> list[NDArray[Any]]:
        """`adjacent` faces come wound from tail to head."""
        adjacent ^= tails > heads
        ring = link_sides(tails, heads, len(points))
        edges, outer = np.empty((len(ring), 2), np.int32), np.empty((len(ring), 2), np.int32)
        gaps, shallow = np.empty(len(ring)), np.empty((2, len(ring) // 2, 2), np.int32)
        n, m = dihedrals.measure_dihedrals(
            planes,
            normals,
            tails,
            heads,
            adjacent,
            ring,
            edges,
            outer,
            gaps,
            shallow[0],
            shallow[1],
        )
        return [packed(edges[:n]), outer[:n], gaps[:n], *shallow[:, :m]]

    solid = (normals[:, 0] != 0) | (normals[:, 1] != 0) | (normals[:, 2] != 0)
    found = measure(
        *sides_of(triangles if solid.all() else triangles.compress(solid, axis=0)),
        np.arange(0, 2 * len(solid), 2, dtype=np.int32)[solid].repeat(3),
    )
    if not (gaping := found[2] == dihedrals.BORDER).any():
        return found
    # Wide enough to close what dropping a triangle without area has opened.
    reach = 4 * dihedrals.LEAST_ROUNDING + rounding, 4 * dihedrals.slenderness(rounding)
    if (pieces := repair_t_junctions(points, unpacked(found[0][gaping]), *reach)) is None:
        return found
    tails, heads, source = pieces
    mended = measure(tails, heads, found[1][gaping, 0][source])
    found[:3] = [array[~gaping] for array in found[:3]]
    return [np.concatenate(parts) for parts in zip(found, mended, strict=True)]


def _normal_buckets(planes: F64x2, adjacent: I32x2, gaps: F64) -> NDArray[np.uint16]:
    """Turn `adjacent` so that the first is even, and give edges that face alike the same number.

    A block of these is mostly all facing the eye, or all away, and is passed over at once.
    Sharp edges would spoil that, and come later; those with no second face come last.
    """
    adjacent[:, 1] ^= adjacent[:, 0] & 1
    adjacent[:, 0] &= ~1
    x, y, z = (((planes[:, k] + 1) * 15.4).astype(np.uint16) for k in range(3))
    buckets = (x << 10 | y << 5 | z).take(adjacent[:, 0] >> 1) | (gaps > 0.1).astype(
        np.uint16
    ) << 15
    return np.where(adjacent[:, 1] < 0, np.uint16(0xFFFF), buckets)
