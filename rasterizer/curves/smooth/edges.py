"""The edges of organic regions: which are real creases, and how the surface lies at each."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.diffusion import diffuse_across
from rasterizer.curves.smooth.graphs import chains_of, matched, meetings
from rasterizer.curves.smooth.regions import Regions
from rasterizer.jit.arrays import F64, I32, U8, F32Out, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import cast, pack, store
from rasterizer.jit.vectors import dot, length, triple
from rasterizer.mesh.half_edges import ends_of, following
from rasterizer.mesh.vectors import crosses, dots, lengths, units
from rasterizer.transform import sin_cos

FIRM, PLEAT = 1, 2  # A border or a sharp crease; any other edge between two pleats.

_STRAIGHT = 0.8  # The cosine of the most that a crease turns at a vertex.
_FEWEST_EDGES, _SHORTEST = 8, 0.12  # Of a crease; the length is a share of the region's scale.
# In a relief: the share of edges that are folds, and the most for each that are half as sharp.
_RELIEF, _HALF_AS_SHARP = (0.1, 0.45), 1.2
_STEPS = 8
# The noise is so many times the height of the folds that undo each other, plus part of an edge.
# Edges that are longer than a share of the scale are a modeller's, and count as no longer.
_BUMPS, _FACETS, _COARSEST = 5.0, 0.6, 0.006


class Edges(NamedTuple):
    """The edges within regions and on their borders. Each goes by the higher of its sides."""

    points: F64x2
    corners: I32
    twins: I32
    table: I32Out  # A hash table of the edges, by their vertices.
    marks: U8Out  # For each side.
    # Four numbers for each triangle. Three are its normal, smoothed, which is shorter than 1 where
    # the surface turns fast. The last is its *noise*: the size of what sampling alone could draw.
    traits: F32Out
    scale: float  # Of the largest region.

    def sides(self, pairs: I32x2) -> I32:
        """The edge between each pair of vertices, or -1."""
        sides = np.empty(len(pairs), np.int32)
        _look_up(self.table, self.corners, pairs, sides)
        return sides


def edges_of(regions: Regions, crease_angle: float) -> Edges:
    twins, chord = regions.twins, 2 * sin_cos(crease_angle / 2)[0]
    net = regions.points, regions.triangles.ravel(), twins
    table = np.full(len(twins) + np.count_nonzero(twins < 0) + 1, -1, np.int32)
    marks, traits = (twins < 0).view(np.uint8), np.empty((len(twins) // 3, 4), np.float32)
    edges = Edges(*net, table, marks, traits.reshape(-1), float(regions.scales.max()))
    folds, hems = np.empty(len(twins) // 2 + 1, np.int32), regions.hems.view(np.uint8)
    folds = folds[: _index(edges, hems, regions.normals, chord, folds)]
    sharp = folds if _is_relief(regions, len(folds), chord) else _creases(regions, folds, chord)
    marks[sharp] = marks[twins[sharp]] = FIRM
    pleats = (3 * np.flatnonzero(regions.pleated)[:, None] + np.arange(3)).ravel()
    marks[pleats[(marks[pleats] == 0) & regions.pleated[twins[pleats] // 3]]] = PLEAT

    shares, bumps = np.empty(len(twins), np.float32), np.empty_like(traits)
    _weigh(edges, regions.normals, regions.areas, regions.scales, shares, bumps.reshape(-1))
    diffuse_across(twins, shares, traits, _STEPS)
    diffuse_across(twins, shares, bumps, _STEPS // 2)
    areas, (up, down, facets, _) = traits[:, 3] + np.float32(1e-37), bumps.T
    for k in range(3):
        traits[:, k] /= areas
    traits[:, 3] = np.float32(_BUMPS / 3) * np.minimum(up, down) + facets
    return edges


@kernel
def _look_up(table: I32, corners: I32, pairs: I32x2, sides: I32Out) -> None:
    for k in range(len(pairs)):
        a, b, sides[k] = pairs[k, 0], pairs[k, 1], -1
        at = _home(table, a, b)
        while table[at] >= 0:
            tail, head = corners[table[at]], corners[following(table[at])]
            if (min(tail, head) == min(a, b)) & (max(tail, head) == max(a, b)):
                sides[k] = table[at]
                break
            at = (at or len(table)) - 1


@helper
def _home(table: I32, a: int, b: int) -> int:
    return slot(int(min(a, b)), int(max(a, b)), len(table))


@kernel
def _index(edges: Edges, hems: U8, normals: F64x2, chord: float, folds: I32Out) -> int:
    """Fill in the table, and list and count the edges at which the normal changes by a chord."""
    corners, table, count = edges.corners, edges.table, 0
    for side in range(len(corners)):
        twin = edges.twins[side]
        if twin < side and not hems[side]:
            at = _home(table, corners[side], corners[following(side)])
            while table[at] >= 0:
                at = (at or len(table)) - 1
            gap = triple(normals, side // 3) - triple(normals, max(twin, 0) // 3)
            table[at] = folds[count] = side
            count += int((twin >= 0) & (dot(gap, gap) > chord * chord))
    return count


@kernel
def _weigh(
    edges: Edges, normals: F64x2, areas: F64, scales: F64, shares: F32Out, bumps: F32Out
) -> None:
    """Set out what is to be smoothed, and each side's share in that.

    Normals that are weighted by area, and flow most across long edges, cancel a zigzag exactly.
    Noise folds a surface both up and down at once, which a smooth one does only a little.
    """
    points, corners = edges.points, edges.corners
    for t in range(len(areas)):
        up = down = total = 0.0
        for side in range(3 * t, 3 * t + 3):
            shares[side], twin = 0.0, int(edges.twins[side])
            if edges.marks[side] != FIRM:
                own, other = max(side, twin), min(side, twin)
                tail = triple(points, corners[own])
                apex = triple(points, corners[following(following(other))])
                rise = dot(apex - tail, triple(normals, own // 3))
                shares[side] = width = length(triple(points, corners[other]) - tail)
                up, down, total = up + max(rise, 0.0), down - min(rise, 0.0), total + width
        for side in range(3 * t, 3 * t + 3):
            shares[side] = np.float64(shares[side]) * (0.5 / (total + 1e-300))
        normal = triple(normals, t)
        weighted = pack(normal[0], normal[1], normal[2], 1.0) * areas[t]
        facet = _FACETS * min(math.sqrt(2 * areas[t]), _COARSEST * scales[t])
        store(edges.traits, 4 * t, cast(weighted, np.float32))
        store(bumps, 4 * t, cast(pack(up, down, facet, 0.0), np.float32))


def _is_relief(regions: Regions, folds: int, chord: float) -> bool:
    """Whether so many folds are a pattern on a smooth surface, such as tiles. Noise would also
    leave many edges that are half as sharp, and in a zigzag most edges are folds."""
    if not _RELIEF[0] < 2 * folds / len(regions.twins) < _RELIEF[1]:
        return False
    sides = np.flatnonzero(regions.twins > np.arange(len(regions.twins), dtype=np.int32))
    near, far = (regions.normals.take(s // 3, axis=0) for s in (sides, regions.twins[sides]))
    return bool(np.count_nonzero(lengths(near - far) > chord / 2) < _HALF_AS_SHARP * folds)


def _creases(regions: Regions, folds: I32, chord: float) -> I32:
    """The folds that the folds beside them do not undo, and that go on for some way."""
    twins, pairs = regions.twins[folds], ends_of(regions.triangles, folds)
    ways = regions.points.take(pairs[:, 1], axis=0) - regions.points.take(pairs[:, 0], axis=0)
    left, right = _flank(regions, folds), _flank(regions, twins)
    near, far = (regions.normals.take(sides // 3, axis=0) for sides in (folds, twins))
    convex = dots(crosses(near, far), ways) > 0
    alike = (dots(crosses(left, right), ways) > 0) == convex
    found = np.flatnonzero(alike & (lengths(left - right) > chord))
    convex = convex[found]

    a, b = meetings(pairs[found].ravel())
    outward = units(ways[found]).repeat(2, axis=0)
    outward[1::2] *= -1
    straightness = -dots(outward[a], outward[b])
    offered = (straightness > _STRAIGHT) & (convex[a >> 1] == convex[b >> 1])
    chains = chains_of(matched(len(outward), a[offered], b[offered], straightness[offered]))
    found = found[chains.entries >> 1]
    long = chains.totals(lengths(ways[found])) > _SHORTEST * regions.scales[folds[found] // 3]
    return np.asarray(folds[found][long & (chains.totals(np.ones(len(found))) >= _FEWEST_EDGES)])


def _flank(regions: Regions, sides: I32) -> F64x2:
    """The normal on one side of an edge: its triangle's, and those of the triangles beyond."""

    def weighted(triangles: I32) -> F64x2:
        return regions.normals.take(triangles, axis=0) * regions.areas[triangles, None]

    triangles, total = sides // 3, np.zeros((len(sides), 3))
    for turn in (1, 2):
        side = 3 * triangles + (sides + turn) % 3
        tails, heads = regions.points.take(ends_of(regions.triangles, side).T, axis=0)
        beyond = np.where(regions.twins[side] < 0, triangles, regions.twins[side] // 3)
        total += (weighted(triangles) + weighted(beyond)) * lengths(heads - tails)[:, None]
    return units(total)
