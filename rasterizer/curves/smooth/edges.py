"""The edges of organic regions: which are real creases, and how the surface lies at each."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.curves.smooth.diffusion import SHARE, diffuse_across
from rasterizer.curves.smooth.graphs import chains_of, matched, meetings
from rasterizer.curves.smooth.regions import Regions
from rasterizer.jit.arrays import F64, I32, U8, F32Out, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import edge_slot
from rasterizer.jit.simd import Simd, cast, pack, prefetch, store
from rasterizer.jit.vectors import crossed, dot, length, triple
from rasterizer.mesh.half_edges import ends_of, following
from rasterizer.mesh.vectors import dots, lengths, units
from rasterizer.transform import sin_cos

FIRM, PLEAT = 1, 2  # A border or a sharp crease; any other edge between two pleats.

_STRAIGHT = 0.8  # The cosine of the most that a crease turns at a vertex.
_FEWEST_EDGES, _SHORTEST = 8, 0.12  # Of a crease; the length is a share of the region's scale.
# In a relief: the share of edges that are folds, and the most for each that are half as sharp.
_RELIEF, _HALF_AS_SHARP = (0.1, 0.45), 1.2
_STEPS = 8
_AHEAD = 24  # Edges, whose places in the table are fetched early.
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


def edges_of(regions: Regions, crease_angle: float, threads: int = 1) -> Edges:
    twins, chord = regions.twins, 2 * sin_cos(crease_angle / 2)[0]
    net = regions.points, regions.triangles.ravel(), twins
    table = np.full(len(twins) + np.count_nonzero(twins < 0) + 1, -1, np.int32)
    marks, traits = (twins < 0).view(np.uint8), np.empty((len(twins) // 3, 4), np.float32)
    edges = Edges(*net, table, marks, traits.reshape(-1), float(regions.scales.max()))
    folds, hems = np.empty(len(twins) // 2 + 1, np.int32), regions.hems.view(np.uint8)
    count, half_as_sharp = _index(edges, hems, regions.normals, chord, folds)
    sharp = folds[:count]
    if not _is_relief(len(twins), count, half_as_sharp):
        sharp = _creases(regions, edges, sharp, chord)
    marks[sharp] = marks[twins[sharp]] = FIRM
    pleats = (3 * np.flatnonzero(regions.pleated)[:, None] + np.arange(3)).ravel()
    marks[pleats[(marks[pleats] == 0) & regions.pleated[twins[pleats] // 3]]] = PLEAT

    shares, bumps = np.empty(len(twins), np.float32), np.empty_like(traits)
    known = edges, regions.normals, regions.areas, regions.scales
    weigh = partial(_weigh, *known, shares, bumps.reshape(-1))
    threading.in_shares(weigh, len(traits), SHARE, threads)
    diffuse_across(twins, shares, traits, _STEPS, threads)
    diffuse_across(twins, shares, bumps, _STEPS // 2, threads)
    areas, (up, down, facets, _) = traits[:, 3] + np.float32(1e-37), bumps.T
    for k in range(3):
        traits[:, k] /= areas
    traits[:, 3] = np.float32(_BUMPS / 3) * np.minimum(up, down) + facets
    return edges


@kernel
def _look_up(table: I32, corners: I32, pairs: I32x2, sides: I32Out) -> None:
    for k in range(len(pairs)):
        soon = min(k + _AHEAD, len(pairs) - 1)
        prefetch(table, edge_slot(pairs[soon, 0], pairs[soon, 1], len(table)))
        a, b, sides[k] = pairs[k, 0], pairs[k, 1], -1
        at = edge_slot(a, b, len(table))
        while table[at] >= 0:
            tail, head = corners[table[at]], corners[following(table[at])]
            if (min(tail, head) == min(a, b)) & (max(tail, head) == max(a, b)):
                sides[k] = table[at]
                break
            at = (at or len(table)) - 1


@kernel
def _index(edges: Edges, hems: U8, normals: F64x2, chord: float, folds: I32Out) -> tuple[int, int]:
    """Fill in the table. List and count the edges at which the normal changes by a chord, and count
    those at which it changes by half that."""
    corners, table, count, halves = edges.corners, edges.table, 0, 0
    for side in range(len(corners)):
        twin, soon = edges.twins[side], min(side + 2 * _AHEAD, len(corners) - 1)
        prefetch(table, edge_slot(corners[soon], corners[following(soon)], len(table)))
        if twin < side and not hems[side]:
            at = edge_slot(corners[side], corners[following(side)], len(table))
            while table[at] >= 0:
                at = (at or len(table)) - 1
            gap = triple(normals, side // 3) - triple(normals, max(twin, 0) // 3)
            table[at] = folds[count] = side
            count += int((twin >= 0) & (dot(gap, gap) > chord * chord))
            halves += int((twin >= 0) & (4 * dot(gap, gap) > chord * chord))
    return count, halves


@kernel
def _weigh(
    edges: Edges,
    normals: F64x2,
    areas: F64,
    scales: F64,
    shares: F32Out,
    bumps: F32Out,
    start: int,
    stop: int,
) -> None:
    """Set out what is to be smoothed, and each side's share in that.

    Normals that are weighted by area, and flow most across long edges, cancel a zigzag exactly.
    Noise folds a surface both up and down at once, which a smooth one does only a little.
    """
    points, corners = edges.points, edges.corners
    for t in range(start, stop):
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


def _is_relief(sides: int, folds: int, half_as_sharp: int) -> bool:
    """Whether so many folds are a pattern on a smooth surface, such as tiles. Noise would also
    leave many edges that are half as sharp, and in a zigzag most edges are folds."""
    return _RELIEF[0] < 2 * folds / sides < _RELIEF[1] and half_as_sharp < _HALF_AS_SHARP * folds


def _creases(regions: Regions, edges: Edges, folds: I32Out, chord: float) -> I32:
    """The folds that the folds beside them do not undo, and that go on for some way."""
    convex = np.empty(len(folds), np.uint8)
    folds = folds[: _keep_lasting(edges, regions.normals, regions.areas, chord, folds, convex)]
    pairs = ends_of(regions.triangles, folds)
    ways = regions.points.take(pairs[:, 1], axis=0) - regions.points.take(pairs[:, 0], axis=0)

    a, b = meetings(pairs.ravel())
    outward = units(ways).repeat(2, axis=0)
    outward[1::2] *= -1
    straightness = -dots(outward.take(a, axis=0), outward.take(b, axis=0))
    offered = (straightness > _STRAIGHT) & (convex[a >> 1] == convex[b >> 1])
    chains = chains_of(matched(len(outward), a[offered], b[offered], straightness[offered]))
    order = chains.entries >> 1
    long = chains.totals(lengths(ways)[order]) > _SHORTEST * regions.scales[folds[order] // 3]
    return np.asarray(folds[order][long & (chains.totals(np.ones(len(order))) >= _FEWEST_EDGES)])


@helper
def _along(edges: Edges, side: int) -> Simd:
    head = triple(edges.points, edges.corners[following(side)])
    return head - triple(edges.points, edges.corners[side])


@helper
def _flank(edges: Edges, normals: F64x2, areas: F64, side: int) -> Simd:
    """The normal on one side of an edge: its triangle's, and those of the triangles beyond."""
    own = triple(normals, side // 3) * areas[side // 3]
    total = own * 0.0
    for _ in range(2):
        side = following(side)
        beyond = (side if edges.twins[side] < 0 else int(edges.twins[side])) // 3
        total = total + (own + triple(normals, beyond) * areas[beyond]) * length(
            _along(edges, side)
        )
    return total / length(total)


@kernel
def _keep_lasting(
    edges: Edges, normals: F64x2, areas: F64, chord: float, folds: I32Out, convex: U8Out
) -> int:
    """Keep and count the folds whose flanks bend the same way, and still by a chord."""
    count = 0
    for k in range(len(folds)):
        side = int(folds[k])
        twin, way = int(edges.twins[side]), _along(edges, side)
        left, right = _flank(edges, normals, areas, side), _flank(edges, normals, areas, twin)
        bulges = dot(crossed(triple(normals, side // 3), triple(normals, twin // 3)), way) > 0
        folds[count], convex[count] = side, bulges
        count += int(
            ((dot(crossed(left, right), way) > 0) == bulges) & (length(left - right) > chord)
        )
    return count
