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
from rasterizer.mesh.shells import is_among, rings_of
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
    areas: F64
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


def without(edges: I64, others: I64) -> I64:
    return edges[~is_among(edges, others)]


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
    centre, scale = (low + high) / 2, float(grid_scale(max((high - low).tolist()))) / 2**GRID_BITS
    rounding = max(_NOISY_HEIGHT * precision_of(mesh) * scale, dihedrals.LEAST_ROUNDING)
    points = np.empty_like(mesh.vertices)
    np.subtract(mesh.vertices.T, centre[:, None], points.T, order="C")  # In long runs, not threes.
    points *= scale
    planes, areas = np.zeros((len(triangles), 4)), np.empty(len(triangles))
    edges, adjacent, gaps, buckets, *shallow = _measure(mesh, points, rounding, planes, areas)
    order = buckets.argsort(kind="stable")
    adjacent = unpacked(packed(adjacent)[order[: np.count_nonzero(buckets != dihedrals.UNBENT)]])
    edges, gaps = edges[order], gaps[order]
    borders = edges[gaps == dihedrals.BORDER]
    geometry = centre, scale, rounding, points, triangles, planes, areas
    return Dihedrals(*geometry, borders, edges, gaps, adjacent, *shallow)


def _measure(
    mesh: Mesh, points: F64x2, rounding: float, planes: F64x2, areas: F64
) -> list[NDArray[Any]]:
    """Fill in `planes` and `areas`, and give the six arrays of `dihedrals.measure_dihedrals`."""
    triangles, starts = triangulated(mesh), mesh.face_starts
    normals = np.zeros((len(planes) * (len(planes) > mesh.face_count), 3))
    count = dihedrals.face_planes(points, triangles, starts, rounding, planes, areas, normals)
    normals = normals if len(normals) else planes

    def measure(tails: I32, heads: I32, faces: I32, ring: I32 | None = None) -> list[NDArray[Any]]:
        """The oriented `faces` come wound from tail to head."""
        faces ^= tails > heads
        ring = link_sides(tails, heads, len(points)) if ring is None else ring
        room, inputs = len(ring), (planes, normals, tails, heads, faces, ring)
        (edges, outer), shallow = (
            np.empty((2, room, 2), np.int32),
            np.empty((2, room // 2, 2), "i4"),
        )
        outputs = edges, outer, np.empty(room), np.empty(room, np.int16)
        n, m = dihedrals.measure_dihedrals(*inputs, *outputs, *shallow)
        return [packed(edges[:n]), *(array[:n] for array in outputs[1:]), *shallow[:, :m]]

    if count == len(triangles):
        faces = (np.arange(3 * count, dtype=np.int32) // 3) << 1
        found = measure(*sides_of(triangles), faces, rings_of(mesh))
    else:
        solid = np.flatnonzero((normals[:, 0] != 0) | (normals[:, 1] != 0) | (normals[:, 2] != 0))
        faces = (2 * solid).astype(np.int32).repeat(3)
        found = measure(*sides_of(triangles.take(solid, axis=0)), faces)
    if not np.count_nonzero(gaping := found[2] == dihedrals.BORDER):
        return found
    # Wide enough to close what dropping a triangle without area has opened.
    reach = 4 * dihedrals.LEAST_ROUNDING + rounding, 4 * dihedrals.slenderness(rounding)
    if (pieces := repair_t_junctions(points, unpacked(found[0][gaping]), *reach)) is None:
        return found
    tails, heads, source = pieces
    mended = measure(tails, heads, found[1][gaping, 0][source])
    found[:4] = [array[~gaping] for array in found[:4]]
    return [np.concatenate(parts) for parts in zip(found, mended, strict=True)]
