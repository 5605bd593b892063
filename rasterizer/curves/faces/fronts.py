"""Where a free-form face ends in the file, if the next face written lies beside it.

Take a cluster's triangles in the order of the file. The *front* is the edges between those that
have come and those still to come. A mesher writes a free-form face in no tidy order, so the front
is ragged while that lasts. When the face is complete the front is its boundary, which is smooth.
"""

import numpy as np

from rasterizer.curves.faces.file_order import LONE, is_lone
from rasterizer.curves.faces.surfaces import Surfaces, free_regions
from rasterizer.curves.faces.tessellation import CORNER, Tessellation
from rasterizer.jit.arrays import I32, I64, U8, F64x2, F64x2Out, I32Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.vectors import row, square, step

_FEWEST = 40  # Triangles that fit nothing, in a cluster that is worth a look.
_ROUNDS = 3  # Each boundary that is found takes its corners out of the later fronts.
_RAGGED, _SMOOTH = 16, 2  # Corners.
_PER_CORNER = 10  # Edges of a boundary.
# Rows of triangles. The two sides of a boundary were written this far apart on average, which those
# of a front that only happens to be smooth were not.
_APART, _ROW = 4, 10.0  # A row counts as at least so many triangles.
_TIE = 1e-3  # The turn that an edge counts as, so that of straight fronts the shortest wins.

# A front's columns. It counts its corners, and sums its turns as the squares of sums of unit ways.
# It counts its edges; those inside a plane or primitive; and those beside a triangle that fits
# nothing. It sums how far apart each edge's triangles are in the file.
_CORNERS, _TURNS, _EDGES, _INSIDE, _FREE, _SPANS, _COLUMNS = range(7)
# A vertex sums the unit ways of the front's edges that leave it, and counts them.
_WAYS = 3


def split_at_fronts(mesh: Tessellation, surfaces: Surfaces, clusters: I32) -> I32:
    """The clusters of a file that was written face by face, with such faces set apart. Each is
    known by its first triangle."""
    free = free_regions(surfaces).take(surfaces.regions)
    sizes = np.bincount(clusters[free], minlength=len(clusters))
    order = (sizes >= _FEWEST).take(clusters).nonzero()[0]
    order, clusters = order[clusters[order].argsort(kind="stable")], clusters.copy()
    known = mesh, surfaces.regions, free.view(np.uint8), clusters
    for _ in range(_ROUNDS):
        if not len(order):
            break
        places, vertices = np.empty_like(clusters), np.zeros((len(mesh.points), 4))
        fronts, ends = np.zeros((len(order) + 1, _COLUMNS)), np.zeros(len(order) + 1, np.uint8)
        _measure(*known, order, places, vertices, fronts)
        _choose(mesh, order, fronts, ends)
        order = order[: _split(ends, order, clusters)]
    return clusters


@helper
def _turn(vertices: F64x2Out, vertex: int) -> float:
    """The most that there can be, if the front passes the vertex twice."""
    ways = vertices[vertex, _WAYS]
    return 0.0 if ways < 2 else 4.0 if ways > 2 else square(row(vertices, vertex))


@kernel
def _measure(
    mesh: Tessellation,
    regions: I32,
    free: U8,
    clusters: I32,
    order: I64,
    places: I32Out,
    vertices: F64x2Out,
    fronts: F64x2Out,
) -> None:
    """Row k is the front after k triangles. An edge joins it with one of its triangles, and leaves
    it with the other."""
    for place in range(len(order)):
        places[order[place]] = place
    for place in range(len(order)):
        t, front = order[place], fronts[place + 1]
        for column in range(_COLUMNS):
            front[column] = fronts[place, column]
        following = mesh.first[t]
        while following >= 0:
            half, following = following, mesh.following[following]
            edge, other = half >> 1, mesh.owners[half ^ 1]
            if clusters[other] != clusters[t]:
                continue
            sign = 1.0 if other > t else -1.0
            front[_EDGES] += sign
            front[_INSIDE] += sign * ((regions[t] == regions[other]) & (free[t] == 0))
            front[_FREE] += sign * (free[t] | free[other])
            front[_SPANS] += places[other] - place
            for end in range(2):
                vertex = mesh.edges[edge, end]
                before, way = (
                    _turn(vertices, vertex),
                    step(mesh.points, vertex, mesh.edges[edge, 1 - end]),
                )
                for k in range(3):
                    vertices[vertex, k] += sign * way[k] / mesh.lengths[edge]
                vertices[vertex, _WAYS] += sign
                after = _turn(vertices, vertex)
                front[_TURNS] += after - before
                front[_CORNERS] += int(after > CORNER) - int(before > CORNER)


@helper
def _smoothest(fronts: F64x2, start: int, way: int) -> int:
    """Of the fronts within about a row of triangles from `start`, the one that turns least, and
    cuts through no plane or primitive."""
    best = start
    for count in range(int(fronts[start, _EDGES]) + 8):
        at = min(max(start + way * count, 0), len(fronts) - 1)
        gain = fronts[best, _TURNS] - fronts[at, _TURNS]
        gain += _TIE * (fronts[best, _EDGES] - fronts[at, _EDGES])
        better = fronts[best, _INSIDE] or gain > _TIE / 2
        best = at if better and not fronts[at, _INSIDE] else best
    return best


@kernel
def _choose(mesh: Tessellation, order: I64, fronts: F64x2, ends: U8Out) -> None:
    """Mark the boundaries on either side of each stretch of ragged fronts."""
    last, most, lones = 0, 0.0, 0
    for place in range(1, len(fronts)):
        lones += is_lone(mesh, order[place - 1])
        if fronts[place, _CORNERS] > _SMOOTH:
            most = max(most, fronts[place, _CORNERS])
            continue
        for side in range(2 if most >= _RAGGED and lones > LONE * (place - last) else 0):
            at = _smoothest(fronts, place if side else last, 2 * side - 1)
            corners, edges = fronts[at, _CORNERS], fronts[at, _EDGES]
            smooth = (corners <= _SMOOTH) & (edges >= max(_PER_CORNER * corners, 1.0))
            free = (fronts[at, _INSIDE] == 0) & (2 * fronts[at, _FREE] >= edges)
            ends[at] |= smooth & free & (fronts[at, _SPANS] >= _APART * max(edges, _ROW) * edges)
        last, most, lones = place, 0.0, 0


@kernel
def _split(ends: U8Out, order: I64Out, clusters: I32Out) -> int:
    """Start a new cluster at each end. Keep in `order` only the clusters that were split, and
    return the count of their triangles."""
    start = kept = 0
    for stop in range(1, len(order) + 1):
        if stop < len(order) and clusters[order[stop]] == clusters[order[start]]:
            continue
        # A mirrored model is written half by half, and its middle is no boundary.
        ends[(start + stop) // 2], first, before = 0, order[start], kept
        own = first
        for place in range(start, stop):
            t = order[kept] = order[place]
            own = t if ends[place] else own
            clusters[t], kept = own, kept + 1
        start, kept = stop, kept if own != first else before
    return kept
