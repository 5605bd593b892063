"""Hidden lines where a grid is no help: among many long thin triangles, as in CAD fans.

Edges are taken in bundles. A bundle drops the triangles that miss its shaft or lie behind it. If
one sheet of triangles covers the shaft, all the bundle is hidden, however many triangles each
edge passes under. Otherwise it is halved, until testing every pair is cheap.
"""

from typing import NamedTuple

from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, F64x2Out, I32Out, I32x2, I32x2Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import load, pack, store
from rasterizer.visibility import shafts
from rasterizer.visibility.occlusion import (
    Tolerance,
    corners_of,
    may_hide,
    record,
    shadow,
    store_planes,
    tolerances,
    within_box,
)
from rasterizer.visibility.shafts import (
    EDGE,
    KEY,
    PIECE,
    E,
    covered,
    ends_of,
    fit,
    height,
    placed,
    standing,
)

_FEW = 5
_SEED = shafts.IN_FRONT | shafts.OVER_MIDDLE


class Scratch(NamedTuple):
    shaft: F64Out  # SHAFT
    pieces: F64x2Out  # Several rows of PIECE for each edge. Bundles are stretches of them.
    waiting: I32x2Out  # A stack of bundles: first piece, end, and how many of `faces` matter.
    latest: I32Out  # For each edge, its last row in the cuts, or -1.
    queue: I32Out  # One for each face.
    standings: I32Out  # Zeros, one for each triangle: `standing`, and above it the bundle's number.


@helper
def _hide(
    cuts: F64x2Out, count: int, latest: I32Out, edges: I32, item: int, start: float, stop: float
) -> int:
    """Record a hidden stretch, as part of the edge's last one if they touch."""
    row = latest[item]
    if 0 <= row < len(cuts) and start <= cuts[row, 2] and stop >= cuts[row, 1]:
        cuts[row, 1], cuts[row, 2] = min(start, cuts[row, 1]), max(stop, cuts[row, 2])
        return count
    latest[item] = count
    return record(cuts, count, edges[item], start, stop)


@routine
def _parted(pieces: F64x2Out, start: int, stop: int) -> int:
    """Move the pieces whose KEY is negative to the front, and return where the others begin."""
    for piece in range(start, stop):
        if pieces[piece, KEY] < 0:
            moved = load(pieces, PIECE * piece, PIECE)
            store(pieces, PIECE * piece, load(pieces, PIECE * start, PIECE))
            store(pieces, PIECE * start, moved)
            start += 1
    return start


@routine
def _halved(
    shaft: F64Out, pieces: F64x2Out, start: int, stop: int, lengthwise: int, crosswise: int
) -> tuple[int, int]:
    """Split a bundle in the way that the fewest pieces and triangles end up in both halves.

    `lengthwise` and `crosswise` triangles lie on its long and short axis. Returns where the
    second half begins and ends.
    """
    thickness, between = shaft[shafts.THICKNESS], 0
    for piece in range(start, stop):
        p, q = ends_of(pieces, piece)
        pieces[piece, KEY] = key = height(shaft, (p + q) * 0.5) - thickness / 2
        between += abs(key) < thickness / 6
    low, high = load(shaft, shafts.LOWEST, 4), load(shaft, shafts.HIGHEST, 4)
    spreads, widest = high - low, 0
    for lane in range(1, 4):
        widest = lane if spreads[lane] > spreads[widest] else widest
    count, length, depth = stop - start, shaft[shafts.LENGTH], thickness / shaft[shafts.PIXEL]
    layered = between == 0 and thickness > 4 * shaft[shafts.NEAR_TOLERANCE]
    cuttable = length > 4 * pieces[start, E] and stop + count <= len(pieces)
    cut = cuttable and lengthwise > count + crosswise and max(spreads[widest], depth) < 2 * length
    if layered or (not cut and depth > 2 * spreads[widest]):
        middle = _parted(pieces, start, stop)
        if start < middle < stop:
            return middle, stop
    if not cut and spreads[widest] > pieces[start, E] / 16:
        for piece in range(start, stop):
            p, q = ends_of(pieces, piece)
            pieces[piece, KEY] = (placed(shaft, p, q) - (low + high) * 0.5)[widest]
        return _parted(pieces, start, stop), stop
    if not cuttable:
        return start, stop
    for piece in range(start, stop):
        p, q = ends_of(pieces, piece)
        store(pieces, PIECE * (piece + count), load(pieces, PIECE * piece, PIECE))
        store(pieces, PIECE * piece + 4, (p + q) * 0.5)
        store(pieces, PIECE * (piece + count), (p + q) * 0.5)
    return stop, stop + count


@kernel
def hide_in_bundles(
    points: F64x2,
    triangles: I32x2,
    pairs: I32x2,
    tolerance: Tolerance,
    box: F64,
    faces: I32Out,
    edges: I32,
    mates: I32,
    scratch: Scratch,
    cuts: F64x2Out,
) -> int:
    """List the hidden stretches of the chosen edges within a mirrored box, as (edge, start, stop).

    Returns how many there are, which may be more than fit. `faces` is shuffled.
    """
    shaft, pieces, waiting, latest, queue, standings = scratch
    stop = count = number = 0
    for item in range(len(edges)):
        a, b, _ = corners_of(points, pairs, edges[item])
        e, gap = tolerances(a, b, tolerance)
        first, last = within_box(a, b, load(box, 0, 4) - e / 2)
        if first < last:  # The ends are pulled in, away from the triangles that only touch them.
            inset = 0.4 * min(gap, last - first)
            for at, share in ((0, first + inset), (4, last - inset)):
                store(pieces, PIECE * stop + at, a + (b - a) * share)
                pieces[stop, at + 3] = share
            store(pieces, PIECE * stop + EDGE, pack(float(item), e))
            stop += 1
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, stop, len(faces)
    depth = 1 if stop else 0

    while depth:
        depth, number = depth - 1, number % 0x7FFFFF + 1
        start, stop, known = int(waiting[depth, 0]), int(waiting[depth, 1]), int(waiting[depth, 2])
        fit(shaft, pieces, start, stop, tolerance)
        kept = lengthwise = crosswise = 0
        seed = -1
        for face in range(known):
            triangle = int(faces[face])
            found = standing(shaft, points, triangles, triangle)
            if found:
                faces[face], faces[kept] = faces[kept], triangle
                standings[triangle] = number << 8 | found
                kept += 1
                lengthwise += found & shafts.ON_LONG_AXIS != 0
                crosswise += found & shafts.ON_SHORT_AXIS != 0
                if found & _SEED == _SEED and (seed < 0 or found & 7 == 0):
                    seed = triangle
        if shaft[shafts.SPECK] and stop - start > _FEW:  # As at a fan's hub: its middle decides.
            whole, kept = seed >= 0, 0
        else:
            whole = seed >= 0 and covered(points, triangles, mates, standings, seed, queue)
        if not whole and min(kept, stop - start) > _FEW and depth + 2 <= len(waiting):
            middle, end = _halved(shaft, pieces, start, stop, lengthwise, crosswise)
            if start < middle < end:
                store(waiting, 3 * depth, pack(waiting[depth, 0], middle, kept, middle, end, kept))
                depth += 2
                continue
        for face in range(1 if whole else kept):
            p, q, r = corners_of(points, triangles, faces[face])
            store_planes(shaft, 0, p, q, r)
            for piece in range(start, stop):
                item, ends = int(pieces[piece, EDGE]), (pieces[piece, 3], pieces[piece, 7])
                first, last = min(ends[0], ends[1]), max(ends[0], ends[1])
                if not whole:
                    a, b, _ = corners_of(points, pairs, edges[item])
                    if not may_hide(shaft, 0, a, b, pieces[piece, E], tolerance):
                        continue
                    hidden = shadow(shaft, 0, a, b, pieces[piece, E], tolerance)
                    first, last = max(first, hidden[0]), min(last, hidden[1])
                if first < last:
                    count = _hide(cuts, count, latest, edges, item, first, last)
    return count
