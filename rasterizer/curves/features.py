"""Borders, creases and silhouettes.

An edge is *packed* here: its two vertices, lower first, are the halves of one 64-bit integer.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves import dihedrals as kernels
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.box_tree import EMPTY, GRID_BITS, grid_scale, morton_codes
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.t_junctions import find_cuts, merge_near
from rasterizer.transform import sin_cos

# Degrees. The twelve sides of a rounded prism are all creases at 30°, or none is.
_ANGLE_SLACK = 0.02
# Faces that overlap along a line could cut each other's edges without end.
_CUTS_PER_EDGE = 4


class Folds(NamedTuple):
    """The edges where a surface ends or bends. See `kernels.folds` for wings and bends."""

    centre: F64
    scale: float
    points: F64x2  # The vertices, moved to the centre and scaled.
    triangles: I32x2
    planes: F64x2
    borders: I64
    edges: I64  # First those that can be silhouettes, with like normals together.
    bends: F64
    wings: I32x2
    boxes: F64x2


def packed(pairs: NDArray[Any]) -> I64:
    return np.ascontiguousarray(pairs, np.int32).reshape(-1).view(np.int64)


def unpacked(edges: I64) -> I32x2:
    return edges.view(np.int32).reshape(-1, 2)


def absent(edges: I64, others: I64) -> NDArray[np.bool_]:
    """Which of the sorted `edges` are not among a few others."""
    kept = np.ones(len(edges), np.bool_)
    if len(edges):
        places = np.minimum(np.searchsorted(edges, others), len(edges) - 1)
        kept[places[edges[places] == others]] = False
    return kept


def creases(folds: Folds, angle: float) -> I64:
    chord = 2 * sin_cos(min(angle + _ANGLE_SLACK, 180.0) / 2)[0]
    return folds.edges[folds.bends > chord * chord]


def silhouettes(folds: Folds, eyes: F64x2, blurs: F64, shifts: I64) -> I64:
    """The silhouette from each homogeneous eye, with that eye's shift added."""
    eyes = np.hstack([eyes[:, :3] - eyes[:, 3:] * folds.centre, eyes[:, 3:] / folds.scale])
    eyes = np.ascontiguousarray(eyes / (abs(eyes).max(axis=1, keepdims=True) + 1e-300))
    # When lines are hidden, one within a blur of a nearer triangle is behind it. So the far side
    # of a triangle that looks hardly wider needs the near side to stand in.
    narrows = 3 * np.maximum(blurs * folds.scale, 2 * kernels.ROUNDING)
    found = np.empty(len(eyes) * len(folds.wings), np.int64)
    parts = folds.points, folds.triangles, folds.planes, folds.wings, folds.boxes, folds.edges
    return found[: kernels.find_silhouettes(*parts, eyes, narrows, shifts, found)]


def find_folds(vertices: F64x2, bounds: F64x2, triangles: I32x2, starts: I32) -> Folds:
    """`triangles` are the n - 2 of each face that `starts` gives."""
    centre = (bounds[0] + bounds[1]) / 2
    scale = float(grid_scale((bounds[1] - bounds[0]).max())) / 2**GRID_BITS
    points, planes = (vertices - centre) * scale, np.zeros((len(triangles), 4))
    edges, wings, bends = _measure(points, triangles, starts, planes)
    order = np.argsort(_headings(planes, wings, bends), kind="stable")
    wings = unpacked(packed(wings)[order[: np.count_nonzero(wings[:, 1] >= 0)]])
    edges = edges[order]
    bends = bends[order]
    boxes = np.empty((-(-len(wings) // kernels.BLOCK), 8))
    kernels.bound_blocks(planes, wings, boxes)
    borders = edges[bends == kernels.BORDER]
    return Folds(centre, scale, points, triangles, planes, borders, edges, bends, wings, boxes)


def _measure(points: F64x2, triangles: I32x2, starts: I32, planes: F64x2) -> tuple[I64, I32x2, F64]:
    """Fill in `planes`, and give the edges that are not flat, with their wings and bends."""
    normals = np.zeros((len(triangles), 3))
    kernels.face_planes(points, triangles, starts, planes, normals)

    def measure(tails: I32, heads: I32, wings: I32) -> tuple[I64, I32x2, F64]:
        """`wings` come wound from tail to head."""
        wings ^= tails > heads
        ring = link_sides(tails, heads, len(points))
        edges, outer = np.empty((len(ring), 2), np.int32), np.empty((len(ring), 2), np.int32)
        bends = np.empty(len(ring))
        n = kernels.measure_folds(planes, normals, tails, heads, wings, ring, edges, outer, bends)
        return packed(edges[:n]), outer[:n], bends[:n]

    solid = (normals[:, 0] != 0) | (normals[:, 1] != 0) | (normals[:, 2] != 0)
    edges, wings, bends = measure(
        *sides_of(triangles if solid.all() else triangles[solid]),
        np.arange(0, 2 * len(solid), 2, dtype=np.int32)[solid].repeat(3),
    )
    if (gaping := bends == kernels.BORDER).any():
        tails, heads, source = _close_seams(points, unpacked(edges[gaping]))
        mended = measure(tails, heads, wings[gaping, 0][source])
        edges = np.concatenate([edges[~gaping], mended[0]])
        wings = np.concatenate([wings[~gaping], mended[1]])
        bends = np.concatenate([bends[~gaping], mended[2]])
    return edges, wings, bends


def _headings(planes: F64x2, wings: I32x2, bends: F64) -> NDArray[np.uint16]:
    """Turn `wings` so that the first is even, and give edges that face alike the same number.

    A block of these is mostly all facing the eye, or all away, and is passed over at once.
    Sharp edges would spoil that, and come later; those with no second wing come last.
    """
    wings ^= wings[:, :1] & 1
    x, y, z = (((planes[:, k] + 1) * 15.4).astype(np.uint16) for k in range(3))
    headings = (x << 10 | y << 5 | z)[wings[:, 0] >> 1] | (bends > 0.1).astype(np.uint16) << 15
    return np.where(wings[:, 1] < 0, np.uint16(0xFFFF), headings)


def _close_seams(points: F64x2, pairs: I32x2) -> tuple[I32, I32, I64]:
    """Open edges as pieces that match where they overlap: tails, heads and each one's edge."""
    used, ends = np.unique(pairs, return_inverse=True)
    cells = ((points[used] + 0.5) * 2**GRID_BITS).astype(np.int64).clip(0, 2**GRID_BITS - 1)
    order = np.argsort(morton_codes(cells), kind="stable")
    used, cells, ends = used[order], cells[order], np.argsort(order)[ends]
    lengths = abs(cells[ends[:, 0]] - cells[ends[:, 1]]).max(axis=1)
    # Wide enough to close what dropping a triangle without area has opened.
    reaches = 1 + 4 * np.minimum(kernels.ROUNDING * 2**GRID_BITS, kernels.ROUNDING_SHARE * lengths)
    farthest = np.zeros(len(used))
    np.maximum.at(farthest, ends.ravel(), reaches.repeat(2))

    tree = np.vstack([np.full((len(used), 6), EMPTY), np.hstack([cells, -cells])])
    merged = np.full(len(used), -1, np.int64)
    merge_near(tree, farthest, merged)
    ends = merged[ends]
    cuts = np.empty((_CUTS_PER_EDGE * len(ends), 3), np.int64)
    edge, along, point = cuts[: find_cuts(tree, merged, ends, reaches, cuts)].T

    # Each edge's first end, then its cuts in order, then its last end.
    every, order = np.arange(len(ends)), np.lexsort((along, edge))
    source = np.concatenate([every, edge[order], every])
    stops = np.concatenate([ends[:, 0], point[order], ends[:, 1]])
    order = np.argsort(source, kind="stable")
    source, stops = source[order], used[stops[order]]
    piece = (source[:-1] == source[1:]) & (stops[:-1] != stops[1:])
    return stops[:-1][piece], stops[1:][piece], source[1:][piece]
