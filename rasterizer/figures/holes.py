"""Hole filling: the polygons that would make a mesh watertight.

Cracks are zipped, the narrowest first, and a sliver fills the way that each side has moved. The
sides that then have no twin form loops, and each of those is one polygon. The mesh is not changed.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.figures.loops import loops_of
from rasterizer.figures.polygons import Polygons
from rasterizer.jit.arrays import I32, I64, F64x2, I32x2
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.t_junctions import repair_t_junctions
from rasterizer.mesh.topology import ranges, starts_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask

# Each round of zipping: its widest crack as a share of the mesh's size, and of the side that it
# runs along. The last is for seams between fine triangles.
_ROUNDS = ((1e-5, 0.15), (1e-4, 0.15), (1e-3, 0.15), (1e-2, 0.15), (3e-3, 1e6))

# What a polygon fills: a crack narrower than its sides are long, or a wider one; a loop of open
# sides; or the rim of a wall inside a solid, which it cancels.
CRACK, WIDE_CRACK, LOOP, WALL = range(4)


class Holes(NamedTuple):
    """Polygons on the mesh's vertices, each wound as the surface round it is."""

    polygons: Polygons
    beside: I64  # A triangle of the mesh next to each.
    kinds: I64
    twisted: I64  # Triangles that are wound against the one across a crack.


class _Border(NamedTuple):
    sides: I32x2  # Tails and heads.
    triangles: I64
    shared: Mask  # Three faces or more meet there.

    def only(self, chosen: Mask | I64) -> "_Border":
        return _Border(self.sides[chosen], self.triangles[chosen], self.shared[chosen])


class _Filled(NamedTuple):
    corners: I32
    sizes: I32
    beside: I64
    kinds: I64


def holes_of(mesh: Mesh, open_sides: I64) -> Holes:
    """`open_sides` are all the sides of its triangles that have no twin."""
    sides = ends_of(triangulated(mesh), open_sides)
    border, twisted = _unmatched(_Border(sides, open_sides // 3, np.zeros(len(sides), np.bool_)))
    # Missing triangles come first, or two on either side of a thin wall would pass for a crack.
    missing = _missing_triangles(border)
    filled, border = [_loops(border.only(missing))], border.only(~missing)
    low, high = mesh.bounds
    points = (mesh.vertices - (low + high) / 2) / ((high - low).max() or 1.0)
    for width, share in _ROUNDS:
        if len(border.sides) and (zipped := _zipped(points, border, width, share)):
            border, more = _unmatched(zipped[0])
            filled, twisted = [*filled, zipped[1]], np.append(twisted, more)
    corners, sizes, beside, kinds = map(np.concatenate, zip(*filled, _loops(border), strict=True))
    return Holes(Polygons(mesh.vertices, corners, starts_of(sizes)), beside, kinds, twisted)


def _unmatched(border: _Border) -> tuple[_Border, I64]:
    """What is left when sides along one edge pair off, and triangles whose pair runs one way."""
    _, firsts, edges, counts = np.unique(edge_keys(border.sides), True, True, True)
    ways = np.where(border.sides[:, 0] < border.sides[:, 1], 1, -1)
    net, (sides, triangles, shared) = np.bincount(edges, ways), border.only(firsts)
    sides = np.where((net * ways[firsts] < 0)[:, None], sides[:, ::-1], sides)
    left = _Border(sides, triangles, shared | (counts > 1)).only(counts % 2 == 1)
    return left, triangles[abs(net) > 1]


def _missing_triangles(border: _Border) -> Mask:
    """Which sides make loops of three, other than round a triangle that is there."""
    places, starts = loops_of(border.sides)
    threes = places[starts[:-1][np.diff(starts) == 3, None] + np.arange(3)] // 2
    missing = np.zeros(len(border.sides), np.bool_)
    missing[threes[np.ptp(border.triangles[threes], axis=1) > 0]] = True
    return missing


def _loops(border: _Border) -> _Filled:
    """A polygon runs against the sides that it closes."""
    places, starts = loops_of(border.sides)
    sides, sizes = places // 2, np.diff(starts)
    kinds = np.where(np.logical_and.reduceat(border.shared[sides], starts[:-1]), WALL, LOOP)
    beside = border.triangles[sides[starts[:-1]]]
    return _Filled(border.sides.take(places[::-1]), sizes[::-1], beside[::-1], kinds[::-1])


def _zipped(
    points: F64x2, border: _Border, width: float, share: float
) -> tuple[_Border, _Filled] | None:
    """The border with near vertices merged and its sides cut at those that lie near them, and a
    sliver between each side that has moved and its pieces. None if none has."""
    if (repaired := repair_t_junctions(points, border.sides, width, share)) is None:
        return None
    tails, heads, sources = repaired
    counts = np.bincount(sources, minlength=len(border.sides)).astype(np.int32)
    firsts, kept = starts_of(counts)[:-1], counts > 0
    # Where each vertex went. The ends of a side that has shrunk to nothing went together.
    roots = lowest_connected(len(points), border.sides[~kept])
    goals, ends = roots.copy(), roots[border.sides]
    goals[ends[kept, 0]], goals[ends[kept, 1]] = (
        tails[firsts[kept]],
        heads[(firsts + counts)[kept] - 1],
    )
    moved = ((counts != 1) | (goals[ends] != border.sides).any(axis=1)).nonzero()[0]

    # A sliver runs from the old tail along the pieces to the old head.
    counts = counts[moved]
    starts = starts_of(sizes := counts + 3)
    corners = np.empty(starts[-1], np.int32)
    corners[starts[:-1]], corners[starts[1:] - 1] = border.sides[moved].T
    corners[ranges(starts[:-1] + 1, counts)] = tails[ranges(firsts[moved], counts)]
    corners[starts[1:] - 2] = goals[ends[moved, 1]]
    kinds = np.full(len(moved), CRACK if share < 1 else WIDE_CRACK)
    slivers = _Filled(corners, sizes, border.triangles[moved], kinds)
    return border.only(sources)._replace(sides=np.stack([tails, heads], axis=1)), slivers
